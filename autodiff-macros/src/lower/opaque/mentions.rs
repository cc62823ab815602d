//! Which names an expression uses, and how.

use crate::builtins::is_plain_macro;
use crate::lower::expr::{peel, projected};
use crate::lower::{Lowered, refuse};
use crate::syntax::{last_name, runtime, word_set};
use proc_macro2::{Group, Ident, Span, TokenStream, TokenTree};
use quote::ToTokens;
use std::collections::{BTreeMap, HashSet};
use syn::ext::IdentExt;
use syn::visit::{self, Visit};
use syn::visit_mut::{self, VisitMut};
use syn::{BinOp, Expr};

/// Foreign code is shown copies of our values.
const ADDRESSES: &str = "the address of a value is outside the numeric core";

#[derive(Default)]
pub struct Mentions {
    pub macros: Vec<syn::Path>,
    /// Names that stand alone, which may be variables.
    pub values: BTreeMap<Ident, Mention>,
    /// The first names of longer paths, and of types.
    pub types: Vec<Ident>,
    pub has_methods: bool,
    /// Whether it means something else in another crate, as `::dependency::f` and `env!` do.
    pub depends_on_crate: bool,
    /// The fields and methods that it uses.
    pub members: Vec<String>,

    /// The variables that the expression makes itself.
    pub bound: HashSet<Ident>,
    labels: Vec<Option<Ident>>,
    in_closure: bool,
    refusal: Option<&'static str>,
}

#[derive(Default)]
pub struct Mention {
    /// It is assigned to, or borrowed by `&mut`.
    pub is_changed: bool,
    /// That, and as a whole.
    pub is_replaced: bool,
    /// It is changed, or it receives a method call.
    pub may_write: bool,
    /// It is an argument, what a loop runs over or what a closure gives, and so may be moved.
    pub is_given: bool,
    pub in_macro: bool,
    /// How often it stands outside macros.
    pub count: usize,
    /// The field that is taken of it, for each time that one is.
    pub fields: Vec<syn::Member>,
    /// A pattern inside the expression binds the same name.
    pub is_rebound: bool,
}

impl Mention {
    pub fn may_change(&self) -> bool {
        self.may_write || self.in_macro
    }
}

/// Whether an identifier in a pattern makes a variable, and does not name a constant or variant.
pub fn is_binding(pattern: &syn::PatIdent) -> bool {
    let is_adorned =
        pattern.by_ref.is_some() || pattern.mutability.is_some() || pattern.subpat.is_some();
    is_adorned || !pattern.ident.to_string().starts_with(char::is_uppercase)
}

pub fn identifiers(tokens: TokenStream) -> Vec<Ident> {
    let of_one = |token| match token {
        TokenTree::Group(group) => identifiers(group.stream()),
        TokenTree::Ident(ident) => vec![ident],
        TokenTree::Literal(literal) => captured(&literal.to_string(), literal.span()),
        TokenTree::Punct(_) => Vec::new(),
    };
    tokens.into_iter().flat_map(of_one).collect()
}

/// The names in the braces of a format string.
fn captured(text: &str, span: Span) -> Vec<Ident> {
    let specs = (text.split('{').skip(1)).filter_map(|it| it.split('}').next());
    let words = specs.flat_map(|it| it.split(|c: char| !c.is_alphanumeric() && c != '_'));
    // rustc's lexer would report the `3e` of `{y:.3e}`.
    let words = words.filter(|word| !word.starts_with(|c: char| c.is_ascii_digit()));
    let names = words.filter_map(|word| syn::parse_str::<Ident>(word).ok());
    Vec::from_iter(names.map(|name| Ident::new(&name.to_string(), span)))
}

/// Whether the block may change the variable.
pub fn may_write(block: &syn::Block, name: &Ident) -> bool {
    let mut mentions = Mentions::default();
    mentions.visit_block(block);
    mentions.values.get(name).is_some_and(Mention::may_change)
}

/// The first name of each path in a pattern.
pub fn first_names(pattern: &syn::Pat) -> Vec<Ident> {
    let mut mentions = Mentions::default();
    mentions.visit_pat(pattern);
    mentions.types.extend(mentions.values.into_keys());
    mentions.types
}

/// Whether it names a place, or borrows one, and evaluating it again changes nothing.
pub fn is_plain_place(expr: &Expr) -> bool {
    match expr {
        Expr::Index(it) => {
            is_plain_place(&it.expr) && matches!(*it.index, Expr::Path(_) | Expr::Lit(_))
        }
        Expr::Paren(it) => is_plain_place(&it.expr),
        Expr::Path(_) => true,
        _ => projected(expr).is_some_and(is_plain_place),
    }
}

/// The variable that a place expression lies in.
pub fn root(expr: &Expr) -> Option<&Ident> {
    match expr {
        Expr::Path(it) => it.path.get_ident(),
        Expr::Unary(it) => root(&it.expr),
        Expr::Paren(_) | Expr::Group(_) => root(peel(expr)),
        _ => root(projected(expr)?),
    }
}

pub fn is_compound_assignment(op: BinOp) -> bool {
    use BinOp::{Eq, Ge, Le, Ne};
    let is_comparison = matches!(op, Eq(_) | Ne(_) | Le(_) | Ge(_));
    !is_comparison && op.to_token_stream().to_string().ends_with('=')
}

/// The variables that are the whole left side of an assignment, told from the tokens alone.
pub fn assigned_variables(tokens: TokenStream, found: &mut HashSet<Ident>) {
    let (mut last, mut operator) = (None, String::new());
    for token in tokens {
        if let TokenTree::Punct(punct) = &token {
            operator.push(punct.as_char());
            continue;
        }
        let operator = std::mem::take(&mut operator);
        let starts = |symbols: &[&str]| symbols.iter().any(|it| operator.starts_with(it));
        let assigns = starts(&["=", "+=", "-=", "*=", "/="]) && !starts(&["==", "=>"]);
        let previous: Option<Ident> = last.take();
        found.extend(previous.clone().filter(|_| assigns));
        let is_declared =
            operator.is_empty() && previous.is_some_and(|it| it == "mut" || it == "let");
        match token {
            TokenTree::Group(group) => assigned_variables(group.stream(), found),
            TokenTree::Ident(ident) if !is_declared || ident == "mut" => last = Some(ident.unraw()),
            _ => {}
        }
    }
}

impl Mentions {
    pub fn of(expr: &Expr) -> Lowered<Mentions> {
        let mut mentions = Mentions::default();
        mentions.visit_expr(expr);
        mentions.note_rebound();
        mentions.refusal.map_or(Ok(mentions), refuse)
    }

    /// The variables from outside that the closure may use.
    pub fn of_closure(closure: &syn::ExprClosure) -> BTreeMap<Ident, Mention> {
        let mut mentions = Mentions::default();
        closure.inputs.iter().for_each(|it| mentions.visit_pat(it));
        let parameters = std::mem::take(&mut mentions.bound);
        mentions.visit_expr(&closure.body);
        mentions.note_argument(&closure.body);
        mentions.values.retain(|name, _| !parameters.contains(name));
        mentions.note_rebound();
        mentions.values
    }

    fn note_rebound(&mut self) {
        for (name, mention) in &mut self.values {
            mention.is_rebound = self.bound.contains(name);
        }
    }

    fn mention(&mut self, name: &Ident) -> &mut Mention {
        self.values.entry(name.clone()).or_default()
    }

    /// The left side of an assignment may be a pattern, as in `Pair(a, b) = ..`.
    fn note_assignment(&mut self, target: &Expr) {
        let parts = match target {
            Expr::Tuple(syn::ExprTuple { elems, .. })
            | Expr::Array(syn::ExprArray { elems, .. })
            | Expr::Call(syn::ExprCall { args: elems, .. }) => Vec::from_iter(elems),
            Expr::Struct(it) => it.fields.iter().map(|it| &it.expr).collect(),
            Expr::Paren(_) | Expr::Group(_) => vec![peel(target)],
            _ => return self.note_change(target, true),
        };
        parts.into_iter().for_each(|it| self.note_assignment(it));
    }

    fn note_change(&mut self, place: &Expr, for_certain: bool) {
        if let Some(name) = root(place) {
            let mention = self.mention(name);
            mention.may_write = true;
            mention.is_changed |= for_certain;
            mention.is_replaced |= for_certain && matches!(place, Expr::Path(_));
        }
    }

    fn note_argument(&mut self, argument: &Expr) {
        if let (Expr::Path(_), Some(name)) = (argument, root(argument)) {
            self.mention(name).is_given = true;
        }
    }

    /// Goes into something that a jump can leave.
    fn enter(&mut self, label: &Option<syn::Label>) {
        let name = label.as_ref().map(|it| it.name.ident.clone());
        self.labels.push(name);
    }

    fn note_jump(&mut self, label: &Option<syn::Lifetime>) {
        let label = label.as_ref().map(|it| &it.ident);
        if !(self.labels.iter()).any(|it| label.is_none() || it.as_ref() == label) {
            let reason = "it jumps out of code that is outside the numeric core";
            self.refusal.get_or_insert(reason);
        }
    }
}

impl Visit<'_> for Mentions {
    fn visit_expr(&mut self, expr: &Expr) {
        let (depth, in_closure) = (self.labels.len(), self.in_closure);
        match expr {
            Expr::Assign(it) => self.note_assignment(&it.left),
            Expr::Binary(it) if is_compound_assignment(it.op) => self.note_assignment(&it.left),
            Expr::ForLoop(it) => self.note_argument(&it.expr),
            Expr::Closure(it) => self.note_argument(&it.body),
            _ => {}
        }
        match expr {
            Expr::Path(it) if it.qself.is_none() && it.path.get_ident().is_some() => {
                self.mention(&it.path.segments[0].ident).count += 1;
                return;
            }
            Expr::Reference(it) if it.mutability.is_some() => self.note_change(&it.expr, true),
            Expr::Field(it) => {
                if let (Expr::Path(_), Some(name)) = (&*it.base, root(&it.base)) {
                    self.mention(name).fields.push(it.member.clone());
                }
            }
            Expr::Call(it) => it.args.iter().for_each(|arg| self.note_argument(arg)),
            Expr::MethodCall(it) => {
                self.has_methods = true;
                self.members.push(it.method.to_string());
                it.args.iter().for_each(|arg| self.note_argument(arg));
                match it.method.to_string().starts_with("into") {
                    true => self.note_argument(&it.receiver),
                    false => self.note_change(&it.receiver, false),
                }
            }
            Expr::Match(it) => self.note_change(&it.expr, false),
            Expr::Let(it) => self.note_change(&it.expr, false),
            Expr::ForLoop(it) => self.enter(&it.label),
            Expr::While(it) => self.enter(&it.label),
            Expr::Loop(it) => self.enter(&it.label),
            Expr::Block(it) if it.label.is_some() => self.enter(&it.label),
            Expr::Closure(_) => self.in_closure = true,
            Expr::Break(it) => self.note_jump(&it.label),
            Expr::Continue(it) => self.note_jump(&it.label),
            Expr::Return(_) | Expr::Try(_) | Expr::Await(_) if !in_closure => {
                self.refusal = Some("it returns from inside code that is outside the numeric core");
            }
            _ => {}
        }
        visit::visit_expr(self, expr);
        self.labels.truncate(depth);
        self.in_closure = in_closure;
    }

    fn visit_pat_ident(&mut self, pattern: &syn::PatIdent) {
        match is_binding(pattern) {
            true => drop(self.bound.insert(pattern.ident.clone())),
            false => self.types.push(pattern.ident.clone()),
        }
        if pattern.by_ref.is_some() && pattern.mutability.is_some() {
            self.refusal = Some("`ref mut` is used in code that is outside the numeric core");
        }
        visit::visit_pat_ident(self, pattern);
    }

    fn visit_type_ptr(&mut self, _: &syn::TypePtr) {
        self.refusal = Some(ADDRESSES);
    }

    fn visit_member(&mut self, member: &syn::Member) {
        self.members.push(member.to_token_stream().to_string());
    }

    fn visit_path(&mut self, path: &syn::Path) {
        let names = crate::syntax::names(path);
        if path.leading_colon.is_none() {
            self.types
                .extend(path.segments.first().map(|it| it.ident.clone()));
        } else if let [krate, _, ..] = &names[..] {
            self.depends_on_crate |=
                !word_set!("std core alloc").contains(krate) && *krate != runtime::name();
        }
        if names.iter().any(|it| it == "ptr") && names.len() > 1 {
            self.refusal = Some(ADDRESSES);
        }
        // It may be `Type::member`, which may be a trait's.
        if let [.., owner, member] = &names[..]
            && owner.starts_with(char::is_uppercase)
            && !["Box", "Option", "String", "Vec"].contains(&owner.as_str())
        {
            let is_variant =
                member.starts_with(char::is_uppercase) && member.contains(char::is_lowercase);
            self.has_methods |= !is_variant && member.len() > 1;
            self.members.push(member.clone());
        }
        visit::visit_path(self, path);
    }

    fn visit_macro(&mut self, call: &syn::Macro) {
        let name = last_name(&call.path);
        self.depends_on_crate |= word_set!("cfg env include_str").contains(&name);
        if !is_plain_macro(&name) {
            self.refusal = Some("it uses a macro that is outside the numeric core");
        }
        self.macros.push(call.path.clone());
        self.note_tokens(call.tokens.clone());
    }
}

impl Mentions {
    fn note_tokens(&mut self, tokens: TokenStream) {
        let tokens = Vec::from_iter(tokens);
        for (position, token) in tokens.iter().enumerate() {
            let follows = |at: usize, symbol: char| {
                let before = position.checked_sub(at).map(|it| &tokens[it]);
                matches!(before, Some(TokenTree::Punct(it)) if it.as_char() == symbol)
            };
            let is_member =
                follows(1, '.') && !follows(2, '.') || follows(1, ':') && follows(2, ':');
            match token {
                TokenTree::Group(group) => self.note_tokens(group.stream()),
                TokenTree::Punct(it) if it.as_char() == '?' => {
                    self.refusal = Some("it uses `?` inside a macro")
                }
                TokenTree::Ident(it)
                    if word_set!("return break continue mut").contains(&it.to_string()) =>
                {
                    self.refusal = Some("it jumps or assigns inside a macro");
                }
                _ if is_member => self.members.push(token.to_string()),
                _ => {
                    for name in identifiers(token.clone().into()) {
                        self.values.entry(name).or_default().in_macro = true;
                    }
                }
            }
        }
    }
}

/// Puts our values in the place of their variables.
pub struct Rewriter {
    pub replacements: Vec<(Ident, TokenStream)>,
    /// The name that `self` goes by inside macros.
    pub self_alias: Option<Ident>,
}

impl Rewriter {
    fn aliased(&self, tokens: TokenStream) -> TokenStream {
        let one = |token: TokenTree| match &token {
            TokenTree::Group(group) => {
                Group::new(group.delimiter(), self.aliased(group.stream())).into()
            }
            TokenTree::Ident(ident) if ident == "self" => {
                self.self_alias.clone().map_or(token, TokenTree::Ident)
            }
            _ => token,
        };
        tokens.into_iter().map(one).collect()
    }
}

impl VisitMut for Rewriter {
    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        let Expr::Path(path) = expr else {
            return visit_mut::visit_expr_mut(self, expr);
        };
        let replacement = (self.replacements.iter()).find(|it| path.path.is_ident(&it.0));
        let tokens =
            replacement.map_or_else(|| self.aliased(path.to_token_stream()), |it| it.1.clone());
        *expr = Expr::Verbatim(tokens);
    }

    fn visit_field_value_mut(&mut self, field: &mut syn::FieldValue) {
        field.colon_token.get_or_insert_default();
        visit_mut::visit_field_value_mut(self, field);
    }

    fn visit_macro_mut(&mut self, call: &mut syn::Macro) {
        call.tokens = self.aliased(call.tokens.clone());
    }
}
