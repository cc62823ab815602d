//! What the closure of `gradient!` returns: a float, or a `Result` or an `Option` of one.

use crate::lifted::number::{Engine, Real};
use crate::lifted::value::{At, Bare, Element, In, Lifted, Shape, values};
use crate::scalar::Float;
use std::marker::PhantomData;

#[diagnostic::on_unimplemented(
    message = "this closure does not return a single float, or a `Result` or an `Option` of one",
    note = "for several results use `jacobian!` or `record!`"
)]
pub trait Objective<E: Engine> {
    type Float: Float;
    type Error;
    /// The same with a plain float, and with this error.
    type Plain<Error>;

    /// The plain value, and the number to differentiate: a constant, after a failure.
    fn split<Error>(
        self,
        plain: impl FnOnce(Failure<E, Self::Error>) -> Error,
    ) -> (Self::Plain<Error>, Real<E, Self::Float>);
}

#[diagnostic::do_not_recommend]
impl<E: Engine, F: Float> Objective<E> for Real<E, F> {
    type Float = F;
    type Error = ();
    type Plain<Error> = F;

    #[inline]
    fn split<Error>(self, _: impl FnOnce(Failure<E, ()>) -> Error) -> (F, Self) {
        (self.value, self)
    }
}

#[diagnostic::do_not_recommend]
impl<E: Engine, F: Float> Objective<E> for Option<Real<E, F>> {
    type Float = F;
    type Error = ();
    type Plain<Error> = Option<F>;

    fn split<Error>(self, _: impl FnOnce(Failure<E, ()>) -> Error) -> (Option<F>, Real<E, F>) {
        (self.map(|number| number.value), self.unwrap_or_default())
    }
}

#[diagnostic::do_not_recommend]
impl<E: Engine, F: Float, T> Objective<E> for Result<Real<E, F>, T> {
    type Float = F;
    type Error = T;
    type Plain<Error> = Result<F, Error>;

    fn split<Error>(
        self,
        plain: impl FnOnce(Failure<E, T>) -> Error,
    ) -> (Result<F, Error>, Real<E, F>) {
        match self {
            Ok(number) => (Ok(number.value), number),
            Err(error) => (Err(plain(Failure(error, PhantomData))), Real::default()),
        }
    }
}

/// An error on its way out of a twin. `failure.plain()` converts one that is lifted, and moves any other.
pub struct Failure<E, T>(T, PhantomData<E>);

impl<E: Engine, T, D> Failure<E, T>
where
    T: Lifted<Plain = D>,
    D: Element<At<E>, Bare> + Shape<At<E>, In = T>,
{
    pub fn plain(self) -> In<D, Bare> {
        D::convert(&self.0, &values())
    }
}

pub trait Unlifted<T> {
    fn plain(self) -> T;
}

impl<E, T> Unlifted<T> for Failure<E, T> {
    fn plain(self) -> T {
        self.0
    }
}
