//! The arguments of `check_derivative!`, whose types the macro cannot see.
//!
//! It writes `(&&&&Argument::new(value)).enter(trial)`. Method lookup takes the first of the traits
//! in [`by_kind`] that applies, from the one with most references down.

use super::trial::Trial;
use crate::call_site::Point;
use std::borrow::{Borrow, BorrowMut};
use std::cell::Cell;

pub struct Argument<T>(Cell<Option<T>>);

impl<T> Argument<T> {
    pub fn new(value: T) -> Self {
        Argument(Cell::new(Some(value)))
    }

    pub fn get(&mut self) -> T {
        self.take()
    }

    pub fn leave(&self, _: usize, _: &mut Trial) {}

    pub(super) fn take(&self) -> T {
        self.0.take().expect("an argument is passed once")
    }
}

/// A copy to lend in place of the user's own.
pub struct Lent<T: Point + ?Sized, const UNIQUE: bool>(T::Owned);

impl<T: Point + ?Sized> Lent<T, false> {
    pub fn get(&mut self) -> &T {
        self.0.borrow()
    }
}

impl<T: Point + ?Sized> Lent<T, true> {
    pub fn get(&mut self) -> &mut T {
        self.0.borrow_mut()
    }
}

impl<T: Point + ?Sized, const UNIQUE: bool> Lent<T, UNIQUE> {
    pub fn leave(&self, position: usize, trial: &mut Trial) {
        trial.leave(position, UNIQUE, |swap| swap.read::<T>(self.0.borrow()));
    }
}

pub mod by_kind {
    use super::{Argument, Lent, Point, Trial};

    macro_rules! kinds {
        ($($name:ident [$($bounds:tt)*] $receiver:ty => $entered:ty, |$value:ident, $trial:ident| $body:expr;)*) => {$(
            pub trait $name {
                type Entered;
                fn enter(&self, trial: &mut Trial) -> Self::Entered;
            }

            impl<T: $($bounds)*> $name for $receiver {
                type Entered = $entered;
                fn enter(&self, $trial: &mut Trial) -> $entered {
                    let $value = self.take();
                    $body
                }
            }
        )*};
    }

    kinds! {
        Shared [Point + ?Sized] &&&Argument<&T> => Lent<T, false>, |value, trial| Lent(trial.argument(value));
        Unique [Point + ?Sized] &&Argument<&mut T> => Lent<T, true>, |value, trial| Lent(trial.argument(&*value));
        Owned [Point<Owned = T>] &Argument<T> => Argument<T>, |value, trial| Argument::new(trial.argument(&value));
        Unmarked [Sized] Argument<T> => Argument<T>, |value, trial| {
            let position = trial.next_argument();
            Argument::new(trial.enter(position, |swap| swap.skip(value)))
        };
    }
}
