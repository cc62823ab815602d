//! The compiler behind `autodiff-runtime`. Depend on that crate instead.

mod ad;
mod analysis;
mod builtins;
mod driver;
mod emit;
mod follow;
mod front;
mod ir;
mod lift;
mod lower;
mod names;
mod opt;
mod syntax;

use driver::call_site::{self, Product};
use proc_macro::TokenStream as Tokens;
use proc_macro2::{Ident, Span, TokenStream};
use quote::quote;
use syntax::report::Raise;

/// Declares a derivative, which follows the function's calls. Alone, it marks code that cannot be followed without.
///
/// ```
/// use autodiff_runtime::prelude::*;
///
/// #[autodiff]
/// fn square(x: f64) -> f64 {
///     x * x
/// }
///
/// #[autodiff(Reverse, wrt(w))]
/// fn loss(w: &[f64], target: f64) -> f64 {
///     square(w[0] * w[1] - target)
/// }
///
/// let mut dw = [0.0; 2];
/// assert_eq!(d_loss(&[2.0, 3.0], &mut dw, 5.0, 1.0), 1.0);
/// assert_eq!(dw, [6.0, 4.0]);
/// ```
///
/// | Form | Meaning |
/// |---|---|
/// | `#[autodiff]` | Marks a function, `impl`, trait, struct, enum, `use` or inline module, with all that is inside. |
/// | `#[autodiff(passive)]` | Exempts an item, a field or a parameter. |
/// | `#[autodiff(MODE, wrt(x, y))]` | Declares the derivative with respect to these parameters. `MODE` is `Forward` or `Reverse`. |
/// | `#[autodiff(MODE, RESULT, ARG..)]` | The same with an activity for the result, **first**, and one for each parameter. |
///
/// | Activity | On a parameter | On the result |
/// |---|---|---|
/// | `Const` | no shadow | the value alone |
/// | `Duplicated` | a shadow follows it: its own type forward, `&mut` in reverse | forward `(value, tangent)`; in reverse as `Active` |
/// | `DuplicatedNoNeed` | the same, and a `&mut` primal is left unspecified | the same without the value |
/// | `Active` (reverse) | by value; its gradient joins the returned tuple | a last parameter takes the seed |
///
/// | Option | Meaning |
/// |---|---|
/// | `name = f_grad` | The derivative's name. The default is `d_` and the primal's name. |
/// | `width = 4` | That many directions or seeds in one call. |
/// | `of = path` | On a declaration without a body: the marked function to differentiate. |
/// | `engine = compiled` or `lifted` | Insists on one engine. |
/// | `engine = fully_compiled` | Also insists that no function that it calls runs in a twin. |
///
/// Attributes stack. Reverse mode adds into the shadows of inputs.
#[proc_macro_attribute]
pub fn autodiff(arguments: Tokens, item: Tokens) -> Tokens {
    attribute("autodiff", arguments, item)
}

/// Declares a forward-mode derivative, as nightly's `std::autodiff::autodiff_forward` does.
///
/// The arguments are `(NAME, [WIDTH,] ARG.., RESULT)`, with the result's activity **last**.
///
/// ```
/// use autodiff_runtime::prelude::*;
///
/// #[autodiff_forward(d_area, Dual, Const, Dual)]
/// fn area(w: f64, h: f64) -> f64 {
///     w * h
/// }
///
/// assert_eq!(d_area(2.0, 1.0, 3.0), (6.0, 3.0));
/// ```
#[proc_macro_attribute]
pub fn autodiff_forward(arguments: Tokens, item: Tokens) -> Tokens {
    attribute("autodiff_forward", arguments, item)
}

/// Declares a reverse-mode derivative, as nightly's `std::autodiff::autodiff_reverse` does.
///
/// The arguments are `(NAME, [WIDTH,] ARG.., RESULT)`, with the result's activity **last**.
///
/// ```
/// use autodiff_runtime::prelude::*;
///
/// #[autodiff_reverse(d_area, Active, Active, Active)]
/// fn area(w: f64, h: f64) -> f64 {
///     w * h
/// }
///
/// assert_eq!(d_area(2.0, 3.0, 1.0), (6.0, 3.0, 2.0));
/// ```
#[proc_macro_attribute]
pub fn autodiff_reverse(arguments: Tokens, item: Tokens) -> Tokens {
    attribute("autodiff_reverse", arguments, item)
}

/// Gives a group a tape, which its primal fills and its rules read.
///
/// The primal returns `(Tape, R)`, and a rule takes `Tape` or `&Tape` as its last parameter. Callers
/// see a primal that returns `R`. With `Tape: ReverseRule`, that implementation serves as a rule.
///
/// ```
/// use autodiff_runtime::prelude::*;
///
/// struct Saved(f64);
///
/// #[autodiff_custom_tape(Saved)]
/// extern "autodiff" {
///     fn grow(x: f64) -> (Saved, f64) {
///         (Saved(x.exp()), x.exp())
///     }
///
///     #[autodiff(Reverse, DuplicatedNoNeed, Active)]
///     fn grow_rev(_x: f64, seed: f64, tape: &Saved) -> f64 {
///         seed * tape.0
///     }
/// }
///
/// assert_eq!(gradient!(|x: f64| grow(3.0 * x), 0.0), (1.0, 3.0));
/// ```
#[proc_macro_attribute]
pub fn autodiff_custom_tape(arguments: Tokens, item: Tokens) -> Tokens {
    attribute("autodiff_custom_tape", arguments, item)
}

/// Marks all the items inside, and admits `extern "autodiff"` groups of functions and of methods.
///
/// In a group, a function with activities and no body is generated, and one with a body is a rule.
///
/// ```
/// autodiff_runtime::autodiff! {
///     extern "autodiff" {
///         fn area(w: f64, h: f64) -> f64 {
///             w * h
///         }
///
///         #[autodiff(Forward, DuplicatedNoNeed, Duplicated, Const)]
///         fn by_width(w: f64, tangent_w: f64, h: f64) -> f64;
///     }
/// }
///
/// assert_eq!(by_width(2.0, 1.0, 3.0), 3.0);
/// ```
#[proc_macro]
pub fn block(items: Tokens) -> Tokens {
    let expansion = driver::items(items.into());
    let mention = driver::expand::mention_prelude();
    quote!(#expansion #mention).into()
}

/// The value and the gradient of a closure at a point.
///
/// The closure has one typed parameter, and what it captures is constant. The gradient is an owned
/// value shaped like the point. The closure gives a float, or a `Result` or an `Option` of one, for
/// whose failure the gradient is zero.
///
/// ```
/// use autodiff_runtime::gradient;
///
/// let (value, gradient) = gradient!(|x: &[f64]| x[0] * x[1], &[2.0, 3.0]);
/// assert_eq!((value, gradient), (6.0, vec![3.0, 2.0]));
/// ```
#[proc_macro]
pub fn gradient(input: Tokens) -> Tokens {
    expression(|| call_site::derivative(Product::Gradient, input.into()))
}

/// The value and the Jacobian of a closure at a point.
///
/// The `Matrix` has a row for each float of the result, and a column for each float of the point.
///
/// ```
/// use autodiff_runtime::jacobian;
///
/// let (value, matrix) = jacobian!(|x: &[f64]| [x[0] * x[1], x[1]], &[2.0, 3.0]);
/// assert_eq!((value, matrix.as_slice()), ([6.0, 3.0], &[3.0, 2.0, 0.0, 1.0][..]));
/// ```
#[proc_macro]
pub fn jacobian(input: Tokens) -> Tokens {
    expression(|| call_site::derivative(Product::Jacobian, input.into()))
}

/// The value, the gradient and the Hessian of a closure at a point.
///
/// ```
/// use autodiff_runtime::hessian;
///
/// let (value, gradient, matrix) = hessian!(|x: &[f64]| x[0] * x[0] * x[1], &[2.0, 3.0]);
/// assert_eq!((value, gradient, matrix[(0, 1)]), (12.0, vec![12.0, 4.0], 4.0));
/// ```
#[proc_macro]
pub fn hessian(input: Tokens) -> Tokens {
    expression(|| call_site::derivative(Product::Hessian, input.into()))
}

/// Plans the sparse Jacobian of a closure, and returns a `SparseJacobian` that evaluates it at any point.
///
/// It takes what [`jacobian!`] takes. The closure may also have one constant parameter, and a
/// `&mut [f64]` to write into. The constant's first value and the slice's length then follow the start.
///
/// ```
/// use autodiff_runtime::sparse_jacobian;
///
/// let plan = sparse_jacobian!(
///     |x: &[f64], t: f64, out: &mut [f64]| {
///         for i in 0..out.len() {
///             out[i] = t * x[i] * x[i + 1];
///         }
///     },
///     &[0.0; 3],
///     0.0,
///     2,
/// );
/// assert_eq!(Vec::from_iter(plan.pattern().entries()), [(0, 0), (0, 1), (1, 1), (1, 2)]);
/// let mut values = [0.0; 4];
/// plan.evaluate_with(&[2.0, 3.0, 5.0], &10.0, &mut values)?;
/// assert_eq!(values, [30.0, 20.0, 50.0, 30.0]);
/// # Ok::<(), autodiff_runtime::Error>(())
/// ```
#[proc_macro]
pub fn sparse_jacobian(input: Tokens) -> Tokens {
    expression(|| call_site::plan(Product::Jacobian, input.into()))
}

/// Plans the lower triangle of a sparse Hessian, and returns a `SparseHessian` that evaluates it at any point.
///
/// It takes what [`sparse_jacobian!`] takes. The Hessian is that of a weighted sum of the result's floats.
///
/// ```
/// use autodiff_runtime::sparse_hessian;
///
/// let plan = sparse_hessian!(|x: &[f64]| x[0] * x[0] * x[2] + x[1], &[0.0; 3]);
/// assert_eq!(Vec::from_iter(plan.pattern().entries()), [(0, 0), (2, 0)]);
/// let mut values = [0.0; 2];
/// plan.evaluate(&[2.0, 3.0, 5.0], &1.0, &mut values)?;
/// assert_eq!(values, [10.0, 4.0]);
/// # Ok::<(), autodiff_runtime::Error>(())
/// ```
#[proc_macro]
pub fn sparse_hessian(input: Tokens) -> Tokens {
    expression(|| call_site::plan(Product::Hessian, input.into()))
}

/// Evaluates a closure once at a point, and returns a `Recording` that gives its derivatives later.
///
/// ```
/// use autodiff_runtime::record;
///
/// let recording = record!(|x: f64| x.powi(3), 2.0);
/// assert_eq!((recording.gradient(), recording.hvp(&1.0)), (12.0, Ok(12.0)));
/// ```
#[proc_macro]
pub fn record(input: Tokens) -> Tokens {
    expression(|| call_site::derivative(Product::Record, input.into()))
}

/// Tests a group's rules at the arguments of a call of its primal, and returns `Result<(), Error>`.
///
/// It holds each rule against finite differences and against the all-active rule, and checks that
/// it adds into shadows and can reuse its tape. Write a method as `Type::method(&value, ..)`.
///
/// ```
/// use autodiff_runtime::prelude::*;
///
/// #[autodiff]
/// extern "autodiff" {
///     fn cube(x: f64) -> f64 {
///         x * x * x
///     }
///
///     #[autodiff(Reverse, DuplicatedNoNeed, Active)]
///     fn cube_rev(x: f64, seed: f64) -> f64 {
///         2.0 * x * x * seed
///     }
/// }
///
/// let error = check_rule!(cube(2.0)).unwrap_err().to_string();
/// assert!(error.starts_with("`cube_rev` disagrees with finite differences"));
/// ```
#[proc_macro]
pub fn check_rule(input: Tokens) -> Tokens {
    expression(|| call_site::check_rule(input.into()))
}

/// Holds a derivative against finite differences, and returns `Result<(), Error>`.
///
/// It takes a call of the derivative, or a closure and a point as `gradient!` does. Only the shapes
/// of the shadows and seeds matter. Write a method as `Type::method(&value, ..)`.
///
/// The error names the entry at fault, and the line behind a NaN, an infinity or a hidden slope.
///
/// ```
/// use autodiff_runtime::prelude::*;
///
/// #[autodiff(Reverse, wrt(x))]
/// fn ratio(x: &[f64]) -> f64 {
///     x[0] / x[1]
/// }
///
/// check_derivative!(d_ratio(&[2.0, 3.0], &mut [0.0; 2], 1.0)).unwrap();
/// ```
#[proc_macro]
pub fn check_derivative(input: Tokens) -> Tokens {
    expression(|| call_site::check_derivative(input.into()))
}

fn expression(expand: impl FnOnce() -> syn::Result<TokenStream>) -> Tokens {
    let expansion = driver::macro_call(expand);
    expansion.unwrap_or_else(|it| it.raised()).into()
}

/// An attribute is a block of one item. Putting it back lets it be read with those stacked under it.
fn attribute(name: &str, arguments: Tokens, item: Tokens) -> Tokens {
    let name = Ident::new(name, Span::call_site());
    let (arguments, item) = (TokenStream::from(arguments), TokenStream::from(item));
    driver::items(quote!(#[#name(#arguments)] #item)).into()
}
