//! The limit on the order of derivatives, counted in types.
//!
//! Each level is a new instance of the twins. A function that calls its own derivative would have
//! rustc make them without end, and a constant condition would not stop it: only a type can.

use core::marker::PhantomData;

/// How many more levels of derivative an engine has room for.
pub trait Room {
    type Less: Room;

    /// Takes a derivative, which is not even compiled if there is no room.
    #[track_caller]
    fn nest<R>(derivative: impl FnOnce() -> R) -> R;
}

pub struct OneMore<R>(PhantomData<R>);
pub enum Full {}

pub type SixLevels = OneMore<OneMore<OneMore<OneMore<OneMore<OneMore<Full>>>>>>;

impl<L: Room> Room for OneMore<L> {
    type Less = L;

    #[inline(always)]
    fn nest<R>(derivative: impl FnOnce() -> R) -> R {
        derivative()
    }
}

impl Room for Full {
    type Less = Full;

    fn nest<R>(_: impl FnOnce() -> R) -> R {
        panic!("derivatives are nested more than 6 deep, which is the lifted engine's limit")
    }
}
