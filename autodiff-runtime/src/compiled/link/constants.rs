//! The arguments of a twin that are passive at every order.
//!
//! A loop may hand the same large table to a twin each time, and must not copy it each time.

use crate::lifted::entry::{Argument, Moved};
use crate::lifted::number::{Engine, Real};
use crate::lifted::value::{At, Bare, Number, copies_cells, copying, values};
use crate::scalar::Scalar;
use core::any::Any;
use core::hash::Hasher;
use core::marker::PhantomData;
use std::rc::Rc;

/// The last copy that was made at each place in the code.
#[derive(Default)]
pub struct Constants<E> {
    kept: Vec<(usize, Address, Rc<dyn Any>)>,
    engine: PhantomData<E>,
}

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

impl<E: Engine> Constants<E> {
    pub fn moved<K: Moved<Bare, At<E>, ()>>(&self, plain: K::Outer) -> K::Inner {
        K::moved(plain, &values())
    }

    /// The copy of a borrowed argument, and whether that has cells.
    pub fn copy<K: Argument<Bare, At<E>, ()>>(&self, plain: &K::Outer) -> (K::Held, bool) {
        copies_cells(|| K::hold(plain, &values()))
    }

    /// The same for data that stays borrowed for as long as the link lives.
    pub fn kept<K: Argument<Bare, At<E>, (), Held: 'static>>(
        &mut self,
        site: usize,
        plain: &K::Outer,
    ) -> (Rc<K::Held>, bool) {
        let mut address = Address::default();
        core::ptr::hash(plain, &mut address);
        let known = self.kept.iter().find(|it| (it.0, it.1) == (site, address));
        if let Some(copy) = known.and_then(|it| it.2.clone().downcast().ok()) {
            return (copy, false);
        }
        let (copy, has_cells) = self.copy::<K>(plain);
        let copy = Rc::new(copy);
        self.kept.retain(|it| it.0 != site);
        if !has_cells {
            self.kept.push((site, address, copy.clone()));
        }
        (copy, has_cells)
    }

    /// Writes the cells of a copy back.
    pub fn store_cells<K: Argument<Bare, At<E>, ()>>(&self, copy: &K::Held, plain: &K::Outer) {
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
}
