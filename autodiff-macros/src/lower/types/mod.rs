//! Types: their shapes, the inference of scalars, and the members that they have.

pub mod bounds;
pub mod impls;
pub mod infer;
pub mod members;
mod shape;
mod spelling;

pub use impls::Member;
pub use infer::{Class, Common};
pub use shape::{Kind, RecordKind, Shape, Struct, arguments, parameters, path_arguments};

use crate::front::model::Other;
use crate::ir::{Atom, Var};
use std::rc::Rc;

#[derive(Default)]
pub struct Shapes {
    /// The lengths of arrays that only a later use tells.
    open_lengths: Vec<(Var, Option<Atom>)>,
    open_structs: Vec<Rc<Other>>,
    type_depth: usize,
}
