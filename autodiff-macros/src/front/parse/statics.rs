//! Moves a `static` out of a function's body, so that the function and its twin share it.

use super::tree::Node;
use crate::front::model::named;
use crate::syntax::{is_punct, mentions, words};
use proc_macro2::{Group, Ident, TokenStream, TokenTree};
use quote::{ToTokens, format_ident, quote};
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use syn::parse::{ParseStream, Parser};
use syn::visit_mut::{self, VisitMut};
use syn::{
    Attribute, Block, Expr, ImplItem, Item, ItemStatic, Stmt, TraitItem, UseTree, parse_quote,
};

/// The statics that were in the bodies of `node`, where imports now stand for them.
pub fn hoist(node: &mut Node) -> Vec<Node> {
    let mut hoister = Hoister::default();
    match node {
        Node::Function(function) => {
            if let Some(body) = &mut function.body {
                let name = &function.sig.ident;
                hoister.function(quote!(#name), [&[], &function.attrs], body);
            }
        }
        Node::Impl { syntax: block, .. } => {
            let (own, trait_) = (&block.self_ty, block.trait_.as_ref().map(|(path, _)| path));
            for item in &mut block.items {
                if let ImplItem::Fn(method) = item {
                    let (name, attrs) = (&method.sig.ident, [&*block.attrs, &method.attrs]);
                    hoister.function(quote!(#own #trait_ #name), attrs, &mut method.block);
                }
            }
        }
        Node::Trait(declared) => {
            for item in &mut declared.items {
                if let TraitItem::Fn(method) = item
                    && let Some(body) = &mut method.default
                {
                    let (own, name) = (&declared.ident, &method.sig.ident);
                    hoister.function(quote!(#own #name), [&declared.attrs, &method.attrs], body);
                }
            }
        }
        _ => {}
    }
    hoister.hoisted.into_iter().map(Node::Other).collect()
}

/// The statics that a statement declares, and whether they are thread-local.
pub fn declared(statement: &Stmt) -> Option<(Vec<ItemStatic>, bool)> {
    let call = match statement {
        Stmt::Item(Item::Static(it)) => return Some((vec![it.clone()], false)),
        Stmt::Item(Item::Macro(it)) => &it.mac,
        Stmt::Macro(it) => &it.mac,
        _ => return None,
    };
    let list = |input: ParseStream| {
        let mut statics = Vec::new();
        // The last semicolon is optional, so one has been added.
        while !input.is_empty() && input.parse::<Option<syn::Token![;]>>()?.is_none() {
            statics.push(input.parse()?);
        }
        Ok((statics, true))
    };
    let tokens = &call.tokens;
    (call.path.segments.last()?.ident == "thread_local")
        .then(|| list.parse2(quote!(#tokens;)).ok())?
}

#[derive(Default)]
struct Hoister {
    /// Tells this function from its siblings.
    place: TokenStream,
    cfgs: TokenStream,
    /// The items of the enclosing blocks, which cannot be named from outside.
    around: Vec<Item>,
    hoisted: Vec<Item>,
}

impl VisitMut for Hoister {
    fn visit_block_mut(&mut self, block: &mut Block) {
        let (outer, before) = (self.around.len(), self.hoisted.len());
        for statement in &block.stmts {
            if let Stmt::Item(item) = statement {
                self.around.push(item.clone());
            }
        }
        for statement in std::mem::take(&mut block.stmts) {
            let replacements = self.moved(&statement).unwrap_or_else(|| vec![statement]);
            block.stmts.extend(replacements);
        }
        visit_mut::visit_block_mut(self, block);
        for statement in &mut block.stmts {
            if let Stmt::Item(Item::Use(import)) = statement
                && self.hoisted.len() > before
            {
                import.attrs.push(parse_quote!(#[allow(unused_imports)]));
            }
        }
        self.around.truncate(outer);
    }

    fn visit_item_mod_mut(&mut self, _: &mut syn::ItemMod) {}

    // A long sum would be a deep recursion. What this misses is refused when the body is lifted.
    fn visit_expr_binary_mut(&mut self, _: &mut syn::ExprBinary) {}
}

impl Hoister {
    /// `attrs` are those of the `impl` or trait, and the function's own.
    fn function(&mut self, place: TokenStream, attrs: [&[Attribute]; 2], body: &mut Block) {
        let cfgs = attrs.into_iter().flat_map(|attrs| named(attrs, "cfg"));
        (self.place, self.cfgs) = (place, quote!(#(#cfgs)*));
        self.visit_block_mut(body);
    }

    /// Hoists what the statement declares, and gives the imports that replace it.
    fn moved(&mut self, statement: &Stmt) -> Option<Vec<Stmt>> {
        let (statics, is_thread_local) = declared(statement)?;
        let is_type_name =
            |name: &str| name.contains(char::is_lowercase) && name.starts_with(char::is_uppercase);
        let is_table = |it: &ItemStatic| {
            it.mutability == syn::StaticMutability::None && !mentions(&it.ty, is_type_name)
        };
        if statics.iter().all(is_table) || statics.iter().any(|it| self.needs_the_body(it)) {
            return None;
        }
        let imports = Vec::from_iter(self.around.iter().filter(|it| matches!(it, Item::Use(_))));
        let mut replacements = Vec::new();
        for mut item in statics {
            let key = (words(self.place.clone()), self.hoisted.len());
            let serial = BuildHasherDefault::<DefaultHasher>::new().hash_one(key) as u32;
            let name = item.ident.clone();
            item.ident = format_ident!("{name}_{serial:X}", span = name.span());
            *item.ty = syn::parse2(self.without_imports(item.ty.to_token_stream())).ok()?;
            *item.expr = match &*item.expr {
                Expr::Const(syn::ExprConst { block, .. }) => {
                    parse_quote!(const { #(#imports)* #block })
                }
                value => parse_quote!({ #(#imports)* #value }),
            };
            item.attrs.push(parse_quote!(#[allow(unused)]));
            let (cfgs, hidden) = (&self.cfgs, &item.ident);
            let own_cfgs = named(&item.attrs, "cfg");
            replacements.push(parse_quote!(#(#own_cfgs)* use #hidden as #name;));
            self.hoisted.push(match is_thread_local {
                true => parse_quote!(#cfgs ::std::thread_local! { #item }),
                false => parse_quote!(#cfgs #item),
            });
        }
        Some(replacements)
    }

    /// Whether the static may name something that the body defines.
    fn needs_the_body(&self, item: &ItemStatic) -> bool {
        let (ty, value) = (&item.ty, &item.expr);
        let names = words(quote!(#ty #value));
        self.around.iter().any(|other| {
            let name = match other {
                Item::Const(it) => &it.ident,
                Item::Enum(it) => &it.ident,
                Item::Fn(it) => &it.sig.ident,
                Item::Mod(it) => &it.ident,
                Item::Static(it) => &it.ident,
                Item::Struct(it) => &it.ident,
                Item::Trait(it) => &it.ident,
                Item::Type(it) => &it.ident,
                Item::Macro(syn::ItemMacro {
                    ident: Some(name), ..
                }) => name,
                Item::Use(import) => return import.to_token_stream().to_string().contains('*'),
                _ => return false,
            };
            names.contains(&name.to_string())
        })
    }

    /// The type, with full paths for the names that the body imports.
    fn without_imports(&self, ty: TokenStream) -> TokenStream {
        let (mut spelt, mut follows_colon) = (TokenStream::new(), false);
        for token in ty {
            let imported = |name| {
                self.around.iter().rev().find_map(|item| match item {
                    Item::Use(import) => path_of(&import.tree, name),
                    _ => None,
                })
            };
            spelt.extend(match &token {
                TokenTree::Ident(name) if !follows_colon => {
                    imported(name).unwrap_or_else(|| quote!(#name))
                }
                TokenTree::Group(group) => {
                    Group::new(group.delimiter(), self.without_imports(group.stream()))
                        .into_token_stream()
                }
                _ => quote!(#token),
            });
            follows_colon = is_punct(&token, ':');
        }
        spelt
    }
}

/// The path that `tree` imports as `name`.
fn path_of(tree: &UseTree, name: &Ident) -> Option<TokenStream> {
    match tree {
        UseTree::Path(syn::UsePath { ident, tree, .. }) => match path_of(tree, name) {
            Some(rest) => Some(quote!(#ident::#rest)),
            None => (ident == name && path_of(tree, &format_ident!("self")).is_some())
                .then(|| quote!(#ident)),
        },
        UseTree::Name(it) => (it.ident == *name).then(|| name.to_token_stream()),
        UseTree::Rename(it) => (it.rename == *name).then(|| it.ident.to_token_stream()),
        UseTree::Group(group) => group.items.iter().find_map(|tree| path_of(tree, name)),
        UseTree::Glob(_) => None,
    }
}
