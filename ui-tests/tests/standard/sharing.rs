//! Iterators that are used in parts, cloned, or made by unmarked code.

use std::sync::mpsc;

/// A collection whose iterator has side effects, and a length that std can trust.
struct Ticker(usize);

impl Ticker {
    fn keys(&self) -> impl Iterator<Item = usize> {
        (0..self.0.min(4)).map(|at| crate::tick(at) as usize)
    }
}

/// An item whose copies can be counted.
struct Noisy(usize);

impl Clone for Noisy {
    fn clone(&self) -> Self {
        crate::tick(self.0);
        Noisy(self.0)
    }
}

fn noisy() -> Box<[Noisy]> {
    (0..3).map(Noisy).collect()
}

fn indices() -> Box<[usize]> {
    (0..4).collect()
}

/// A channel that holds 0 to 4, and has no length.
fn messages() -> mpsc::Receiver<usize> {
    let (sender, receiver) = mpsc::channel();
    (0..5).for_each(|it| sender.send(it).unwrap());
    receiver
}

table! { |x, y, k|
    compiled next_between_loops {
        let (mut it, mut total) = (x.iter(), 0.0);
        for v in it.by_ref().take(k) {
            total += v;
        }
        total *= it.next().unwrap_or(&0.5);
        total += it.len() as f64;
        for v in it.rev() {
            total = 0.5 * total - v;
        }
        total
    }
    compiled searches_in_turn {
        let mut it = x.iter().enumerate();
        let first = it.nth(k).map_or(0.5, |(i, v)| v * i as f64);
        let found = it.find(|(_, v)| **v < 0.0).map_or(0.5, |(i, v)| v * i as f64);
        let place = it.position(|(_, v)| *v > 1.0).unwrap_or(7) as f64;
        let some = if it.any(|(i, _)| i % 2 == 0) { 2.0 } else { 3.0 };
        let every = if it.all(|(i, _)| i < 7) { 5.0 } else { 7.0 };
        first + found * place + some * every + it.map(|(i, v)| v * i as f64).sum::<f64>()
    }
    compiled rows_of_one_list {
        let (mut it, mut total) = (x.iter(), 0.0);
        for _ in 0..3 {
            total = 0.5 * total + y.iter().zip(&mut it).map(|(a, b)| a * b).sum::<f64>();
        }
        total + it.count() as f64
    }
    compiled used_inside_its_own_loop {
        let (mut it, mut total) = (x.iter().zip(y.iter().rev()).skip(1), 0.0);
        while let Some((a, b)) = it.next() {
            total += a * b * it.next().map_or(0.5, |pair| *pair.0);
        }
        total
    }
    compiled written_in_parts {
        let mut all = x.to_vec();
        let mut it = all.iter_mut();
        y.iter().zip(it.by_ref()).for_each(|(w, v)| *v *= w);
        it.for_each(|v| *v = v.sin());
        all.iter().fold(0.5, |mix, v| 0.7 * mix + v)
    }
    compiled temporary_lent_twice {
        match x.iter().by_ref() {
            it => it.take(k).sum::<f64>() * it.take(2).sum::<f64>(),
        }
    }
    compiled moved_into_a_closure {
        let mut it = x.iter();
        it.next();
        let mut next = move || *it.next().unwrap_or(&0.5);
        next() - 2.0 * next()
    }
    compiled cloned_midway {
        let mut it = x.iter().map(|v| v * v);
        it.nth(k);
        it.clone().sum::<f64>() * it.next().unwrap_or(0.5)
    }
    either cloned_with_a_counter {
        let mut count = 0.0;
        let it = x.iter().map(move |v| { count += 1.0; v * count });
        it.clone().sum::<f64>() * it.sum::<f64>()
    }
    either cloned_with_a_cell {
        let count = std::cell::Cell::new(0_usize);
        let it = x.iter().map(move |v| v * count.replace(count.get() + 1) as f64);
        it.clone().sum::<f64>() * it.sum::<f64>()
    }
    either range_in_parts {
        let mut range = 0..x.len();
        let head: f64 = range.by_ref().zip(y).map(|(i, w)| x[i] * w).sum();
        head + range.map(|i| x[i]).sum::<f64>()
    }

    // The closure would panic on an item that std does not take.
    compiled surplus_of_a_chain {
        let first = (0..y.len()).map(|i| y[i]).chain((0..9).map(|i| x[i + 20]));
        first.zip(&y[k.min(y.len())..]).map(|(a, b)| a * b).sum::<f64>()
    }
    compiled surplus_before_a_loan {
        (0..20).map(|i| x[i]).zip(&mut x.iter().rev()).map(|(a, b)| a * b).sum::<f64>()
    }

    compiled unmarked_view_first {
        let all = super::indices();
        all.iter().copied().zip(x).map(|(i, v)| v * i as f64).sum::<f64>()
    }
    compiled unmarked_effects_second {
        let ticker = super::Ticker(k);
        x.iter().zip(ticker.keys()).map(|(v, i)| v * i as f64).sum::<f64>()
    }
    compiled unmarked_without_a_length {
        let channel = super::messages();
        let head: f64 = channel.iter().zip(x).map(|(i, v)| v * i as f64).sum();
        head + channel.iter().count() as f64
    }
    either unmarked_effects_first {
        let ticker = super::Ticker(k);
        ticker.keys().zip(x).map(|(i, v)| v * i as f64).sum::<f64>()
    }
    either unmarked_and_lent {
        let all = super::indices();
        let mut it = all.iter();
        let head: f64 = it.by_ref().zip(x).map(|(i, v)| v * *i as f64).sum();
        head + it.count() as f64
    }
    either unmarked_clones {
        let all = super::noisy();
        all.iter().cloned().zip(x).map(|(_, v)| v * v).sum::<f64>()
    }
    either unmarked_skipped {
        let all = super::indices();
        all.iter().map(|_| y[0] * tick(0)).skip(k).take(2).sum::<f64>()
    }
}
