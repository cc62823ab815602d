//! Keeps in a cell an element that a loop updates again and again.
//!
//! Precondition: every iteration writes the element, and the loop holds no foreign code or region
//! and does not re-enter a recursion. Either no other access can be to that element, or all of them
//! add adjoints, which are then regrouped.

use super::hoist::when_entered;
use crate::ir::{
    Affine, Atom, Block, Definitions, For, Order, Place, Program, Stmt, Symbols, Var, rewrite,
    visit, visit_mut,
};

pub fn run(Program { symbols, body }: &mut Program) {
    let sums = Definitions::of(symbols, body);
    rewrite(symbols, body, &mut |symbols, stmt, out| {
        let effects = matches!(stmt, Stmt::For(_)).then(|| stmt.effects(symbols));
        // A region finds its derivatives by memory, and would lose those that went through a cell.
        let has_region = || stmt.any(&|it| matches!(it, Stmt::Differentiate(_)));
        let effects = effects.filter(|it| !it.foreign && !it.reenters && !has_region());
        let (Stmt::For(it), Some(effects)) = (&stmt, effects) else {
            return out.push(stmt);
        };
        let mut places = fixed_targets(symbols, it);
        places.retain(|it| !effects.declares.contains(&it.mem) && !effects.grows.contains(&it.mem));
        let (index, count, mut stmt) = (it.index, it.count, [stmt]);
        let (mut before, mut after) = (Block::new(), Block::new());
        for place in places {
            let misses = |other: &Place| never_meets(&sums, index, count, other, &place);
            promote(symbols, &mut stmt, &place, misses, &mut before, &mut after);
        }
        if before.is_empty() {
            return out.extend(stmt);
        }
        before.extend(stmt.into_iter().chain(after));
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
fn never_meets(sums: &Definitions, index: Var, count: Atom, moving: &Place, fixed: &Place) -> bool {
    let ([moving], [fixed]) = (&moving.indices[..], &fixed.indices[..]) else {
        return false;
    };
    let mut first = sums.affine(*moving).plus(&sums.affine(*fixed), -1);
    let Some(stride @ 1..) = first.terms.remove(&index) else {
        return false;
    };
    let steps = sums.affine(count).plus(&Affine::constant(1), -1);
    let last = first.clone().plus(&steps, stride);
    first.terms.is_empty() && first.constant > 0 || last.terms.is_empty() && last.constant < 0
}

fn promote(
    symbols: &mut Symbols,
    stmt: &mut [Stmt],
    place: &Place,
    misses: impl Fn(&Place) -> bool,
    before: &mut Block,
    after: &mut Block,
) {
    let (mut only_this_element, mut only_adjoints) = (true, true);
    visit(stmt, &mut |inner| {
        let is_adjoint = matches!(inner, Stmt::Add(.., Order::Free));
        inner.accesses(symbols, |mem, _| {
            only_adjoints &= mem != place.mem || is_adjoint
        });
        inner.places(|other| {
            only_this_element &= other.mem != place.mem || other == place || misses(other);
        });
    });
    if !only_adjoints && !only_this_element {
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
    visit_mut(stmt, &mut |inner| {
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
