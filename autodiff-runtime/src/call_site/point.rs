//! Plain values as lists of floats.

use crate::lifted::number::{Engine, Real};
use crate::lifted::value::{At, Bare, Convert, Element, In, Lifted, Mismatch, Shape, values};
use std::borrow::BorrowMut;

/// A float, or a slice, container or marked type that holds floats.
pub trait Point: Convert<Bare, Bare> + Shape<Bare, In = Self> {
    /// The value's floats, in the order of its fields and elements.
    fn floats(&self) -> Vec<f64> {
        let mut floats = Vec::new();
        Self::visit(self, &mut |number| floats.push(number.value));
        floats
    }

    fn count(&self) -> usize {
        let mut count = 0;
        Self::visit(self, &mut |_| count += 1);
        count
    }

    fn copy(&self) -> Self::Owned {
        Self::convert(self, &values())
    }

    /// A copy with other floats, and zeros once those run out.
    #[inline]
    fn with(&self, floats: impl IntoIterator<Item = f64>) -> Self::Owned {
        let (mut copy, mut floats) = (self.copy(), floats.into_iter());
        Self::update(copy.borrow_mut(), &mut |_| {
            Real::constant(floats.next().unwrap_or(0.0))
        });
        copy
    }

    /// The floats of a direction or a seed, which must have the shape of `model`.
    fn floats_like(&self, model: &Self) -> Result<Vec<f64>, Mismatch> {
        let floats = self.floats();
        Mismatch::lengths(model.count(), floats.len())?;
        Self::walk(model, self, &mut |_| {})?;
        Ok(floats)
    }
}

impl<T: Convert<Bare, Bare> + Shape<Bare, In = T> + ?Sized> Point for T {}

/// A float, or a slice, container or marked type that holds floats.
///
/// It is implemented for all of them, and serves as a bound in generic code, marked or not. `T::Owned`
/// is the type of a copy: `T` itself, or a `Vec` for a slice.
///
/// ```
/// use autodiff_runtime::{Differentiable, Recording, record};
///
/// fn descent<X: Differentiable + ?Sized>(recording: &Recording<X, f64>) -> X::Owned {
///     recording.pullback(-1.0)
/// }
///
/// assert_eq!(descent(&record!(|x: &[f64]| x[0] * x[1], &[2.0, 3.0])), [-3.0, -2.0]);
/// ```
// It has no methods of its own, since an import would bring them into the user's scope.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot carry a derivative",
    label = "not a float, a marked type or a container of those",
    note = "put `#[autodiff]` on the type's definition"
)]
pub trait Differentiable: Point {}

#[diagnostic::do_not_recommend]
impl<T: Point + ?Sized> Differentiable for T {}

/// The lifted copy of a point, with `variable` making each of its numbers.
pub fn lifted<X, E: Engine>(
    point: &X,
    mut variable: impl FnMut(f64) -> Real<E>,
) -> <X as Convert<Bare, At<E>>>::Owned
where
    X: Convert<Bare, At<E>> + Shape<Bare, In = X> + ?Sized,
{
    let mut copy = X::convert(point, &values());
    <X as Shape<At<E>>>::update(copy.borrow_mut(), &mut |number| variable(number.value));
    copy
}

/// What a lifted closure returns.
pub trait Outcome<E: Engine> {
    type Plain;

    /// The plain value, and its numbers.
    fn split(self) -> (Self::Plain, Vec<Real<E>>);
}

impl<E: Engine, R, D> Outcome<E> for R
where
    R: Lifted<Plain = D>,
    D: Element<At<E>, Bare> + Shape<At<E>, In = R>,
{
    type Plain = In<D, Bare>;

    fn split(self) -> (Self::Plain, Vec<Real<E>>) {
        let mut numbers = Vec::new();
        <D as Shape<At<E>>>::visit(&self, &mut |number| numbers.push(number));
        (D::convert(&self, &values()), numbers)
    }
}

/// The weights for a result `Y`: a `Y` or a reference to one, or a slice or array for a `Vec`.
pub trait Seed<Y> {
    /// Its floats, if it is shaped like the result. As a method, it could hide one of the user's.
    #[doc(hidden)]
    fn weights(seed: Self, result: &Y) -> Result<Vec<f64>, Mismatch>;
}

impl<Y: Point> Seed<Y> for Y {
    fn weights(seed: Y, result: &Y) -> Result<Vec<f64>, Mismatch> {
        seed.floats_like(result)
    }
}

impl<Y: Point> Seed<Y> for &Y {
    fn weights(seed: &Y, result: &Y) -> Result<Vec<f64>, Mismatch> {
        Y::floats_like(seed, result)
    }
}

macro_rules! seeds_of_a_vec {
    ($([$($generics:tt)*] $seed:ty),*) => {$(
        impl<T, $($generics)*> Seed<Vec<T>> for $seed
        where
            [T]: Point,
        {
            fn weights(seed: Self, result: &Vec<T>) -> Result<Vec<f64>, Mismatch> {
                seed[..].floats_like(result)
            }
        }
    )*};
}

seeds_of_a_vec!([] &[T], [const N: usize] [T; N], [const N: usize] &[T; N]);
