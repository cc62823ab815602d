//! Our values as Rust holds them, for foreign code and for the derivative's result.

use super::{Access, Foreign, Layout, Nature, Record, Seq, Value};
use crate::ir::{Atom, Comparison, Hole, Place, Role, Storage};
use crate::lower::opaque::Code;
use crate::lower::types::{Enum, Kind, Pointer, RecordKind, Shape};
use crate::lower::{Lowered, Lowerer, give_up, refuse, required};
use proc_macro2::TokenStream;
use quote::quote;
use std::iter::zip;
use std::rc::Rc;

impl Lowerer {
    /// An expression that builds the value as Rust would hold it. Statements that it needs run now.
    pub fn built(&mut self, value: Value, role: Role) -> Lowered<Code> {
        Ok(match self.settled(value) {
            Value::Record(record) if record.kind.is_recursive() && record.origin.is_none() => {
                return refuse("a value of a recursive type cannot leave the numeric core");
            }
            Value::Open(_) => {
                return give_up(
                    proc_macro2::Span::call_site(),
                    "the type of this value is not known",
                );
            }
            Value::Record(record) if record.kind.as_enum().is_some() => {
                self.built_enum(&record, role)?
            }
            Value::Record(record) => self.built_record(record, role)?,
            Value::Seq(seq) => self.built_seq(&seq, role)?,
            Value::Ref { mutable, to } => {
                let mutability = mutable.then(|| quote!(mut));
                self.place_code(*to, mutable, role)?
                    .map(|place| quote!((&#mutability #place)))
            }
            Value::Foreign(foreign) => self.usable(&foreign).map(|_| self.taking(&foreign))?,
            Value::Never => Code::plain(quote!(::core::unreachable!())),
            scalar => Code::value(self.scalar(scalar)?),
        })
    }

    fn built_record(&mut self, record: Record, role: Role) -> Lowered<Code> {
        let shape = self.shape_of(&Value::Record(record.clone()));
        let fields = self.each(record.fields, |this, field| this.built(field, role))?;
        let (parts, holes) = Code::gather(fields);
        let tokens = match (&record.kind, &parts[..]) {
            (RecordKind::Tuple, _) => Some(quote!((#(#parts,)*))),
            (RecordKind::Phantom, _) => Some(quote!(::core::marker::PhantomData)),
            (RecordKind::Range { inclusive: false }, [start, end]) => Some(quote!((#start..#end))),
            (RecordKind::Range { .. }, [start, end]) => Some(quote!((#start..=#end))),
            // A new one would not share what this one does, and the user's code can tell.
            (
                RecordKind::Pointer {
                    kind: Pointer::Rc | Pointer::Arc,
                    ..
                },
                _,
            ) if role == Role::Opaque => None,
            (RecordKind::Pointer { kind, is_slice }, [to]) => {
                kind.path().map(|path| match is_slice {
                    true => quote!(#path::<[_]>::from(#to)),
                    false => quote!(#path::new(#to)),
                })
            }
            (RecordKind::Struct(it), _) if it.is_model() => self.library_value(&shape, &parts),
            (RecordKind::Struct(it), _) => self.struct_value(it, &parts),
            _ => None,
        };
        let tokens = required(
            tokens,
            "a value of this type cannot be built where the derivative stands",
        )?;
        Ok(Code { tokens, holes })
    }

    fn built_enum(&mut self, record: &Record, role: Role) -> Lowered<Code> {
        let it = required(record.kind.as_enum(), "an enum was expected here")?;
        let paths = required(
            it.variant_paths(self.home),
            "this enum is private to another module",
        )?;
        let (mut arms, mut needs_statements) = (Vec::new(), false);
        for (position, (variant, path)) in zip(&*it.variants, paths).enumerate() {
            let is_it = self.is_variant(record, position)?;
            if is_it == Atom::FALSE {
                continue;
            }
            let fields = &record.fields[variant.fields.clone()];
            let (block, fields) =
                self.nested(|this| this.each(fields, |this, it| this.built(it.clone(), role)))?;
            let ((parts, holes), members) = (Code::gather(fields), &variant.members);
            let tokens = quote!((#path { #(#members: #parts),* }));
            needs_statements |= !block.is_empty();
            arms.push((is_it, block, Code { tokens, holes }));
        }
        let ty = self.enum_type(record).map(|ty| quote!(::<#ty>));
        if arms.len() > 1 && needs_statements {
            let name = self.fresh_name("variant");
            self.run(
                Code::plain(quote!(let mut #name = ::core::option::Option #ty::None;)),
                role,
            );
            for (is_it, block, code) in arms {
                self.when(is_it, |this| {
                    this.block.extend(block);
                    this.run(
                        code.map(|code| quote!(#name = ::core::option::Option::Some(#code);)),
                        role,
                    );
                    Ok(())
                })?;
            }
            return Ok(Code::plain(quote!(#name.unwrap())));
        }
        let mut arms = arms.into_iter().rev();
        let (_, block, last) = required(arms.next(), "this enum has no value")?;
        self.block.extend(block);
        let choose = |others: Code, (is_it, _, code): (Atom, _, Code)| {
            let then = Code::value(is_it).join(code, |test, code| quote!(if #test { #code }));
            then.join(others, |then, others| quote!((#then else { #others })))
        };
        Ok(arms
            .fold(last, choose)
            .map(|code| quote!(::core::convert::identity #ty(#code))))
    }

    /// rustc may have nothing else to tell it the type of a variant that is never built.
    fn enum_type(&mut self, record: &Record) -> Option<TokenStream> {
        let shape = self.shape_of(&Value::Record(record.clone()));
        let path = record.kind.as_enum()?.path(self.home)?;
        let arguments = shape.arguments().iter().map(|it| match it.foreign_type() {
            Some(ty) => quote!(#ty),
            None => self.form(it).unwrap_or(quote!(_)),
        });
        let arguments = Vec::from_iter(arguments);
        Some(quote!(#path<#(#arguments),*>))
    }

    /// Takes a foreign enum apart, which moves each of its fields to storage of ours.
    pub fn opened_enum(&mut self, foreign: &Foreign, it: &Rc<Enum>) -> Lowered<Value> {
        let paths = required(
            it.variant_paths(self.home),
            "this enum is private to another module",
        )?;
        let (kind, name) = (RecordKind::Enum(it.clone()), self.fresh_name("opened"));
        self.usable(foreign)?;
        // Each variant takes it from here in a branch of its own, which rustc cannot tell to be the only one.
        let whole = self
            .taking(foreign)
            .map(|code| quote!(let mut #name = ::core::option::Option::Some(#code);));
        self.run(whole, Role::Opaque);
        let numbers = (0..paths.len()).map(|at| Code::value(it.tag(at)));
        let (numbers, holes) = Code::gather(numbers.collect());
        let tokens = quote!(match &#name { #(::core::option::Option::Some(#paths { .. }) => #numbers,)* _ => ::core::unreachable!() });
        let tag = self.evaluate(Code { tokens, holes }, self.symbols.ty(it.tag(0)));
        let home = Value::Late(self.late(Shape::Record(kind.clone(), it.fields.clone())));
        for (position, (variant, path)) in zip(&*it.variants, paths).enumerate() {
            let is_it = self.out().compare(Comparison::Eq, tag, it.tag(position));
            self.when(is_it, |this| {
                let names = Vec::from_iter(variant.fields.clone().map(|_| this.fresh_name("field")));
                let members = &variant.members;
                let code = quote!(let #path { #(#members: #names),* } = #name.take().unwrap() else { ::core::unreachable!() };);
                this.run(Code::plain(code), Role::Plumbing);
                let fields = names.iter().map(|it| Value::Foreign(Foreign::named(it, Nature::Temporary)));
                this.assign(&home, Value::variant(it, position, fields.collect()))
            })?;
        }
        self.finished(home)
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
            Value::Slot(place) => {
                if let Storage::Native(native) = &mut self.symbols[place.mem].storage {
                    native.is_written |= written;
                }
                return Ok(local(place.clone(), usize::MAX));
            }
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
        if value.has_foreign_field() && !self.opaque.is_diverging {
            return refuse(
                "unmarked code is shown a struct with a field of a type outside the numeric core",
            );
        }
        if written && shape.has_reference() {
            return refuse("unmarked code may make this reference point elsewhere");
        }
        let is_slice = matches!(&value, Value::Seq(seq) if seq.kind == Kind::Slice);
        let mut code = self.built(value.clone(), role)?;
        if written
            && !matches!(
                shape,
                Shape::Seq(..) | Shape::Record(..) | Shape::Foreign(_) | Shape::Unknown
            )
        {
            return refuse("unmarked code may change one of several variables");
        }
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
