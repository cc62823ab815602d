//! Takes over from rayon the cutting of a twin's loop, which rayon does as threads fall idle.

use super::MOST_PIECES;
use super::tasks::{RAN, Threads, fork};
use crate::lifted::number::Engine;
use crate::lifted::number::level::Task;
use rayon::iter::plumbing::{
    Consumer, Folder, Producer, ProducerCallback, Reducer, UnindexedConsumer,
};
use rayon::prelude::*;
use std::marker::PhantomData;

/// The items of `I`. The adaptors after it run in its pieces too.
#[derive(Clone)]
pub struct Cut<E, I> {
    items: I,
    threads: Threads,
    engine: PhantomData<E>,
}

impl<E, I> Cut<E, I> {
    pub(super) fn new(items: I, threads: Threads) -> Self {
        Cut {
            items,
            threads,
            engine: PhantomData,
        }
    }
}

impl<E: Engine, I: IndexedParallelIterator> ParallelIterator for Cut<E, I> {
    type Item = I::Item;

    fn drive_unindexed<C: UnindexedConsumer<I::Item>>(self, consumer: C) -> C::Result {
        self.drive(consumer)
    }

    fn opt_len(&self) -> Option<usize> {
        Some(self.items.len())
    }
}

impl<E: Engine, I: IndexedParallelIterator> IndexedParallelIterator for Cut<E, I> {
    fn len(&self) -> usize {
        self.items.len()
    }

    fn drive<C: Consumer<I::Item>>(self, consumer: C) -> C::Result {
        let len = self.items.len();
        self.items.with_producer(Run {
            consumer,
            len,
            threads: self.threads,
            fork: fork::<E>,
        })
    }

    /// An adaptor that asks for this will cut the loop itself. Unless another `Cut` is around
    /// that, the loop must stay on this thread, and rayon never cuts below the least length.
    fn with_producer<CB: ProducerCallback<I::Item>>(self, callback: CB) -> CB::Output {
        self.items.with_min_len(usize::MAX).with_producer(callback)
    }
}

struct Run<C> {
    consumer: C,
    len: usize,
    threads: Threads,
    fork: fn(Threads, Vec<Task>),
}

impl<T, C: Consumer<T>> ProducerCallback<T> for Run<C> {
    type Output = C::Result;

    fn callback<P: Producer<Item = T>>(self, producer: P) -> C::Result {
        let count = self.len.clamp(1, MOST_PIECES);
        let mut tree = Tree {
            leaves: Vec::with_capacity(count),
            steps: Vec::with_capacity(2 * count),
        };
        tree.grow(producer, self.consumer, self.len, count);

        let mut results = Vec::from_iter((0..count).map(|_| None));
        let leaves = tree.leaves.into_iter().zip(&mut results);
        let tasks = leaves.map(|((producer, consumer), result)| {
            Box::new(move || *result = Some(consume(producer, consumer))) as Task
        });
        (self.fork)(self.threads, tasks.collect());

        let (mut results, mut stack) = (results.into_iter().flatten(), Vec::new());
        for step in tree.steps {
            let result = match step {
                Some(reducer) => {
                    (stack.pop().zip(stack.pop())).map(|(right, left)| reducer.reduce(left, right))
                }
                None => results.next(),
            };
            stack.push(result.expect(RAN));
        }
        stack.pop().expect(RAN)
    }
}

fn consume<P: Producer, C: Consumer<P::Item>>(producer: P, consumer: C) -> C::Result {
    match consumer.full() {
        true => consumer.into_folder().complete(),
        false => producer.fold_with(consumer.into_folder()).complete(),
    }
}

struct Tree<P: Producer, C: Consumer<P::Item>> {
    leaves: Vec<(P, C)>,
    /// How to combine their results, in postfix order. `None` stands for the next leaf's.
    steps: Vec<Option<C::Reducer>>,
}

impl<P: Producer, C: Consumer<P::Item>> Tree<P, C> {
    fn grow(&mut self, producer: P, consumer: C, len: usize, leaves: usize) {
        if leaves == 1 {
            self.leaves.push((producer, consumer));
            return self.steps.push(None);
        }
        let (half, middle) = (leaves / 2, len / 2);
        let (producers, (left, right, reducer)) =
            (producer.split_at(middle), consumer.split_at(middle));
        self.grow(producers.0, left, middle, half);
        self.grow(producers.1, right, len - middle, leaves - half);
        self.steps.push(Some(reducer));
    }
}
