//! Lets the runtime's rules for other crates' types take over a method call or a product.
//!
//! Tokens do not show which values are matrices, so every candidate is wrapped, and rustc decides.
//! Nothing is wrapped unless the runtime has one of its integrations turned on.

use super::expressions::is_float_literal;
use super::{Body, Facts, Kind, Lifted};
use crate::lift::types::{Context, Named};
use crate::syntax::{self, local, word_set};
use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use syn::parse::ParseStream;
use syn::punctuated::Punctuated;
use syn::{BinOp, Expr, ExprBinary, ExprMethodCall, Macro, Path, Token, Type};

const ENABLED: bool = cfg!(feature = "integrations");

/// Whether the runtime has a rule for a method of this name and number of arguments.
fn has_rule(name: &str, arguments: usize) -> bool {
    let names = match arguments {
        0 => word_set!(
            "acos acosh angle asin asinh cbrt cholesky complex_eigenvalues determinant \
             eigenvalues exp inverse is_zero ln lu magnitude magnitude_squared norm norm_l2 \
             norm_squared partial_piv_lu polar recompose scaled_axis schur singular_values sqrt \
             squared_norm_l2 sum symmetric_eigen symmetric_eigenvalues \
             singular_values_unordered sp_lu try_inverse"
        ),
        1 => word_set!(
            "angle_to dot llt numeric powc powf pseudo_inverse rank self_adjoint_eigen \
             self_adjoint_eigenvalues solve sp_cholesky tr_mul"
        ),
        2 => word_set!("lerp_slerp slerp solve svd svd_unordered try_symmetric_eigen"),
        3 => word_set!("try_lerp_slerp try_slerp"),
        4 => word_set!("try_svd"),
        _ => return false,
    };
    names.contains(name)
}

/// The runtime's rule for a library's constructor.
fn constructor_rule(owner: &str, function: &str, arguments: usize) -> Option<&'static str> {
    Some(match (owner, function, arguments) {
        ("UnitQuaternion", "new" | "from_scaled_axis", 1) => "new_unit_quaternion",
        ("UnitQuaternion", "from_matrix", 1) => "nearest_quaternion",
        ("UnitQuaternion", "rotation_between" | "rotation_between_axis", 2) => "quaternion_between",
        ("UnitQuaternion", "scaled_rotation_between" | "scaled_rotation_between_axis", 3) => {
            "scaled_quaternion_between"
        }
        ("Rotation" | "Rotation3", "new" | "from_scaled_axis", 1) => "new_rotation",
        ("Rotation" | "Rotation3", "rotation_between", 2) => "rotation_between",
        ("Rotation" | "Rotation3", "scaled_rotation_between", 3) => "scaled_rotation_between",
        ("Rotation" | "Rotation2" | "Rotation3", "from_matrix", 1) => "nearest_rotation",
        ("Matrix4", "new_rotation" | "from_scaled_axis", 1) => "homogeneous_rotation",
        ("Matrix4", "new_rotation_wrt_point", 2) => "rotation_wrt_point",
        ("Isometry3", "new", 2) => "new_isometry",
        ("Isometry3", "rotation", 1) => "isometry_rotation",
        ("IsometryMatrix3", "new", 2) => "new_isometry_matrix",
        ("IsometryMatrix3", "rotation", 1) => "isometry_matrix_rotation",
        ("Similarity3", "new", 3) => "new_similarity",
        ("SimilarityMatrix3", "new", 3) => "new_similarity_matrix",
        ("Unit" | "UnitVector2" | "UnitVector3", "try_new", 2) => "try_new_unit",
        ("Unit" | "UnitVector2" | "UnitVector3", "try_new_and_get", 2) => "try_unit_and_length",
        ("Cholesky", "new", 1) => "new_cholesky",
        ("SymmetricEigen", "new", 1) => "new_symmetric_eigen",
        ("Schur", "new", 1) => "new_schur",
        ("LdlNumeric", "new", 1) => "new_ldl",
        ("SVD", "new", 3) => "new_svd",
        _ => return None,
    })
}

/// The name of a library's type, seen through the user's aliases.
fn library_type(context: &Context, path: &Path) -> Option<String> {
    match context.classify(path) {
        Named::Generic => Some(syntax::last_name(path)),
        Named::Expanded(target) => match *target {
            Type::Path(target) => library_type(&context.inside_alias(), &target.path),
            _ => None,
        },
        _ => None,
    }
}

/// Names for a rule's arguments, and the pattern that takes its one argument apart into them.
fn unpacked(count: usize) -> (Vec<Ident>, TokenStream) {
    let names = Vec::from_iter((0..count).map(|index| local(&format!("argument{index}"))));
    let pattern = packed(&names);
    (names, pattern)
}

fn packed(arguments: &[impl ToTokens]) -> TokenStream {
    match arguments {
        [one] => quote!(#one),
        _ => quote!((#(#arguments),*)),
    }
}

/// Whether this is a method of nalgebra's that borrows two operands with the same kind of element.
fn pairs_operands(name: &str) -> bool {
    let names = word_set!(
        "angle component_div component_mul cross inverse_transform_point \
         inverse_transform_vector kronecker metric_distance perp solve_lower_triangular \
         solve_upper_triangular transform_point transform_vector"
    );
    names.contains(name)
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
        let takes_closure = call.args.iter().any(|it| matches!(it, Expr::Closure(_)));
        if !ENABLED
            || !has_rule(&name, arguments.len())
            || call.turbofish.is_some()
            || receiver.facts.inert
            || takes_closure
        {
            return None;
        }
        // The wrapper would move a `&mut` among several arguments, and borrows a field that a method may consume.
        let may_disturb = arguments.len() > 1
            || word_set!("angle angle_to eigenvalues exp is_zero ln polar powc powf rank")
                .contains(&name);
        let own = self.context.scope.methods(&name);
        if may_disturb && own.iter().any(|it| it.passing.len() == 1 + arguments.len()) {
            return None;
        }
        let this = local("receiver");
        let (bound, named) = match receiver.kind {
            Kind::Variable => (None, receiver.tokens.clone()),
            // Naming these twice could repeat an effect, and a user's method may need them mutable.
            Kind::Place | Kind::Constant if matches!(name.as_str(), "solve" | "inverse") => {
                return None;
            }
            Kind::Place | Kind::Constant => (Some(quote!(&#receiver)), quote!((*#this))),
            _ => (Some(receiver.tokens.clone()), quote!(#this)),
        };
        self.preamble.use_fallbacks();
        let (private, engine) = self.context.runtime();
        let hint = match arguments {
            [one] => self.type_hint(one, private),
            _ => quote!(#private::PhantomData),
        };
        let (given, (passed, pattern)) = (packed(arguments), unpacked(arguments.len()));
        let as_written = quote_spanned!(call.paren_token.span=> #named.#method(#(#passed),*));
        let call = quote_spanned! {syntax::generated_at(method.span())=>
            #private::integrations::Call::<#engine, #private::integrations::method::#method, _, _>::new(&#named, #hint, #given)
                .ruled()
                .or(|#pattern| #as_written)
        };
        Some(match bound {
            Some(bound) => quote!((match (#bound,) { (mut #this,) => #call })),
            None => call,
        })
    }

    /// The call of one of nalgebra's constructors, made so that a rule can replace it.
    pub(super) fn ruled_constructor(
        &mut self,
        path: &Path,
        callee: &TokenStream,
        arguments: &[Lifted],
    ) -> Option<TokenStream> {
        if !ENABLED || path.segments.len() < 2 {
            return None;
        }
        let owner = library_type(&self.context, &syntax::parent(path))?;
        let function = syntax::last_name(path);
        let rule = constructor_rule(&owner, &function, arguments.len());
        // This one needs no rule, but its axis may be a captured one.
        if rule.is_none() && function != "from_axis_angle" {
            return None;
        }
        // The rules take lifted matrices only, which settles the type of one such as `Vector3::zeros()`.
        let arguments = Vec::from_iter(arguments.iter().map(|it| self.operand(it.clone())));
        let Some(rule) = rule else {
            return Some(quote!(#callee(#(#arguments),*)));
        };
        self.preamble.use_fallbacks();
        let (private, engine) = self.context.runtime();
        let (rule, this) = (Ident::new(rule, Span::call_site()), local("receiver"));
        let (first, others) = arguments.split_first()?;
        let (given, (passed, pattern)) = (packed(others), unpacked(others.len()));
        Some(quote! {
            (match (#first,) {
                (#this,) => #private::integrations::Call::<#engine, #private::integrations::method::#rule, _, _>
                    ::new(&#this, #private::PhantomData, #given)
                    .ruled()
                    .or(|#pattern| #callee(#this, #(#passed),*)),
            })
        })
    }

    /// Lifts the rows of nalgebra's `matrix!`.
    pub(super) fn rows(&mut self, call: &Macro) -> Option<(TokenStream, Facts, Kind)> {
        let row = Punctuated::<Expr, Token![,]>::parse_separated_nonempty;
        let table = |input: ParseStream| input.parse_terminated(row, Token![;]);
        let rows = call.parse_body_with(table).ok()?;
        let rows = rows.iter().map(|row| {
            let elements = self.values(row);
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
        let receiver = match receiver.kind {
            Kind::Variable | Kind::Place if receiver.facts.loose => {
                receiver.wrapped(quote!(&#receiver), Kind::Borrow)
            }
            _ => receiver.clone(),
        };
        let (receiver, argument) = (self.operand(receiver), self.operand(argument.clone()));
        Some(quote_spanned!(call.paren_token.span=> (#receiver).#method(#argument)))
    }

    /// An operand of arithmetic. A borrowed matrix that is plain, such as a captured one, is lifted.
    pub(super) fn operand(&mut self, operand: Lifted) -> Lifted {
        match operand.kind {
            Kind::Borrow | Kind::Variable | Kind::Place if ENABLED && operand.facts.loose => {
                self.pass_to_twin(operand)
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
        let (private, a, b) = (&self.context.private, local("left"), local("right"));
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
