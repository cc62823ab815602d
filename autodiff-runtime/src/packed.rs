//! Shadows that hold all their lanes in one slice, as `Dualv` asks.

use core::array::from_fn;

pub trait Packed: Sized {
    /// Cuts the slice into `W` lanes, each as long as the parameter `name`.
    fn split<const W: usize>(self, name: &str, length: usize) -> [Self; W];
}

impl<T> Packed for &[T] {
    #[track_caller]
    fn split<const W: usize>(self, name: &str, length: usize) -> [Self; W] {
        check(name, length, W, self.len());
        from_fn(|lane| &self[lane * length..][..length])
    }
}

impl<T> Packed for &mut [T] {
    #[track_caller]
    fn split<const W: usize>(mut self, name: &str, length: usize) -> [Self; W] {
        check(name, length, W, self.len());
        from_fn(|_| {
            let (lane, rest) = core::mem::take(&mut self).split_at_mut(length);
            self = rest;
            lane
        })
    }
}

#[track_caller]
fn check(name: &str, length: usize, width: usize, found: usize) {
    let needed = length * width;
    assert!(
        found == needed,
        "`{name}` has {length} elements, so its shadow of {width} lanes needs {needed}, but it has {found}"
    );
}
