//! What a level must know of a call that passes numbers between MPI's ranks.

/// A linear map from the numbers that the ranks give to those that they get.
pub trait Transfer {
    fn carry(&self, given: Vec<f64>, stamp: Stamp) -> Vec<f64>;

    /// The way back for adjoints, if any rank will wait for this one to take it.
    ///
    /// It borrows no communicator, since the function may free its own before the reverse sweep.
    fn transposed(&self, varying: Varying) -> Option<Box<dyn Transfer>>;
}

/// Whether any of the numbers that this rank gave, and of those that it got, vary at some level.
#[derive(Clone, Copy)]
pub struct Varying {
    pub given: bool,
    pub got: bool,
}

/// A hash of the levels that a message has passed through. It is the message's last number, and
/// tells the receiver that the sender runs the same kind of derivative.
#[derive(Clone, Copy)]
pub struct Stamp(pub u32);

impl Stamp {
    pub const FIRST: Stamp = Stamp(0x9E37_79B9);

    pub fn and(self, level: Packing) -> Stamp {
        let code = match level {
            Packing::Values => 0,
            Packing::Adjoints => 1,
            Packing::Tangents { width } => 1 + width as u32,
        };
        Stamp(self.0.wrapping_mul(1021).wrapping_add(code))
    }
}

/// What one level puts in a message.
pub enum Packing {
    Values,
    Adjoints,
    Tangents { width: usize },
}
