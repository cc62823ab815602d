//! What the calls take as a buffer, a communicator and a process.

use super::elements::Discrete;
use super::refuse;
use crate::lifted::number::{Engine, Real};
use crate::scalar::Float;
use mpi::topology::{AnyProcess, Communicator, Process};
use mpi::traits::AsCommunicator;
use std::ops::Deref;
use std::slice;

#[diagnostic::on_unimplemented(
    message = "a derivative cannot pass `{Self}` between ranks",
    note = "use a float, an integer or a list of those, or move the call to a function with `#[autodiff(passive)]` if its data are constants"
)]
pub trait Buffer {
    type Item;

    fn items(&self) -> &[Self::Item];
    fn items_mut(&mut self) -> &mut [Self::Item];
}

macro_rules! buffer {
    ([$($generics:tt)*] $buffer:ty, $item:ty, $items:path, $items_mut:path) => {
        #[diagnostic::do_not_recommend]
        impl<$($generics)*> Buffer for $buffer {
            type Item = $item;

            fn items(&self) -> &[$item] {
                $items(self)
            }
            fn items_mut(&mut self) -> &mut [$item] {
                $items_mut(self)
            }
        }
    };
}

buffer!([E: Engine, F: Float] Real<E, F>, Real<E, F>, slice::from_ref, slice::from_mut);
buffer!([T][T], T, AsRef::as_ref, AsMut::as_mut);
buffer!([T] Vec<T>, T, AsRef::as_ref, AsMut::as_mut);
buffer!([T, const N: usize] [T; N], T, AsRef::as_ref, AsMut::as_mut);

macro_rules! discrete {
    ($($ty:ty)*) => {$(
        impl Discrete for $ty {}
        buffer!([] $ty, $ty, slice::from_ref, slice::from_mut);
    )*};
}

discrete!(bool i8 i16 i32 i64 isize u8 u16 u32 u64 usize);

/// A communicator, behind any pointers. Inference picks `Depth`, which keeps the two `impl`s apart.
pub trait Ranks<Depth> {
    fn ranks(&self) -> AnyProcess<'_>;
}

impl<C: Communicator + ?Sized> Ranks<()> for C {
    fn ranks(&self) -> AnyProcess<'_> {
        if self.test_inter() {
            refuse("a derivative cannot use an intercommunicator: `merge` it first");
        }
        self.any_process()
    }
}

impl<Depth, P: Deref<Target: Ranks<Depth>>> Ranks<(Depth,)> for P {
    fn ranks(&self) -> AnyProcess<'_> {
        (**self).ranks()
    }
}

/// A receive from any process could take an adjoint that a quicker rank has sent.
#[diagnostic::on_unimplemented(
    message = "a derivative must know the rank at the other end of a message",
    note = "use `process_at_rank`"
)]
pub trait Named {
    fn process(&self) -> Process<'_>;
}

#[diagnostic::do_not_recommend]
impl Named for Process<'_> {
    fn process(&self) -> Process<'_> {
        Ranks::<()>::ranks(self.as_communicator());
        *self
    }
}

#[diagnostic::do_not_recommend]
impl<P: Named> Named for &P {
    fn process(&self) -> Process<'_> {
        (**self).process()
    }
}
