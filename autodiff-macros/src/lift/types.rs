//! Lifts types, bounds and signatures.

use super::definitions::{Alias, Definition, Found, Namespace, Resolved, Scope};
use crate::builtins;
use crate::front::model::types::peel;
use crate::lift::naming;
use crate::names;
use crate::syntax::{self, runtime};
use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use std::collections::HashMap;
use syn::visit_mut::{self, VisitMut};
use syn::{
    FnArg, GenericArgument, GenericParam, Generics, Path, PathArguments, Signature, Type, TypePath,
    parse_quote,
};

/// Aliases in a file that does not compile may form a cycle.
const MAX_ALIAS_DEPTH: usize = 16;

/// All that lifting needs to know of where some code stands.
#[derive(Clone)]
pub struct Context {
    pub scope: Scope,
    /// The runtime's hidden module.
    pub private: TokenStream,
    /// The engine of the twins that are named: `__E` inside a twin.
    pub engine: TokenStream,
    /// The type parameters in scope. In a twin they stand for lifted types.
    pub type_params: Vec<String>,
    pub const_params: Vec<String>,
    /// The plain type that `Self` stands for, in an `impl`.
    pub self_ty: Option<Type>,
    /// What to write for a type parameter or `Self`, where that is not itself.
    pub renamed: HashMap<String, TokenStream>,
    alias_depth: usize,
}

/// What a path in the type namespace is.
pub enum Named {
    Float,
    /// A primitive that is not a float.
    Primitive,
    /// A type parameter, `Self`, or an associated type of either.
    Parameter,
    /// Generic over its numbers: its arguments are lifted.
    Generic,
    /// Marked, with its twin at this path, which has no generic arguments yet.
    Twin(Path, Found),
    /// An alias without a twin, which is better spelt out.
    Expanded(Box<Type>),
    Unmarked(Option<Found>),
    /// Only rustc can tell, or can name the twin.
    Unknown(Option<Found>),
}

impl Context {
    pub fn new(scope: Scope) -> Context {
        Context {
            scope,
            private: runtime::private(),
            engine: naming::engine().into_token_stream(),
            type_params: Vec::new(),
            const_params: Vec::new(),
            self_ty: None,
            renamed: HashMap::new(),
            alias_depth: 0,
        }
    }

    pub fn with_generics(&self, generics: &Generics) -> Context {
        let mut inner = self.clone();
        inner
            .type_params
            .extend(generics.type_params().map(|param| param.ident.to_string()));
        inner
            .const_params
            .extend(generics.const_params().map(|param| param.ident.to_string()));
        inner
    }

    pub fn with_engine(&self, engine: TokenStream) -> Context {
        Context {
            engine,
            ..self.clone()
        }
    }

    pub fn is_type_param(&self, name: &str) -> bool {
        self.type_params.iter().any(|param| param == name)
    }

    /// Whether the tokens name a type parameter, if only by way of `Self`.
    pub fn mentions_type_param(&self, tokens: impl ToTokens) -> bool {
        syntax::mentions(self.plain(tokens), |word| {
            word == "Self" || self.is_type_param(word)
        })
    }

    /// The tokens with `Self` spelt out as the plain type.
    pub fn plain(&self, tokens: impl ToTokens) -> TokenStream {
        syntax::replace_words(tokens.into_token_stream(), &|word| {
            self.self_ty
                .as_ref()
                .filter(|_| word == "Self")
                .map(ToTokens::to_token_stream)
        })
    }

    pub fn plain_ty(&self, ty: &Type) -> Type {
        match &self.self_ty {
            Some(_) => syn::parse2(self.plain(ty)).unwrap_or_else(|_| ty.clone()),
            None => ty.clone(),
        }
    }

    pub fn classify(&self, path: &Path) -> Named {
        let names = syntax::names(path);
        let (Some(first), Some(last)) = (names.first(), names.last()) else {
            return Named::Primitive;
        };
        if builtins::is_float(last) {
            return Named::Float;
        } else if builtins::is_primitive(last) || self.const_params.contains(first) {
            return Named::Primitive;
        } else if first == "Self" || self.is_type_param(first) {
            return Named::Parameter;
        }
        let resolved = self.scope.resolve(path, Namespace::Types);
        if let Some(result) = self.spelt_result(path, &resolved) {
            return Named::Expanded(Box::new(result));
        }
        let found = match resolved {
            Resolved::Found(found) => found,
            Resolved::Generic => return Named::Generic,
            Resolved::Unmarked => return Named::Unmarked(None),
            // A constant among generic arguments parses as a type.
            _ if self.is_constant(&names) => return Named::Primitive,
            Resolved::Unknown(_) | Resolved::Variant(_) => return Named::Unknown(None),
        };
        let marked = match &found.definition {
            Definition::Data(data) => data.marked,
            Definition::Trait { marked, .. } => *marked,
            Definition::NeutralTrait => return Named::Generic,
            Definition::Alias(alias) if alias.marked && found.nameable => true,
            Definition::Alias(alias) => {
                return match self.expand_alias(alias, &found, path) {
                    Some(ty) => Named::Expanded(Box::new(ty)),
                    None => Named::Unknown(Some(found)),
                };
            }
            _ => return Named::Unknown(None),
        };
        match (marked, found.nameable) {
            (true, true) => Named::Twin(twin_path(path, found.import.as_ref()), found),
            (true, false) => Named::Unknown(Some(found)),
            (false, _)
                if found.home.is_some() || matches!(found.definition, Definition::Trait { .. }) =>
            {
                Named::Unmarked(Some(found))
            }
            (false, _) => Named::Unknown(Some(found)),
        }
    }

    /// The same for a name alone, as summaries keep them.
    pub fn classify_name(&self, name: &str) -> Named {
        self.classify(&syntax::path_from(&[name.to_owned()], Span::call_site()))
    }

    /// An alias such as `io::Result<T>` with its error spelt out, so that its value can be lifted alone.
    fn spelt_result(&self, path: &Path, resolved: &Resolved) -> Option<Type> {
        let is_own = matches!(
            resolved,
            Resolved::Found(Found {
                definition: Definition::Data(_),
                ..
            })
        );
        let mut arguments = syntax::type_arguments(path);
        let value = arguments.next().filter(|_| {
            !is_own && syntax::last_name(path) == "Result" && arguments.next().is_none()
        })?;
        let mut alias = path.clone();
        alias.segments.last_mut()?.arguments = PathArguments::AngleBracketed(parse_quote!(<()>));
        let private = &self.private;
        let is_marked = matches!(resolved, Resolved::Found(Found { definition: Definition::Alias(it), nameable: true, .. }) if it.marked);
        (!is_marked && !self.is_inert(value))
            .then(|| parse_quote!(::core::result::Result<#value, #private::ErrorOf<#alias>>))
    }

    fn is_constant(&self, names: &[String]) -> bool {
        names.last().is_some_and(|last| syntax::is_upper_case(last))
            && matches!(
                self.scope.resolve(names, Namespace::Values),
                Resolved::Found(Found {
                    definition: Definition::Constant(_),
                    ..
                })
            )
    }

    /// The target of the alias at `path`, with its names spelt as they must be here.
    pub fn expand_alias(&self, alias: &Alias, found: &Found, path: &Path) -> Option<Type> {
        let target = self
            .alias_target(found)
            .filter(|_| alias.generics.lifetimes == 0)?;
        alias
            .generics
            .substitute(&target.to_token_stream().to_string(), path)
    }

    pub fn can_expand(&self) -> bool {
        self.alias_depth < MAX_ALIAS_DEPTH
    }

    /// The context in which to read the target of an alias.
    pub fn inside_alias(&self) -> Context {
        Context {
            alias_depth: self.alias_depth + 1,
            ..self.clone()
        }
    }

    pub fn ty(&self, ty: &Type) -> Type {
        let mut lifted = ty.clone();
        Lifting(self).visit_type_mut(&mut lifted);
        lifted
    }

    /// The twin of a type that must be marked, spelt by name as the header of an `impl` needs it.
    pub fn named_ty(&self, ty: &Type) -> Type {
        match peel(ty) {
            Type::Reference(reference) => Type::Reference(syn::TypeReference {
                elem: Box::new(self.named_ty(&reference.elem)),
                ..reference.clone()
            }),
            Type::Path(TypePath {
                qself: None, path, ..
            }) => match self.classify(path) {
                Named::Unknown(_) => {
                    let twin = self.instantiate(self.guess_twin(path), path);
                    parse_quote!(#twin)
                }
                _ => self.ty(ty),
            },
            _ => self.ty(ty),
        }
    }

    fn guess_twin(&self, path: &Path) -> Path {
        match self.scope.resolve(path, Namespace::Types) {
            Resolved::Found(Found { import, .. }) | Resolved::Unknown(import) => {
                twin_path(path, import.as_ref())
            }
            _ => twin_path(path, None),
        }
    }

    /// Gives `twin` the engine and the lifted arguments of `original`.
    pub fn instantiate(&self, mut twin: Path, original: &Path) -> Path {
        let engine = &self.engine;
        let mut list: syn::AngleBracketedGenericArguments =
            match original.segments.last().map(|last| &last.arguments) {
                Some(PathArguments::AngleBracketed(list)) => list.clone(),
                _ => parse_quote!(<>),
            };
        Lifting(self).visit_angle_bracketed_generic_arguments_mut(&mut list);
        let lifetimes = list
            .args
            .iter()
            .take_while(|argument| matches!(argument, GenericArgument::Lifetime(_)))
            .count();
        list.args.insert(
            lifetimes,
            GenericArgument::Type(Type::Verbatim(engine.clone())),
        );
        list.colon2_token = Some(Default::default());
        if let Some(last) = twin.segments.last_mut() {
            last.arguments = PathArguments::AngleBracketed(list);
        }
        twin
    }

    /// The path with its generic arguments lifted.
    pub fn arguments(&self, path: &Path) -> Path {
        let mut lifted = path.clone();
        Lifting(self).visit_path_mut(&mut lifted);
        lifted
    }

    pub fn turbofish(
        &self,
        list: &syn::AngleBracketedGenericArguments,
    ) -> syn::AngleBracketedGenericArguments {
        let mut lifted = list.clone();
        Lifting(self).visit_angle_bracketed_generic_arguments_mut(&mut lifted);
        lifted
    }

    /// A trait that cannot be traced is taken to be marked, since rustc cannot be asked.
    pub fn is_marked_trait(&self, path: &Path) -> bool {
        match self.classify(path) {
            Named::Twin(..)
            | Named::Unknown(Some(Found {
                definition: Definition::Trait { marked: true, .. },
                ..
            })) => true,
            Named::Unknown(_) => {
                !builtins::is_foreign_trait(&syntax::last_name(path))
                    && self
                        .scope
                        .in_unmarked_crate(path, Namespace::Types)
                        .is_none()
            }
            _ => false,
        }
    }

    pub fn trait_path(&self, path: &Path) -> Path {
        match self.is_marked_trait(path) {
            true => self.instantiate(self.guess_twin(path), path),
            false => self.arguments(path),
        }
    }

    pub fn bound(&self, bound: &syn::TypeParamBound) -> syn::TypeParamBound {
        let mut lifted = bound.clone();
        Lifting(self).visit_type_param_bound_mut(&mut lifted);
        lifted
    }

    pub fn generics(&self, generics: &Generics) -> Generics {
        let mut lifted = generics.clone();
        Lifting(self).visit_generics_mut(&mut lifted);
        lifted
    }

    /// The lifted generics of a type, trait or `impl`, with the engine as the first type parameter.
    pub fn generics_with_engine(&self, generics: &Generics) -> Generics {
        let (private, engine) = (&self.private, naming::engine());
        let mut lifted = self.generics(generics);
        let param: GenericParam = parse_quote!(#engine: #private::Engine);
        lifted.params.insert(generics.lifetimes().count(), param);
        lifted
    }

    /// The signature of a twin. Its patterns are left to the body.
    pub fn signature(&self, signature: &Signature, passive_params: &[bool]) -> Signature {
        let inner = self.with_generics(&signature.generics);
        let mut lifted = Signature {
            constness: None,
            abi: None,
            ..signature.clone()
        };
        Lifting(&inner).visit_generics_mut(&mut lifted.generics);
        Lifting(&inner).visit_return_type_mut(&mut lifted.output);
        for (index, param) in lifted.inputs.iter_mut().enumerate() {
            match param {
                FnArg::Typed(typed) if passive_params.get(index) == Some(&true) => {
                    *typed.ty = Type::Verbatim(inner.plain(&typed.ty))
                }
                FnArg::Typed(typed) => Lifting(&inner).visit_type_mut(&mut typed.ty),
                FnArg::Receiver(receiver) => Lifting(&inner).visit_receiver_mut(receiver),
            }
        }
        lifted
    }

    /// A constant expression that says whether a type has a twin (`LIFTS`) or is `Clone` (`CLONES`).
    pub fn probe(&self, ty: &impl ToTokens, question: &str) -> TokenStream {
        let (private, question) = (&self.private, Ident::new(question, Span::call_site()));
        // A constant in a type may not mention generic parameters, and none of them changes the answer.
        let closed = syntax::replace_words(self.plain(ty), &|word| match word {
            _ if word.starts_with('\'') => Some(quote!('static)),
            _ => self
                .const_params
                .iter()
                .any(|param| param == word)
                .then(|| quote!(1)),
        });
        quote!({ use #private::Otherwise as _; <#private::Probe<#closed>>::#question })
    }
}

/// The twin's path, without generic arguments: beside `import` if there is one, else beside `path`.
fn twin_path(path: &Path, import: Option<&names::Path>) -> Path {
    let mut twin = import.map_or_else(
        || path.clone(),
        |import| import.to_syntax(syntax::path_span(path)),
    );
    if let Some(last) = twin.segments.last_mut() {
        *last = naming::twin_name(&last.ident).into();
    }
    twin
}

struct Lifting<'a>(&'a Context);

impl Lifting<'_> {
    fn path_type(&self, path: &Path) -> TokenStream {
        let (
            context @ Context {
                private, engine, ..
            },
            span,
        ) = (self.0, syntax::generated_at(syntax::path_span(path)));
        match context.classify(path) {
            Named::Float => {
                let private = syntax::located(private, span);
                quote_spanned!(span=> #private::Real<#engine, #path>)
            }
            Named::Primitive => path.to_token_stream(),
            Named::Parameter => {
                let lifted = context.arguments(path);
                let mut segments = lifted.segments.iter();
                match segments
                    .next()
                    .and_then(|first| context.renamed.get(&first.ident.to_string()))
                {
                    Some(renamed) => quote!(#renamed #(::#segments)*),
                    None => lifted.into_token_stream(),
                }
            }
            Named::Generic => context.arguments(path).into_token_stream(),
            Named::Twin(twin, _) => context.instantiate(twin, path).into_token_stream(),
            Named::Expanded(target) => context.inside_alias().ty(&target).into_token_stream(),
            Named::Unmarked(_) if !context.mentions_type_param(path) => context.plain(path),
            Named::Unknown(Some(Found {
                definition: Definition::Data(data),
                ..
            })) if !data.marked && context.mentions_type_param(path) => {
                context.arguments(path).into_token_stream()
            }
            Named::Unmarked(_) => context.arguments(path).into_token_stream(),
            Named::Unknown(_) if context.mentions_type_param(path) => {
                let lifted = context.arguments(path);
                quote_spanned!(span=> <#lifted as #private::Generic<#engine>>::Twin)
            }
            Named::Unknown(_) => self.probed(path),
        }
    }

    fn probed(&self, ty: &impl ToTokens) -> TokenStream {
        let context @ Context {
            private, engine, ..
        } = self.0;
        let (plain, lifts) = (context.plain(ty), context.probe(ty, "LIFTS"));
        quote!(#private::TwinOf<#plain, #engine, #lifts>)
    }
}

impl VisitMut for Lifting<'_> {
    fn visit_type_mut(&mut self, ty: &mut Type) {
        match ty {
            Type::Path(TypePath {
                qself: None, path, ..
            }) => *ty = Type::Verbatim(self.path_type(path)),
            Type::Path(TypePath {
                qself: Some(qself),
                path,
                ..
            }) => *ty = Type::Verbatim(self.0.qualified(qself, path)),
            Type::Macro(call) => *ty = Type::Verbatim(self.probed(call)),
            _ => visit_mut::visit_type_mut(self, ty),
        }
    }

    fn visit_trait_bound_mut(&mut self, bound: &mut syn::TraitBound) {
        bound.path = self.0.trait_path(&bound.path);
    }

    fn visit_precise_capture_mut(&mut self, capture: &mut syn::PreciseCapture) {
        capture.params.insert(
            capture.params.len(),
            syn::CapturedParam::Ident(naming::engine()),
        );
    }

    fn visit_const_param_mut(&mut self, _: &mut syn::ConstParam) {}

    // Array lengths and constant arguments stay plain.
    fn visit_expr_mut(&mut self, expr: &mut syn::Expr) {
        *expr = syn::Expr::Verbatim(self.0.constant_expr(expr));
    }
}

impl Context {
    /// Lifts `<T as Trait>::rest` or `<T>::rest`.
    pub fn qualified(&self, qself: &syn::QSelf, path: &Path) -> TokenStream {
        let (ty, lifted) = (self.ty(&qself.ty), self.arguments(path));
        let rest = lifted.segments.iter().skip(qself.position);
        let owner = Path {
            leading_colon: path.leading_colon,
            segments: path.segments.iter().take(qself.position).cloned().collect(),
        };
        let owner = (qself.position > 0)
            .then(|| self.trait_path(&owner))
            .into_iter();
        quote!(<#ty #(as #owner)*> #(::#rest)*)
    }
}
