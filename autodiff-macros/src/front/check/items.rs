//! Walks the tree, decides what is marked, and hands each set of sibling functions to `group`.

use super::group::{self, Entry, Wrapper, Written};
use super::same::mentions;
use super::trait_rules;
use crate::front::model::{Function, Impl, Item, Module, Other, Owner, Place, Trait};
use crate::front::parse::{self, Directives, Extern, Node, depth};
use crate::syntax::last_name;
use crate::syntax::report::Report;
use proc_macro2::{Ident, TokenStream, TokenTree};
use quote::ToTokens;
use std::rc::Rc;
use syn::visit_mut::VisitMut;
use syn::{Attribute, Fields, FnArg, ImplItem, ItemImpl, ItemTrait, Token, TraitItem};

/// The contents of a macro call or a module.
pub fn block(tokens: TokenStream, report: &mut Report) -> Vec<Item> {
    let nodes = report.accept(parse::nodes(tokens)).unwrap_or_default();
    let items = siblings(nodes, None, &Place::default(), report);
    group::check_names(items, report)
}

fn is_block(call: &syn::ItemMacro) -> bool {
    call.ident.is_none() && last_name(&call.mac.path) == "autodiff"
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
                let written = function(*node, wrapper.is_some(), place, report);
                entries.push(Entry::Function(written.into()));
                continue;
            }
            Node::Extern(node) => extern_group(node, report),
            Node::Impl { syntax, keyword } => impl_block(syntax, keyword, report),
            Node::Trait(syntax) => vec![trait_declaration(syntax, report)],
            Node::Module(header, contents) => vec![module(header, contents, report)],
            Node::Other(syn::Item::Macro(call))
                if is_block(&call) && call.attrs.iter().all(is_bare_mark) =>
            {
                block(call.mac.tokens, report)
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

fn function(mut function: Function, wrapped: bool, place: &Place, report: &mut Report) -> Written {
    let (attrs, sig) = (&mut function.attrs, &mut function.sig);
    let directives = Directives::take(attrs, report);
    directives.no_tape(report);
    function.passive_params = (sig.inputs.iter_mut())
        .map(|param| match param {
            FnArg::Receiver(receiver) => is_passive(&mut receiver.attrs, "a parameter", report),
            FnArg::Typed(typed) => is_passive(&mut typed.attrs, "a parameter", report),
        })
        .collect();
    let mut marked = directives.marks(attrs);
    if let Some(span) = directives.passive
        && !directives.requests.is_empty()
    {
        let message =
            "a function that has a derivative cannot be passive; remove one of the attributes";
        report.at(span, message);
        marked = true;
    }
    if marked && place.owner.is_none() && (sig.receiver().is_some() || mentions(sig, "Self")) {
        let message = "a method needs its `impl` marked: put `#[autodiff]` on the `impl` block";
        report.on(&sig.ident, message);
        marked = false;
    }
    if let Some(call) = call_site_macro(function.body.to_token_stream()).filter(|_| marked) {
        // In a marked module, this is most likely the code that drives the model.
        marked = false;
        let asks_for_derivative = |first| !group::is_rule(first, wrapped);
        if directives.mark.is_some() || directives.requests.first().is_some_and(asks_for_derivative)
        {
            report.on(
                &call,
                format!("`{call}!` cannot be differentiated; {NESTING}"),
            );
        }
    }
    (function.marked, function.place) = (marked, place.clone());
    Written {
        function,
        directives,
    }
}

/// What to write in place of a call-site macro inside a derivative.
pub const NESTING: &str = "declare the inner derivative with `#[autodiff(MODE, ..)]` and call that";

/// The name of the first call of `gradient!` or its like.
pub fn call_site_macro(tokens: TokenStream) -> Option<Ident> {
    use TokenTree::{Group, Ident, Punct};
    let tokens = Vec::from_iter(tokens);
    (0..tokens.len()).find_map(|at| match &tokens[at..] {
        [Ident(name), Punct(bang), Group(arguments), ..] if bang.as_char() == '!' => {
            let first = arguments.stream().into_iter().next();
            let takes_closure = first.is_some_and(|it| matches!(&*it.to_string(), "|" | "move"));
            let is_ours = match name.to_string().as_str() {
                "gradient" | "jacobian" | "hessian" | "record" | "sparse_jacobian"
                | "sparse_hessian" => takes_closure,
                other => matches!(other, "check_rule" | "check_derivative"),
            };
            is_ours.then(|| name.clone())
        }
        [Group(group), ..] => call_site_macro(group.stream()),
        _ => None,
    })
}

fn is_passive(attrs: &mut Vec<Attribute>, what: &str, report: &mut Report) -> bool {
    let directives = Directives::take(attrs, report);
    directives.only_marks(what, report);
    directives.passive.is_some()
}

fn extern_group(mut group: Extern, report: &mut Report) -> Vec<Item> {
    let directives = Directives::take(&mut group.attrs, report);
    directives.no_requests("a group", report);
    if let Some(span) = directives.passive {
        let message =
            "an `extern \"autodiff\"` group cannot be passive; take its functions out of it";
        report.at(span, message);
    }
    // The wrapper leaves nothing behind for its attributes to stand on.
    group.attrs.retain(|attr| !attr.path().is_ident("doc"));
    for node in &mut group.nodes {
        if let Node::Function(function) = node {
            function.attrs.splice(..0, group.attrs.clone());
        }
    }
    let (span, tape) = (group.keyword.span, directives.tape);
    let wrapper = Wrapper { span, tape };
    siblings(group.nodes, Some(wrapper), &Place::default(), report)
}

fn impl_block(
    mut syntax: ItemImpl,
    keyword: Option<Token![extern]>,
    report: &mut Report,
) -> Vec<Item> {
    let directives = Directives::take(&mut syntax.attrs, report);
    directives.no_requests("an `impl`", report);
    if !directives.marks(&syntax.attrs) {
        return vec![unmarked(syn::Item::Impl(syntax))];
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
    let functions = parse::take_from_impl(&mut syntax);
    let (members, groups) = match (owner.trait_.clone(), wrapper) {
        (Some(trait_), Some(wrapper)) => {
            let place = Place { owner: Some(owner) };
            let written = functions
                .into_iter()
                .map(|it| function(it, true, &place, report));
            trait_rules::split(&syntax, &trait_, written.collect(), &wrapper, report)
        }
        (_, wrapper) => (members(functions, wrapper, owner, report), None),
    };
    for item in &mut syntax.items {
        if let ImplItem::Const(syn::ImplItemConst { attrs, .. })
        | ImplItem::Type(syn::ImplItemType { attrs, .. }) = item
        {
            is_passive(attrs, "an associated item", report);
        }
    }
    let block = Item::Impl(Rc::new(Impl { syntax, members }));
    groups.into_iter().chain([block]).collect()
}

fn trait_declaration(mut syntax: ItemTrait, report: &mut Report) -> Item {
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
    let members = members(parse::take_from_trait(&mut syntax), None, owner, report);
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
    functions: Vec<Function>,
    wrapper: Option<Wrapper>,
    owner: Owner,
    report: &mut Report,
) -> Vec<Item> {
    let place = Place { owner: Some(owner) };
    let nodes = functions.into_iter().map(Box::new).map(Node::Function);
    group::check_names(siblings(nodes.collect(), wrapper, &place, report), report)
}

fn module(mut module: Module, contents: TokenStream, report: &mut Report) -> Item {
    let directives = Directives::take(&mut module.attrs, report);
    directives.only_marks("a module", report);
    if directives.marks(&module.attrs) {
        module.items = block(contents, report);
        return Item::Module(Rc::new(module));
    }
    // rustc will expand any attributes inside.
    let tokens = module.enclose(contents);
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
        Enum(item) => item.variants.iter_mut().map(|it| &mut it.fields).collect(),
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
