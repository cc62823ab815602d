//! The variants of enums: naming one, building one, and testing for one.

use crate::ir::{Atom, Comparison, Op, Ty};
use crate::lower::env::Instance;
use crate::lower::lookup::Meaning;
use crate::lower::memory::{Record, Value};
use crate::lower::types::{Enum, RecordKind, Shape, arguments};
use crate::lower::{Lowered, Lowerer, required, standard, unknown_type};
use crate::names::{Namespace, Target};
use crate::syntax::{last_name, parent};
use std::rc::Rc;

impl Value {
    pub fn variant(it: &Rc<Enum>, position: usize, payload: Vec<Value>) -> Value {
        let mut fields = vec![Value::Never; it.fields.len()];
        fields[0] = Value::Scalar(it.tag(position));
        fields.splice(it.variants[position].fields.clone(), payload);
        Value::record(RecordKind::Enum(it.clone()), fields)
    }
}

impl Lowerer {
    /// The enum, and the position of the variant, that the path names.
    pub fn variant_at(&mut self, path: &syn::Path) -> Option<(Shape, usize)> {
        let (context, mut name) = (self.context(), last_name(path));
        let given = arguments(&path.segments.last()?.arguments).into_iter();
        let mut given = Vec::from_iter(given.map(|it| self.argument(&context, it)));
        let mut next = || {
            if given.is_empty() {
                Shape::Unknown
            } else {
                given.remove(0)
            }
        };
        let qualified = (path.segments.len() > 1)
            .then(|| self.named_shape(&parent(path)))
            .flatten();
        let shape = match (
            qualified,
            context.scope.trusted(&path.into(), Namespace::Values),
        ) {
            (Some(shape), _) if path.segments.last()?.arguments.is_none() => shape,
            (_, Target::Variant(def, own)) => {
                name = own;
                let Some(Meaning::Item(crate::front::model::Item::Other(item), scope)) = def
                    .is_followed()
                    .then(|| crate::lower::lookup::readable(def))?
                else {
                    return None;
                };
                let syn::Item::Enum(syntax) = &item.syntax else {
                    return None;
                };
                let given = crate::lower::types::parameters(&syntax.generics)
                    .map(|_| next())
                    .collect();
                self.nominal_shape(&item, scope, given)?
            }
            (_, Target::Outside(outside)) => {
                name = standard(&outside)?.to_owned();
                match (&*name, &outside[..]) {
                    ("Some" | "None", _) => Shape::option(next()),
                    ("Ok" | "Err", _) => Shape::result(next(), next()),
                    (_, [.., module, owner, _]) if module == "cmp" && owner == "Ordering" => {
                        Shape::ordering()
                    }
                    _ => return None,
                }
            }
            _ => return None,
        };
        let position = shape.kind()?.as_enum()?.position(&name)?;
        Some((shape, position))
    }

    /// Whether the record is of this variant. It is not if no code so far has given the variant its fields.
    pub fn is_variant(&mut self, record: &Record, position: usize) -> Lowered<Atom> {
        let it = required(record.kind.as_enum(), "an enum was expected here")?;
        if record.fields[it.variants[position].fields.clone()]
            .iter()
            .any(|it| self.is_unset(it))
        {
            return Ok(Atom::FALSE);
        }
        let tag = self.scalar(record.fields[0].clone())?;
        Ok(
            match (
                it.variants.len(),
                self.expressions.variant_tests.get(&(tag, position)),
            ) {
                (1, _) => Atom::TRUE,
                (_, Some(&known)) => known,
                (2, _) if position == 1 => tag,
                (2, _) => self.out().not(tag),
                _ => self.out().compare(Comparison::Eq, tag, it.tag(position)),
            },
        )
    }

    /// Whether the record is of the variant that has this field.
    pub fn has_field(&mut self, record: &Record, field: usize) -> Lowered<Atom> {
        let variant = (record.kind.as_enum())
            .and_then(|it| it.variants.iter().position(|it| it.fields.contains(&field)));
        variant.map_or(Ok(Atom::TRUE), |position| self.is_variant(record, position))
    }

    /// `value as ty`, for an enum without fields.
    pub fn discriminant(&mut self, record: &Record, ty: Ty) -> Lowered<Atom> {
        let Some(it) = record.kind.as_enum() else {
            return unknown_type();
        };
        let written: Vec<Option<syn::Expr>> = match it.nominal().map(|it| &it.item.syntax) {
            Some(syn::Item::Enum(it)) => it
                .variants
                .iter()
                .map(|it| it.discriminant.clone().map(|it| it.1))
                .collect(),
            _ => vec![Some(syn::parse_quote!(-1)), None, None],
        };
        let tag = self.scalar(record.fields[0].clone())?;
        if written.iter().all(Option::is_none) {
            return Ok(self.out().typed(ty, Op::Cast, &[tag]));
        }
        let context = Rc::new(Instance::new(it.nominal().map_or(self.home, |it| it.scope)));
        let (mut next, mut chosen) = (Atom::zero(ty), Atom::zero(ty));
        for (position, expr) in written.iter().enumerate() {
            if let Some(expr) = expr {
                let wide = syn::parse_quote!((#expr) as i64);
                let own =
                    self.in_prologue(&context, |this| this.operand(&wide, &Shape::Unknown))?;
                let own = self.scalar(own)?;
                next = self.out().typed(ty, Op::Cast, &[own]);
            }
            let is_it = self.is_variant(record, position)?;
            chosen = self.out().select(is_it, next, chosen);
            next = self.out().add(next, Atom::Const(ty, 1));
        }
        Ok(chosen)
    }
}
