//! What twins run on. A twin is a copy of a marked item in which floats carry derivatives.

#[cfg(feature = "std")]
pub(crate) mod adjoint;
pub(crate) mod call;
mod comparisons;
pub(crate) mod detach;
pub(crate) mod entry;
pub(crate) mod number;
pub(crate) mod observer;
pub(crate) mod value;

/// This module's share of `__private`.
pub mod exports {
    pub use super::call::{
        CastSource, Compared, Constants, Fieldless, Lower, Marked, Owning, Raise, Read, Receivers,
        ToPlain, ToTwin, Unmarked, hand, hand_active, type_of,
    };
    pub use super::call::{
        Described, Offered, Operands, Target, ThisMethodNeedsAutodiffOnItsImpl, aligned,
        by_address, cast, certain_downcast, check_downcast, check_same, converted, if_address,
        is_not_hidden, operand_types, operators, out_of_line, reinterpreted, reinterpreted_part,
        unknown_order,
    };
    pub use super::entry::*;
    pub use super::number::*;
    pub use super::observer::{enter, reach};
    pub use super::value::drops::{StandIns, standing_in};
    pub use super::value::opaque::*;
    pub use super::value::{
        Arena, At, Bare, Convert, Element, Generic, In, Inert, Lifted, Map, Mismatch, Native,
        Number, Shape, World, check_gradient_shape, check_shape, combining, copying, values,
    };
    #[cfg(feature = "std")]
    pub use super::{
        adjoint::{Inputs, Outputs, check_seed},
        value::{Static, object, promoted},
    };
    #[cfg(feature = "std")]
    pub use crate::__object_form as object_form;
    pub use crate::{__mpi_call as mpi_call, __promoted as promoted, __with_std as with_std};
    pub use core::marker::PhantomData;
    #[cfg(feature = "std")]
    pub use std::boxed::Box;

    /// The traits whose items stand in where an inherent one does not apply. Each twin imports them.
    pub mod fallbacks {
        #[cfg(feature = "_integrations")]
        pub use crate::integrations::exports::NoRule as _;
        pub use crate::lifted::call::{
            AsItIs as _, Carrier as _, Innermost as _, NotANumber as _, NotLent as _,
            Overloaded as _, Reborrowed as _, Sift as _, Unfitted as _,
        };
        #[cfg(feature = "rayon")]
        pub use crate::parallel::exports::{NotIndexed as _, NotParallel as _};
    }
}

/// Keeps the items only if this crate has its `std` feature, which generated code cannot test.
#[cfg(feature = "std")]
#[doc(hidden)]
#[macro_export]
macro_rules! __with_std {
    ($($items:tt)*) => { $($items)* };
}

#[cfg(not(feature = "std"))]
#[doc(hidden)]
#[macro_export]
macro_rules! __with_std {
    ($($items:tt)*) => {};
}

/// What stands for the `mpi` crate's call of this name.
#[cfg(feature = "mpi")]
#[doc(hidden)]
#[macro_export]
macro_rules! __mpi_call {
    ($engine:ty, $name:ident) => {
        $crate::__private::MpiCalls::<$engine>::$name
    };
}

#[cfg(not(feature = "mpi"))]
#[doc(hidden)]
#[macro_export]
macro_rules! __mpi_call {
    ($engine:ty, $name:ident) => {
        ::core::compile_error!(
            "a derivative that calls MPI needs the feature `mpi` of autodiff-runtime"
        )
    };
}

/// `&$constant` in a twin. Without `std` it is an ordinary temporary.
#[cfg(feature = "std")]
#[doc(hidden)]
#[macro_export]
macro_rules! __promoted {
    ($constant:expr) => {
        $crate::__private::promoted(|| $constant)
    };
}

#[cfg(not(feature = "std"))]
#[doc(hidden)]
#[macro_export]
macro_rules! __promoted {
    ($constant:expr) => {
        &$constant
    };
}
