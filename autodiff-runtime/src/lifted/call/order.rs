//! Tells which side of `place += value` rustc evaluates first: the value only if both are numbers.

use crate::lifted::number::{Engine, Real};
use crate::scalar::Float;
use core::marker::PhantomData;

/// A type whose operators are built in, or are so in the original.
pub trait BuiltIn {}

impl<E: Engine, F: Float> BuiltIn for Real<E, F> {}

macro_rules! built_in {
    ($($number:ty)*) => { $(impl BuiltIn for $number {})* };
}

built_in!(f32 f64 i8 i16 i32 i64 i128 isize u8 u16 u32 u64 u128 usize);

pub struct OperandTypes<Place, Value>(PhantomData<(Place, Value)>);

impl<Place, Value> Default for OperandTypes<Place, Value> {
    #[inline(always)]
    fn default() -> Self {
        OperandTypes(PhantomData)
    }
}

pub fn operand_types<Place, Value>(_: &Place, _: &Value) -> OperandTypes<Place, Value> {
    OperandTypes::default()
}

impl<Place: BuiltIn, Value: BuiltIn> OperandTypes<Place, Value> {
    #[inline(always)]
    pub fn evaluates_value_first(self) -> bool {
        true
    }
}

pub trait Overloaded: Sized {
    #[inline(always)]
    fn evaluates_value_first(self) -> bool {
        false
    }
}

impl<Place, Value> Overloaded for OperandTypes<Place, Value> {}

/// Stands for an assignment with its place first, which could not be spelt for floats too.
#[cold]
#[track_caller]
pub fn unknown_order() {
    panic!(
        "both sides of this assignment call methods of one value, and a derivative cannot keep their \
         order: compute the right side in a `let` first"
    );
}
