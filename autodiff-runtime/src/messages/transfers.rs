//! The ways in which floats pass between ranks, each with its transpose.

use super::{Repeated, refuse};
use crate::lifted::number::transfer::{Stamp, Transfer, Varying};
use mpi::collective::SystemOperation;
use mpi::point_to_point::Status;
use mpi::topology::{AnyProcess, CommunicatorRelation, Process, SimpleCommunicator};
use mpi::traits::{
    AsCommunicator, Communicator, CommunicatorCollectives, Destination, Equivalence, Group, Root,
    Source,
};
use mpi::{Rank, Tag};
use std::cell::{Cell, RefCell};
use std::rc::{Rc, Weak};

impl Stamp {
    fn put_on(self, mut floats: Vec<f64>) -> Vec<f64> {
        Repeated::refuse_messages();
        floats.push(self.0.into());
        floats
    }

    /// `floats` is the sum of the messages of this many `senders`.
    fn take_off(self, mut floats: Vec<f64>, senders: Rank) -> Vec<f64> {
        if floats.pop() != Some(f64::from(self.0) * f64::from(senders)) {
            refuse(
                "a call of MPI inside a derivative has met one that is not in the same kind of \
                 derivative: all ranks must use the same mode and width",
            );
        }
        floats
    }
}

/// Each rank gets the sum of what all give.
pub(super) struct Sum<'a>(pub AnyProcess<'a>);

impl Transfer for Sum<'_> {
    fn carry(&self, given: Vec<f64>, stamp: Stamp) -> Vec<f64> {
        let sums = all_reduce(self.0, &stamp.put_on(given), SystemOperation::sum());
        stamp.take_off(sums, self.0.size())
    }

    fn transposed(&self, varying: Varying) -> Option<Box<dyn Transfer>> {
        varying.got.then(|| KeptSum::among(self.0))
    }
}

pub(super) fn all_reduce<T: Equivalence + Clone>(
    ranks: AnyProcess,
    given: &[T],
    operation: SystemOperation,
) -> Vec<T> {
    let mut got = given.to_vec();
    ranks.all_reduce_into(given, &mut got[..], operation);
    got
}

/// A [`Sum`] on a communicator of its own.
#[derive(Clone)]
struct KeptSum(Rc<SimpleCommunicator>);

impl KeptSum {
    /// All of the ranks call it together. They share one duplicate while a tape needs it.
    fn among(ranks: AnyProcess) -> Box<dyn Transfer> {
        thread_local!(static KEPT: RefCell<Vec<Weak<SimpleCommunicator>>> = RefCell::default());
        let world = SimpleCommunicator::world();
        if ranks.compare(&world) == CommunicatorRelation::Identical {
            return Box::new(KeptSum(Rc::new(world)));
        }
        KEPT.with_borrow_mut(|kept| {
            kept.retain(|it| it.strong_count() > 0);
            let mut known = kept.iter().filter_map(Weak::upgrade);
            let found = known.find(|it| ranks.compare(&**it) == CommunicatorRelation::Congruent);
            Box::new(KeptSum(found.unwrap_or_else(|| {
                let duplicate = Rc::new(ranks.duplicate());
                kept.push(Rc::downgrade(&duplicate));
                duplicate
            })))
        })
    }
}

impl Transfer for KeptSum {
    fn carry(&self, given: Vec<f64>, stamp: Stamp) -> Vec<f64> {
        Sum(self.0.any_process()).carry(given, stamp)
    }

    fn transposed(&self, varying: Varying) -> Option<Box<dyn Transfer>> {
        varying.got.then(|| Box::new(self.clone()) as _)
    }
}

/// Each rank gets what the root gives. The others give as many constants.
pub(super) struct Broadcast<'a>(pub Process<'a>);

impl Transfer for Broadcast<'_> {
    fn carry(&self, given: Vec<f64>, stamp: Stamp) -> Vec<f64> {
        let mut floats = stamp.put_on(given);
        if !self.0.is_self() {
            floats.fill(0.0);
        }
        self.0.broadcast_into(&mut floats[..]);
        stamp.take_off(floats, 1)
    }

    fn transposed(&self, varying: Varying) -> Option<Box<dyn Transfer>> {
        Sum(self.0.as_communicator().any_process()).transposed(varying)
    }
}

/// One end of a message. Without a tag, one is sent with the default and any is received.
#[derive(Clone, Copy)]
pub struct Peer<'a> {
    pub process: Process<'a>,
    pub tag: Option<Tag>,
}

/// Sends and receives at once, so that a ring of ranks cannot block.
pub(super) fn exchange<T: Equivalence>(
    given: &[T],
    to: Option<Peer>,
    from: Option<Peer>,
) -> Option<(Vec<T>, Status)> {
    mpi::request::scope(|scope| {
        let sending = to.map(|Peer { process, tag }| {
            process.immediate_send_with_tag(scope, given, tag.unwrap_or_default())
        });
        let received = from.map(|Peer { process, tag }| match tag {
            Some(tag) => process.receive_vec_with_tag(tag),
            None => process.receive_vec(),
        });
        if let Some(request) = sending {
            request.wait_without_status();
        }
        received
    })
}

/// This rank gives to one peer, and gets from another.
pub(super) struct Exchange<'a> {
    to: Option<Peer<'a>>,
    from: Option<Peer<'a>>,
    /// That of the message that came.
    pub status: Cell<Option<Status>>,
}

impl<'a> Exchange<'a> {
    pub fn new(to: Option<Peer<'a>>, from: Option<Peer<'a>>) -> Self {
        let status = Cell::new(None);
        Exchange { to, from, status }
    }
}

impl Transfer for Exchange<'_> {
    fn carry(&self, given: Vec<f64>, stamp: Stamp) -> Vec<f64> {
        let received = exchange(&stamp.put_on(given), self.to, self.from);
        received.map_or_else(Vec::new, |(floats, status)| {
            self.status.set(Some(status));
            stamp.take_off(floats, 1)
        })
    }

    fn transposed(&self, varying: Varying) -> Option<Box<dyn Transfer>> {
        let in_world = |process: Process, tag| {
            let (own, world) = (process.as_communicator(), SimpleCommunicator::world());
            let rank = own.group().translate_rank(process.rank(), &world.group());
            let outside = || refuse("a derivative cannot reach a process outside its world");
            (rank.unwrap_or_else(outside), tag)
        };
        let to = self.to.filter(|_| varying.given);
        let from = self.from.filter(|_| varying.got).zip(self.status.get());
        let forward = KeptExchange {
            to: to.map(|it| in_world(it.process, it.tag.unwrap_or_default())),
            from: from.map(|(it, status)| in_world(it.process, status.tag())),
        };
        forward.transposed(varying)
    }
}

/// An [`Exchange`] with ranks of the world. Only its ends take part, so it cannot have a duplicate.
struct KeptExchange {
    to: Option<(Rank, Tag)>,
    from: Option<(Rank, Tag)>,
}

impl Transfer for KeptExchange {
    fn carry(&self, given: Vec<f64>, stamp: Stamp) -> Vec<f64> {
        let world = SimpleCommunicator::world();
        let peer = |(rank, tag)| Peer {
            process: world.process_at_rank(rank),
            tag: Some(tag),
        };
        Exchange::new(self.to.map(peer), self.from.map(peer)).carry(given, stamp)
    }

    fn transposed(&self, varying: Varying) -> Option<Box<dyn Transfer>> {
        let to = self.from.filter(|_| varying.got);
        let from = self.to.filter(|_| varying.given);
        to.or(from)
            .map(|_| Box::new(KeptExchange { to, from }) as _)
    }
}
