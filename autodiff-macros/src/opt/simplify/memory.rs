//! What memory is known to hold at one point of the program.
//!
//! Precondition: an element is known only while nothing may have written it. Two places in one
//! memory are taken to differ only if they have different constants for an index.

use crate::ir::{Atom, Effects, Mem, Place, Var};
use std::collections::{HashMap, HashSet};
use std::rc::Rc;

/// Elements of one memory, by their indices.
type Elements = Vec<(Vec<Atom>, Known)>;

#[derive(Clone, Default)]
pub struct Memory(HashMap<Mem, Rc<Elements>>);

#[derive(Clone, Copy)]
pub struct Known {
    pub value: Atom,
    /// Whether it is known from a load, not from a store.
    pub was_loaded: bool,
}

impl Memory {
    pub fn at(&self, place: &Place) -> Option<Known> {
        let mut entries = self.0.get(&place.mem)?.iter();
        entries.find(|it| it.0 == place.indices).map(|it| it.1)
    }

    pub fn loaded(&mut self, place: &Place, var: Var) {
        self.note(place, var.into(), true);
    }

    pub fn stored(&mut self, place: &Place, value: Atom) {
        self.clobber(place);
        self.note(place, value, false);
    }

    fn note(&mut self, place: &Place, value: Atom, was_loaded: bool) {
        let entries = Rc::make_mut(self.0.entry(place.mem).or_default());
        entries.push((place.indices.clone(), Known { value, was_loaded }));
    }

    /// Forgets every element that may be this one.
    pub fn clobber(&mut self, place: &Place) {
        let differ = |(a, b): (&Atom, &Atom)| a.var().is_none() && b.var().is_none() && a != b;
        if let Some(entries) = self.0.get_mut(&place.mem) {
            Rc::make_mut(entries).retain(|it| it.0.iter().zip(&place.indices).any(differ));
        }
    }

    pub fn forget(&mut self, mem: Mem) {
        self.0.remove(&mem);
    }

    pub fn forget_all(&mut self, mems: &HashSet<Mem>) {
        self.0.retain(|mem, _| !mems.contains(mem));
    }

    pub fn suffer(&mut self, effects: &Effects) {
        (effects.writes.iter().chain(&effects.declares)).for_each(|&mem| self.forget(mem));
    }
}
