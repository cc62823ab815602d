//! Hands each piece of a compiled loop its window of an array.

use super::plan::{Phase, Piece};
use std::ops::Range;
use std::sync::{Mutex, MutexGuard, PoisonError};

/// Those of one array in one phase. Each lock is taken once, by its own piece.
pub struct Windows<'a, T> {
    each: Vec<Mutex<Window<'a, T>>>,
    /// The array, if the windows are private.
    whole: &'a mut [T],
}

enum Window<'a, T> {
    Lent(&'a mut [T]),
    Private(Range<usize>, Vec<T>),
}

impl Phase<'_> {
    pub fn windows<'a, T>(&self, array: usize, mut whole: &'a mut [T]) -> Windows<'a, T> {
        let ranges = Vec::from_iter(self.pieces.iter().map(|it| it.windows[array].clone()));
        let private = |range: &Range<usize>| Mutex::new(Window::Private(range.clone(), Vec::new()));
        let mut each = Vec::from_iter(ranges.iter().map(private));
        if !self.is_private[array] {
            let mut from_the_end = Vec::from_iter(each.iter_mut().zip(ranges));
            from_the_end.sort_by_key(|it| std::cmp::Reverse((it.1.start, it.1.end)));
            for (window, range) in from_the_end {
                let (before, rest) = whole.split_at_mut(range.start);
                *window = Mutex::new(Window::Lent(&mut rest[..range.len()]));
                whole = before;
            }
        }
        Windows { each, whole }
    }
}

pub struct Open<'w, 'a, T>(MutexGuard<'w, Window<'a, T>>);

impl<'a, T> Windows<'a, T> {
    pub fn open(&self, piece: &Piece) -> Open<'_, 'a, T> {
        let window = self.each[piece.position].lock();
        Open(window.unwrap_or_else(PoisonError::into_inner))
    }
}

impl<'a, T: Copy> Windows<'a, T> {
    /// [`Windows::open`] where the window may be private. It then starts from `zero`, on its own thread.
    pub fn open_with(&self, piece: &Piece, zero: T) -> Open<'_, 'a, T> {
        let mut open = self.open(piece);
        if let Window::Private(range, sums) = &mut *open.0 {
            sums.resize(range.len(), zero);
        }
        open
    }

    /// Adds the private windows to the array, in the order of their pieces.
    pub fn merge(self, add: impl Fn(T, T) -> T) {
        for window in self.each {
            if let Ok(Window::Private(range, sums)) = window.into_inner() {
                let pairs = self.whole[range].iter_mut().zip(sums);
                pairs.for_each(|(total, sum)| *total = add(*total, sum));
            }
        }
    }
}

impl<T> Open<'_, '_, T> {
    #[inline]
    pub fn elements(&mut self) -> &mut [T] {
        match &mut *self.0 {
            Window::Lent(elements) => elements,
            Window::Private(_, sums) => sums,
        }
    }
}
