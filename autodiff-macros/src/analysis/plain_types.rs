//! Plain types: those that are only data, and whose standard methods only compute.

use crate::front::model::Item;
use crate::names::{DefId, ScopeId, Target};
use crate::syntax::word_set;
use crate::{builtins, syntax};
use syn::Type;
use syn::visit::{self, Visit};

/// Whether the standard library's item at this path, with its imports spelt out, has no state of its own.
///
/// A `HashMap` is left out, since the order of its entries may change how a sum is rounded.
pub fn is_plain_standard(path: &[String]) -> bool {
    let modules = word_set!(
        "array borrow boxed clone cmp convert default iter marker ops option result slice string \
         vec"
    );
    let names = word_set!(
        "Arc BTreeMap BTreeSet BinaryHeap Box Clone Copy Default Err Fn FnMut FnOnce From Into \
         IntoIterator Iterator None Ok Option PartialEq PartialOrd Rc Result Sized Some String \
         Vec VecDeque drop replace swap take"
    );
    let is_plain = |name: &String| {
        builtins::is_float(name)
            || builtins::is_primitive(name)
            || names.contains(name.as_str())
            || builtins::describes_a_type(name)
    };
    match path {
        [krate, module, rest @ ..] if syntax::is_standard_crate(krate) => {
            modules.contains(module.as_str())
                || is_plain(module)
                || ["collections", "mem", "rc", "sync"].contains(&module.as_str())
                    && rest.first().is_some_and(is_plain)
        }
        [krate, .., name] if *krate == syntax::runtime::name() => {
            name == "detach" || name == "zeros_like" || path[1] == "special"
        }
        _ => path.first().is_some_and(is_plain),
    }
}

/// Whether a value of this plain type is seen to be `Clone`, or a slice of such.
pub fn can_be_cloned(scope: ScopeId, ty: &Type) -> bool {
    let is_clone = |name: &String| match scope.type_at(name.as_str()) {
        Target::Def(def) => {
            def.data().derives.iter().any(|it| it == "Clone")
                || alias_target(def).is_some_and(|it| can_be_cloned(def.data().scope, &it))
        }
        Target::Outside(path) => is_plain_standard(&path),
        _ => false,
    };
    let is_named_or_unique_borrow = |word: &str| word == "mut" || word.starts_with('\'');
    syntax::type_names(ty).iter().all(is_clone) && !syntax::mentions(ty, is_named_or_unique_borrow)
}

fn alias_target(def: DefId) -> Option<Type> {
    match def.item()?.syntax()? {
        syn::Item::Type(alias) if !syntax::mentions(&alias.ty, |word| alias.ident == word) => {
            Some((*alias.ty).clone())
        }
        _ => None,
    }
}

/// Whether a value of this type is seen to hold, and not to share, something that changes behind a `&`.
pub fn owns_a_cell(scope: ScopeId, ty: &Type) -> bool {
    struct Search {
        scope: ScopeId,
        seen: Vec<DefId>,
        has_cell: bool,
    }
    impl Visit<'_> for Search {
        fn visit_type(&mut self, ty: &Type) {
            match ty {
                Type::Reference(_) | Type::Ptr(_) | Type::FnPtr(_) | Type::TraitObject(_) => {}
                _ => visit::visit_type(self, ty),
            }
        }

        fn visit_type_path(&mut self, ty: &syn::TypePath) {
            match self.scope.type_at(&ty.path) {
                Target::Outside(path) => match path[path.len() - 1].as_str() {
                    "Arc" | "PhantomData" | "Rc" | "Weak" => return,
                    "Cell" | "Mutex" | "RefCell" | "RwLock" => self.has_cell = true,
                    name => self.has_cell |= name.starts_with("Atomic"),
                },
                Target::Def(def) if !self.seen.contains(&def) && def.is_followed() => {
                    self.seen.push(def);
                    let outer = std::mem::replace(&mut self.scope, def.data().scope);
                    if let Some(Item::Other(other)) = def.item() {
                        self.visit_item(&other.syntax);
                    }
                    self.scope = outer;
                }
                _ => {}
            }
            visit::visit_type_path(self, ty);
        }
    }
    let mut search = Search {
        scope,
        seen: Vec::new(),
        has_cell: false,
    };
    search.visit_type(ty);
    search.has_cell
}
