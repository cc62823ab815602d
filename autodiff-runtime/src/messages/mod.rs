//! MPI inside a derivative. A twin calls [`Calls`] in place of the `mpi` crate.
//!
//! Each call is a linear map across ranks, so tangents take the same way as values, and adjoints
//! the opposite one. Ranks must agree on which pullbacks run, or one would wait for ever. So
//! nothing depends on a seed, and each message says whether its numbers are active.
//!
//! | File | Job |
//! |---|---|
//! | `calls` | the calls, with the signatures that `mpi` gives them |
//! | `operands` | what they take as buffers, communicators and processes |
//! | `elements` | what each does to a list of integers, and of lifted numbers |
//! | `levels` | how each level of an engine packs its derivatives for the one below |
//! | `transfers` | how plain floats travel, and the way back |

mod calls;
mod elements;
pub(crate) mod levels;
mod operands;
mod transfers;

pub use calls::Calls;

use mpi::topology::{Communicator, SimpleCommunicator};
use std::cell::Cell;

/// Ends every rank. A panic would end this one alone, and leave the others waiting for it.
#[cold]
fn refuse(reason: impl std::fmt::Display) -> ! {
    eprintln!("autodiff-runtime: {reason}");
    SimpleCommunicator::world().abort(1)
}

thread_local!(static REPEATED_BY: Cell<Option<&'static str>> = const { Cell::new(None) });

/// While it lives, lifted code may not communicate, since each rank decides alone how often it runs.
pub(crate) struct Repeated(Option<&'static str>);

impl Repeated {
    pub(crate) fn by(function: &'static str) -> Self {
        Repeated(REPEATED_BY.replace(Some(function)))
    }

    fn refuse_messages() {
        if let Some(function) = REPEATED_BY.get() {
            refuse(format_args!(
                "the closure of `{function}` calls MPI, and the ranks would not run it equally often: \
                 write a plain loop"
            ));
        }
    }
}

impl Drop for Repeated {
    fn drop(&mut self) {
        REPEATED_BY.set(self.0);
    }
}
