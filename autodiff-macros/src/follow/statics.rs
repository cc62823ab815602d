//! Whether what a `static` holds can change. Only types that are known to be plain data count as fixed.

use super::source::Source;
use crate::analysis::is_plain_standard;
use crate::names::{self, DefId, DefKind, ScopeId, Target, keeping_names_apart};
use crate::syntax::{self, word_set};
use syn::visit::{self, Visit};
use syn::{ItemStatic, Type};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Contents {
    Fixed,
    /// Plain data, in a `LazyLock` or in a `OnceLock`. The order of a hashed one is its own.
    Lazy {
        is_hashed: bool,
    },
    Once {
        is_hashed: bool,
    },
    Changing,
}

/// The name and the contents of the `static` that the source is, or of those in its body.
pub fn contents(source: &Source, scope: ScopeId) -> Vec<(String, Contents)> {
    struct Search(ScopeId, Vec<(String, Contents)>);
    impl Visit<'_> for Search {
        fn visit_block(&mut self, block: &syn::Block) {
            let inner = keeping_names_apart(|| self.0.with_items(&block.stmts));
            let outer = std::mem::replace(&mut self.0, inner);
            visit::visit_block(self, block);
            self.0 = outer;
        }

        fn visit_item_static(&mut self, it: &ItemStatic) {
            self.1
                .push((it.ident.to_string(), Contents::of(it, self.0)));
        }
    }
    let mut search = Search(scope, Vec::new());
    match source {
        Source::Function(it) => it.body.iter().for_each(|it| search.visit_block(it)),
        Source::Other(it) => search.visit_item(&it.syntax),
        _ => {}
    }
    search.1
}

impl Contents {
    fn of(item: &ItemStatic, scope: ScopeId) -> Contents {
        let wrapper = match &*item.ty {
            Type::Path(it) => match scope.type_at(&it.path) {
                Target::Outside(mut path) => {
                    path.pop().zip(syntax::type_arguments(&it.path).next())
                }
                _ => None,
            },
            _ => None,
        };
        let wrapper =
            wrapper.filter(|it| word_set!("Lazy LazyLock OnceCell OnceLock").contains(&it.0));
        let mut survey = Survey {
            scope,
            seen: Vec::new(),
            is_plain: true,
            is_hashed: false,
            is_constant: wrapper.is_none(),
        };
        survey.visit_type(wrapper.as_ref().map_or(&item.ty, |it| it.1));
        let is_hashed = survey.is_hashed;
        match wrapper {
            _ if !survey.is_plain || item.mutability != syn::StaticMutability::None => {
                Contents::Changing
            }
            Some((name, _)) if name.starts_with("Lazy") => Contents::Lazy { is_hashed },
            Some(_) => Contents::Once { is_hashed },
            None => Contents::Fixed,
        }
    }
}

struct Survey {
    scope: ScopeId,
    seen: Vec<DefId>,
    is_plain: bool,
    is_hashed: bool,
    /// Whether a constant expression makes the value, so that a trait object in it can have no cell of its own.
    is_constant: bool,
}

impl Survey {
    fn definition(&mut self, def: DefId) {
        if self.seen.contains(&def) {
            return;
        }
        self.seen.push(def);
        let outer = std::mem::replace(&mut self.scope, def.data().scope);
        match def.item().as_ref().and_then(|it| it.syntax()) {
            Some(syn::Item::Type(it)) => self.visit_type(&it.ty),
            Some(item) if def.data().is_data() => {
                let variants = crate::front::model::variants(item).into_iter();
                variants
                    .flat_map(|it| it.1)
                    .for_each(|it| self.visit_type(&it.ty));
            }
            _ => self.is_plain = false,
        }
        self.scope = outer;
    }

    /// Whether it is a parameter of one of the definitions. Its argument is looked at where that is written.
    fn is_parameter(&self, name: &str) -> bool {
        let has_it = |def: &DefId| {
            def.item()
                .as_ref()
                .and_then(|it| it.syntax())
                .is_some_and(|it| {
                    let generics = crate::front::model::generics_of(it);
                    generics.type_params().any(|it| it.ident == name)
                        || generics.const_params().any(|it| it.ident == name)
                })
        };
        name == "Self" || self.seen.iter().any(has_it)
    }
}

impl Visit<'_> for Survey {
    fn visit_type(&mut self, ty: &Type) {
        match ty {
            Type::FnPtr(_) => {}
            Type::TraitObject(_) => self.is_plain &= self.is_constant,
            Type::Macro(_) | Type::Ptr(_) => self.is_plain = false,
            _ => visit::visit_type(self, ty),
        }
    }

    fn visit_type_path(&mut self, ty: &syn::TypePath) {
        let is_constant = |it: DefId| it.data().kind == DefKind::Constant;
        match self.scope.type_at(&ty.path) {
            Target::Def(def) => self.definition(def),
            Target::Outside(path) if path.last().is_some_and(|it| it.starts_with("Hash")) => {
                self.is_hashed = true
            }
            Target::Outside(path)
                if is_plain_standard(&path)
                    || names::is_generic_crate(&path[0])
                        && !syntax::is_standard_crate(&path[0]) => {}
            Target::Outside(path)
                if path
                    .last()
                    .is_some_and(|it| word_set!("Duration Wrapping").contains(it)) => {}
            _ if self.is_parameter(&syntax::last_name(&ty.path))
                || self.scope.value_at(&ty.path).def().is_some_and(is_constant) => {}
            _ => self.is_plain = false,
        }
        visit::visit_type_path(self, ty);
    }

    fn visit_expr(&mut self, _: &syn::Expr) {}
}
