//! Variables, patterns and fields.

use super::flow::{Activity, Address, Flow, Place, address};
use super::{Analysis, fields};
use crate::follow::node::{Header, Node};
use crate::names::DefId;
use crate::syntax;
use std::collections::BTreeSet;
use syn::Pat;

impl Analysis<'_> {
    pub(super) fn declare(&mut self, name: String, at: Address, flow: &Flow) {
        self.frame.variables.push((name, at));
        self.grow(Place::Variable(at), flow);
    }

    pub(super) fn variable(&mut self, path: &syn::Path) -> Option<Place> {
        let name = path.get_ident()?.to_string();
        let index = self.frame.variables.iter().rposition(|it| it.0 == name)?;
        let place = Place::Variable(self.frame.variables[index].1);
        if self.places.get(&place).is_some_and(Flow::is_active) {
            let around = self.frame.closures.iter_mut();
            around.for_each(|(outside, reads)| *reads |= index < *outside);
        }
        Some(place)
    }

    /// Runs `visit`, and forgets the variables and imports that it declares.
    pub(super) fn scoped<T>(&mut self, visit: impl FnOnce(&mut Self) -> T) -> T {
        let (variables, imports) = (self.frame.variables.len(), self.frame.imports.len());
        let result = visit(self);
        self.frame.variables.truncate(variables);
        self.frame.imports.truncate(imports);
        result
    }

    pub(super) fn bind(&mut self, pattern: &Pat, flow: &Flow) {
        match pattern {
            Pat::Ident(it) => {
                self.declare(it.ident.to_string(), address(it), flow);
                it.subpat.iter().for_each(|it| self.bind(&it.1, flow));
            }
            Pat::Type(it) => {
                let flow = self.typed(flow.clone(), &it.ty);
                self.bind(&it.pat, &flow);
            }
            Pat::Guard(it) => {
                self.bind(&it.pat, flow);
                self.expr(&it.guard);
            }
            Pat::Tuple(it) => {
                let is_whole = it.elems.len() == flow.parts.len();
                for (index, part) in it.elems.iter().enumerate() {
                    self.bind(part, if is_whole { &flow.parts[index] } else { flow });
                }
            }
            Pat::Struct(it) => {
                let parts = it
                    .fields
                    .iter()
                    .map(|it| (syntax::text(&it.member), &*it.pat));
                self.bind_fields(&it.path, parts.collect(), flow);
            }
            Pat::TupleStruct(it) => {
                let parts = it
                    .elems
                    .iter()
                    .enumerate()
                    .map(|(index, it)| (index.to_string(), it));
                self.bind_fields(&it.path, parts.collect(), flow);
            }
            Pat::Or(it) => it.cases.iter().for_each(|it| self.bind(it, flow)),
            Pat::Slice(it) => it.elems.iter().for_each(|it| self.bind(it, flow)),
            Pat::Paren(syn::PatParen { pat, .. })
            | Pat::Reference(syn::PatReference { pat, .. }) => self.bind(pat, flow),
            _ => {}
        }
    }

    fn bind_fields(&mut self, path: &syn::Path, parts: Vec<(String, &Pat)>, flow: &Flow) {
        let mut whole = flow.clone();
        let owner = self.constructed(path);
        whole.types.extend(owner);
        for (name, part) in parts {
            let field = owner.and_then(|_| self.field(&whole, &name, !flow.targets.is_empty()));
            self.bind(part, field.as_ref().unwrap_or(flow));
        }
    }

    /// The field of this name, if a type of the value has one. A write through it may be meant to change the field.
    pub(super) fn field(&mut self, base: &Flow, name: &str, is_written: bool) -> Option<Flow> {
        let mut found: Option<Flow> = None;
        for def in self.with_dereferenced(&base.types) {
            for field in fields(def, self.code).iter().filter(|it| it.name == name) {
                let place = Place::Field(def, name.to_owned());
                let has_floats = base.is_active()
                    && !field.is_passive
                    && field.written.may_hold_floats(self.code);
                let mut flow = self.read(&place);
                // The floats of a generic type may have come in by way of its arguments.
                if field.written.is_partial {
                    flow.join(&base.clone().computed().at_most(Activity::Maybe));
                } else {
                    flow.types.clear();
                }
                flow = flow.at_most(if has_floats {
                    base.activity
                } else {
                    Activity::Passive
                });
                flow.types.extend(&field.written.types);
                flow.types.extend(field.written.names_self.then_some(def));
                if is_written && !field.is_passive {
                    flow.targets
                        .extend(base.targets.iter().cloned().chain([place]));
                }
                found.get_or_insert_default().join(&flow);
            }
        }
        found
    }

    /// These types, and those that their `Deref` leads to.
    pub(super) fn with_dereferenced(&self, types: &BTreeSet<DefId>) -> BTreeSet<DefId> {
        let mut all = types.clone();
        for def in types.iter().filter(|it| it.data().is_data()) {
            let blocks = self.code.impls(*def);
            let derefs = blocks
                .iter()
                .filter(|it| it.mentions("Deref") && Header::of(**it).subject == Some(*def));
            all.extend(derefs.flat_map(|it| self.code.interface(&Node::Impl(*it)).defs.clone()));
        }
        all
    }

    /// Writes through a reference.
    pub(super) fn store(&mut self, targets: &BTreeSet<Place>, value: &Flow) {
        // It is a part of each target, and whether it is written first is not known.
        let value = Flow {
            targets: BTreeSet::new(),
            ..value.clone().at_most(Activity::Maybe)
        };
        for place in targets {
            self.grow(place.clone(), &value);
        }
    }
}
