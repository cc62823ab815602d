//! What a twin needs to know of the definitions that its code names.
//!
//! A name that cannot be resolved is left to rustc, by slower and narrower means. These summaries
//! hold text and no tokens, so that they can be kept between macro calls.

mod read;
mod resolve;
mod scope;

pub use crate::names::Namespace;
pub use read::{
    borrows_directly, derives_error, has_only_dispatchable_methods, is_dispatchable, is_marked,
};
pub use resolve::{Found, Resolved};
pub use scope::{Scope, has_function_named};

use crate::lift::passing::Passing;
use quote::ToTokens;
use std::rc::Rc;

#[derive(Clone)]
pub enum Definition {
    Data(Rc<Data>),
    Alias(Rc<Alias>),
    Trait(Trait),
    /// A marked trait that needs no twin.
    NeutralTrait,
    Function(Rc<Function>),
    /// A constant or a static.
    Constant(Rc<Typed>),
}

/// A struct or an enum.
#[derive(Default)]
pub struct Data {
    pub marked: bool,
    pub generics: Generics,
    pub variants: Vec<String>,
    /// The fields of all its variants, by name or by index.
    pub fields: Vec<(String, Rc<Typed>)>,
    /// Whether it is a struct that borrows, and can be copied back to a `&mut` all the same.
    pub restores: bool,
    /// As (variant, field); a struct's variant is empty.
    pub passive_fields: Vec<(String, String)>,
    pub derives_copy: bool,
    /// The text of the types of its generic fields, other than passive ones.
    pub generic_fields: Vec<String>,
}

#[derive(Clone)]
pub struct Trait {
    pub marked: bool,
    pub generics: Generics,
    /// Whether `dyn` of it is certainly a type.
    pub makes_objects: bool,
    /// Whether it has no members, as a name for a list of bounds has none.
    pub is_marker: bool,
    /// A trait that a macro makes stays as it is written, without the hooks for its objects.
    pub has_hooks: bool,
}

pub struct Alias {
    pub marked: bool,
    pub generics: Generics,
    pub target: String,
}

#[derive(Clone, Default)]
pub struct Generics {
    pub lifetimes: usize,
    /// Each parameter's name, with its type if it is a constant.
    pub params: Vec<(String, Option<String>)>,
}

impl Generics {
    /// A type from the item's definition, with the arguments of `path` for the item's parameters.
    pub fn substitute(&self, ty: &str, path: &syn::Path) -> Option<syn::Type> {
        let mut arguments = match &path.segments.last()?.arguments {
            syn::PathArguments::AngleBracketed(list) => Vec::from_iter(&list.args),
            _ => Vec::new(),
        };
        arguments.retain(|it| !matches!(it, syn::GenericArgument::Lifetime(_)));
        let argument = |word: &str| {
            let index = self.params.iter().position(|(param, _)| param == word)?;
            Some(arguments[index].to_token_stream())
        };
        let is_complete = arguments.len() == self.params.len();
        let ty = ty.parse().ok().filter(|_| is_complete)?;
        syn::parse2(crate::syntax::replace_words(ty, &argument)).ok()
    }
}

#[derive(Clone)]
pub struct Function {
    pub marked: bool,
    pub generic: bool,
    /// Whether its signature spells `f64` or `f32`.
    pub names_floats: bool,
    pub passive_params: Vec<bool>,
    /// How it takes each parameter, `self` included.
    pub passing: Vec<Passing>,
    pub receiver: Option<Passing>,
    /// The name of the type whose `impl` holds it, if it is a method of one.
    pub owner: Option<String>,
    pub diverges: bool,
    /// Whether a reference that it is given may outlive the call.
    pub keeps_references: bool,
    pub result: Typed,
}

/// What matters of a field's, a constant's or a result's type.
#[derive(Clone, Default)]
pub struct Typed {
    pub passive: bool,
    pub has_floats: bool,
    /// The names in it that are neither primitive nor generic parameters.
    pub names: Vec<String>,
    /// Whether it names `Self` or a generic parameter.
    pub generic: bool,
    /// Whether it holds references or function pointers.
    pub borrows: bool,
    /// Whether it is just `f32` or `f64`.
    pub is_float: bool,
    /// Whether it is a reference itself.
    pub is_reference: bool,
    /// Whether it has a reference anywhere but at its top.
    pub nests_references: bool,
    /// Whether it names `fn` or `dyn`.
    pub holds_code: bool,
    /// Whether it is that of a `static mut` or a foreign static, of which a copy would go stale.
    pub changes: bool,
    /// Whether it is that of a marked constant that has a twin.
    pub has_twin: bool,
    /// For a constant of a named type, the name of the type whose `impl` holds it, if any, and its value.
    pub definition: Option<(String, String)>,
}

impl Typed {
    /// Whether a result of this type certainly holds no reference.
    pub fn outlives_arguments(&self) -> bool {
        let is_owner = |name: &String| matches!(name.as_str(), "Vec" | "Option" | "String");
        !self.borrows && !self.generic && self.names.iter().all(is_owner)
    }

    pub fn is_inert(&self) -> bool {
        !self.has_floats && !self.generic && self.names.is_empty()
    }
}
