//! Keeps in a cell an element that a loop updates again and again.
//!
//! Precondition: every iteration writes the element, and the loop holds no foreign code or region
//! and calls no function from outside. Either no other access can be to that element, or all of them
//! add adjoints, which are then regrouped.

use super::hoist::when_entered;
use crate::ir::{
    Affine, Atom, Block, Definitions, Effects, For, Order, Place, Program, Stmt, Symbols, rewrite,
    visit_mut,
};

pub fn run(Program { symbols, body }: &mut Program) {
    let sums = Definitions::of(symbols, body);
    rewrite(symbols, body, &mut |symbols, mut stmt, out| {
        let Stmt::For(it) = &mut stmt else {
            return out.push(stmt);
        };
        let effects = Effects::of(symbols, &it.body);
        // A region finds its derivatives by memory, and would lose those that went through a cell.
        let is_region = |stmt: &Stmt| matches!(stmt, Stmt::Differentiate(_));
        if effects.foreign || effects.calls_out() || it.contains(is_region) {
            return out.push(stmt);
        }
        let mut places = fixed_targets(symbols, it);
        places.retain(|it| !effects.declares.contains(&it.mem) && !effects.grows.contains(&it.mem));
        let (mut before, mut after) = (Block::new(), Block::new());
        for place in places {
            promote(symbols, &sums, it, &place, &mut before, &mut after);
        }
        if before.is_empty() {
            return out.push(stmt);
        }
        let count = it.count;
        before.extend([stmt].into_iter().chain(after));
        when_entered(&mut symbols.append(out), count, before);
    });
}

/// The elements that every iteration writes.
fn fixed_targets(symbols: &Symbols, it: &For) -> Vec<Place> {
    let mut definitions = None;
    let mut places = Vec::new();
    for stmt in &it.body {
        if let Stmt::Store(place, _) | Stmt::Add(place, ..) = stmt
            && (symbols[place.mem].native().is_some() || !place.indices.is_empty())
            && !place.indices.contains(&it.index.into())
            && !places.contains(place)
        {
            let definitions = definitions.get_or_insert_with(|| Definitions::of(symbols, &it.body));
            if !definitions.defines_any(&place.indices) {
                places.push(place.clone());
            }
        }
    }
    places
}

/// Whether a place that rises with the loop starts above the fixed one or ends below it, as the
/// second of a pair of particles does.
fn never_meets(sums: &Definitions, it: &For, moving: &Place, fixed: &Place) -> bool {
    let ([moving], [fixed]) = (&moving.indices[..], &fixed.indices[..]) else {
        return false;
    };
    let mut first = sums.affine(*moving).plus(&sums.affine(*fixed), -1);
    let Some(stride @ 1..) = first.terms.remove(&it.index) else {
        return false;
    };
    let steps = sums.affine(it.count).plus(&Affine::constant(1), -1);
    let last = first.clone().plus(&steps, stride);
    first.terms.is_empty() && first.constant > 0 || last.terms.is_empty() && last.constant < 0
}

fn promote(
    symbols: &mut Symbols,
    sums: &Definitions,
    it: &mut For,
    place: &Place,
    before: &mut Block,
    after: &mut Block,
) {
    let mut accesses = symbols.accesses_to(&it.body, place.mem).into_iter();
    let only_adjoints = accesses.all(|it| matches!(it.0, Stmt::Add(.., Order::Free)));
    let may_meet = |other: &Place| {
        other.mem == place.mem && other != place && !never_meets(sums, it, other, place)
    };
    if !only_adjoints && it.contains(|stmt| stmt.place().is_some_and(may_meet)) {
        return;
    }
    let (name, ty) = (symbols[place.mem].name.clone(), symbols[place.mem].ty);
    let mut out = symbols.append(before);
    let start = if only_adjoints {
        Atom::empty_sum(ty)
    } else {
        out.load(place.clone())
    };
    let cell = out.cell(&name, start);
    visit_mut(&mut it.body, &mut |inner| {
        inner.places_mut(|other| {
            if other == place {
                *other = Place::cell(cell);
            }
        });
    });
    let end = symbols.append(after).get(cell);
    after.push(match only_adjoints {
        true => Stmt::Add(place.clone(), end, Order::Free),
        false => Stmt::Store(place.clone(), end),
    });
}
