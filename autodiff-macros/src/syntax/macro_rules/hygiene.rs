//! Keeps the variables and labels that a macro declares apart from its caller's, by renaming them.
//!
//! Each name from the macro's own text arrives with a mark. Those that the expansion binds get a
//! new name, and the others, such as fields and functions, get their old one back.

use crate::syntax::invisible::{is_sign, stands_alone};
use crate::syntax::{self, regrouped};
use proc_macro2::{Ident, Literal, Span, TokenStream, TokenTree};
use quote::quote;
use std::collections::HashSet;
use syn::parse::Parser;
use syn::visit_mut::{self, VisitMut};
use syn::{Block, Expr};

const MARK: &str = "__own";

pub struct Expansion {
    pub tokens: TokenStream,
    /// The variables and labels that the macro takes from where it is defined.
    pub free: HashSet<String>,
    /// One of those that a variable which the caller named hides within the expansion.
    pub captured: Option<String>,
}

/// A name from the macro's own text, marked if it could be a variable's or a label's.
pub fn own(name: &Ident, at: Span) -> Ident {
    const CONTEXTUAL: [&str; 4] = ["macro_rules", "union", "raw", "safe"];
    let text = name.to_string();
    let is_type = syntax::is_capitalised(&text)
        || text.starts_with(['f', 'i', 'u'])
            && matches!(&text[1..], "8" | "16" | "32" | "64" | "128" | "size");
    let is_plain = !is_type && !CONTEXTUAL.contains(&text.as_str());
    let is_marked = is_plain && syntax::is_name(name);
    let mark = if is_marked { MARK } else { "" };
    spelt(&format!("{text}{mark}"), at)
}

/// The name without its mark or its serial number.
pub fn as_written(text: &str) -> &str {
    match text.trim_end_matches('_').rsplit_once("__") {
        Some((stem, end)) if end == "own" || end.parse::<usize>().is_ok() => stem,
        _ => text,
    }
}

fn spelt(name: &str, at: Span) -> Ident {
    match name.strip_prefix("r#") {
        Some(raw) => Ident::new_raw(raw, at),
        None => Ident::new(name, at),
    }
}

/// Settles the marked names in `tokens`, the expansion of a call with these `arguments`.
pub fn resolve(tokens: TokenStream, arguments: &TokenStream, serial: usize) -> Expansion {
    let given = syntax::words(arguments.clone());
    let mut suffix = format!("__{serial}");
    while given.iter().any(|word| word.ends_with(&suffix)) {
        suffix.push('_');
    }
    let mut resolver = Resolver {
        suffix,
        given,
        arguments: arguments.to_string(),
        in_item: serial == 0,
        bound: Vec::new(),
        free: HashSet::new(),
        captured: None,
    };
    let tokens = if let Ok(mut statements) = Block::parse_within.parse2(tokens.clone()) {
        (statements.iter_mut()).for_each(|it| resolver.visit_stmt_mut(it));
        quote!(#(#statements)*)
    } else {
        tokens
    };
    Expansion {
        tokens: unmarked(tokens),
        free: resolver.free,
        captured: resolver.captured,
    }
}

fn unmarked(tokens: TokenStream) -> TokenStream {
    let each = tokens.into_iter().map(|token| match token {
        TokenTree::Ident(name) => match name.to_string().strip_suffix(MARK) {
            Some(stem) => spelt(stem, name.span()).into(),
            None => name.into(),
        },
        TokenTree::Group(group) => regrouped(&group, unmarked(group.stream())),
        other => other,
    });
    each.collect()
}

struct Resolver {
    suffix: String,
    /// The words of the call, and its text.
    given: Vec<String>,
    arguments: String,
    /// An item sees no variables around it, so only a name that the call has too needs changing.
    in_item: bool,
    /// The variables and labels in scope, with their marks.
    bound: Vec<String>,
    free: HashSet<String>,
    captured: Option<String>,
}

impl Resolver {
    fn scoped(&mut self, visit: impl FnOnce(&mut Self)) {
        let known = self.bound.len();
        visit(self);
        self.bound.truncate(known);
    }

    /// `tick` is a label's, and empty for a variable.
    fn bind(&mut self, tick: &str, name: &mut Ident) {
        self.bound.push(format!("{tick}{name}"));
        self.rename(tick, name);
    }

    fn rename(&self, tick: &str, name: &mut Ident) {
        if let Some(stem) = name.to_string().strip_suffix(MARK)
            && (!self.in_item || self.given.contains(&format!("{tick}{stem}")))
        {
            *name = spelt(&format!("{stem}{}", self.suffix), name.span());
        }
    }

    fn mention(&mut self, tick: &str, name: &mut Ident) {
        let marked = format!("{tick}{name}");
        let Some(stem) = marked.strip_suffix(MARK) else {
            return;
        };
        if self.bound.contains(&marked) {
            self.rename(tick, name);
        } else if self.bound.iter().any(|it| it == stem) {
            self.captured = Some(stem.to_owned());
        } else if !self.in_item {
            self.free.insert(stem.to_owned());
        }
    }

    /// The arguments of another macro, in which only their neighbours tell variables from other names.
    fn mention_all(&mut self, tokens: TokenStream) -> TokenStream {
        let mut trees = Vec::from_iter(tokens);
        for at in 0..trees.len() {
            let (is_alone, is_key) = (stands_alone(&trees, at), is_sign(&trees, at + 1, ':'));
            let is_called = matches!(trees.get(at + 1), Some(TokenTree::Group(_)));
            let is_label = is_sign(&trees, at.wrapping_sub(1), '\'');
            let tick = if is_label { "'" } else { "" };
            match &mut trees[at] {
                TokenTree::Group(group) => {
                    trees[at] = regrouped(group, self.mention_all(group.stream()))
                }
                TokenTree::Ident(name) if is_alone => {
                    let is_bound = self.bound.contains(&format!("{tick}{name}"));
                    if is_bound || !self.in_item && !is_key {
                        self.mention(tick, name);
                    } else if self.in_item && !is_called {
                        // The other macro may declare it.
                        self.rename(tick, name);
                    }
                }
                TokenTree::Literal(text) => self.mention_in_format(text),
                _ => {}
            }
        }
        trees.into_iter().collect()
    }

    /// Renames the `{variable}`s of a format string from the macro's own text.
    fn mention_in_format(&self, literal: &mut Literal) {
        let mut text = literal.to_string();
        if !text.contains('{') || self.arguments.contains(&text) {
            return;
        }
        for marked in self.bound.iter().filter(|it| !it.starts_with('\'')) {
            let mut name = spelt(marked, literal.span());
            self.rename("", &mut name);
            if let Some(stem) = marked.strip_suffix(MARK).filter(|_| name != marked) {
                for end in ['}', ':'] {
                    text = text.replace(&format!("{{{stem}{end}"), &format!("{{{name}{end}"));
                }
            }
        }
        if let Ok(mut renamed) = text.parse::<Literal>() {
            renamed.set_span(literal.span());
            *literal = renamed;
        }
    }
}

impl VisitMut for Resolver {
    fn visit_item_mut(&mut self, item: &mut syn::Item) {
        if let syn::Item::Macro(it) = item {
            // A nested macro sees the variables around it. Among items there are none.
            if it.ident.is_some() && self.in_item && self.bound.is_empty() {
                return;
            }
            return self.visit_macro_mut(&mut it.mac);
        }
        let outer = (std::mem::take(&mut self.bound), self.in_item);
        self.in_item = true;
        visit_mut::visit_item_mut(self, item);
        (self.bound, self.in_item) = outer;
    }

    fn visit_impl_item_mut(&mut self, item: &mut syn::ImplItem) {
        self.scoped(|this| visit_mut::visit_impl_item_mut(this, item));
    }

    fn visit_trait_item_mut(&mut self, item: &mut syn::TraitItem) {
        self.scoped(|this| visit_mut::visit_trait_item_mut(this, item));
    }

    fn visit_block_mut(&mut self, block: &mut Block) {
        self.scoped(|this| visit_mut::visit_block_mut(this, block));
    }

    fn visit_arm_mut(&mut self, arm: &mut syn::Arm) {
        self.scoped(|this| visit_mut::visit_arm_mut(this, arm));
    }

    fn visit_local_mut(&mut self, local: &mut syn::Local) {
        (local.init.iter_mut()).for_each(|init| self.visit_local_init_mut(init));
        self.visit_pat_mut(&mut local.pat);
    }

    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        match expr {
            Expr::Path(path) if path.qself.is_none() && path.path.get_ident().is_some() => {
                self.mention("", &mut path.path.segments[0].ident)
            }
            Expr::Break(syn::ExprBreak { label, .. })
            | Expr::Continue(syn::ExprContinue { label, .. }) => {
                (label.iter_mut()).for_each(|label| self.mention("'", &mut label.ident));
                visit_mut::visit_expr_mut(self, expr);
            }
            Expr::Let(test) => {
                self.visit_expr_mut(&mut test.expr);
                self.visit_pat_mut(&mut test.pat);
            }
            Expr::ForLoop(each) => self.scoped(|this| {
                this.visit_expr_mut(&mut each.expr);
                (each.label.iter_mut()).for_each(|label| this.visit_label_mut(label));
                this.visit_pat_mut(&mut each.pat);
                this.visit_block_mut(&mut each.body);
            }),
            Expr::If(branch) => {
                self.scoped(|this| {
                    this.visit_expr_mut(&mut branch.cond);
                    this.visit_block_mut(&mut branch.then_branch);
                });
                (branch.else_branch.iter_mut()).for_each(|(_, it)| self.visit_expr_mut(it));
            }
            Expr::Block(_) | Expr::Closure(_) | Expr::Loop(_) | Expr::While(_) => {
                self.scoped(|this| visit_mut::visit_expr_mut(this, expr))
            }
            _ => visit_mut::visit_expr_mut(self, expr),
        }
    }

    fn visit_label_mut(&mut self, label: &mut syn::Label) {
        self.bind("'", &mut label.name.ident);
    }

    fn visit_pat_ident_mut(&mut self, binding: &mut syn::PatIdent) {
        self.bind("", &mut binding.ident);
        visit_mut::visit_pat_ident_mut(self, binding);
    }

    // In `Point { x }`, the field keeps its name and the variable may not.
    fn visit_field_value_mut(&mut self, field: &mut syn::FieldValue) {
        field.colon_token.get_or_insert_default();
        self.visit_expr_mut(&mut field.expr);
    }

    fn visit_field_pat_mut(&mut self, field: &mut syn::FieldPat) {
        field.colon_token.get_or_insert_default();
        self.visit_pat_mut(&mut field.pat);
    }

    fn visit_attribute_mut(&mut self, _: &mut syn::Attribute) {}

    fn visit_macro_mut(&mut self, call: &mut syn::Macro) {
        let name = syntax::last_name(&call.path);
        if !matches!(as_written(&name), "stringify" | "cfg") {
            call.tokens = self.mention_all(std::mem::take(&mut call.tokens));
        }
    }
}
