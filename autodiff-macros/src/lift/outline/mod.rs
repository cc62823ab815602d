//! Outlines: what each name in some items stands for, without the items' bodies.
//!
//! A macro sees only its own item, but the twin of that item must spell the twins of the types and
//! traits around it. So the unit and its source file are outlined alike, and names are resolved
//! through both. A name that cannot be resolved is left to rustc, by slower and narrower means.
//!
//! Outlines hold text and no tokens, so that those of files can be kept between macro calls.

mod build;
mod files;
mod macros;
mod read;
mod resolve;
mod scope;

pub use read::{derives, is_marked};
pub use resolve::{Found, Namespace, Resolved};
pub use scope::Scope;

use quote::ToTokens;
use std::collections::{HashMap, HashSet};
use std::rc::Rc;

#[derive(Default)]
pub struct Outline {
    /// The first is the root.
    pub modules: Vec<Module>,
    /// The fields of marked types by name, or by index if they have none.
    pub fields: HashMap<String, Vec<Typed>>,
    /// The methods of marked `impl` blocks and traits.
    pub methods: HashMap<String, Vec<Rc<Function>>>,
    /// The constants of traits and inherent `impl` blocks.
    pub constants: HashMap<String, Vec<Rc<Typed>>>,
    /// The source text of `macro_rules!` definitions.
    pub macros: HashMap<String, Vec<String>>,
    /// The line of the first definition of each of them.
    macro_lines: HashMap<String, usize>,
    /// The methods of unmarked inherent `impl` blocks, by the name of their type.
    pub unmarked_methods: HashMap<String, Vec<UnmarkedMethod>>,
    /// For each `fn name`, `struct Name` and so on, the modules of its definitions in order.
    pub places: HashMap<String, Vec<usize>>,
    /// How many macro calls are being expanded, while it is built.
    expansions: usize,
}

#[derive(Default)]
pub struct Module {
    /// Absent for a function's body and for the root, which see the names around them.
    pub name: Option<String>,
    pub parent: Option<usize>,
    pub types: HashMap<String, Definition>,
    pub values: HashMap<String, Definition>,
    pub imports: HashMap<String, Import>,
    pub globs: Vec<Import>,
    /// The rules of each macro that it defines once, and before any call that makes items.
    pub macros: HashMap<String, Option<String>>,
    /// The names of the items that are not `pub` in any way.
    pub private: HashSet<String>,
}

#[derive(Clone)]
pub struct Import {
    pub path: Vec<String>,
    /// Whether it imports the twin too.
    pub marked: bool,
    pub private: bool,
    /// Whether `#[autodiff(passive)]` says that what it imports has no twin.
    pub passive: bool,
}

#[derive(Clone)]
pub enum Definition {
    Data(Rc<Data>),
    Alias(Rc<Alias>),
    Trait {
        marked: bool,
        generics: Generics,
        /// Whether `dyn` of it is certainly a type.
        makes_objects: bool,
        /// Whether it has no members, as a name for a list of bounds has none.
        is_marker: bool,
        /// A trait that a macro makes stays as it is written, without the hooks for its objects.
        has_hooks: bool,
    },
    /// A marked trait that needs no twin.
    NeutralTrait,
    Module(usize),
    /// `mod name;`.
    File(String),
    Function(Rc<Function>),
    /// A constant or a static.
    Constant(Rc<Typed>),
    /// Defined more than once under different `cfg`s, or at a `#[path]`.
    Conflicting,
}

/// A struct or an enum.
pub struct Data {
    pub marked: bool,
    pub generics: Generics,
    pub variants: Vec<String>,
    pub has_fields: bool,
    /// Whether it is a struct that borrows, and can be copied back to a `&mut` all the same.
    pub restores: bool,
    /// As (variant, field); a struct's variant is empty.
    pub passive_fields: Vec<(String, String)>,
    pub derives: Vec<String>,
    /// The names in its fields' types, as [`Typed`] has them.
    pub field_types: Vec<String>,
    /// The text of the types of its generic fields, other than passive ones.
    pub generic_fields: Vec<String>,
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
        let ty = ty
            .parse()
            .ok()
            .filter(|_| arguments.len() == self.params.len())?;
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
    /// Which parameters are a `&`.
    pub shared_params: Vec<bool>,
    pub receiver: Option<Receiver>,
    /// The name of the type whose `impl` holds it, if it is a method of one.
    pub owner: Option<String>,
    pub diverges: bool,
    /// Whether a reference that it is given may outlive the call.
    pub keeps_references: bool,
    pub result: Typed,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Receiver {
    Value,
    Shared,
    Unique,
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

pub struct UnmarkedMethod {
    pub module: usize,
    pub name: String,
    /// Its visibility and signature, unless the `impl` is generic or conditional.
    pub header: Option<String>,
}
