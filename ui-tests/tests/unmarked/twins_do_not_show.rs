//! A derivative runs on copies of other types. Code that could tell is right, or is refused.
use autodiff_runtime::prelude::*;
use std::any::{Any, type_name, type_name_of_val};
use std::cell::{Cell, RefCell};
use std::ops::AddAssign;
use ui_tests::assert_refused;

#[autodiff]
mod cells {
    use super::*;

    #[autodiff(Reverse, wrt(x), engine = lifted)]
    #[allow(clippy::ptr_arg)]
    pub fn twice(x: f64, all: &Vec<Cell<f64>>, one: &Cell<f64>) -> f64 {
        one.set(x);
        all[0].get()
    }

    pub trait Law {
        fn force(&self, x: f64) -> f64;
    }

    pub struct Counted(pub Cell<u32>);

    impl Law for Counted {
        fn force(&self, x: f64) -> f64 {
            self.0.set(self.0.get() + 1);
            x * x * f64::from(self.0.get())
        }
    }

    pub struct Remembering(pub Cell<f64>);

    impl Law for Remembering {
        fn force(&self, x: f64) -> f64 {
            x * self.0.replace(x)
        }
    }

    #[autodiff(Reverse, DuplicatedNoNeed, wrt(x))]
    fn force(x: f64, law: &dyn Law) -> f64 {
        law.force(x)
    }

    #[autodiff(Forward, wrt(x))]
    pub fn slope_then_force(x: f64, law: &dyn Law) -> f64 {
        d_force(x, law, 1.0) + law.force(x)
    }
}

#[test]

fn a_cell_on_the_heap_enters_once() {
    let (all, other) = (vec![Cell::new(1.0)], Cell::new(1.0));
    assert_eq!(cells::d_twice(2.0, &all, &other, 1.0), (1.0, 0.0));
    assert_refused("pass it once", || cells::d_twice(2.0, &all, &all[0], 1.0));
}

#[test]
fn a_cell_in_a_trait_object_is_written_under_nesting() {
    let law = cells::Counted(Cell::new(0));
    assert_eq!(
        cells::d_slope_then_force(3.0, 1.0, &law),
        (6.0 + 18.0, 2.0 + 12.0)
    );
    assert_eq!(law.0.get(), 2);
    let law = cells::Remembering(Cell::new(1.0));
    assert_refused("make the parameter generic", || {
        cells::d_slope_then_force(3.0, 1.0, &law)
    });
}

#[autodiff]
mod types {
    use super::*;

    pub struct Pair<T>(pub T, pub f64);

    fn describe<T>() -> String {
        format!("{} {}", type_name::<T>(), align_of::<T>())
    }

    #[autodiff(Reverse, wrt(x))]
    pub fn described(x: f32, log: &mut Vec<String>) -> f32 {
        log.push(describe::<f32>());
        log.push(type_name_of_val(&vec![Pair(x, 1.0)]).to_owned());
        x
    }

    fn find<T: Any + Copy>(parts: &[Box<dyn Any>]) -> Option<T> {
        parts
            .iter()
            .find_map(|part| part.downcast_ref::<T>())
            .copied()
    }

    #[autodiff(Reverse, wrt(x), engine = lifted)]
    pub fn generic_downcast(x: f64) -> f64 {
        x * find::<f64>(&parts()).unwrap_or(1.0)
    }

    #[autodiff(Reverse, wrt(x), engine = lifted)]
    pub fn inferred_downcast(x: f64) -> f64 {
        let parts = parts();
        let gain: Option<&f64> = parts[0].downcast_ref();
        x * gain.unwrap_or(&1.0)
    }

    #[autodiff(Reverse, wrt(x))]
    pub fn harmless_downcasts(x: f64) -> f64 {
        let own: Vec<Box<dyn Any>> = vec![Box::new(x)];
        find::<f64>(&own).unwrap_or(0.0) * f64::from(find::<u8>(&parts()).unwrap_or(0))
    }
}

fn parts() -> Vec<Box<dyn Any>> {
    vec![Box::new(5.0), Box::new(3_u8)]
}

#[test]
fn a_type_parameter_is_described_as_the_original() {
    let (mut own, mut lifted) = (Vec::new(), Vec::new());
    types::described(1.0, &mut own);
    types::d_described(1.0, &mut lifted, 1.0);
    assert_eq!(lifted, own);
}

#[test]
fn a_downcast_that_may_have_missed_is_refused() {
    assert_refused("spell the type out", || types::d_generic_downcast(2.0, 1.0));
    assert_refused("spell the type out", || {
        types::d_inferred_downcast(2.0, 1.0)
    });
    assert_eq!(types::d_harmless_downcasts(2.0, 1.0), (6.0, 3.0));
}

#[autodiff]
mod order {
    use super::*;

    #[derive(Clone, Copy)]
    struct Energy(f64);

    impl AddAssign for Energy {
        fn add_assign(&mut self, other: Energy) {
            self.0 += other.0;
        }
    }

    struct Ledger {
        slots: [RefCell<Energy>; 2],
        at: Cell<usize>,
    }

    impl Ledger {
        fn slot(&self) -> std::cell::RefMut<'_, Energy> {
            self.slots[self.at.get()].borrow_mut()
        }

        fn advance(&self, x: f64) -> Energy {
            self.at.set(1);
            Energy(x)
        }
    }

    #[autodiff(Reverse, wrt(x))]
    pub fn overloaded(x: f64) -> f64 {
        let slots = [Energy(0.0); 2].map(RefCell::new);
        let ledger = Ledger {
            slots,
            at: Cell::new(0),
        };
        *ledger.slot() += ledger.advance(x);
        ledger.slots[0].borrow().0
    }

    fn deposit<T: AddAssign + Copy>(bins: &mut [T; 2], value: T) {
        let mut at = 0;
        bins[at] += {
            at += 1;
            value
        };
        bins[at] += value;
    }

    #[autodiff(Reverse, wrt(x))]
    #[autodiff(Reverse, wrt(x), name = lifted, engine = lifted)]
    pub fn generic(x: f64) -> f64 {
        let mut bins = [0.0; 2];
        deposit(&mut bins, x);
        bins[0] + 10.0 * bins[1]
    }
}

#[test]
fn an_overloaded_or_generic_assignment_finds_its_place_first() {
    assert_eq!((order::overloaded(2.0), order::generic(2.0)), (2.0, 22.0));
    assert_eq!(order::d_overloaded(2.0, 1.0), (2.0, 1.0));
    assert_eq!(order::lifted(2.0, 1.0), (22.0, 11.0));
    assert_eq!(order::d_generic(2.0, 1.0), (22.0, 11.0));
}

#[autodiff]
mod addresses {
    pub static MASSES: [f64; 2] = [2.0, 3.0];

    #[autodiff(Forward, wrt(g), engine = lifted)]
    pub fn in_a_static(g: f64, own: &f64) -> f64 {
        let others = MASSES.iter().filter(|other| !std::ptr::eq(*other, own));
        others.map(|other| g * other).sum()
    }

    #[autodiff(Forward, wrt(g), engine = lifted)]
    pub fn on_a_thread(g: f64, a: &f64, b: &f64) -> f64 {
        std::thread::scope(|scope| {
            let work = scope.spawn(|| if std::ptr::eq(a, b) { g } else { g * a * b });
            work.join()
                .unwrap_or_else(|panic| std::panic::resume_unwind(panic))
        })
    }
}

#[test]
fn addresses_are_guarded_in_statics_and_on_other_threads() {
    assert_eq!(
        addresses::d_in_a_static(1.0, 1.0, &Box::new(2.0)),
        (5.0, 5.0)
    );
    let mass = &addresses::MASSES[0];
    assert_refused("by their addresses", || {
        addresses::d_in_a_static(1.0, 1.0, mass)
    });
    assert_refused("by their addresses", || {
        addresses::d_on_a_thread(1.0, 1.0, mass, mass)
    });
}

#[derive(Clone)]
struct Tally {
    count: Cell<usize>,
    _shared: std::rc::Rc<str>,
}

#[autodiff]
struct Probe {
    gain: f64,
    tally: Tally,
}

#[autodiff(Reverse, wrt(x), engine = lifted)]
fn tallied(x: f64, probe: &Probe) -> f64 {
    probe.tally.count.set(1);
    probe.gain * x
}

#[test]
fn a_cell_beside_an_rc_is_not_left_in_a_clone() {
    let (count, _shared) = (Cell::new(0), "name".into());
    let probe = Probe {
        gain: 2.0,
        tally: Tally { count, _shared },
    };
    assert_refused("holds a cell", || d_tallied(1.0, &probe, 1.0));
}
