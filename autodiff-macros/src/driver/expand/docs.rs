//! A derivative's rustdoc.

use crate::front::model::{Derivative, Mode, Slot, types};
use crate::syntax::last_name;
use crate::syntax::report::listed;
use proc_macro2::TokenStream;
use quote::quote;

/// Says what the derivative is taken with respect to, and what its extra parameters and results are.
pub fn of(derivative: &Derivative) -> TokenStream {
    let mut lines = vec![String::new(), summary(derivative), String::new()];
    lines.extend(parameters(derivative));
    if let Some(line) = result(derivative) {
        lines.extend([String::new(), line]);
    }
    let indented = |line: &String| format!(" {line}").trim_end().to_owned();
    let lines = lines.iter().map(indented);
    quote!(#(#[doc = #lines])*)
}

fn summary(derivative: &Derivative) -> String {
    let mode = derivative.mode;
    let primal = match last_name(&derivative.primal.path.path) {
        // The shorthand's primal is hidden.
        name if name.starts_with("__") => String::new(),
        name => format!(" of `{name}`"),
    };
    match listed(derivative.varying().map(|param| &param.ident), "and").as_str() {
        "" => format!("{mode:?}-mode derivative{primal}, with every parameter constant."),
        names => format!("{mode:?}-mode derivative{primal} with respect to {names}."),
    }
}

fn parameters(derivative: &Derivative) -> Vec<String> {
    let slots = derivative.slots();
    let mut lines = Vec::new();
    for (index, param) in derivative.params.iter().enumerate() {
        let shadows = slots.iter().filter_map(|(slot, ident, _)| match *slot {
            Slot::Shadow { param, .. } | Slot::PackedShadows { param } if param == index => {
                Some(ident)
            }
            _ => None,
        });
        let (shadows, name) = (listed(shadows, "and"), &param.ident);
        let role = match (derivative.mode, types::is_mutable_reference(&param.ty)) {
            _ if shadows.is_empty() => continue,
            (Mode::Forward, false) => format!("the tangent of `{name}`"),
            (Mode::Forward, true) => format!("the tangent of `{name}`, updated with it"),
            (Mode::Reverse, false) => {
                format!("the gradient with respect to `{name}` is added to it")
            }
            (Mode::Reverse, true) => format!(
                "the seed for the final `{name}`, replaced by the gradient with respect to the initial one"
            ),
        };
        lines.push(format!("- {shadows}: {role}{}.", per_lane(derivative)));
    }
    if let Some((_, seed, _)) = slots.iter().find(|(slot, ..)| *slot == Slot::Seed) {
        lines.push(format!(
            "- `{seed}`: the weight of the result; 1 gives the gradient of a scalar."
        ));
    }
    lines
}

fn result(derivative: &Derivative) -> Option<String> {
    let lanes = per_lane(derivative);
    let mut parts = Vec::from_iter(derivative.output.value.then(|| "the value".to_owned()));
    if derivative.mode == Mode::Forward && derivative.output.active {
        parts.push(format!("the result's tangent{lanes}"));
    }
    let gradients = derivative.active_by_value();
    parts.extend(
        gradients.map(|param| format!("the gradient with respect to `{}`{lanes}", param.ident)),
    );
    (!parts.is_empty()).then(|| format!("Returns {}.", parts.join(", then ")))
}

fn per_lane(derivative: &Derivative) -> &'static str {
    match derivative.width {
        1 => "",
        _ => ", lane by lane",
    }
}
