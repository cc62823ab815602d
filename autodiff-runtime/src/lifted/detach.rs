//! `detach`, and its twin.

use super::number::Engine;
use super::observer::{Observer, observe};
use super::value::{At, Convert, Element, Lifted, Shape, values};
use core::marker::PhantomData;

/// Gives the value of `x` without its derivative, at every order.
///
/// `x` is a float, or any owned value made of floats. In marked code the result may be handed to
/// unmarked functions and to passive fields and parameters.
///
/// ```
/// use autodiff_runtime::prelude::*;
///
/// #[autodiff(Reverse, wrt(x))]
/// fn f(x: f64) -> f64 {
///     x * detach(x)
/// }
///
/// assert_eq!(d_f(3.0, 1.0), (9.0, 3.0));
/// ```
#[inline(always)]
pub fn detach<T>(x: T) -> T {
    x
}

#[doc(hidden)]
#[allow(non_camel_case_types)]
pub enum detach<E> {
    __Original,
    __Engine(PhantomData<E>),
}

impl<E: Engine> detach<E> {
    #[inline(always)]
    pub fn __pick<T>(twin: T, _: Self) -> T {
        twin
    }

    #[inline]
    pub fn twin<T>(x: T) -> T
    where
        T: Lifted<Plain: Element<At<E>, At<E>> + Shape<At<E>, In = T>>,
    {
        if const { E::Observer::IS_PRESENT } {
            T::Plain::visit(&x, &mut |number| observe!(E, Detached, number));
        }
        T::Plain::convert(&x, &values())
    }
}
