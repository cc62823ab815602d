//! A rough count of instructions, to tell which loops gain from lanes.
//!
//! Precondition: for widening, something keeps LLVM from vectorising the plain loop well, and lanes
//! cut the count to about a third.

use super::WIDTH;
use super::varying::{Treatment, Varying};
use crate::ir::{Expr, Op, Order, Stmt, Symbols};

/// The widened loop must take no more than this share of the instructions. The margin is wide
/// because LLVM vectorises some of the plain loop's inner loops by itself.
const GREATEST_SHARE: f64 = 0.36;
/// Adding the lanes of one vector together.
const SUM: f64 = 4.0;
const MANY_ARRAYS: usize = 3;
const LIBRARY_CALL: f64 = 20.0;

#[derive(Default)]
struct Tally {
    plain: f64,
    wide: f64,
    /// Whether the plain loop has something that keeps LLVM from vectorising it well.
    is_hindered: bool,
}

pub fn is_worthwhile(symbols: &Symbols, varying: &Varying, body: &[Stmt]) -> bool {
    let mut tally = Tally::default();
    count(symbols, varying, body, 1.0, &mut tally);
    // With many arrays, LLVM first tests each pair for overlap, or gives up.
    let accesses = |stmt: &Stmt| match stmt {
        Stmt::Let(_, Expr::Load(_)) | Stmt::Store(..) => 1,
        Stmt::Add(..) => 2,
        _ => 0,
    };
    let has_many_arrays = body.iter().map(accesses).sum::<usize>() >= MANY_ARRAYS;
    (tally.is_hindered || has_many_arrays) && tally.wide <= GREATEST_SHARE * tally.plain
}

fn count(symbols: &Symbols, varying: &Varying, block: &[Stmt], weight: f64, tally: &mut Tally) {
    let width = WIDTH as f64;
    for stmt in block {
        let treatment = varying.treatment(symbols, stmt);
        let (plain, wide) = match (stmt, treatment) {
            // Index arithmetic folds into addresses.
            (Stmt::Let(var, Expr::Op(..)), _) if symbols.ty(*var).is_int() => continue,
            (Stmt::Declare(_) | Stmt::Reserve(..) | Stmt::Bound(..) | Stmt::Require(..), _) => {
                continue;
            }
            (Stmt::Let(_, Expr::Op(op, _)), Treatment::Whole) if op.is_approximate() => {
                tally.is_hindered = true;
                (LIBRARY_CALL, LIBRARY_CALL)
            }
            (Stmt::Let(_, Expr::Op(op, _)), Treatment::Whole) if is_call(op) => {
                (LIBRARY_CALL, LIBRARY_CALL * width)
            }
            (Stmt::Add(place, ..), Treatment::Summed) if !place.indices.is_empty() => (1.0, SUM),
            // Each lane must be taken out of, or put into, its vector. In an inner loop that also
            // replaces a load that LLVM would have vectorised.
            (Stmt::Let(_, Expr::Load(_)), Treatment::Repeated) if weight > 1.0 => {
                (1.0, 2.0 * width)
            }
            (Stmt::Add(.., Order::Fixed), Treatment::Repeated) => (1.0, 2.0 * width),
            (_, Treatment::Repeated) => (1.0, width),
            _ => (1.0, 1.0),
        };
        tally.plain += weight * plain * width;
        tally.wide += weight * wide;
        tally.is_hindered |=
            stmt.is_loop() || matches!(treatment, Treatment::Summed | Treatment::Repeated);
        let inner = weight * stmt.typical_runs();
        stmt.blocks()
            .for_each(|block| count(symbols, varying, block, inner, tally));
    }
}

fn is_call(op: &Op) -> bool {
    op.is_costly() && !matches!(op, Op::Method(it) if it.name == "sqrt")
}
