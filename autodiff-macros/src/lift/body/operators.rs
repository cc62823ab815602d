//! Lifts assignments, binary operators and casts.

use super::unmarked::Recipient;
use super::{Body, Facts, Kind, Lifted};
use crate::front::model::types::peel;
use crate::lift::spelling::{has_word, type_path};
use crate::lift::types::Named;
use crate::{builtins, syntax};
use proc_macro2::Span;
use quote::{ToTokens, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{BinOp, Expr, ExprBinary, ExprCast, Type};

impl Body {
    pub(super) fn assignment(&mut self, assign: &syn::ExprAssign) -> Lifted {
        let (value, place) = (self.expr(&assign.right), self.assignee(&assign.left));
        if let Some(variable) = self.variable_mut(&assign.left) {
            variable.active = value.facts.active;
        }
        let value = match self.passive_field(&assign.left, &place) {
            Some(field) if value.facts.active => self.refuse(value, &field),
            _ if place.facts.loose && place.is_place() => self.hand(value),
            _ => self.raise(value),
        };
        let equals = assign.eq_token;
        Lifted::inert(quote!(#place #equals #value), Kind::Open, equals.span)
    }

    /// Describes the place, if it is certainly a passive field.
    pub(super) fn passive_field(&mut self, place: &Expr, lifted: &Lifted) -> Option<Recipient> {
        let Expr::Field(field) = place else {
            return None;
        };
        let name = field.member.to_token_stream().to_string();
        let is_passive = lifted.facts.loose
            && self.context.scope.all_fields(&name, |it| it.passive)?
            && !self.expr(&field.base).facts.loose;
        is_passive.then(|| Recipient::passive(format!("the passive field `{name}`")))
    }

    /// The left side of an assignment, which may destructure.
    pub(super) fn assignee(&mut self, expr: &Expr) -> Lifted {
        let mut parts = |parts: &syn::punctuated::Punctuated<Expr, _>| {
            Vec::from_iter(parts.iter().map(|part| self.assignee(part)))
        };
        let tokens = match expr {
            Expr::Tuple(tuple) => {
                let parts = parts(&tuple.elems);
                quote!((#(#parts,)*))
            }
            Expr::Array(array) => {
                let parts = parts(&array.elems);
                quote!([#(#parts),*])
            }
            Expr::Call(syn::ExprCall { func, args, .. }) => {
                let (parts, Expr::Path(name)) = (parts(args), &**func) else {
                    return self.expr(expr);
                };
                let constructor = self.constructor(&name.path).path;
                quote!(#constructor(#(#parts),*))
            }
            _ => return self.expr(expr),
        };
        Lifted::exact(tokens, Kind::Open, Span::call_site())
    }

    pub(super) fn variable_mut(&mut self, expr: &Expr) -> Option<&mut Facts> {
        let Expr::Path(path) = expr else { return None };
        self.variables.find(&path.path.get_ident()?.to_string())
    }

    pub(super) fn binary(&mut self, binary: &ExprBinary) -> Lifted {
        // A sum of thousands of terms leans left, so that side is followed without recursion.
        let mut spine = vec![binary];
        while let Some(Expr::Binary(left)) = spine.last().map(|last| &*last.left) {
            spine.push(left);
        }
        let mut left = self.expr(&spine[spine.len() - 1].left);
        for binary in spine.into_iter().rev() {
            let right = self.expr(&binary.right);
            left = self.operation(left, binary, right);
        }
        left
    }

    pub(super) fn operation(&mut self, left: Lifted, binary: &ExprBinary, right: Lifted) -> Lifted {
        use BinOp::*;
        let op = binary.op;
        let facts = Facts {
            loose: (left.facts.loose || left.facts.inert)
                && (right.facts.loose || right.facts.inert)
                && !(left.facts.inert && right.facts.inert),
            inert: left.facts.inert && right.facts.inert,
            active: left.facts.active || right.facts.active,
            ..Facts::EXACT
        };
        if !left.facts.inert && !right.facts.inert {
            self.note_operation(sign_of(op), op.span());
        }
        let (left, right, facts, kind) = match op {
            Eq(_) | Ne(_) | Lt(_) | Le(_) | Gt(_) | Ge(_) => {
                let (mut left, right) = self.compared(left, right);
                if matches!(op, Eq(_) | Ne(_)) {
                    left = self.guard_pointer(left);
                }
                (left, right, Facts::INERT, Kind::Value)
            }
            And(_) | Or(_) => (left, right, Facts::INERT, Kind::Value),
            Add(_) | Sub(_) | Mul(_) | Div(_) | Rem(_)
                if !left.facts.inert && !right.facts.inert =>
            {
                // References stay plain, and two of them give a plain result.
                let is_open = left.kind == Kind::Open || right.kind == Kind::Open;
                let kind = if is_open { Kind::Raised } else { Kind::Value };
                let (left, right) = (self.operand(left), self.operand(right));
                let loose = left.facts.loose && right.facts.loose;
                (left, right, facts.with_loose(loose), kind)
            }
            AddAssign(_) | SubAssign(_) | MulAssign(_) | DivAssign(_) | RemAssign(_) => {
                if let Some(variable) = self.variable_mut(&binary.left) {
                    variable.active = facts.active;
                }
                if let Some(field) = self.passive_field(&binary.left, &left)
                    && right.facts.active
                {
                    // The field is known by its name alone. If it is another type's, the refusal compiles.
                    let refusal = self.refuse(right.clone(), &field);
                    let tokens =
                        quote!({ if false { #left = #refusal; loop {} } #left #op #right });
                    return Lifted::inert(tokens, Kind::Open, op.span());
                }
                let mut right = match left.facts.inert {
                    true => right,
                    false => self.operand(right),
                };
                let may_be_passive =
                    !right.facts.inert && !right.facts.active && right.kind != Kind::Open;
                if left.facts.loose && left.kind == Kind::Variable && may_be_passive {
                    self.preamble.use_fallbacks();
                    let (private, operator) = (&self.context.private, trait_of(op));
                    let hint = self.type_hint(&left, private);
                    let lowered = quote_spanned!(self.written_at(right.span)=> .lower_right());
                    right.tokens = quote_spanned! {right.span=>
                        #private::Operands::<#private::operators::#operator, _, _, _>::assigned(#hint, #right).fit() #lowered.get().1
                    };
                }
                let share_a_word = || syntax::mentions(&right, |word| has_word(&left, word));
                if !left.facts.inert && (left.kind != Kind::Variable || share_a_word()) {
                    let tokens = self.in_order(&left, binary, &right);
                    return Lifted::inert(tokens, Kind::Open, op.span());
                }
                (left, right, Facts::INERT, Kind::Open)
            }
            _ => {
                let (left, right) = (self.raise_constant(left), self.raise_constant(right));
                (left, right, facts, Kind::Value)
            }
        };
        // A sum with an active term cannot be one of an unmarked type.
        let may_be_lowered = matches!(op, Mul(_) | Div(_)) || !facts.active;
        let may_be_unmarked =
            (left.facts.loose || right.facts.loose) && !left.facts.inert && !right.facts.inert;
        if trait_of(op).is_some() && kind != Kind::Open && may_be_lowered && may_be_unmarked {
            return self.scaling(left, binary, right, facts);
        }
        if let Some(product) = self.ruled_product(&left, binary, &right) {
            return Lifted::new(product, facts, kind, op.span());
        }
        let tokens = self.applied(left.tokens, op, &right, [left.facts, right.facts]);
        Lifted::new(tokens, facts, kind, op.span())
    }

    /// Arithmetic with an operand that may be of an unmarked type, which takes plain floats.
    fn scaling(
        &mut self,
        left: Lifted,
        binary: &ExprBinary,
        right: Lifted,
        facts: Facts,
    ) -> Lifted {
        self.preamble.use_fallbacks();
        let (op, span) = (binary.op, syntax::generated_at(binary.op.span()));
        let bound = |name, operand: &Lifted| {
            let name = syn::Ident::new(name, Span::mixed_site().located_at(operand.span));
            operand.wrapped(name.into_token_stream(), Kind::Value)
        };
        let a = bound("factor", &left);
        let b = bound("scale", &right);
        let private = &self.context.private;
        let operator = trait_of(op);
        let ruled = self.ruled_product(&a, binary, &b);
        let product = ruled.unwrap_or_else(|| quote!(#a #op #b));
        let lowered = quote_spanned!(self.written_at(span)=> .lower_left().lower_right());
        let tokens = quote_spanned! {span=>
            (match #private::Operands::<#private::operators::#operator, _, _, _>::new(#left, #right).fit() #lowered.get() { (#a, #b) => #product })
        };
        let facts = facts.with_loose(true).with_active(false);
        Lifted::new(tokens, facts, Kind::Raised, span)
    }

    /// Raises the operands of a comparison, which does not move them.
    pub(super) fn compared(&mut self, left: Lifted, right: Lifted) -> (Lifted, Lifted) {
        if left.facts.inert || right.facts.inert {
            return (left, right);
        }
        let mut operand = |lifted: Lifted| match lifted.kind {
            Kind::Variable | Kind::Place if lifted.facts.loose => {
                self.preamble.use_fallbacks();
                let (private, engine) = self.context.runtime();
                let compared = quote_spanned!(lifted.span=> #private::Compared::<#engine, _>);
                lifted.with_tokens(quote_spanned!(lifted.span=> (*#compared::new(&#lifted).get())))
            }
            _ => self.raise(lifted),
        };
        (operand(left), operand(right))
    }

    pub(super) fn cast(&mut self, cast: &ExprCast) -> Lifted {
        let (mut source, keyword, ty) = (self.expr(&cast.expr), cast.as_token, &cast.ty);
        if matches!(peel(ty), Type::Path(it) if it.path.is_ident("usize")) && !source.facts.inert {
            source = self.guard_pointer(source);
        }
        if !source.facts.inert {
            self.note_operation("as".to_owned(), keyword.span);
        }
        let (private, engine) = self.context.runtime();
        let span = syntax::generated_at(keyword.span);
        if let Some(float) = self.context.float_of(ty) {
            if source.facts.inert {
                return self.constant(&quote!(#source #keyword #float), span);
            }
            let tokens =
                quote_spanned!(span=> #private::AsFloat::<#engine>::into_float::<#float>(#source));
            let facts = Facts::EXACT.with_active(source.facts.active);
            return Lifted::new(tokens, facts, Kind::Value, span);
        }
        let named = type_path(ty).map(|path| self.context.classify(path));
        match named {
            Some(Named::Primitive) if source.facts.inert => {
                Lifted::inert(quote!(#source #keyword #ty), Kind::Value, span)
            }
            Some(Named::Primitive | Named::Generic | Named::Expanded(_) | Named::Twin(..))
                if !syntax::mentions(ty, |it| builtins::CONTAINERS.contains(it)) =>
            {
                self.preamble.use_fallbacks();
                // An alias may be that of a function pointer.
                let is_alias = matches!(named, Some(Named::Expanded(_) | Named::Twin(..)));
                let (facts, ty) = (Facts::EXACT.with_inert(!is_alias), self.context.ty(ty));
                let tokens =
                    quote_spanned!(span=> #private::CastSource(#source).get() #keyword #ty);
                Lifted::new(tokens, facts, Kind::Value, span)
            }
            // An alias out of sight may be a float's, and so may `_`.
            _ if matches!(named, Some(Named::Unknown(_))) || matches!(peel(ty), Type::Infer(_)) => {
                let ty = self.context.ty(ty);
                let tokens = quote_spanned!(span=> #private::cast::<#ty, _>(#source));
                let facts = Facts::EXACT.with_undecided(named.is_none());
                Lifted::new(tokens, facts, Kind::Open, span)
            }
            _ if matches!(peel(ty), Type::Ptr(_)) && !matches!(*cast.expr, Expr::Lit(_)) => {
                self.pointer_cast(source, ty)
            }
            _ => {
                let (facts, ty) = (source.facts.with_active(false), self.context.ty(ty));
                Lifted::new(quote!(#source #keyword #ty), facts, Kind::Open, span)
            }
        }
    }
}

/// The operation on numbers that an operator does.
fn sign_of(op: BinOp) -> String {
    let sign = op.to_token_stream().to_string();
    match syntax::assigns(op) {
        true => sign.replace('=', ""),
        false => sign,
    }
}

/// The name of the trait of an arithmetic operator.
fn trait_of(op: BinOp) -> Option<syn::Ident> {
    macro_rules! of {
        ($($name:ident)*) => { match op { $(BinOp::$name(_) => stringify!($name),)* _ => return None } };
    }
    let name = of!(Add Sub Mul Div Rem AddAssign SubAssign MulAssign DivAssign RemAssign);
    Some(syn::Ident::new(name, Span::call_site()))
}
