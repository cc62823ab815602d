//! Evaluates `cfg` and `cfg_attr`, so that later stages see only the code that is compiled.

use super::compiler::Compiler;
use super::{is_inert_attribute, is_name, is_punct, is_standard_macro, regrouped, word_set};
use proc_macro2::{Delimiter, Group, TokenStream, TokenTree};
use quote::{ToTokens, quote};
use std::cell::RefCell;
use std::collections::{BTreeMap, HashSet};
use syn::parse::discouraged::Speculative;
use syn::parse::{Parse, ParseStream, Parser};
use syn::{Expr, Pat, Token, Type};

/// The settings of one crate.
#[derive(Default)]
pub enum Cfg {
    #[default]
    Own,
    /// The target is ours, but its profile may differ. It holds what its features and its build script
    /// have turned on, as in `feature="std"`, unless Cargo left no record.
    Dependency(Option<HashSet<String>>),
}

thread_local! {
    /// The predicates of our own crate that have been evaluated, and which rustc has yet to confirm.
    static ASSUMED: RefCell<BTreeMap<String, bool>> = RefCell::default();
}

/// Items that fail to compile if a predicate does not have the value that was assumed.
pub fn confirmations() -> TokenStream {
    let each = ASSUMED.take().into_iter().map(|(text, holds)| {
        let predicate: TokenStream = text.parse().unwrap_or_default();
        let message = format!("`#[autodiff]` could not find out the value of `cfg({text})`; move the code under it out of marked items");
        let wrong = if holds { quote!(not(#predicate)) } else { predicate };
        quote!(#[allow(unexpected_cfgs, clippy::all)] const _: () = { #[cfg(#wrong)] ::core::compile_error!(#message); };)
    });
    each.collect()
}

impl Cfg {
    /// Whether the predicate holds, if that can be told.
    pub fn holds(&self, predicate: &TokenStream) -> Option<bool> {
        let [only] = &split(predicate.clone())[..] else {
            return None;
        };
        let holds = self.evaluate(only)?;
        if let Cfg::Own = self {
            ASSUMED.with_borrow_mut(|all| all.insert(only.to_string(), holds));
        }
        Some(holds)
    }

    fn evaluate(&self, predicate: &TokenStream) -> Option<bool> {
        match &Vec::from_iter(predicate.clone())[..] {
            [TokenTree::Group(fragment)] => self.evaluate(&fragment.stream()),
            [TokenTree::Ident(operator), TokenTree::Group(list)] => {
                let values =
                    Vec::from_iter(split(list.stream()).iter().map(|it| self.evaluate(it)));
                let decided_by = |value: bool| match values.contains(&Some(value)) {
                    true => Some(value),
                    false => (!values.contains(&None)).then_some(!value),
                };
                match (operator.to_string().as_str(), &values[..]) {
                    ("all", _) => decided_by(false),
                    ("any", _) => decided_by(true),
                    ("not", [only]) => only.map(|it| !it),
                    _ => None,
                }
            }
            [name] => self.is_set(&name.to_string(), None),
            [key, _, value] => {
                let value: syn::LitStr = syn::parse2(value.to_token_stream()).ok()?;
                self.is_set(&key.to_string(), Some(value.value()))
            }
            _ => None,
        }
    }

    fn is_set(&self, key: &str, value: Option<String>) -> Option<bool> {
        let with_value = value.as_ref().map(|value| format!("{key}={value:?}"));
        let spelt = with_value.unwrap_or(key.to_owned());
        let is_given = || Compiler::get().is_some_and(|it| it.given_cfgs.contains(&spelt));
        let is_of_target = key.starts_with("target_") || matches!(key, "unix" | "windows");
        Some(match (self, key) {
            (_, "true" | "false") => key == "true",
            (Cfg::Own, "feature" | "test") => is_given(),
            (Cfg::Own, "clippy") => Compiler::runs_in("clippy"),
            (Cfg::Own, _) => is_given() || Compiler::built_in_cfgs().contains(&spelt),
            (Cfg::Dependency(set), "feature") => set.as_ref()?.contains(&spelt),
            (_, "test" | "doc" | "doctest") => false,
            _ if is_of_target => Compiler::built_in_cfgs().contains(&spelt),
            (_, "debug_assertions" | "overflow_checks" | "panic" | "ub_checks") => return None,
            // Flags that were given to every crate are on our own command line too.
            (Cfg::Dependency(set), _) => {
                set.as_ref()?.contains(&spelt) || (!is_given()).then_some(false)?
            }
        })
    }

    /// The attributes, without their brackets, that this one stands for. `None` if that cannot be told.
    ///
    /// A `cfg_attr` that changes nothing of what the code means is left to rustc.
    pub fn attributes(&self, attribute: TokenStream) -> Option<Vec<TokenStream>> {
        let Some(arguments) =
            arguments_of("cfg_attr", &attribute).filter(|_| !is_inert(&attribute))
        else {
            return Some(vec![attribute]);
        };
        let parts = split(arguments);
        let (predicate, attributes) = parts.split_first()?;
        let holds = self.holds(predicate)?;
        let kept = attributes.iter().filter(|_| holds);
        let each = kept.map(|it| self.attributes(it.clone()));
        Some(each.collect::<Option<Vec<_>>>()?.concat())
    }

    /// The tokens without what a `cfg` turns off, and with each `cfg_attr` spelt out.
    pub fn apply(&self, tokens: TokenStream) -> syn::Result<TokenStream> {
        match tokens.to_string().contains("cfg") {
            true => self.list(tokens, Delimiter::Brace),
            false => Ok(tokens),
        }
    }

    fn list(&self, tokens: TokenStream, delimiter: Delimiter) -> syn::Result<TokenStream> {
        let list = |input: ParseStream| {
            let (mut kept, mut has_lost) = (Vec::<TokenTree>::new(), false);
            while !input.is_empty() {
                let (attributes, is_on) = self.leading_attributes(input)?;
                if !is_on {
                    has_lost = true;
                    skip_node(input, delimiter, is_among_parameters(&kept))?;
                    continue;
                }
                kept.extend(attributes);
                match input.parse::<Option<TokenTree>>()? {
                    Some(TokenTree::Group(group))
                        if !is_macro_input(&kept) && group.to_string().contains("cfg") =>
                    {
                        let contents = self.list(group.stream(), group.delimiter())?;
                        kept.push(regrouped(&group, contents));
                    }
                    other => kept.extend(other),
                }
            }
            // What is left of a tuple is still a tuple.
            let is_open = kept.last().is_some_and(|it| it.to_string() != ",");
            let comma =
                (has_lost && is_open && delimiter == Delimiter::Parenthesis).then(|| quote!(,));
            Ok(quote!(#(#kept)* #comma))
        };
        list.parse2(tokens)
    }

    /// Takes the attributes at the start of `input`, and says whether what they stand on is compiled.
    fn leading_attributes(&self, input: ParseStream) -> syn::Result<(TokenStream, bool)> {
        let (mut kept, mut is_on) = (TokenStream::new(), true);
        while let Some((hash, rest)) = input.cursor().punct()
            && hash.as_char() == '#'
            && rest.group(Delimiter::Bracket).is_some()
        {
            let (hash, brackets) = (input.parse::<TokenTree>()?, input.parse::<Group>()?);
            let unknown = || syn::Error::new(brackets.span(), "this condition cannot be evaluated");
            for attribute in self.attributes(brackets.stream()).ok_or_else(unknown)? {
                let predicate = arguments_of("cfg", &attribute);
                if let Some(predicate) = &predicate {
                    is_on = is_on && self.holds(predicate).ok_or_else(unknown)?;
                }
                // This one also says that its item is passive.
                if predicate.is_none_or(|it| it.to_string() == "test") {
                    kept.extend([hash.clone(), regrouped(&brackets, attribute)]);
                }
            }
        }
        Ok((kept, is_on))
    }
}

/// What is in the brackets of `name(..)`.
pub fn arguments_of(name: &str, attribute: &TokenStream) -> Option<TokenStream> {
    match &Vec::from_iter(attribute.clone())[..] {
        [TokenTree::Ident(word), TokenTree::Group(arguments)] if word == name => {
            Some(arguments.stream())
        }
        [TokenTree::Group(fragment)] => arguments_of(name, &fragment.stream()),
        _ => None,
    }
}

fn is_inert(attribute: &TokenStream) -> bool {
    if let Some(arguments) = arguments_of("cfg_attr", attribute) {
        return split(arguments).iter().skip(1).all(is_inert);
    }
    let name = attribute.clone().into_iter().next().map(super::text);
    let deciding = word_set!("cfg derive macro_export macro_use path test");
    name.is_some_and(|name| is_inert_attribute(&name) && !deciding.contains(&name))
}

fn split(list: TokenStream) -> Vec<TokenStream> {
    let tokens = Vec::from_iter(list);
    let parts = tokens.split(|it| is_punct(it, ','));
    let parts = parts.filter(|it| !it.is_empty());
    parts.map(|it| it.iter().cloned().collect()).collect()
}

/// Whether a group after these tokens belongs to a macro, which may read its attributes as it likes.
fn is_macro_input(before: &[TokenTree]) -> bool {
    use TokenTree::Ident;
    match before {
        [.., Ident(keyword), bang, _] if is_punct(bang, '!') && keyword == "macro_rules" => true,
        [.., Ident(name), bang] if is_punct(bang, '!') => {
            let is_read = name == "autodiff" || is_standard_macro(&name.to_string());
            !is_read && is_name(name)
        }
        _ => false,
    }
}

/// Whether a closure has opened its list of parameters at the end of these tokens.
fn is_among_parameters(before: &[TokenTree]) -> bool {
    let bar = before.iter().rposition(|it| it.to_string() == "|");
    bar.is_some_and(|at| match at.checked_sub(1).map(|it| &before[it]) {
        Some(TokenTree::Ident(word)) => word == "move" || word == "mut" || word == "return",
        Some(TokenTree::Punct(sign)) => ",=:;&".contains(sign.as_char()),
        other => other.is_none(),
    })
}

type Skip = fn(ParseStream) -> syn::Result<()>;

/// Takes the item, statement, arm, field, element or parameter at the start of `input`, and its separator.
fn skip_node(input: ParseStream, delimiter: Delimiter, is_parameter: bool) -> syn::Result<()> {
    if is_parameter {
        return listed(input, parameter);
    }
    let in_braces: [Skip; 4] = [module, parsed::<syn::Arm>, statement, item_of_ours];
    let in_lists: [Skip; 7] = [
        |input| listed(input, parsed::<Expr>),
        |input| listed(input, parsed::<syn::FieldValue>),
        |input| listed(input, |it| syn::Field::parse_named(it).map(drop)),
        |input| listed(input, |it| syn::Field::parse_unnamed(it).map(drop)),
        |input| listed(input, parsed::<syn::Variant>),
        |input| listed(input, parsed::<syn::GenericParam>),
        |input| listed(input, parameter),
    ];
    let is_block = matches!(delimiter, Delimiter::Brace | Delimiter::None);
    let mut ways = in_braces.into_iter().filter(|_| is_block).chain(in_lists);
    let rest = ways.find_map(|skip| Some(input.fork()).filter(|ahead| skip(ahead).is_ok()));
    let message = "marked code cannot tell where the code under this `cfg` ends; put the `cfg` on a statement or an item";
    input.advance_to(&rest.ok_or_else(|| input.error(message))?);
    Ok(())
}

fn parsed<T: Parse>(input: ParseStream) -> syn::Result<()> {
    input.parse::<T>().map(drop)
}

/// A module of tests may be most of a file, and need not be parsed.
fn module(input: ParseStream) -> syn::Result<()> {
    input.parse::<syn::Visibility>()?;
    input.parse::<Token![mod]>()?;
    input.parse::<syn::Ident>()?;
    input.parse::<TokenTree>().map(drop)
}

fn statement(input: ParseStream) -> syn::Result<()> {
    input.parse::<syn::Stmt>()?;
    input.parse::<Option<Token![,]>>().map(drop)
}

/// A member of a trait, a function without a body, or an `extern "autodiff"` group.
fn item_of_ours(input: ParseStream) -> syn::Result<()> {
    let keyword = input.fork();
    keyword.parse::<syn::Visibility>()?;
    let word = keyword.cursor().ident().map(|it| it.0.to_string());
    if !word.is_some_and(|it| word_set!("const extern fn static type unsafe").contains(&it)) {
        return Err(input.error("expected an item"));
    }
    while input.parse::<Option<Token![;]>>()?.is_none() {
        if matches!(input.parse()?, TokenTree::Group(it) if it.delimiter() == Delimiter::Brace) {
            break;
        }
    }
    Ok(())
}

fn parameter(input: ParseStream) -> syn::Result<()> {
    Pat::parse_single(input)?;
    let colon = input.parse::<Option<Token![:]>>()?;
    colon.map_or(Ok(()), |_| parsed::<Type>(input))
}

/// A list ends with its group, or with the `|` of a closure or the `>` of generics.
fn listed(input: ParseStream, element: Skip) -> syn::Result<()> {
    element(input)?;
    match input.is_empty() || input.peek(Token![|]) || input.peek(Token![>]) {
        true => Ok(()),
        false => parsed::<Token![,]>(input),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_is_off_is_taken_out_wherever_it_stands() {
        let cfg = Cfg::Dependency(Some(["feature=\"on\"".to_owned()].into()));
        for (written, compiled) in [
            ("#[doc] OFF fn f() -> A<{ N }> {} ON fn g();", "fn g();"),
            (
                "OFF extern \"autodiff\" { fn f() {} } OFF const N: u8 = { 1 }; type T;",
                "type T;",
            ),
            (
                "{ OFF let a = b; OFF if a {} else {} *p = 1; ON { 2 } OFF { 3 } }",
                "{ *p = 1; { 2 } }",
            ),
            (
                "match x { OFF 1 | 2 => {} OFF _ if a < b => f(), _ => 2 }",
                "match x { _ => 2 }",
            ),
            (
                "struct S { OFF pub a: Map<K, V>, b: u8 } enum E { OFF A { x: u8 }, B(OFF u8, f64) }",
                "struct S { b: u8 } enum E { B(f64,) }",
            ),
            ("S { OFF a: |p, q| p < q, OFF b, c }", "S { c }"),
            (
                "(OFF 1, 2); vec![OFF a, b]; other![OFF a]",
                "(2,); vec![b]; other![#[cfg(not(feature = \"on\"))] a]",
            ),
            (
                "fn f(OFF mut a: &Map<K, V>, b: u8) { g(|a, OFF b: u8| a) }",
                "fn f(b: u8,) { g(|a, | a,) }",
            ),
            (
                "#[cfg_attr(feature = \"on\", autodiff, cfg_attr(test, cfg(false)))] #[cfg_attr(debug_assertions, inline)] fn f();",
                "#[autodiff] #[cfg_attr(debug_assertions, inline)] fn f();",
            ),
        ] {
            let written = written
                .replace("OFF", "#[cfg(not(feature = \"on\"))]")
                .replace("ON", "#[cfg(any(unknown, feature = \"on\"))]");
            let squeezed = |text: &str| text.replace(' ', "");
            let found = cfg.apply(written.parse().unwrap()).unwrap().to_string();
            assert_eq!(squeezed(&found), squeezed(compiled));
        }
        let unknown = "#[cfg(debug_assertions)] fn f();".parse().unwrap();
        assert!(cfg.apply(unknown).is_err());
    }
}
