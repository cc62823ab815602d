//! Operators as calls, for long twins. LLVM takes minutes over thousands of inlined writes to a tape.

use core::ops::{Add, AddAssign, Div, DivAssign, Mul, MulAssign, Sub, SubAssign};

macro_rules! operators {
    ($($operator:ident $method:ident, $assignment:ident $assigning:ident;)*) => {$(
        #[inline(never)]
        #[track_caller]
        pub fn $method<Left: $operator<Right>, Right>(left: Left, right: Right) -> Left::Output {
            left.$method(right)
        }

        #[inline(never)]
        #[track_caller]
        pub fn $assigning<Place: $assignment<Value> + ?Sized, Value>(place: &mut Place, value: Value) {
            place.$assigning(value);
        }
    )*};
}

operators! {
    Add add, AddAssign add_assign;
    Sub sub, SubAssign sub_assign;
    Mul mul, MulAssign mul_assign;
    Div div, DivAssign div_assign;
}
