//! The parallel iterator of twins.
//!
//! Some of rayon's adaptors take the cutting of a loop back, and some start loops of their own.
//! Inherent methods hide those. The other adaptors are here so that the wrapper stays outermost.

use super::cut::Cut;
use super::tasks::Threads;
use crate::lifted::number::Engine;
use rayon::iter::plumbing::{Consumer, ProducerCallback, UnindexedConsumer};
use rayon::prelude::*;
use rayon::{iter, vec};
use std::marker::PhantomData;

/// A chain of adaptors that starts from a [`Cut`].
#[derive(Clone)]
pub struct Parallel<E, I> {
    chain: I,
    threads: Threads,
    engine: PhantomData<E>,
}

impl<E: Engine, I: IndexedParallelIterator> Parallel<E, Cut<E, I>> {
    pub(super) fn over(items: I, threads: Threads) -> Self {
        Parallel::new(Cut::new(items, threads), threads)
    }
}

/// Over a list of the items.
pub type Gathered<E, T> = Parallel<E, Cut<E, vec::IntoIter<T>>>;

/// Each row is an adaptor of rayon's: its generics, its parameters, its result and its bounds.
macro_rules! adaptors {
    ($make:ident: $($name:ident [$($generics:tt)*] ($($argument:ident: $ty:ty),*) -> $result:ty where [$($bounds:tt)*];)*) => {$(
        pub fn $name<$($generics)*>(self, $($argument: $ty),*) -> Parallel<E, $result>
        where
            $($bounds)*
        {
            Parallel::$make(self.chain.$name($($argument),*), self.threads)
        }
    )*};
}

impl<E: Engine, I: ParallelIterator> Parallel<E, I> {
    fn new(chain: I, threads: Threads) -> Self {
        Parallel {
            chain,
            threads,
            engine: PhantomData,
        }
    }

    adaptors! { new:
        cloned['a, T]() -> iter::Cloned<I>
            where [T: 'a + Clone + Send + Sync, I: ParallelIterator<Item = &'a T>];
        copied['a, T]() -> iter::Copied<I>
            where [T: 'a + Copy + Send + Sync, I: ParallelIterator<Item = &'a T>];
        filter[F](f: F) -> iter::Filter<I, F>
            where [F: Fn(&I::Item) -> bool + Sync + Send];
        filter_map[F, R](f: F) -> iter::FilterMap<I, F>
            where [F: Fn(I::Item) -> Option<R> + Sync + Send, R: Send];
        flat_map_iter[F, R](f: F) -> iter::FlatMapIter<I, F>
            where [F: Fn(I::Item) -> R + Sync + Send, R: IntoIterator<Item: Send>];
        flatten_iter[]() -> iter::FlattenIter<I>
            where [I::Item: IntoIterator<Item: Send>];
        fold[T, S, F](start: S, f: F) -> iter::Fold<I, S, F>
            where [F: Fn(T, I::Item) -> T + Sync + Send, S: Fn() -> T + Sync + Send, T: Send];
        fold_with[F, T](start: T, f: F) -> iter::FoldWith<I, T, F>
            where [F: Fn(T, I::Item) -> T + Sync + Send, T: Send + Clone];
        inspect[F](f: F) -> iter::Inspect<I, F>
            where [F: Fn(&I::Item) + Sync + Send];
        map[F, R](f: F) -> iter::Map<I, F>
            where [F: Fn(I::Item) -> R + Sync + Send, R: Send];
        map_init[F, S, T, R](start: S, f: F) -> iter::MapInit<I, S, F>
            where [F: Fn(&mut T, I::Item) -> R + Sync + Send, S: Fn() -> T + Sync + Send, R: Send];
        map_with[F, T, R](start: T, f: F) -> iter::MapWith<I, T, F>
            where [F: Fn(&mut T, I::Item) -> R + Sync + Send, T: Send + Clone, R: Send];
        update[F](f: F) -> iter::Update<I, F>
            where [F: Fn(&mut I::Item) + Sync + Send];
    }

    pub fn chain<C: IntoParallelIterator<Item = I::Item>>(self, next: C) -> Gathered<E, I::Item> {
        let mut items = listed(self.chain);
        items.par_extend(next);
        Parallel::over(items.into_par_iter(), self.threads)
    }

    pub fn flat_map<F, R>(self, f: F) -> Parallel<E, impl ParallelIterator<Item = R::Item>>
    where
        F: Fn(I::Item) -> R + Sync + Send,
        R: IntoParallelIterator,
    {
        self.flat_map_iter(move |item| listed(f(item)))
    }

    pub fn flatten<T: Send>(self) -> Parallel<E, impl ParallelIterator<Item = T>>
    where
        I::Item: IntoParallelIterator<Item = T>,
    {
        self.flat_map_iter(listed)
    }
}

impl<E: Engine, I: IndexedParallelIterator> Parallel<E, I> {
    adaptors! { over:
        chunks[](size: usize) -> Cut<E, iter::Chunks<I>> where [];
        enumerate[]() -> Cut<E, iter::Enumerate<I>> where [];
        rev[]() -> Cut<E, iter::Rev<I>> where [];
        skip[](count: usize) -> Cut<E, iter::Skip<I>> where [];
        step_by[](step: usize) -> Cut<E, iter::StepBy<I>> where [];
        take[](count: usize) -> Cut<E, iter::Take<I>> where [];
        with_max_len[](len: usize) -> Cut<E, iter::MaxLen<I>> where [];
        with_min_len[](len: usize) -> Cut<E, iter::MinLen<I>> where [];
        zip[Z](other: Z) -> Cut<E, iter::Zip<I, Z::Iter>>
            where [Z: IntoParallelIterator<Iter: IndexedParallelIterator>];
        zip_eq[Z](other: Z) -> Cut<E, iter::ZipEq<I, Z::Iter>>
            where [Z: IntoParallelIterator<Iter: IndexedParallelIterator>];
    }
}

pub fn listed<I: IntoParallelIterator>(items: I) -> Vec<I::Item> {
    items.into_par_iter().collect()
}

impl<E: Engine, I: ParallelIterator> ParallelIterator for Parallel<E, I> {
    type Item = I::Item;

    fn drive_unindexed<C: UnindexedConsumer<I::Item>>(self, consumer: C) -> C::Result {
        self.chain.drive_unindexed(consumer)
    }

    fn opt_len(&self) -> Option<usize> {
        self.chain.opt_len()
    }
}

impl<E: Engine, I: IndexedParallelIterator> IndexedParallelIterator for Parallel<E, I> {
    fn len(&self) -> usize {
        self.chain.len()
    }

    fn drive<C: Consumer<I::Item>>(self, consumer: C) -> C::Result {
        self.chain.drive(consumer)
    }

    fn with_producer<CB: ProducerCallback<I::Item>>(self, callback: CB) -> CB::Output {
        self.chain.with_producer(callback)
    }
}
