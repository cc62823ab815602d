//! Memories that lie in Rust's own values, such as the arguments.

use std::rc::Rc;

#[derive(Clone, PartialEq)]
pub struct Native {
    pub root: usize,
    pub path: Vec<Step>,
    /// Whether foreign code may change the lengths along the path.
    pub resizable: bool,
    /// Whether the caller relies on what it holds afterwards.
    pub observed: bool,
    /// Whether anything writes it, so that it must be reached by `&mut`.
    pub is_written: bool,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Step {
    Field(syn::Member),
    Index,
    /// Through a reference, an `Rc` or an `Arc`.
    Deref,
    /// Into a `Box`, which owns what it holds.
    Unbox,
    /// To a field that only a method can reach.
    Via(Rc<Accessor>),
    /// To a field of one variant of an enum. Under another variant its numbers are zero, and its lists empty.
    Payload(Rc<syn::Path>, syn::Member),
    /// To the position of an enum's variant among these. Of two, it is a `bool`.
    Tag(Rc<[syn::Path]>),
}

/// Two place expressions, in which `this` is the value that has the field.
#[derive(PartialEq, Eq, Hash)]
pub struct Accessor {
    pub shared: String,
    pub unique: String,
}

impl Native {
    pub fn new(root: usize, path: Vec<Step>) -> Native {
        Native {
            root,
            path,
            resizable: false,
            observed: true,
            is_written: false,
        }
    }

    /// Whether reaching it borrows more than the memory itself.
    pub fn borrows_its_owner(&self) -> bool {
        let borrows = |step: &Step| matches!(step, Step::Via(_) | Step::Payload(..) | Step::Tag(_));
        self.path.iter().any(borrows)
    }
}
