//! Lets the runtime's rules for other crates' types take over a method call or a product.
//!
//! Tokens do not show which values are matrices, so every candidate is wrapped, and rustc decides.
//! Nothing is wrapped unless the runtime has one of its integrations turned on.

use super::expressions::is_float_literal;
use super::{Body, Facts, Kind, Lifted};
use crate::lift::syntax;
use crate::lift::types::{Context, Named};
use proc_macro2::{Ident, Span, TokenStream};
use quote::{quote, quote_spanned};
use syn::parse::ParseStream;
use syn::punctuated::Punctuated;
use syn::{BinOp, Expr, ExprBinary, ExprMethodCall, Macro, Path, Token};

const ENABLED: bool = cfg!(feature = "integrations");

/// Whether the runtime has a rule for a method of this name and number of arguments.
fn has_rule(name: &str, arguments: usize) -> bool {
    let names = match arguments {
        0 => {
            "cbrt cholesky determinant inverse lu magnitude magnitude_squared norm norm_l2 norm_squared \
             partial_piv_lu recompose scaled_axis sqrt squared_norm_l2 sum symmetric_eigen \
             symmetric_eigenvalues try_inverse"
        }
        1 => "dot llt self_adjoint_eigen self_adjoint_eigenvalues solve tr_mul",
        _ => "",
    };
    names.split_ascii_whitespace().any(|known| known == name)
}

/// Whether this is a method of nalgebra's that borrows two operands with the same kind of element.
fn pairs_operands(name: &str) -> bool {
    "angle component_div component_mul cross inverse_transform_point inverse_transform_vector kronecker \
     metric_distance perp solve_lower_triangular solve_upper_triangular transform_point transform_vector"
        .split_ascii_whitespace()
        .any(|known| known == name)
}

fn hidden(name: &str) -> Ident {
    Ident::new(name, Span::mixed_site())
}

impl Body {
    /// The call, made so that a rule can replace it. `None` if no rule can.
    pub(super) fn ruled_method(
        &mut self,
        receiver: &Lifted,
        call: &ExprMethodCall,
        arguments: &[Lifted],
    ) -> Option<TokenStream> {
        let (method, name) = (&call.method, call.method.to_string());
        if let ([argument], true) = (arguments, ENABLED && pairs_operands(&name)) {
            return self.with_lifted_operands(receiver, call, argument);
        }
        let takes_closure = call
            .args
            .iter()
            .any(|argument| matches!(argument, Expr::Closure(_)));
        if !ENABLED
            || !has_rule(&name, arguments.len())
            || call.turbofish.is_some()
            || receiver.facts.inert
            || takes_closure
        {
            return None;
        }
        let (this, argument) = (hidden("receiver"), hidden("argument"));
        let (bound, named) = match receiver.kind {
            Kind::Variable => (None, receiver.tokens.clone()),
            // Naming these twice could repeat an effect, and a user's method may need them mutable.
            Kind::Place | Kind::Constant if matches!(name.as_str(), "solve" | "inverse") => {
                return None;
            }
            Kind::Place | Kind::Constant => (Some(quote!(&#receiver)), quote!((*#this))),
            _ => (Some(receiver.tokens.clone()), quote!(#this)),
        };
        self.uses_fallbacks = true;
        let Context {
            private, engine, ..
        } = &self.context;
        let (given, passed) = match arguments.first() {
            Some(first) => {
                let hint = first.type_hint(private);
                (quote!(#hint, #first), Some(&argument))
            }
            None => (quote!(#private::PhantomData, ()), None),
        };
        let as_written = quote_spanned!(call.paren_token.span=> #named.#method(#passed));
        let call = quote_spanned! {syntax::generated_at(method.span())=>
            #private::integrations::Call::<#engine, #private::integrations::method::#method, _, _>::new(&#named, #given)
                .ruled()
                .or(|#argument| #as_written)
        };
        Some(match bound {
            Some(bound) => quote!((match (#bound,) { (mut #this,) => #call })),
            None => call,
        })
    }

    /// The call of one of nalgebra's constructors of rotations, made so that a rule can replace it.
    pub(super) fn ruled_constructor(
        &mut self,
        path: &Path,
        callee: &TokenStream,
        arguments: &[Lifted],
    ) -> Option<TokenStream> {
        let [.., owner, function] = &syntax::names(path)[..] else {
            return None;
        };
        let rule = match (owner.as_str(), arguments.len()) {
            _ if !ENABLED || !matches!(function.as_str(), "new" | "from_scaled_axis") => {
                return None;
            }
            ("UnitQuaternion", 1) => quote!(new_unit_quaternion),
            ("Rotation3", 1) => quote!(new_rotation),
            ("Isometry3", 2) => quote!(new_isometry),
            _ => return None,
        };
        if !matches!(self.context.classify(&syntax::parent(path)), Named::Generic) {
            return None;
        }
        self.uses_fallbacks = true;
        let Context {
            private, engine, ..
        } = &self.context;
        let (axis, first) = (hidden("axis"), hidden("first"));
        let (last, others) = arguments.split_last()?;
        let passed = others.iter().map(|_| &first);
        Some(quote! {
            (match ((#(#others)*), #last) {
                (#first, #axis) => #private::integrations::Call::<#engine, #private::integrations::method::#rule, _, _>
                    ::new(&#axis, #private::PhantomData, #first)
                    .ruled()
                    .or(|#first| #callee(#(#passed,)* #axis)),
            })
        })
    }

    /// Lifts the rows of nalgebra's `matrix!`.
    pub(super) fn rows(&mut self, call: &Macro) -> Option<(TokenStream, Facts, Kind)> {
        let row = Punctuated::<Expr, Token![,]>::parse_separated_nonempty;
        let rows = call
            .parse_body_with(|input: ParseStream| input.parse_terminated(row, Token![;]))
            .ok()?;
        let rows = rows.iter().map(|row| {
            let elements = row.iter().map(|element| self.value(element));
            quote!(#(#elements),*)
        });
        Some((quote!(#(#rows);*), Facts::LOOSE, Kind::Value))
    }

    /// Lifts a plain matrix on either side of a method, so that it can meet a lifted one.
    fn with_lifted_operands(
        &mut self,
        receiver: &Lifted,
        call: &ExprMethodCall,
        argument: &Lifted,
    ) -> Option<TokenStream> {
        let method = &call.method;
        if !self.context.scope.methods(&method.to_string()).is_empty() {
            return None;
        }
        let copy = |lifted: &Lifted| Lifted {
            tokens: lifted.tokens.clone(),
            ..*lifted
        };
        let receiver = match receiver.kind {
            Kind::Variable | Kind::Place if receiver.facts.loose => Lifted {
                tokens: quote!(&#receiver),
                kind: Kind::Borrow,
                ..*receiver
            },
            _ => copy(receiver),
        };
        let (receiver, argument) = (self.operand(receiver), self.operand(copy(argument)));
        Some(quote_spanned!(call.paren_token.span=> (#receiver).#method(#argument)))
    }

    /// An operand of arithmetic. A borrowed matrix that is plain, such as a captured one, is lifted.
    pub(super) fn operand(&mut self, operand: Lifted) -> Lifted {
        let Context {
            private, engine, ..
        } = &self.context;
        match operand.kind {
            Kind::Borrow | Kind::Variable | Kind::Place if ENABLED && operand.facts.loose => {
                self.pass(quote!(#private::ToTwin::<#engine>::NEW), "", operand)
            }
            _ => self.raise(operand),
        }
    }

    /// The product, made so that a rule can replace it. `None` if no rule can.
    pub(super) fn ruled_product(
        &self,
        left: &Lifted,
        binary: &ExprBinary,
        right: &Lifted,
    ) -> Option<TokenStream> {
        let is_scalar = |lifted: &Lifted, expr| {
            lifted.facts.inert || is_float_literal(expr) || matches!(expr, Expr::Cast(_))
        };
        let op = binary.op;
        if !ENABLED
            || !matches!(op, BinOp::Mul(_))
            || is_scalar(left, &binary.left)
            || is_scalar(right, &binary.right)
        {
            return None;
        }
        let (private, a, b) = (&self.context.private, hidden("left"), hidden("right"));
        Some(quote! {
            (match (#left, #right) {
                (#a, #b) => match #private::integrations::product(&#a, &#b, 0) {
                    ::core::option::Option::None => #a #op #b,
                    ::core::option::Option::Some(#a) => #a,
                }
            })
        })
    }
}
