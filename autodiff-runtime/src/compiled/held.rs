//! Storage for values that compiled code keeps but cannot take apart, such as a `String` in an enum.

use core::ops::{Deref, DerefMut};

/// A variable that may not have a value yet, or any more.
pub struct Held<T>(Option<T>);

impl<T> Held<T> {
    #[inline(always)]
    pub fn empty() -> Self {
        Held(None)
    }

    #[inline(always)]
    pub fn put(&mut self, value: T) {
        self.0 = Some(value);
    }
}

impl<T: Copy> Held<T> {
    /// Copies the value. An inherent method is tried before [`Moves::moved`].
    #[inline(always)]
    pub fn moved(&mut self) -> T {
        **self
    }
}

/// Takes a value that is not `Copy` out of its storage.
pub trait Moves<T> {
    fn moved(&mut self) -> T;
}

const EMPTY: &str =
    "the compiled engine used a value that it had moved; this is a fault in autodiff";

impl<T> Moves<T> for Held<T> {
    #[inline(always)]
    fn moved(&mut self) -> T {
        self.0.take().expect(EMPTY)
    }
}

impl<T> Deref for Held<T> {
    type Target = T;

    #[inline(always)]
    fn deref(&self) -> &T {
        self.0.as_ref().expect(EMPTY)
    }
}

impl<T> DerefMut for Held<T> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut T {
        self.0.as_mut().expect(EMPTY)
    }
}

/// One such variable for each element of a list. It grows as its elements are written.
#[cfg(feature = "std")]
pub struct HeldList<T>(Vec<Held<T>>);

#[cfg(feature = "std")]
impl<T> HeldList<T> {
    #[inline]
    pub fn empty() -> Self {
        HeldList(Vec::new())
    }
}

#[cfg(feature = "std")]
impl<T> core::ops::Index<usize> for HeldList<T> {
    type Output = Held<T>;

    #[inline(always)]
    fn index(&self, index: usize) -> &Held<T> {
        &self.0[index]
    }
}

#[cfg(feature = "std")]
impl<T> core::ops::IndexMut<usize> for HeldList<T> {
    #[inline]
    fn index_mut(&mut self, index: usize) -> &mut Held<T> {
        if index >= self.0.len() {
            self.0.resize_with(index + 1, Held::empty);
        }
        &mut self.0[index]
    }
}
