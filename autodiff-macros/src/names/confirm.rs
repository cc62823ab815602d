//! Has rustc confirm the answers that are only likely.
//!
//! Beside a macro that cannot be expanded, `E` may be the macro's constant and not the one that
//! `use std::f64::consts::*` brings. So each marked item is followed by
//!
//! ```text
//! const _: () = { use std::f64::consts::*; use E as _; };
//! ```
//!
//! A glob may not hide an outer name from an import, so rustc calls this ambiguous unless the two
//! are one item. Any derivative that inlines the marked item can then rely on its likely names.

use super::lexer::Text;
use super::outside;
use super::resolve::{Answer, Certainty, Namespace, Path, Target};
use super::tree::{DefId, ScopeId};
use crate::syntax::identifier;
use proc_macro2::{Span, TokenStream};
use quote::quote;
use std::collections::BTreeSet;

/// What goes beside marked code that stands in `scope`.
pub fn confirmations(scope: ScopeId, code: TokenStream) -> TokenStream {
    let text = Text::of_tokens(code);
    let each = scope.likely_names(&text).into_iter().filter_map(|(name, namespace, answer)| {
        let source = scope.source_of(name, namespace, &answer)?.to_syntax(Span::call_site());
        let name = identifier(name, Span::call_site());
        Some(quote!(#[allow(unused_imports, clippy::all, clippy::pedantic, clippy::nursery, clippy::restriction)] const _: () = { use #source::*; use #name as _; };))
    });
    each.collect()
}

impl ScopeId {
    /// What the path names in marked code here, if that is certain or confirmed.
    pub fn trusted(self, path: &Path, namespace: Namespace) -> Target {
        let answer = self.resolve(path, namespace);
        let is_trusted = match (answer.certainty, &answer.target) {
            // It claims only that no definition is in sight.
            (_, target) if target.is_bare() && !self.is_placed() => true,
            (Certainty::Likely, _) => self.is_confirmed(path, namespace),
            (certainty, _) => certainty == Certainty::Certain,
        };
        match is_trusted {
            true => answer.target,
            false => Target::Unknown,
        }
    }

    fn is_confirmed(self, path: &Path, namespace: Namespace) -> bool {
        let namespace = match path.names.len() {
            1 => namespace,
            _ => Namespace::Types,
        };
        let (name, outside_body) = (path.names[0].as_str(), self.outside_body());
        let first = outside_body.resolve(&name.into(), namespace);
        is_absent(&first) || outside_body.source_of(name, namespace, &first).is_some()
    }

    fn likely_names(self, text: &Text) -> Vec<(&str, Namespace, Answer)> {
        let mut before = ["", ""];
        let starts = text.flat().filter_map(|tree| {
            let is_inner = before == [":", ":"] || before[1] == "." && before[0] != ".";
            before = [before[1], tree.as_str()];
            tree.word().filter(|_| !is_inner)
        });
        let mut likely = Vec::new();
        for name in BTreeSet::from_iter(starts) {
            for namespace in [Namespace::Types, Namespace::Values] {
                let answer = self.resolve(&name.into(), namespace);
                if answer.certainty == Certainty::Likely && !is_absent(&answer) {
                    likely.push((name, namespace, answer));
                }
            }
        }
        likely
    }

    /// The module or enum that has the answer's target under this name.
    fn source_of(self, name: &str, namespace: Namespace, answer: &Answer) -> Option<Path> {
        let path = match &answer.target {
            Target::Def(def) => self.full_path_to(*def, namespace)?,
            Target::Module(module) => self.full_module_path(*module)?,
            Target::Variant(def, own) => {
                return self.path_to(*def, Namespace::Types).filter(|_| own == name);
            }
            Target::Outside(path) if path.len() == 1 => {
                outside::is_prelude(name).then_some(())?;
                let needs_std = matches!(name, "Box" | "String" | "Vec");
                let names = [if needs_std { "std" } else { "core" }, "prelude", "v1"];
                return Some(Path::global(names.map(String::from).into()));
            }
            Target::Outside(path) => Path::global(path.clone()),
            Target::Local | Target::Unknown => return None,
        };
        (path.names.len() > 1 && path.last() == name).then(|| path.parent())
    }
}

impl DefId {
    /// Whether its names are all certain or confirmed. An item that is not marked confirms nothing.
    pub fn has_certain_names(self) -> bool {
        #[derive(Clone)]
        struct IsCertain(bool);
        let data = self.data();
        let likely = || data.scope.likely_names(&data.text);
        let work_out = |_| IsCertain(likely().iter().all(|it| it.2.target.is_bare()));
        data.item.is_in_marked_code() || self.remembered(work_out).0
    }
}

/// Whether no definition was found. The name is then left to rustc, and nothing is assumed of it.
fn is_absent(answer: &Answer) -> bool {
    matches!(&answer.target, Target::Outside(path) if path.len() == 1 && !outside::is_prelude(&path[0]))
}
