//! The derivative of one call, over the flat lists of its inputs' and outputs' numbers.

use crate::Error;
use crate::lifted::number::{Engine, Plain, Real};
use crate::scalar::Scalar;
use std::cell::OnceCell;

/// A list that needs no allocation in a call of a scalar function.
pub type Few<T> = smallvec::SmallVec<[T; 4]>;

/// A float, as the lifting traits present it.
pub type Number = Real<Plain>;

/// The Jacobian `J` of a call, at the point where the call was made.
///
/// Each method's last argument is zero on entry.
pub trait Linear<S> {
    /// The function that was called, for messages.
    fn name(&self) -> &'static str;

    /// `J' seeds`.
    fn pullback(&self, seeds: &[S], adjoints: &mut [S]) -> Result<(), Error>;

    /// `J tangents`.
    fn pushforward(&self, tangents: &[S], outputs: &mut [S]) -> Result<(), Error>;

    /// The tangent of `J' seeds`, when the seeds and the inputs have these tangents.
    fn curvature(
        &self,
        _seeds: &[S],
        _seed_tangents: &[S],
        _tangents: &[S],
        _out: &mut [S],
    ) -> Result<(), Error> {
        Err(Error::HvpNotSupported { rule: self.name() })
    }

    /// Each output with each input that it may depend on, unless those are all.
    fn pattern(&self) -> Option<Vec<(usize, usize)>> {
        None
    }

    /// A copy that another thread can use, if there can be one.
    fn portable(&self) -> Option<Box<dyn Linear<S> + Send>> {
        None
    }
}

pub fn zeros<S: Scalar>(length: usize) -> Vec<S> {
    vec![S::from_f64(0.0); length]
}

#[inline]
pub fn few_zeros<S: Scalar>(length: usize) -> Few<S> {
    Few::from_elem(S::from_f64(0.0), length)
}

pub fn floats<E: Engine>(numbers: &[Real<E>]) -> Vec<f64> {
    numbers.iter().map(|number| number.value).collect()
}

pub fn constants<E: Engine>(floats: &[f64]) -> Vec<Real<E>> {
    floats.iter().copied().map(Real::constant).collect()
}

pub fn set(numbers: &mut [Number], floats: impl IntoIterator<Item = f64>) {
    for (number, float) in numbers.iter_mut().zip(floats) {
        number.value = float;
    }
}

pub fn vanish<S: Scalar>(numbers: &[S]) -> bool {
    numbers.iter().all(|number| number.vanishes())
}

/// Turns the error into a panic, where there is no `Result` to return.
#[track_caller]
pub fn or_panic<T>(result: Result<T, Error>) -> T {
    match result {
        Ok(value) => value,
        Err(error) => panic!("{error}"),
    }
}

/// Applies the transpose of a linear map by applying the map to each unit vector.
pub struct Transposer<S> {
    images: OnceCell<Few<S>>,
}

impl<S: Scalar> Transposer<S> {
    /// The images are kept for further lanes and sweeps, up to this many numbers.
    const KEPT: usize = 1 << 20;

    pub fn new() -> Self {
        let images = OnceCell::new();
        Transposer { images }
    }

    pub fn apply(
        &self,
        map: impl Fn(&[S], &mut [S]) -> Result<(), Error>,
        vector: &[S],
        out: &mut [S],
    ) -> Result<(), Error> {
        let (count, length) = (out.len(), vector.len());
        let mut unit = few_zeros(count);
        let mut find_image = |index: usize, image: &mut [S]| {
            unit[index] = S::from_f64(1.0);
            let found = map(&unit, image);
            unit[index] = S::from_f64(0.0);
            found
        };
        // Images that carry derivatives may belong to a sweep that has ended.
        if S::ORDER == 0 && self.images.get().is_none() && count * length <= Self::KEPT {
            let mut images = few_zeros(count * length);
            (0..count)
                .try_for_each(|index| find_image(index, &mut images[index * length..][..length]))?;
            self.images.get_or_init(|| images);
        }
        let dot = |image: &[S]| {
            let terms = vector
                .iter()
                .zip(image)
                .map(|(weight, &partial)| weight.scale(partial));
            terms.fold(S::from_f64(0.0), |sum, term| sum + term)
        };
        for (index, out) in out.iter_mut().enumerate() {
            *out = match self.images.get() {
                Some(images) => dot(&images[index * length..][..length]),
                None => {
                    let mut image = few_zeros(length);
                    find_image(index, &mut image)?;
                    dot(&image)
                }
            };
        }
        Ok(())
    }
}
