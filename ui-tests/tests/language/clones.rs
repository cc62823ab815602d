//! Code that can tell how often a value is cloned, and when it is dropped.
#![allow(
    dead_code,
    unused,
    clippy::all,
    reason = "the cases are awkward on purpose"
)]
use autodiff_runtime::prelude::*;

#[autodiff]
mod resized_with_cells {
    use std::cell::Cell;
    struct P(Cell<f64>);
    impl Clone for P {
        fn clone(&self) -> P {
            P(Cell::new(self.0.get()))
        }
    }
    #[autodiff(Reverse, wrt(x), name = reverse)]
    #[autodiff(Forward, wrt(x), name = forward)]
    pub fn function(x: &[f64]) -> f64 {
        let mut v: Vec<P> = Vec::new();
        v.resize(2, P(Cell::new(x[0])));
        v[0].0.set(x[1]);
        v[0].0.get() + 2.0 * v[1].0.get()
    }
}

check!(resized_with_cells);

#[autodiff]
mod filled {
    struct P(f64, usize);
    impl Clone for P {
        fn clone(&self) -> P {
            P(self.0, self.1 + 1)
        }
    }
    #[autodiff(Reverse, wrt(x), name = reverse)]
    #[autodiff(Forward, wrt(x), name = forward)]
    pub fn function(x: &[f64]) -> f64 {
        let mut v = vec![P(x[0], 0), P(x[1], 0)];
        v.fill(P(x[2], 1));
        v.iter().map(|p| p.0 * p.1 as f64).sum()
    }
}

check!(filled);

#[autodiff]
mod resized_with_names {
    #[derive(Clone)]
    struct P {
        n: String,
        v: f64,
    }
    #[autodiff(Reverse, wrt(x), name = reverse)]
    #[autodiff(Forward, wrt(x), name = forward)]
    pub fn function(x: &[f64]) -> f64 {
        let mut v: Vec<P> = Vec::new();
        v.resize(
            3,
            P {
                n: "ab".to_string(),
                v: x[0],
            },
        );
        v.iter().map(|p| p.v * p.n.len() as f64).sum()
    }
}

check!(resized_with_names);

#[autodiff]
mod counted_owners {
    use std::rc::Rc;
    #[autodiff(Reverse, wrt(x), name = reverse)]
    #[autodiff(Forward, wrt(x), name = forward)]
    pub fn function(x: &[f64]) -> f64 {
        let m = std::rc::Rc::new(5usize);
        let mut v: Vec<(Rc<usize>, f64)> = vec![];
        for &a in x {
            v.push((m.clone(), a));
        }
        v.truncate(1);
        v[0].1 * Rc::strong_count(&m) as f64
    }
}

check!(counted_owners);

#[autodiff]
mod cycle_of_cells {
    use std::cell::Cell;

    #[autodiff(Reverse, wrt(x), name = reverse)]
    #[autodiff(Forward, wrt(x), name = forward)]
    pub fn function(x: &[f64]) -> f64 {
        let v = vec![Cell::new(x[0])];
        v.into_iter()
            .cycle()
            .take(3)
            .map(|c| {
                c.set(c.get() * x[1]);
                c.get()
            })
            .sum()
    }
}

check!(cycle_of_cells);

#[autodiff]
mod iterator_of_names {
    #[derive(Clone)]
    struct P {
        n: String,
        v: f64,
    }
    #[autodiff(Reverse, wrt(x), name = reverse)]
    #[autodiff(Forward, wrt(x), name = forward)]
    pub fn function(x: &[f64]) -> f64 {
        let it = vec![P {
            n: "ab".to_string(),
            v: x[0],
        }]
        .into_iter();
        let a: f64 = it.clone().map(|p| p.v * p.n.len() as f64).sum();
        a + it.map(|p| p.v * p.n.len() as f64).sum::<f64>()
    }
}

check!(iterator_of_names);

#[autodiff]
mod iterator_of_trees {
    #[derive(Clone)]
    struct N {
        v: f64,
        k: Vec<N>,
    }
    #[autodiff(Reverse, wrt(x), name = reverse)]
    #[autodiff(Forward, wrt(x), name = forward)]
    pub fn function(x: &[f64]) -> f64 {
        let it = vec![N { v: x[0], k: vec![] }].into_iter();
        let a: f64 = it
            .clone()
            .map(|mut n| {
                n.v *= x[1];
                n.v
            })
            .sum();
        a + it.map(|n| n.v).sum::<f64>()
    }
}

check!(iterator_of_trees);

#[autodiff]
mod repeated_cells {
    use std::cell::Cell;
    struct P(Cell<f64>);
    impl Clone for P {
        fn clone(&self) -> P {
            P(Cell::new(self.0.get()))
        }
    }
    #[autodiff(Reverse, wrt(x), name = reverse)]
    #[autodiff(Forward, wrt(x), name = forward)]
    pub fn function(x: &[f64]) -> f64 {
        let v: Vec<P> = std::iter::repeat(P(Cell::new(x[0]))).take(2).collect();
        v[0].0.set(x[1]);
        v[0].0.get() + 2.0 * v[1].0.get()
    }
}

check!(repeated_cells);
