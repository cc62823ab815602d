//! The calls of the `mpi` crate that a derivative takes. A method's receiver comes first.

use super::elements::Element;
use super::operands::{Buffer, Named, Ranks};
use super::refuse;
use super::transfers::Peer;
use mpi::collective::SystemOperation;
use mpi::topology::Communicator;
use mpi::traits::{AsCommunicator, Datatype};
use mpi::{Count, Rank, Tag};
use std::borrow::Borrow;
use std::marker::PhantomData;

/// What `mpi`'s own status would say if the message had no derivatives.
#[derive(Clone, Copy, Debug)]
pub struct Status {
    message: mpi::point_to_point::Status,
    count: Count,
}

impl Status {
    pub fn source_rank(&self) -> Rank {
        self.message.source_rank()
    }

    pub fn tag(&self) -> Tag {
        self.message.tag()
    }

    pub fn count(&self, _: impl Datatype) -> Count {
        self.count
    }
}

/// The calls in engine `E`.
pub struct Calls<E>(PhantomData<E>);

/// The collectives. A reduction gives its result to every rank, and only the root keeps it.
impl<E> Calls<E> {
    pub fn all_reduce_into<T: Element<E>, Depth>(
        communicator: &(impl Ranks<Depth> + ?Sized),
        given: &(impl Buffer<Item = T> + ?Sized),
        into: &mut (impl Buffer<Item = T> + ?Sized),
        operation: impl Borrow<SystemOperation>,
    ) {
        let got = T::all_reduce(communicator.ranks(), given.items(), *operation.borrow());
        fill(into.items_mut(), &got);
    }

    pub fn reduce_into<T: Element<E>>(
        root: &impl Named,
        given: &(impl Buffer<Item = T> + ?Sized),
        operation: impl Borrow<SystemOperation>,
    ) {
        let root = root.process();
        let ranks = root.as_communicator().any_process();
        T::all_reduce(ranks, given.items(), *operation.borrow());
    }

    pub fn reduce_into_root<T: Element<E>>(
        root: &impl Named,
        given: &(impl Buffer<Item = T> + ?Sized),
        into: &mut (impl Buffer<Item = T> + ?Sized),
        operation: impl Borrow<SystemOperation>,
    ) {
        Self::all_reduce_into::<T, ()>(root.process().as_communicator(), given, into, operation);
    }

    pub fn all_gather_into<T: Element<E>, Depth>(
        communicator: &(impl Ranks<Depth> + ?Sized),
        given: &(impl Buffer<Item = T> + ?Sized),
        into: &mut (impl Buffer<Item = T> + ?Sized),
    ) {
        let got = T::all_gather(communicator.ranks(), given.items());
        fill(into.items_mut(), &got);
    }

    pub fn broadcast_into<T: Element<E>>(
        root: &impl Named,
        buffer: &mut (impl Buffer<Item = T> + ?Sized),
    ) {
        T::broadcast(root.process(), buffer.items_mut());
    }
}

/// Messages between two ranks. A `PhantomData` stands for the call's turbofish.
impl<E> Calls<E> {
    pub fn send<T: Element<E>>(to: &impl Named, given: &(impl Buffer<Item = T> + ?Sized)) {
        Self::send_with_tag(to, given, Tag::default());
    }

    pub fn send_with_tag<T: Element<E>>(
        to: &impl Named,
        given: &(impl Buffer<Item = T> + ?Sized),
        tag: Tag,
    ) {
        T::exchange(given.items(), Some(peer(to, tag)), None);
    }

    pub fn receive_vec<T: Element<E>>(from: &impl Named, _: PhantomData<T>) -> (Vec<T>, Status) {
        Self::exchange(&[], None, peer(from, None))
    }

    pub fn receive_vec_with_tag<T: Element<E>>(
        from: &impl Named,
        tag: Tag,
        _: PhantomData<T>,
    ) -> (Vec<T>, Status) {
        Self::exchange(&[], None, peer(from, tag))
    }

    pub fn receive<T: Element<E>>(from: &impl Named, ty: PhantomData<T>) -> (T, Status) {
        single(Self::receive_vec(from, ty))
    }

    pub fn receive_with_tag<T: Element<E>>(
        from: &impl Named,
        tag: Tag,
        ty: PhantomData<T>,
    ) -> (T, Status) {
        single(Self::receive_vec_with_tag(from, tag, ty))
    }

    pub fn receive_into<T: Element<E>>(
        from: &impl Named,
        into: &mut (impl Buffer<Item = T> + ?Sized),
    ) -> Status {
        stored(into, Self::receive_vec(from, PhantomData))
    }

    pub fn receive_into_with_tag<T: Element<E>>(
        from: &impl Named,
        into: &mut (impl Buffer<Item = T> + ?Sized),
        tag: Tag,
    ) -> Status {
        stored(into, Self::receive_vec_with_tag(from, tag, PhantomData))
    }

    pub fn send_receive<T: Element<E>>(
        given: &T,
        to: &impl Named,
        from: &impl Named,
    ) -> (T, Status) {
        let (to, from) = (peer(to, None), peer(from, None));
        single(Self::exchange(&[*given], Some(to), from))
    }

    pub fn send_receive_into<T: Element<E>>(
        given: &(impl Buffer<Item = T> + ?Sized),
        to: &impl Named,
        into: &mut (impl Buffer<Item = T> + ?Sized),
        from: &impl Named,
    ) -> Status {
        let (to, from) = (peer(to, None), peer(from, None));
        stored(into, Self::exchange(given.items(), Some(to), from))
    }

    pub fn send_receive_into_with_tags<T: Element<E>>(
        given: &(impl Buffer<Item = T> + ?Sized),
        to: &impl Named,
        sent_tag: Tag,
        into: &mut (impl Buffer<Item = T> + ?Sized),
        from: &impl Named,
        received_tag: Tag,
    ) -> Status {
        let (to, from) = (peer(to, sent_tag), peer(from, received_tag));
        stored(into, Self::exchange(given.items(), Some(to), from))
    }

    pub fn send_receive_replace_into<T: Element<E>>(
        buffer: &mut (impl Buffer<Item = T> + ?Sized),
        to: &impl Named,
        from: &impl Named,
    ) -> Status {
        Self::send_receive_into(&buffer.items().to_vec(), to, buffer, from)
    }

    fn exchange<T: Element<E>>(given: &[T], to: Option<Peer>, from: Peer) -> (Vec<T>, Status) {
        let (got, message) = T::exchange(given, to, Some(from)).expect("it has a source");
        let count = got.len() as Count;
        (got, Status { message, count })
    }
}

fn peer(process: &impl Named, tag: impl Into<Option<Tag>>) -> Peer<'_> {
    Peer {
        process: process.process(),
        tag: tag.into(),
    }
}

/// As in MPI, the rest of a longer buffer stays as it is.
fn fill<T: Copy>(buffer: &mut [T], got: &[T]) {
    let (room, count) = (buffer.len(), got.len());
    if count > room {
        refuse(format_args!(
            "a message of {count} numbers does not fit its buffer of {room}"
        ));
    }
    buffer[..count].copy_from_slice(got);
}

fn stored<T: Copy>(
    into: &mut (impl Buffer<Item = T> + ?Sized),
    (got, status): (Vec<T>, Status),
) -> Status {
    fill(into.items_mut(), &got);
    status
}

fn single<T: Copy>((got, status): (Vec<T>, Status)) -> (T, Status) {
    match got[..] {
        [only] => (only, status),
        _ => refuse(format_args!(
            "a message of {} numbers came where one was expected",
            got.len()
        )),
    }
}
