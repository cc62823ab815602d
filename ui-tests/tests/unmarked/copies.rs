//! A derivative runs a copy of the code on copies of values. That must not show, or else be refused.
use autodiff_runtime::prelude::*;
use std::cell::{Cell, OnceCell, RefCell};
use std::collections::{BTreeMap, HashMap};
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};

#[autodiff(Reverse, wrt(x))]
fn counted(x: f64) -> f64 {
    use std::sync::atomic::{self, AtomicU32};
    static CALLS: AtomicU32 = AtomicU32::new(1);
    thread_local!(static TIME: Cell<f64> = const { Cell::new(0.0) });
    TIME.set(TIME.get() + 0.5);
    x * f64::from(CALLS.fetch_add(1, atomic::Ordering::SeqCst)) * TIME.get()
}

#[autodiff]
struct Dice;

#[autodiff]
impl Dice {
    fn roll(&self) -> f64 {
        static NEXT: AtomicUsize = AtomicUsize::new(1);
        NEXT.fetch_add(1, SeqCst) as f64
    }
}

#[autodiff(Forward, wrt(x))]
fn gambled(x: f64) -> f64 {
    x * Dice.roll()
}

#[test]
fn a_static_in_a_body_exists_once() {
    assert_eq!(
        (counted(1.0), d_counted(1.0, 1.0).1, counted(1.0)),
        (0.5, 2.0, 4.5)
    );
    assert_eq!(
        (gambled(1.0), d_gambled(1.0, 1.0).1, gambled(1.0)),
        (1.0, 2.0, 3.0)
    );
}

thread_local!(static CLOSED: Cell<u32> = const { Cell::new(0) });

#[autodiff]
struct Valve(f64);

#[autodiff]
impl Drop for Valve {
    fn drop(&mut self) {
        CLOSED.set(CLOSED.get() + 1);
    }
}

#[autodiff(Reverse, wrt(x))]
fn flow(x: f64, valves: &[Valve]) -> f64 {
    let spare = Valve(x);
    spare.0 * valves[0].0
}

#[test]
fn drop_runs_once_for_each_value() {
    let valves = [Valve(3.0)];
    assert_eq!((d_flow(2.0, &valves, 1.0), CLOSED.get()), ((6.0, 3.0), 1));
    drop(valves);
    assert_eq!(CLOSED.get(), 2);
}

#[autodiff(Reverse, wrt(x), engine = lifted)]
fn drained(x: f64, valve: Valve) -> f64 {
    x * valve.0
}

#[test]
#[should_panic(expected = "`Valve` has a `Drop`, which would run for its copy too")]
fn a_value_with_a_drop_cannot_move_in() {
    d_drained(1.0, Valve(1.0), 1.0);
}

#[autodiff]
#[derive(Default)]
struct Probe {
    reads: Cell<u32>,
    offset: OnceCell<f64>,
    #[autodiff(passive)]
    log: RefCell<Vec<f64>>,
}

impl Probe {
    fn count(&self) {
        self.reads.set(self.reads.get() + 1);
    }
}

fn count_twice(probe: &Probe) {
    probe.reads.set(probe.reads.get() + 2);
}

#[autodiff]
struct Rig<'a> {
    probe: &'a Probe,
}

#[autodiff(Reverse, wrt(x))]
fn sampled(x: f64, rig: &Rig) -> f64 {
    rig.probe.count();
    count_twice(rig.probe);
    rig.probe.log.borrow_mut().push(7.0);
    x * rig.probe.offset.get_or_init(|| 2.0)
}

#[test]
fn writes_to_cells_reach_the_original() {
    let probe = Probe::default();
    assert_eq!(d_sampled(3.0, &Rig { probe: &probe }, 1.0), (6.0, 2.0));
    assert_eq!(
        (probe.reads.get(), probe.offset.get(), probe.log.take()),
        (3, Some(&2.0), vec![7.0])
    );
}

#[derive(Clone)]
struct Tally(Cell<u32>);

#[autodiff]
struct Gauge {
    tally: Tally,
}

#[autodiff(Reverse, wrt(x), engine = lifted)]
fn gauged(x: f64, gauge: &Gauge) -> f64 {
    gauge.tally.0.set(1);
    x
}

#[test]
#[should_panic(
    expected = "Tally` holds a cell, and what a derivative writes there would stay in a clone"
)]
fn a_cell_in_an_unmarked_field() {
    d_gauged(
        1.0,
        &Gauge {
            tally: Tally(Cell::new(0)),
        },
        1.0,
    );
}

#[autodiff]
mod meter {
    use super::{AtomicUsize, SeqCst};

    struct Meter(AtomicUsize);

    impl Meter {
        fn tick(&self) -> f64 {
            self.0.fetch_add(1, SeqCst) as f64
        }
    }

    static METER: Meter = Meter(AtomicUsize::new(0));

    #[autodiff(Reverse, wrt(x), engine = lifted)]
    pub fn metered(x: f64) -> f64 {
        x * METER.tick()
    }
}

#[test]
#[should_panic(expected = "Meter` holds a cell, and derivatives would write to a copy")]
fn a_cell_in_a_marked_static() {
    meter::d_metered(1.0, 1.0);
}

#[autodiff]
struct Fit<'a> {
    slope: f64,
    data: &'a [f64],
}

#[autodiff(Reverse, wrt(fit))]
fn fitted(fit: &Fit) -> f64 {
    fit.slope * fit.data[0]
}

#[test]
fn data_that_the_shadow_borrows_too_is_constant() {
    let fit = Fit {
        slope: 2.0,
        data: &[3.0],
    };
    let mut shadow = Fit { slope: 0.0, ..fit };
    assert_eq!((d_fitted(&fit, &mut shadow, 1.0), shadow.slope), (6.0, 3.0));
}

#[test]
#[should_panic(expected = "the shadow of `fit` borrows floats")]
fn a_gradient_cannot_go_behind_a_reference() {
    let mut shadow = Fit {
        slope: 0.0,
        data: &[0.0],
    };
    d_fitted(
        &Fit {
            slope: 2.0,
            data: &[3.0],
        },
        &mut shadow,
        1.0,
    );
}

#[autodiff(Reverse, wrt(rows))]
fn corner(rows: &[&[f64]]) -> f64 {
    rows[0][0]
}

#[test]
#[should_panic(expected = "the shadow of `rows` borrows floats")]
fn a_shadow_must_have_somewhere_to_put_a_gradient() {
    let rows: [&[f64]; 1] = [&[1.0]];
    d_corner(&rows, &mut { rows }, 1.0);
}

#[autodiff(Reverse, wrt(x), engine = lifted)]
fn relayed(x: f64, input: &Cell<f64>, output: &Cell<f64>) -> f64 {
    input.set(x);
    output.get()
}

#[test]
#[should_panic(expected = "a cell enters a derivative through two references")]
fn one_cell_twice() {
    let cell = Cell::new(0.0);
    d_relayed(1.0, &cell, &cell, 1.0);
}

#[autodiff(Reverse, wrt(x), engine = lifted)]
fn peeked(x: f64) -> f64 {
    let bytes = &raw const x as *const u8;
    x * f64::from(u8::from(bytes.is_null()))
}

#[test]
#[should_panic(expected = "reads floats as other data")]
fn a_pointer_to_the_bytes_of_a_float() {
    d_peeked(1.0, 1.0);
}

#[autodiff]
fn bytes<T>(_: T) -> f64 {
    size_of::<T>() as f64
}

#[autodiff(Forward, wrt(x))]
fn sized(x: f64) -> f64 {
    x * (bytes(x) + bytes(1f32) + bytes(1u8))
}

#[test]
fn generic_code_sees_the_size_of_a_plain_float() {
    assert_eq!(d_sized(1.0, 1.0), (13.0, 13.0));
}

// A fixed hasher makes the test repeatable.
type Table = HashMap<u32, f64, std::hash::BuildHasherDefault<std::hash::DefaultHasher>>;

#[autodiff(Reverse, wrt(x))]
fn in_order(x: f64, table: &Table) -> f64 {
    table.values().fold(x, |sum, term| 0.99 * sum + term)
}

#[test]
fn a_hash_map_keeps_its_order() {
    for size in 1..120 {
        let table = Table::from_iter((0..size).map(|key| (key * size, f64::from(key))));
        assert_eq!(
            d_in_order(1.0, &table, 1.0).0,
            in_order(1.0, &table),
            "{size} entries"
        );
    }
}

#[autodiff]
trait Priced {
    fn price(&self) -> f64 {
        1.0
    }
}

#[autodiff]
struct Bond(f64);

#[autodiff]
impl Priced for Bond {}

impl Bond {
    fn price(&self) -> f64 {
        self.0
    }
}

#[autodiff(Forward, wrt(amount), name = by_amount)]
#[autodiff(Forward, wrt(rate), name = by_rate)]
fn holding(amount: f64, rate: f64) -> f64 {
    amount * Bond(rate).price() + Priced::price(&Bond(rate))
}

#[test]
fn an_unmarked_inherent_method_still_hides_a_traits() {
    assert_eq!(by_amount(2.0, 1.0, 5.0), (11.0, 5.0));
}

#[test]
fn and_is_followed_for_active_values() {
    assert_eq!(by_rate(2.0, 5.0, 1.0), (11.0, 2.0));
}

#[autodiff]
mod curve {
    use std::cmp::Ordering;
    use std::collections::BTreeMap;

    #[derive(Debug, PartialEq)]
    pub struct Time(pub f64);

    impl Eq for Time {}

    impl Ord for Time {
        fn cmp(&self, other: &Self) -> Ordering {
            self.0.total_cmp(&other.0)
        }
    }

    impl PartialOrd for Time {
        fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
            Some(self.cmp(other))
        }
    }

    pub type Knots = BTreeMap<Time, f64>;

    #[autodiff(Forward, wrt(knots, shift), name = pushforward)]
    #[autodiff(Reverse, wrt(knots, shift), name = pullback)]
    pub fn squared(knots: &Knots, shift: Option<f64>) -> Knots {
        let shift = shift.unwrap_or(0.0);
        knots
            .iter()
            .map(|(t, y)| (Time(t.0 + shift), y * y))
            .collect()
    }
}

fn knots(first: f64, second: f64) -> curve::Knots {
    [(curve::Time(0.0), first), (curve::Time(1.0), second)].into()
}

#[test]
fn floats_in_keys_keep_their_values_in_a_tangent() {
    assert_eq!(
        curve::pushforward(&knots(2.0, 3.0), &knots(1.0, 10.0), None, None),
        (knots(4.0, 9.0), knots(4.0, 60.0))
    );
}

#[test]
#[should_panic(expected = "an active value was given to the key of a map")]
fn a_key_has_no_tangent() {
    curve::pushforward(&knots(2.0, 3.0), &knots(0.0, 0.0), Some(0.0), Some(1.0));
}

#[test]
#[should_panic(expected = "an active value was given to the key of a map")]
fn a_key_has_no_seed() {
    curve::pullback(
        &knots(2.0, 3.0),
        &mut knots(0.0, 0.0),
        Some(0.0),
        knots(1.0, 1.0),
    );
}

#[autodiff(Reverse, wrt(window))]
fn slide(window: &mut BTreeMap<u32, f64>) {
    let (time, oldest) = window.pop_first().unwrap();
    window.insert(time + 2, oldest * oldest);
}

#[test]
#[should_panic(expected = "`window` ends with other lengths or keys than its shadow has")]
fn seeds_do_not_move_to_other_keys() {
    d_slide(
        &mut [(0, 2.0), (1, 3.0)].into(),
        &mut [(0, 0.0), (1, 1.0)].into(),
    );
}

#[autodiff]
trait Kernel: Sync {
    fn at(&self, x: f64) -> f64;
}

#[autodiff]
struct Square;

#[autodiff]
impl Kernel for Square {
    fn at(&self, x: f64) -> f64 {
        x * x
    }
}

#[autodiff]
struct Cube;

#[autodiff]
impl Kernel for Cube {
    fn at(&self, x: f64) -> f64 {
        x * x * x
    }
}

#[autodiff]
struct Smoother(&'static dyn Kernel);

#[autodiff(Reverse, wrt(x), engine = lifted)]
fn smoothed(x: f64, smoother: &Smoother) -> f64 {
    smoother.0.at(x)
}

#[test]
fn static_objects_at_one_address_keep_their_types() {
    assert_eq!(d_smoothed(2.0, &Smoother(&Square), 1.0), (4.0, 4.0));
    assert_eq!(d_smoothed(2.0, &Smoother(&Cube), 1.0), (8.0, 12.0));
}

#[autodiff]
trait Source {
    fn draw(&self) -> f64;
}

#[autodiff]
impl Source for Probe {
    fn draw(&self) -> f64 {
        self.reads.set(self.reads.get() + 1);
        f64::from(self.reads.get())
    }
}

fn draw_from(source: &dyn Source) -> f64 {
    source.draw()
}

#[autodiff(Reverse, wrt(x), engine = lifted)]
fn drawn(x: f64, source: &dyn Source) -> f64 {
    x * draw_from(source) * draw_from(source)
}

#[test]
fn unmarked_code_writes_to_the_cells_of_an_object() {
    assert_eq!(d_drawn(3.0, &Probe::default(), 1.0), (6.0, 2.0));
}

#[autodiff(Reverse, wrt(x), engine = lifted)]
fn noted(x: f64, probe: &RefCell<Probe>) -> f64 {
    x * probe.borrow().draw()
}

#[test]
fn a_cell_is_written_inside_a_borrowed_one() {
    let probe = RefCell::default();
    let borrowed: std::cell::Ref<Probe> = probe.borrow();
    assert_eq!(
        (d_noted(3.0, &probe, 1.0), borrowed.reads.get()),
        ((3.0, 1.0), 1)
    );
}

#[autodiff]
struct Queue {
    visits: Vec<usize>,
    waiting: Vec<f64>,
    served: Vec<f64>,
}

#[autodiff(Reverse, wrt(queue), engine = lifted)]
fn serve(queue: &mut Queue, moves: bool) {
    queue.visits.push(0);
    queue.waiting[0] *= 3.0;
    if moves {
        queue.served.insert(0, queue.waiting.remove(0));
    }
}

fn queue() -> Queue {
    Queue {
        visits: Vec::new(),
        waiting: vec![1.0],
        served: vec![1.0],
    }
}

#[test]
fn a_list_without_floats_can_grow() {
    let mut shadow = queue();
    d_serve(&mut queue(), &mut shadow, false);
    assert_eq!(shadow.waiting, [3.0]);
}

#[test]
#[should_panic(expected = "`queue` ends with other lengths or keys")]
fn seeds_do_not_move_to_other_lists() {
    d_serve(&mut queue(), &mut queue(), true);
}

#[autodiff]
struct Gearbox {
    ratio: &'static [f64],
    speed: f64,
}

#[autodiff(Forward, wrt(gearbox), engine = lifted)]
fn shift(gearbox: &mut Gearbox) {
    gearbox.speed *= gearbox.ratio[0];
    gearbox.ratio = &[5.0];
}

#[test]
fn a_static_reference_can_be_replaced_and_has_no_tangent() {
    let [mut gearbox, mut tangent] = [&[2.0], &[0.0]].map(|ratio| Gearbox { ratio, speed: 1.0 });
    d_shift(&mut gearbox, &mut tangent);
    d_shift(&mut gearbox, &mut tangent);
    assert_eq!(
        (gearbox.speed, tangent.speed, tangent.ratio),
        (10.0, 10.0, &[0.0][..])
    );
}
