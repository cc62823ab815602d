//! Our values as Rust holds them, for foreign code and for the derivative's result.

use super::{Access, Layout, Nature, Record, Seq, Value};
use crate::ir::{Atom, Hole, Place, Role};
use crate::lower::lookup::path_to;
use crate::lower::opaque::Code;
use crate::lower::types::{Kind, RecordKind, Shape, Struct};
use crate::lower::{Lowered, Lowerer, refuse};
use crate::names::Namespace;
use quote::quote;

impl Lowerer {
    /// An expression that builds the value as Rust would hold it. Statements that it needs run now.
    pub fn built(&mut self, value: Value, role: Role) -> Lowered<Code> {
        Ok(match self.settled(value) {
            Value::Record(record) if matches!(record.kind, RecordKind::Ordering) => {
                let [less, greater] = [0, 1].map(|at| self.built(record.fields[at].clone(), role));
                let compare =
                    |less: &_, greater: &_| quote!(::core::cmp::Ord::cmp(&#greater, &#less));
                less?.join(greater?, compare)
            }
            Value::Record(record) => self.built_record(record, role)?,
            Value::Seq(seq) => self.built_seq(&seq, role)?,
            Value::Ref { mutable, to } => {
                let mutability = mutable.then(|| quote!(mut));
                self.place_code(*to, mutable, role)?
                    .map(|place| quote!((&#mutability #place)))
            }
            Value::Foreign(foreign) => self.usable(&foreign)?,
            Value::Never => Code::plain(quote!(::core::unreachable!())),
            scalar => Code::value(self.scalar(scalar)?),
        })
    }

    fn built_record(&mut self, record: Record, role: Role) -> Lowered<Code> {
        let members = self.reachable_members(&record.kind, record.fields.len());
        let is_simple =
            |field: &Value| matches!(field, Value::Scalar(_) | Value::Slot(_) | Value::Never);
        if record.kind.is_option() && !is_simple(&self.settled(record.fields[1].clone())) {
            return refuse("an `Option` of this type cannot leave the numeric core");
        }
        let fields = self.each(record.fields, |this, field| this.built(field, role))?;
        let path = match &record.kind {
            RecordKind::Struct(it) if self.is_exhaustive(it) => self.struct_path(it),
            _ => None,
        };
        let (parts, holes) = Code::gather(fields);
        let tokens = match (&record.kind, &parts[..], path, members) {
            (RecordKind::Tuple, ..) => quote!((#(#parts,)*)),
            (RecordKind::Phantom, ..) => quote!(::core::marker::PhantomData),
            (RecordKind::Option, [present, payload], ..) => quote!(#present.then(|| #payload)),
            (RecordKind::Range { inclusive: false }, [start, end], ..) => quote!((#start..#end)),
            (RecordKind::Range { .. }, [start, end], ..) => quote!((#start..=#end)),
            (_, _, Some(path), Some(members)) => quote!((#path { #(#members: #parts),* })),
            _ => return refuse("this struct or its fields are private to another module"),
        };
        Ok(Code { tokens, holes })
    }

    pub fn struct_path(&self, it: &Struct) -> Option<syn::Path> {
        path_to(&it.syntax.ident, Namespace::Types, it.scope, self.home)
    }

    fn is_exhaustive(&self, it: &Struct) -> bool {
        let closes = |attr: &syn::Attribute| attr.path().is_ident("non_exhaustive");
        it.scope.krate().is_own() || !it.syntax.attrs.iter().any(closes)
    }

    fn built_seq(&mut self, seq: &Seq, role: Role) -> Lowered<Code> {
        const LONGEST_LITERAL: usize = 32;
        let (private, len) = (crate::syntax::runtime::private(), self.len(seq));
        if let (Kind::Array(_), Some(count @ ..=LONGEST_LITERAL)) = (seq.kind, len.as_usize()) {
            let element = |index| {
                let element = self.element(seq, Atom::usize(index))?;
                self.built(element, role)
            };
            let (parts, holes) = Code::gather((0..count).map(element).collect::<Lowered<_>>()?);
            let tokens = quote!([#(#parts),*]);
            return Ok(Code { tokens, holes });
        }
        let shape = self.layout_shape(&seq.element);
        let count = Code::value(len);
        if let Shape::Scalar(ty) = shape {
            let zero = Code::value(self.default_scalar(ty));
            let empty = zero.join(count, |zero, count| match (seq.kind, len.as_usize()) {
                (Kind::Array(_), Some(len)) => quote!([#zero; #len]),
                (Kind::Array(_), None) => quote!([#zero; _]),
                _ => quote!(#private::compiled::filled(#zero, #count)),
            });
            let shape = Shape::Seq(seq.kind, shape.into()).owned();
            let (path, home) = self.new_native(empty, &shape, role, Access::Mutable);
            let Value::Seq(home) = home else {
                return refuse("a sequence was expected here");
            };
            self.assign_elements(&home, seq, len)?;
            return Ok(self.native_code(&path, &[], &shape, false));
        }
        let list = self.fresh_name("list");
        let empty = count.map(|count| quote!(let mut #list = #private::compiled::list(#count);));
        self.run(empty, role);
        self.counted(len, |this, index| {
            let element = this.element(seq, index)?;
            let element = this.built(element, role)?;
            this.run(element.map(|element| quote!(#list.push(#element);)), role);
            Ok(())
        })?;
        Ok(Code::plain(match seq.kind {
            Kind::Array(_) => quote!(#private::compiled::array(#list)),
            _ => quote!(#list),
        }))
    }

    /// The value as a place expression. What is not already one in Rust is built as a temporary,
    /// and may not be written.
    pub fn place_code(&mut self, value: Value, written: bool, role: Role) -> Lowered<Code> {
        let local = |place, steps| Code::hole(Hole::local(place, steps, written));
        let value = self.settled(value);
        let (whole, seq) = match &value {
            Value::Slot(place) => return Ok(local(place.clone(), usize::MAX)),
            Value::Record(record) => match &record.origin {
                Some((path, at, shape)) => return Ok(self.native_code(path, at, shape, written)),
                None => return self.temporary(value, written, role),
            },
            Value::Seq(seq) => match seq.element.settled() {
                Some(Layout::Native(inner, shape)) => {
                    let path = inner.prefix(inner.steps.len() - 1);
                    let shape = Shape::Seq(seq.kind, shape.as_ref().clone().into());
                    (self.native_code(&path, &seq.outer, &shape, written), seq)
                }
                Some(&Layout::Scalar(mem)) if seq.kind == Kind::Slice => {
                    (local(Place::cell(mem), 0), seq)
                }
                _ => return self.temporary(value, written, role),
            },
            Value::Foreign(foreign) if written && foreign.nature == Nature::Tagged => {
                return refuse("unmarked code may change an enum that is stored as a number");
            }
            Value::Foreign(foreign) => return self.usable(foreign),
            _ => return self.temporary(value, written, role),
        };
        if seq.whole {
            return Ok(whole);
        }
        let [start, len] = [seq.start, self.len(seq)].map(Code::value);
        let (parts, holes) = Code::gather(vec![whole, start, len]);
        let (whole, start, len) = (&parts[0], &parts[1], &parts[2]);
        let tokens = quote!(#whole[#start..][..#len]);
        match seq.kind {
            Kind::Slice => Ok(Code { tokens, holes }),
            _ => self.temporary(value.clone(), written, role),
        }
    }

    /// A copy in a Rust variable. If it is `written`, it is copied back after the foreign code.
    fn temporary(&mut self, value: Value, written: bool, role: Role) -> Lowered<Code> {
        let shape = self.shape_of(&value).owned();
        if value.has_foreign_field() {
            return refuse(
                "unmarked code is shown a struct with a field of a type outside the numeric core",
            );
        }
        if written && shape.has_reference() {
            return refuse("unmarked code may make this reference point elsewhere");
        }
        let is_slice = matches!(&value, Value::Seq(seq) if seq.kind == Kind::Slice);
        let mut code = self.built(value.clone(), role)?;
        if matches!(shape, Shape::Seq(..) | Shape::Record(..)) {
            let (path, copy) = self.new_native(code, &shape, role, Access::Mutable);
            code = self.native_code(&path, &[], &shape, written);
            (self.memory.write_backs).extend(written.then_some((value, copy)));
        }
        if is_slice {
            code = code.map(|vector| quote!(#vector[..]));
        }
        Ok(code)
    }
}
