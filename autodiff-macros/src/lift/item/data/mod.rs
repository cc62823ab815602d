//! The twin of a struct or an enum, and what carries its values between worlds.

mod carry;
mod needs;
mod restore;

use super::members::forwarder;
use crate::front::model::{self, Function, Other, named};
use crate::lift::definitions;
use crate::lift::naming;
use crate::lift::spelling::{has_word, names_engine};
use crate::lift::types::Context;
use crate::{builtins, syntax};
use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, format_ident, quote};
use std::collections::HashSet;
use syn::visit::Visit;
use syn::visit_mut::VisitMut;
use syn::{Attribute, Fields, Generics, Member, Visibility};

/// A struct or an enum, seen alike: a struct has one variant, without a name.
struct Data<'a> {
    context: Context,
    attrs: &'a [Attribute],
    /// The standard derives.
    derives: Vec<String>,
    vis: &'a Visibility,
    name: &'a Ident,
    twin: Ident,
    generics: &'a Generics,
    is_enum: bool,
    variants: Vec<Variant<'a>>,
}

struct Variant<'a> {
    syntax: Option<&'a syn::Variant>,
    style: &'a Fields,
    fields: Vec<Field<'a>>,
}

struct Field<'a> {
    syntax: &'a syn::Field,
    member: Member,
    passive: bool,
}

pub fn twin(context: &Context, other: &Other) -> TokenStream {
    let (attrs, vis, name, generics) = match &other.syntax {
        syn::Item::Struct(it) => (&it.attrs, &it.vis, &it.ident, &it.generics),
        syn::Item::Enum(it) => (&it.attrs, &it.vis, &it.ident, &it.generics),
        _ => return TokenStream::new(),
    };
    let mut derives = all_derives(context, attrs, name);
    if definitions::derives_error(&derives) {
        return TokenStream::new();
    }
    derives.retain(|it| syntax::is_standard_derive(it));
    derives.sort();
    derives.dedup();
    let variants = model::variants(&other.syntax).into_iter().enumerate();
    let variants = variants.map(|(at, (syntax, style))| {
        let fields = style.iter().zip(style.members()).enumerate();
        let fields = fields.map(|(index, (syntax, member))| Field {
            syntax,
            member,
            passive: other.passive_fields.contains(&(at, index)),
        });
        Variant {
            syntax,
            style,
            fields: fields.collect(),
        }
    });
    let mut context = context.with_generics(generics);
    let (_, arguments, _) = generics.split_for_impl();
    context.self_ty = Some(syn::parse_quote!(#name #arguments));
    let is_enum = matches!(other.syntax, syn::Item::Enum(_));
    let data = Data {
        context,
        attrs,
        derives,
        vis,
        name,
        twin: naming::twin_name(name),
        generics,
        is_enum,
        variants: variants.collect(),
    };

    let (quiet, definition, carrying) = (syntax::quiet(), data.definition(), data.carrying());
    let (unmarked, debug, casting) = (data.unmarked_methods(), data.debug(), data.casting());
    let restoring = data.restoring();
    quote! {
        #[doc(hidden)] #quiet #definition
        #quiet const _: () = { #carrying #restoring #debug #casting #unmarked };
    }
}

impl Variant<'_> {
    /// The variant's path under `owner`, with `part` for each field.
    fn spelt(
        &self,
        owner: &Ident,
        part: impl Fn(usize, &Field) -> TokenStream,
        rest: TokenStream,
    ) -> TokenStream {
        let fields = self.fields.iter().enumerate().map(|(index, field)| {
            let (member, part) = (&field.member, part(index, field));
            quote!(#member: #part,)
        });
        let name = self.syntax.iter().map(|it| &it.ident);
        quote!(#owner #(::#name)* { #(#fields)* #rest })
    }

    /// A pattern that binds the fields to `prefix0`, `prefix1` and so on.
    fn pattern(&self, owner: &Ident, prefix: &str) -> TokenStream {
        let part = |index, _: &Field| binding(prefix, index).into_token_stream();
        self.spelt(owner, part, quote!(..))
    }
}

fn binding(prefix: &str, index: usize) -> Ident {
    format_ident!("__{prefix}{index}")
}

impl Data<'_> {
    fn all_fields(&self) -> impl Iterator<Item = &Field<'_>> {
        self.variants.iter().flat_map(|variant| &variant.fields)
    }

    fn has_fields(&self) -> bool {
        self.all_fields().next().is_some()
    }

    fn type_params(&self) -> Vec<&Ident> {
        self.generics.type_params().map(|it| &it.ident).collect()
    }

    fn lifetimes(&self) -> Vec<&syn::Lifetime> {
        self.generics.lifetimes().map(|it| &it.lifetime).collect()
    }

    fn definition(&self) -> TokenStream {
        let ((private, engine), vis, twin) = (self.context.runtime(), self.vis, &self.twin);
        let mut generics = self.context.generics_with_engine(self.generics);
        let anchor = self.anchor();
        for bound in anchor.into_iter().flat_map(|field| self.outlives(field)) {
            generics.make_where_clause().predicates.push(bound);
        }
        let bounds = &generics.where_clause;
        let mut bodies = self.variants.iter().map(|it| self.fields(it, anchor));
        let is_derived = |name: &&String| *name != "Debug" && !self.asks_original(name);
        let derives = self.derives.iter().filter(is_derived);
        let derives = derives.map(|name| format_ident!("{name}"));
        let definition = if self.is_enum {
            let variants = self.variants.iter().filter_map(|variant| variant.syntax);
            let variants = variants.zip(bodies).map(|(variant, body)| {
                let (name, attrs) = (&variant.ident, named(&variant.attrs, "default"));
                let kept = variant.discriminant.iter().filter(|_| self.has_fields());
                let discriminant = kept.map(|(_, value)| self.context.constant_expr(value));
                quote!(#(#attrs)* #name #body #(= #discriminant)*,)
            });
            let never = (!self.has_fields()).then(
                || quote!(__Engine(::core::convert::Infallible, #private::PhantomData<#engine>)),
            );
            quote!(enum #twin #generics #bounds { #(#variants)* #never })
        } else {
            match (self.variants[0].style, bodies.next()) {
                _ if !self.has_fields() => {
                    quote!(struct #twin #generics #bounds { __engine: #private::PhantomData<#engine> })
                }
                (Fields::Named(_), body) => quote!(struct #twin #generics #bounds #body),
                (_, body) => quote!(struct #twin #generics #body #bounds;),
            }
        };
        // Unsafe code may rely on the order of a struct's fields, and a hash on the discriminant's type.
        let is_kept = |word: &String| match self.is_enum {
            true => self.has_fields() && builtins::is_primitive(word),
            false => word == "C",
        };
        let kept = attribute_words(self.attrs, "repr").find(is_kept);
        let layout = kept.iter().map(|word| format_ident!("{word}"));
        quote!(#[derive(#(#derives),*)] #(#[repr(#layout)])* #vis #definition)
    }

    /// The field whose type must mention the engine for form's sake, if no float does.
    fn anchor(&self) -> Option<&syn::Field> {
        let is_lifted = |field: &Field| {
            let ty = &field.syntax.ty;
            !field.passive
                && has_word(self.context.ty(ty), "Real")
                && syntax::mentions(ty, builtins::is_float)
        };
        if self.all_fields().any(is_lifted) {
            return None;
        }
        // A projection makes its lifetimes invariant.
        let fields = || self.all_fields().map(|field| field.syntax);
        let owned = fields().find(|field| !self.context.borrows(&field.ty));
        owned.or(fields().next())
    }

    /// The bounds such as `T: 'a` that a field's references imply, and no longer do once anchored.
    fn outlives(&self, field: &syn::Field) -> Vec<syn::WherePredicate> {
        struct References<'a>(Vec<&'a syn::TypeReference>);
        impl<'a> Visit<'a> for References<'a> {
            fn visit_type_reference(&mut self, reference: &'a syn::TypeReference) {
                self.0.push(reference);
                self.visit_type(&reference.elem);
            }
        }
        let mut references = References(Vec::new());
        references.visit_type(&field.ty);
        let mut bounds = Vec::new();
        for reference in references.0 {
            if let Some(lifetime) = &reference.lifetime
                && self.lifetimes().contains(&lifetime)
                && !self.context.borrows(&reference.elem)
            {
                let params = self.type_params().into_iter();
                let mentioned = params.filter(|it| has_word(&reference.elem, &it.to_string()));
                bounds.extend(mentioned.map(|param| syn::parse_quote!(#param: #lifetime)));
            }
        }
        bounds
    }

    /// The same type, spelt with the engine: behind a reference if it has one, which stays covariant.
    fn anchored(&self, ty: TokenStream) -> TokenStream {
        struct Anchor<'a>(&'a Context, bool);
        impl VisitMut for Anchor<'_> {
            fn visit_type_reference_mut(&mut self, reference: &mut syn::TypeReference) {
                let ((private, engine), target) = (self.0.runtime(), &reference.elem);
                if self.0.borrows(target) || has_word(target, "dyn") {
                    self.1 |= has_word(target, "dyn") && names_engine(target);
                    return self.visit_type_mut(&mut reference.elem);
                }
                *reference.elem = syn::parse_quote!(#private::Anchored<#target, #engine>);
                self.1 = true;
            }
        }
        let (private, engine) = self.context.runtime();
        let mut anchor = Anchor(&self.context, false);
        let mut inner: Option<syn::Type> = syn::parse2(ty.clone()).ok();
        inner.iter_mut().for_each(|ty| anchor.visit_type_mut(ty));
        match anchor.1 {
            true => quote!(#inner),
            false => quote!(#private::Anchored<#ty, #engine>),
        }
    }

    fn fields(&self, variant: &Variant, anchor: Option<&syn::Field>) -> TokenStream {
        let fields = variant.fields.iter().map(|field| {
            let syntax = field.syntax;
            let (vis, ident, colon_token) = (&syntax.vis, &syntax.ident, syntax.colon_token);
            let mut ty = match field.passive {
                true => self.context.plain(&syntax.ty),
                false => self.context.ty(&syntax.ty).into_token_stream(),
            };
            if anchor.is_some_and(|it| std::ptr::eq(it, syntax)) {
                ty = self.anchored(ty);
            }
            quote!(#vis #ident #colon_token #ty)
        });
        match variant.style {
            Fields::Named(_) => quote!({ #(#fields),* }),
            Fields::Unnamed(_) => quote!((#(#fields),*)),
            Fields::Unit => quote!(),
        }
    }

    /// `impl<..> #what Twin<..> where .. { #members }`, with `bound` on each type parameter.
    fn twin_impl(
        &self,
        what: TokenStream,
        bound: Option<TokenStream>,
        members: TokenStream,
    ) -> TokenStream {
        let mut generics = self.context.generics_with_engine(self.generics);
        for param in generics.type_params_mut().skip(1) {
            let bound = bound.clone().map(syn::TypeParamBound::Verbatim);
            param.bounds.extend(bound);
        }
        let ((params, arguments, bounds), twin) = (generics.split_for_impl(), &self.twin);
        quote!(impl #params #what #twin #arguments #bounds { #members })
    }

    /// The derive would print the twin's name.
    fn debug(&self) -> Option<TokenStream> {
        if !self.derives.iter().any(|name| name == "Debug") {
            return None;
        }
        let arms = self.variants.iter().map(|variant| {
            let name = variant.syntax.map_or(self.name, |it| &it.ident).to_string();
            let fields = variant.fields.iter().enumerate().map(|(index, field)| {
                let value = binding("a", index);
                let label = field.syntax.ident.iter().map(ToString::to_string);
                quote!(builder.field(#(#label,)* &#value);)
            });
            let start = if matches!(variant.style, Fields::Named(_)) { quote!(debug_struct) } else { quote!(debug_tuple) };
            let pattern = variant.pattern(&self.twin, "a");
            quote!(#pattern => { let mut builder = formatter.#start(#name); #(#fields)* builder.finish() })
        });
        let method = quote! {
            fn fmt(&self, formatter: &mut ::core::fmt::Formatter<'_>) -> ::core::fmt::Result {
                match self { #(#arms)* _ => ::core::unreachable!() }
            }
        };
        let debug = quote!(::core::fmt::Debug);
        Some(self.twin_impl(quote!(#debug for), Some(debug), method))
    }

    /// The twin of such an enum has one more variant, and none of its discriminants.
    fn is_fieldless_enum(&self) -> bool {
        self.is_enum && !self.has_fields() && self.generics.params.is_empty()
    }

    /// Whether this derive reads discriminants, so that the twin must ask the original.
    fn asks_original(&self, derive: &str) -> bool {
        let mut variants = self.variants.iter().filter_map(|variant| variant.syntax);
        self.is_fieldless_enum()
            && match derive {
                "Hash" => true,
                "Ord" | "PartialOrd" => variants.any(|it| it.discriminant.is_some()),
                _ => false,
            }
    }

    /// An enum without fields is cast, ordered and hashed by its original's discriminants.
    fn casting(&self) -> Option<TokenStream> {
        let ((private, engine), name) = (self.context.runtime(), self.name);
        if !self.is_fieldless_enum() {
            return None;
        }
        let plain = |twin| quote!(<#name as #private::Convert<#private::At<#engine>, #private::Bare>>::convert(#twin, &#private::values()));
        let [own, other, moved] = [quote!(self), quote!(other), quote!(&self)].map(plain);
        let members = quote!(type Plain = #name; fn plain(self) -> #name { #moved });
        let mut tokens = self.twin_impl(quote!(#private::Fieldless for), None, members);
        for derive in self.derives.iter().filter(|it| self.asks_original(it)) {
            let (what, method) = match derive.as_str() {
                "Hash" => (
                    quote!(::core::hash::Hash),
                    quote!(fn hash<__H: ::core::hash::Hasher>(&self, state: &mut __H) { ::core::hash::Hash::hash(&#own, state) }),
                ),
                "Ord" => (
                    quote!(::core::cmp::Ord),
                    quote!(fn cmp(&self, other: &Self) -> ::core::cmp::Ordering { ::core::cmp::Ord::cmp(&#own, &#other) }),
                ),
                _ => (
                    quote!(::core::cmp::PartialOrd),
                    quote!(fn partial_cmp(&self, other: &Self) -> ::core::option::Option<::core::cmp::Ordering> { ::core::cmp::PartialOrd::partial_cmp(&#own, &#other) }),
                ),
            };
            tokens.extend(self.twin_impl(quote!(#what for), None, method));
        }
        Some(tokens)
    }

    /// Gives the twin the methods of unmarked `impl` blocks, for passive values. A method that
    /// cannot be forwarded still gets its name, or a trait's method of that name would run in silence.
    fn unmarked_methods(&self) -> Option<TokenStream> {
        let (scope, name, private) = (&self.context.scope, self.name, &self.context.private);
        let mut members = TokenStream::new();
        let (mut methods, mut seen) = (scope.unmarked_methods(name), HashSet::new());
        methods.retain(|(method, _)| seen.insert(method.clone()));
        for (method, header) in methods {
            let function = header.map(|it| Function::new(Vec::new(), it.vis, it.sig, None));
            let forwarder = function.and_then(|it| forwarder(&self.context, &it, false));
            let stub =
                || quote!(pub fn #method(self, _: #private::ThisMethodNeedsAutodiffOnItsImpl) {});
            members.extend(forwarder.unwrap_or_else(stub));
        }
        (!members.is_empty()).then(|| self.twin_impl(quote!(), None, members))
    }
}

/// One that is written above the attribute is seen only in the source file.
fn all_derives(context: &Context, attrs: &[Attribute], name: &Ident) -> Vec<String> {
    let own = context.scope.id.type_at(name).def();
    let read = own.iter().flat_map(|it| it.data().derives.clone());
    attribute_words(attrs, "derive").chain(read).collect()
}

/// The words of the attributes of this name.
fn attribute_words(attrs: &[Attribute], name: &str) -> impl Iterator<Item = String> {
    named(attrs, name).flat_map(|it| syntax::words(it.to_token_stream()))
}
