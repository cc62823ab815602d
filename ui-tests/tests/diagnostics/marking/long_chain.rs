use autodiff_runtime::prelude::*;

macro_rules! chain {
    ([] $x:ident $($calls:tt)*) => {
        #[autodiff]
        fn long($x: f64) -> f64 { $x $($calls)* }
    };
    ([$first:tt $($more:tt)*] $x:ident $($calls:tt)*) => { chain!([$($more)*] $x $($calls)* $($calls)*); };
}

chain!([1 2 3 4 5 6 7 8 9 10] x .sin());

fn main() {}
