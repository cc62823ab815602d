//! Where the derivative of each active memory is kept.

use super::activity::Activity;
use crate::ir::{
    Atom, Builder, Decline, Effects, Expr, Mem, Op, Order, Place, Region, Stmt, Storage, Ty,
    decline,
};
use std::collections::HashMap;

pub struct Shadows {
    pub width: usize,
    /// One memory that holds every lane, or one memory for each.
    of: HashMap<Mem, Vec<Mem>>,
}

impl Shadows {
    /// Makes the shadows that the region is not given, and clears those of outside memories.
    pub fn new(out: &mut Builder, region: &Region, activity: &Activity) -> Result<Self, Decline> {
        let given = region.shadowed.iter().map(|it| (it.mem, it.lanes.clone()));
        let mut shadows = Shadows {
            width: region.width,
            of: given.collect(),
        };
        let inside = Effects::of(out.symbols, &region.body).declares;
        for mem in (0..out.symbols.mems.len() as u32).map(Mem) {
            if !activity.mem(mem) || shadows.of.contains_key(&mem) {
                continue;
            }
            let info = out.symbols[mem].clone();
            let storage = match (info.rank(), &info.storage) {
                (0, _) => Storage::Cell,
                (1, Storage::Array(len)) => Storage::Array(*len),
                (1, _) => Storage::Buffer,
                _ => return decline("a nested `Const` buffer receives active values"),
            };
            let ty = info.ty.widened(region.width);
            let shadow = out.symbols.mem(format!("d_{}", info.name), ty, storage);
            shadows.of.insert(mem, vec![shadow]);
            if inside.contains(&mem) && info.native().is_none() {
                continue;
            }
            if out.symbols[shadow].is_pooled() {
                let len = out.bind(Ty::USIZE, Expr::Len(Place::cell(mem)));
                out.push(Stmt::Reserve(shadow, len));
                out.fill(shadow, len, Atom::empty_sum(ty));
            } else {
                shadows.declare_cleared(out, mem);
            }
        }
        Ok(shadows)
    }

    pub fn mems(&self, mem: Mem) -> &[Mem] {
        self.of.get(&mem).map_or(&[], Vec::as_slice)
    }

    /// Declares the shadow of a local memory, holding nothing.
    ///
    /// A buffer's shadow needs no clearing: it grows with zeros, every element that is read was
    /// stored first, and the adjoint of that store clears it again.
    pub fn declare_cleared(&self, out: &mut Builder, mem: Mem) {
        for &shadow in self.mems(mem) {
            let nothing = Atom::empty_sum(out.symbols[shadow].ty);
            match out.symbols[shadow].storage {
                Storage::Cell => {
                    out.push(Stmt::Declare(shadow));
                    out.set(shadow, nothing);
                }
                Storage::Array(len) => {
                    out.push(Stmt::Declare(shadow));
                    out.fill(shadow, Atom::usize(len), nothing);
                }
                Storage::Buffer => out.push(Stmt::Declare(shadow)),
                _ => {}
            }
        }
    }

    pub fn reserve(&self, out: &mut Builder, mem: Mem, len: Atom) {
        for &shadow in self.mems(mem) {
            out.push(Stmt::Reserve(shadow, len));
        }
    }

    pub fn load(&self, out: &mut Builder, place: &Place) -> Atom {
        let shadows = self.mems(place.mem).iter();
        let lanes: Vec<Atom> = shadows.map(|&it| out.load(place.in_mem(it))).collect();
        let ty = out.symbols.ty(lanes[0]).widened(self.width);
        match lanes[..] {
            [all] => all,
            _ => out.typed(ty, Op::Pack, &lanes),
        }
    }

    pub fn store(&self, out: &mut Builder, place: &Place, value: Atom) {
        self.write(out, place, value, Stmt::Store);
    }

    pub fn add(&self, out: &mut Builder, place: &Place, value: Atom) {
        self.write(out, place, value, |place, lane| {
            Stmt::Add(place, lane, Order::Free)
        });
    }

    fn write(&self, out: &mut Builder, place: &Place, value: Atom, stmt: fn(Place, Atom) -> Stmt) {
        let shadows = self.mems(place.mem);
        for (lane, &shadow) in shadows.iter().enumerate() {
            let part = match shadows.len() {
                1 => value,
                _ => out.typed(out.symbols[shadow].ty, Op::Lane(lane), &[value]),
            };
            out.push(stmt(place.in_mem(shadow), part));
        }
    }
}
