//! Types: their shapes, the inference of scalars, and the members that they have.

mod associated;
mod bounds;
mod generics;
pub mod impls;
pub mod infer;
pub mod members;
mod nominal;
mod shape;
mod spelling;
mod written;

pub use impls::Member;
pub use infer::{Class, Common};
pub use nominal::{Enum, Nominal, Origin};
pub use shape::{Kind, Pointer, RecordKind, Shape, arguments, parameters, path_arguments};
pub use spelling::holds_no_float;

use crate::front::model::Other;
use crate::ir::{Atom, Var};
use std::rc::Rc;

#[derive(Default)]
pub struct Shapes {
    pub members: impls::Members,
    /// The lengths of arrays that only a later use tells.
    open_lengths: Vec<(Var, Option<Atom>)>,
    /// The types whose fields are being read, and whether each has been met inside itself.
    open_types: Vec<(Rc<Other>, bool)>,
    type_depth: usize,
    associated: associated::Associated,
}
