//! The statics that only keep the result of a pure computation. A copy computes the same value again.

use super::code::Code;
use super::node::Node;
use super::obstacles::Obstacle;
use super::reach::Reach;
use super::source::Source;
use super::statics::{self, Contents};
use crate::names::{self, DefId, DefKind, Reach as Visible};
use crate::syntax::{self, is_punct, word_set};
use proc_macro2::{Delimiter, TokenStream, TokenTree};
use std::rc::Rc;

/// Whether the node is such a `static`, or a function whose own statics all are.
pub fn is_cache(node: &Node, code: &Rc<Code>) -> bool {
    filler(node, code).is_some_and(|it| is_pure(&it, code))
}

/// The one piece of code that decides what the `LazyLock` or `OnceLock` holds.
fn filler(node: &Node, code: &Code) -> Option<Node> {
    let source = code.source(node)?;
    let all = statics::contents(&source, node.scope());
    let users = match (node, &source) {
        (Node::Item(def), Source::Other(_)) => users_of(*def, code),
        _ => Some(vec![node.clone()]),
    };
    let is_looked_up = |name: &str| {
        let mut each = users.iter().flatten().map(|it| code.source(it));
        users.is_some() && each.all(|it| it.is_some_and(|it| only_looks_up(it.whole(), name)))
    };
    let mut filler = node.clone();
    for (name, contents) in all {
        match (contents, users.as_deref()) {
            (Contents::Fixed, _) => {}
            (Contents::Lazy { is_hashed }, _) if !is_hashed || is_looked_up(&name) => {}
            (Contents::Once { is_hashed: false }, Some([user]))
                if fills_alike(&code.source(user)?) =>
            {
                filler = user.clone()
            }
            _ => return None,
        }
    }
    Some(filler)
}

/// The functions that name this `static`, unless other code may get at it under another name or through a macro.
fn users_of(def: DefId, code: &Code) -> Option<Vec<Node>> {
    let (data, mut users) = (def.data(), Vec::new());
    (data.reach != Visible::Everywhere).then_some(())?;
    let units = def.krate().items_mentioning(|word| word == data.name);
    for unit in units.into_iter().filter(|it| *it != data.item) {
        let functions = code.functions_in(unit);
        let is_plain_import =
            unit.mentions("use") && !unit.mentions("as") && !unit.mentions("macro_rules");
        (!functions.is_empty() || is_plain_import).then_some(())?;
        users.extend(
            functions
                .into_iter()
                .filter(|it| code.uses(it).defs.contains(&def)),
        );
    }
    Some(users)
}

/// Whether each use of this name only finds an entry by its key, or counts the entries.
fn only_looks_up(tokens: TokenStream, name: &str) -> bool {
    let trees = Vec::from_iter(tokens);
    (0..trees.len()).all(|at| match &trees[at..] {
        [TokenTree::Group(inner), ..] => only_looks_up(inner.stream(), name),
        [TokenTree::Ident(it), rest @ ..] if it == name => match rest {
            [TokenTree::Group(index), ..] => index.delimiter() == Delimiter::Bracket,
            [_, TokenTree::Ident(method), ..] if is_punct(&rest[0], '.') => {
                word_set!("contains contains_key get is_empty len").contains(&method.to_string())
            }
            _ => rest.first().is_some_and(|it| is_punct(it, ':')),
        },
        _ => true,
    })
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
            true => {
                !word_set!("arch env fs io net os process ptr thread time").contains(&path[1])
                    && !path.iter().any(|it| it == "RandomState")
            }
            false => names::is_unread_crate(&path[0]),
        };
        let is_noticed = word_set!("RandomState dbg eprint eprintln print println")
            .words()
            .any(|it| uses.words.contains(it));
        let is_constant = matches!(node, Node::Item(it) if it.data().kind == DefKind::Constant);
        let is_understood = match code.obstacle(node) {
            Some(Obstacle::State | Obstacle::OwnStatic) => {
                (is_constant || node.is_function_or_member()) && filler(node, code).is_some()
            }
            other => other.is_none(),
        };
        is_understood && !is_noticed && uses.outside.iter().all(is_plain)
    })
}
