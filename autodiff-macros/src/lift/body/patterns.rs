//! Lifts patterns, and declares their variables.

use super::expressions::{is_float_lit, is_float_literal};
use super::paths::Owner;
use super::{Body, Facts};
use crate::lift::definitions::{Definition, Resolved};
use crate::{builtins, syntax};
use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::punctuated::Punctuated;
use syn::visit::{self, Visit};
use syn::{Member, Pat, PatIdent, PatStruct, PatTupleStruct, Path};

impl Body {
    /// `facts` are those of the value that is matched.
    pub(super) fn pattern(&mut self, pattern: &Pat, mut facts: Facts) -> TokenStream {
        facts.foreign &= matches!(pattern, Pat::Ident(_));
        match pattern {
            Pat::Ident(binding) => self.binding(binding, facts),
            Pat::Path(path) if path.qself.is_none() => self
                .constant_pattern(&path.path, facts)
                .unwrap_or_else(|| self.unit_pattern(&path.path)),
            Pat::Struct(fields) => self.struct_pattern(fields, facts),
            Pat::TupleStruct(fields) => self.tuple_struct_pattern(fields, facts),
            Pat::Tuple(tuple) => {
                // Only some parts of a tuple may be active, as after `zip`.
                let elems = self.patterns(&tuple.elems, facts.with_active(false));
                let comma = tuple.elems.trailing_punct().then(|| quote!(,));
                quote!((#(#elems),* #comma))
            }
            Pat::Slice(slice) => {
                let elems = self.patterns(&slice.elems, facts);
                quote!([#(#elems),*])
            }
            Pat::Or(cases) => {
                let cases = self.patterns(&cases.cases, facts);
                quote!(#(#cases)|*)
            }
            Pat::Paren(inner) => {
                let inner = self.pattern(&inner.pat, facts);
                quote!((#inner))
            }
            Pat::Reference(it) => {
                let (and_token, mutability) = (it.and_token, it.mutability);
                let inner = self.pattern(&it.pat, facts);
                quote!(#and_token #mutability #inner)
            }
            Pat::Type(typed) => {
                let declared = self.facts_of(&typed.ty).with_active(facts.active);
                let inner = self.pattern(&typed.pat, declared);
                let ty = self.context.ty(&typed.ty);
                quote!(#inner: #ty)
            }
            Pat::Guard(guarded) => {
                let (inner, guard) = (self.pattern(&guarded.pat, facts), self.expr(&guarded.guard));
                quote!(#inner if #guard)
            }
            _ if self.tests_float(pattern) => self.float_pattern(pattern),
            _ => pattern.to_token_stream(),
        }
    }

    /// Statements that raise the `mut` variables of a pattern that has been lifted, if they may be
    /// plain: they may be given active values.
    pub(super) fn rebound(&mut self, pattern: &Pat) -> TokenStream {
        struct Mutable<'a>(Vec<&'a syn::Ident>);
        impl<'a> Visit<'a> for Mutable<'a> {
            fn visit_pat_ident(&mut self, binding: &'a PatIdent) {
                if binding.mutability.is_some() && binding.by_ref.is_none() {
                    self.0.push(&binding.ident);
                }
                visit::visit_pat_ident(self, binding);
            }
            fn visit_expr(&mut self, _: &syn::Expr) {}
        }
        let (mut mutable, mut statements) = (Mutable(Vec::new()), TokenStream::new());
        mutable.visit_pat(pattern);
        for name in mutable.0 {
            let facts = self.variables.find(&name.to_string());
            if facts.is_some_and(|it| it.loose && !it.undecided && !it.untyped) {
                let value = self.value(&syn::parse_quote!(#name));
                statements.extend(quote!(let mut #name = #value;));
            }
        }
        statements
    }

    /// The same for the patterns of a condition.
    pub(super) fn rebound_in(&mut self, condition: &syn::Expr) -> TokenStream {
        match condition {
            syn::Expr::Let(it) => self.rebound(&it.pat),
            syn::Expr::Binary(it) if matches!(it.op, syn::BinOp::And(_)) => {
                TokenStream::from_iter([&it.left, &it.right].map(|part| self.rebound_in(part)))
            }
            _ => TokenStream::new(),
        }
    }

    fn patterns<P>(&mut self, patterns: &Punctuated<Pat, P>, facts: Facts) -> Vec<TokenStream> {
        patterns.iter().map(|it| self.pattern(it, facts)).collect()
    }

    fn float_pattern(&self, plain: &impl ToTokens) -> TokenStream {
        let private = &self.context.private;
        quote!(#private::Real { value: #plain, .. })
    }

    fn binding(&mut self, binding: &PatIdent, facts: Facts) -> TokenStream {
        let (by_ref, mutability, ident) = (binding.by_ref, binding.mutability, &binding.ident);
        let (name, subpat) = (ident.to_string(), binding.subpat.as_ref());
        let is_bare = by_ref.is_none() && mutability.is_none() && subpat.is_none();
        if is_bare && syntax::is_capitalised(&name) {
            // Physicists do write `let E = ..`, so only a name that is known to be something else is.
            let (resolved, path) = (self.resolve(ident), ident.clone().into());
            match (resolved.definition(), &resolved) {
                (_, Resolved::Variant(..)) => return self.unit_pattern(&path),
                (Some(Definition::Constant(it)), _)
                    if it.has_floats && it.names.is_empty() && !facts.loose =>
                {
                    return self.float_pattern(ident);
                }
                (Some(Definition::Function(_)), _) => {}
                (Some(_), _) | (_, Resolved::Generic) => {
                    let spelt_out = self.constant_pattern(&path, facts);
                    return spelt_out.unwrap_or(quote!(#ident));
                }
                _ => {}
            }
        }
        self.variables.declare(name, facts);
        let subpat = subpat.map(|(_, it)| self.pattern(it, facts)).into_iter();
        quote!(#by_ref #mutability #ident #(@ #subpat)*)
    }

    /// A constant of a marked type, if its value is spelt as a pattern is.
    fn constant_pattern(&mut self, path: &Path, facts: Facts) -> Option<TokenStream> {
        let value = self.spelt_out(path)?.into_token_stream();
        let pattern = syn::parse::Parser::parse2(Pat::parse_single, value).ok()?;
        Some(self.inside_constant(|body| body.pattern(&pattern, facts)))
    }

    fn unit_pattern(&mut self, path: &Path) -> TokenStream {
        match &syntax::names(path)[..] {
            [.., owner, _] if builtins::is_float(owner) => self.float_pattern(path),
            [.., owner, _] if !syntax::is_capitalised(owner) => path.to_token_stream(),
            _ => self.constructor(path).path,
        }
    }

    fn struct_pattern(&mut self, pattern: &PatStruct, facts: Facts) -> TokenStream {
        let constructor = self.constructor(&pattern.path);
        let fields = pattern.fields.iter().map(|field| {
            let member = &field.member;
            let inner = self.pattern(&field.pat, self.field_facts(facts, member));
            quote!(#member: #inner,)
        });
        let (fields, path) = (TokenStream::from_iter(fields), constructor.path);
        quote!(#path { #fields .. })
    }

    fn tuple_struct_pattern(&mut self, pattern: &PatTupleStruct, facts: Facts) -> TokenStream {
        let constructor = self.constructor(&pattern.path);
        let (written, path) = (&pattern.elems, &constructor.path);
        let elems = Vec::from_iter(written.iter().enumerate().map(|(index, elem)| {
            let facts = match constructor.owner {
                Owner::Generic => facts,
                Owner::Marked(_) => self.field_facts(facts, &Member::from(index)),
                Owner::Unmarked | Owner::Unknown => Facts::LOOSE,
            };
            self.pattern(elem, facts)
        }));
        let rest = written.iter().position(|it| matches!(it, Pat::Rest(_)));
        // An alias of a tuple struct takes braces only, where fields after `..` have no known index.
        if constructor.variant.is_empty()
            && !matches!(constructor.owner, Owner::Generic)
            && rest.is_none_or(|at| at + 1 == elems.len())
        {
            let members = (0..).map(|index: usize| Member::from(index));
            let elems = &elems[..rest.unwrap_or(elems.len())];
            return quote!(#path { #(#members: #elems,)* .. });
        }
        quote!(#path(#(#elems),*))
    }

    /// Whether the pattern tests a float.
    pub(super) fn tests_float(&self, pattern: &Pat) -> bool {
        match pattern {
            Pat::Lit(literal) => is_float_lit(&literal.lit),
            Pat::Range(range) => [&range.start, &range.end]
                .into_iter()
                .flatten()
                .any(|end| is_float_literal(end) || self.is_float_constant(end)),
            Pat::Or(cases) => cases.cases.iter().any(|it| self.tests_float(it)),
            Pat::Guard(guarded) => self.tests_float(&guarded.pat),
            _ => false,
        }
    }
}
