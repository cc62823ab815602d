//! Implements the runtime's `Shape` and `Convert` for a marked type, field by field.

use super::needs::needs;
use super::{Data, Field, Variant, binding};
use crate::lift::spelling::{has_word, names_engine};
use crate::syntax;
use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, format_ident, quote};
use syn::{GenericParam, Type};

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
        let plain = self.plain_side();
        let (first, second) = (self.twin_side("__E"), self.twin_side("__F"));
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
        let is_carried = |it: &&Field| {
            self.context.mentions_type_param(&it.syntax.ty) && self.form(it).is_some()
        };
        let types = self.all_fields().filter(is_carried).map(|it| &it.syntax.ty);
        let each = needs(&self.context, types).into_iter().map(|(ty, bound)| {
            let ty = spell(&self.context.plain_ty(&ty));
            quote!(#ty: #bound,)
        });
        each.collect()
    }

    fn plain_side(&self) -> Side {
        let (private, self_ty) = (&self.context.private, &self.context.self_ty);
        let params = self.type_params();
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
        let params = self.type_params();
        let lifted = Vec::from_iter(params.iter().map(|param| format_ident!("{param}{engine}")));
        let mut context = self.context.with_engine(engine.to_token_stream());
        for (param, lifted) in params.iter().zip(&lifted) {
            context.renamed.insert(param.to_string(), quote!(#lifted));
        }
        let mut own_bounds = context.predicates(self.generics, |_| true);
        // A field `&'a T` implies `T: 'a` only where its own type heads the `impl`.
        for lifetime in self.lifetimes() {
            for (param, lifted) in params.iter().zip(&lifted) {
                let names = [lifetime.to_string(), param.to_string()];
                let has_both = |it: &Field| names.iter().all(|name| has_word(&it.syntax.ty, name));
                if self.all_fields().any(has_both) {
                    own_bounds.extend([quote!(#param: #lifetime), quote!(#lifted: #lifetime)]);
                }
            }
        }
        let needed = self.needed_bounds(|ty| context.ty(ty));
        let ty = context.self_ty.as_ref().map(|own| context.named_ty(own));
        Side {
            ty: quote!(#ty),
            name: self.twin.clone(),
            params: quote!(#engine: #private::Engine, #(#lifted,)*),
            bounds: quote!(#(#params: #private::Shape<#world, In = #lifted>,)* #(#own_bounds,)* #needed),
            world,
        }
    }

    /// The type's own parameters without their defaults, and its `where` predicates.
    fn own_generics(&self) -> (TokenStream, TokenStream, TokenStream) {
        let (mut lifetimes, mut others) = (TokenStream::new(), TokenStream::new());
        for mut param in self.generics.params.iter().cloned() {
            match &mut param {
                GenericParam::Type(it) => it.default = None,
                GenericParam::Const(it) => it.default = None,
                GenericParam::Lifetime(it) => {
                    lifetimes.extend(quote!(#it,));
                    continue;
                }
            }
            others.extend(quote!(#param,));
        }
        let clause = self.generics.where_clause.iter();
        let predicates = clause.flat_map(|clause| &clause.predicates);
        (lifetimes, others, quote!(#(#predicates,)*))
    }

    /// The ways from the plain type to the twin and back, at the level of types.
    fn links(&self) -> TokenStream {
        let (context, self_ty) = (&self.context, &self.context.self_ty);
        let (private, engine) = context.runtime();
        let (lifetimes, params, predicates) = self.own_generics();
        let (side, originals) = (self.twin_side("__E"), self.type_params());
        let (twin, more, side_bounds) = (&side.ty, &side.params, &side.bounds);
        let lifted = originals.iter().map(|param| format_ident!("{param}__E"));
        let same_bounds = context.predicates(self.generics, |_| true);
        let same_arguments = self_ty.as_ref().map(|own| context.named_ty(own));
        // One parameter cannot meet both `Iterator<Item = f64>` and its lifted form.
        let fixes_a_type = |bound: &str| bound.contains('=') || bound.contains("->");
        let contradicts = |it: &TokenStream| fixes_a_type(&it.to_string()) && names_engine(it);
        let is_impossible = same_bounds.iter().any(contradicts);
        let never = is_impossible.then(|| quote!(#[cfg(any())]));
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

    /// The arms of a match that binds each variant as `pattern` says. They run `statement` for each
    /// field that has a form, which is given with the field's bindings `a` and `b`.
    fn arms(
        &self,
        pattern: impl Fn(&Variant) -> TokenStream,
        statement: impl Fn(TokenStream, Ident, Ident) -> TokenStream,
    ) -> TokenStream {
        let arms = self.variants.iter().map(|variant| {
            let fields = variant.fields.iter().enumerate();
            let statements = fields.filter_map(|(index, field)| {
                let (a, b) = (binding("a", index), binding("b", index));
                Some(statement(self.form(field)?, a, b))
            });
            let pattern = pattern(variant);
            quote!(#pattern => { #(#statements;)* })
        });
        arms.collect()
    }

    fn shape(&self, side: &Side) -> TokenStream {
        let (private, self_ty) = (&self.context.private, &self.context.self_ty);
        let (world, ty, more, bounds) = (&side.world, &side.ty, &side.params, &side.bounds);
        let (lifetimes, params, predicates) = self.own_generics();
        let shape = quote!(#private::Shape<#world>);
        let walk = |form, a, b| quote!(<#form as #shape>::walk(#a, #b, visit)?);
        let walks = self.arms(pair(side, side), walk);
        let update = |form, a, _| quote!(<#form as #shape>::update(#a, change));
        let updates = self.arms(|variant| variant.pattern(&side.name, "a"), update);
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
                    match value { #updates _ => {} }
                }
            }
        }
    }

    fn convert(&self, from: &Side, to: &Side) -> TokenStream {
        let (private, self_ty) = (&self.context.private, &self.context.self_ty);
        let (lifetimes, params, predicates) = self.own_generics();
        let (a, from_ty, b, to_ty) = (&from.world, &from.ty, &to.world, &to.ty);
        // Borrowed fields are copied into an arena that outlives them.
        let borrowed = self.lifetimes();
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
            let part = |index, field: &Field| match (self.form(field), binding("a", index)) {
                (Some(form), value) => quote!(<#form as #convert>::convert(#value, map)),
                (None, _) if is_phantom(field) => quote!(#private::PhantomData),
                (None, _) => {
                    let (member, name) = (field.member.to_token_stream(), self.name);
                    let what = format!("the field `{member}` of `{name}`");
                    quote!(#private::cannot_cross(#what))
                }
            };
            let engine = (!self.is_enum && !self.has_fields() && to.name == self.twin)
                .then(|| quote!(__engine: #private::PhantomData));
            let pattern = variant.pattern(&from.name, "a");
            let value = variant.spelt(&to.name, part, quote!(#engine));
            quote!(#pattern => #value,)
        });
        let merge = |form, a, b| quote!(<#form as #convert>::merge(#a, #b, map));
        let merges = self.arms(pair(from, to), merge);
        let merge_cells = |form, a, b| quote!(<#form as #convert>::merge_cells(#a, #b, map));
        let cells = self.arms(pair(from, to), merge_cells);
        let elements = self.type_params();
        let (from_params, from_bounds, to_params, to_bounds) =
            (&from.params, &from.bounds, &to.params, &to.bounds);
        let name = self.name.to_string();
        let span = syntax::generated_at(self.name.span());
        // One error for a `Drop` that the twin lacks is enough.
        let is_lifting = from.name != self.twin && to.name == self.twin;
        let target = match is_lifting {
            true => syntax::located(to_ty, span),
            false => quote!(Self),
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

/// The pattern for one variant on both sides.
fn pair(a: &Side, b: &Side) -> impl Fn(&Variant) -> TokenStream {
    |variant| {
        let (a, b) = (variant.pattern(&a.name, "a"), variant.pattern(&b.name, "b"));
        quote!((#a, #b))
    }
}

/// Its type changes with the type parameters, but its value is always the same.
fn is_phantom(field: &Field) -> bool {
    matches!(&field.syntax.ty, Type::Path(ty) if syntax::last_name(&ty.path) == "PhantomData")
}
