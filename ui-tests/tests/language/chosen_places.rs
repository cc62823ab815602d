//! Writes through a `&mut` that the run chooses, to storage that may hold nothing yet.
#![allow(
    dead_code,
    unused,
    clippy::all,
    reason = "the cases are awkward on purpose"
)]
use autodiff_runtime::prelude::*;

#[autodiff]
mod list_by_a_cursor {
    struct N {
        v: f64,
        n: Option<Box<N>>,
    }
    #[autodiff(Reverse, wrt(x), name = reverse, engine = compiled)]
    #[autodiff(Forward, wrt(x), name = forward, engine = compiled)]
    pub fn function(x: &[f64]) -> f64 {
        let mut h: Option<Box<N>> = None;
        let mut c = &mut h;
        for &v in x {
            c = &mut c.insert(Box::new(N { v, n: None })).n;
        }
        let mut s = 0.0;
        let mut c = &h;
        let mut k = 0;
        while let Some(n) = c {
            s = s * 2.0 + n.v;
            c = &n.n;
            k += 1;
            if k > 9 {
                break;
            }
        }
        s
    }
}

check!(list_by_a_cursor);

#[autodiff]
mod option_in_a_field {
    struct S {
        a: f64,
        o: Option<f64>,
    }
    impl S {
        fn set(&mut self, v: f64) -> f64 {
            let p = self.o.replace(v).unwrap_or(1.0);
            self.a *= p;
            self.o.unwrap() * self.a
        }
    }
    #[autodiff(Reverse, wrt(x), name = reverse, engine = compiled)]
    #[autodiff(Forward, wrt(x), name = forward, engine = compiled)]
    pub fn function(x: &[f64]) -> f64 {
        let (mut a, mut b) = (
            S { a: x[0], o: None },
            S {
                a: x[1],
                o: Some(2.0),
            },
        );
        let c = if x[0] > 1.0 { &mut a } else { &mut b };
        c.set(x[2]) + c.set(x[0]) + a.a + 2.0 * b.a
    }
}

check!(option_in_a_field);

#[autodiff]
mod another_variant {
    #[derive(Clone, Copy)]
    enum E {
        A(f64),
        B(f64),
    }
    fn g(e: &E) -> f64 {
        match e {
            E::A(a) => *a,
            E::B(b) => b * b,
        }
    }
    impl E {
        fn set(&mut self, v: f64) {
            *self = E::A(v);
        }
    }
    #[autodiff(Reverse, wrt(x), name = reverse, engine = compiled)]
    #[autodiff(Forward, wrt(x), name = forward, engine = compiled)]
    pub fn function(x: &[f64]) -> f64 {
        let (mut a, mut b) = (E::A(x[0]), E::B(x[1]));
        let c = if x[0] > 1.0 { &mut a } else { &mut b };
        c.set(x[2]);
        g(&a) + 2.0 * g(&b)
    }
}

check!(another_variant);

#[autodiff]
mod cell {
    use std::cell::RefCell;

    #[autodiff(Reverse, wrt(x), name = reverse, engine = compiled)]
    #[autodiff(Forward, wrt(x), name = forward, engine = compiled)]
    pub fn function(x: &[f64]) -> f64 {
        let (a, b) = (RefCell::new(Some(x[0])), RefCell::new(None));
        let c = if x[0] > 1.0 { &a } else { &b };
        let o = c.borrow_mut().replace(x[1]);
        let r = o.unwrap_or(2.0) * c.borrow().unwrap() + a.borrow().unwrap();
        r
    }
}

check!(cell);

#[autodiff]
mod node_of_a_tree {
    use std::mem;
    enum T {
        L(f64),
        N(Box<T>, Box<T>),
    }
    fn ev(t: &T) -> f64 {
        match t {
            T::L(v) => *v,
            T::N(a, b) => ev(a) * 2.0 + ev(b).sin(),
        }
    }
    impl T {
        fn grow(&mut self, v: f64) -> f64 {
            let o = mem::replace(self, T::L(0.0));
            *self = T::N(Box::new(o), Box::new(T::L(v)));
            ev(self)
        }
    }
    #[autodiff(Reverse, wrt(x), name = reverse, engine = compiled)]
    #[autodiff(Forward, wrt(x), name = forward, engine = compiled)]
    pub fn function(x: &[f64]) -> f64 {
        let (mut t, mut u) = (T::L(x[0]), T::L(x[2]));
        let r = if x[0] > 1.0 { &mut t } else { &mut u };
        r.grow(x[1]) + ev(&t)
    }
}

check!(node_of_a_tree);

#[autodiff]
mod element_of_a_queue {
    use std::collections::VecDeque;

    #[autodiff(Reverse, wrt(x), name = reverse, engine = compiled)]
    #[autodiff(Forward, wrt(x), name = forward, engine = compiled)]
    pub fn function(x: &[f64]) -> f64 {
        let mut d: VecDeque<Option<f64>> = VecDeque::new();
        d.push_front(None);
        d.push_back(Some(x[0]));
        d[0] = Some(x[1]);
        d[0].unwrap() * 2.0 + d[1].unwrap()
    }
}

check!(element_of_a_queue);
