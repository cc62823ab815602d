//! Memories that lie in Rust's own values, such as the arguments.

#[derive(Clone, PartialEq)]
pub struct Native {
    pub root: usize,
    pub path: Vec<Step>,
    /// Whether foreign code may change the lengths along the path.
    pub resizable: bool,
    /// Whether the caller relies on what it holds afterwards.
    pub observed: bool,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Step {
    Field(syn::Member),
    Index,
    Deref,
}
