//! Calls where two methods fit the name, and the derivative must take the one that rustc takes.
#![allow(
    dead_code,
    unused_variables,
    clippy::all,
    reason = "the loser of each choice is never called"
)]
use autodiff_runtime::prelude::*;

#[autodiff]
mod default_of_a_boxed_object {
    trait S {
        fn a(&self) -> f64;
        fn b(&self) -> f64 {
            self.a()
        }
    }
    struct C(f64);
    impl S for C {
        fn a(&self) -> f64 {
            self.0
        }
        fn b(&self) -> f64 {
            self.0 * 5.0
        }
    }
    impl S for Box<dyn S> {
        fn a(&self) -> f64 {
            (**self).a()
        }
    }
    fn g(s: &dyn S) -> f64 {
        s.b()
    }
    #[autodiff(Reverse, wrt(x), name = reverse)]
    #[autodiff(Forward, wrt(x), name = forward)]
    pub fn function(x: &[f64]) -> f64 {
        let b: Box<dyn S> = Box::new(C(x[0]));
        b.b() + g(&b) * x[1] + g(&*b) * x[2]
    }
}

check!(default_of_a_boxed_object);

#[autodiff]
mod receiver_in_a_box {
    trait S {
        fn a(self) -> f64;
    }
    struct C(f64);
    impl S for Box<C> {
        fn a(self) -> f64 {
            2.0 * self.0
        }
    }
    impl C {
        fn a(self: Box<Self>) -> f64 {
            self.0
        }
    }
    #[autodiff(Reverse, wrt(x), name = reverse)]
    #[autodiff(Forward, wrt(x), name = forward)]
    pub fn function(x: &[f64]) -> f64 {
        Box::new(C(x[0])).a() * x[1]
    }
}

check!(receiver_in_a_box);

#[autodiff]
mod impl_for_a_box {
    trait S {
        fn a(&self) -> f64;
    }
    struct C(f64);
    impl S for C {
        fn a(&self) -> f64 {
            self.0
        }
    }
    impl S for Box<C> {
        fn a(&self) -> f64 {
            self.0 * 3.0
        }
    }
    #[autodiff(Reverse, wrt(x), name = reverse)]
    #[autodiff(Forward, wrt(x), name = forward)]
    pub fn function(x: &[f64]) -> f64 {
        let c = Box::new(C(x[0]));
        let e: &dyn S = &c;
        let r = e.a() + c.a();
        let b: Box<dyn S> = c;
        b.a() * x[1] + r
    }
}

check!(impl_for_a_box);

#[autodiff]
mod trait_of_an_object {
    trait S {
        fn a(&self) -> f64;
    }
    struct C(f64);
    impl S for C {
        fn a(&self) -> f64 {
            self.0
        }
    }
    trait O {
        fn b(&self) -> f64;
    }
    impl O for C {
        fn b(&self) -> f64 {
            self.0 * 7.0
        }
    }
    impl O for dyn S {
        fn b(&self) -> f64 {
            self.a() * 2.0
        }
    }
    #[autodiff(Reverse, wrt(x), name = reverse)]
    #[autodiff(Forward, wrt(x), name = forward)]
    pub fn function(x: &[f64]) -> f64 {
        let b: Box<dyn S> = Box::new(C(x[0]));
        b.b() * x[1]
    }
}

check!(trait_of_an_object);

#[autodiff]
mod method_of_an_object {
    trait S {
        fn a(&self) -> f64;
    }
    struct C(f64);
    impl S for C {
        fn a(&self) -> f64 {
            self.0
        }
    }
    impl dyn S {
        fn b(&self) -> f64 {
            self.a() * 2.0
        }
    }
    trait O {
        fn b(&self) -> f64;
    }
    impl O for C {
        fn b(&self) -> f64 {
            self.0 * 7.0
        }
    }
    #[autodiff(Reverse, wrt(x), name = reverse)]
    #[autodiff(Forward, wrt(x), name = forward)]
    pub fn function(x: &[f64]) -> f64 {
        let b: Box<dyn S> = Box::new(C(x[0]));
        b.b() * x[1]
    }
}

check!(method_of_an_object);

#[autodiff]
mod impl_for_a_reference {
    trait S {
        fn a(&self) -> f64;
    }
    struct C(f64);
    impl S for C {
        fn a(&self) -> f64 {
            self.0
        }
    }
    impl S for &C {
        fn a(&self) -> f64 {
            self.0 * 3.0
        }
    }
    #[autodiff(Reverse, wrt(x), name = reverse)]
    #[autodiff(Forward, wrt(x), name = forward)]
    pub fn function(x: &[f64]) -> f64 {
        let c = C(x[0]);
        let b: Box<dyn S> = Box::new(&c);
        let e: &dyn S = &&c;
        b.a() * x[1] + e.a()
    }
}

check!(impl_for_a_reference);

#[autodiff]
mod own_from {
    trait N: Copy + std::ops::Mul<Output = Self> {
        const EPSILON: Self;
        fn recip(self) -> Self;
        fn from(a: u8) -> Self;
    }
    impl N for f64 {
        const EPSILON: f64 = 0.5;
        fn recip(self) -> f64 {
            2.0 / self
        }
        fn from(a: u8) -> f64 {
            a as f64 + 1.0
        }
    }
    fn g<T: N>(a: T) -> T {
        T::recip(a) * T::EPSILON * <T as N>::from(2)
    }
    #[autodiff(Reverse, wrt(x), name = reverse)]
    #[autodiff(Forward, wrt(x), name = forward)]
    pub fn function(x: &[f64]) -> f64 {
        g(x[0])
    }
}

check!(own_from);

#[autodiff]
mod own_clone {
    #[derive(Clone)]
    struct K(f64);
    impl K {
        fn clone(&self) -> K {
            K(self.0 * 2.0)
        }
    }
    #[autodiff(Reverse, wrt(x), name = reverse)]
    #[autodiff(Forward, wrt(x), name = forward)]
    pub fn function(x: &[f64]) -> f64 {
        let k = K(x[0]);
        Some(&k).cloned().unwrap().0 * x[1]
    }
}

check!(own_clone);

#[autodiff]
mod own_cmp {
    use std::cmp::Ordering;
    #[derive(PartialEq, Eq, PartialOrd, Ord)]
    struct K(usize);
    impl K {
        fn cmp(&self, o: &K) -> Ordering {
            o.0.cmp(&self.0)
        }
    }
    #[autodiff(Reverse, wrt(x), name = reverse)]
    #[autodiff(Forward, wrt(x), name = forward)]
    pub fn function(x: &[f64]) -> f64 {
        let mut v = vec![K(1), K(0), K(2)];
        v.sort();
        x[v[0].0] + 2.0 * x[v[1].0] + 3.0 * x[v[2].0]
    }
}

check!(own_cmp);

#[autodiff]
mod extension_of_a_map {
    use std::collections::HashMap;
    trait E {
        fn add(&mut self, k: usize, h: usize, v: f64) -> usize;
    }
    impl E for HashMap<usize, f64> {
        fn add(&mut self, k: usize, h: usize, v: f64) -> usize {
            *self.entry(k + h).or_insert(0.0) += v;
            0
        }
    }
    #[autodiff(Reverse, wrt(x), name = reverse)]
    #[autodiff(Forward, wrt(x), name = forward)]
    pub fn function(x: &[f64]) -> f64 {
        let mut m: HashMap<usize, f64> = HashMap::new();
        m.add(1, 1, x[0]);
        m.add(2, 0, x[1]);
        m[&2]
    }
}

check!(extension_of_a_map);

#[autodiff]
mod impl_for_a_unique_reference {
    trait S {
        fn a(&self) -> f64;
    }
    struct C(f64);
    impl S for C {
        fn a(&self) -> f64 {
            self.0
        }
    }
    impl S for &mut C {
        fn a(&self) -> f64 {
            2.0 * self.0
        }
    }
    fn g<T: S>(t: T) -> f64 {
        t.a()
    }
    #[autodiff(Reverse, wrt(x), name = reverse)]
    #[autodiff(Forward, wrt(x), name = forward)]
    pub fn function(x: &[f64]) -> f64 {
        let mut c = C(x[0]);
        g(&mut c) * x[1]
    }
}

check!(impl_for_a_unique_reference);

#[autodiff]
mod extension_of_an_option {
    trait E {
        fn xor(self, o: Self) -> Self;
    }
    impl E for Option<f64> {
        fn xor(self, o: Self) -> Self {
            self
        }
    }
    #[autodiff(Reverse, wrt(x), name = reverse)]
    #[autodiff(Forward, wrt(x), name = forward)]
    pub fn function(x: &[f64]) -> f64 {
        Some(x[0]).xor(Some(x[1])).unwrap_or(x[2])
    }
}

check!(extension_of_an_option);

#[autodiff]
mod sort_asks_less_than {
    use std::cmp::Ordering;
    #[derive(PartialEq, Eq, PartialOrd)]
    struct K(usize);
    impl Ord for K {
        fn cmp(&self, o: &K) -> Ordering {
            o.0.cmp(&self.0)
        }
    }
    #[autodiff(Reverse, wrt(x), name = reverse)]
    #[autodiff(Forward, wrt(x), name = forward)]
    pub fn function(x: &[f64]) -> f64 {
        let mut v = vec![K(1), K(0), K(2)];
        v.sort();
        x[v[0].0] + 2.0 * x[v[1].0] + 3.0 * x[v[2].0]
    }
}

check!(sort_asks_less_than);

#[autodiff]
mod extension_of_a_vector {
    trait E {
        fn dedup_by_key(&mut self, k: fn(&mut f64) -> i32);
    }
    impl E for Vec<f64> {
        fn dedup_by_key(&mut self, k: fn(&mut f64) -> i32) {
            self[0] *= 2.0
        }
    }
    #[autodiff(Reverse, wrt(x), name = reverse)]
    #[autodiff(Forward, wrt(x), name = forward)]
    pub fn function(x: &[f64]) -> f64 {
        let mut v = x.to_vec();
        v.dedup_by_key(|a| *a as i32);
        v[0]
    }
}

check!(extension_of_a_vector);

#[autodiff]
mod equal_keys {
    use std::cmp::Ordering;
    use std::collections::BTreeMap;
    #[derive(Clone, Copy)]
    struct K(usize, usize);
    impl PartialEq for K {
        fn eq(&self, o: &K) -> bool {
            self.0 == o.0
        }
    }
    impl Eq for K {}
    impl PartialOrd for K {
        fn partial_cmp(&self, o: &K) -> Option<Ordering> {
            Some(self.cmp(o))
        }
    }
    impl Ord for K {
        fn cmp(&self, o: &K) -> Ordering {
            self.0.cmp(&o.0)
        }
    }
    #[autodiff(Reverse, wrt(x), name = reverse)]
    #[autodiff(Forward, wrt(x), name = forward)]
    pub fn function(x: &[f64]) -> f64 {
        let m: BTreeMap<K, f64> = (0..3).map(|i| (K(i / 2, i + 1), x[i])).collect();
        m.iter().map(|(k, v)| k.1 as f64 * v).sum()
    }
}

check!(equal_keys);

#[autodiff]
mod bound_of_an_associated_type {
    trait N {
        fn v(&self) -> f64;
    }
    struct I(f64);
    impl N for I {
        fn v(&self) -> f64 {
            self.0 * 3.0
        }
    }
    impl I {
        fn v(&self) -> f64 {
            self.0
        }
    }
    trait M {
        type S: N;
        fn s(&self) -> Self::S;
    }
    struct C(f64);
    impl M for C {
        type S = I;
        fn s(&self) -> I {
            I(self.0)
        }
    }
    fn g<T: M>(t: &T) -> f64 {
        t.s().v()
    }
    #[autodiff(Reverse, wrt(x), name = reverse)]
    #[autodiff(Forward, wrt(x), name = forward)]
    pub fn function(x: &[f64]) -> f64 {
        g(&C(x[0]))
    }
}

check!(bound_of_an_associated_type);

#[autodiff]
mod bound_of_an_associated_float {
    trait N: Copy {
        fn sqrt(self) -> f64;
    }
    impl N for f64 {
        fn sqrt(self) -> f64 {
            self * 3.0
        }
    }
    trait M {
        type S: N;
        fn s(&self) -> Self::S;
    }
    struct C(f64);
    impl M for C {
        type S = f64;
        fn s(&self) -> f64 {
            self.0
        }
    }
    fn g<T: M>(t: &T) -> f64 {
        t.s().sqrt()
    }
    #[autodiff(Reverse, wrt(x), name = reverse)]
    #[autodiff(Forward, wrt(x), name = forward)]
    pub fn function(x: &[f64]) -> f64 {
        g(&C(x[0]))
    }
}

check!(bound_of_an_associated_float);

#[autodiff]
mod blanket_that_does_not_apply {
    trait A {
        fn m(&self) -> f64;
    }
    trait Mk {}
    struct C(f64);
    struct W(C);
    impl<T: Mk> A for T {
        fn m(&self) -> f64 {
            7.0
        }
    }
    trait B {
        fn m(&self) -> f64;
    }
    impl B for C {
        fn m(&self) -> f64 {
            self.0
        }
    }
    #[autodiff(Reverse, wrt(x), name = reverse)]
    #[autodiff(Forward, wrt(x), name = forward)]
    pub fn function(x: &[f64]) -> f64 {
        let b = Box::new(C(x[0]));
        b.m() * x[1]
    }
}

check!(blanket_that_does_not_apply);

#[autodiff]
mod impl_for_one_argument {
    trait N {
        fn v(&self) -> f64;
    }
    struct W<T>(T, f64);
    impl<T> N for W<T> {
        fn v(&self) -> f64 {
            self.1 * 3.0
        }
    }
    impl W<u8> {
        fn v(&self) -> f64 {
            self.1
        }
    }
    fn g<T>(w: &W<T>) -> f64 {
        w.v()
    }
    #[autodiff(Reverse, wrt(x), name = reverse)]
    #[autodiff(Forward, wrt(x), name = forward)]
    pub fn function(x: &[f64]) -> f64 {
        g(&W(1u8, x[0]))
    }
}

check!(impl_for_one_argument);

#[autodiff]
mod hidden_struct {
    trait N {
        fn v(&self) -> f64;
    }
    struct I(f64);
    impl N for I {
        fn v(&self) -> f64 {
            self.0 * 3.0
        }
    }
    impl I {
        fn v(&self) -> f64 {
            self.0
        }
    }
    fn g(a: f64) -> impl N {
        I(a)
    }
    #[autodiff(Reverse, wrt(x), name = reverse)]
    #[autodiff(Forward, wrt(x), name = forward)]
    pub fn function(x: &[f64]) -> f64 {
        g(x[0]).v()
    }
}

check!(hidden_struct);

#[autodiff]
mod hidden_float {
    trait N {
        fn sqrt(self) -> f64;
    }
    impl N for f64 {
        fn sqrt(self) -> f64 {
            self * 3.0
        }
    }
    fn g(a: f64) -> impl N {
        a
    }
    #[autodiff(Reverse, wrt(x), name = reverse)]
    #[autodiff(Forward, wrt(x), name = forward)]
    pub fn function(x: &[f64]) -> f64 {
        g(x[0]).sqrt()
    }
}

check!(hidden_float);

#[autodiff]
mod iterator_of_a_unique_reference {
    struct C(Vec<f64>);
    impl<'a> IntoIterator for &'a C {
        type Item = &'a f64;
        type IntoIter = std::iter::Skip<std::slice::Iter<'a, f64>>;
        fn into_iter(self) -> Self::IntoIter {
            self.0.iter().skip(1)
        }
    }
    impl<'a> IntoIterator for &'a mut C {
        type Item = &'a mut f64;
        type IntoIter = std::slice::IterMut<'a, f64>;
        fn into_iter(self) -> Self::IntoIter {
            self.0.iter_mut()
        }
    }
    #[autodiff(Reverse, wrt(x), name = reverse)]
    #[autodiff(Forward, wrt(x), name = forward)]
    pub fn function(x: &[f64]) -> f64 {
        let mut c = C(x.to_vec());
        for a in &mut c {
            *a *= x[0];
        }
        (&mut c).into_iter().for_each(|a| *a += x[1]);
        c.0[0] * c.0[1]
    }
}

check!(iterator_of_a_unique_reference);
