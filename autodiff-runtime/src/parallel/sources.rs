//! What a twin puts around the start of a parallel loop, such as `data.par_iter()`.

use super::cut::Cut;
use super::iterator::{Gathered, Parallel, listed};
use super::tasks::Threads;
use crate::lifted::number::Engine;
use rayon::prelude::*;
use std::marker::PhantomData;

/// `Source::new(items, threads).parallel()` finds the first of three methods whose bounds hold.
pub struct Source<E, I> {
    items: Option<I>,
    threads: Threads,
    engine: PhantomData<E>,
}

impl<E, I> Source<E, I> {
    pub fn new(items: I, threads: Threads) -> Self {
        Source {
            items: Some(items),
            threads,
            engine: PhantomData,
        }
    }

    fn items(&mut self) -> I {
        self.items.take().expect("a source is used once")
    }
}

impl<E: Engine, I: IndexedParallelIterator> Source<E, I> {
    pub fn parallel(mut self) -> Parallel<E, Cut<E, I>> {
        Parallel::over(self.items(), self.threads)
    }
}

/// Items that have no positions, such as a map's, are listed first.
pub trait NotIndexed {
    type Parallel;
    fn parallel(self) -> Self::Parallel;
}

impl<E: Engine, I: ParallelIterator> NotIndexed for Source<E, I> {
    type Parallel = Gathered<E, I::Item>;

    fn parallel(mut self) -> Self::Parallel {
        Parallel::over(listed(self.items()).into_par_iter(), self.threads)
    }
}

/// Some crates give rayon's names to serial iterators.
pub trait NotParallel<I> {
    fn parallel(&mut self) -> I;
}

impl<E, I> NotParallel<I> for Source<E, I> {
    fn parallel(&mut self) -> I {
        self.items()
    }
}

/// `range.into_par_iter()`. rayon has no positions for ranges of the widest integers.
pub fn counted<E: Engine, R>(
    range: R,
    threads: Threads,
) -> Parallel<E, Cut<E, impl IndexedParallelIterator<Item = R::Item> + Clone>>
where
    R: Iterator<Item: Send> + Clone + Send + Sync,
{
    let positions = (0..range.size_hint().0).into_par_iter();
    let item = move |position| range.clone().nth(position).expect("it is in the range");
    Parallel::over(positions.map(item), threads)
}

/// `items.par_bridge()`. The serial iterator may compute with lifted numbers, so it runs first.
pub fn bridged<E: Engine, T: Send>(
    items: impl Iterator<Item = T>,
    threads: Threads,
) -> Gathered<E, T> {
    Parallel::over(Vec::from_iter(items).into_par_iter(), threads)
}
