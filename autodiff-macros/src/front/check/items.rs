//! Walks the tree, decides what is marked, and hands each set of sibling functions to `group`.

use super::group::{self, Entry, Wrapper, Written};
use super::same::mentions;
use crate::front::model::{Function, Impl, Item, Module, Other, Owner, Place, Trait, by_style};
use crate::front::parse::{self, Directives, FnNode, Node, depth};
use crate::syntax::report::Report;
use proc_macro2::{Ident, TokenStream, TokenTree};
use quote::{ToTokens, quote};
use std::rc::Rc;
use syn::visit_mut::VisitMut;
use syn::{Attribute, Fields, FnArg, ImplItem, ItemImpl, ItemTrait, Token, TraitItem};

/// The contents of a macro call or a module.
pub fn block(tokens: TokenStream, place: &Place, report: &mut Report) -> Vec<Item> {
    let nodes = report.accept(parse::nodes(tokens)).unwrap_or_default();
    let items = siblings(nodes, None, place, report);
    group::check_names(items, report)
}

fn is_block(call: &syn::ItemMacro) -> bool {
    let last = call.mac.path.segments.last();
    call.ident.is_none() && last.is_some_and(|last| last.ident == "autodiff")
}

fn siblings(
    nodes: Vec<Node>,
    wrapper: Option<Wrapper>,
    place: &Place,
    report: &mut Report,
) -> Vec<Item> {
    let mut entries = Vec::new();
    for node in nodes {
        let items = match node {
            Node::Function(node) => {
                let written = function(node, wrapper.is_some(), place, report);
                entries.push(Entry::Function(written.into()));
                continue;
            }
            Node::Extern {
                attrs,
                keyword,
                nodes,
            } => extern_group(attrs, keyword, nodes, place, report),
            Node::Impl { syntax, keyword } => vec![impl_block(syntax, keyword, place, report)],
            Node::Trait(syntax) => vec![trait_declaration(syntax, place, report)],
            Node::Module {
                attrs,
                vis,
                ident,
                contents,
            } => {
                let header = Module {
                    attrs,
                    vis,
                    ident,
                    items: Vec::new(),
                };
                vec![module(header, contents, place, report)]
            }
            Node::Other(syn::Item::Macro(call))
                if is_block(&call) && call.attrs.iter().all(is_bare_mark) =>
            {
                block(call.mac.tokens, place, report)
            }
            Node::Other(syntax) => vec![other(syntax, report)],
        };
        entries.extend(items.into_iter().map(Entry::Done));
    }
    group::resolve(entries, wrapper, report)
}

fn is_bare_mark(attr: &Attribute) -> bool {
    matches!(&attr.meta, syn::Meta::Path(path) if path.is_ident("autodiff"))
}

fn function(node: FnNode, wrapped: bool, place: &Place, report: &mut Report) -> Written {
    let FnNode {
        mut attrs,
        vis,
        mut sig,
        body,
    } = node;
    let directives = Directives::take(&mut attrs, report);
    directives.no_tape(report);
    let passive_params = (sig.inputs.iter_mut())
        .map(|param| match param {
            FnArg::Receiver(receiver) => is_passive(&mut receiver.attrs, "a parameter", report),
            FnArg::Typed(typed) => is_passive(&mut typed.attrs, "a parameter", report),
        })
        .collect();
    let mut marked = directives.marks(&attrs);
    if let Some(span) = directives
        .passive
        .filter(|_| !directives.requests.is_empty())
    {
        report.at(
            span,
            "a function that has a derivative cannot be passive; remove one of the attributes",
        );
        marked = true;
    }
    if marked && place.owner.is_none() && (sig.receiver().is_some() || mentions(&sig, "Self")) {
        report.on(
            &sig.ident,
            "a method needs its `impl` marked: put `#[autodiff]` on the `impl` block",
        );
        marked = false;
    }
    if let Some(call) = call_site_macro(body.to_token_stream()).filter(|_| marked) {
        // In a marked module, this is most likely the code that drives the model.
        marked = false;
        let asks_for_derivative = |first| !group::is_rule(first, wrapped);
        if directives.mark.is_some() || directives.requests.first().is_some_and(asks_for_derivative)
        {
            report.on(&call, format!(
                "`{call}!` cannot be differentiated; declare the inner derivative with `#[autodiff(MODE, ..)]` and call that"
            ));
        }
    }
    let place = place.clone();
    let function = Function {
        attrs,
        vis,
        sig,
        body,
        marked,
        passive_params,
        place,
    };
    Written {
        function,
        directives,
    }
}

/// The name of the first call of `gradient!` or its like.
fn call_site_macro(tokens: TokenStream) -> Option<Ident> {
    let tokens = Vec::from_iter(tokens);
    (0..tokens.len()).find_map(|at| match &tokens[at..] {
        [
            TokenTree::Ident(name),
            TokenTree::Punct(bang),
            TokenTree::Group(arguments),
            ..,
        ] if bang.as_char() == '!' => {
            let first = arguments
                .stream()
                .into_iter()
                .next()
                .map(|first| first.to_string());
            let takes_closure = matches!(first.as_deref(), Some("|" | "move"));
            let is_ours = match name.to_string().as_str() {
                "gradient" | "jacobian" | "hessian" | "record" => takes_closure,
                other => matches!(other, "check_rule" | "check_derivative"),
            };
            is_ours.then(|| name.clone())
        }
        [TokenTree::Group(group), ..] => call_site_macro(group.stream()),
        _ => None,
    })
}

fn is_passive(attrs: &mut Vec<Attribute>, what: &str, report: &mut Report) -> bool {
    let directives = Directives::take(attrs, report);
    directives.only_marks(what, report);
    directives.passive.is_some()
}

fn extern_group(
    mut attrs: Vec<Attribute>,
    keyword: Token![extern],
    mut nodes: Vec<Node>,
    place: &Place,
    report: &mut Report,
) -> Vec<Item> {
    let directives = Directives::take(&mut attrs, report);
    directives.no_requests("a group", report);
    if let Some(span) = directives.passive {
        report.at(
            span,
            "an `extern \"autodiff\"` group cannot be passive; take its functions out of it",
        );
    }
    // The wrapper leaves nothing behind for its attributes to stand on.
    attrs.retain(|attr| !attr.path().is_ident("doc"));
    for node in &mut nodes {
        if let Node::Function(function) = node {
            function.attrs.splice(..0, attrs.iter().cloned());
        }
    }
    let wrapper = Wrapper {
        span: keyword.span,
        tape: directives.tape,
    };
    siblings(nodes, Some(wrapper), place, report)
}

fn impl_block(
    mut syntax: ItemImpl,
    keyword: Option<Token![extern]>,
    place: &Place,
    report: &mut Report,
) -> Item {
    let directives = Directives::take(&mut syntax.attrs, report);
    directives.no_requests("an `impl`", report);
    if !directives.marks(&syntax.attrs) {
        return unmarked(syn::Item::Impl(syntax));
    }
    // rustc cannot parse `extern "autodiff" impl` outside a block, so a tape alone makes a group.
    let wrapper = (keyword.is_some() || directives.tape.is_some()).then(|| Wrapper {
        span: keyword.map_or(syntax.impl_token.span, |keyword| keyword.span),
        tape: directives.tape,
    });
    let owner = Owner {
        generics: syntax.generics.clone(),
        self_ty: Some((*syntax.self_ty).clone()),
        trait_: syntax.trait_.as_ref().map(|(path, _)| path.clone()),
    };
    let members = members(
        FnNode::take_from_impl(&mut syntax),
        wrapper,
        owner,
        place,
        report,
    );
    for item in &mut syntax.items {
        if let ImplItem::Const(syn::ImplItemConst { attrs, .. })
        | ImplItem::Type(syn::ImplItemType { attrs, .. }) = item
        {
            is_passive(attrs, "an associated item", report);
        }
    }
    Item::Impl(Rc::new(Impl { syntax, members }))
}

fn trait_declaration(mut syntax: ItemTrait, place: &Place, report: &mut Report) -> Item {
    let directives = Directives::take(&mut syntax.attrs, report);
    directives.only_marks("a trait", report);
    if !directives.marks(&syntax.attrs) {
        return unmarked(syn::Item::Trait(syntax));
    }
    let (name, (_, arguments, _)) = (&syntax.ident, syntax.generics.split_for_impl());
    let owner = Owner {
        generics: syntax.generics.clone(),
        self_ty: None,
        trait_: Some(syn::parse_quote!(#name #arguments)),
    };
    let members = members(
        FnNode::take_from_trait(&mut syntax),
        None,
        owner,
        place,
        report,
    );
    for item in &mut syntax.items {
        if let TraitItem::Const(syn::TraitItemConst { attrs, .. })
        | TraitItem::Type(syn::TraitItemType { attrs, .. }) = item
        {
            is_passive(attrs, "an associated item", report);
        }
    }
    Item::Trait(Rc::new(Trait { syntax, members }))
}

fn members(
    functions: Vec<FnNode>,
    wrapper: Option<Wrapper>,
    owner: Owner,
    place: &Place,
    report: &mut Report,
) -> Vec<Item> {
    let place = Place {
        modules: place.modules.clone(),
        owner: Some(owner),
    };
    let nodes = functions.into_iter().map(Node::Function).collect();
    group::check_names(siblings(nodes, wrapper, &place, report), report)
}

fn module(mut module: Module, contents: TokenStream, place: &Place, report: &mut Report) -> Item {
    let directives = Directives::take(&mut module.attrs, report);
    directives.only_marks("a module", report);
    if directives.marks(&module.attrs) {
        let mut place = place.clone();
        place.modules.push(module.ident.clone());
        module.items = block(contents, &place, report);
        return Item::Module(Rc::new(module));
    }
    // rustc will expand any attributes inside.
    let Module {
        attrs, vis, ident, ..
    } = module;
    let (outer, inner) = by_style(&attrs);
    let tokens = quote!(#(#outer)* #vis mod #ident { #(#inner)* #contents });
    let mut syntax = syn::parse2(tokens.clone()).unwrap_or(syn::Item::Verbatim(tokens.clone()));
    match depth::flatten(|cutter| cutter.visit_item_mut(&mut syntax)) {
        Ok(()) => unmarked(syntax),
        // Passive code has no limits but rustc's.
        Err(_) => unmarked(syn::Item::Verbatim(tokens)),
    }
}

fn other(mut syntax: syn::Item, report: &mut Report) -> Item {
    use syn::Item::*;
    let (attrs, what) = match &mut syntax {
        Const(item) => (&mut item.attrs, "a constant"),
        Enum(item) => (&mut item.attrs, "an enum"),
        ExternCrate(item) => (&mut item.attrs, "a crate"),
        ForeignMod(item) => (&mut item.attrs, "an `extern` block"),
        Macro(item) => (&mut item.attrs, "a macro"),
        Mod(item) => (&mut item.attrs, "a module"),
        Static(item) => (&mut item.attrs, "a static"),
        Struct(item) => (&mut item.attrs, "a struct"),
        Type(item) => (&mut item.attrs, "an alias"),
        Union(item) => (&mut item.attrs, "a union"),
        Use(item) => (&mut item.attrs, "an import"),
        _ => return unmarked(syntax),
    };
    let directives = Directives::take(attrs, report);
    directives.only_marks(what, report);
    let mut marked = directives.marks(attrs);
    let variants: Vec<&mut Fields> = match &mut syntax {
        Struct(item) => vec![&mut item.fields],
        Enum(item) => item
            .variants
            .iter_mut()
            .map(|variant| &mut variant.fields)
            .collect(),
        _ => Vec::new(),
    };
    let mut passive_fields = Vec::new();
    for (variant, fields) in variants.into_iter().enumerate() {
        for (index, field) in fields.iter_mut().enumerate() {
            // syn accepts a field called `_`; rustc is left to refuse it.
            marked &= field.ident.as_ref().is_none_or(|name| name != "_");
            if is_passive(&mut field.attrs, "a field", report) {
                passive_fields.push((variant, index));
            }
        }
    }
    Item::Other(Rc::new(Other {
        syntax,
        marked,
        passive_fields,
    }))
}

pub fn unmarked(syntax: syn::Item) -> Item {
    Item::Other(Rc::new(Other {
        syntax,
        marked: false,
        passive_fields: Vec::new(),
    }))
}
