//! Lifted values as lists of numbers.

use crate::lifted::number::{Engine, Real};
use crate::lifted::value::{At, Convert, Lifted, Shape, copying};
use std::borrow::BorrowMut;
use std::panic::Location;

/// A value of a twin: what [`Point`](crate::call_site::point::Point) is to plain code.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be the state or the parameters here",
    label = "not a float, a marked type or an owning container of those",
    note = "put `#[autodiff]` on the type's definition, or let the closure capture the value if it is constant"
)]
pub trait Flat<E: Engine> {
    /// The type itself, or its owner if it is unsized.
    type Owned: BorrowMut<Self>;

    fn numbers(&self) -> Vec<Real<E>>;
    fn copy(&self) -> Self::Owned;
    /// Replaces the value's numbers by these, of which there are as many.
    fn set(&mut self, numbers: &[Real<E>]);

    fn with(&self, numbers: &[Real<E>]) -> Self::Owned {
        let mut copy = self.copy();
        copy.borrow_mut().set(numbers);
        copy
    }
}

impl<E: Engine, T> Flat<E> for T
where
    T: Lifted<Plain: Convert<At<E>, At<E>> + Shape<At<E>, In = T>> + ?Sized,
{
    type Owned = <T::Plain as Convert<At<E>, At<E>>>::Owned;

    fn numbers(&self) -> Vec<Real<E>> {
        let mut numbers = Vec::new();
        T::Plain::visit(self, &mut |number| numbers.push(number));
        numbers
    }

    fn copy(&self) -> Self::Owned {
        T::Plain::convert(self, &copying((), |number| number))
    }

    fn set(&mut self, numbers: &[Real<E>]) {
        let mut numbers = numbers.iter();
        T::Plain::update(self, &mut |_| *numbers.next().expect("they were counted"));
    }
}

#[cold]
pub(super) fn captured_active_value(function: &str, call: &Location) -> ! {
    panic!(
        "the closure given to `{function}` captures an active value, at {call}: pass it in `parameters`, \
         or write `detach(..)` if it is meant to be a constant"
    )
}
