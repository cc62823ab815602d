//! How a twin calls a function that may or may not be marked.
//!
//! Beside a marked `fn g` stands its *carrier*, an `enum g<E>` whose function `twin` is the twin.
//! Whatever imports the function imports the carrier. A caller writes `use g as C` in a block
//! inside one that has `use Unmarked as C`, and so gets the carrier if there is one.

mod by_destination;
mod by_source;
#[cfg(feature = "std")]
mod cursor;
mod memory;
mod operand;
mod order;
pub mod out_of_line;
mod references;

pub use by_destination::{Read, Reborrowed, converted, hand, hand_active, type_of};
pub use by_source::{AsItIs, Constants, Lower, Owning, Raise, Receivers, Sift};
pub use memory::{
    Described, aligned, by_address, certain_downcast, check_downcast, if_address, reinterpreted,
    reinterpreted_part,
};
pub use operand::{
    CastSource, Compared, Fieldless, Innermost, NotANumber, Operands, Target, Unfitted, cast,
    operators,
};
pub use order::{Overloaded, operand_types, unknown_order};
pub use references::{NotLent, Offered};

use super::number::Engine;
use by_source::{Borrowing, Kept, Refuse};
use core::any::{TypeId, type_name};
use core::marker::PhantomData;

/// How a marked function takes an argument: lifted.
pub struct ToTwin<E>(PhantomData<E>);

/// How an unmarked function or a passive parameter takes an argument: plain.
pub struct ToPlain<E, const BRIEF: bool = false>(PhantomData<E>);

impl<E: Engine> ToTwin<E> {
    pub const NEW: Self = ToTwin(PhantomData);

    /// An argument that is known to be lifted.
    #[inline(always)]
    pub fn lifted<T>(self, _callee: &'static str, _: PhantomData<T>, argument: T) -> Kept<T> {
        Kept(argument)
    }

    /// An argument that is known to be active.
    #[inline(always)]
    pub fn active<T>(self, _: PhantomData<T>, argument: T) -> Kept<T> {
        Kept(argument)
    }

    /// An argument that may be plain.
    #[inline(always)]
    pub fn loose<T, K>(
        self,
        callee: &'static str,
        _: PhantomData<T>,
        argument: T,
    ) -> Raise<E, T, Borrowing<K>> {
        Raise::to(callee, argument)
    }
}

impl<E: Engine, const BRIEF: bool> ToPlain<E, BRIEF> {
    pub const NEW: Self = ToPlain(PhantomData);

    #[inline(always)]
    pub fn lifted<T, K>(
        self,
        callee: &'static str,
        _: PhantomData<T>,
        argument: T,
    ) -> Lower<E, T, Borrowing<K, BRIEF>> {
        Lower::to(callee, argument)
    }

    #[inline(always)]
    pub fn active<T>(self, _: PhantomData<T>, argument: T) -> Refuse<T> {
        Refuse(argument)
    }

    #[inline(always)]
    pub fn loose<T, K>(
        self,
        callee: &'static str,
        _: PhantomData<T>,
        argument: T,
    ) -> Lower<E, T, Borrowing<K, BRIEF>> {
        Lower::to(callee, argument)
    }
}

/// The carrier of every unmarked function and type.
pub enum Unmarked<E> {
    __Engine(PhantomData<E>),
}

/// Stands for the carrier of a marked type's functions.
pub struct Marked<E>(PhantomData<E>);

macro_rules! arguments {
    ($($position:ident)*) => {
        /// What every carrier does, unless an inherent item of the same name says otherwise.
        pub trait Carrier {
            $(#[inline(always)]
            fn $position<E: Engine>() -> ToTwin<E> {
                ToTwin::NEW
            })*

            #[inline(always)]
            fn __result<T>(result: T) -> Kept<T> {
                Kept(result)
            }

            /// Chooses between the twin and the function that the user's path names.
            #[inline(always)]
            #[track_caller]
            fn __pick<T, O>(twin: T, _original: O) -> T {
                check_identity(type_name::<Self>(), type_name::<O>());
                twin
            }
        }

        impl<E: Engine> Unmarked<E> {
            $(#[inline(always)]
            pub fn $position<Same>() -> ToPlain<E> {
                ToPlain::NEW
            })*
        }
    };
}

arguments!(__0 __1 __2 __3 __4 __5 __6 __7 __8 __9 __10 __11 __12 __13 __14 __15 __later);

impl<T: ?Sized> Carrier for T {}

impl<E: Engine> Unmarked<E> {
    pub fn twin() {}

    #[inline(always)]
    pub fn __result<T>(result: T) -> Raise<E, T, Owning> {
        Raise::new(PhantomData, result)
    }

    #[inline(always)]
    pub fn __pick<T, O>(_twin: T, original: O) -> O {
        original
    }
}

/// An unmarked function can shadow a marked one and leave its carrier in sight. The names are
/// constants, so an optimised build pays nothing.
#[inline(always)]
#[track_caller]
fn check_identity(carrier: &str, function: &str) {
    let (name, arguments) = carrier
        .as_bytes()
        .split_at(function.len().min(carrier.len()));
    if name != function.as_bytes() || arguments.first() != Some(&b'<') {
        shadowed(carrier, function);
    }
}

/// What a trait's constant is, where no inherent member has its name.
#[diagnostic::on_unimplemented(
    message = "another crate's macro gives this type a method with the name of one in a marked trait",
    note = "calls go to that method, which marked code cannot see; rename one of the two"
)]
pub trait Absent {}

impl Absent for () {}

pub const fn is_not_hidden<T: Absent>(_: &T) {}

/// The same check where the carrier can name its function.
#[inline(always)]
#[track_caller]
pub fn check_same<Marked: 'static, Named: 'static>(_: &Marked, _: &Named) {
    if TypeId::of::<Marked>() != TypeId::of::<Named>() {
        shadowed(type_name::<Marked>(), type_name::<Named>());
    }
}

#[cold]
#[track_caller]
fn shadowed(carrier: &str, function: &str) {
    let own_name = |path| str::rsplit(path, "::").next();
    let marked = carrier.split('<').next().unwrap_or(carrier);
    // A carrier has another name where its own would clash with a module's.
    if own_name(marked).is_some_and(|name| name.starts_with("__")) {
        return;
    }
    panic!(
        "`{function}` is not marked, and hides the marked `{marked}`: add #[autodiff] to it, or rename it"
    );
}

/// The argument of the method that stands, in a twin, for one whose `impl` is not marked.
pub enum ThisMethodNeedsAutodiffOnItsImpl {}
