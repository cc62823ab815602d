//! Finds the `impl` blocks that give a type a member of some name.

use super::Nominal;
use crate::builtins;
use crate::front::model::Item;
use crate::lower::calls::signature;
use crate::lower::env::Instance;
use crate::lower::lookup::is_as_written;
use crate::names::{self, CrateId, DefId, DefKind, ImplId, Namespace, Owner, ScopeId, Target};
use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;
use syn::{ImplItem, ItemImpl, Signature};

/// A function, constant or type that an `impl` has, by its own text or by its trait's default.
#[derive(Clone)]
pub struct Member {
    pub block: Rc<ItemImpl>,
    /// Where the `impl` stands.
    pub scope: ScopeId,
    /// A marked function, derivative or rule group, and where its text stands.
    pub item: Option<(Item, ScopeId)>,
    /// Absent if it stands for what a macro that cannot be expanded may make.
    id: Option<ImplId>,
    /// Its own definition, if that is certainly compiled as it is written.
    def: Option<DefId>,
}

/// Each operator and method call asks for the same few members, so one lowering keeps the answers.
#[derive(Default)]
pub struct Members(RefCell<HashMap<Question, Vec<Member>>>);

/// The name, the owner, and the definitions and blocks that are known so far.
type Question = (String, Option<String>, Vec<DefId>, usize);

impl Members {
    /// Every member of this name that the struct or enum `owner` may have, and those of some other types.
    /// Without an owner, every one that a type of the standard library may have.
    pub fn named(&self, name: &str, owner: Option<&str>) -> Vec<Member> {
        let (named, blocks) = (names::definitions_named(name), names::impls());
        let question = (
            name.to_owned(),
            owner.map(str::to_owned),
            named.clone(),
            blocks.len(),
        );
        let mut known = self.0.borrow_mut();
        let listed = known
            .entry(question)
            .or_insert_with(|| among(name, owner, &named, blocks));
        let unseen = names::is_unseen_member(name).then(Member::unseen);
        listed.iter().cloned().chain(unseen).collect()
    }
}

/// The same in a library's model.
pub fn members_of_model(krate: CrateId, name: &str, owner: Option<&str>) -> Vec<Member> {
    let (named, blocks) = krate.members(name);
    among(name, owner, &named, blocks)
}

fn among(name: &str, owner: Option<&str>, named: &[DefId], mut blocks: Vec<ImplId>) -> Vec<Member> {
    blocks.retain(|it| !named.is_empty() || it.may_make(name));
    let may_be_for_owner = |block: &ImplId| match block.subject_target().and_then(|it| it.def()) {
        Some(def) if def.data().is_data() => {
            owner.is_some_and(|it| it.trim_start_matches("r#") == def.data().name)
        }
        _ => true,
    };
    let in_owner = |owner: Owner| named.iter().filter(move |it| it.data().owner == owner);
    let is_in_trait = (named.iter())
        .any(|it| matches!(it.data().owner, Owner::Def(_)) && it.data().kind != DefKind::Field);
    let each = blocks.into_iter().filter_map(|block| {
        let own = Vec::from_iter(in_owner(Owner::Impl(block)).copied());
        let may_be_made = block.may_make(name);
        let def = match own[..] {
            [only] => Some(only),
            [] if !may_be_made && !is_in_trait => return None,
            [] if !may_be_made => Some(*in_owner(Owner::Def(block.trait_target()?.def()?)).next()?),
            _ => None,
        };
        may_be_for_owner(&block).then(|| Member::new(block, def, name))?
    });
    each.collect()
}

/// The one inherent member of this name, if no other type or trait has one in any crate that can be read.
pub fn only_member(name: &str) -> Option<Member> {
    let mut named = names::definitions_named(name);
    named.retain(|it| it.data().is_member() && it.data().kind != DefKind::Field);
    let (&[def], false) = (&named[..], names::is_unseen_member(name)) else {
        return None;
    };
    let Owner::Impl(block) = def.data().owner else {
        return None;
    };
    Member::new(block, Some(def), name).filter(|it| it.is_inherent() && it.item.is_some())
}

/// Whether any type or trait in reach of this scope may have a member of this name.
pub fn may_be_declared(name: &str, scope: ScopeId) -> bool {
    !scope.is_placed()
        || names::is_unseen_member(name)
        || (names::definitions_named(name).iter()).any(|it| it.data().is_member())
}

/// False only if every `impl` of the trait that `bound` names in `scope` is seen, and none can be for this type.
pub fn may_implement(ty: &Nominal, bound: &syn::Path, scope: ScopeId) -> bool {
    let (name, own) = (ty.name().to_string(), definition(ty));
    let declared = scope.trusted(&bound.into(), Namespace::Types).def();
    let (Some(own), Some(declared)) = (own, declared.filter(|it| it.is_followed())) else {
        return true;
    };
    let may_be_it = |block: ImplId| {
        let is_of_trait = match block.trait_target() {
            Some(Target::Def(def)) => def == declared,
            other => other == Some(Target::Unknown),
        };
        is_of_trait
            && match block.subject_target() {
                Some(Target::Def(def)) => def == own || !def.data().is_data(),
                Some(Target::Outside(path)) => !path
                    .last()
                    .is_some_and(|it| builtins::is_float(it) || builtins::is_primitive(it)),
                _ => true,
            }
    };
    ty.is_model()
        || own.data().has_unseen_members
        || names::is_unseen_member(&name)
        || names::impls().into_iter().any(may_be_it)
}

fn definition(ty: &Nominal) -> Option<DefId> {
    ty.scope
        .own_name(&ty.name().to_string(), Namespace::Types)?
        .target
        .def()
}

impl Member {
    /// False if it is an operator for another struct or enum on the right, as the original of a copy's is.
    pub fn may_take_operand(&self, right: &Nominal) -> bool {
        let written = self
            .block
            .trait_
            .iter()
            .flat_map(|it| crate::syntax::type_arguments(&it.0))
            .next();
        let named = written
            .filter(|_| self.item.is_none() && !self.is_generic())
            .and_then(|ty| {
                match crate::front::model::types::reference(ty).map_or(ty, |it| &it.elem) {
                    syn::Type::Path(it) if it.qself.is_none() => self
                        .scope
                        .trusted(&(&it.path).into(), Namespace::Types)
                        .def(),
                    _ => None,
                }
            });
        let named = named.filter(|it| it.data().is_data() && !right.is_model());
        named
            .zip(definition(right))
            .is_none_or(|(named, own)| named == own)
    }

    fn new(id: ImplId, def: Option<DefId>, name: &str) -> Option<Member> {
        let data = id.data();
        let (block, is_marked) = match data.item.item() {
            Some(Item::Impl(block)) => (block.syntax.clone(), true),
            Some(Item::Other(other)) => match &other.syntax {
                syn::Item::Impl(block) => (block.clone(), false),
                _ => return None,
            },
            _ => return Some(Member::unseen()),
        };
        let def = def.filter(|it| data.is_reliable && it.data().is_reliable);
        let item = def.filter(|_| is_marked).and_then(|def| {
            let is_it = |it: &Item| it.function_names().first().is_some_and(|it| *it == name);
            Some((def.item().filter(is_it)?, def.data().scope))
        });
        Some(Member {
            block: block.into(),
            scope: data.scope,
            item,
            id: Some(id),
            def,
        })
    }

    /// A member of a type that fits any other, with no code.
    fn unseen() -> Member {
        let block = Rc::new(syn::parse_quote!(impl __Unknown for _ {}));
        Member {
            block,
            scope: ScopeId::empty(),
            item: None,
            id: None,
            def: None,
        }
    }

    /// The last name of its trait's path.
    pub fn trait_name(&self) -> Option<&syn::Ident> {
        Some(&self.block.trait_.as_ref()?.0.segments.last()?.ident)
    }

    pub fn implements(&self, name: &str) -> bool {
        self.trait_name().is_some_and(|it| it == name)
    }

    pub fn is_inherent(&self) -> bool {
        self.block.trait_.is_none()
    }

    /// Whether its text is its trait's.
    pub fn is_default(&self) -> bool {
        matches!(&self.item, Some((Item::Function(it), _)) if it.place.is_trait_declaration())
    }

    pub fn is_generic(&self) -> bool {
        !self.block.generics.params.is_empty()
    }

    /// Absent unless it is marked code.
    pub fn signature(&self) -> Option<&Signature> {
        signature(&self.item.as_ref()?.0)
    }

    /// Whether it stands for an `impl` that cannot be read.
    pub fn is_unread(&self) -> bool {
        self.id.is_none()
    }

    /// Whether its `impl` holds only for types that meet some bound.
    pub fn has_bounds(&self) -> bool {
        let generics = &self.block.generics;
        generics.where_clause.is_some() || generics.type_params().any(|it| !it.bounds.is_empty())
    }

    /// The type and the value of an associated constant, which may be its trait's default, and where they stand.
    pub fn constant(&self, name: &str) -> Option<(syn::Type, syn::Expr, ScopeId)> {
        let def = self.def.filter(|it| it.has_certain_names())?;
        if let Some(ImplItem::Const(it)) = self.associated(name) {
            return is_as_written(&it.attrs).then(|| (it.ty.clone(), it.expr.clone(), self.scope));
        }
        let Item::Trait(declared) = def.item()? else {
            return None;
        };
        declared.syntax.items.iter().find_map(|item| match item {
            syn::TraitItem::Const(it)
                if it.ident == name
                    && is_as_written(&it.attrs)
                    && declared.syntax.generics.params.is_empty() =>
            {
                Some((it.ty.clone(), it.default.clone()?.1, def.data().scope))
            }
            _ => None,
        })
    }

    /// Whether its `impl` is for a bare type parameter, or a reference to one.
    pub fn is_blanket(&self) -> bool {
        let ty = crate::front::model::types::reference(&self.block.self_ty)
            .map_or(&*self.block.self_ty, |it| &it.elem);
        let mut parameters = self.block.generics.type_params();
        matches!(ty, syn::Type::Path(it) if parameters.any(|param| it.path.is_ident(&param.ident)))
    }

    /// How many of its trait's arguments, and its own type, are bare parameters.
    pub fn open_arguments(&self) -> usize {
        let written = self
            .block
            .trait_
            .iter()
            .flat_map(|it| super::path_arguments(&it.0));
        let is_open = |ty: &syn::Type| {
            let ty = crate::front::model::types::reference(ty).map_or(ty, |it| &it.elem);
            let mut parameters = self.block.generics.type_params();
            // One that the type itself has is no longer open.
            parameters.any(|it| {
                it.ident == crate::syntax::text(ty)
                    && !crate::front::check::mentions(&self.block.self_ty, &it.ident.to_string())
            })
        };
        usize::from(self.is_blanket())
            + written
                .filter(|it| matches!(it, syn::GenericArgument::Type(ty) if is_open(ty)))
                .count()
    }

    pub fn is_model(&self) -> bool {
        self.scope.krate().data().is_model
    }

    pub fn associated(&self, name: &str) -> Option<&ImplItem> {
        self.block.items.iter().find(|item| match item {
            ImplItem::Fn(it) => it.sig.ident == name,
            ImplItem::Const(it) => it.ident == name,
            ImplItem::Type(it) => it.ident == name,
            _ => false,
        })
    }

    pub fn shares_trait_with(&self, other: &Member) -> bool {
        let [own, other] = [self, other].map(|it| it.id.and_then(ImplId::trait_target));
        own == other && own.is_some_and(|it| it != Target::Unknown)
    }

    /// Whether its trait is one of the user's, whatever it is called.
    pub fn has_own_trait(&self) -> bool {
        matches!(self.id.and_then(ImplId::trait_target), Some(Target::Def(_)))
    }

    /// Whether it is private to other code, or its trait is and no bound leads to that.
    pub fn is_hidden_from(&self, context: &Instance) -> bool {
        if self.is_inherent() && !self.is_model() {
            let is_seen = |it: DefId| context.scope.sees(it.data().reach);
            return context.scope.is_placed()
                && !context.is_model()
                && self.def.is_some_and(|it| !is_seen(it));
        }
        let Some(target @ Target::Def(def)) = self.id.and_then(ImplId::trait_target) else {
            return false;
        };
        !self.is_model()
            && !context.scope.sees(def.data().reach)
            && !context
                .bounds
                .iter()
                .any(|it| context.traits_of(&it.0).contains(&target))
    }

    /// Whether its trait, if it has one, is in scope. `None` if that cannot be told.
    pub fn is_in_scope(&self, scope: ScopeId) -> Option<bool> {
        match self.id?.trait_target() {
            None => Some(true),
            Some(Target::Def(def)) => scope.sees_trait(def),
            Some(Target::Outside(path)) => {
                let is_it =
                    |it: &Target| matches!(it, Target::Outside(it) if it.last() == path.last());
                let named = scope.type_at(path.last()?.as_str());
                (is_it(&named) || scope.imports().iter().any(|it| is_it(&it.1.target)))
                    .then_some(true)
            }
            Some(_) => None,
        }
    }
}
