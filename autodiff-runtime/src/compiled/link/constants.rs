//! The arguments of a twin that are passive at every order.
//!
//! A loop may hand the same large table to a twin each time, and must not copy it each time.

use crate::lifted::entry::{Argument, Moved};
use crate::lifted::number::{Engine, Real};
use crate::lifted::value::{At, Bare, Number, copies_cells, copying, values};
use crate::scalar::Scalar;
use core::any::Any;
use core::cell::Cell;
use core::hash::Hasher;
use std::rc::Rc;

/// The last copy that was made of one argument, whose data stays borrowed for as long as this lives.
#[derive(Default)]
pub struct Kept(Cell<Option<(Address, Rc<dyn Any>)>>);

/// A pointer with its length or its vtable, which only a hasher is shown.
#[derive(Clone, Copy, Default, PartialEq)]
struct Address([usize; 2]);

impl Hasher for Address {
    fn write(&mut self, _: &[u8]) {
        unreachable!("a pointer is hashed as words")
    }

    #[inline]
    fn write_usize(&mut self, word: usize) {
        self.0 = [self.0[1], word];
    }

    fn finish(&self) -> u64 {
        0
    }
}

impl Kept {
    /// As [`copy`]. One that has cells is not kept, since other code may change them.
    pub fn copy<K: Argument<Bare, At<E>, (), Held: 'static>, E: Engine>(
        &self,
        plain: &K::Outer,
    ) -> (Rc<K::Held>, bool) {
        let mut address = Address::default();
        core::ptr::hash(plain, &mut address);
        let known = self.0.take().filter(|it| it.0 == address);
        let (copy, has_cells) = match known.and_then(|it| it.1.downcast().ok()) {
            Some(copy) => (copy, false),
            None => {
                let (copy, has_cells) = copy::<K, E>(plain);
                (Rc::new(copy), has_cells)
            }
        };
        (self.0).set((!has_cells).then(|| (address, copy.clone() as _)));
        (copy, has_cells)
    }
}

pub fn moved<K: Moved<Bare, At<E>, ()>, E: Engine>(plain: K::Outer) -> K::Inner {
    K::moved(plain, &values())
}

/// The copy of a borrowed argument, and whether that has cells.
pub fn copy<K: Argument<Bare, At<E>, ()>, E: Engine>(plain: &K::Outer) -> (K::Held, bool) {
    copies_cells(|| K::hold(plain, &values()))
}

/// Writes the cells of a copy back.
pub fn store_cells<K: Argument<Bare, At<E>, ()>, E: Engine>(copy: &K::Held, plain: &K::Outer) {
    let passive = |number: Number<At<E>>| {
        assert!(
            !number.is_active(),
            "a function left an active value in a cell of a constant argument, where compiled \
             code cannot follow it: give the derivative `engine = lifted`"
        );
        Real::constant(number.value)
    };
    K::store_cells(copy, plain, &copying::<At<E>, Bare, ()>((), passive));
}
