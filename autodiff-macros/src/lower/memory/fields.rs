//! How the derivative's own code reaches the fields of a Rust value, and builds one from them.

use crate::front::model::accessors;
use crate::ir::{Accessor, Step};
use crate::lower::Lowerer;
use crate::lower::types::{Nominal, Pointer, RecordKind, Shape};
use crate::names::ItemId;
use proc_macro2::TokenStream;
use quote::quote;
use std::iter::zip;
use std::rc::Rc;

impl Step {
    pub fn via(shared: String, unique: String) -> Step {
        Step::Via(Rc::new(Accessor { shared, unique }))
    }
}

impl Lowerer {
    /// The step to each field of a record, if there is one to all of them.
    pub fn field_steps(&self, kind: &RecordKind, fields: &[Shape]) -> Option<Vec<Step>> {
        match kind {
            RecordKind::Tuple | RecordKind::Phantom => {
                Some((0..fields.len()).map(|it| Step::Field(it.into())).collect())
            }
            RecordKind::Struct(it) if it.is_model() => self.library_steps(it),
            RecordKind::Struct(it) => {
                let step = |(field, (member, shape)): (&syn::Field, (syn::Member, &Shape))| {
                    if self.home.may_name(&field.vis, it.scope) {
                        return Some(Step::Field(member));
                    }
                    (has_accessors(it) && self.may_hold(shape)).then_some(())?;
                    let [shared, unique] =
                        accessors::of_field(&member).map(|name| format!("(*this.{name}())"));
                    Some(Step::via(shared, unique))
                };
                zip(it.fields(), zip(it.members(), fields))
                    .map(step)
                    .collect()
            }
            RecordKind::Enum(it) => {
                let paths = it.variant_paths(self.home)?;
                let mut steps = vec![Step::Tag(paths.clone().into()); fields.len()];
                for (variant, path) in zip(&*it.variants, paths.into_iter().map(Rc::new)) {
                    for (at, member) in zip(variant.fields.clone(), &variant.members) {
                        steps[at] = Step::Payload(path.clone(), member.clone());
                    }
                }
                Some(steps)
            }
            RecordKind::Range { inclusive } => {
                let step = |end: &str| match inclusive {
                    true => Step::via(format!("(*this.{end}())"), String::new()),
                    false => Step::Field(quote::format_ident!("{end}").into()),
                };
                fields
                    .iter()
                    .all(|it| matches!(it, Shape::Scalar(_)))
                    .then(|| vec![step("start"), step("end")])
            }
            RecordKind::Pointer { .. }
                if matches!(
                    &fields[0],
                    Shape::Unknown | Shape::Function(_) | Shape::Record(RecordKind::Dyn(_), _)
                ) =>
            {
                None
            }
            RecordKind::Pointer {
                kind: Pointer::Box, ..
            } => Some(vec![Step::Unbox]),
            RecordKind::Pointer {
                kind: Pointer::Rc | Pointer::Arc,
                ..
            } => Some(vec![Step::Deref]),
            RecordKind::Pointer { .. } | RecordKind::Dyn(_) => None,
        }
    }

    /// rustc refuses any expression whose type is private to another module, even if it is not named.
    fn may_hold(&self, shape: &Shape) -> bool {
        let is_hidden = |shape: &Shape| match shape {
            Shape::Ref(_, to) => !self.may_hold(to),
            Shape::Foreign(None) | Shape::Unknown => true,
            _ => shape
                .nominal()
                .is_some_and(|it| !it.is_model() && !self.home.may_name(it.visibility(), it.scope)),
        };
        !shape.has_part(&is_hidden)
    }

    pub fn struct_value(&self, it: &Nominal, fields: &[TokenStream]) -> Option<TokenStream> {
        let (path, members) = (it.path(self.home)?, it.members());
        if it.is_exhaustive()
            && it
                .fields()
                .iter()
                .all(|field| self.home.may_name(&field.vis, it.scope))
        {
            return Some(quote!((#path { #(#members: #fields),* })));
        }
        let constructor = accessors::constructor();
        has_accessors(it).then(|| quote!(#path::#constructor(#(#fields),*)))
    }
}

fn has_accessors(it: &Nominal) -> bool {
    let id = ItemId::of(&crate::front::model::Item::Other(it.item.clone()));
    accessors::are_made_for(&it.item)
        && id.is_some_and(|it| it.is_in_marked_code() && !it.is_made())
}
