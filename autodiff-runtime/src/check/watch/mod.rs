//! Finds why a derivative fails its check, by running the function's twin once more.
//!
//! The engine [`Watch`] carries a tangent along the input at fault. A number that is not finite, or whose
//! slope is not, also carries the [note](notes) of the operation that made it so. What the result carries
//! is therefore the cause, and a NaN that was thrown away on the way is not.

mod engine;
mod notes;
mod number;
mod report;
mod sites;

pub use engine::Watch;

use super::derivative::Element;
use crate::lifted::number::level::Mode;
use crate::lifted::number::{Engine, Real};
use crate::lifted::value::{At, Shape};
use notes::Session;
use number::Watched;
use std::panic::{AssertUnwindSafe, catch_unwind};

const NO_TWIN: &str = "no line can be named, because the function cannot be run on the lifted engine from here. \
    If you check a declared derivative, try a closure: `check_derivative!(|x: &[f64]| f(x, ..), &x)`";

/// One run of a twin, for the derivative of one output by one input.
#[derive(Clone, Copy)]
pub struct Watcher {
    input: Element,
    output: Element,
    found: Option<Real<Watch>>,
}

impl Watcher {
    /// Makes the input vary, if it is in this parameter.
    pub fn input<D: Shape<At<Watch>> + ?Sized>(&self, param: usize, value: &mut D::In) {
        let mut elements = Element::all(Some(param));
        D::update(
            value,
            &mut |number| match elements.next() == Some(self.input) {
                true => Watch::unpack(Watched::variable(number.value)),
                false => number,
            },
        );
    }

    /// Keeps the output, if it is in this parameter or, for none, in this result.
    pub fn output<D: Shape<At<Watch>> + ?Sized>(&mut self, param: Option<usize>, value: &D::In) {
        let mut elements = Element::all(param);
        D::visit(value, &mut |number| {
            if elements.next() == Some(self.output) {
                self.found = Some(number);
            }
        });
    }
}

/// The likely causes of a failure, a line for each. `run` gives the watcher back, if the function has a twin.
pub(super) fn causes(
    mode: Mode,
    [input, output]: [Element; 2],
    labels: [&str; 2],
    run: impl FnOnce(Watcher) -> Option<Watcher>,
) -> Vec<String> {
    let session = Session::start(mode);
    let found = None;
    let watcher = Watcher {
        input,
        output,
        found,
    };
    // A twin may refuse what compiled code takes, and the check has its answer without it.
    let watched = catch_unwind(AssertUnwindSafe(|| run(watcher)));
    let Ok(Some(Watcher { found: output, .. })) = watched else {
        return vec![NO_TWIN.to_owned()];
    };
    output.map_or_else(Vec::new, |output| {
        report::causes(Watch::pack(output), &session.notes(), labels)
    })
}
