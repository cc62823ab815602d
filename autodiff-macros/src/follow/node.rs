//! The pieces of code that a derivative can reach.

use crate::names::{DefId, DefKind, ImplId, ItemId, Owner, ScopeId, Target};
use std::rc::Rc;

/// A macro may make a member, which then has no id. So members go by name.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Node {
    /// For a trait, its header and its associated types.
    Item(DefId),
    /// The header and the associated types.
    Impl(ImplId),
    /// A function or a constant.
    Member(Holder, String),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Holder {
    Impl(ImplId),
    Trait(DefId),
}

/// What an `impl` is for.
#[derive(Clone)]
pub struct Header {
    /// Absent for a primitive, a container, a parameter or a type that is not read.
    pub subject: Option<DefId>,
    pub implements: Implements,
    /// The structs and enums in its trait and its type.
    pub types: Vec<DefId>,
}

#[derive(Clone, PartialEq, Eq)]
pub enum Implements {
    Nothing,
    Read(DefId),
    /// A trait whose source is not read, by its path.
    Outside(Vec<String>),
}

impl Node {
    pub fn of(def: DefId) -> Option<Node> {
        let data = def.data();
        match (data.owner, &data.kind) {
            (_, DefKind::Field | DefKind::Macro | DefKind::Module(_)) => None,
            (Owner::Scope, _) => Some(Node::Item(def)),
            (Owner::Impl(block), _) => Some(Node::Member(Holder::Impl(block), data.name.clone())),
            (Owner::Def(owner), _) => Some(Node::Member(Holder::Trait(owner), data.name.clone())),
        }
    }

    pub fn item_id(&self) -> ItemId {
        match self {
            Node::Item(def) | Node::Member(Holder::Trait(def), _) => def.data().item,
            Node::Impl(block) | Node::Member(Holder::Impl(block), _) => block.data().item,
        }
    }

    pub fn scope(&self) -> ScopeId {
        match self {
            Node::Item(def) | Node::Member(Holder::Trait(def), _) => def.data().scope,
            Node::Impl(block) | Node::Member(Holder::Impl(block), _) => block.data().scope,
        }
    }

    /// That of a function, unless a macro makes it among the members of a block.
    pub fn definition(&self) -> Option<DefId> {
        let all = match self {
            Node::Item(def) => vec![*def],
            Node::Impl(_) => Vec::new(),
            Node::Member(Holder::Impl(block), _) => block.functions(),
            Node::Member(Holder::Trait(def), name) => def.members(name),
        };
        all.into_iter()
            .find(|it| it.data().kind == DefKind::Function && it.data().name == self.own_name())
    }

    /// For a member of a trait that is read, or of an `impl` of one, the trait's own.
    pub fn declaration(&self) -> Option<Node> {
        match self {
            Node::Member(Holder::Impl(block), name) => Some(Node::Member(
                Holder::Trait(Header::of(*block).read_trait()?),
                name.clone(),
            )),
            Node::Member(Holder::Trait(_), _) => Some(self.clone()),
            _ => None,
        }
    }

    pub fn holder(&self) -> Option<Node> {
        match self {
            Node::Member(holder, _) => Some(holder.node()),
            _ => None,
        }
    }

    pub fn is_function_or_member(&self) -> bool {
        match self {
            Node::Item(def) => def.data().kind == DefKind::Function,
            Node::Impl(_) => false,
            Node::Member(..) => true,
        }
    }

    /// Empty for an `impl`.
    pub fn own_name(&self) -> String {
        match self {
            Node::Item(def) => def.data().name.clone(),
            Node::Impl(_) => String::new(),
            Node::Member(_, name) => name.clone(),
        }
    }

    /// What a message calls it.
    pub fn name(&self) -> String {
        match self {
            Node::Item(def) => def.data().name.clone(),
            Node::Impl(block) => {
                let (data, header) = (block.data(), Header::of(*block));
                let subject = header.subject.map(|it| it.data().name.clone());
                let written = data.subject.as_ref().map(|it| it.last().to_owned());
                let subject = subject.or(written).unwrap_or_else(|| "..".to_owned());
                match &data.trait_ {
                    Some(trait_) => format!("impl {} for {subject}", trait_.last()),
                    None => format!("impl {subject}"),
                }
            }
            Node::Member(holder, name) => {
                let holder = holder.node().name();
                format!("{}::{name}", holder.rsplit(' ').next().unwrap_or_default())
            }
        }
    }
}

impl Holder {
    pub fn node(self) -> Node {
        match self {
            Holder::Impl(block) => Node::Impl(block),
            Holder::Trait(def) => Node::Item(def),
        }
    }
}

impl Header {
    pub fn of(block: ImplId) -> Rc<Header> {
        block.remembered(|block| {
            let scope = block.data().scope;
            let named = block.subject_target().and_then(|it| it.def());
            let subject = named.and_then(|it| without_aliases(it, 0));
            let paths = block.data().paths.clone().into_iter();
            let others = paths.filter_map(|it| without_aliases(scope.type_at(it).def()?, 0));
            let mut types = Vec::from_iter(subject.into_iter().chain(others));
            types.retain(|it| it.data().is_data());
            let implements = match (block.trait_target(), &block.data().trait_) {
                (Some(Target::Def(def)), _) => Implements::Read(def),
                (Some(Target::Outside(path)), _) => Implements::Outside(path),
                (_, Some(written)) => Implements::Outside(written.names.clone()),
                (_, None) => Implements::Nothing,
            };
            Rc::new(Header {
                subject,
                implements,
                types,
            })
        })
    }

    pub fn read_trait(&self) -> Option<DefId> {
        match self.implements {
            Implements::Read(def) => Some(def),
            _ => None,
        }
    }

    /// The name of its trait, if that is not read.
    pub fn outside_trait(&self) -> Option<&str> {
        match &self.implements {
            Implements::Outside(path) => path.last().map(String::as_str),
            _ => None,
        }
    }
}

/// The struct, enum or trait that a definition is or stands for.
pub fn without_aliases(def: DefId, depth: usize) -> Option<DefId> {
    /// Aliases in a file that does not compile may form a cycle.
    const MOST_ALIASES: usize = 16;
    if def.data().kind != DefKind::Alias {
        return Some(def);
    }
    let item = def.item().filter(|_| depth < MOST_ALIASES)?;
    let syn::Item::Type(alias) = item.syntax()? else {
        return None;
    };
    let syn::Type::Path(target) = &*alias.ty else {
        return None;
    };
    without_aliases(def.data().scope.type_at(&target.path).def()?, depth + 1)
}
