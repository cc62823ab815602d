//! Lifts types, bounds and signatures.

use super::definitions::{Alias, Definition, Found, Namespace, Resolved, Scope};
use super::spelling::type_predicates;
use crate::front::model::types::peel;
use crate::lift::naming;
use crate::syntax::{self, runtime};
use crate::{builtins, names};
use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use std::collections::HashMap;
use syn::visit_mut::{self, VisitMut};
use syn::{
    AngleBracketedGenericArguments as ArgumentList, FnArg, GenericArgument, GenericParam, Generics,
    Path, PathArguments, Signature, Type, TypeParamBound, parse_quote,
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

impl Named {
    /// The definition of what is marked, or may have a twin that only rustc can name.
    pub fn traced(&self) -> Option<&Found> {
        match self {
            Named::Twin(_, found) | Named::Unknown(Some(found)) => Some(found),
            _ => None,
        }
    }

    /// The definition of what is known to be marked.
    pub fn marked(&self) -> Option<&Definition> {
        match self {
            Named::Twin(_, found) => Some(&found.definition),
            _ => None,
        }
    }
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

    /// The runtime's hidden module and the engine, which most generated code names.
    pub fn runtime(&self) -> (&TokenStream, &TokenStream) {
        (&self.private, &self.engine)
    }

    pub fn with_generics(&self, generics: &Generics) -> Context {
        let mut inner = self.clone();
        for param in &generics.params {
            match param {
                GenericParam::Type(it) => inner.type_params.push(it.ident.to_string()),
                GenericParam::Const(it) => inner.const_params.push(it.ident.to_string()),
                GenericParam::Lifetime(_) => {}
            }
        }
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
        syntax::replace_self(tokens, self.self_ty.as_ref())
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
            Resolved::Unknown(_) | Resolved::Variant(..) => return Named::Unknown(None),
        };
        let marked = match &found.definition {
            Definition::Data(data) => data.marked,
            Definition::Trait(declared) => declared.marked,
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
        let is_certain = found.home.is_some() || matches!(found.definition, Definition::Trait(_));
        match marked {
            true if found.nameable => Named::Twin(twin_path(path, found.import.as_ref()), found),
            false if is_certain => Named::Unmarked(Some(found)),
            _ => Named::Unknown(Some(found)),
        }
    }

    /// The same for a name alone, as summaries keep them.
    pub fn classify_name(&self, name: &str) -> Named {
        self.classify(&syntax::path_from(&[name.to_owned()], Span::call_site()))
    }

    /// An alias such as `io::Result<T>` with its error spelt out, so that its value can be lifted alone.
    fn spelt_result(&self, path: &Path, resolved: &Resolved) -> Option<Type> {
        let is_own = matches!(resolved.definition(), Some(Definition::Data(_)));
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
        let resolved = || self.scope.resolve(names, Namespace::Values);
        names.last().is_some_and(|it| syntax::is_upper_case(it)) && resolved().constant().is_some()
    }

    /// The target of the alias at `path`, with its names spelt as they must be here.
    fn expand_alias(&self, alias: &Alias, found: &Found, path: &Path) -> Option<Type> {
        let target = self.alias_target(found)?.to_token_stream().to_string();
        (alias.generics.lifetimes == 0).then(|| alias.generics.substitute(&target, path))?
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

    /// A copy of `node` that `visit` has lifted.
    fn lifted<'a, T: Clone>(&'a self, node: &T, visit: fn(&mut Lifting<'a>, &mut T)) -> T {
        let mut lifted = node.clone();
        visit(&mut Lifting(self), &mut lifted);
        lifted
    }

    pub fn ty(&self, ty: &Type) -> Type {
        self.lifted(ty, Lifting::visit_type_mut)
    }

    /// The twin of a type that must be marked, spelt by name as the header of an `impl` needs it.
    pub fn named_ty(&self, ty: &Type) -> Type {
        match peel(ty) {
            Type::Reference(reference) => Type::Reference(syn::TypeReference {
                elem: Box::new(self.named_ty(&reference.elem)),
                ..reference.clone()
            }),
            Type::Path(it)
                if it.qself.is_none() && matches!(self.classify(&it.path), Named::Unknown(_)) =>
            {
                let twin = self.guess_twin(&it.path);
                parse_quote!(#twin)
            }
            _ => self.ty(ty),
        }
    }

    /// The twin, with its arguments, of what is taken to be marked.
    fn guess_twin(&self, path: &Path) -> Path {
        let import = match self.scope.resolve(path, Namespace::Types) {
            Resolved::Found(Found { import, .. }) | Resolved::Unknown(import) => import,
            _ => None,
        };
        self.instantiate(twin_path(path, import.as_ref()), path)
    }

    /// Gives `twin` the engine and the lifted arguments of `original`.
    pub fn instantiate(&self, mut twin: Path, original: &Path) -> Path {
        let mut list = match original.segments.last().map(|last| &last.arguments) {
            Some(PathArguments::AngleBracketed(list)) => self.argument_list(list),
            _ => parse_quote!(<>),
        };
        let is_lifetime = |it: &&GenericArgument| matches!(it, GenericArgument::Lifetime(_));
        let lifetimes = list.args.iter().take_while(is_lifetime).count();
        let engine = GenericArgument::Type(Type::Verbatim(self.engine.clone()));
        list.args.insert(lifetimes, engine);
        list.colon2_token = Some(Default::default());
        if let Some(last) = twin.segments.last_mut() {
            last.arguments = PathArguments::AngleBracketed(list);
        }
        twin
    }

    /// The path with its generic arguments lifted.
    pub fn arguments(&self, path: &Path) -> Path {
        self.lifted(path, Lifting::visit_path_mut)
    }

    fn argument_list(&self, list: &ArgumentList) -> ArgumentList {
        self.lifted(list, Lifting::visit_angle_bracketed_generic_arguments_mut)
    }

    pub fn turbofish(&self, call: &syn::ExprMethodCall) -> Option<ArgumentList> {
        call.turbofish.as_ref().map(|list| self.argument_list(list))
    }

    /// A trait that cannot be traced is taken to be marked, since rustc cannot be asked.
    pub fn is_marked_trait(&self, path: &Path) -> bool {
        let is_marked = |it: &Definition| matches!(it, Definition::Trait(it) if it.marked);
        let foreign_home = || self.scope.in_unmarked_crate(path, Namespace::Types);
        match self.classify(path) {
            Named::Twin(..) => true,
            Named::Unknown(Some(found)) if is_marked(&found.definition) => true,
            Named::Unknown(_) => {
                !builtins::FOREIGN_TRAITS.contains(&syntax::last_name(path))
                    && foreign_home().is_none()
            }
            _ => false,
        }
    }

    /// The trait that a marked `impl` of this one certainly gives the twin of its type.
    pub fn certain_trait_path(&self, path: &Path) -> Option<Path> {
        let is_certain = matches!(self.classify(path), Named::Twin(..) | Named::Generic);
        is_certain.then(|| self.trait_path(path))
    }

    /// Whether the trait's objects can enter a derivative.
    pub fn lifts_objects_of(&self, path: &Path) -> bool {
        matches!(self.classify(path).marked(), Some(Definition::Trait(it)) if it.makes_objects && it.has_hooks)
    }

    pub fn trait_path(&self, path: &Path) -> Path {
        match self.is_marked_trait(path) {
            true => self.guess_twin(path),
            false => self.arguments(path),
        }
    }

    pub fn bound(&self, bound: &TypeParamBound) -> TypeParamBound {
        self.lifted(bound, Lifting::visit_type_param_bound_mut)
    }

    pub fn generics(&self, generics: &Generics) -> Generics {
        self.lifted(generics, Lifting::visit_generics_mut)
    }

    /// The lifted generics of a type, trait or `impl`, with the engine as the first type parameter.
    pub fn generics_with_engine(&self, generics: &Generics) -> Generics {
        let (private, engine) = (&self.private, naming::engine());
        let mut lifted = self.generics(generics);
        let param: GenericParam = parse_quote!(#engine: #private::Engine);
        lifted.params.insert(generics.lifetimes().count(), param);
        lifted
    }

    /// The lifted bounds, inline or not, of the types that are `wanted`, as `where` predicates.
    pub fn predicates(
        &self,
        generics: &Generics,
        wanted: impl Fn(&Type) -> bool,
    ) -> Vec<TokenStream> {
        let inline = generics.type_params().map(|param| {
            let name = &param.ident;
            (None, parse_quote!(#name), &param.bounds)
        });
        let stated = type_predicates(generics)
            .map(|it| (it.lifetimes.as_ref(), it.bounded_ty.clone(), &it.bounds));
        let is_relaxed =
            |it: &&TypeParamBound| matches!(it, TypeParamBound::Trait(it) if it.maybe.is_some());
        let all = inline.chain(stated).filter(|(_, ty, _)| wanted(ty));
        Vec::from_iter(all.map(|(binder, ty, bounds)| {
            let (ty, kept) = (self.ty(&ty), bounds.iter().filter(|it| !is_relaxed(it)));
            let bounds = kept.map(|bound| self.bound(bound));
            quote!(#binder #ty: #(#bounds)+*)
        }))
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

    /// Lifts `<T as Trait>::rest` or `<T>::rest`.
    pub fn qualified(&self, qself: &syn::QSelf, path: &Path) -> TokenStream {
        let (ty, lifted) = (self.ty(&qself.ty), self.arguments(path));
        let rest = lifted.segments.iter().skip(qself.position);
        let owner = Path {
            leading_colon: path.leading_colon,
            segments: path.segments.iter().take(qself.position).cloned().collect(),
        };
        let owner = (qself.position > 0).then(|| self.trait_path(&owner));
        let owner = owner.iter();
        quote!(<#ty #(as #owner)*> #(::#rest)*)
    }

    /// A constant expression that says whether a type has a twin (`LIFTS`) or is `Clone` (`CLONES`).
    pub fn probe(&self, ty: &impl ToTokens, question: &str) -> TokenStream {
        let (private, question) = (&self.private, Ident::new(question, Span::call_site()));
        // A constant in a type may not mention generic parameters, and none of them changes the answer.
        let closed = syntax::replace_words(self.plain(ty), &|word| match word {
            _ if word.starts_with('\'') => Some(quote!('static)),
            _ if self.const_params.iter().any(|param| param == word) => Some(quote!(1)),
            _ => None,
        });
        quote!({ use #private::Otherwise as _; <#private::Probe<#closed>>::#question })
    }
}

/// The twin's path, without generic arguments: beside `import` if there is one, else beside `path`.
fn twin_path(path: &Path, import: Option<&names::Path>) -> Path {
    let imported = import.map(|import| import.to_syntax(syntax::path_span(path)));
    let mut twin = imported.unwrap_or_else(|| path.clone());
    if let Some(last) = twin.segments.last_mut() {
        *last = naming::twin_name(&last.ident).into();
    }
    twin
}

struct Lifting<'a>(&'a Context);

impl Lifting<'_> {
    fn path_type(&self, path: &Path) -> TokenStream {
        let (context, span) = (self.0, syntax::generated_at(syntax::path_span(path)));
        let (private, engine) = context.runtime();
        let is_generic = || context.mentions_type_param(path);
        let is_unmarked = |found: &Found| found.data().is_some_and(|it| !it.marked);
        let lifted = || context.arguments(path).into_token_stream();
        match context.classify(path) {
            Named::Float => {
                let private = syntax::located(private, span);
                quote_spanned!(span=> #private::Real<#engine, #path>)
            }
            Named::Primitive => path.to_token_stream(),
            Named::Parameter => {
                let lifted = context.arguments(path);
                let mut segments = lifted.segments.iter();
                let first = segments.next().map(|first| first.ident.to_string());
                match first.and_then(|first| context.renamed.get(&first)) {
                    Some(renamed) => quote!(#renamed #(::#segments)*),
                    None => lifted.into_token_stream(),
                }
            }
            Named::Twin(twin, _) => context.instantiate(twin, path).into_token_stream(),
            Named::Expanded(target) => context.inside_alias().ty(&target).into_token_stream(),
            Named::Unmarked(_) if !is_generic() => context.plain(path),
            Named::Unknown(Some(found)) if is_unmarked(&found) && is_generic() => lifted(),
            Named::Generic | Named::Unmarked(_) => lifted(),
            Named::Unknown(_) if is_generic() => {
                let lifted = lifted();
                quote_spanned!(span=> <#lifted as #private::Generic<#engine>>::Twin)
            }
            Named::Unknown(_) => self.probed(path),
        }
    }

    fn probed(&self, ty: &impl ToTokens) -> TokenStream {
        let (private, engine) = self.0.runtime();
        let (plain, lifts) = (self.0.plain(ty), self.0.probe(ty, "LIFTS"));
        quote!(#private::TwinOf<#plain, #engine, #lifts>)
    }
}

impl VisitMut for Lifting<'_> {
    fn visit_type_mut(&mut self, ty: &mut Type) {
        *ty = Type::Verbatim(match ty {
            Type::Path(it) => match &it.qself {
                None => self.path_type(&it.path),
                Some(qself) => self.0.qualified(qself, &it.path),
            },
            // rustc cannot be asked about a type that holds a parameter.
            Type::Macro(call) if self.0.mentions_type_param(&*call) && self.0.can_expand() => {
                let made = self
                    .0
                    .scope
                    .id
                    .items_made(&call.mac)
                    .and_then(|it| syn::parse2(it).ok());
                made.map_or_else(
                    || self.probed(call),
                    |it| self.0.inside_alias().ty(&it).into_token_stream(),
                )
            }
            Type::Macro(call) => self.probed(call),
            _ => return visit_mut::visit_type_mut(self, ty),
        });
    }

    fn visit_trait_bound_mut(&mut self, bound: &mut syn::TraitBound) {
        bound.path = self.0.trait_path(&bound.path);
    }

    fn visit_precise_capture_mut(&mut self, capture: &mut syn::PreciseCapture) {
        let engine = syn::CapturedParam::Ident(naming::engine());
        capture.params.push(engine);
    }

    fn visit_const_param_mut(&mut self, _: &mut syn::ConstParam) {}

    // Array lengths and constant arguments stay plain.
    fn visit_expr_mut(&mut self, expr: &mut syn::Expr) {
        // syn would put a second pair of braces around `{ N }`.
        if super::spelling::has_word(&*expr, "Self") {
            *expr = syn::Expr::Verbatim(self.0.constant_expr(expr));
        }
    }
}
