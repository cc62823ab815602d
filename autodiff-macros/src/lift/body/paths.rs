//! Lifts paths that name values: variables, constants, constructors and variants.

use super::callees::Takes;
use super::unmarked::Recipient;
use super::{Body, Facts, Kind, Lifted, Position};
use crate::lift::definitions::{Data, Definition, Found, Function, Generics, Resolved};
use crate::lift::spelling::{bare_path, has_word};
use crate::lift::types::{Context, Named};
use crate::{builtins, syntax};
use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, format_ident, quote, quote_spanned};
use std::rc::Rc;
use syn::{Expr, ExprPath, ExprStruct, Member, Path, PathArguments, Type};

/// A struct or a variant, as a literal or a pattern names it.
pub(super) struct Constructor {
    /// Its twin's path, or its own if it has none.
    pub path: TokenStream,
    pub owner: Owner,
    /// Empty for a struct.
    pub variant: String,
}

pub(super) enum Owner {
    Marked(Rc<Data>),
    Unmarked,
    /// It takes whatever it is given, as `Some` does.
    Generic,
    Unknown,
}

impl Constructor {
    pub(super) fn is_passive(&self, member: &Member) -> bool {
        let field = (self.variant.clone(), member.to_token_stream().to_string());
        matches!(&self.owner, Owner::Marked(data) if data.passive_fields.contains(&field))
    }
}

impl Body {
    pub(super) fn path(&mut self, expr: &ExprPath) -> Lifted {
        let (path, span) = (&expr.path, syntax::path_span(&expr.path));
        let (names, last) = (syntax::names(path), syntax::last_name(path));
        let verbatim = |facts, kind| Lifted::new(quote!(#expr), facts, kind, span);
        if expr.qself.is_none() && names.len() == 1 {
            if let Some(facts) = self.variables.find(&last) {
                return verbatim(*facts, Kind::Variable);
            } else if self.context.const_params.contains(&last) {
                return verbatim(Facts::INERT, Kind::Value);
            } else if last == "None" || last == "PhantomData" {
                let tokens = self.context.arguments(path).into_token_stream();
                return Lifted::new(tokens, Facts::EXACT.with_undecided(true), Kind::Open, span);
            } else if last == "self"
                || (self.source.has_captures
                    && !syntax::is_capitalised(&last)
                    && !self.is_function(&names))
            {
                return verbatim(Facts::LOOSE, Kind::Variable);
            }
        }
        if let Some(value) = self.spelt_out(path)
            && self.position == Position::Constant
        {
            return self.inside_constant(|body| body.expr(&value));
        }
        if let Some(typed) = self.resolve(&names[..]).constant() {
            return self.named_constant(expr, &typed);
        }
        if !syntax::is_capitalised(&last)
            || (expr.qself.is_none() && self.is_capitalised_function(path))
        {
            // What cannot be found may be a constant with a function's kind of name.
            return match self.callee(expr) {
                (tokens, Takes::AsCarrier(_)) => Lifted::loose(tokens, Kind::Value, span),
                (tokens, _) => Lifted::exact(tokens, Kind::Open, span),
            };
        }
        if let Some(qself) = &expr.qself {
            if qself.position == 0
                && is_integer_constant(&last)
                && let Some(float) = self.context.float_of(&qself.ty)
            {
                let name = path.segments.last();
                return Lifted::inert(quote!(#float::#name), Kind::Value, span);
            }
            return Lifted::loose(self.context.qualified(qself, path), Kind::Value, span);
        }
        if let [.., owner, _] = &names[..] {
            if names.ends_with(&["env", "consts", &last].map(String::from)) {
                return verbatim(Facts::INERT, Kind::Value);
            } else if owner == "consts"
                || (builtins::is_float(owner) && !is_integer_constant(&last))
            {
                return self.constant(expr, span);
            } else if builtins::is_primitive(owner) || builtins::is_float(owner) {
                return verbatim(Facts::INERT, Kind::Value);
            }
        }
        self.capitalised(path)
    }

    /// Whether a path that is spelt as a constructor's or a constant's is a function's.
    fn is_capitalised_function(&self, path: &Path) -> bool {
        let (names, scope) = (syntax::names(path), &self.context.scope);
        match &names[..] {
            _ if self.is_function(&names) => true,
            [.., owner, name] if syntax::is_capitalised(owner) => {
                let is_method =
                    |it: &Rc<Function>| owner == "Self" || it.owner.as_ref() == Some(owner);
                !self.is_constructor(path)
                    && !self.is_own_variant(name)
                    && scope.associated_constants(name).is_empty()
                    && scope.methods_of(owner, name).iter().any(is_method)
            }
            _ => false,
        }
    }

    pub(super) fn is_function(&self, names: &[String]) -> bool {
        self.resolve(names).function().is_some()
    }

    /// A constant, a unit struct, a variant without fields, or a constructor used as a function.
    fn capitalised(&mut self, path: &Path) -> Lifted {
        let (span, last) = (syntax::path_span(path), syntax::last_name(path));
        let first = syntax::names(path).swap_remove(0);
        if path.segments.len() > 1 && (first == "Self" || self.context.is_type_param(&first)) {
            return match !syntax::is_upper_case(&last) || self.is_own_variant(&last) {
                true => Lifted::exact(quote!(#path), Kind::Open, span),
                false => self.plain_constant(path, &self.context.scope.associated_constants(&last)),
            };
        }
        if syntax::is_upper_case(&last) && !self.is_constructor(path) {
            if self.source.has_unsafe
                && !self.context.is_type(&syntax::parent(path))
                && matches!(self.resolve(path), Resolved::Unknown(_))
            {
                // It may be another crate's `static mut`, of which a copy would go stale.
                self.preamble.allow_changing_static();
                return Lifted::loose(quote!(#path), Kind::Place, span);
            }
            let known = if path.segments.len() > 1 && self.context.is_exact_owner(path) {
                self.context.scope.associated_constants(&last)
            } else {
                Vec::new()
            };
            let is_generic = matches!(self.context.classify(&syntax::parent(path)), Named::Twin(_, found) if found.data().is_some_and(|data| data.generics.params.iter().any(|(_, constant)| constant.is_none())));
            if is_generic && known.iter().any(|it| it.generic) {
                // Its type's arguments may be lifted ones, for which only the twin has it.
                let ((twin, _), name) =
                    (self.data_path(&syntax::parent(path)), path.segments.last());
                return Lifted::loose(quote!(#twin::#name), Kind::Value, span);
            }
            return self.plain_constant(path, &known);
        }
        let constructor = self.constructor(path);
        match &constructor.owner {
            Owner::Generic => Lifted::exact(constructor.path, Kind::Open, span),
            Owner::Marked(data) if data.variants.contains(&constructor.variant) => {
                Lifted::exact(constructor.path, Kind::Open, span)
            }
            Owner::Marked(data) if constructor.variant.is_empty() && !data.fields.is_empty() => {
                let twin = constructor.path;
                // An alias cannot be called, so a newtype's constructor becomes a closure.
                let tokens = match twin.to_string().contains("__Name") {
                    true => quote!(|field| #twin { 0: field }),
                    false => twin,
                };
                Lifted::exact(tokens, Kind::Open, span)
            }
            Owner::Unknown if !constructor.variant.is_empty() && !syntax::is_upper_case(&last) => {
                Lifted::loose(constructor.path, Kind::Open, span)
            }
            _ if syntax::is_upper_case(&last) => {
                Lifted::loose(self.plain_value_path(path), Kind::Constant, span)
            }
            _ => Lifted::loose(self.plain_value_path(path), Kind::Value, span),
        }
    }

    /// Whether a path that is spelt as a constant's is known to be a struct's or a variant's: `Axis::X`.
    fn is_constructor(&self, path: &Path) -> bool {
        let (names, last) = (syntax::names(path), syntax::last_name(path));
        let has_owner = matches!(&names[..], [.., owner, _] if syntax::is_capitalised(owner));
        let parent = syntax::parent(path);
        let ty = if has_owner { &parent } else { path };
        match self.context.classify(ty).traced().map(Found::data) {
            Some(data) => data.is_some_and(|data| !has_owner || data.variants.contains(&last)),
            None => !has_owner && matches!(self.resolve(&names[..]), Resolved::Variant(..)),
        }
    }

    fn plain_value_path(&self, path: &Path) -> TokenStream {
        match &self.context.self_ty {
            Some(Type::Path(own)) if path.is_ident("Self") => {
                syntax::path_from(&syntax::names(&own.path), syntax::path_span(path))
                    .into_token_stream()
            }
            _ => path.to_token_stream(),
        }
    }

    fn own_data(&self) -> Option<Rc<Data>> {
        let Some(Type::Path(own)) = &self.context.self_ty else {
            return None;
        };
        self.context.classify(&own.path).traced()?.data()
    }

    fn is_own_variant(&self, name: &String) -> bool {
        self.own_data().is_some_and(|it| it.variants.contains(name))
    }

    /// Resolves the path of a struct or of a variant, which may have been imported.
    pub(super) fn constructor(&mut self, path: &Path) -> Constructor {
        let (names, span) = (syntax::names(path), syntax::path_span(path));
        let mut last = path.segments.last().map(|it| it.ident.clone());
        let owner_path = match &names[..] {
            [.., owner, _] if syntax::is_capitalised(owner) => Some(syntax::parent(path)),
            _ => match self.resolve(&names[..]) {
                Resolved::Variant(owner, own) => {
                    last = Some(syntax::identifier(&own, span));
                    Some(owner.to_syntax(span))
                }
                _ => None,
            },
        };
        let (twin, owner) = self.data_path(owner_path.as_ref().unwrap_or(path));
        let variant = owner_path.and(last.as_ref());
        let path = match owner {
            _ if variant.is_none() => twin,
            Owner::Generic | Owner::Unmarked if names.len() == 1 => path.to_token_stream(),
            _ => quote!(#twin::#variant),
        };
        Constructor {
            path,
            owner,
            variant: variant.map(ToString::to_string).unwrap_or_default(),
        }
    }

    /// A path to a type's twin that can stand in an expression or a pattern.
    pub(super) fn data_path(&mut self, path: &Path) -> (TokenStream, Owner) {
        let owner = |data: Option<Rc<Data>>| data.map_or(Owner::Unknown, Owner::Marked);
        let lifted = || self.context.arguments(path).into_token_stream();
        let generic = || (lifted(), Owner::Generic);
        match self.context.classify(path) {
            Named::Parameter if path.is_ident("Self") => (quote!(#path), owner(self.own_data())),
            Named::Parameter => (quote!(#path), Owner::Unknown),
            Named::Float | Named::Primitive | Named::Generic => generic(),
            Named::Unmarked(Some(found)) if !generics_of(&found).params.is_empty() => generic(),
            Named::Unmarked(_) => (quote!(#path), Owner::Unmarked),
            Named::Twin(twin, found) => {
                let inferred = with_inferred_arguments(path, &generics_of(&found));
                let twin = self.context.instantiate(twin, &inferred);
                (twin.into_token_stream(), owner(found.data()))
            }
            Named::Expanded(_) => (self.alias(path, None), Owner::Unknown),
            Named::Unknown(found) => {
                let data = found.and_then(|it| it.data()).filter(|it| it.marked);
                let generics = data.as_deref().map(|data| &data.generics);
                (self.alias(path, generics), owner(data))
            }
        }
    }

    /// A projection cannot head a literal or a pattern, but an alias of it can.
    fn alias(&mut self, path: &Path, generics: Option<&Generics>) -> TokenStream {
        let mut unknown_generics = Generics::default();
        if let Some(last) = path.segments.last()
            && let PathArguments::AngleBracketed(list) = &last.arguments
            && (self.context.mentions_type_param(list) || has_word(list, "_"))
        {
            unknown_generics.params = vec![(String::new(), None); list.args.len()];
        }
        let generics = generics.unwrap_or(&unknown_generics);
        let context = Context::new(self.context.scope.clone());
        let (private, engine) = context.runtime();
        let lifetime = |index| syn::Lifetime::new(&format!("'a{index}"), Span::call_site());
        let lifetimes = Vec::from_iter((0..generics.lifetimes).map(lifetime));
        let params =
            Vec::from_iter((0..generics.params.len()).map(|index| format_ident!("T{index}")));
        let constant = |(_, ty): &(_, Option<String>)| ty.as_ref()?.parse::<TokenStream>().ok();
        let types = generics.params.iter().map(constant);
        let declared = params.iter().zip(types).map(|(name, ty)| match ty {
            Some(ty) => quote!(const #name: #ty),
            None => quote!(#name),
        });
        let bare = bare_path(path);
        let is_generic = !(lifetimes.is_empty() && params.is_empty());
        let target = match is_generic {
            true => {
                quote!(<#bare<#(#lifetimes,)* #(#params),*> as #private::Generic<#engine>>::Twin)
            }
            false => {
                let twin = context.ty(&syn::parse_quote!(#path));
                quote!(#private::TwinOf<#twin, #engine, false>)
            }
        };
        let (name, _) = self.preamble.declared(
            target.to_string(),
            |name| quote!(type #name<#(#lifetimes,)* #engine, #(#declared),*> = #target;),
        );
        let arguments = match is_generic {
            true => with_inferred_arguments(path, generics),
            false => bare,
        };
        let twin = self.context.instantiate(name.into(), &arguments);
        twin.into_token_stream()
    }

    pub(super) fn struct_literal(&mut self, literal: &ExprStruct) -> Lifted {
        let constructor = self.constructor(&literal.path);
        let span = syntax::path_span(&literal.path);
        if literal.fields.is_empty() && literal.rest.is_none() && constructor.variant.is_empty() {
            let path = self.plain_value_path(&literal.path);
            return Lifted::loose(quote!(#path {}), Kind::Value, span);
        }
        let fields = literal.fields.iter().map(|field| {
            let member = &field.member;
            let value = self.field_value(&constructor, &field.member, &field.expr);
            quote!(#member: #value,)
        });
        let fields: TokenStream = fields.collect();
        let (path, dots) = (&constructor.path, literal.dot2_token);
        let rest = literal.rest.as_ref().map(|rest| self.expr(rest));
        // The base may be moved in part.
        let rest = rest.map(|rest| self.raise_temporary(rest));
        let tokens = quote_spanned!(literal.brace_token.span=> #path { #fields #dots #rest });
        constructed(tokens, &constructor, span)
    }

    /// Lifts `Name(arguments)`.
    pub(super) fn tuple_literal(&mut self, path: &Path, call: &syn::ExprCall) -> Lifted {
        let (constructor, span) = (self.constructor(path), syntax::path_span(path));
        let members = Vec::from_iter((0..call.args.len()).map(Member::from));
        let lift = |(member, value)| self.field_value(&constructor, member, value);
        let values = Vec::from_iter(members.iter().zip(&call.args).map(lift));
        let twin = &constructor.path;
        if let Owner::Generic = constructor.owner {
            let facts = Facts::joined(&values).with_inert(false);
            let is_known =
                syntax::last_name(path) == "Some" && values.iter().all(|it| it.kind != Kind::Open);
            let tokens = quote!(#twin(#(#values),*));
            return Lifted::new(tokens, facts, Kind::built(!is_known), span);
        }
        // Braces work through an alias, and parentheses keep them out of a condition's way.
        let tokens = quote_spanned!(call.paren_token.span=> (#twin { #(#members: #values),* }));
        constructed(tokens, &constructor, span)
    }

    fn field_value(&mut self, constructor: &Constructor, member: &Member, value: &Expr) -> Lifted {
        match constructor.owner {
            Owner::Unmarked => {
                let path = syntax::pretty::ty(&constructor.path);
                let variant = format!("::{}", constructor.variant);
                let owner = path.strip_suffix(&variant).unwrap_or(&path);
                let definition = format!("the definition of `{owner}`");
                let field = Recipient::unmarked(format!("a field of `{owner}`"), definition);
                self.lowered(value, &field)
            }
            Owner::Marked(_) if constructor.is_passive(member) => {
                let field = format!("the passive field `{}`", member.to_token_stream());
                self.lowered(value, &Recipient::passive(field))
            }
            Owner::Marked(_) | Owner::Generic => self.value(value),
            Owner::Unknown => {
                let value = self.expr(value);
                self.hand(value)
            }
        }
    }
}

fn constructed(tokens: TokenStream, constructor: &Constructor, span: Span) -> Lifted {
    let loose = matches!(constructor.owner, Owner::Unmarked | Owner::Unknown);
    Lifted::new(tokens, Facts::EXACT.with_loose(loose), Kind::Raised, span)
}

fn generics_of(found: &Found) -> Generics {
    match &found.definition {
        Definition::Data(data) => data.generics.clone(),
        Definition::Alias(alias) => alias.generics.clone(),
        _ => Generics::default(),
    }
}

/// The engine is a generic argument, and where one is given all must be.
pub(super) fn with_inferred_arguments(path: &Path, generics: &Generics) -> Path {
    let mut path = path.clone();
    if let Some(last) = path.segments.last_mut()
        && last.arguments.is_none()
    {
        let holes = generics.params.iter().map(|_| quote!(_));
        last.arguments = PathArguments::AngleBracketed(syn::parse_quote!(::<#(#holes),*>));
    }
    path
}

pub(super) fn is_integer_constant(name: &str) -> bool {
    name.ends_with("DIGITS") || name.ends_with("_EXP") || name == "RADIX"
}
