//! Says what cannot be followed, why, and what to write.

use super::node::{Header, Holder, Node};
use super::obstacles::Obstacle;
use super::plan::Plan;
use super::source::Source;
use super::uses::Uses;
use crate::front::model::types;
use crate::names::{DefId, DefKind};
use crate::syntax::{self, pretty};
use std::collections::BTreeSet;

#[derive(Clone)]
pub enum Reason {
    Obstacle(Obstacle),
    /// A value of the type enters or leaves the derivative, which cannot see its fields.
    PrivateFields,
    /// The same, and it cannot be copied. This completes a sentence that starts with the type's name.
    Uncopyable(String),
}

pub struct Blocked {
    /// What the active value reaches, and what stands in the way of its copy.
    pub seed: Node,
    pub node: Node,
    /// What names that.
    pub user: Option<Node>,
    /// The attempt that found it. A later one may only find the same again, further up.
    pub round: usize,
    pub reason: Reason,
    pub lacks_twin: bool,
    /// The unmarked code that the derivative needed.
    pub needed: Vec<Node>,
}

/// One error for all.
pub fn message(blocked: &[Blocked], plan: &Plan) -> String {
    let (mut problems, mut marks, mut rules) = (Vec::new(), BTreeSet::new(), Vec::new());
    for it in blocked {
        let is_own = it.node.scope().krate().is_own();
        if !blocked
            .iter()
            .any(|other| other.node == it.node && other.round < it.round)
        {
            syntax::push_if_new(&mut problems, problem(it, plan));
        }
        if is_own && matches!(it.reason, Reason::Obstacle(Obstacle::State)) {
            syntax::push_if_new(
                &mut rules,
                format!("Or make `{}` `pub(crate)`.", it.node.name()),
            );
        }
        match &it.reason {
            Reason::PrivateFields if is_own && !it.node.item_id().is_in_marked_code() => {
                _ = marks.insert(it.node.clone())
            }
            Reason::Obstacle(Obstacle::NumTraits) => syntax::push_if_new(
                &mut rules,
                "Turn on the feature `num-traits` of `autodiff-runtime`.".to_owned(),
            ),
            Reason::Obstacle(obstacle) if !is_own || !obstacle.yields_to_a_mark() => {
                let callee = match is_own && it.node.is_function_or_member() {
                    true => it.node.clone(),
                    false => called_by_user(&it.seed, plan),
                };
                syntax::push_if_new(&mut rules, rule(&callee, plan))
            }
            _ if is_own => marks.extend(
                it.needed
                    .iter()
                    .filter(|it| is_to_be_marked(it))
                    .map(|it| it.holder().unwrap_or(it.clone())),
            ),
            _ => syntax::push_if_new(
                &mut rules,
                format!(
                    "Pass the numbers, and make the `{}` inside the function. If it is a constant field, put `#[autodiff(passive)]` on that.",
                    it.node.name()
                ),
            ),
        }
    }
    let mut message = problems.join("\n");
    if !marks.is_empty() {
        message += "\nPut `#[autodiff]` on:";
        marks
            .iter()
            .for_each(|it| message += &format!("\n    `{}`{}", it.name(), place(it, &[])));
    }
    rules.iter().for_each(|it| message += &format!("\n{it}"));
    message
}

fn is_to_be_marked(node: &Node) -> bool {
    node.scope().krate().is_own()
        && !matches!(node, Node::Item(def) if matches!(def.data().kind, DefKind::Alias | DefKind::Constant))
}

fn problem(blocked: &Blocked, plan: &Plan) -> String {
    let (seed, name) = (&blocked.seed, blocked.node.name());
    let at = place(&blocked.node, &[]);
    match &blocked.reason {
        Reason::PrivateFields => format!(
            "`{name}`{at} enters or leaves this derivative, and has fields that cannot be seen from here"
        ),
        Reason::Uncopyable(why) => {
            format!("`{name}`{at} enters or leaves this derivative, and {why}")
        }
        Reason::Obstacle(obstacle) => {
            let call = giver(seed, plan)
                .map(|it| place(&it, &[&seed.own_name()]))
                .unwrap_or_default();
            let subject = match &blocked.user {
                _ if *seed == blocked.node => "it".to_owned(),
                Some(user) if user.is_function_or_member() => {
                    format!(
                        "`{name}`{at}, which `{}` uses{},",
                        user.name(),
                        place(user, &[&blocked.node.own_name()])
                    )
                }
                _ => format!("`{name}`{at}"),
            };
            format!(
                "an active value reaches `{}`{call}, which cannot be followed: {subject} {obstacle}",
                seed.name()
            )
        }
    }
}

/// The message of a copy that only panics.
pub fn not_followed(member: &Node, node: &Node, reason: &Reason) -> String {
    let why = match reason {
        Reason::Obstacle(obstacle) => format!(": `{}`{} {obstacle}", node.name(), place(node, &[])),
        _ => String::new(),
    };
    format!(
        "a derivative calls `{}`, which cannot be followed{why}",
        member.name()
    )
}

fn giver(node: &Node, plan: &Plan) -> Option<Node> {
    let edges = plan.findings.givers.iter().filter(|it| it.1 == *node);
    edges.filter_map(|it| it.0.clone()).find(|it| it != node)
}

/// The call by which the user's own code leads to this node. Only that can be given a rule.
fn called_by_user(node: &Node, plan: &Plan) -> Node {
    const LONGEST: usize = 64;
    let chain = std::iter::successors(Some(node.clone()), |it| {
        giver(it, plan).filter(|it| !it.scope().krate().is_own())
    });
    chain.take(LONGEST).last().unwrap_or(node.clone())
}

/// As in ` (src/orbit.rs:12:5)`: that of the node, or of the first of these words in it.
fn place(node: &Node, inside: &[&str]) -> String {
    let (holder, own) = (node.holder().map(|it| it.own_name()), node.own_name());
    let words = holder
        .iter()
        .chain([&own])
        .map(String::as_str)
        .chain(inside.iter().copied());
    let Some((file, [line, column])) = node
        .item_id()
        .place_of(&Vec::from_iter(words.filter(|it| !it.is_empty())))
    else {
        return String::new();
    };
    let here = std::env::current_dir().unwrap_or_default();
    format!(
        " ({}:{line}:{column})",
        file.strip_prefix(here).unwrap_or(&file).display()
    )
}

fn rule(node: &Node, plan: &Plan) -> String {
    let source = plan.code.source(node);
    let Some(signature) = source.as_ref().and_then(|it| it.signature()) else {
        return format!(
            "Put the code that uses `{}` in a function, and give that a rule.",
            node.name()
        );
    };
    let own = match node {
        Node::Member(Holder::Impl(block), _) => Header::of(*block)
            .subject
            .map(|it| syntax::identifier(&it.data().name, signature.ident.span())),
        _ => None,
    };
    let spelt = |ty: &syn::Type| pretty::ty(&syntax::replace_self(ty, own.as_ref()));
    let has_floats = |ty: &syn::Type| {
        let named = Uses::of(syntax::replace_self(ty, own.as_ref()), node.scope()).defs;
        let is_active = |def: &DefId| {
            def.data().is_data() && plan.findings.active.contains_key(&Node::Item(*def))
        };
        types::is_float(types::innermost(ty)) || named.iter().any(is_active)
    };
    let (mut params, mut names, mut activities, mut slots, mut slopes) =
        (Vec::new(), Vec::new(), Vec::new(), Vec::new(), Vec::new());
    for (index, param) in signature.inputs.iter().enumerate() {
        let name = crate::front::check::bound_name(param)
            .filter(|it| it != "self")
            .map_or(format!("a{index}"), |it| it.to_string());
        let ty = types::of_param(param);
        params.push(format!("{name}: {}", spelt(&ty)));
        slots.push(params[index].clone());
        activities.push(match types::reference(&ty) {
            _ if !has_floats(&ty) => "Const",
            Some(reference) => {
                slots.push(format!("d{name}: &mut {}", spelt(&reference.elem)));
                "Duplicated"
            }
            None => {
                slopes.push(spelt(&ty));
                "Active"
            }
        });
        names.push(name);
    }
    let (name, result) = (node.own_name(), types::of_result(signature).map(spelt));
    let call = format!("{}({})", node.name(), names.join(", "));
    let is_unsafe = match &signature.safety {
        syn::Safety::Default => matches!(source, Some(Source::Foreign(_))),
        other => matches!(other, syn::Safety::Unsafe(_)),
    };
    let call = if is_unsafe {
        format!("unsafe {{ {call} }}")
    } else {
        call
    };
    slots.extend(result.iter().map(|it| format!("seed: {it}")));
    activities.splice(..0, result.iter().map(|_| "DuplicatedNoNeed"));
    let arrow = |ty: Option<String>| ty.map(|it| format!(" -> {it}")).unwrap_or_default();
    let slopes = if slopes.len() > 1 {
        Some(format!("({})", slopes.join(", ")))
    } else {
        slopes.pop()
    };
    format!(
        "Give it a rule, and call `{name}_with_rule` in its place:
    #[autodiff]
    extern \"autodiff\" {{
        fn {name}_with_rule({}){} {{ {call} }}

        #[autodiff(Reverse, {})]
        fn {name}_reverse({}){} {{ /* the seed times each slope */ }}
    }}
For second derivatives, put a bare `#[autodiff]` on both functions too.",
        params.join(", "),
        arrow(result),
        activities.join(", "),
        slots.join(", "),
        arrow(slopes),
    )
}
