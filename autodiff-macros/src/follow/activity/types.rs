//! What a written type says of a value.

use crate::builtins;
use crate::follow::code::Code;
use crate::follow::node::Node;
use crate::follow::source::{Source, Status};
use crate::names::{DefId, DefKind, ScopeId, Target};
use crate::syntax::{self, word_set};
use std::collections::BTreeSet;
use syn::Type;
use syn::visit::{self, Visit};

#[derive(Clone, Default)]
pub struct Written {
    /// The structs, enums and traits that it names.
    pub types: BTreeSet<DefId>,
    /// Whether it names a float, or a type that is not read and may have one.
    pub names_floats: bool,
    /// Whether it leaves some of the value's type unsaid, as a parameter, `impl` and `dyn` do.
    pub is_partial: bool,
    pub names_self: bool,
    /// Whether it has a `&mut` or a lifetime, so that a write may go through it.
    pub lends: bool,
}

pub struct Field {
    pub name: String,
    pub written: Written,
    pub is_passive: bool,
}

impl Written {
    pub fn of(ty: &Type, scope: ScopeId) -> Written {
        let mut reader = Reader {
            scope,
            written: Written::default(),
            aliases: Vec::new(),
        };
        reader.visit_type(ty);
        reader.written
    }

    pub fn may_hold_floats(&self, code: &Code) -> bool {
        self.names_floats
            || self.is_partial
            || self.names_self
            || self
                .types
                .iter()
                .any(|it| holds_floats(*it, code, true, &mut Vec::new()))
    }
}

/// `is_given_floats` says whether its parameters may stand for floats.
pub fn holds_floats(def: DefId, code: &Code, is_given_floats: bool, seen: &mut Vec<DefId>) -> bool {
    if seen.contains(&def) {
        return false;
    }
    seen.push(def);
    let has_floats = |field: &Field| {
        let written = &field.written;
        written.names_floats
            || written.is_partial && is_given_floats
            || written
                .types
                .iter()
                .any(|it| holds_floats(*it, code, false, seen))
    };
    !def.data().is_data()
        || fields(def, code)
            .iter()
            .filter(|it| !it.is_passive)
            .any(has_floats)
}

/// The fields of all the variants of a struct or an enum.
pub fn fields(def: DefId, code: &Code) -> std::rc::Rc<[Field]> {
    def.remembered(|def| {
        let (node, mut all) = (Node::Item(def), Vec::new());
        let Some(Source::Other(other)) = def.data().is_data().then(|| code.source(&node)).flatten()
        else {
            return all.into();
        };
        for (at, (_, fields)) in crate::front::model::variants(&other.syntax)
            .into_iter()
            .enumerate()
        {
            for (index, (field, member)) in fields.iter().zip(fields.members()).enumerate() {
                all.push(Field {
                    name: syntax::text(member),
                    written: Written::of(&field.ty, def.data().scope),
                    is_passive: other.passive_fields.contains(&(at, index))
                        || code.status(&node) == Status::Passive,
                });
            }
        }
        all.into()
    })
}

struct Reader {
    scope: ScopeId,
    written: Written,
    aliases: Vec<DefId>,
}

impl Reader {
    fn alias(&mut self, def: DefId) {
        let item = def.item().filter(|_| !self.aliases.contains(&def));
        if let Some(syn::Item::Type(alias)) = item.as_ref().and_then(|it| it.syntax()) {
            let outer = std::mem::replace(&mut self.scope, def.data().scope);
            self.aliases.push(def);
            self.visit_type(&alias.ty);
            self.scope = outer;
        }
    }
}

impl Visit<'_> for Reader {
    fn visit_type(&mut self, ty: &Type) {
        let is_whole = matches!(ty, Type::Path(it) if it.qself.is_none())
            || matches!(
                ty,
                Type::Array(_)
                    | Type::Group(_)
                    | Type::Never(_)
                    | Type::Paren(_)
                    | Type::Reference(_)
                    | Type::Slice(_)
                    | Type::Tuple(_)
            );
        self.written.is_partial |= !is_whole;
        self.written.lends |= matches!(ty, Type::Reference(it) if it.mutability.is_some());
        visit::visit_type(self, ty);
    }

    fn visit_path(&mut self, path: &syn::Path) {
        let name = syntax::last_name(path);
        let without_floats = word_set!("Box Option Result String Vec");
        match self.scope.type_at(path) {
            _ if path.is_ident("Self") => self.written.names_self = true,
            _ if builtins::is_primitive(&name) => {}
            _ if builtins::is_float(&name) => self.written.names_floats = true,
            Target::Def(def) if def.data().kind == DefKind::Alias => self.alias(def),
            Target::Def(def) => _ = self.written.types.insert(def),
            _ if without_floats.contains(&name) => {}
            Target::Outside(full) if syntax::is_standard_crate(&full[0]) => {}
            Target::Outside(full) if full.len() > 1 && !syntax::is_capitalised(&full[0]) => {
                self.written.names_floats = true
            }
            _ => self.written.is_partial = true,
        }
        visit::visit_path(self, path);
    }

    fn visit_lifetime(&mut self, _: &syn::Lifetime) {
        self.written.lends = true;
    }

    fn visit_expr(&mut self, _: &syn::Expr) {}
}
