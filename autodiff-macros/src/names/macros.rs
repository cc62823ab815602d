//! Finds the `macro_rules!` that a call means, and expands the calls that make items.

use super::collect::{Collector, Entry, Origin};
use super::lexer::{Text, Tree};
use super::resolve::{Certainty, Namespace, Path, Target};
use super::scan;
use super::tree::{DefId, DefKind, Owner, PendingCall, ScopeId, ScopeKind, Unread};
use crate::syntax::cfg::Cfg;
use crate::syntax::macro_rules::{self, Expansion};
use crate::syntax::{extend_with_new, is_built_in_macro, path_span};
use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, format_ident, quote};

/// What the path of a macro call names.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Macro {
    Rules(DefId),
    /// One of the standard library's, or of ours.
    BuiltIn,
    /// A procedural macro, or one whose source cannot be read.
    Unseen,
}

impl ScopeId {
    pub fn find_macro(self, path: &Path) -> Macro {
        let answer = self.resolve(path, Namespace::Macros);
        match answer.target {
            // A macro cannot define one that hides another: rustc calls that ambiguous.
            Target::Def(def)
                if answer.certainty != Certainty::Doubtful || def.data().is_reliable =>
            {
                Macro::Rules(def)
            }
            Target::Outside(path) if is_built_in_macro(&path) => Macro::BuiltIn,
            _ if path.names.len() == 1 && !self.is_placed() => self.unplaced_macro(path.first()),
            _ => Macro::Unseen,
        }
    }

    /// Where the call's own place is not known, the crate's one macro of that name is meant.
    fn unplaced_macro(self, name: &str) -> Macro {
        let mut all = super::definitions_named(name);
        all.retain(|it| it.data().kind == DefKind::Macro && it.krate() == self.krate());
        match &all[..] {
            [] if is_built_in_macro(&[name.to_owned()]) => Macro::BuiltIn,
            [first, rest @ ..] if rest.iter().all(|it| it.rules() == first.rules()) => {
                Macro::Rules(*first)
            }
            _ => Macro::Unseen,
        }
    }

    /// The last `macro_rules!` of this name that stands before this scope.
    pub(super) fn textual_macro(self, name: &str) -> Option<DefId> {
        let mut macros = self.ancestors().filter_map(ScopeId::macro_before);
        macros.find(|it| it.data().name == name)
    }

    /// The items or members that a call of a `macro_rules!` makes here.
    pub fn items_made(self, call: &syn::Macro) -> Option<TokenStream> {
        let Macro::Rules(def) = self.find_macro(&(&call.path).into()) else {
            return None;
        };
        let expansion = def.expansion(call, self, 0)?;
        expansion.captured.is_none().then_some(expansion.tokens)
    }

    /// The scope after a `macro_rules!` in a function's body.
    pub fn with_macro(self, definition: &syn::ItemMacro) -> ScopeId {
        let scope = self.child(ScopeKind::Body);
        let mut collector = Collector::new(scope, Origin::default());
        collector.items(&Text::of_tokens(definition.to_token_stream()));
        collector.scope
    }

    /// Expands the calls here that may make an item in which such a word stands.
    pub(super) fn expand_calls(self, is_wanted: &dyn Fn(&str) -> bool) {
        self.read();
        let mut kept = Vec::new();
        while let Some(call) = self.contents(|it| it.calls.pop()) {
            match call.may_spell(is_wanted) {
                true => drop(call.expand()),
                false => kept.push(call),
            }
        }
        self.contents(|it| it.calls.extend(kept));
    }

    /// Whether an `impl` block may stand in this text, or in what its macros make.
    pub(super) fn may_hold_impl(self, text: &Text) -> bool {
        let mut before = "{";
        text.flat().any(|tree| {
            let (before, now) = (std::mem::replace(&mut before, tree.as_str()), tree.as_str());
            let makes_impl = |def: DefId| def.data().text.mentions(|word| word == "impl");
            now == "impl" && !matches!(before, ":" | ">" | "&" | "mut" | "<" | ",")
                || now == "!" && self.textual_macro(before).is_some_and(makes_impl)
        })
    }

    /// Whether this module, which has yet to be read, has the attribute `#![macro_use]`.
    fn starts_with_macro_use(self) -> bool {
        let text = self.contents(|it| match &it.unread {
            Some((Unread::Inline(text), _)) => Some(text.as_str().to_owned()),
            Some((Unread::File(path), _)) => std::fs::read_to_string(path).ok(),
            None => None,
        });
        let text = text.filter(|it| it.contains("macro_use"));
        let lexed = text.and_then(Text::new);
        let cfg = &self.krate().data().cfg;
        let is_it = |it: &scan::Item| it.is_inner_attribute() && it.attributes(cfg).macro_use;
        lexed.is_some_and(|text| scan::items(&text.trees()).iter().any(is_it))
    }
}

impl DefId {
    /// The text of a macro's rules.
    pub fn rules(self) -> String {
        self.rules_text().as_str().to_owned()
    }

    fn rules_text(self) -> Text {
        let text = self.data().text.clone();
        let rules = text.trees().into_iter().rfind(|it| it.is_group());
        rules.map_or(text.clone(), Tree::contents)
    }

    /// The expansion of a call of this macro in `scope`, without what its `cfg`s turn off.
    ///
    /// `serial` tells the expansion's own variables from all others. It is 0 for items.
    pub fn expansion(self, call: &syn::Macro, scope: ScopeId, serial: usize) -> Option<Expansion> {
        self.expand(call.tokens.clone(), path_span(&call.path), scope, serial)
    }

    fn expand(
        self,
        arguments: TokenStream,
        span: Span,
        scope: ScopeId,
        serial: usize,
    ) -> Option<Expansion> {
        let (home, caller) = (self.krate(), scope.krate());
        let name = home.data().name.clone().filter(|_| home != caller);
        let name = name.map(|it| format_ident!("{it}"));
        let own_crate = name.map_or(quote!(crate), |it| quote!(::#it));
        let call = macro_rules::Invocation {
            arguments,
            span,
            own_crate,
            serial,
        };
        let mut expansion = macro_rules::expansion(self.rules_text().tokens(), &call)?;
        expansion.tokens = caller.data().cfg.apply(expansion.tokens).ok()?;
        Some(expansion)
    }

    /// Whether the rules of this macro, or of one of its crate that they call, pass the test.
    pub fn any_rules(self, test: &dyn Fn(&str) -> bool) -> bool {
        let (mut seen, mut next) = (vec![self], 0);
        while let Some(&def) = seen.get(next) {
            let names = called_macros(&def.rules_text());
            let named = names.iter().flat_map(|it| def.krate().named(it));
            let called = named.filter(|it| it.data().kind == DefKind::Macro);
            extend_with_new(&mut seen, called);
            next += 1;
        }
        seen.iter().any(|it| test(&it.rules()))
    }
}

/// The last name of each macro that the text calls, other than those of the standard library.
pub(super) fn called_macros(text: &Text) -> Vec<String> {
    let trees = Vec::from_iter(text.flat());
    let is_call = |it: &&[Tree]| it[1].is("!") && it[2].is_group() && !it[0].is("if");
    let calls = trees.windows(3).filter(is_call);
    let mut names = Vec::from_iter(calls.filter_map(|it| it[0].word()).map(str::to_owned));
    names.retain(|name| !is_built_in_macro(std::slice::from_ref(name)));
    names
}

impl PendingCall {
    /// A `macro_rules!` cannot make up a word, but another macro that it calls may.
    fn may_spell(&self, is_wanted: &dyn Fn(&str) -> bool) -> bool {
        let Macro::Rules(def) = self.scope.find_macro(&self.path) else {
            return true;
        };
        let counts =
            |word: &str| is_wanted(word) || word.starts_with("autodiff") || word == "include";
        let may_spell = |text: &Text| text.mentions(counts) || !called_macros(text).is_empty();
        may_spell(&self.arguments) || may_spell(&def.rules_text())
    }

    /// Enters what the call makes, and gives the scope after it.
    fn expand(self) -> ScopeId {
        let (arguments, scope, mut origin) = (self.arguments, self.scope, self.origin);
        origin.expansions += 1;
        let made = match (scope.find_macro(&self.path), self.path.last()) {
            _ if origin.expansions > macro_rules::MAX_ITEM_DEPTH => None,
            (Macro::Rules(def), _) => {
                origin.is_doubtful |= !def.data().is_reliable;
                let expansion = def.expand(arguments.tokens(), Span::call_site(), scope, 0);
                let hygienic = expansion.filter(|it| it.captured.is_none());
                hygienic.map(|it| Text::of_tokens(it.tokens))
            }
            (Macro::BuiltIn, "include") => {
                // The included items are not marked, since no macro of ours sees them.
                (origin.is_marked, origin.expansions) = (false, origin.expansions - 1);
                scope.krate().include(&arguments, scope, &mut origin)
            }
            (Macro::BuiltIn, "thread_local") => Some(arguments.clone()),
            (Macro::BuiltIn, _) => return scope,
            (Macro::Unseen, "cfg_select") => selected_arm(&arguments, &scope.krate().data().cfg),
            (Macro::Unseen, _) => None,
        };
        let Some(made) = made else {
            scope.holder().contents(|it| it.has_unseen = true);
            scope.index(|it| it.unseen.push(arguments));
            return scope;
        };
        // Items that carry the attribute get their twins when rustc expands them.
        origin.is_marked &= !made.mentions(|word| word.starts_with("autodiff"));
        let mut collector = Collector { scope, origin };
        collector.items(&made);
        collector.scope
    }
}

impl Collector {
    /// Most calls can wait. Those that may define a macro cannot, since later items may call that.
    pub fn macro_call(&mut self, call: PendingCall, offset: usize) {
        let called = self.scope.textual_macro(call.path.first());
        let rules = called.map(DefId::rules_text);
        let any_text =
            |test: &dyn Fn(&Text) -> bool| rules.iter().any(test) || test(&call.arguments);
        let defines_macros = |word: &str| matches!(word, "macro_rules" | "macro_use" | "include");
        if any_text(&|it| it.mentions(defines_macros)) || call.path.names == ["include"] {
            let after = call.expand();
            self.continue_in(after, offset);
        } else if rules.is_none()
            || any_text(&|it| it.mentions(scan::starts_item) || !called_macros(it).is_empty())
        {
            self.scope.holder().contents(|it| it.calls.push(call));
        }
    }

    pub fn macro_definition(&mut self, entry: &Entry, name: Tree) {
        let word = name.word().unwrap_or_default();
        let def = self.define(word, DefKind::Macro, Owner::Scope, entry);
        let krate = self.scope.krate();
        let text = entry.item.text();
        krate.data().marked_code.borrow_mut().push(text);
        if entry.attributes.macro_export {
            krate.root().add(def);
        }
        let after = self.scope.child(ScopeKind::AfterMacro(def));
        self.continue_in(after, name.bytes().start);
    }

    /// Lets the macros of a `#[macro_use]` module count after it.
    pub fn take_macros_of(&mut self, module: ScopeId, entry: &Entry) {
        if !entry.attributes.macro_use && !module.starts_with_macro_use() {
            return;
        }
        module.read();
        let last = module.contents(|it| it.after_macros.last().map(|it| it.1));
        let scopes = last.iter().flat_map(|it| it.ancestors());
        let inside = Vec::from_iter(scopes.map_while(ScopeId::macro_before));
        let end = entry.item.whole[entry.item.whole.len() - 1].bytes().end;
        for def in inside.into_iter().rev() {
            self.continue_in(self.scope.child(ScopeKind::AfterMacro(def)), end);
        }
    }

    /// `offset` is where `scope` starts, if the text is a file's own.
    fn continue_in(&mut self, scope: ScopeId, offset: usize) {
        let is_written = self.origin.expansions == 0 && self.origin.unit.is_none();
        if scope != std::mem::replace(&mut self.scope, scope) {
            let offset = if is_written { offset } else { 0 };
            let holder = scope.holder();
            holder.contents(|it| it.after_macros.push((offset, scope)));
        }
    }
}

/// The items in the first arm of a `cfg_select!` whose predicate holds.
fn selected_arm(arguments: &Text, cfg: &Cfg) -> Option<Text> {
    for arm in arguments.trees().split_inclusive(|it| it.opens_with('{')) {
        let [predicate @ .., _, _, items] = arm else {
            return None;
        };
        if predicate.last()?.is("_") || cfg.holds(&Text::of_trees(predicate).tokens())? {
            return Some(items.contents());
        }
    }
    None
}

/// The file that the argument of an `include!` names. `variable` gives the value of an `env!`.
pub(super) fn included_path(
    trees: &[Tree],
    variable: &dyn Fn(&str) -> Option<String>,
) -> Option<String> {
    let (path, rest) = scan::path(trees);
    match (path.last(), rest) {
        ("", [literal, ..]) => scan::string(*literal),
        ("env", [_, arguments, ..]) => variable(&scan::string(*arguments.children().first()?)?),
        ("concat", [_, arguments, ..]) => {
            let parts = arguments.children();
            let parts = parts.split(|it| it.is(",")).filter(|it| !it.is_empty());
            parts.map(|it| included_path(it, variable)).collect()
        }
        _ => None,
    }
}
