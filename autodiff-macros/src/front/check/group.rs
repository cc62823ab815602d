//! Sorts sibling functions into primals, declarations and rules, and gives each derivative its primal.

use super::items::unmarked;
use super::{declare, declared, rules};
use crate::front::model::{Derivative, Function, Item, Primal, Source};
use crate::front::parse::{Directives, Request, Tape};
use crate::syntax::last_name;
use crate::syntax::report::{Report, listed};
use proc_macro2::Span;
use quote::format_ident;
use std::collections::HashSet;
use std::rc::Rc;
use syn::{Abi, Error, Ident, parse_quote};

pub enum Entry {
    Function(Box<Written>),
    Done(Item),
}

/// A function with what its attributes asked for.
pub struct Written {
    pub function: Function,
    pub directives: Directives,
}

impl Written {
    pub fn requests(&self) -> &[Request] {
        &self.directives.requests
    }

    /// The function, marked only if it carries a bare `#[autodiff]`.
    pub fn opaque_unless_marked(&self) -> Function {
        self.function.with_mark(self.directives.mark.is_some())
    }
}

/// The `extern "autodiff"` around a group.
pub struct Wrapper {
    pub span: Span,
    pub tape: Option<Tape>,
}

#[derive(Clone, Copy, PartialEq)]
enum Role {
    /// An ordinary function, which may have derivatives of its own.
    Primal,
    /// `extern "autodiff" fn d_f(..) { .. }`.
    Shorthand,
    Declaration,
    Rule,
}

struct Group<'a> {
    functions: Vec<(&'a Written, Role)>,
    /// For each primal, what derivatives of it point to.
    sources: Vec<Option<Source>>,
    /// For each function, what is emitted in its place.
    items: Vec<Vec<Item>>,
}

pub fn resolve(entries: Vec<Entry>, wrapper: Option<Wrapper>, report: &mut Report) -> Vec<Item> {
    let written = entries.iter().filter_map(|entry| match entry {
        Entry::Function(written) => Some(&**written),
        Entry::Done(_) => None,
    });
    let mut group = Group::new(written.collect(), wrapper.is_some());
    if let Some(wrapper) = &wrapper {
        group.attach_rules(wrapper, report);
    }
    group.emit_primals(wrapper.is_some(), report);
    group.emit_declarations(report);
    let mut items = group.items.into_iter();
    let in_order = entries.iter().flat_map(|entry| match entry {
        Entry::Function(_) => items.next().unwrap_or_default(),
        Entry::Done(item) => vec![item.clone()],
    });
    in_order.collect()
}

impl<'a> Group<'a> {
    fn new(all: Vec<&'a Written>, wrapped: bool) -> Self {
        let role = |written: &Written| {
            let function = &written.function;
            // A trait's required method has no body either.
            let is_required = |request: &Request| {
                function.place.is_trait_declaration()
                    && request.of.is_none()
                    && derivative_of(written, &all).is_none()
            };
            match (&function.body, written.requests().first()) {
                (Some(_), _) if function.sig.abi.as_ref().is_some_and(is_ours) => Role::Shorthand,
                (Some(_), Some(request)) if is_rule(request, wrapped) => Role::Rule,
                (None, Some(request)) if !is_required(request) => Role::Declaration,
                _ => Role::Primal,
            }
        };
        Group {
            functions: all.iter().map(|&it| (it, role(it))).collect(),
            sources: vec![None; all.len()],
            items: vec![Vec::new(); all.len()],
        }
    }

    fn with_role(&self, wanted: Role) -> Vec<(usize, &'a Written)> {
        let all = self.functions.iter().enumerate();
        let found = all.filter(|(_, (_, role))| *role == wanted);
        Vec::from_iter(found.map(|(index, (written, _))| (index, *written)))
    }

    fn attach_rules(&mut self, wrapper: &Wrapper, report: &mut Report) {
        let rules = self.with_role(Role::Rule);
        if rules.is_empty() && wrapper.tape.is_none() {
            return;
        }
        let primals = self.with_role(Role::Primal);
        let of = rules.iter().find_map(|it| it.1.requests()[0].of.as_ref());
        let name = of.map_or("primal".to_owned(), |of| last_name(&of.path));
        let named = primals.iter().find(|it| it.1.function.sig.ident == name);
        let (index, primal) = match (named, &primals[..]) {
            (Some(&primal), _) | (None, &[primal]) => primal,
            (None, _) => {
                report.at(wrapper.span, if primals.is_empty() {
                    "this group has no primal; add the function that the rules are for, with a body and no activities".to_owned()
                } else {
                    let names = listed(primals.iter().map(|(_, written)| &written.function.sig.ident), "or");
                    format!("a group with rules has one primal, and it could be {names}; move the other functions out of it")
                });
                for (index, rule) in rules {
                    self.items[index].push(stand_in(&rule.function));
                }
                return;
            }
        };
        if !rules::is_possible(&primal.function, report) {
            let mut function = primal.function.with_mark(false);
            function.body.get_or_insert_with(unreachable_body);
            let function = Rc::new(function);
            self.sources[index] = Some(Source::Function(function.clone()));
            self.items[index].push(Item::Function(function));
            return;
        }
        let rules = rules.into_iter().map(|(_, rule)| rule).collect();
        let (group, stand_ins) = rules::group(primal, rules, wrapper.tape.clone(), report);
        let group = Rc::new(group);
        self.sources[index] = Some(Source::Rules(group.clone()));
        self.items[index].push(Item::Rules(group));
        self.items[index].extend(stand_ins);
    }

    fn emit_primals(&mut self, wrapped: bool, report: &mut Report) {
        let primals = self.with_role(Role::Primal);
        let siblings: Vec<_> = primals.iter().map(|&(_, written)| written).collect();
        for (index, written) in primals {
            let source = self.sources[index].get_or_insert_with(|| {
                let function = Rc::new(with_body(&written.function, report));
                self.items[index].push(Item::Function(function.clone()));
                Source::Function(function)
            });
            let source = source.clone();
            if !wrapped && let Some(primal) = derivative_of(written, &siblings) {
                let (rule, primal) = (&written.function.sig.ident, &primal.sig.ident);
                report.on(rule, format!(
                    "`{rule}` has the signature of a derivative of `{primal}`. If it is a rule, put both in `extern \"autodiff\" {{ .. }}`; if it is to be generated, replace its body by `;`; if it is itself to be differentiated, add `name = d_{rule}`"
                ));
                continue;
            }
            self.emit_attributes(index, written.requests(), &source, report);
        }
        for (index, written) in self.with_role(Role::Shorthand) {
            self.emit_shorthand(index, written, report);
        }
    }

    fn emit_attributes(
        &mut self,
        index: usize,
        requests: &[Request],
        source: &Source,
        report: &mut Report,
    ) {
        let Some(function) = source.function() else {
            return;
        };
        for request in requests {
            let name = declare::name(request, function);
            match declare::from_attribute(request, function, source.clone(), report) {
                // Its `impl` is unmarked, which has been reported.
                Ok(derivative) if !function.marked && matches!(source, Source::Function(_)) => {
                    let like = Function {
                        sig: derivative.signature,
                        attrs: derivative.attrs,
                        ..function.clone()
                    };
                    self.items[index].push(stand_in(&like));
                }
                Ok(derivative) => self.items[index].push(finish(derivative, report)),
                Err(error) => {
                    let is_namesake = |other: &&Request| declare::name(other, function) == name;
                    let namesakes = requests.iter().filter(is_namesake).count();
                    if function.place.owner.is_none() && function.marked && namesakes == 1 {
                        self.items[index].push(unknown_signature(&name, function));
                    }
                    report.push(error);
                }
            }
        }
    }

    fn emit_shorthand(&mut self, index: usize, written: &Written, report: &mut Report) {
        let mut primal = written.function.clone();
        let (name, abi) = (primal.sig.ident.clone(), primal.sig.abi.take());
        let mut requests = written.requests().to_vec();
        if requests.is_empty() {
            let message =
                "an `extern \"autodiff\" fn` is a derivative, so it needs `#[autodiff(MODE, ..)]`";
            report.on(abi, message);
            return self.items[index].push(Item::Function(Rc::new(primal)));
        }
        for request in &mut requests {
            request.name.get_or_insert(name.clone());
        }
        let as_written = Source::Function(Rc::new(primal.clone()));
        let mut docs = Vec::from_iter(primal.attrs.extract_if(.., |it| it.path().is_ident("doc")));
        docs.retain(|doc| doc.meta.require_name_value().is_ok());
        primal.sig.ident = format_ident!("__{name}_primal", span = name.span());
        primal.attrs.push(parse_quote!(#[doc(hidden)]));
        let primal = Rc::new(primal);
        self.emit_attributes(index, &requests, &as_written, report);
        for item in &mut self.items[index] {
            if let Item::Derivative(derivative) = item {
                let derivative = Rc::make_mut(derivative);
                derivative.primal = Primal::new(&primal, Source::Function(primal.clone()));
                derivative.attrs.extend_from_slice(&docs);
            }
        }
        self.items[index].insert(0, Item::Function(primal));
    }

    fn emit_declarations(&mut self, report: &mut Report) {
        for (index, written) in self.with_role(Role::Declaration) {
            let mut function = written.function.clone();
            function.sig.abi.take_if(|abi| is_ours(abi));
            let derivative = self.declaration(&function, written.requests(), report);
            self.items[index].push(match report.accept(derivative) {
                Some(derivative) => finish(derivative, report),
                None => stand_in(&function),
            });
        }
    }

    fn declaration(
        &self,
        written: &Function,
        requests: &[Request],
        report: &mut Report,
    ) -> syn::Result<Derivative> {
        let request = only_request(requests, "a declaration", report)?;
        if let Some(name) = &request.name {
            let message = "a declaration is named by its own `fn`; remove `name`";
            report.on(name, message);
        }
        let candidates: Vec<_> = (self.sources.iter().flatten())
            .filter_map(|source| Some((source.function()?, source)))
            .filter(|(function, source)| function.marked || matches!(source, Source::Rules(_)))
            .collect();
        let (function, source) = match &request.of {
            Some(path) => match candidates.iter().find(|it| it.0.path() == *path) {
                Some(&sibling) => sibling,
                None => return declared::of_path(request, written, path, report),
            },
            None => implied_primal(request, written, &candidates)?,
        };
        let expected = declared::expected(request, written, function, source.clone(), report)?;
        let mut derivative = declared::adopt_if_same(expected, written)?;
        derivative.attrs.extend(function.cfgs().cloned());
        Ok(derivative)
    }
}

type Candidate<'a> = (&'a Function, &'a Source);

/// The primal of a declaration that has no `of`.
fn implied_primal<'a>(
    request: &Request,
    written: &Function,
    candidates: &[Candidate<'a>],
) -> syn::Result<Candidate<'a>> {
    let called = |name: &str| candidates.iter().find(|it| it.0.sig.ident == name);
    if let (Some(&primal), _) | (None, &[primal]) = (called("primal"), candidates) {
        return Ok(primal);
    }
    // A name that points at another function makes the one that fits a coincidence.
    let name = written.sig.ident.to_string();
    let by_name = name.strip_prefix("d_").and_then(called);
    let fits = |it: &&Candidate| declared::fits(request, written, it.0);
    match Vec::from_iter(candidates.iter().filter(fits))[..] {
        [&only] if by_name.is_none_or(|it| it.0.sig.ident == only.0.sig.ident) => Ok(only),
        _ => Err(no_primal(&written.sig.ident, candidates)),
    }
}

fn finish(derivative: Derivative, report: &mut Report) -> Item {
    rules::check_served(&derivative, report);
    Item::Derivative(Rc::new(derivative))
}

/// Whether a function with a body is a rule, given its first request.
pub fn is_rule(request: &Request, wrapped: bool) -> bool {
    wrapped && is_unnamed(request)
}

fn is_unnamed(request: &Request) -> bool {
    !request.is_std() && request.name.is_none()
}

fn is_ours(abi: &Abi) -> bool {
    abi.name.as_ref().is_some_and(|it| it.value() == "autodiff")
}

/// The sibling whose derivative has this function's signature, under this function's activities.
fn derivative_of<'a>(written: &Written, siblings: &[&'a Written]) -> Option<&'a Function> {
    let request = written.requests().first().filter(|it| is_unnamed(it))?;
    // With every parameter accounted for, a twin signature says nothing: `fn f(x) -> f64` is also
    // the derivative of its like under `Reverse, Const, Const`.
    let is_shorter = |it: &Function| it.sig.inputs.len() < written.function.sig.inputs.len();
    let mut functions = siblings.iter().map(|sibling| &sibling.function);
    functions.find(|it| is_shorter(it) && declared::fits(request, &written.function, it))
}

/// The one request that a function with a spelt-out signature can carry.
pub fn only_request<'a>(
    requests: &'a [Request],
    what: &str,
    report: &mut Report,
) -> syn::Result<&'a Request> {
    for extra in &requests[1..] {
        let message = format!("{what} is one derivative, so it takes one list of activities");
        report.push(extra.error(message));
    }
    let request = &requests[0];
    if request.is_std() {
        let mode = request.mode;
        return Err(request.error(format!(
            "std's attributes go on the primal; {what} takes `#[autodiff({mode:?}, ..)]`"
        )));
    }
    request.broken.clone().map_or(Ok(request), Err)
}

fn no_primal(name: &Ident, candidates: &[Candidate]) -> Error {
    let candidates = Vec::from_iter(candidates.iter().map(|it| &it.0.sig.ident));
    let message = match candidates[..] {
        [] => format!(
            "`{name}` has no primal; name it with `of = path`, or put both in one `autodiff! {{ .. }}` block"
        ),
        [first, ..] => {
            let names = listed(&candidates, "or");
            format!(
                "the primal of `{name}` could be {names}; say which with `of = {first}`, or call it `primal`"
            )
        }
    };
    Error::new(name.span(), message)
}

fn with_body(function: &Function, report: &mut Report) -> Function {
    let in_trait = function.place.is_trait_declaration();
    // Under an attribute, a trait's method looks like a free function.
    let in_unmarked_trait = function.place.owner.is_none() && function.sig.receiver().is_some();
    if function.body.is_some() || in_trait || in_unmarked_trait {
        return function.clone();
    }
    let name = &function.sig.ident;
    let message =
        format!("`{name}` needs a body, or `#[autodiff(MODE, ..)]` to declare it as a derivative");
    report.on(name, message);
    diverging(function)
}

/// Keeps a faulty function's name and signature in place, so that its callers raise no more errors.
pub fn stand_in(function: &Function) -> Item {
    Item::Function(Rc::new(diverging(function)))
}

fn diverging(function: &Function) -> Function {
    let mut function = function.clone();
    function.attrs.insert(0, parse_quote!(#[allow(unused)]));
    function.body = Some(unreachable_body());
    function
}

fn unreachable_body() -> syn::Block {
    parse_quote!({ ::core::unreachable!() })
}

/// A name of an unknown type, so that rustc accepts any call of it. Beside a `compile_error!`,
/// rustc does not report the unknown type.
fn unknown_signature(name: &Ident, primal: &Function) -> Item {
    let (vis, cfgs) = (&primal.vis, primal.cfgs());
    unmarked(parse_quote! {
        #(#cfgs)*
        #[allow(warnings)]
        #vis const #name: SeeTheErrorAbove = ::core::unreachable!();
    })
}

/// Drops each derivative whose name is taken.
pub fn check_names(mut items: Vec<Item>, report: &mut Report) -> Vec<Item> {
    // Under `cfg`, two items may share a name.
    let functions = items.iter().filter_map(|item| match item {
        Item::Function(function) => Some(&**function),
        Item::Rules(group) => Some(&group.primal),
        _ => None,
    });
    let unconditional = functions.filter(|function| function.cfgs().next().is_none());
    let mut taken: HashSet<_> = unconditional.map(|it| it.sig.ident.clone()).collect();
    items.retain(|item| match item {
        Item::Derivative(derivative) if derivative.cfgs().next().is_none() => {
            let name = derivative.name();
            let free = taken.insert(name.clone());
            if !free {
                report.at(derivative.span, format!("there is already a function called `{name}`; give this derivative another name, as with `name = {name}_2`"));
            }
            free
        }
        _ => true,
    });
    items
}
