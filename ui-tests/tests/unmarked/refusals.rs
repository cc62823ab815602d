//! What cannot cross into a derivative is refused by a panic that says why.
use autodiff_runtime::prelude::*;
use std::cell::Cell;
use std::rc::Rc;

#[autodiff(Reverse, wrt(x), engine = lifted)]
fn pointed(x: f64, f: fn(f64) -> f64) -> f64 {
    f(x)
}

#[test]
#[should_panic(expected = "the function pointer `f` cannot enter")]
fn a_function_pointer() {
    d_pointed(1.0, f64::sin, 1.0);
}

struct Handle(u8);

#[autodiff]
struct Device {
    handle: Handle,
}

#[autodiff(Reverse, wrt(x), engine = lifted)]
fn measured(x: f64, device: &Device) -> f64 {
    x * f64::from(device.handle.0)
}

#[test]
#[should_panic(expected = "Handle` cannot be copied into a derivative")]
fn a_field_that_cannot_be_cloned() {
    d_measured(1.0, &Device { handle: Handle(1) }, 1.0);
}

#[autodiff(Reverse, wrt(x), engine = lifted)]
fn aliased(x: f64, cells: &[Rc<Cell<f64>>]) -> f64 {
    cells[0].set(x);
    cells[1].get()
}

#[test]
#[should_panic(expected = "would no longer share it")]
fn a_shared_cell() {
    let cell = Rc::new(Cell::new(0.0));
    d_aliased(1.0, &[cell.clone(), cell], 1.0);
}

#[autodiff(Forward, wrt(rows), engine = lifted)]
fn corner(rows: &[&[f64]]) -> f64 {
    rows[0][0]
}

#[test]
#[should_panic(expected = "cannot be followed")]
fn a_tangent_behind_a_reference() {
    d_corner(&[&[1.0]], &[&[1.0]]);
}

#[autodiff(Reverse, wrt(x, out), engine = lifted)]
fn appended(x: f64, out: &mut Vec<f64>) {
    out.push(x);
}

#[test]
#[should_panic(expected = "`out` ends with 1 numbers where its shadow has 0 seeds")]
fn an_output_that_grows_in_reverse_mode() {
    d_appended(1.0, &mut Vec::new(), &mut Vec::new());
}

#[autodiff(Reverse, wrt(x), engine = lifted)]
fn repeated(x: f64) -> Vec<f64> {
    vec![x; 3]
}

#[test]
#[should_panic(expected = "the result has length 3 where its seed has length 2")]
fn a_seed_of_the_wrong_length() {
    d_repeated(1.0, vec![1.0; 2]);
}

#[autodiff]
trait Gain {
    fn gain(&self) -> f64;
}

struct Unity;

impl Gain for Unity {
    fn gain(&self) -> f64 {
        1.0
    }
}

#[autodiff(Reverse, wrt(x), engine = lifted)]
fn amplified(x: f64, by: &dyn Gain) -> f64 {
    x * by.gain()
}

#[test]
#[should_panic(expected = "Unity` cannot enter a derivative as a trait object")]
fn an_object_whose_impl_is_not_marked() {
    d_amplified(1.0, &Unity, 1.0);
}

#[test]
fn a_function_hides_a_marked_one_from_what_a_macro_makes() {
    macro_rules! forward {
        ($($item:tt)*) => { $($item)* };
    }
    #[autodiff]
    fn half(x: f64) -> f64 {
        x / 2.0
    }
    assert_eq!(half(4.0), 2.0);
    {
        fn half(x: f64) -> f64 {
            x / 4.0
        }
        forward! {
            #[autodiff(Forward, wrt(x), engine = lifted)]
            fn scaled(x: f64) -> f64 { x * half(4.0) }
        }
        assert_eq!(d_scaled(1.0, 1.0), (1.0, 1.0));
    }
}

fn setting() -> Box<dyn std::any::Any> {
    Box::new(3.0_f64)
}

#[autodiff(Reverse, wrt(x), engine = lifted)]
fn configured(x: f64) -> f64 {
    x * setting().downcast_ref::<f64>().unwrap_or(&1.0)
}

#[test]
#[should_panic(expected = "downcasts a `f64` that unmarked code made")]
fn a_downcast_of_a_plain_float() {
    d_configured(2.0, 1.0);
}

#[derive(Clone, PartialEq, Eq)]
struct Label(u8);

impl std::hash::Hash for Label {
    fn hash<H: std::hash::Hasher>(&self, _: &mut H) {}
}

#[autodiff(Reverse, wrt(weights))]
fn first(weights: &std::collections::HashMap<Label, f64>) -> f64 {
    weights[&Label(0)]
}

#[test]
#[should_panic(expected = "have one hash")]
fn keys_that_hash_alike() {
    let weights = [0, 1].map(|key| (Label(key), 0.0)).into();
    d_first(&weights, &mut Clone::clone(&weights), 1.0);
}
