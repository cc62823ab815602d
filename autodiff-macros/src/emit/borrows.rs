//! The parts of Rust's own values that a function is lent at each call.
//!
//! A closure that captured them would hold them between its calls too, when other code changes
//! them. Each borrow is as narrow as the function allows, so it is never wider than the user's.

use super::{Emitter, local, native_path};
use crate::ir::{
    Effects, Foreign, Function, Hole, Lent, Mem, Native, Program, Role, Step, Stmt, Storage,
    Symbols, is_link, replace_idents, statements, visit,
};
use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, quote};
use std::collections::HashSet;

#[derive(Clone)]
pub struct Borrow {
    variable: String,
    /// The fields that lead from the variable to what is borrowed.
    steps: Vec<Step>,
    /// A memory that lies inside, unless it is a variable of foreign code.
    mem: Option<Mem>,
    is_mutable: bool,
}

impl Borrow {
    pub fn parameter(position: usize) -> Ident {
        local(&format!("borrow{position}"))
    }

    pub fn reference(&self) -> TokenStream {
        if self.is_mutable {
            quote!(&mut)
        } else {
            quote!(&)
        }
    }

    fn covers(&self, variable: &str, steps: &[Step]) -> bool {
        self.variable == variable && steps.starts_with(&self.steps)
    }
}

/// The variables that may change while a function is defined.
pub struct Variables {
    /// Foreign code may change what it is shown.
    changing_roots: HashSet<usize>,
    foreign: HashSet<String>,
    /// Those that the engine keeps for itself, such as a `Held`.
    ours: HashSet<String>,
}

impl Variables {
    pub fn of(Program { symbols, body }: &Program) -> Variables {
        let root = |mem: Mem| symbols[mem].native().map(|it| it.root);
        let natives = symbols.mems.iter().filter_map(|it| it.native());
        let mut changing_roots =
            HashSet::from_iter(natives.filter(|it| it.is_written).map(|it| it.root));
        changing_roots.extend(
            Effects::of(symbols, body)
                .writes
                .into_iter()
                .filter_map(root),
        );
        let (mut foreign, mut ours) = (
            HashSet::from([Foreign::journal().to_string()]),
            HashSet::new(),
        );
        visit(body, &mut |stmt| {
            if let Stmt::Foreign(it) = stmt {
                stmt.places(|place| changing_roots.extend(root(place.mem)));
                foreign.extend(it.variables(symbols));
                if it.role != Role::Opaque && it.words().contains("mut") {
                    ours.extend(it.variables(symbols));
                }
            }
        });
        symbols
            .roots
            .iter()
            .for_each(|it| _ = ours.remove(&it.to_string()));
        Variables {
            changing_roots,
            foreign,
            ours,
        }
    }

    /// Those of ours that the code may change. The user's code can only move out of them.
    fn changed_by(&self, code: &Foreign) -> impl Iterator<Item = Lent> {
        let words = code.words();
        let changes = !matches!(code.role, Role::Opaque | Role::Read)
            || words.iter().any(|it| is_link(it) || it == "Moves");
        let changed = words
            .into_iter()
            .filter(move |it| is_link(it) || changes && self.ours.contains(it));
        changed.map(Lent::Variable)
    }
}

fn is_plain(step: &Step) -> bool {
    matches!(step, Step::Field(_) | Step::Deref)
}

/// Adds a borrow, so that none lies inside another.
fn merge(all: &mut Vec<Borrow>, mut new: Borrow) {
    if let Some(wider) = all
        .iter_mut()
        .find(|it| it.covers(&new.variable, &new.steps))
    {
        wider.is_mutable |= new.is_mutable;
        return;
    }
    let is_inside = |it: &Borrow| new.covers(&it.variable, &it.steps);
    let (inside, apart): (Vec<_>, _) = std::mem::take(all).into_iter().partition(is_inside);
    new.is_mutable |= inside.iter().any(|it| it.is_mutable);
    *all = apart;
    all.push(new);
}

impl Emitter<'_> {
    pub(super) fn borrows_of(&self, function: &Function) -> Vec<Borrow> {
        let (free, mut all) = (function.free(self.symbols), Vec::new());
        let (mut own, mut lent) = (HashSet::new(), HashSet::from_iter(function.lent.clone()));
        for stmt in statements(&function.body) {
            match stmt {
                Stmt::Foreign(it) => {
                    own.extend(it.variables(self.symbols));
                    lent.extend(self.variables.changed_by(it));
                }
                Stmt::Function(it) => lent.extend(it.lent.clone()),
                _ => {}
            }
        }
        for variable in free
            .words
            .into_iter()
            .filter(|it| self.variables.foreign.contains(it))
        {
            let is_mutable = lent.contains(&Lent::Variable(variable.clone()));
            merge(
                &mut all,
                Borrow {
                    variable,
                    steps: Vec::new(),
                    mem: None,
                    is_mutable,
                },
            );
        }
        let native = statements(&function.body).flat_map(|stmt| self.native_borrows(stmt, &lent));
        let passed_on = free
            .functions
            .iter()
            .flat_map(|it| self.signatures[it].borrows.clone());
        for borrow in native
            .chain(passed_on)
            .filter(|it| !own.contains(&it.variable))
        {
            merge(&mut all, borrow);
        }
        all
    }

    fn root_of(&self, mem: Mem) -> Option<String> {
        Some(self.symbols.roots[self.symbols[mem].native()?.root].to_string())
    }

    /// What the statement itself needs. A value that never changes is simply captured.
    fn native_borrows(&self, stmt: &Stmt, lent: &HashSet<Lent>) -> Vec<Borrow> {
        let borrow = |mem: Mem, steps: usize, writes: bool| {
            let native = self.symbols[mem].native();
            let native = native.filter(|it| self.variables.changing_roots.contains(&it.root))?;
            let steps = native.path.iter().take(steps).take_while(|it| is_plain(it));
            // A path through a method or a variant is spelt one way, for reading and writing.
            let is_simple = (native.path.iter()).all(|it| is_plain(it) || *it == Step::Index);
            Some(Borrow {
                variable: self.root_of(mem)?,
                steps: steps.cloned().collect(),
                mem: Some(mem),
                is_mutable: writes || !is_simple && native.is_written,
            })
        };
        let Stmt::Foreign(foreign) = stmt else {
            let writes = !matches!(stmt, Stmt::Let(..));
            return Vec::from_iter(
                stmt.place()
                    .and_then(|it| borrow(it.mem, usize::MAX, writes)),
            );
        };
        let each = foreign.holes.iter().filter_map(|hole| match hole {
            Hole::Place {
                place,
                steps,
                written,
                ..
            } => borrow(
                place.mem,
                *steps,
                *written || lent.contains(&Lent::Mem(place.mem)),
            ),
            Hole::Value(_) => None,
        });
        each.collect()
    }

    /// The place that the function being emitted has for this, and how many steps that covers.
    fn lent_place(&self, variable: &str, steps: &[Step]) -> Option<(TokenStream, usize)> {
        let borrows = &self.signatures[self.inside.last()?].borrows;
        let position = borrows.iter().position(|it| it.covers(variable, steps))?;
        let parameter = Borrow::parameter(position);
        Some((quote!((*#parameter)), borrows[position].steps.len()))
    }

    /// What is borrowed, as a place expression in the code being emitted.
    pub(super) fn borrowed_place(&self, borrow: &Borrow) -> TokenStream {
        match borrow.mem {
            Some(mem) => self.native_place(mem, borrow.steps.len(), std::iter::empty()),
            None => self.with_borrows(local(&borrow.variable).into_token_stream()),
        }
    }

    /// Foreign code that reaches its variables through the borrows.
    pub(super) fn with_borrows(&self, code: TokenStream) -> TokenStream {
        match self.inside.is_empty() {
            true => code,
            false => replace_idents(code, &|it| Some(self.lent_place(&it.to_string(), &[])?.0)),
        }
    }

    /// As [`native_path`], but from the borrow that holds the memory if there is one.
    pub(super) fn native_place(
        &self,
        mem: Mem,
        steps: usize,
        indices: impl Iterator<Item = TokenStream>,
    ) -> TokenStream {
        let info = &self.symbols[mem];
        let lent = info
            .native()
            .filter(|_| !self.inside.is_empty())
            .and_then(|native| {
                let path = &native.path[..steps.min(native.path.len())];
                Some((native, self.lent_place(&self.root_of(mem)?, path)?))
            });
        // Foreign code counts its steps, and needs the value itself.
        let viewed = (info.native())
            .filter(|_| steps == usize::MAX && self.viewed.contains(&mem))
            .and_then(|native| {
                let (name, mut path) = (self.mem(mem), native.path.iter());
                Some((
                    native,
                    (quote!(#name), path.position(|it| *it == Step::Index)?),
                ))
            });
        let Some((native, (start, done))) = viewed.or(lent) else {
            return native_path(self.symbols, mem, steps, indices);
        };
        let mut rerooted = Symbols::default();
        rerooted.roots.push(start);
        let rest = Native {
            root: 0,
            path: native.path[done..].to_vec(),
            ..native.clone()
        };
        let mem = rerooted.mem("", info.ty, Storage::Native(rest));
        let steps = if steps == usize::MAX {
            steps
        } else {
            steps - done
        };
        native_path(&rerooted, mem, steps, indices)
    }
}
