//! Foreign values in storage of ours, such as the `String` of an `Err`, or a name in a vector of structs.
//!
//! Each lies in a Rust variable that is declared beside our own memories.

use super::{Access, Foreign, Layout, Nature, Value};
use crate::ir::{Atom, Role};
use crate::lower::opaque::Code;
use crate::lower::types::{Shape, holds_no_float};
use crate::lower::{Lowered, Lowerer};
use crate::syntax::runtime;
use proc_macro2::Ident;
use quote::{format_ident, quote};
use std::rc::Rc;
use syn::Type;

impl Foreign {
    /// What is in the runtime's `Held` that the code names.
    fn held_in(holder: Code, ty: Rc<Type>, access: Access) -> Foreign {
        let mut foreign = Foreign::new(holder.map(|it| quote!((*#it))), Nature::Held(access));
        foreign.ty = Some(ty);
        foreign
    }

    /// The `Held` itself.
    fn holder(&self) -> Code {
        self.code
            .clone()
            .map(|place| match place.into_iter().next() {
                Some(proc_macro2::TokenTree::Group(it)) => {
                    it.stream().into_iter().skip(1).collect()
                }
                _ => quote!(),
            })
    }

    /// Whether it is a `String` or a `&str`, of which a tangent has a clone.
    pub fn is_text(&self) -> bool {
        let text = self
            .ty
            .as_ref()
            .map(crate::syntax::text)
            .unwrap_or_default();
        text == "String" || text.starts_with('&') && text.ends_with("str")
    }

    /// Whether it is a boxed error. Whatever numbers that has are sealed in it.
    pub fn is_error(&self) -> bool {
        self.ty.as_deref().is_some_and(is_error)
    }

    pub fn cloned(&self) -> Foreign {
        let code = self
            .code
            .clone()
            .map(|it| quote!(::core::clone::Clone::clone(&#it)));
        Foreign {
            ty: self.ty.clone(),
            ..Foreign::new(code, Nature::Temporary)
        }
    }

    /// Whether it is seen to be `Copy`.
    pub fn is_copy(&self) -> bool {
        self.ty.as_deref().is_some_and(is_copy)
    }
}

fn is_error(ty: &Type) -> bool {
    let mentions = |word| crate::front::check::mentions(ty, word);
    mentions("Error") && (mentions("dyn") || mentions("anyhow"))
}

pub fn is_copy(ty: &Type) -> bool {
    match ty {
        Type::Reference(it) => it.mutability.is_none(),
        Type::Path(it) => ["char", "u128", "i128"]
            .iter()
            .any(|name| it.path.is_ident(name)),
        _ => matches!(ty, Type::FnPtr(_)),
    }
}

impl Lowerer {
    fn declare_holder(&mut self, kind: &str, ty: &Type) -> Ident {
        let (private, kind, name) = (
            runtime::private(),
            format_ident!("{kind}"),
            self.fresh_name("held"),
        );
        let code = quote!(let mut #name = #private::compiled::#kind::<#ty>::empty(););
        self.run(Code::plain(code), Role::Plumbing);
        name
    }

    pub fn held_variable(&mut self, ty: Rc<Type>) -> Value {
        let name = self.declare_holder("Held", &ty);
        Value::Foreign(Foreign::held_in(
            Code::plain(quote!(#name)),
            ty,
            Access::Mutable,
        ))
    }

    /// An element that is removed is not dropped until later, which nothing must notice.
    pub fn held_list(&mut self, shape: &Shape) -> Option<Layout> {
        let ty = shape.foreign_type()?;
        (is_copy(&ty) || holds_no_float(self.home, &ty) || is_error(&ty)).then_some(())?;
        let name = self.declare_holder("HeldList", &ty);
        Some(Layout::Held(name, shape.clone().into()))
    }

    pub fn held_element(&self, list: &Ident, shape: &Shape, index: Atom, access: Access) -> Value {
        let holder = Code::value(index).map(|index| quote!(#list[#index]));
        let held = |ty| Value::Foreign(Foreign::held_in(holder, ty, access));
        shape.foreign_type().map_or(Value::Never, held)
    }

    pub fn put(&mut self, home: &Foreign, value: Value) -> Lowered<()> {
        let value = self.read(value)?;
        // What is foreign already has no derivative to lose.
        let role = if value.is_foreign() {
            Role::Plumbing
        } else {
            Role::Opaque
        };
        let code = self.built(value, role)?;
        let code = match home.nature {
            Nature::Held(_) => home
                .holder()
                .join(code, |holder, value| quote!(#holder.put(#value);)),
            _ => home
                .code
                .clone()
                .join(code, |place, value| quote!(#place = #value;)),
        };
        self.run(code, role);
        Ok(())
    }

    /// The code that moves or copies the value out of where it is.
    pub fn taking(&self, foreign: &Foreign) -> Code {
        let private = runtime::private();
        match foreign.nature {
            Nature::Held(_) if !foreign.is_copy() => foreign
                .holder()
                .map(|it| quote!({ use #private::compiled::Moves as _; #it.moved() })),
            _ => foreign.code.clone(),
        }
    }
}
