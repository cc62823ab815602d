//! The syntax of a node, with its macros expanded.

use super::expand;
use super::node::{Holder, Node};
use crate::front::check;
use crate::front::model::{Derivative, Function, Item, Other, RuleGroup};
use crate::names::{DefId, ItemId, ScopeId};
use crate::syntax::macro_rules::MAX_ITEM_DEPTH;
use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use std::rc::Rc;
use syn::ext::IdentExt;
use syn::{Attribute, ImplItem, Signature, TraitItem};

#[derive(Clone)]
pub enum Source {
    Function(Rc<Function>),
    Derivative(Rc<Derivative>),
    Rules(Rc<RuleGroup>),
    /// A struct, an enum, an alias, a constant or a static.
    Other(Rc<Other>),
    /// Both are without their functions and constants.
    Impl(Rc<syn::ItemImpl>),
    Trait(Rc<syn::ItemTrait>),
    Constant(Rc<Constant>),
    /// What an `extern` block declares.
    Foreign(Option<Rc<Declared>>),
}

/// A foreign function.
pub struct Declared {
    pub abi: syn::Abi,
    pub function: syn::ForeignItemFn,
}

/// An associated constant.
pub struct Constant {
    pub vis: syn::Visibility,
    pub name: syn::Ident,
    pub ty: syn::Type,
    pub value: Option<syn::Expr>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    Marked,
    Unmarked,
    /// The user has said that no derivative flows through it.
    Passive,
}

/// An `impl` or a trait.
pub struct Container {
    pub header: Source,
    pub members: Vec<(String, Source)>,
    pub is_passive: bool,
    /// Whether a macro among its members cannot be expanded.
    pub has_unseen: bool,
}

impl Source {
    pub fn of_item(def: DefId) -> Option<Source> {
        let data = def.data();
        Some(match data.item.as_marked()? {
            Item::Other(other) => match &other.syntax {
                syn::Item::ForeignMod(block) => {
                    Source::Foreign(block.items.iter().find_map(|it| match it {
                        syn::ForeignItem::Fn(it) if it.sig.ident.unraw() == data.name => {
                            Some(Rc::new(Declared {
                                abi: block.abi.clone(),
                                function: it.clone(),
                            }))
                        }
                        _ => None,
                    }))
                }
                syn::Item::Fn(it) => {
                    Source::Function(plain(&it.attrs, &it.vis, &it.sig, Some(&it.block)))
                }
                _ => Source::Other(other),
            },
            item => Source::of_function(&item)?.with_statics_in_place(data.item),
        })
    }

    /// The front end moves a `static` out of a body, which has not happened to an unmarked function.
    fn with_statics_in_place(self, id: ItemId) -> Source {
        let Source::Function(function) = &self else {
            return self;
        };
        let may_have_moved = |body: &syn::Block| {
            !id.is_in_marked_code() && crate::syntax::mentions(body, |it| it == "use")
        };
        let written = function
            .body
            .as_ref()
            .filter(|it| may_have_moved(it))
            .and_then(|_| match id.item()?.syntax()? {
                syn::Item::Fn(it) => Some((*it.block).clone()),
                syn::Item::Impl(block) => block.items.iter().find_map(|it| match it {
                    ImplItem::Fn(it) if it.sig.ident == function.sig.ident => {
                        Some(it.block.clone())
                    }
                    _ => None,
                }),
                _ => None,
            });
        match written
            .filter(|it| crate::syntax::mentions(it, |it| it == "static" || it == "thread_local"))
        {
            Some(body) => Source::Function(Rc::new(Function {
                body: Some(body),
                ..(**function).clone()
            })),
            None => self,
        }
    }

    fn of_function(item: &Item) -> Option<Source> {
        match item {
            Item::Function(it) => Some(Source::Function(it.clone())),
            Item::Derivative(it) => Some(Source::Derivative(it.clone())),
            Item::Rules(it) => Some(Source::Rules(it.clone())),
            _ => None,
        }
    }

    /// The same with the `macro_rules!` calls in it replaced by what they make.
    pub fn expanded(self, scope: ScopeId) -> Source {
        match self {
            Source::Function(it) => Source::Function(expand::function(it, scope)),
            Source::Other(it) => Source::Other(expand::other(it, scope)),
            Source::Constant(it) => Source::Constant(Rc::new(Constant {
                value: it.value.as_ref().map(|it| expand::expression(it, scope)),
                vis: it.vis.clone(),
                name: it.name.clone(),
                ty: it.ty.clone(),
            })),
            other => other,
        }
    }

    pub fn signature(&self) -> Option<&Signature> {
        match self {
            Source::Function(it) => Some(&it.sig),
            Source::Derivative(it) => Some(&it.signature),
            Source::Rules(it) => Some(&it.primal.sig),
            Source::Foreign(it) => it.as_ref().map(|it| &it.function.sig),
            _ => None,
        }
    }

    pub fn attributes(&self) -> &[Attribute] {
        match self {
            Source::Function(it) => &it.attrs,
            Source::Other(it) => crate::syntax::attributes(&it.syntax),
            Source::Impl(it) => &it.attrs,
            Source::Trait(it) => &it.attrs,
            _ => &[],
        }
    }

    /// That of a member.
    pub fn visibility(&self) -> Option<syn::Visibility> {
        Some(match self {
            Source::Function(it) => it.vis.clone(),
            Source::Derivative(it) => it.vis.clone(),
            Source::Rules(it) => it.primal.vis.clone(),
            Source::Constant(it) => it.vis.clone(),
            _ => return None,
        })
    }

    pub fn is_generic(&self) -> bool {
        match self {
            Source::Other(it) => crate::front::model::generics_of(&it.syntax)
                .type_params()
                .next()
                .is_some(),
            _ => self.signature().is_some_and(crate::syntax::is_generic),
        }
    }

    pub fn is_passive(&self) -> bool {
        match self {
            Source::Function(it) => !it.marked,
            Source::Other(it) => !it.marked,
            _ => false,
        }
    }

    /// What its users see of it.
    pub fn interface(&self) -> TokenStream {
        match self {
            Source::Other(other) => match &other.syntax {
                syn::Item::Const(syn::ItemConst { ty, .. })
                | syn::Item::Static(syn::ItemStatic { ty, .. }) => quote!(#ty),
                other => quote!(#other),
            },
            Source::Impl(it) => quote!(#it),
            Source::Trait(it) => quote!(#it),
            Source::Constant(it) => it.ty.to_token_stream(),
            _ => self.signature().to_token_stream(),
        }
    }

    pub fn whole(&self) -> TokenStream {
        let function = |it: &Function| {
            let (signature, body) = (&it.sig, &it.body);
            quote!(#signature #body)
        };
        match self {
            Source::Function(it) => function(it),
            Source::Derivative(it) => {
                let (signature, primal) = (&it.signature, &it.primal.path);
                quote!(#signature { #primal })
            }
            Source::Rules(it) => {
                let rules = it.rules.iter().map(|it| &it.body);
                let all = [&it.primal].into_iter().chain(&it.augmented).chain(rules);
                let tape = &it.tape;
                all.map(function).chain([quote!(#tape)]).collect()
            }
            Source::Other(it) => it.syntax.to_token_stream(),
            Source::Constant(it) => {
                let (ty, value) = (&it.ty, &it.value);
                quote!(#ty = #value)
            }
            _ => self.interface(),
        }
    }
}

fn plain(
    attrs: &[Attribute],
    vis: &syn::Visibility,
    signature: &Signature,
    body: Option<&syn::Block>,
) -> Rc<Function> {
    Rc::new(Function::new(
        attrs.to_vec(),
        vis.clone(),
        signature.clone(),
        body.cloned(),
    ))
}

impl Container {
    pub fn of(holder: Holder) -> Option<Container> {
        let node: Node = holder.node();
        Container::read(&node.item_id().as_marked()?, node.item_id(), 0)
    }

    fn read(item: &Item, id: ItemId, depth: usize) -> Option<Container> {
        let (header, is_passive) = match item {
            Item::Impl(it) => (syn::Item::Impl(it.syntax.clone()), false),
            Item::Trait(it) => (syn::Item::Trait(it.syntax.clone()), false),
            other => (other.syntax()?.clone(), true),
        };
        let (mut members, mut calls) = (Vec::new(), Vec::new());
        let header = match header {
            syn::Item::Impl(mut block) => {
                block
                    .items
                    .retain(|it| take_from_impl(it, &mut members, &mut calls));
                Source::Impl(Rc::new(block))
            }
            syn::Item::Trait(mut declared) => {
                declared
                    .items
                    .retain(|it| take_from_trait(it, &mut members, &mut calls));
                Source::Trait(Rc::new(declared))
            }
            _ => return None,
        };
        for child in item.children() {
            let names = child
                .function_names()
                .into_iter()
                .map(|it| it.unraw().to_string());
            members.extend(names.filter_map(|name| {
                Some((name, Source::of_function(child)?.with_statics_in_place(id)))
            }));
        }
        let mut container = Container {
            header,
            members,
            is_passive,
            has_unseen: false,
        };
        for call in calls {
            container.add_made(&call, id, depth);
        }
        Some(container)
    }

    fn add_made(&mut self, call: &syn::Macro, id: ItemId, depth: usize) {
        let header = match self.header {
            Source::Impl(_) => quote!(impl Made),
            _ => quote!(trait Made),
        };
        let made = id
            .scope()
            .items_made(call)
            .filter(|_| depth < MAX_ITEM_DEPTH)
            .and_then(|made| {
                let unit = check::unit(quote!(#header { #made }), &mut Default::default());
                Container::read(unit.items.last()?, id, depth + 1)
            });
        let Some(made) = made else {
            return self.has_unseen = true;
        };
        self.members.extend(made.members);
        self.has_unseen |= made.has_unseen;
        match (&mut self.header, &made.header) {
            (Source::Impl(own), Source::Impl(made)) => {
                Rc::make_mut(own).items.extend_from_slice(&made.items)
            }
            (Source::Trait(own), Source::Trait(made)) => {
                Rc::make_mut(own).items.extend_from_slice(&made.items)
            }
            _ => {}
        }
    }
}

type Members = Vec<(String, Source)>;

/// Says whether the item belongs to the header.
fn take_from_impl(item: &ImplItem, members: &mut Members, calls: &mut Vec<syn::Macro>) -> bool {
    match item {
        ImplItem::Const(it) => members.push(constant(&it.vis, &it.ident, &it.ty, Some(&it.expr))),
        ImplItem::Fn(it) => members.push(function(plain(
            &it.attrs,
            &it.vis,
            &it.sig,
            Some(&it.block),
        ))),
        ImplItem::Macro(it) => calls.push(it.mac.clone()),
        _ => return true,
    }
    false
}

fn take_from_trait(item: &TraitItem, members: &mut Members, calls: &mut Vec<syn::Macro>) -> bool {
    let vis = syn::Visibility::Inherited;
    match item {
        TraitItem::Const(it) => members.push(constant(
            &vis,
            &it.ident,
            &it.ty,
            it.default.as_ref().map(|it| &it.1),
        )),
        TraitItem::Fn(it) => members.push(function(plain(
            &it.attrs,
            &vis,
            &it.sig,
            it.default.as_ref(),
        ))),
        TraitItem::Macro(it) => calls.push(it.mac.clone()),
        _ => return true,
    }
    false
}

fn function(function: Rc<Function>) -> (String, Source) {
    (
        function.sig.ident.unraw().to_string(),
        Source::Function(function),
    )
}

fn constant(
    vis: &syn::Visibility,
    name: &syn::Ident,
    ty: &syn::Type,
    value: Option<&syn::Expr>,
) -> (String, Source) {
    let constant = Constant {
        vis: vis.clone(),
        name: name.clone(),
        ty: ty.clone(),
        value: value.cloned(),
    };
    (
        name.unraw().to_string(),
        Source::Constant(Rc::new(constant)),
    )
}
