//! The tree of items that one macro call sees.

use super::{Derivative, RuleGroup, types};
use crate::syntax::excerpt::Excerpt;
use crate::syntax::{mentions, replace_self};
use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use std::rc::Rc;
use syn::{AttrStyle, Attribute, Block, Generics, Ident, Path, Signature, Type, Visibility};

/// All that one macro call sees: one item under an attribute, or the contents of a block.
#[derive(Clone, Default)]
pub struct Unit {
    pub items: Vec<Item>,
}

#[derive(Clone)]
pub enum Item {
    Function(Rc<Function>),
    /// A derivative for an engine to write. It is a sibling of its primal or of its declaration.
    Derivative(Rc<Derivative>),
    /// An `extern "autodiff"` group with rules or a custom tape. Other groups dissolve into siblings.
    Rules(Rc<RuleGroup>),
    Impl(Rc<Impl>),
    Trait(Rc<Trait>),
    Module(Rc<Module>),
    Other(Rc<Other>),
}

/// A free function, a method or a trait's method.
#[derive(Clone)]
pub struct Function {
    /// Outer and inner attributes.
    pub attrs: Vec<Attribute>,
    pub vis: Visibility,
    pub sig: Signature,
    /// Absent for a trait's required method.
    pub body: Option<Block>,
    /// False under `#[autodiff(passive)]`, for tests, and for the opaque parts of a rule group.
    pub marked: bool,
    /// For each parameter, `self` included, whether it is `#[autodiff(passive)]`.
    pub passive_params: Vec<bool>,
    pub place: Place,
    /// For a copy of a function that was read from a file, the source of the real one.
    pub excerpt: Option<Excerpt>,
}

/// A marked `impl` block. A passive one is an [`Other`].
#[derive(Clone)]
pub struct Impl {
    /// The block without its functions: constants, types and macro calls remain.
    pub syntax: syn::ItemImpl,
    /// Functions, derivatives and rule groups.
    pub members: Vec<Item>,
}

/// A marked trait. A passive one is an [`Other`].
#[derive(Clone)]
pub struct Trait {
    /// The trait without its functions.
    pub syntax: syn::ItemTrait,
    /// Functions and derivatives.
    pub members: Vec<Item>,
}

/// A marked inline module. A passive one, or `mod file;`, is an [`Other`].
#[derive(Clone)]
pub struct Module {
    pub attrs: Vec<Attribute>,
    pub vis: Visibility,
    pub ident: Ident,
    pub items: Vec<Item>,
}

/// A struct, enum, alias, `use`, constant, macro or any other item that holds no marked function.
#[derive(Clone)]
pub struct Other {
    pub syntax: syn::Item,
    /// False under `#[autodiff(passive)]` and for tests.
    pub marked: bool,
    /// The `#[autodiff(passive)]` fields, as (variant, field) indices. A struct is variant 0.
    pub passive_fields: Vec<(usize, usize)>,
}

/// Where in the unit a function stands.
#[derive(Clone, Default)]
pub struct Place {
    /// Absent for a free function.
    pub owner: Option<Owner>,
}

/// The header of the `impl` or trait that holds a method.
#[derive(Clone)]
pub struct Owner {
    pub generics: Generics,
    /// Absent in a trait's declaration.
    pub self_ty: Option<Type>,
    /// The trait that is implemented or declared.
    pub trait_: Option<Path>,
}

impl Unit {
    /// Every item at any depth, each container before its contents.
    pub fn walk(&self) -> Vec<&Item> {
        fn visit<'a>(items: &'a [Item], all: &mut Vec<&'a Item>) {
            for item in items {
                all.push(item);
                visit(item.children(), all);
            }
        }
        let mut all = Vec::new();
        visit(&self.items, &mut all);
        all
    }
}

impl Item {
    /// Tells it from all other items that exist at once.
    pub fn address(&self) -> *const () {
        match self {
            Item::Function(it) => Rc::as_ptr(it).cast(),
            Item::Derivative(it) => Rc::as_ptr(it).cast(),
            Item::Rules(it) => Rc::as_ptr(it).cast(),
            Item::Impl(it) => Rc::as_ptr(it).cast(),
            Item::Trait(it) => Rc::as_ptr(it).cast(),
            Item::Module(it) => Rc::as_ptr(it).cast(),
            Item::Other(it) => Rc::as_ptr(it).cast(),
        }
    }

    /// The functions that it declares. A group's primal comes first.
    pub fn function_names(&self) -> Vec<&Ident> {
        match self {
            Item::Function(it) => vec![&it.sig.ident],
            Item::Derivative(it) => vec![it.name()],
            Item::Rules(group) => {
                let functions = [&group.primal].into_iter().chain(&group.augmented);
                let rules = group.rules.iter();
                let rules = rules.flat_map(|it| [it.declared.name(), &it.body.sig.ident]);
                let mut names = Vec::from_iter(functions.map(|it| &it.sig.ident).chain(rules));
                names.dedup();
                names
            }
            _ => Vec::new(),
        }
    }

    /// The visibility of a function, a derivative or a group's primal.
    pub fn visibility(&self) -> Option<&Visibility> {
        match self {
            Item::Function(it) => Some(&it.vis),
            Item::Derivative(it) => Some(&it.vis),
            Item::Rules(it) => Some(&it.primal.vis),
            _ => None,
        }
    }

    /// The syntax of an [`Other`].
    pub fn syntax(&self) -> Option<&syn::Item> {
        match self {
            Item::Other(other) => Some(&other.syntax),
            _ => None,
        }
    }

    pub fn children(&self) -> &[Item] {
        match self {
            Item::Impl(block) => &block.members,
            Item::Trait(declared) => &declared.members,
            Item::Module(module) => &module.items,
            Item::Function(_) | Item::Derivative(_) | Item::Rules(_) | Item::Other(_) => &[],
        }
    }
}

impl Function {
    /// An unmarked free function.
    pub fn new(
        attrs: Vec<Attribute>,
        vis: Visibility,
        sig: Signature,
        body: Option<Block>,
    ) -> Self {
        Function {
            attrs,
            vis,
            passive_params: vec![false; sig.inputs.len()],
            sig,
            body,
            marked: false,
            place: Place::default(),
            excerpt: None,
        }
    }

    pub fn with_mark(&self, marked: bool) -> Function {
        Function {
            marked,
            ..self.clone()
        }
    }

    /// Those of its `impl` or trait, then its own.
    pub fn all_generics(&self) -> Vec<&Generics> {
        let outer = self.place.owner.iter().map(|it| &it.generics);
        outer.chain([&self.sig.generics]).collect()
    }

    /// The type parameters that may hold derivatives: those of its parameters that are not passive,
    /// and those that only its result names.
    pub fn carried_types(&self) -> Vec<Ident> {
        let names = |ty: &Type, name: &Ident| {
            mentions(replace_self(ty, self.place.self_ty()), |word| name == word)
        };
        let is_carried = |name: &&Ident| {
            let params = self.sig.inputs.iter().zip(&self.passive_params);
            let mut naming = params
                .filter(|it| names(&types::of_param(it.0), name))
                .peekable();
            match naming.peek() {
                Some(_) => naming.any(|(_, passive)| !passive),
                None => types::of_result(&self.sig).is_some_and(|it| names(it, name)),
            }
        };
        let all = self
            .all_generics()
            .into_iter()
            .flat_map(|it| it.type_params());
        all.map(|it| &it.ident)
            .filter(is_carried)
            .cloned()
            .collect()
    }

    /// The `cfg` attributes, which everything generated from this function must repeat.
    pub fn cfgs(&self) -> impl Iterator<Item = &Attribute> {
        named(&self.attrs, "cfg")
    }

    /// The expression that names this function from where it stands: `f` or `Self::f`.
    pub fn path(&self) -> syn::ExprPath {
        self.place.path_of(&self.sig.ident)
    }
}

impl Impl {
    /// The block with this code for its members.
    pub fn enclose(&self, members: TokenStream) -> TokenStream {
        let mut syntax = self.syntax.clone();
        syntax.items.push(syn::ImplItem::Verbatim(members));
        syntax.into_token_stream()
    }
}

impl Trait {
    /// The trait with this code for its members.
    pub fn enclose(&self, members: TokenStream) -> TokenStream {
        let mut syntax = self.syntax.clone();
        syntax.items.push(syn::TraitItem::Verbatim(members));
        syntax.into_token_stream()
    }
}

impl Module {
    /// The module with this code for its items.
    pub fn enclose(&self, items: TokenStream) -> TokenStream {
        let ((outer, inner), vis, ident) = (by_style(&self.attrs), &self.vis, &self.ident);
        quote!(#(#outer)* #vis mod #ident { #(#inner)* #items })
    }
}

impl Place {
    pub fn self_ty(&self) -> Option<&Type> {
        self.owner.as_ref()?.self_ty.as_ref()
    }

    pub fn trait_(&self) -> Option<&Path> {
        self.owner.as_ref()?.trait_.as_ref()
    }

    pub fn is_trait_declaration(&self) -> bool {
        self.owner.is_some() && self.self_ty().is_none()
    }

    /// The expression that names a function here: `f`, `Self::f` or `<Self as Trait>::f`.
    pub fn path_of(&self, name: &Ident) -> syn::ExprPath {
        match self.trait_() {
            Some(trait_) => syn::parse_quote!(<Self as #trait_>::#name),
            None if self.owner.is_some() => syn::parse_quote!(Self::#name),
            None => syn::parse_quote!(#name),
        }
    }
}

/// The variants of a struct or an enum, each with its fields. A struct has one, without syntax.
pub fn variants(item: &syn::Item) -> Vec<(Option<&syn::Variant>, &syn::Fields)> {
    match item {
        syn::Item::Struct(it) => vec![(None, &it.fields)],
        syn::Item::Enum(it) => Vec::from_iter(it.variants.iter().map(|it| (Some(it), &it.fields))),
        _ => Vec::new(),
    }
}

/// Those of a struct or an enum.
pub fn generics_of(item: &syn::Item) -> Generics {
    match item {
        syn::Item::Struct(syn::ItemStruct { generics, .. })
        | syn::Item::Enum(syn::ItemEnum { generics, .. }) => generics.clone(),
        _ => Generics::default(),
    }
}

/// The outer attributes, and the inner ones.
pub fn by_style(attrs: &[Attribute]) -> (Vec<&Attribute>, Vec<&Attribute>) {
    attrs.iter().partition(|it| it.style == AttrStyle::Outer)
}

/// The attributes of this name.
pub fn named<'a>(attrs: &'a [Attribute], name: &str) -> impl Iterator<Item = &'a Attribute> {
    attrs.iter().filter(move |it| it.path().is_ident(name))
}

impl ToTokens for Function {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        let (outer, inner) = by_style(&self.attrs);
        let Function { vis, sig, .. } = self;
        tokens.extend(quote!(#(#outer)* #vis #sig));
        match &self.body {
            Some(Block { brace_token, stmts }) => {
                brace_token.surround(tokens, |body| body.extend(quote!(#(#inner)* #(#stmts)*)));
            }
            None => tokens.extend(quote!(;)),
        }
    }
}
