//! Code that tells values apart by their addresses is right, or refused if a value was copied twice.
use autodiff_runtime::prelude::*;
use std::collections::BTreeMap;
use std::panic::{UnwindSafe, catch_unwind};
use std::ptr;
use std::rc::Rc;

#[autodiff]
mod sky {
    use super::*;

    #[derive(Clone)]
    pub struct Body {
        pub mass: f64,
    }

    pub struct System {
        pub near: Vec<Body>,
        pub far: BTreeMap<u32, Body>,
    }

    #[autodiff(Reverse, wrt(g), engine = lifted)]
    pub fn pull(g: f64, body: &Body, bodies: &[Body]) -> f64 {
        let others = bodies.iter().filter(|other| !ptr::eq(*other, body));
        others.map(|other| g * body.mass * other.mass).sum()
    }

    #[autodiff(Forward, wrt(g), engine = lifted)]
    pub fn pull_in(g: f64, system: &System, body: &Body) -> f64 {
        let own = body as *const Body;
        let all = system.near.iter().chain(system.far.values());
        all.filter(|other| ptr::from_ref(*other) != own)
            .map(|other| g * other.mass)
            .sum()
    }

    #[autodiff(Reverse, wrt(g), engine = lifted)]
    pub fn linked(g: f64, links: Vec<(Rc<Body>, Rc<Body>)>) -> f64 {
        let proper = links.iter().filter(|(a, b)| !Rc::ptr_eq(a, b));
        proper.map(|(a, b)| g * a.mass * b.mass).sum()
    }

    #[autodiff(Reverse, wrt(a, b), engine = lifted)]
    pub fn overlap(a: &[f64], b: &[f64]) -> f64 {
        if a.as_ptr() == b.as_ptr() {
            1.0
        } else {
            a[0] * b[0]
        }
    }

    #[autodiff(Reverse, wrt(g), engine = lifted)]
    pub fn product(g: f64, a: &Body, b: &Body) -> f64 {
        g * a.mass * b.mass
    }

    #[autodiff(Forward, wrt(g), engine = lifted)]
    pub fn slope(g: f64, body: &Body, bodies: &[Body]) -> f64 {
        g * d_pull(g, body, bodies, 1.0).1
    }
}
use sky::*;

fn bodies() -> Vec<Body> {
    Vec::from([2.0, 3.0, 5.0].map(|mass| Body { mass }))
}

fn is_refused<T>(call: impl FnOnce() -> T + UnwindSafe) -> bool {
    catch_unwind(call).is_err_and(|panic| {
        panic
            .downcast_ref::<&str>()
            .is_some_and(|message| message.contains("by their addresses"))
    })
}

#[test]
fn an_element_beside_its_slice_is_refused_and_the_next_call_is_right() {
    let bodies = bodies();
    assert!(is_refused(|| d_pull(1.0, &bodies[0], &bodies, 1.0)));
    assert_eq!(d_pull(1.0, &bodies[0], &bodies[1..], 1.0).1, 16.0);
    assert!(is_refused(|| d_slope(1.0, 1.0, &bodies[2], &bodies)));
    assert_eq!(d_slope(1.0, 1.0, &bodies[0], &bodies[1..]).1, 16.0);
}

#[test]
fn an_element_is_found_on_the_heap() {
    let system = System {
        near: bodies(),
        far: BTreeMap::from([(0, Body { mass: 7.0 })]),
    };
    assert!(is_refused(|| d_pull_in(1.0, 1.0, &system, &system.near[1])));
    assert!(is_refused(|| d_pull_in(1.0, 1.0, &system, &system.far[&0])));
    let stranger = system.near[1].clone();
    assert_eq!(d_pull_in(1.0, 1.0, &system, &stranger).1, 17.0);
}

#[test]
fn two_owners_of_an_rc_are_refused() {
    let [a, b] = [2.0, 3.0].map(|mass| Rc::new(Body { mass }));
    assert!(is_refused(|| d_linked(
        1.0,
        vec![(a.clone(), a.clone())],
        1.0
    )));
    assert_eq!(d_linked(1.0, vec![(a.clone(), b)], 1.0).1, 6.0);
}

#[test]
fn one_slice_given_twice_is_refused() {
    let x = [2.0, 3.0];
    assert!(is_refused(|| d_overlap(
        &x,
        &mut [0.0; 2],
        &x,
        &mut [0.0; 2],
        1.0
    )));
    let mut slope = [0.0];
    d_overlap(&x[..1], &mut slope, &x[1..], &mut [0.0], 1.0);
    assert_eq!(slope, [3.0]);
}

#[test]
fn a_value_can_enter_twice_where_no_address_is_read() {
    let body = Body { mass: 3.0 };
    assert_eq!(d_product(1.0, &body, &body, 1.0).1, 9.0);
}
