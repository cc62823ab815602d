//! A `&mut &[f64]` for unmarked code, which reads from the slice and advances it.

use super::by_source::{Borrowing, Lower, Owning};
use crate::lifted::number::{Engine, Real};
use crate::scalar::Float;

/// Owns the plain numbers.
pub struct Copied<'a, 'b, E: Engine, F: Float>(&'a mut &'b [Real<E, F>], Vec<F>);

/// Owns the plain slice, and moves the lifted one as far when the statement ends.
pub struct Cursor<'a, 'b, E: Engine, F: Float> {
    lifted: &'a mut &'b [Real<E, F>],
    whole: &'a [F],
    rest: &'a [F],
}

impl<'a, 'b, E: Engine, F: Float, const BRIEF: bool>
    Lower<E, &'a mut &'b [Real<E, F>], Borrowing<Owning, BRIEF>>
{
    #[track_caller]
    pub fn sift(self) -> Copied<'a, 'b, E, F> {
        let plain = self
            .value
            .iter()
            .map(|number| number.passive(self.place))
            .collect();
        Copied(self.value, plain)
    }
}

impl<'b, E: Engine, F: Float> Copied<'_, 'b, E, F> {
    pub fn cross(&mut self) -> Cursor<'_, 'b, E, F> {
        Cursor {
            lifted: self.0,
            whole: &self.1,
            rest: &self.1,
        }
    }
}

impl<'a, E: Engine, F: Float> Cursor<'a, '_, E, F> {
    pub fn get(&mut self) -> &mut &'a [F] {
        &mut self.rest
    }
}

impl<E: Engine, F: Float> Drop for Cursor<'_, '_, E, F> {
    fn drop(&mut self) {
        let start = self
            .rest
            .as_ptr()
            .addr()
            .wrapping_sub(self.whole.as_ptr().addr())
            / size_of::<F>();
        match self.lifted.get(start..start + self.rest.len()) {
            Some(rest) => *self.lifted = rest,
            None if self.rest.is_empty() || std::thread::panicking() => *self.lifted = &[],
            None => panic!(
                "unmarked code pointed a slice of marked code at other data: mark it with #[autodiff]"
            ),
        }
    }
}
