use autodiff_runtime::prelude::*;

macro_rules! nested {
    ([] $($inner:tt)*) => {
        #[autodiff]
        fn deep() -> f64 { $($inner)* }
    };
    ([$eight:tt $($more:tt)*] $($inner:tt)*) => { nested!([$($more)*] (((((((($($inner)*))))))))); };
}

nested!([0 1 2 3 4 5 6 7 8 9 a b c d e f g h i j k l m n o p q r s t u v w] 1.0);

fn main() {}
