//! What keeps a piece of code from being copied.

use super::node::Node;
use super::source::Source;
use super::statics::{self, Contents};
use super::uses::Uses;
use crate::names::{DefId, DefKind};
use crate::{analysis, builtins};

use crate::syntax::{self, is_inert_attribute, is_standard_derive, word_set};
use proc_macro2::{TokenStream, TokenTree};
use quote::ToTokens;
use std::fmt;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Obstacle {
    Foreign,
    Unreadable,
    /// A `cfg` that cannot be evaluated.
    Condition,
    Attribute(String),
    Macro(String),
    Uncertain(String),
    /// A crate that our own does not depend on.
    OtherCrate(String),
    Unsafe,
    Intrinsics,
    /// It is a `static` that can change, and a copy would have a state of its own.
    State,
    OwnStatic,
    /// It is a `static`, and its copy would lie elsewhere.
    Address,
    /// It could tell a lifted number from a float, or a copy from the real type.
    AsksAboutTypes,
    AsksAboutItsPlace,
    /// It is generic over the numbers of `num-traits`, whose feature is off.
    NumTraits,
}

impl Obstacle {
    /// Whether it is only the copy that cannot be made, while the code can be read where it stands.
    pub fn allows_reading(&self) -> bool {
        matches!(
            self,
            Obstacle::OtherCrate(_) | Obstacle::State | Obstacle::NumTraits
        )
    }

    /// Whether a twin beside the code would not have it.
    pub fn yields_to_a_mark(&self) -> bool {
        !matches!(
            self,
            Obstacle::Foreign | Obstacle::Intrinsics | Obstacle::OtherCrate(_)
        )
    }

    pub fn of(node: &Node, source: &Source, uses: &Uses) -> Option<Obstacle> {
        let scope = node.scope();
        let is_reliable = match node.holder().as_ref().unwrap_or(node) {
            Node::Item(def) => def.data().is_reliable,
            Node::Impl(block) => block.data().is_reliable,
            Node::Member(..) => true,
        };
        let has_static = uses.words.contains("static")
            && statics::contents(source, scope)
                .iter()
                .any(|it| it.1 != Contents::Fixed);
        match source {
            Source::Foreign(_) => Some(Obstacle::Foreign),
            _ if !is_reliable => Some(Obstacle::Unreadable),
            _ if source.is_generic()
                && node
                    .definition()
                    .is_some_and(analysis::asks_about_its_types) =>
            {
                Some(Obstacle::AsksAboutTypes)
            }
            _ if uses.words.iter().any(|it| {
                it == "target_feature"
                    || it == "asm"
                    || it.starts_with("_mm_")
                    || it.starts_with("_mm256_")
                    || it.starts_with("_mm512_")
            }) && !uses.words.contains("cfg") =>
            {
                Some(Obstacle::Intrinsics)
            }
            Source::Function(_)
                if source.is_generic()
                    && !cfg!(feature = "integrations")
                    && uses.outside.iter().any(|it| is_trait_of_floats(it)) =>
            {
                Some(Obstacle::NumTraits)
            }
            Source::Function(_) if uses.words.iter().any(|it| tells_types_apart(it)) => {
                Some(Obstacle::AsksAboutTypes)
            }
            Source::Function(it)
                if uses.words.iter().any(|it| is_place_macro(it))
                    && computes_with_its_place(it.body.to_token_stream()) =>
            {
                Some(Obstacle::AsksAboutItsPlace)
            }
            Source::Function(_)
                if uses
                    .outside
                    .iter()
                    .any(|it| it.ends_with(&["Location".into(), "caller".into()])) =>
            {
                Some(Obstacle::AsksAboutItsPlace)
            }
            Source::Function(_) if uses.defs.iter().any(|it| computes_with_its_caller(*it)) => {
                Some(Obstacle::AsksAboutItsPlace)
            }
            Source::Function(_) if has_static => Some(Obstacle::OwnStatic),
            Source::Other(_) if has_static => Some(Obstacle::State),
            _ if uses.words.contains("unsafe") && !scope.krate().is_own() => Some(Obstacle::Unsafe),
            _ => attribute_macro(source).or_else(|| uses.obstacle.clone()),
        }
    }
}

fn is_trait_of_floats(path: &[String]) -> bool {
    matches!(path, [krate, .., name] if matches!(krate.as_str(), "num" | "num_traits") && word_set!("Float FloatCore Num Real Signed").contains(name))
}

fn tells_types_apart(word: &str) -> bool {
    word.starts_with("downcast")
        || word_set!("TypeId type_id type_name type_name_of_val").contains(word)
}

/// Whether it makes a number of the place that it is called from.
fn computes_with_its_caller(def: DefId) -> bool {
    let (item, is_number) = (def.data().item, |it: &str| {
        builtins::is_float(it) || builtins::is_primitive(it)
    });
    def.data().kind == DefKind::Function
        && item.mentions("track_caller")
        && item.mentions("Location")
        && analysis::code(def).is_some_and(|it| {
            syntax::mentions(&it.signature.output, is_number)
                && syntax::mentions(&it.body, |it| it == "Location")
        })
}

fn is_place_macro(word: &str) -> bool {
    word_set!("column file line module_path").contains(word)
}

/// Whether it calls `line!` or its kin other than for a message.
fn computes_with_its_place(tokens: TokenStream) -> bool {
    let trees = Vec::from_iter(tokens);
    let macro_before = |at: usize| match &trees[..at] {
        [.., TokenTree::Ident(name), bang] if syntax::is_punct(bang, '!') => name.to_string(),
        _ => String::new(),
    };
    trees
        .iter()
        .enumerate()
        .any(|(at, tree)| match (tree, macro_before(at)) {
            (TokenTree::Group(_), name) if is_place_macro(&name) => true,
            (TokenTree::Group(it), name) => {
                (name == "vec" || !syntax::is_standard_macro(&name))
                    && computes_with_its_place(it.stream())
            }
            _ => false,
        })
}

fn attribute_macro(source: &Source) -> Option<Obstacle> {
    let attributes = source.attributes();
    let derived = attributes.iter().filter(|it| it.path().is_ident("derive"));
    // Any attribute may belong to a derive from another crate.
    let has_helpers = derived
        .clone()
        .any(|it| syntax::mentions(it, |word| word != "derive" && !is_standard_derive(word)));
    let mut names = attributes
        .iter()
        .filter_map(|it| Some(it.path().segments.first()?.ident.to_string()));
    names.find_map(|name| match name.as_str() {
        "cfg" => Some(Obstacle::Condition),
        "cfg_attr" => None,
        _ => (!is_inert_attribute(&name) && !has_helpers).then_some(Obstacle::Attribute(name)),
    })
}

/// It completes a sentence that starts with the code's name.
impl fmt::Display for Obstacle {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Obstacle::Foreign => write!(out, "is in an `extern` block, and has no Rust source"),
            Obstacle::Unreadable => write!(
                out,
                "may not have been compiled from the source that is there now"
            ),
            Obstacle::Condition => write!(out, "has a `cfg` whose value is not known"),
            Obstacle::Attribute(name) => write!(out, "is rewritten by `#[{name}]`"),
            Obstacle::Macro(name) => {
                write!(out, "calls `{name}!`, which cannot be expanded elsewhere")
            }
            Obstacle::Uncertain(name) => write!(
                out,
                "names `{name}`, which a macro or a `cfg` may have changed"
            ),
            Obstacle::OtherCrate(name) => write!(
                out,
                "uses the crate `{name}`, on which this one does not depend"
            ),
            Obstacle::Unsafe => write!(out, "has `unsafe` code"),
            Obstacle::Intrinsics => write!(out, "uses intrinsics or assembly"),
            Obstacle::State => write!(out, "is a private `static` that can change"),
            Obstacle::Address => write!(out, "is a private `static` whose address may be compared"),
            Obstacle::AsksAboutTypes => {
                write!(out, "asks for the size, the name or the id of a type")
            }
            Obstacle::AsksAboutItsPlace => write!(out, "asks for its own line, file or module"),
            Obstacle::NumTraits => write!(out, "is generic over the traits of `num-traits`"),
            Obstacle::OwnStatic => write!(out, "has a `static` in its body"),
        }
    }
}
