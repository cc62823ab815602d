//! An active argument is differentiated through a trait method, dispatched statically or dynamically.
use autodiff_runtime::prelude::*;
use ui_tests::close;

#[autodiff]
trait Material {
    fn stress(&self, strain: f64) -> f64;
}

#[autodiff]
struct Linear(f64);

#[autodiff]
struct Cubic(f64);

#[autodiff]
impl Material for Linear {
    fn stress(&self, strain: f64) -> f64 {
        self.0 * strain
    }
}

#[autodiff]
impl Material for Cubic {
    fn stress(&self, strain: f64) -> f64 {
        self.0 * strain * strain * strain
    }
}

#[autodiff_reverse(work_rev, Duplicated, Active, Active)]
fn work<M: Material>(material: &M, strain: f64) -> f64 {
    material.stress(strain) * strain
}

#[autodiff_reverse(laminate_rev, Const, Active, Active)]
fn laminate(layers: &[Box<dyn Material>], strain: f64) -> f64 {
    let mut total = 0.0;
    for layer in layers {
        total += layer.stress(strain);
    }
    total
}

#[test]
fn generic() {
    let mut shadow = Cubic(0.0);
    close(work_rev(&Cubic(5.0), &mut shadow, 2.0, 1.0).1, 160.0);
    close(shadow.0, 16.0);
}

#[test]
fn boxed() {
    let layers: [Box<dyn Material>; 2] = [Box::new(Linear(7.0)), Box::new(Cubic(5.0))];
    close(laminate_rev(&layers, 2.0, 1.0).1, 67.0);
}
