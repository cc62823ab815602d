//! The `impl` blocks of the whole crate, any of which can take a call from the one in sight.
//!
//! Those that can be read are opened. For those inside a macro or another function, all that is
//! known is that they may have the member.

use super::{Catalog, Member};
use crate::front::model::Item;
use crate::ir::Ty;
use crate::source::{File, Impl, Subject};
use quote::format_ident;
use std::rc::Rc;

/// What the crates in reach say of members of one name.
#[derive(Clone, Default)]
pub struct Rivals {
    /// The traits that declare one.
    pub traits: Vec<String>,
    /// A stand-in for each `impl` that may have one and cannot be read.
    pub unread: Vec<Member>,
}

impl Catalog {
    /// `owner` names a struct or an enum, and is absent for a type of the standard library.
    pub fn rivals(&mut self, name: &str, owner: Option<&str>) -> Rivals {
        let files = self.files_in_reach();
        let key = (name.to_owned(), owner.map(str::to_owned), files.len());
        if let Some(known) = self.rivals.get(&key) {
            return known.clone();
        }
        let (search, mut rivals) = (
            Search {
                files: &files,
                name,
                owner,
            },
            Rivals::default(),
        );
        let declared = files.iter().flat_map(|file| &file.survey.traits);
        rivals.traits = Vec::from_iter(
            declared
                .filter(|it| it.1.contains(name))
                .map(|it| it.0.clone()),
        );
        for file in &files {
            for block in &file.survey.impls {
                if !search.may_have(block, &rivals.traits) || !search.may_be_for(block) {
                    continue;
                }
                let opened = (block.modules.as_ref())
                    .filter(|_| !block.is_open)
                    .and_then(|modules| self.open(file, modules));
                if opened.is_none() && !self.is_in_sight(file, block) {
                    rivals.unread.push(stand_in(block));
                }
            }
        }
        self.rivals.insert(key, rivals.clone());
        rivals
    }

    /// Whether any type or trait in the crates in reach may have a member of this name.
    pub fn may_declare(&mut self, name: &str) -> bool {
        let declares = |file: &Rc<File>| {
            let of_traits = file.survey.traits.iter().map(|it| &it.1);
            let of_types = file.survey.impls.iter().map(|it| &it.members);
            (of_traits.chain(of_types).chain([&file.survey.made])).any(|it| it.contains(name))
        };
        self.files_in_reach().iter().any(declares) || self.file.is_none()
    }

    /// The one inherent member of this name, if no other type or trait has one in any crate that can be read.
    pub fn only_member(&mut self, name: &str) -> Option<Member> {
        for dependency in File::dependency_names() {
            self.open_dependency(Catalog::UNIT, dependency);
        }
        let files = self.files_in_reach();
        let blocks = files.iter().flat_map(|it| &it.survey.impls);
        let owners = blocks
            .filter(|it| it.members.contains(name))
            .map(|it| match &it.subject {
                Subject::Named(owner) => owner.as_str(),
                _ => "",
            });
        // The survey leaves out the types that stand in a function.
        let owner = match Vec::from_iter(owners)[..] {
            [] => "",
            [owner] => owner,
            _ => return None,
        };
        let [member] = <[Member; 1]>::try_from(self.members(name, Some(owner))).ok()?;
        (member.block.trait_.is_none() && member.item.is_some()).then_some(member)
    }

    /// Whether the block is the unit's own, or stands in a function around it.
    fn is_in_sight(&mut self, file: &Rc<File>, block: &Impl) -> bool {
        if block.is_open || !self.file.as_ref().is_some_and(|own| Rc::ptr_eq(own, file)) {
            return false;
        }
        let last = |path: &syn::Path| path.segments.last().map(|it| it.ident.to_string());
        let is_it = |it: &syn::ItemImpl| {
            let is_subject = match (&block.subject, &*it.self_ty) {
                (Subject::Named(name), syn::Type::Path(it)) => {
                    last(&it.path).as_ref() == Some(name)
                }
                _ => true,
            };
            is_subject && it.trait_.as_ref().and_then(|it| last(&it.0)) == block.trait_
        };
        let blocks = self.ancestors(Catalog::UNIT);
        let blocks = blocks.filter(|&it| it == Catalog::UNIT || self.module(it) != it);
        let mut items = Vec::new();
        for scope in Vec::from_iter(blocks) {
            self.parse_members(scope);
            items.extend(self.scopes[scope.0].items.clone());
        }
        crate::front::model::Unit { items }
            .walk()
            .into_iter()
            .any(|item| match item {
                Item::Impl(it) => {
                    let has = |name: &String| {
                        it.members
                            .iter()
                            .any(|it| super::members::is_called(it, name))
                    };
                    is_it(&it.syntax) && (block.trait_.is_some() || block.members.iter().any(has))
                }
                Item::Other(it) => matches!(&it.syntax, syn::Item::Impl(it) if is_it(it)),
                _ => false,
            })
    }
}

struct Search<'a> {
    files: &'a [Rc<File>],
    name: &'a str,
    owner: Option<&'a str>,
}

impl Search<'_> {
    fn is_alias(&self, name: &str) -> bool {
        self.files.iter().any(|it| it.survey.aliases.contains(name))
    }

    fn is_renamed(&self, name: &str) -> bool {
        self.files.iter().any(|it| it.survey.renamed.contains(name))
    }

    fn is_given(&self, name: &str) -> bool {
        self.files.iter().any(|it| it.survey.given.contains(name))
    }

    fn may_have(&self, block: &Impl, traits: &[String]) -> bool {
        let is_made = || {
            self.files
                .iter()
                .any(|it| it.survey.made.contains(self.name))
        };
        let declares = |written: &String| {
            traits.iter().any(|name| match written.as_str() {
                "" => self.is_given(name),
                _ => name == written || self.is_alias(written) && self.is_renamed(name),
            })
        };
        block.members.contains(self.name)
            || (self.name.strip_prefix("d_")).is_some_and(|primal| block.members.contains(primal))
            || block.trait_.as_ref().is_some_and(declares)
            || block.is_open && (self.is_given(self.name) || is_made())
    }

    fn may_be_for(&self, block: &Impl) -> bool {
        const STANDARD: [&str; 4] = ["f64", "f32", "Vec", "Option"];
        match (&block.subject, self.owner) {
            (_, None) if block.trait_.is_none() => false,
            (Subject::Any, _) | (Subject::Compound, None) => true,
            (Subject::Compound, Some(_)) => false,
            (Subject::Given, Some(owner)) => self.is_given(owner),
            (Subject::Given, None) => STANDARD.iter().any(|it| self.is_given(it)),
            (Subject::Named(name), Some(owner)) => name == owner || self.is_alias(name),
            (Subject::Named(name), None) => {
                STANDARD.contains(&name.as_str())
                    || Ty::named(name).is_some()
                    || self.is_alias(name)
            }
        }
    }
}

/// A member of a type that fits any other, with no code.
fn stand_in(block: &Impl) -> Member {
    let trait_ = block.trait_.iter().map(|name| match name.as_str() {
        "" => format_ident!("__Unknown"),
        name => format_ident!("{name}"),
    });
    Member {
        block: Rc::new(syn::parse_quote!(impl #(#trait_ for)* _ {})),
        scope: Catalog::UNIT,
        item: None,
        is_certain: false,
    }
}
