//! The body of a lifted derivative: copy the arguments one level up, call the twin, copy back.
//!
//! The same body serves the derivative that users call and its own twin, which gives higher orders.

mod generics;
mod pointers;
mod sweeps;
mod watched;

pub use watched::watched;

use super::definitions::Definition;
use super::item::twin_function;
use super::types::Context;
use crate::front::model::types::peel;
use crate::front::model::{Activity, Derivative, Function, Mode, Param, Slot};
use crate::lift::passing::Passing;
use crate::lift::spelling::is_short_lifetime;
use crate::syntax::report::Raise;
use crate::{builtins, syntax};
use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, format_ident, quote};
use syn::Type;

/// One level of differentiation, from the caller's world to the twin's.
struct Level<'a> {
    derivative: &'a Derivative,
    /// Spells forms.
    context: Context,
    /// Spells types as the primal's twin has them.
    inner: Context,
    /// The caller's engine and world.
    below: TokenStream,
    from: TokenStream,
    /// The twin's engine and world.
    engine: TokenStream,
    to: TokenStream,
    /// The type parameters that are not lifted.
    unchanged: Vec<String>,
}

/// How one argument reaches the twin.
struct Entry<'a> {
    param: &'a Param,
    /// The variable that holds its copy.
    held: Ident,
    passing: Passing,
    /// The form of the parameter or of what it refers to, if it has derivatives.
    form: TokenStream,
    /// The type and the value of the context for conversions: an arena, or `()`.
    storage: (TokenStream, TokenStream),
    enter: TokenStream,
    argument: TokenStream,
    leave: TokenStream,
    /// Whether the copy goes back by the runtime's `Restore`.
    is_restored: bool,
}

/// Something that cannot be carried into or out of a derivative.
struct Uncarried(String);

impl Uncarried {
    fn new(what: &str, ty: &Type) -> Uncarried {
        Uncarried(format!("{what}, of type `{}`,", syntax::pretty::ty(ty)))
    }
}

/// The derivative that users call, with the bounds that it needs, and its body.
pub fn plain(context: &Context, derivative: &Derivative) -> (Derivative, TokenStream) {
    let mut derivative = generics::name_anonymous(derivative);
    let level = Level::new(context, &derivative, false);
    let (bounds, body) = (level.bounds(), level.body());
    generics::add_bounds(&mut derivative.signature, bounds);
    (derivative, body)
}

/// The twin of a derivative, named `name` or as the derivative is.
pub fn twin(context: &Context, derivative: &Derivative, name: Option<&str>) -> TokenStream {
    let derivative = generics::name_anonymous(derivative);
    let level = Level::new(context, &derivative, true);
    let (prologue, checks, body) = (derivative.prologue(), level.shape_checks(), level.body());
    let (private, engine) = context.runtime();
    let body =
        quote!(<<#engine as #private::Engine>::Room as #private::Room>::nest(move || { #body }));
    let body = quote!({ #prologue #checks #body });
    let twin = twin_function(context, &as_function(&derivative), name, &[], Some(body));
    match (level.bounds(), syn::parse2::<syn::ImplItemFn>(twin.clone())) {
        (bounds, Ok(mut twin)) if !bounds.is_empty() => {
            generics::add_bounds(&mut twin.sig, bounds);
            twin.into_token_stream()
        }
        _ => twin,
    }
}

pub fn shape_checks(context: &Context, derivative: &Derivative) -> TokenStream {
    Level::new(context, derivative, false).shape_checks()
}

/// A derivative, as a marked function without a body.
pub fn as_function(derivative: &Derivative) -> Function {
    Function {
        attrs: Vec::new(),
        vis: derivative.vis.clone(),
        sig: derivative.signature.clone(),
        body: None,
        marked: true,
        passive_params: passive_slots(derivative),
        place: derivative.place.clone(),
        excerpt: None,
    }
}

/// Which parameters of a derivative's signature are passive in its primal.
pub fn passive_slots(derivative: &Derivative) -> Vec<bool> {
    let is_it = |slot| matches!(slot, Slot::Primal { param } if is_passive(derivative, param));
    Vec::from_iter(derivative.slots().into_iter().map(|(slot, ..)| is_it(slot)))
}

fn is_passive(derivative: &Derivative, param: usize) -> bool {
    let primal = derivative.primal.source.function();
    primal.is_some_and(|it| it.passive_params.get(param) == Some(&true))
}

fn local(name: &str, index: usize) -> Ident {
    format_ident!("__{name}{index}", span = Span::mixed_site())
}

/// The type with its lifetimes left to inference, which may shorten them to an arena's.
fn elided(ty: &Type) -> Type {
    let tokens = syntax::replace_words(ty.to_token_stream(), &|word| {
        is_short_lifetime(word).then(|| quote!('_))
    });
    syn::parse2(tokens).unwrap_or_else(|_| ty.clone())
}

impl<'a> Level<'a> {
    fn new(context: &Context, derivative: &'a Derivative, is_twin: bool) -> Level<'a> {
        let (private, width) = (&context.private, derivative.width);
        Level::with_engine(context, derivative, is_twin, |below| {
            match derivative.mode {
                Mode::Forward => quote!(#private::Forward<#below, #width>),
                Mode::Reverse => quote!(#private::Reverse<#below>),
            }
        })
    }

    /// `engine` gives the twin's engine from the caller's.
    fn with_engine(
        context: &Context,
        derivative: &'a Derivative,
        is_twin: bool,
        engine: impl FnOnce(&TokenStream) -> TokenStream,
    ) -> Level<'a> {
        let mut context = context.with_generics(&derivative.signature.generics);
        let private = context.private.clone();
        let own = &context.engine;
        let (below, from) = match is_twin {
            true => (own.clone(), quote!(#private::At<#own>)),
            false => (quote!(#private::Plain), quote!(#private::Bare)),
        };
        let engine = engine(&below);
        let to = quote!(#private::At<#engine>);
        let unchanged = generics::unchanged(&context, derivative);
        if derivative.place.owner.is_some() && context.self_ty.is_none() {
            context.type_params.push("Self".to_owned());
        }
        let mut inner = context.with_engine(engine.clone());
        let params = context.type_params.iter();
        for name in params.filter(|it| !unchanged.contains(it)) {
            let param = Ident::new(name, Span::call_site());
            let form = match is_twin {
                true => quote!(<#param as #private::Lifted>::Plain),
                false => quote!(#param),
            };
            let lifted = quote!(#private::In<#form, #to>);
            inner.renamed.insert(name.clone(), lifted);
            context.renamed.insert(name.clone(), form);
        }
        Level {
            derivative,
            context,
            inner,
            below,
            from,
            engine,
            to,
            unchanged,
        }
    }

    /// The runtime's hidden module, the caller's world and the twin's.
    fn worlds(&self) -> (&TokenStream, &TokenStream, &TokenStream) {
        (&self.context.private, &self.from, &self.to)
    }

    /// The map that takes numbers to the twin's world, with this `storage` for conversions.
    fn entering(&self, storage: impl ToTokens) -> TokenStream {
        let ((private, from, _), engine) = (self.worlds(), &self.engine);
        quote!(&#private::entering::<#from, #engine, _>(#storage))
    }

    /// The map that takes them back.
    fn leaving(&self, storage: impl ToTokens) -> TokenStream {
        let ((private, from, _), engine) = (self.worlds(), &self.engine);
        quote!(&#private::leaving::<#from, #engine, _>(#storage))
    }

    /// The type without `Self` and named lifetimes.
    fn spelt(&self, ty: &Type) -> Type {
        elided(&self.context.plain_ty(ty))
    }

    fn shape_checks(&self) -> TokenStream {
        let (private, from) = (&self.context.private, &self.from);
        let check = match self.derivative.mode {
            Mode::Forward => quote!(check_shape),
            Mode::Reverse => quote!(check_gradient_shape),
        };
        let mut checks = TokenStream::new();
        for param in &self.derivative.params {
            let (ty, passing) = Passing::of(&param.ty);
            if let Some(name) = self.unmarked_type(param) {
                let message = format!(
                    "`{name}` is not marked, so `{}` cannot have a derivative; put `#[autodiff]` on the type's definition",
                    param.ident
                );
                checks.extend(syn::Error::new_spanned(&param.ty, message).raised());
            } else if !param.shadows.is_empty()
                && let Some(form) = self.context.active_form(&self.spelt(ty))
                && self.context.float_of(ty).is_none()
            {
                let (value, name) = (passing.borrow(&param.ident), format!("`{}`", param.ident));
                let shadows = param.shadows.iter().map(|it| passing.borrow(it));
                checks
                    .extend(quote!(#(#private::#check::<#form, #from>(#name, #value, #shadows);)*));
            }
        }
        checks
    }

    /// The type of a parameter that has derivatives, if it is known to be unmarked.
    fn unmarked_type(&self, param: &Param) -> Option<String> {
        let mut names = syntax::type_names(&param.ty);
        names.retain(|name| !builtins::is_primitive(name) && !builtins::CONTAINERS.contains(name));
        let [only] = &names[..] else { return None };
        (self.context.is_unmarked_name(only) && !param.activity.is_const()).then(|| only.clone())
    }

    fn body(&self) -> TokenStream {
        let private = &self.context.private;
        let body = self
            .entries()
            .and_then(|entries| match self.derivative.mode {
                Mode::Forward => self.forward(&entries),
                Mode::Reverse => self.reverse(&entries),
            });
        body.unwrap_or_else(|Uncarried(what)| quote!(#private::cannot_cross(#what)))
    }

    fn entries(&self) -> Result<Vec<Entry<'a>>, Uncarried> {
        let params = self.derivative.params.iter().enumerate();
        params.map(|(at, param)| self.entry(at, param)).collect()
    }

    fn entry(&self, index: usize, param: &'a Param) -> Result<Entry<'a>, Uncarried> {
        let (private, from, to) = self.worlds();
        let (ty, passing) = Passing::of(&param.ty);
        let (ident, held) = (&param.ident, local("held", index));
        let (ty, arena) = (self.spelt(ty), local("arena", 0));
        let storage = match self.context.mentions_type_param(&ty) {
            true => (quote!(()), quote!(())),
            false => (quote!(&#private::Arena), quote!(&#arena)),
        };
        let mut entry = Entry {
            param,
            held: held.clone(),
            passing,
            form: quote!(),
            storage: storage.clone(),
            enter: quote!(),
            argument: quote!(#ident),
            leave: quote!(),
            is_restored: false,
        };
        let is_kept = |name: &String| self.unchanged.contains(name);
        let is_unchanged =
            syntax::type_names(&ty).iter().all(is_kept) && self.context.mentions_type_param(&ty);
        if is_passive(self.derivative, index)
            || is_unchanged
            || (param.activity.is_const() && self.context.is_unchanged(&param.ty))
        {
            return Ok(entry);
        }
        let callback = self
            .passive_callback(param)
            .or_else(|| self.pointed_twin(param));
        if let Some(adapted) = callback.or_else(|| self.converted_source(param)) {
            entry.argument = adapted;
            return Ok(entry);
        }
        let uncarried = || Uncarried::new(&format!("the parameter `{ident}`"), &param.ty);
        // A copy's borrowed fields live shorter than the original's, so it could not be stored back.
        if self.unmarked_type(param).is_some()
            || matches!(peel(&ty), Type::Ptr(_))
            || (param.activity == Activity::Active && self.context.borrows(&ty))
            || (passing == Passing::Unique && self.context.borrows(&ty) && !self.restores(&ty))
        {
            return Err(uncarried());
        }
        let argument = if param.activity.is_const() {
            self.context.argument(&ty).ok_or_else(uncarried)?
        } else {
            entry.form = self.context.active_form(&ty).ok_or_else(uncarried)?;
            let form = &entry.form;
            quote!(#private::Copied<#form>)
        };
        let (storage_ty, storage) = storage;
        let (entering, leaving) = (self.entering(&storage), self.leaving(&storage));
        let carrier = quote!(<#argument as #private::Argument<#from, #to, #storage_ty>>);
        let owned = |copy: TokenStream| match is_plain_data(&ty) {
            true => quote!(let mut #held = #copy;),
            false => quote!(let mut #held = #arena.owned(|| #copy);),
        };
        (entry.enter, entry.argument, entry.leave) = match passing {
            Passing::Value => {
                let mover = quote!(<#argument as #private::Moved<#from, #to, #storage_ty>>);
                let enter = owned(quote!(#mover::moved(#ident, #entering)));
                (enter, quote!(#held), quote!())
            }
            Passing::Shared => (
                self.lent(&ty, ident, &held, quote!(#carrier::hold(#ident, #entering))),
                quote!(#carrier::shared(&#held, #ident)),
                quote!(#carrier::store_cells(&#held, #ident, #leaving);),
            ),
            Passing::Unique if self.restores(&ty) => {
                let (before, name) = (local("references", index), ident.to_string());
                let enter = owned(quote!(#carrier::hold(&*#ident, #entering)));
                let leaving = self.leaving(quote!(()));
                entry.is_restored = true;
                (
                    quote!(#enter let #before = #held.__references();),
                    quote!(&mut #held),
                    quote! {
                        #private::check_references(#name, &#before, &#held.__references());
                        #private::Restore::restore(&#held, &mut *#ident, #leaving);
                    },
                )
            }
            Passing::Unique => (
                owned(quote!(#carrier::hold(&*#ident, #entering))),
                quote!(#carrier::unique(&mut #held, &mut *#ident)),
                quote!(#carrier::store(&#held, &mut *#ident, #leaving);),
            ),
        };
        Ok(entry)
    }

    /// Whether this is a struct that borrows, and has a way back to a `&mut`.
    fn restores(&self, ty: &Type) -> bool {
        let Type::Path(path) = peel(ty) else {
            return false;
        };
        let named = self.context.classify(&path.path);
        matches!(named.marked(), Some(Definition::Data(data)) if data.restores)
    }

    /// Declares `held` as the `copy` of a `&` argument, with guards for the cells and the `Drop` that it may have.
    fn lent(&self, ty: &Type, argument: &Ident, held: &Ident, copy: TokenStream) -> TokenStream {
        let private = &self.context.private;
        let guard = local("stand_ins", 0);
        let arena = local("arena", 0);
        if is_plain_data(ty) {
            return quote!(let mut #held = #arena.lent(#argument, || #copy););
        }
        quote! {
            let #guard = #private::StandIns::new(true);
            let mut #held = #arena.lent(#argument, || #copy);
            let #guard = #private::StandIns::new(false);
        }
    }

    /// The call of the primal's twin.
    fn call(&self, entries: &[Entry]) -> TokenStream {
        let (path, signature) = (&self.derivative.primal.path, &self.derivative.signature);
        let arguments = entries.iter().map(|entry| &entry.argument);
        let own: Type = syn::parse_quote!(Self);
        let own = self.inner.named_ty(&elided(&self.inner.plain_ty(&own)));
        let mut twin = match (&path.qself, &syntax::names(&path.path)[..]) {
            (Some(qself), _) => {
                let mut qself = qself.clone();
                if self.derivative.place.owner.is_some() {
                    *qself.ty = Type::Verbatim(quote!(#own));
                }
                self.inner.qualified(&qself, &path.path)
            }
            (None, [.., owner, _]) if syntax::is_capitalised(owner) => {
                let (owner, last) = (syntax::parent(&path.path), path.path.segments.last());
                let owner = match owner.is_ident("Self") {
                    true => own,
                    false => self.inner.ty(&syn::parse_quote!(#owner)),
                };
                quote!(<#owner>::#last)
            }
            (None, _) => self.inner.twin_function(&path.path),
        };
        // A parameter need not show in any argument.
        let is_unseen = |name: &syn::Ident| {
            !self
                .derivative
                .params
                .iter()
                .any(|it| syntax::mentions(&it.ty, |word| name == word))
        };
        if let Some(function) = self.derivative.function()
            && (signature.generics.const_params().next().is_some()
                || function
                    .sig
                    .generics
                    .type_params()
                    .any(|it| is_unseen(&it.ident)))
        {
            let params = function.sig.generics.params.iter();
            let given = params.filter_map(|param| match param {
                syn::GenericParam::Const(it) => Some(it.ident.to_token_stream()),
                syn::GenericParam::Type(syn::TypeParam { ident, .. }) if is_unseen(ident) => Some(
                    self.inner
                        .ty(&syn::parse_quote!(#ident))
                        .into_token_stream(),
                ),
                syn::GenericParam::Type(_) => Some(quote!(_)),
                syn::GenericParam::Lifetime(_) => None,
            });
            twin.extend(quote!(::<#(#given),*>));
        }
        let call = quote!(#twin(#(#arguments),*));
        match signature.safety {
            syn::Safety::Unsafe(_) => quote!(unsafe { #call }),
            _ => call,
        }
    }
}

/// Whether a type is known to hold no cell, `Rc` or `Drop`.
fn is_plain_data(ty: &Type) -> bool {
    let mut names = syntax::type_names(ty).into_iter();
    names.all(|it| builtins::is_float(&it) || builtins::is_primitive(&it) || it == "Vec")
}
