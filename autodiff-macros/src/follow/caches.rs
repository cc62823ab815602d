//! The statics that only keep the result of a pure computation. A copy computes the same value again.

use super::code::Code;
use super::node::Node;
use super::obstacles::{self, Obstacle};
use super::reach::Reach;
use super::source::Source;
use crate::analysis;
use crate::names::{self, DefId, DefKind, Reach as Visible};
use crate::syntax::{self, word_set};
use proc_macro2::Span;
use std::rc::Rc;

/// Whether the node is such a `static`, or a function whose own statics all are.
pub fn is_cache(node: &Node, code: &Rc<Code>) -> bool {
    filler(node, code).is_some_and(|it| is_pure(&it, code))
}

/// The one piece of code that decides what the `LazyLock` or `OnceLock` holds.
fn filler(node: &Node, code: &Code) -> Option<Node> {
    let source = code.source(node)?;
    let words = syntax::words(source.whole());
    let stateful = Vec::from_iter(words.iter().filter(|it| obstacles::is_stateful(it)));
    let is_lazy = stateful.iter().all(|it| it.starts_with("Lazy"));
    let is_once =
        stateful.iter().all(|it| it.starts_with("Once")) && !words.iter().any(|it| it == "set");
    let holds_cells = |def: &DefId| {
        def.data().is_data() && {
            let name = syntax::identifier(&def.data().name, Span::call_site());
            analysis::owns_a_cell(def.data().scope, &syn::parse_quote!(#name))
        }
    };
    let is_plain = !stateful.is_empty()
        && !syntax::text(source.whole()).contains("static mut")
        && !code.uses(node).defs.iter().any(holds_cells);
    match (node, &source) {
        _ if !is_plain => None,
        _ if is_lazy => Some(node.clone()),
        (Node::Item(def), Source::Other(_))
            if is_once && def.data().reach != Visible::Everywhere =>
        {
            let (name, mut users) = (node.own_name(), Vec::new());
            for unit in def
                .krate()
                .items_mentioning(|word| word == name)
                .into_iter()
                .filter(|it| *it != node.item_id())
            {
                users.extend(
                    code.functions_in(unit)
                        .into_iter()
                        .filter(|it| code.uses(it).defs.contains(def)),
                );
            }
            let [user] = &users[..] else { return None };
            fills_alike(&code.source(user)?).then(|| user.clone())
        }
        (_, Source::Function(_)) if is_once && fills_alike(&source) => Some(node.clone()),
        _ => None,
    }
}

/// Whether the function has nothing to fill a cell from but constants, and does so in one place.
fn fills_alike(function: &Source) -> bool {
    let words = syntax::words(function.whole());
    function
        .signature()
        .is_some_and(|it| it.inputs.is_empty() && it.generics.params.is_empty())
        && words.iter().filter(|it| *it == "get_or_init").count() == 1
        && !words.iter().any(|it| it == "set")
}

fn is_pure(start: &Node, code: &Rc<Code>) -> bool {
    let (mut reach, mut seen) = (Reach::new(code.clone()), 0);
    reach.add(start.clone());
    while seen < reach.nodes.len() {
        seen = reach.nodes.len();
        for node in reach.nodes.clone() {
            code.open(node.scope().krate());
            reach.enter(&node);
        }
        reach.settle();
    }
    reach.nodes.iter().all(|node| {
        let uses = code.uses(node);
        let is_plain = |path: &Vec<String>| match syntax::is_standard_crate(&path[0]) {
            true => !word_set!("arch env fs io net os process ptr thread time").contains(&path[1]),
            false => names::is_unread_crate(&path[0]),
        };
        let prints = word_set!("dbg eprint eprintln print println")
            .words()
            .any(|it| uses.words.contains(it));
        let is_constant = matches!(node, Node::Item(it) if it.data().kind == DefKind::Constant);
        let is_understood = match code.obstacle(node) {
            Some(Obstacle::State | Obstacle::OwnStatic) => {
                (is_constant || node.is_function_or_member()) && filler(node, code).is_some()
            }
            other => other.is_none(),
        };
        is_understood && !prints && uses.outside.iter().all(is_plain)
    })
}
