//! Spells the *form* of a type: what tells the runtime how to carry its values between worlds.

use super::definitions::{Alias, Definition, Found};
use super::spelling::{bare_path, has_word, names_engine, trait_of_bound};
use super::types::{Context, Named};
use crate::front::model::types::peel;
use crate::{builtins, syntax};
use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::{GenericArgument, Path, PathArguments, Type, TypePath};

impl Context {
    /// The form of a field, an element or an active argument. `None` if it cannot be carried.
    ///
    /// A type parameter's form is its entry in `renamed`, or else itself.
    pub fn form(&self, ty: &Type) -> Option<TokenStream> {
        let private = &self.private;
        if self.is_inert(ty) && is_sized(ty) && !has_word(ty, "mut") {
            return Some(quote!(#private::Opaque<#ty, true>));
        }
        match peel(ty) {
            Type::Array(syn::TypeArray { elem, len, .. }) => {
                let (elem, len) = (self.form(elem)?, self.constant_expr(len));
                Some(quote!([#elem; #len]))
            }
            Type::Slice(slice) => self.form(&slice.elem).map(|elem| quote!([#elem])),
            Type::Tuple(tuple) => {
                let elems = tuple.elems.iter().map(|elem| self.form(elem));
                let elems = elems.collect::<Option<Vec<_>>>()?;
                Some(quote!((#(#elems,)*)))
            }
            Type::Reference(reference) => self.borrowed_form(reference),
            Type::TraitObject(object) => {
                let mut traits = object.bounds.iter().filter_map(trait_of_bound);
                let only = traits.next().filter(|_| traits.next().is_none())?;
                (self.is_marked_trait(only) && only.segments.last()?.arguments.is_none())
                    .then(|| quote!((dyn #only + '_)))
            }
            Type::Path(it) if it.qself.is_none() => self.path_form(ty, &it.path),
            _ => self.is_unchanged(ty).then(|| self.opaque_form(ty)),
        }
    }

    /// Whether lifting leaves the type as it is.
    pub fn is_unchanged(&self, ty: &Type) -> bool {
        let lifted = || self.with_engine(quote!(__E)).ty(&self.plain_ty(ty));
        !self.mentions_type_param(ty) && !names_engine(lifted())
    }

    /// The form of a type that is the same in every world.
    pub fn opaque_form(&self, ty: &Type) -> TokenStream {
        let (private, plain) = (&self.private, self.plain(ty));
        if self.mentions_type_param(ty) {
            return quote!(#private::Opaque<#plain, false>);
        }
        let (clones, cells) = (self.probe(ty, "CLONES"), self.owns_cells(ty));
        quote!(#private::Opaque<#plain, #clones, #cells>)
    }

    /// The form of a passive field. What is written to a cell must find its way back.
    pub fn passive_form(&self, ty: &Type) -> TokenStream {
        if let Type::Path(TypePath { path, .. }) = peel(ty)
            && builtins::CELLS.contains(&syntax::last_name(path))
        {
            let cell = bare_path(path);
            let contents = syntax::type_arguments(path).map(|ty| self.opaque_form(ty));
            return quote!(#cell<#(#contents),*>);
        }
        self.opaque_form(ty)
    }

    /// `Send` without `Sync` shows a cell, but not one beside an `Rc`, nor an atomic or a lock.
    fn owns_cells(&self, ty: &impl ToTokens) -> TokenStream {
        let parsed = syn::parse2(ty.to_token_stream());
        if parsed.is_ok_and(|ty| crate::analysis::owns_a_cell(self.scope.id, &ty)) {
            return quote!(true);
        }
        let (sends, syncs) = (self.probe(ty, "SENDS"), self.probe(ty, "SYNCS"));
        quote!({ (#sends) && !#syncs })
    }

    fn borrowed_form(&self, reference: &syn::TypeReference) -> Option<TokenStream> {
        let (private, ty) = (&self.private, Type::Reference(reference.clone()));
        if self.is_unchanged(&ty) {
            return Some(self.opaque_form(&ty));
        }
        // The copy is kept as `dyn Any`, so it can hold no references of its own.
        let elem = &reference.elem;
        if reference.mutability.is_some() || self.borrows(elem) || self.mentions_type_param(elem) {
            return None;
        }
        let (form, lifetime) = (self.form(elem)?, &reference.lifetime);
        Some(match lifetime {
            Some(lifetime) if lifetime.ident == "static" => quote!(#private::Static<#form>),
            _ => quote!(&#lifetime #form),
        })
    }

    /// Whether a value of this type may hold a reference that is not `'static`.
    pub fn borrows(&self, ty: &Type) -> bool {
        let text = self.plain(ty).to_string().replace("& 'static", "");
        let text = text.replace("&'static", "").replace("'static", "");
        let has_lifetimes = |name: &String| {
            let data = self.classify_name(name).traced().and_then(Found::data);
            data.is_some_and(|data| data.marked && data.generics.lifetimes > 0)
        };
        text.contains(['&', '\'']) || syntax::type_names(ty).iter().any(has_lifetimes)
    }

    fn path_form(&self, ty: &Type, path: &Path) -> Option<TokenStream> {
        let private = &self.private;
        match self.classify(path) {
            Named::Float | Named::Primitive => Some(path.to_token_stream()),
            Named::Parameter if path.segments.len() > 1 => None,
            Named::Parameter => match (self.renamed.get(&syntax::last_name(path)), &self.self_ty) {
                (Some(form), _) => Some(form.clone()),
                (None, Some(own)) if path.is_ident("Self") && own != ty => self.form(own),
                _ => Some(path.to_token_stream()),
            },
            Named::Expanded(target) => self.inside_alias().form(&target),
            Named::Twin(_, found) => {
                if let Definition::Alias(alias) = &found.definition {
                    if alias.generics.params.is_empty()
                        && let Some(target) = self.alias_target(&found)
                    {
                        return self.inside_alias().form(&target);
                    } else if self.hides_uncarried(alias, path) {
                        return None;
                    }
                }
                Some(self.with_renamed(path))
            }
            Named::Generic => self.container_form(ty, path),
            Named::Unmarked(_) if self.mentions_type_param(path) => None,
            Named::Unmarked(_) => Some(self.opaque_form(ty)),
            Named::Unknown(_) if self.mentions_type_param(path) => Some(self.with_renamed(path)),
            Named::Unknown(_) => {
                let plain = self.plain(path);
                let lifts = self.probe(path, "LIFTS");
                let clones = self.probe(path, "CLONES");
                let cells = self.owns_cells(path);
                Some(quote!(#private::FormOf<#plain, #lifts, #clones, #cells>))
            }
        }
    }

    /// Whether the alias at `path` stands for a type that has no form.
    fn hides_uncarried(&self, alias: &Alias, path: &Path) -> bool {
        let target = alias.generics.substitute(&alias.target, path);
        self.can_expand() && target.is_some_and(|ty| self.inside_alias().form(&ty).is_none())
    }

    fn with_renamed(&self, path: &Path) -> TokenStream {
        syntax::replace_words(self.plain(path), &|word| self.renamed.get(word).cloned())
    }

    fn container_form(&self, ty: &Type, path: &Path) -> Option<TokenStream> {
        let name = syntax::last_name(path);
        let shares = matches!(name.as_str(), "Rc" | "Arc");
        let has_cell = syntax::mentions(ty, |it| builtins::CELLS.contains(it)) && !shares;
        if self.is_unchanged(ty) && !has_cell {
            return Some(self.opaque_form(ty));
        }
        let mut arguments = syntax::type_arguments(path);
        let is_out_of_reach = match name.as_str() {
            "Cell" => syntax::mentions(arguments.next(), |it| builtins::NEVER_COPY.contains(it)),
            "HashMap" => self.mentions_type_param(arguments.nth(2)),
            _ => false,
        };
        if is_out_of_reach {
            return None;
        }
        let mut form = path.clone();
        match &mut form.segments.last_mut()?.arguments {
            PathArguments::AngleBracketed(list) if builtins::CONTAINERS.contains(&name) => {
                // The third argument of a map is its hasher, and a `Result` with one has a hidden error.
                let arguments = list.args.iter_mut().take(2);
                for argument in arguments {
                    if let GenericArgument::Type(ty) = argument {
                        *ty = Type::Verbatim(self.form(ty)?);
                    }
                }
                (name != "Result" || list.args.len() == 2).then(|| form.into_token_stream())
            }
            _ => builtins::is_own_form(&name).then(|| self.with_renamed(path)),
        }
    }

    /// How a `Const` argument or result enters a derivative: `Copied<form>` or `Through<type>`.
    pub fn argument(&self, ty: &Type) -> Option<TokenStream> {
        let (private, plain) = (&self.private, self.plain(ty));
        if self.is_unchanged(ty) {
            return Some(quote!(#private::Through<#plain>));
        }
        // With one unknown type and nothing else to lift, the whole is marked just if that is.
        if let Some(Named::Unknown(_)) = self.only_part(ty) {
            let lifts = self.probe(ty, "LIFTS");
            return Some(quote!(#private::ArgumentOf<#plain, #lifts>));
        }
        self.form(ty).map(|form| quote!(#private::Copied<#form>))
    }

    /// How a value enters or leaves a derivative, with derivatives of its own or without.
    pub fn crossing(&self, ty: &Type, is_active: bool) -> Option<TokenStream> {
        let private = &self.private;
        match is_active {
            true => self.active_form(ty).map(|it| quote!(#private::Copied<#it>)),
            false => self.argument(ty),
        }
    }

    /// The form of a value that has derivatives. If its type is not marked, rustc says so.
    pub fn active_form(&self, ty: &Type) -> Option<TokenStream> {
        match self.only_part(&self.plain_ty(ty)) {
            Some(Named::Unknown(_) | Named::Unmarked(_)) => Some(self.plain(ty)),
            _ => self.form(ty),
        }
    }

    /// What a concrete type is made of, if that is one name besides containers, integers and strings.
    fn only_part(&self, ty: &Type) -> Option<Named> {
        let mut names = syntax::type_names(ty);
        names.retain(|name| {
            !builtins::is_primitive(name)
                && !builtins::CONTAINERS.contains(name)
                && name != "String"
        });
        let [only] = &names[..] else { return None };
        let is_concrete = !self.mentions_type_param(ty) && !has_word(ty, "dyn");
        is_concrete.then(|| self.classify_name(only))
    }
}

fn is_sized(ty: &Type) -> bool {
    !matches!(peel(ty), Type::Slice(_) | Type::TraitObject(_))
        && !matches!(peel(ty), Type::Path(path) if path.path.is_ident("str"))
}
