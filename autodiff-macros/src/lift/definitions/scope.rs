//! Finds members by their name alone, the nearest first: a twin is written before any type is known.

use super::{Function, Typed, read};
use crate::front::model::Item;
use crate::lift::spelling::has_arguments;
use crate::names::{self, DefId, DefKind, ItemId, ScopeId, Target};
use crate::{builtins, syntax};
use std::path::PathBuf;
use std::rc::Rc;

/// A place from which names are looked up.
#[derive(Clone)]
pub struct Scope {
    pub id: ScopeId,
    file: Option<Rc<PathBuf>>,
    /// Whether it is in the code that the macro call was given.
    is_own: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Distance {
    Unit,
    File,
    Elsewhere,
}

impl Scope {
    /// A scope in the file of the macro call.
    pub fn new(id: ScopeId) -> Scope {
        Scope {
            id,
            file: names::own_file().map(Rc::new),
            is_own: true,
        }
    }

    pub fn of(item: ItemId) -> Scope {
        Scope {
            id: item.scope(),
            file: item.file(),
            is_own: item.is_own(),
        }
    }

    fn distance(&self, def: DefId) -> Distance {
        match def.data().item {
            item if self.is_own && item.is_own() => Distance::Unit,
            item if item.file() == self.file => Distance::File,
            _ => Distance::Elsewhere,
        }
    }

    /// What `read` gives for the nearest members of this name and kind that it gives anything for.
    fn nearest<T: Clone + 'static>(
        &self,
        name: &str,
        kind: DefKind,
        reach: Distance,
        read: fn(DefId) -> Option<T>,
    ) -> Vec<T> {
        let members = names::members_named(name, kind);
        let at = |distance| {
            let there = members.iter().filter(|it| self.distance(**it) == distance);
            Vec::from_iter(there.filter_map(|it| it.remembered(read)))
        };
        let distances = [Distance::Unit, Distance::File, Distance::Elsewhere];
        let mut found = distances.into_iter().filter(|it| *it <= reach).map(at);
        found.find(|it| !it.is_empty()).unwrap_or_default()
    }

    /// Whether `test` holds for every field of this name in a marked type; `None` if there is none.
    pub fn all_fields(&self, name: &str, test: impl Fn(&Typed) -> bool) -> Option<bool> {
        let found = self.nearest(name, DefKind::Field, Distance::File, read::field);
        (!found.is_empty()).then(|| found.iter().all(|it| test(it)))
    }

    /// The constants of traits and inherent `impl` blocks.
    pub fn associated_constants(&self, name: &str) -> Vec<Rc<Typed>> {
        let read = read::associated_constant;
        self.nearest(name, DefKind::Constant, Distance::File, read)
    }

    /// The methods of this name, or if some belong to the type `owner`, those alone.
    pub fn methods_of(&self, owner: &str, name: &str) -> Vec<Rc<Function>> {
        let is_own = |method: &Rc<Function>| method.owner.as_deref() == Some(owner);
        let mut methods = self.methods(name);
        if methods.iter().any(is_own) {
            methods.retain(is_own);
        }
        methods
    }

    /// The methods of this name. One that `std` has too is not looked for beyond this file.
    pub fn methods(&self, name: &str) -> Vec<Rc<Function>> {
        let reach = builtins::method(name).map_or(Distance::Elsewhere, |_| Distance::File);
        self.nearest(name, DefKind::Function, reach, read::function)
    }

    pub fn methods_anywhere(&self, name: &str) -> Vec<Rc<Function>> {
        self.nearest(name, DefKind::Function, Distance::Elsewhere, read::function)
    }

    /// The methods in unmarked inherent `impl` blocks of the type that is defined here as `name`.
    /// Each comes with its syntax if that means the same here.
    pub fn unmarked_methods(
        &self,
        name: &syn::Ident,
    ) -> Vec<(syn::Ident, Option<syn::ImplItemFn>)> {
        let own @ Target::Def(_) = self.id.type_at(name) else {
            return Vec::new();
        };
        let (mut blocks, mut methods) = (names::impls(), Vec::new());
        blocks.retain(|it| it.data().trait_.is_none() && it.subject_target() == Some(own.clone()));
        for id in blocks {
            let item = id.data().item.item();
            let Some(syn::Item::Impl(block)) = item.as_ref().and_then(Item::syntax) else {
                continue;
            };
            let is_generic =
                matches!(&*block.self_ty, syn::Type::Path(it) if has_arguments(&it.path));
            let differs = |word: &str| {
                let [here, there] = [self.id, id.data().scope].map(|it| it.type_at(word));
                here != there
                    || here.is_bare() && syntax::is_capitalised(word) && !names::is_prelude(word)
            };
            for item in &block.items {
                if let syn::ImplItem::Fn(it @ syn::ImplItemFn { vis, sig, .. }) = item {
                    let is_beside = id.data().scope.holder() == self.id.holder();
                    let is_foreign = |word: &str| word != "Self" && differs(word);
                    let is_portable =
                        is_beside || !syntax::mentions(quote::quote!(#vis #sig), is_foreign);
                    let header = (is_portable && !is_generic).then(|| it.clone());
                    methods.push((sig.ident.clone(), header));
                }
            }
        }
        methods
    }
}

/// Whether any crate in reach has a function of this name anywhere.
pub fn has_function_named(name: &str) -> bool {
    let all = names::definitions_named(name);
    all.iter().any(|it| it.data().kind == DefKind::Function)
}
