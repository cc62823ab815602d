//! Items as users may write them, which is more than Rust allows: functions without bodies, and
//! `extern "autodiff"` around functions with bodies or before an `impl`.

use super::{depth, statics};
use crate::front::model::{Function, Module};
use crate::syntax::invisible::bracket_fragments;
use proc_macro2::TokenStream;
use syn::parse::discouraged::Speculative;
use syn::parse::{Parse, ParseStream, Parser};
use syn::visit_mut::VisitMut;
use syn::{
    Attribute, Block, ImplItem, Item, ItemImpl, ItemTrait, LitStr, Signature, Token, TraitItem,
    Visibility, braced, token,
};

pub enum Node {
    /// Its attributes have not been read yet.
    Function(Box<Function>),
    Extern(Extern),
    Impl {
        /// The whole block, for when it turns out to be passive.
        syntax: ItemImpl,
        /// The keyword of `extern "autodiff" impl`.
        keyword: Option<Token![extern]>,
    },
    Trait(ItemTrait),
    /// The contents after the inner attributes are unparsed, because the module may be passive.
    Module(Module, TokenStream),
    Other(Item),
}

/// `extern "autodiff" { .. }`.
pub struct Extern {
    pub attrs: Vec<Attribute>,
    pub keyword: Token![extern],
    pub nodes: Vec<Node>,
}

/// Makes the tokens of a whole macro call fit to be parsed.
pub fn prepared(tokens: TokenStream) -> syn::Result<TokenStream> {
    depth::check_nesting(tokens.clone())?;
    Ok(bracket_fragments(tokens))
}

/// The tokens must be [`prepared`], or a part of such.
pub fn nodes(tokens: TokenStream) -> syn::Result<Vec<Node>> {
    let mut nodes = parse_nodes.parse2(tokens)?;
    let statics = Vec::from_iter(nodes.iter_mut().flat_map(statics::hoist));
    nodes.extend(statics);
    Ok(nodes)
}

fn parse_nodes(input: ParseStream) -> syn::Result<Vec<Node>> {
    // A macro cannot give its module an attribute. Documentation changes nothing, so it may stay.
    let inner = input.call(Attribute::parse_inner)?;
    if let Some(attr) = inner.iter().find(|it| !it.path().is_ident("doc")) {
        let message =
            "an inner attribute cannot stand in a block of marked items; move it above the block";
        return Err(syn::Error::new_spanned(attr, message));
    }
    let mut nodes = Vec::new();
    while !input.is_empty() {
        nodes.push(input.parse()?);
    }
    Ok(nodes)
}

impl Parse for Node {
    fn parse(input: ParseStream) -> syn::Result<Self> {
        let ahead = input.fork();
        let mut attrs = ahead.call(Attribute::parse_outer)?;
        let vis: Visibility = ahead.parse()?;
        let header = ahead.fork();
        if let Ok(sig) = header.parse() {
            input.advance_to(&header);
            return Ok(Node::Function(function(attrs, vis, sig, input)?.into()));
        }
        let content;
        let node = if ahead.peek(Token![mod]) && ahead.peek3(token::Brace) {
            ahead.parse::<Token![mod]>()?;
            let ident = ahead.parse()?;
            braced!(content in ahead);
            attrs.extend(content.call(Attribute::parse_inner)?);
            let header = Module {
                attrs,
                vis,
                ident,
                items: Vec::new(),
            };
            Node::Module(header, content.parse()?)
        } else if let Some(keyword) = extern_keyword(&ahead) {
            if ahead.peek(token::Brace) {
                braced!(content in ahead);
                let nodes = parse_nodes(&content)?;
                Node::Extern(Extern {
                    attrs,
                    keyword,
                    nodes,
                })
            } else {
                let mut syntax: ItemImpl = ahead.parse()?;
                depth::flatten(|cutter| cutter.visit_item_impl_mut(&mut syntax))?;
                syntax.attrs.splice(..0, attrs);
                let keyword = Some(keyword);
                Node::Impl { syntax, keyword }
            }
        } else {
            let mut item = input.parse()?;
            depth::flatten(|cutter| cutter.visit_item_mut(&mut item))?;
            return Ok(match item {
                Item::Impl(syntax) => Node::Impl {
                    syntax,
                    keyword: None,
                },
                Item::Trait(syntax) => Node::Trait(syntax),
                other => Node::Other(other),
            });
        };
        input.advance_to(&ahead);
        Ok(node)
    }
}

/// Takes `extern "autodiff"`, unless a function follows it.
fn extern_keyword(input: ParseStream) -> Option<Token![extern]> {
    let ahead = input.fork();
    // Edition 2024 has taught people to write `unsafe` before an `extern` block.
    ahead.parse::<Option<Token![unsafe]>>().ok()?;
    let keyword = ahead.parse().ok()?;
    (ahead.parse::<LitStr>().ok()?.value() == "autodiff" && !ahead.peek(Token![fn])).then(|| {
        input.advance_to(&ahead);
        keyword
    })
}

/// Parses the body that follows this header, or the `;` in its place.
fn function(
    mut attrs: Vec<Attribute>,
    vis: Visibility,
    sig: Signature,
    input: ParseStream,
) -> syn::Result<Function> {
    if input.parse::<Option<Token![;]>>()?.is_some() {
        return Ok(Function::new(attrs, vis, sig, None));
    }
    let content;
    let brace_token = braced!(content in input);
    attrs.extend(content.call(Attribute::parse_inner)?);
    let mut stmts = content.call(Block::parse_within)?;
    depth::flatten(|cutter| stmts.iter_mut().for_each(|it| cutter.visit_stmt_mut(it)))?;
    let body = Block { brace_token, stmts };
    Ok(Function::new(attrs, vis, sig, Some(body)))
}

/// Takes the functions out of an `impl` block.
pub fn take_from_impl(block: &mut ItemImpl) -> Vec<Function> {
    let method = |input: ParseStream| {
        let attrs = input.call(Attribute::parse_outer)?;
        function(attrs, input.parse()?, input.parse()?, input)
    };
    let mut functions = Vec::new();
    for item in std::mem::take(&mut block.items) {
        match item {
            ImplItem::Fn(it) => {
                functions.push(Function::new(it.attrs, it.vis, it.sig, Some(it.block)))
            }
            // syn keeps a method without a body as bare tokens.
            ImplItem::Verbatim(tokens) => match method.parse2(tokens.clone()) {
                Ok(function) => functions.push(function),
                Err(_) => block.items.push(ImplItem::Verbatim(tokens)),
            },
            other => block.items.push(other),
        }
    }
    functions
}

/// Takes the functions out of a trait.
pub fn take_from_trait(declared: &mut ItemTrait) -> Vec<Function> {
    let mut functions = Vec::new();
    for item in std::mem::take(&mut declared.items) {
        match item {
            TraitItem::Fn(it) => {
                let vis = Visibility::Inherited;
                functions.push(Function::new(it.attrs, vis, it.sig, it.default));
            }
            other => declared.items.push(other),
        }
    }
    functions
}
