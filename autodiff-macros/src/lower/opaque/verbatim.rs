//! Passes an expression of the user's through to rustc, with our variables put in.

use super::mentions::Rewriter;
use super::{Code, Mentions, identifiers};
use crate::builtins::Property;
use crate::front::model::{generics_of, types};
use crate::ir::{Hole, Role};
use crate::lower::lookup::{self, is_bare};
use crate::lower::memory::{Foreign, Nature, Value};
use crate::lower::types::{Kind, Member, RecordKind, Shape, impls};
use crate::lower::{Lowered, Lowerer, ensure, refuse};
use crate::names::Target;
use crate::syntax::last_name;
use proc_macro2::Ident;
use quote::{ToTokens, quote};
use syn::Type;
use syn::visit_mut::VisitMut;

/// Whether rustc would refuse to borrow both places at once, as it cannot tell a list's parts apart.
fn clash(a: &Hole, b: &Hole) -> bool {
    (a.is_written() || b.is_written()) && a.covers().iter().any(|mem| b.covers().contains(mem))
}

/// Whether its receiver may be a `&mut &[T]`.
fn may_take_slice_by_mut(member: &Member, name: &str) -> bool {
    let referent = types::reference(&member.block.self_ty).map(|it| &*it.elem);
    matches!(referent, Some(Type::Slice(_)))
        && match member.associated(name) {
            Some(syn::ImplItem::Fn(it)) => crate::front::check::mentions(&it.sig.receiver(), "mut"),
            _ => true,
        }
}

/// Whether it is like `None`, `vec![]` or `Default::default()`.
fn takes_its_type_from_around(expr: &syn::Expr) -> bool {
    let is_open = |path: &syn::Path, name| is_bare(path) && last_name(path) == name;
    match expr {
        syn::Expr::Path(it) => is_open(&it.path, "None"),
        syn::Expr::Reference(it) => takes_its_type_from_around(&it.expr),
        syn::Expr::Macro(it) => it.mac.tokens.is_empty(),
        syn::Expr::Call(it) => {
            matches!(&*it.func, syn::Expr::Path(it) if ["default", "new"].iter().any(|name| is_open(&it.path, *name)))
                && it.args.is_empty()
        }
        _ => false,
    }
}

/// Whether rustc may need the expected type, which the inlined code has lost.
fn needs_its_type(expr: &syn::Expr, hint: &Shape) -> bool {
    let is_open = |name: &Ident| Property::HasOpenResult.holds_for(&name.to_string());
    let is_list = matches!(expr, syn::Expr::Array(_) | syn::Expr::Macro(_));
    match hint {
        // The elements may have to be coerced, as arrays are to slices.
        Shape::Seq(Kind::Array(_) | Kind::Vec, it) if is_list && it.has_reference() => true,
        Shape::Seq(Kind::Array(_) | Kind::Vec, _)
        | Shape::Record(RecordKind::Tuple | RecordKind::Struct(_) | RecordKind::Enum(_), _) => {
            identifiers(expr.to_token_stream()).iter().any(is_open)
        }
        _ => false,
    }
}

impl Lowerer {
    /// The value of an expression that is passed through whole.
    pub fn verbatim(&mut self, expr: &syn::Expr, hint: &Shape, role: Role) -> Lowered<Value> {
        if let Some(tokens) = self
            .invariant_expr(expr)
            .filter(|_| !needs_its_type(expr, hint))
        {
            let code = Code::plain(tokens);
            return Ok(Value::Foreign(Foreign::new(code, Nature::Invariant)));
        }
        let context = &self.frame.context;
        // A model's own types and fields mean nothing to rustc.
        let is_out_of_place = context.is_model() && role != Role::Sink || self.opaque.is_in_unsafe;
        // rustc could tell this only from a bound, which inlining has lost.
        let is_conversion = matches!(expr, syn::Expr::MethodCall(it) if it.method == "into")
            && context.has_bounds()
            && hint.is_unknown()
            || context
                .function()
                .is_some_and(|it| crate::syntax::mentions(&it.sig, |word| word == "Into"))
                && !matches!(expr, syn::Expr::MethodCall(it) if it.method == "into")
                && crate::syntax::mentions(expr, |word| word == "into");
        if is_out_of_place
            || is_conversion
            || hint.referent().is_unspelt()
                && (takes_its_type_from_around(expr) || self.is_generic_variant(expr))
        {
            return refuse("the type of this value cannot be written in the derivative");
        }
        self.writing_back(|this| this.passed_through(expr, hint, role))
    }

    /// Whether it names a variant of a generic enum, and leaves the enum's arguments out.
    fn is_generic_variant(&self, expr: &syn::Expr) -> bool {
        let syn::Expr::Path(syn::ExprPath { path, .. }) = expr else {
            return false;
        };
        let target = self.frame.context.scope.value_at(path);
        is_bare(path)
            && matches!(target, Target::Variant(def, _) if def.item().is_some_and(|it| {
                it.syntax().is_some_and(|it| generics_of(it).type_params().next().is_some())
            }))
    }

    fn passed_through(&mut self, expr: &syn::Expr, hint: &Shape, role: Role) -> Lowered<Value> {
        let code = self.verbatim_code(expr, role)?;
        let nature = if code.holes.iter().any(Hole::is_written) {
            self.opaque.last_borrower = self.opaque.why.detours.clone();
            Nature::Borrowing
        } else {
            Nature::Temporary
        };
        let is_opaque = |ty: &Type| identifiers(quote!(#ty)).iter().any(|it| it == "impl");
        let ty = match hint {
            Shape::Discarded => {
                self.run(code.map(|code| quote!(let _ = #code;)), role);
                return Ok(Value::unit());
            }
            Shape::Scalar(ty) if role == Role::Opaque => {
                return Ok(Value::Scalar(self.evaluate(code, *ty)));
            }
            Shape::Foreign(Some(ty)) if !is_opaque(ty) => Some(Type::clone(ty)),
            Shape::Ref(..) | Shape::Record(RecordKind::Struct(_), _)
                if takes_its_type_from_around(expr) =>
            {
                self.plain_form(hint)
                    .ok()
                    .and_then(|it| syn::parse2(it).ok())
            }
            Shape::Unknown if self.gives_string(expr) => {
                let text = self.bound(code, None, nature, role);
                return Ok(Value::Foreign(
                    text.of_shape(&Shape::spelt(syn::parse_quote!(String))),
                ));
            }
            _ if needs_its_type(expr, hint) => {
                self.form(hint).ok().and_then(|it| syn::parse2(it).ok())
            }
            _ => None,
        };
        Ok(Value::Foreign(self.bound(code, ty.as_ref(), nature, role)))
    }

    fn gives_string(&self, expr: &syn::Expr) -> bool {
        let is_standard = |name| !impls::may_be_declared(name, self.home);
        self.home.type_at("String").is_bare()
            && match expr {
                syn::Expr::Macro(it) => {
                    it.mac.path.is_ident("format") && self.is_plain_macro(&it.mac.path)
                }
                syn::Expr::MethodCall(it) => it.method == "to_string" && is_standard("to_string"),
                _ => false,
            }
    }

    /// The expression with our variables put in.
    pub fn verbatim_code(&mut self, expr: &syn::Expr, role: Role) -> Lowered<Code> {
        self.scoped(|this| {
            let mut expr = this.narrowed(expr)?;
            this.reroute(&mut expr)?;
            this.with_holes(expr, role)
        })
    }

    fn with_holes(&mut self, mut body: syn::Expr, role: Role) -> Lowered<Code> {
        let mut mentions = Mentions::of(&body)?;
        let (mut codes, mut names, mut prefix) = (Vec::new(), Vec::new(), Vec::new());
        let (mut free, mut borrowed, mut self_alias) = (mentions.types.clone(), Vec::new(), None);
        for (name, mention) in std::mem::take(&mut mentions.values) {
            let Some((bound, value)) = self.frame.variable(&name) else {
                free.extend((!mention.is_rebound).then_some(name));
                continue;
            };
            let (bound, value) = (bound.clone(), value.clone());
            let written = role == Role::Opaque && mention.may_write && value.is_writable();
            let is_unique =
                role == Role::Opaque && matches!(self.shape_of(&value), Shape::Ref(true, _));
            let is_borrowed = self.shape_of(&value).has_reference();
            let is_vector = |it: &Value| matches!(it, Value::Seq(it) if it.kind == Kind::Vec);
            let code = match self.settled(value) {
                Value::Never if mention.is_changed => {
                    return refuse("unmarked code gives this variable its first value");
                }
                Value::Foreign(it)
                    if matches!(it.nature, Nature::Held(_))
                        && it.code.holes.is_empty()
                        && !it.is_copy()
                        && role == Role::Opaque =>
                {
                    return refuse("unmarked code may move a value that the derivative has stored");
                }
                Value::Ref { to, .. }
                    if mention.is_replaced
                        || mention.may_write && self.may_shorten(&to, &mentions.members) =>
                {
                    return refuse("unmarked code may make this reference point elsewhere");
                }
                Value::Ref { mutable, to } => {
                    self.built(Value::reference(mutable && role == Role::Opaque, *to), role)?
                }
                // A vector that is moved gives a copy, since the reverse sweep may read it again.
                Value::Seq(mut seq) if mention.is_given && seq.kind == Kind::Vec => {
                    seq.whole = false;
                    self.place_code(Value::Seq(seq), written, role)?
                }
                Value::Record(it)
                    if mention.is_given
                        && mention.count == 1
                        && it.fields.iter().any(is_vector) =>
                {
                    self.place_code(Value::record(it.kind, it.fields), written, role)?
                }
                value => self.place_code(value, written, role)?,
            };
            if is_borrowed {
                let clashes = |hole| borrowed.iter().any(|it| clash(it, hole));
                let reason = "unmarked code borrows two parts of one list, and may change one";
                ensure(!code.holes.iter().any(clashes), reason)?;
                borrowed.extend(code.holes.iter().cloned());
            }
            // A macro's arguments and an inner binding cannot be rewritten, so the name is bound.
            if mention.is_rebound || mention.in_macro {
                let by_value =
                    matches!(code.holes[..], [Hole::Value(_)]) || self.is_scalar_variable(&name);
                if written && mention.is_changed
                    || !by_value && (role == Role::Opaque || mention.is_rebound)
                    || name == "self" && mention.is_rebound
                {
                    return refuse(
                        "a variable that unmarked code changes is also shadowed or used in a macro",
                    );
                }
                let mut alias = bound;
                if name == "self" {
                    alias = self.fresh_name("this");
                    self_alias = Some(alias.clone());
                }
                prefix.push((codes.len(), alias, by_value));
            } else if is_unique && mention.count > 1 {
                // Two borrows of the place would clash where two uses of one reference do not.
                let alias = self.fresh_name("borrowed");
                names.push((codes.len(), name));
                codes.push(Code::plain(alias.to_token_stream()));
                prefix.push((codes.len(), alias, true));
            } else {
                names.push((codes.len(), name));
            }
            codes.push(code);
        }
        let context = self.context();
        let traits = match mentions.has_methods {
            true => context.scope.traits_to_bring(self.home, &mentions.members),
            false => Some(Vec::new()),
        };
        if !free.iter().all(|name| self.means_the_same(&context, name))
            || !mentions.macros.iter().all(|it| self.is_plain_macro(it))
            || traits.is_none()
            || mentions.depends_on_crate && !context.scope.krate().is_own()
            || (mentions.members.iter())
                .any(|it| lookup::may_be_private(it, context.scope, self.home))
        {
            return refuse(
                "it calls unmarked code from inside another module or a generic function",
            );
        }
        let (parts, holes) = Code::gather(codes);
        let replacements = names.into_iter().map(|(at, it)| (it, parts[at].clone()));
        let mut rewriter = Rewriter {
            replacements: replacements.collect(),
            self_alias,
        };
        rewriter.visit_expr_mut(&mut body);
        let aliases = Vec::from_iter(prefix.iter().map(|it| &it.1));
        let values = prefix.iter().map(|&(at, _, by_value)| {
            let (borrow, part) = ((!by_value).then(|| quote!(&)), &parts[at]);
            quote!(#borrow #part)
        });
        let traits = Vec::from_iter(
            traits
                .iter()
                .flatten()
                .map(|it| it.to_syntax(proc_macro2::Span::call_site())),
        );
        let body = match traits.is_empty() {
            true => quote!(#body),
            false => quote!({ #(use #traits as _;)* #body }),
        };
        let tokens = if aliases.is_empty() {
            quote!(#body)
        } else {
            quote!({ let (#(#aliases,)*) = (#(#values,)*); #body })
        };
        Ok(Code { tokens, holes })
    }

    /// Whether one of these methods may take the reference to a slice by `&mut`, and move it on.
    fn may_shorten(&mut self, slice: &Value, methods: &[String]) -> bool {
        const STANDARD: [&str; 4] = ["consume", "read", "split_off", "write"];
        matches!(slice, Value::Seq(it) if it.kind == Kind::Slice)
            && methods.iter().any(|name| {
                (STANDARD.iter()).any(|it| name == it || name.starts_with(&format!("{it}_")))
                    || (self.shapes.members.named(name, None).iter())
                        .any(|it| may_take_slice_by_mut(it, name))
            })
    }

    fn is_scalar_variable(&self, name: &Ident) -> bool {
        let value = self.frame.variable(name).map(|it| it.1);
        value.is_some_and(|it| matches!(self.shape_of(it), Shape::Scalar(_) | Shape::Ref(false, _)))
    }
}
