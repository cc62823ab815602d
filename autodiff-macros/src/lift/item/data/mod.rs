//! The twin of a struct or an enum, and what carries its values between worlds.

mod carry;
mod needs;
mod restore;

use super::members::forwarder;
use crate::builtins;
use crate::front::model::{Function, Other, Place};
use crate::lift::definitions::{self, Namespace};
use crate::lift::naming;
use crate::lift::types::Context;
use crate::syntax;
use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, format_ident, quote};
use syn::visit::Visit;
use syn::visit_mut::VisitMut;
use syn::{Attribute, Fields, Generics, Member, Visibility};

/// A struct or an enum, seen alike: a struct has one variant, without a name.
struct Data<'a> {
    context: Context,
    attrs: &'a [Attribute],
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
    let (attrs, vis, name, generics, variants) = match &other.syntax {
        syn::Item::Struct(it) => (
            &it.attrs,
            &it.vis,
            &it.ident,
            &it.generics,
            vec![(None, &it.fields)],
        ),
        syn::Item::Enum(it) => (
            &it.attrs,
            &it.vis,
            &it.ident,
            &it.generics,
            it.variants
                .iter()
                .map(|it| (Some(it), &it.fields))
                .collect(),
        ),
        _ => return TokenStream::new(),
    };
    if definitions::derives_error(&all_derives(context, attrs, name)) {
        return TokenStream::new();
    }
    let variants =
        variants
            .into_iter()
            .enumerate()
            .map(|(variant, (syntax, style))| {
                let fields = style.iter().zip(style.members()).enumerate().map(
                    |(index, (syntax, member))| Field {
                        syntax,
                        member,
                        passive: other.passive_fields.contains(&(variant, index)),
                    },
                );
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
        vis,
        name,
        twin: naming::twin_name(name),
        generics,
        is_enum,
        variants: variants.collect(),
    };

    let (quiet, derives) = (syntax::quiet(), data.derives());
    let (definition, carrying, unmarked) = (
        data.definition(&derives),
        data.carrying(),
        data.unmarked_methods(),
    );
    let (debug, casting) = (
        derives
            .iter()
            .any(|name| name == "Debug")
            .then(|| data.debug()),
        data.casting(),
    );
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
        self.spelt(
            owner,
            |index, _| format_ident!("__{prefix}{index}").into_token_stream(),
            quote!(..),
        )
    }
}

impl Data<'_> {
    fn has_fields(&self) -> bool {
        self.variants
            .iter()
            .any(|variant| !variant.fields.is_empty())
    }

    /// The standard derives.
    fn derives(&self) -> Vec<String> {
        let mut derives = all_derives(&self.context, self.attrs, self.name);
        derives.retain(|it| syntax::is_standard_derive(it));
        derives.sort();
        derives.dedup();
        derives
    }

    fn definition(&self, derives: &[String]) -> TokenStream {
        let Data {
            context: Context {
                private, engine, ..
            },
            vis,
            twin,
            ..
        } = self;
        let (mut generics, anchor) = (
            self.context.generics_with_engine(self.generics),
            self.anchor(),
        );
        if let Some((variant, index)) = anchor {
            for bound in self.outlives(&self.variants[variant].fields[index]) {
                generics.make_where_clause().predicates.push(bound);
            }
        }
        let bounds = &generics.where_clause;
        let mut bodies = self.variants.iter().enumerate().map(|(at, variant)| {
            self.fields(
                variant,
                anchor.filter(|(it, _)| *it == at).map(|(_, it)| it),
            )
        });
        let is_derived = |name: &&String| *name != "Debug" && !self.asks_original(name);
        let derives = derives
            .iter()
            .filter(is_derived)
            .map(|name| format_ident!("{name}"));
        let definition = if self.is_enum {
            let variants = self
                .variants
                .iter()
                .filter_map(|variant| variant.syntax)
                .zip(bodies)
                .map(|(variant, body)| {
                    let attrs = variant
                        .attrs
                        .iter()
                        .filter(|attr| attr.path().is_ident("default"));
                    let name = &variant.ident;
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
        let kept = self
            .representation()
            .find(is_kept)
            .map(|word| format_ident!("{word}"));
        let layout = kept.map(|word| quote!(#[repr(#word)]));
        quote!(#[derive(#(#derives),*)] #layout #vis #definition)
    }

    /// The field whose type must mention the engine for form's sake, if no float does.
    fn anchor(&self) -> Option<(usize, usize)> {
        let mut fields = self.variants.iter().enumerate().flat_map(|(at, it)| {
            it.fields
                .iter()
                .enumerate()
                .map(move |(index, field)| ((at, index), field))
        });
        let is_lifted = |field: &Field| {
            !field.passive
                && syntax::mentions(self.context.ty(&field.syntax.ty), |word| word == "Real")
        };
        if fields.clone().any(|(_, field)| {
            is_lifted(field) && syntax::mentions(&field.syntax.ty, builtins::is_float)
        }) {
            return None;
        }
        // A projection makes its lifetimes invariant.
        fields
            .clone()
            .find(|(_, field)| !self.context.borrows(&field.syntax.ty))
            .or(fields.next())
            .map(|(at, _)| at)
    }

    /// The bounds such as `T: 'a` that a field's references imply, and no longer do once anchored.
    fn outlives(&self, field: &Field) -> Vec<syn::WherePredicate> {
        struct References<'a>(Vec<&'a syn::TypeReference>);
        impl<'a> Visit<'a> for References<'a> {
            fn visit_type_reference(&mut self, reference: &'a syn::TypeReference) {
                self.0.push(reference);
                self.visit_type(&reference.elem);
            }
        }
        let mut references = References(Vec::new());
        references.visit_type(&field.syntax.ty);
        let bounds = references.0.into_iter().filter_map(|it| {
            let lifetime = it.lifetime.as_ref()?;
            let is_own = self
                .generics
                .lifetimes()
                .any(|param| param.lifetime == *lifetime);
            let is_anchored = is_own && !self.context.borrows(&it.elem);
            let params = self.generics.type_params().map(|param| &param.ident);
            let named = params.filter(move |param| {
                is_anchored && syntax::mentions(&it.elem, |word| *param == word)
            });
            Some(named.map(move |param| syn::parse_quote!(#param: #lifetime)))
        });
        bounds.flatten().collect()
    }

    /// The same type, spelt with the engine: behind a reference if it has one, which stays covariant.
    fn anchored(&self, ty: TokenStream) -> TokenStream {
        struct Anchor<'a>(&'a Context, bool);
        impl VisitMut for Anchor<'_> {
            fn visit_type_reference_mut(&mut self, reference: &mut syn::TypeReference) {
                let (
                    Context {
                        private, engine, ..
                    },
                    target,
                ) = (self.0, &reference.elem);
                if self.0.borrows(target) || syntax::mentions(target, |word| word == "dyn") {
                    self.1 |= syntax::mentions(target, |word| word == "dyn")
                        && syntax::mentions(target, |word| word == "__E");
                    return self.visit_type_mut(&mut reference.elem);
                }
                *reference.elem = syn::parse_quote!(#private::Anchored<#target, #engine>);
                self.1 = true;
            }
        }
        let (
            Context {
                private, engine, ..
            },
            mut anchor,
        ) = (&self.context, Anchor(&self.context, false));
        let mut inner: Option<syn::Type> = syn::parse2(ty.clone()).ok();
        inner.iter_mut().for_each(|ty| anchor.visit_type_mut(ty));
        match anchor.1 {
            true => quote!(#inner),
            false => quote!(#private::Anchored<#ty, #engine>),
        }
    }

    fn fields(&self, variant: &Variant, anchor: Option<usize>) -> TokenStream {
        let fields = variant.fields.iter().enumerate().map(|(index, field)| {
            let syn::Field {
                vis,
                ident,
                colon_token,
                ty,
                ..
            } = field.syntax;
            let mut ty = if field.passive {
                self.context.plain(ty)
            } else {
                self.context.ty(ty).into_token_stream()
            };
            if anchor == Some(index) {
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
            param
                .bounds
                .extend(bound.clone().map(syn::TypeParamBound::Verbatim));
        }
        let ((params, arguments, bounds), twin) = (generics.split_for_impl(), &self.twin);
        quote!(impl #params #what #twin #arguments #bounds { #members })
    }

    /// The derive would print the twin's name.
    fn debug(&self) -> TokenStream {
        let arms = self.variants.iter().map(|variant| {
            let name = variant.syntax.map_or(self.name, |it| &it.ident).to_string();
            let fields = variant.fields.iter().enumerate().map(|(index, field)| {
                let value = format_ident!("__a{index}");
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
        self.twin_impl(
            quote!(::core::fmt::Debug for),
            Some(quote!(::core::fmt::Debug)),
            method,
        )
    }

    /// The words of its `repr` attributes.
    fn representation(&self) -> impl Iterator<Item = String> {
        let attrs = self
            .attrs
            .iter()
            .filter(|attr| attr.path().is_ident("repr"));
        attrs.flat_map(|attr| syntax::words(attr.to_token_stream()))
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
        let Data {
            context: Context {
                private, engine, ..
            },
            name,
            ..
        } = self;
        if !self.is_fieldless_enum() {
            return None;
        }
        let plain = |twin| quote!(<#name as #private::Convert<#private::At<#engine>, #private::Bare>>::convert(#twin, &#private::values()));
        let (own, other, moved) = (
            plain(quote!(self)),
            plain(quote!(other)),
            plain(quote!(&self)),
        );
        let mut tokens = self.twin_impl(
            quote!(#private::Fieldless for),
            None,
            quote!(type Plain = #name; fn plain(self) -> #name { #moved }),
        );
        for derive in self.derives().iter().filter(|it| self.asks_original(it)) {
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
        let mut seen = std::collections::HashSet::new();
        for (method, header) in scope
            .unmarked_methods(name)
            .into_iter()
            .filter(|(method, _)| seen.insert(method.clone()))
        {
            let function = header.map(|syn::ImplItemFn { vis, sig, .. }| Function {
                attrs: Vec::new(),
                vis,
                sig,
                body: None,
                marked: false,
                passive_params: Vec::new(),
                place: Place::default(),
            });
            members.extend(function.and_then(|function| forwarder(&self.context, &function, false)).unwrap_or_else(|| {

                quote!(pub fn #method(self, _: #private::ThisMethodNeedsAutodiffOnItsImpl) {})
            }));
        }
        (!members.is_empty()).then(|| self.twin_impl(quote!(), None, members))
    }
}

/// One that is written above the attribute is seen only in the source file.
fn all_derives(context: &Context, attrs: &[Attribute], name: &Ident) -> Vec<String> {
    let own = context
        .scope
        .id
        .resolve(&name.into(), Namespace::Types)
        .target
        .def();
    let written = attrs
        .iter()
        .filter(|it| it.path().is_ident("derive"))
        .flat_map(|it| syntax::words(it.to_token_stream()));
    written
        .chain(own.iter().flat_map(|it| it.data().derives.clone()))
        .collect()
}
