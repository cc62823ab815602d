//! Implements the runtime's `Shape` and `Convert` for a marked type, field by field.

use super::needs::needs;
use super::{Data, Field, Variant};
use crate::lift::types::Context;
use crate::syntax;
use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, format_ident, quote};
use syn::{GenericParam, Generics, Type};

/// The plain type or one of its twins, inside an `impl` that may name several.
struct Side {
    world: TokenStream,
    name: Ident,
    ty: TokenStream,
    /// The parameters that it adds to the `impl`, and their bounds.
    params: TokenStream,
    bounds: TokenStream,
}

impl Data<'_> {
    pub(super) fn carrying(&self) -> TokenStream {
        let (plain, first, second) = (
            self.plain_side(),
            self.twin_side("__E"),
            self.twin_side("__F"),
        );
        let (mut tokens, private) = (self.links(), &self.context.private);
        tokens.extend(self.twin_impl(quote!(#private::Native for), None, quote!()));
        tokens.extend([self.shape(&plain), self.shape(&first)]);
        tokens.extend([
            self.convert(&plain, &plain),
            self.convert(&plain, &first),
            self.convert(&first, &plain),
            self.convert(&first, &second),
        ]);
        tokens
    }

    /// The bounds under which the fields can be carried, in the world whose types `spell` gives.
    fn needed_bounds(&self, spell: impl Fn(&Type) -> Type) -> TokenStream {
        let fields = self.variants.iter().flat_map(|variant| &variant.fields);
        let carried = fields.filter(|it| {
            self.context.mentions_type_param(&it.syntax.ty) && self.form(it).is_some()
        });
        let each = needs(&self.context, carried.map(|it| &it.syntax.ty))
            .into_iter()
            .map(|(ty, bound)| {
                let ty = spell(&self.context.plain_ty(&ty));
                quote!(#ty: #bound,)
            });
        each.collect()
    }

    fn plain_side(&self) -> Side {
        let Context {
            private, self_ty, ..
        } = &self.context;
        let params = self.generics.type_params().map(|param| &param.ident);
        let needed = self.needed_bounds(Type::clone);
        Side {
            world: quote!(#private::Bare),
            name: self.name.clone(),
            ty: quote!(#self_ty),
            params: quote!(),
            bounds: quote!(#(#params: #private::Shape<#private::Bare, In = #params>,)* #needed),
        }
    }

    /// The twin at `engine`. Each type parameter `T` has a counterpart there, `T__E`.
    fn twin_side(&self, engine: &str) -> Side {
        let (private, engine) = (&self.context.private, format_ident!("{engine}"));
        let world = quote!(#private::At<#engine>);
        let params = Vec::from_iter(self.generics.type_params().map(|param| &param.ident));
        let lifted = Vec::from_iter(params.iter().map(|param| format_ident!("{param}{engine}")));
        let mut context = self.context.with_engine(engine.to_token_stream());
        context.renamed.extend(
            params
                .iter()
                .zip(&lifted)
                .map(|(param, lifted)| (param.to_string(), lifted.to_token_stream())),
        );
        let mut own_bounds = context.predicates(self.generics);
        // A field `&'a T` implies `T: 'a` only where its own type heads the `impl`.
        for lifetime in self.generics.lifetimes().map(|param| &param.lifetime) {
            for (param, lifted) in params.iter().zip(&lifted) {
                let has = |field: &Field, name: String| {
                    syntax::mentions(&field.syntax.ty, |word| word == name)
                };
                let mut fields = self.variants.iter().flat_map(|variant| &variant.fields);
                if fields
                    .any(|field| has(field, lifetime.to_string()) && has(field, param.to_string()))
                {
                    own_bounds.extend([quote!(#param: #lifetime), quote!(#lifted: #lifetime)]);
                }
            }
        }
        let needed = self.needed_bounds(|ty| context.ty(ty));
        Side {
            ty: self
                .context
                .self_ty
                .as_ref()
                .map(|own| context.named_ty(own))
                .into_token_stream(),
            name: self.twin.clone(),
            params: quote!(#engine: #private::Engine, #(#lifted,)*),
            bounds: quote!(#(#params: #private::Shape<#world, In = #lifted>,)* #(#own_bounds,)* #needed),
            world,
        }
    }

    /// The type's own parameters without their defaults, and its `where` predicates.
    fn own_generics(&self) -> (TokenStream, TokenStream, TokenStream) {
        let mut generics = self.generics.clone();
        generics
            .type_params_mut()
            .for_each(|param| param.default = None);
        generics
            .const_params_mut()
            .for_each(|param| param.default = None);
        let others = generics
            .params
            .iter()
            .filter(|param| !matches!(param, GenericParam::Lifetime(_)));
        let (lifetimes, predicates) = (
            generics.lifetimes(),
            generics
                .where_clause
                .iter()
                .flat_map(|clause| &clause.predicates),
        );
        (
            quote!(#(#lifetimes,)*),
            quote!(#(#others,)*),
            quote!(#(#predicates,)*),
        )
    }

    /// The ways from the plain type to the twin and back, at the level of types.
    fn links(&self) -> TokenStream {
        let Data {
            context:
                context @ Context {
                    private,
                    engine,
                    self_ty,
                    ..
                },
            ..
        } = self;
        let (lifetimes, params, predicates) = self.own_generics();
        let side @ Side {
            ty: twin,
            params: more,
            ..
        } = &self.twin_side("__E");
        let originals = Vec::from_iter(self.generics.type_params().map(|param| &param.ident));
        let lifted = originals.iter().map(|param| format_ident!("{param}__E"));
        let (side_bounds, same_bounds) = (&side.bounds, context.predicates(self.generics));
        let same_arguments = self_ty.as_ref().map(|own| context.named_ty(own));
        // One parameter cannot meet both `Iterator<Item = f64>` and its lifted form.
        let fixes_a_type = |bound: &TokenStream| {
            ["=", "->"]
                .iter()
                .any(|sign| bound.to_string().contains(sign))
        };
        let is_contradictory = same_bounds
            .iter()
            .any(|bound| fixes_a_type(bound) && syntax::mentions(bound, |word| word == "__E"));
        let never = is_contradictory.then(|| quote!(#[cfg(any())]));
        quote! {
            impl<#lifetimes #params #more> #private::Lifted for #twin where #(#lifted: #private::Lifted<Plain = #originals>,)* #predicates #side_bounds {
                type Plain = #self_ty;
            }
            #[doc(hidden)]
            #never impl<#lifetimes #params #engine: #private::Engine> #private::Generic<#engine> for #self_ty where #predicates #(#same_bounds,)* {
                type Twin = #same_arguments;
            }
        }
    }

    /// The form of a field, or `None` if it cannot be carried.
    pub(super) fn form(&self, field: &Field) -> Option<TokenStream> {
        let ty = &field.syntax.ty;
        match field.passive {
            _ if is_phantom(field) => None,
            true => (!self.context.mentions_type_param(ty)).then(|| self.context.passive_form(ty)),
            false => self.context.form(ty),
        }
    }

    /// One statement for each field that has a form, which is named `__Form` and the field's place.
    fn each_field(
        &self,
        variant: &Variant,
        statement: impl Fn(TokenStream, Ident, Ident) -> TokenStream,
    ) -> TokenStream {
        let statements = variant
            .fields
            .iter()
            .enumerate()
            .filter_map(|(index, field)| {
                let statement = statement(
                    self.form(field)?,
                    format_ident!("__a{index}"),
                    format_ident!("__b{index}"),
                );
                Some(quote!(#statement;))
            });
        statements.collect()
    }

    /// The arms of a match on two values that run `statement` on each pair of fields.
    fn paired(
        &self,
        a: &Side,
        b: &Side,
        statement: impl Fn(TokenStream, Ident, Ident) -> TokenStream,
    ) -> TokenStream {
        let arms = self.variants.iter().map(|variant| {
            let (a, b) = (variant.pattern(&a.name, "a"), variant.pattern(&b.name, "b"));
            let statements = self.each_field(variant, &statement);
            quote!((#a, #b) => { #statements })
        });
        arms.collect()
    }

    fn shape(&self, side: &Side) -> TokenStream {
        let (
            Context {
                private, self_ty, ..
            },
            Side {
                world,
                ty,
                params: more,
                bounds,
                name,
            },
        ) = (&self.context, side);
        let (lifetimes, params, predicates) = self.own_generics();
        let walks = self.paired(
            side,
            side,
            |form, a, b| quote!(<#form as #private::Shape<#world>>::walk(#a, #b, visit)?),
        );
        let updates = self.variants.iter().map(|variant| {
            let pattern = variant.pattern(name, "a");
            let statements = self.each_field(
                variant,
                |form, a, _| quote!(<#form as #private::Shape<#world>>::update(#a, change)),
            );
            quote!(#pattern => { #statements })
        });
        let number = quote!(#private::Number<#world>);
        quote! {
            #[doc(hidden)]
            impl<#lifetimes #params #more> #private::Shape<#world> for #self_ty where #predicates #bounds {
                type In = #ty;
                #[inline]
                fn walk(value: &#ty, other: &#ty, visit: &mut impl FnMut(#number)) -> ::core::result::Result<(), #private::Mismatch> {
                    match (value, other) { #walks _ => return ::core::result::Result::Err(#private::Mismatch::Variant) }
                    ::core::result::Result::Ok(())
                }
                #[inline]
                fn update(value: &mut #ty, change: &mut impl FnMut(#number) -> #number) {
                    match value { #(#updates)* _ => {} }
                }
            }
        }
    }

    fn convert(&self, from: &Side, to: &Side) -> TokenStream {
        let Context {
            private, self_ty, ..
        } = &self.context;
        let (lifetimes, params, predicates) = self.own_generics();
        let (
            Side {
                world: a,
                ty: from_ty,
                ..
            },
            Side {
                world: b,
                ty: to_ty,
                ..
            },
        ) = (from, to);
        // Borrowed fields are copied into an arena that outlives them.
        let borrowed = Vec::from_iter(self.generics.lifetimes().map(|param| &param.lifetime));
        let (arena, generic, context) = match borrowed.is_empty() {
            true => (quote!(), quote!(__C,), quote!(__C)),
            false => (
                quote!('__arena: #(#borrowed)+*,),
                quote!(),
                quote!(&'__arena #private::Arena),
            ),
        };
        let convert = quote!(#private::Convert<#a, #b, #context>);
        let built = self.variants.iter().map(|variant| {
            let part = |index, field: &Field| match (self.form(field), format_ident!("__a{index}"))
            {
                (Some(form), value) => quote!(<#form as #convert>::convert(#value, map)),
                (None, _) if is_phantom(field) => quote!(#private::PhantomData),
                (None, _) => {
                    let what = format!(
                        "the field `{}` of `{}`",
                        field.member.to_token_stream(),
                        self.name
                    );
                    quote!(#private::cannot_cross(#what))
                }
            };
            let engine = (!self.is_enum && !self.has_fields() && to.name == self.twin)
                .then(|| quote!(__engine: #private::PhantomData));
            let (pattern, value) = (
                variant.pattern(&from.name, "a"),
                variant.spelt(&to.name, part, quote!(#engine)),
            );
            quote!(#pattern => #value,)
        });
        let merges = self.paired(
            from,
            to,
            |form, a, b| quote!(<#form as #convert>::merge(#a, #b, map)),
        );
        let cells = self.paired(
            from,
            to,
            |form, a, b| quote!(<#form as #convert>::merge_cells(#a, #b, map)),
        );
        let elements = self.generics.type_params().map(|param| &param.ident);
        let (from_params, from_bounds, to_params, to_bounds) =
            (&from.params, &from.bounds, &to.params, &to.bounds);
        let (name, span) = (
            self.name.to_string(),
            syntax::generated_at(self.name.span()),
        );
        // One error for a `Drop` that the twin lacks is enough.
        let is_lifting = from.name != self.twin && to.name == self.twin;
        let target = if is_lifting {
            syntax::located(to_ty, span)
        } else {
            quote!(Self)
        };
        let drop_check = quote!(<#private::Probe<Self>>::DROP.before_copy::<#target>(#name));
        let map = quote!(map: &impl #private::Map<#a, #b, #context>);
        quote! {
            #[doc(hidden)]
            impl<#lifetimes #arena #params #from_params #to_params #generic> #convert for #self_ty
            where #predicates #from_bounds #to_bounds #(#elements: #private::Element<#a, #b, #context>,)*
            {
                type Owned = #to_ty;
                #[inline]
                fn convert(from: &#from_ty, #map) -> #to_ty {
                    use #private::Otherwise as _;
                    #drop_check;
                    match from { #(#built)* _ => ::core::unreachable!() }
                }
                #[inline]
                fn merge(from: &#from_ty, to: &mut #to_ty, #map) {
                    match (from, &mut *to) { #merges _ => *to = <Self as #convert>::convert(from, map) }
                }
                #[inline]
                fn merge_cells(from: &#from_ty, to: &#to_ty, #map) {
                    match (from, to) { #cells _ => {} }
                }
            }
        }
    }
}

/// Its type changes with the type parameters, but its value is always the same.
fn is_phantom(field: &Field) -> bool {
    matches!(&field.syntax.ty, Type::Path(ty) if syntax::last_name(&ty.path) == "PhantomData")
}

impl Context {
    /// The lifted bounds of the type parameters, inline or not, as `where` predicates.
    pub fn predicates(&self, generics: &Generics) -> Vec<TokenStream> {
        let inline = generics.type_params().map(|param| {
            let name = &param.ident;
            (None, syn::parse_quote!(#name), &param.bounds)
        });
        let stated = generics
            .where_clause
            .iter()
            .flat_map(|clause| &clause.predicates)
            .filter_map(|predicate| match predicate {
                syn::WherePredicate::Type(it) => {
                    Some((it.lifetimes.as_ref(), it.bounded_ty.clone(), &it.bounds))
                }
                _ => None,
            });
        let predicates = inline.chain(stated).map(|(binder, ty, bounds)| {
            let is_relaxed = |bound: &&syn::TypeParamBound| matches!(bound, syn::TypeParamBound::Trait(it) if it.maybe.is_some());
            let (ty, bounds) = (self.ty(&ty), bounds.iter().filter(|bound| !is_relaxed(bound)).map(|bound| self.bound(bound)));
            quote!(#binder #ty: #(#bounds)+*)
        });
        predicates.collect()
    }
}
