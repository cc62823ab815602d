//! Converts a derivative's arguments to the copies of their types, and its results back.

use super::advice::Reason;
use super::code::Code;
use super::copies::Copies;
use super::mirror::path_of_copy;
use super::node::{Holder, Node};
use super::plan::{Kind, Plan, Root};
use super::source::Source;
use super::spelt::{Spelt, definition, is_container, standard_name};
use super::uses::Uses;
use crate::analysis;
use crate::front::model::{self, Other, accessors, types};
use crate::names::{DefId, DefKind, Namespace, ScopeId};
use crate::syntax::{self, local};
use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, format_ident, quote};
use std::collections::BTreeSet;
use std::rc::Rc;
use syn::Type;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Direction {
    ToCopy,
    ToReal,
    /// From the real type to itself, with each float passing through a check's `Swap`.
    Swapped,
}

pub struct Crossing<'a> {
    pub(super) code: &'a Code,
    pub(super) copies: &'a Copies,
    pub(super) home: ScopeId,
    /// The captured variables whose types are known. The source does not show those that a macro binds.
    pub(super) variables: Vec<(Ident, Spelt)>,
    /// The conversions that are functions, each by its position here.
    named: Vec<(DefId, Direction)>,
    /// The types of which values are converted to copies.
    entering: BTreeSet<DefId>,
    functions: TokenStream,
    failures: Vec<(Node, Reason)>,
    /// The generic types that are being taken apart.
    open: Vec<DefId>,
}

/// An argument on its way to a copy.
pub struct Passed {
    pub before: TokenStream,
    pub argument: TokenStream,
    pub after: TokenStream,
}

impl<'a> Crossing<'a> {
    pub fn new(plan: &'a Plan) -> Crossing<'a> {
        Crossing::with(&plan.root, &plan.code, &plan.copies)
    }

    fn with(root: &Root, code: &'a Code, copies: &'a Copies) -> Crossing<'a> {
        let captures = match &root.kind {
            Kind::Closure(_, captures) => &captures[..],
            Kind::Derivative(_) => &[],
        };
        let variables = captures
            .iter()
            .map(|it| (it.name.clone(), Spelt::new(&it.ty, it.scope, None)));
        Crossing {
            code,
            copies,
            home: root.home,
            variables: variables.collect(),
            named: Vec::new(),
            entering: BTreeSet::new(),
            functions: TokenStream::new(),
            failures: Vec::new(),
            open: Vec::new(),
        }
    }

    /// The copies that stand in the way of the values that enter and leave.
    pub(super) fn failures(root: &Root, code: &'a Code, copies: &'a Copies) -> Vec<(Node, Reason)> {
        let (mut crossing, name) = (Crossing::with(root, code, copies), local("value"));
        match &root.kind {
            Kind::Derivative(node) => {
                let Some(Source::Derivative(derivative)) = code.source(node) else {
                    return Vec::new();
                };
                let spelt = |ty: &Type| Spelt::new(ty, root.home, derivative.place.self_ty());
                derivative
                    .slots()
                    .iter()
                    .for_each(|it| drop(crossing.argument(&name, &spelt(&it.2))));
                types::of_result(&derivative.signature)
                    .iter()
                    .for_each(|it| drop(crossing.moved(quote!(), &spelt(it), Direction::ToReal)));
                let bounds = derivative
                    .place
                    .owner
                    .iter()
                    .map(|it| &it.generics)
                    .chain([&derivative.signature.generics]);
                for generics in bounds {
                    let clause = &generics.where_clause;
                    crossing.refuse_copies(
                        quote!(#generics #clause),
                        root.home,
                        "is in a bound that the caller's own types must meet",
                    );
                }
                if matches!(node, Node::Member(Holder::Trait(_), _))
                    || derivative.place.trait_().is_some()
                {
                    crossing.failures.push((
                        node.clone(),
                        Reason::Uncopyable("is declared in a trait".to_owned()),
                    ));
                }
            }
            Kind::Closure(closure, _) => {
                crossing.captures(&mut closure.clone());
                if let Some(syn::Pat::Type(point)) = closure.inputs.first() {
                    let point = Spelt::new(&point.ty, root.home, None);
                    crossing.argument(&name, &point);
                    crossing.owned(
                        quote!(),
                        &point.with(types::reference(&point.ty).map_or(&point.ty, |it| &it.elem)),
                        Direction::ToReal,
                    );
                }
            }
        }
        if copies.use_addresses(code) {
            let why = "its address or its owners may be looked at, which a copy would not share";
            let entering = std::mem::take(&mut crossing.entering).into_iter();
            crossing
                .failures
                .extend(entering.map(|it| (Node::Item(it), Reason::Uncopyable(why.to_owned()))));
        }
        crossing.failures
    }

    /// The items that the conversions call.
    pub fn into_functions(self) -> TokenStream {
        self.functions
    }

    pub fn names_a_copy(&self, spelt: &Spelt) -> bool {
        let uses = Uses::of(spelt.ty.to_token_stream(), spelt.scope);
        let mut parameters = spelt
            .parameters
            .iter()
            .filter(|it| uses.words.contains(&it.0));
        uses.defs.iter().any(|it| self.copies.has(&Node::Item(*it)))
            || parameters.any(|it| self.names_a_copy(&it.1))
    }

    /// The variable `name` as an argument of a copy. What that writes through a `&mut` is written back.
    pub fn argument(&mut self, name: &Ident, spelt: &Spelt) -> Passed {
        let (held, spelt) = (
            local(&format!("{}_copy", name.to_string().replace("r#", ""))),
            spelt.with(&spelt.ty),
        );
        let (before, argument, after) = match &spelt.ty {
            _ if !self.names_a_copy(&spelt) => (quote!(), quote!(#name), quote!()),
            Type::Reference(reference) => {
                let (target, mutability) = (spelt.with(&reference.elem), reference.mutability);
                let copy = self.owned(quote!(&*#name), &target, Direction::ToCopy);
                let after = mutability.map(|_| {
                    let (real, (to, from)) = (self.owned(quote!(&#held), &target, Direction::ToReal), (local("to"), local("from")));
                    match target.ty {
                        Type::Slice(_) => quote!(for (#to, #from) in ::core::iter::zip(#name.iter_mut(), #real) { *#to = #from; }),
                        _ => quote!(*#name = #real;),
                    }
                });
                (
                    quote!(let #mutability #held = #copy;),
                    quote!(&#mutability #held),
                    quote!(#after),
                )
            }
            _ => (
                quote!(),
                self.moved(quote!(#name), &spelt, Direction::ToCopy),
                quote!(),
            ),
        };
        Passed {
            before,
            argument,
            after,
        }
    }

    /// The real type or its copy, as the derivative can write it.
    pub(super) fn spelt(&self, spelt: &Spelt, direction: Direction) -> Option<TokenStream> {
        let spelt = self.without_aliases(spelt);
        let part = |ty: &Type| self.spelt(&spelt.with(ty), direction);
        let Type::Path(written) = &spelt.ty else {
            return match &spelt.ty {
                Type::Slice(it) => part(&it.elem).map(|it| quote!([#it])),
                _ => None,
            };
        };
        let arguments = syntax::type_arguments(&written.path)
            .map(part)
            .collect::<Option<Vec<_>>>()?;
        let path = match (definition(&spelt), standard_name(&spelt).as_deref()) {
            (Some(_), _)
                if model::generics_of(&self.data(&spelt)?.1.syntax)
                    .params
                    .len()
                    != arguments.len() =>
            {
                return None;
            }
            (Some(def), _)
                if direction == Direction::ToCopy && self.copies.has(&Node::Item(def)) =>
            {
                path_of_copy(def)
            }
            (Some(def), _) => self
                .home
                .path_to(def, Namespace::Types)?
                .to_syntax(Span::call_site()),
            (None, Some("Vec")) => syn::parse_quote!(::std::vec::Vec),
            (None, Some(name))
                if crate::builtins::is_float(name) || crate::builtins::is_primitive(name) =>
            {
                return Some(quote!(#written));
            }
            _ => return None,
        };
        Some(if arguments.is_empty() {
            quote!(#path)
        } else {
            quote!(#path<#(#arguments),*>)
        })
    }

    /// Converts a value that is given up, so that its other parts need not be `Clone`.
    pub fn moved(
        &mut self,
        value: TokenStream,
        spelt: &Spelt,
        direction: Direction,
    ) -> TokenStream {
        let (spelt, part) = (self.without_aliases(spelt), local("part"));
        let mut moved =
            |value: TokenStream, ty: &Type| self.moved(value, &spelt.with(ty), direction);
        match &spelt.ty {
            Type::Tuple(tuple) => {
                let names =
                    Vec::from_iter((0..tuple.elems.len()).map(|it| local(&format!("part{it}"))));
                let parts = Vec::from_iter(
                    names
                        .iter()
                        .zip(&tuple.elems)
                        .map(|(name, ty)| moved(quote!(#name), ty)),
                );
                quote!({ let (#(#names,)*) = #value; (#(#parts,)*) })
            }
            Type::Array(array) => {
                let each = moved(quote!(#part), &array.elem);
                quote!(#value.map(|#part| #each))
            }
            Type::Path(it)
                if matches!(standard_name(&spelt).as_deref(), Some("Option" | "Result")) =>
            {
                let methods = [quote!(map), quote!(map_err)];
                let parts = Vec::from_iter(
                    syntax::type_arguments(&it.path).map(|ty| moved(quote!(#part), ty)),
                );
                quote!(#value #(.#methods(|#part| #parts))*)
            }
            _ if self.names_a_copy(&spelt) => self.owned(quote!(&#value), &spelt, direction),
            _ => direction.leaf(value),
        }
    }

    /// Converts what a reference points to. A slice becomes a `Vec`.
    pub fn owned(
        &mut self,
        value: TokenStream,
        spelt: &Spelt,
        direction: Direction,
    ) -> TokenStream {
        let (spelt, part) = (self.without_aliases(spelt), local("part"));
        let data = self.data(&spelt);
        let is_cloned = data
            .as_ref()
            .is_none_or(|it| self.is_cloned_unnoticed(it.0, &mut Vec::new()));
        let holds_data = || {
            !Uses::of(spelt.ty.to_token_stream(), spelt.scope)
                .defs
                .is_empty()
                && data.is_none()
        };
        let is_taken_apart = matches!(&spelt.ty, Type::Slice(_))
            || !is_cloned
            || holds_data() && is_container(&spelt);
        if !self.names_a_copy(&spelt) && !is_taken_apart {
            return direction.leaf(quote!(::core::clone::Clone::clone(#value)));
        } else if let Some((def, other)) = data {
            // A twin would clone it on the way in.
            if !self.names_a_copy(&spelt) && self.code.implements(def, "Clone") {
                return self.fail(
                    def,
                    Reason::Uncopyable("has a `Clone` of its own".to_owned()),
                );
            }
            return self.data_value(value, def, &other, &spelt, direction);
        }
        let mut owned =
            |value: TokenStream, ty: &Type| self.owned(value, &spelt.with(ty), direction);
        let arguments = match &spelt.ty {
            Type::Path(it) => Vec::from_iter(syntax::type_arguments(&it.path)),
            _ => Vec::new(),
        };
        let other = local("other");
        match (&spelt.ty, standard_name(&spelt).as_deref(), &arguments[..]) {
            (Type::Tuple(tuple), ..) => {
                let indices = (0..tuple.elems.len()).map(syn::Index::from);
                let parts = Vec::from_iter(
                    indices
                        .zip(&tuple.elems)
                        .map(|(index, ty)| owned(quote!(&#part.#index), ty)),
                );
                quote!({ let #part = #value; (#(#parts,)*) })
            }
            (Type::Array(array), ..) => {
                let each = owned(quote!(#part), &array.elem);
                quote!((#value).each_ref().map(|#part| #each))
            }
            (Type::Slice(slice), ..) => {
                let each = owned(quote!(#part), &slice.elem);
                quote!(::std::vec::Vec::from_iter((#value).iter().map(|#part| #each)))
            }
            (_, Some(name @ ("Vec" | "VecDeque")), [element]) => {
                let (each, list) = (owned(quote!(#part), element), standard_path(name));
                quote!(#list::from_iter((#value).iter().map(|#part| #each)))
            }
            (_, Some("BTreeMap"), [key, element]) => {
                let (key, each) = (owned(quote!(#other), key), owned(quote!(#part), element));
                quote!(::std::collections::BTreeMap::from_iter((#value).iter().map(|(#other, #part)| (#key, #each))))
            }
            (_, Some("Option" | "Result"), _) => {
                let (methods, parts) = (
                    [quote!(map), quote!(map_err)],
                    Vec::from_iter(arguments.iter().map(|ty| owned(quote!(#part), ty))),
                );
                quote!((#value).as_ref() #(.#methods(|#part| #parts))*)
            }
            (_, Some(name @ ("Box" | "Rc" | "Arc")), [target])
                if !matches!(target, Type::TraitObject(_)) =>
            {
                let (target, pointer) = (owned(quote!(&**(#value)), target), standard_path(name));
                quote!(#pointer::from(#target))
            }
            (_, Some("PhantomData"), _) => quote!(::core::marker::PhantomData),
            _ => self.refuse_copies(
                spelt.ty.to_token_stream(),
                spelt.scope,
                &format!(
                    "cannot be copied inside a `{}`",
                    syntax::pretty::ty(&spelt.ty)
                ),
            ),
        }
    }

    pub(super) fn refuse(&mut self, spelt: &Spelt, why: &str) {
        self.refuse_copies(spelt.ty.to_token_stream(), spelt.scope, why);
    }

    fn refuse_copies(&mut self, tokens: TokenStream, scope: ScopeId, why: &str) -> TokenStream {
        let named = Uses::of(tokens, scope)
            .defs
            .into_iter()
            .map(Node::Item)
            .filter(|it| self.copies.has(it));
        self.failures
            .extend(named.map(|it| (it, Reason::Uncopyable(why.to_owned()))));
        quote!()
    }

    /// Whether it is `Clone`, and no code of the user's runs when a clone is made or dropped.
    fn is_cloned_unnoticed(&self, def: DefId, seen: &mut Vec<DefId>) -> bool {
        let derives = |name: &str| def.data().derives.iter().any(|it| it == name);
        if !def.is_followed() {
            return derives("Clone") || self.code.implements(def, "Clone");
        } else if seen.contains(&def)
            || !def.data().is_data()
            || derives("Copy")
            || self.code.implements(def, "Copy")
        {
            return true;
        }
        seen.push(def);
        let Some(Source::Other(other)) = self.code.source(&Node::Item(def)) else {
            return false;
        };
        let (scope, variants) = (def.data().scope, model::variants(&other.syntax));
        derives("Clone")
            && !self.code.implements(def, "Drop")
            && variants.into_iter().flat_map(|it| it.1).all(|field| {
                let spelt = Spelt::new(&field.ty, scope, None);
                let named = Uses::of(field.ty.to_token_stream(), scope).defs;
                types::reference(&field.ty).is_some()
                    || matches!(standard_name(&spelt).as_deref(), Some("Arc" | "Rc"))
                    || named
                        .iter()
                        .filter(|it| it.is_followed())
                        .all(|it| self.is_cloned_unnoticed(*it, seen))
            })
    }

    fn without_aliases(&self, spelt: &Spelt) -> Spelt {
        let spelt = spelt.with(&spelt.ty);
        let alias = definition(&spelt).filter(|it| it.data().kind == DefKind::Alias);
        if let Some(def) = alias
            && let Some(Source::Other(other)) = self.code.source(&Node::Item(def))
            && let syn::Item::Type(it) = &other.syntax
        {
            return self.without_aliases(&spelt.inside(def, &it.generics, &it.ty));
        }
        spelt
    }

    fn data(&self, spelt: &Spelt) -> Option<(DefId, Rc<Other>)> {
        let def = definition(spelt).filter(|it| it.data().is_data())?;
        match self.code.source(&Node::Item(def))? {
            Source::Other(other) => Some((def, other)),
            _ => None,
        }
    }

    /// A type without parameters has a function, since it may hold itself.
    fn data_value(
        &mut self,
        value: TokenStream,
        def: DefId,
        other: &Other,
        spelt: &Spelt,
        direction: Direction,
    ) -> TokenStream {
        let [real, copy] = match (
            self.home.path_to(def, Namespace::Types),
            self.copies.has(&Node::Item(def)),
        ) {
            (Some(real), true) => [real.to_syntax(Span::call_site()), path_of_copy(def)],
            (Some(real), false) => [(); 2].map(|()| real.to_syntax(Span::call_site())),
            (None, _) => {
                return self.fail(
                    def,
                    Reason::Uncopyable("cannot be named from here".to_owned()),
                );
            }
        };
        self.entering
            .extend((direction == Direction::ToCopy && real != copy).then_some(def));
        let (from, to) = match direction {
            Direction::ToCopy => (&real, &copy),
            Direction::ToReal => (&copy, &real),
            Direction::Swapped => (&real, &real),
        };
        let generics = model::generics_of(&other.syntax);
        if generics.params.is_empty() {
            let known = self.named.iter().position(|it| *it == (def, direction));
            let name = format_ident!("__convert_{}", known.unwrap_or(self.named.len()));
            let (swap, private) = (Vec::from_iter(direction.swap()), syntax::runtime::private());
            if known.is_none() {
                self.named.push((def, direction));
                let body = self.fields(quote!(value), def, other, spelt, direction, [from, to]);
                let quiet = syntax::quiet();
                self.functions
                    .extend(quote!(#quiet #[inline] fn #name(value: &#from #(, #swap: &mut #private::check::Swap)*) -> #to { #body }));
            }
            return quote!(#name(#value #(, #swap)*));
        } else if self.open.iter().filter(|it| **it == def).count() > 2 {
            return self.fail(
                def,
                Reason::Uncopyable("is both generic and recursive".to_owned()),
            );
        }
        self.fields(value, def, other, spelt, direction, [from, to])
    }

    fn fields(
        &mut self,
        value: TokenStream,
        def: DefId,
        other: &Other,
        spelt: &Spelt,
        direction: Direction,
        [from, to]: [&syn::Path; 2],
    ) -> TokenStream {
        let (scope, generics) = (def.data().scope, model::generics_of(&other.syntax));
        let is_open = match &other.syntax {
            syn::Item::Struct(it) => {
                it.fields
                    .iter()
                    .all(|it| self.home.may_name(&it.vis, scope))
                    && (def.krate().is_own()
                        || model::named(&it.attrs, "non_exhaustive").next().is_none())
            }
            _ => true,
        };
        let id = def.data().item;
        let has_accessors =
            id.is_in_marked_code() && !id.is_made() && accessors::are_made_for(other);
        if analysis::owns_a_cell(spelt.scope, &spelt.ty) {
            return self.fail(
                def,
                Reason::Uncopyable("holds a cell, which a copy would not share".to_owned()),
            );
        } else if self.code.implements(def, "Drop") {
            return self.fail(
                def,
                Reason::Uncopyable("has a `Drop`, which would run for its copy too".to_owned()),
            );
        } else if !is_open && !has_accessors {
            self.fail(def, Reason::PrivateFields);
        }
        self.open.push(def);
        let is_real = |side: Direction| {
            [side, Direction::Swapped].contains(&direction) || !self.copies.has(&Node::Item(def))
        };
        let (reads_accessors, calls_constructor) = (
            !is_open && is_real(Direction::ToCopy),
            !is_open && is_real(Direction::ToReal),
        );
        let arms = model::variants(&other.syntax)
            .into_iter()
            .map(|(variant, fields)| {
                let (variant, members) = (
                    Vec::from_iter(variant.map(|it| &it.ident)),
                    Vec::from_iter(fields.members()),
                );
                let (whole, names) = (
                    local("whole"),
                    Vec::from_iter((0..members.len()).map(|it| local(&format!("field{it}")))),
                );
                let parts = Vec::from_iter(fields.iter().zip(&members).zip(&names).map(
                    |((field, member), name)| {
                        let [accessor, _] = accessors::of_field(member);
                        let value = if reads_accessors {
                            quote!(#whole.#accessor())
                        } else {
                            quote!(#name)
                        };
                        if types::is_mutable_reference(&field.ty) {
                            return self.fail(def, Reason::Uncopyable("holds a `&mut`".to_owned()));
                        }
                        self.owned(value, &spelt.inside(def, &generics, &field.ty), direction)
                    },
                ));
                let pattern = if reads_accessors {
                    quote!(#whole)
                } else {
                    quote!(#from #(::#variant)* { #(#members: #names,)* .. })
                };
                let constructor = accessors::constructor();
                match calls_constructor {
                    true => quote!(#pattern => #to::#constructor(#(#parts),*),),
                    false => quote!(#pattern => #to #(::#variant)* { #(#members: #parts),* },),
                }
            });
        let arms = TokenStream::from_iter(arms);
        self.open.pop();
        quote!(match #value { #arms #[allow(unreachable_patterns)] _ => ::core::unreachable!() })
    }

    /// A real type that is in the way counts against the copy that holds it.
    fn fail(&mut self, def: DefId, reason: Reason) -> TokenStream {
        let holder = self
            .open
            .iter()
            .rfind(|it| self.copies.has(&Node::Item(**it)));
        self.failures.push(
            match holder.filter(|_| !self.copies.has(&Node::Item(def))) {
                Some(holder) => (
                    Node::Item(*holder),
                    Reason::Uncopyable(format!(
                        "holds a `{}`, which cannot be cloned unnoticed",
                        def.data().name
                    )),
                ),
                None => (Node::Item(def), reason),
            },
        );
        quote!()
    }
}

fn standard_path(name: &str) -> TokenStream {
    let module = match name {
        "Vec" => "vec",
        "Box" => "boxed",
        "Rc" => "rc",
        "Arc" => "sync",
        _ => "collections",
    };
    let (module, name) = (format_ident!("{module}"), format_ident!("{name}"));
    let hole = matches!(&*name.to_string(), "Vec" | "VecDeque").then(|| quote!(::<_>));
    quote!(::std::#module::#name #hole)
}
