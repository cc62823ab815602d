//! A Jacobian runs compiled code several times, which only a passive call with no effect allows.
use autodiff_runtime::prelude::*;
use std::cell::Cell;

fn at(row: usize, column: usize) -> usize {
    2 * row + column
}

struct Ring {
    size: usize,
}

impl Ring {
    fn wrapped(&self, index: usize) -> usize {
        index % self.size
    }
}

#[test]
fn pure_helpers_stay_compiled() {
    let (ring, point) = (Ring { size: 3 }, [1.0, 2.0, 3.0]);
    let (_, dense) = jacobian!(
        |x: &[f64]| [x[at(0, 1)] * x[at(1, 0)], x[ring.wrapped(3)]],
        &point,
        engine = fully_compiled
    );
    assert_eq!(
        [dense[(0, 1)], dense[(0, 2)], dense[(1, 0)]],
        [3.0, 2.0, 1.0]
    );
    let (_, gradient, second) = hessian!(
        |x: &[f64]| x[at(0, 1)] * x[ring.wrapped(5)],
        &point,
        engine = fully_compiled
    );
    assert_eq!((gradient, second[(1, 2)]), (vec![0.0, 3.0, 2.0], 1.0));
}

struct Tickets {
    taken: Cell<usize>,
}

impl Tickets {
    fn draw_one(&self) -> usize {
        self.taken.replace(self.taken.get() + 1)
    }
}

#[test]
fn a_helper_that_counts_runs_once() {
    let (tickets, point) = (
        Tickets {
            taken: Cell::new(1),
        },
        [3.0; 40],
    );
    let (_, _, second) = hessian!(|x: &[f64]| x[tickets.draw_one()] * x[39], &point);
    assert_eq!((second[(1, 39)], tickets.taken.get()), (1.0, 2));
}
