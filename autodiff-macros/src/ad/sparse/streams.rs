//! The two lists that an evaluation writes: its partials, and the log of its decisions.
//!
//! The plan has sized both for the path that it knows. Another path may be longer, so what does not
//! fit is counted and not written.

use crate::ir::{
    Atom, Builder, Comparison, Expr, Float, Mem, Native, Op, Place, Primitive, Slope, Step, Stmt,
    Storage, Ty,
};
use crate::syntax::local;
use proc_macro2::Ident;
use quote::ToTokens;

/// The log starts with its own length, the count of partials, and whether the point needs a recording.
/// The runtime's `sparse/compiled.rs` reads it.
const HEADER: usize = 3;

/// The variables in which the code expects the lists.
pub fn variables() -> [Ident; 2] {
    ["__partials", "__log"].map(local)
}

struct Stream {
    list: Mem,
    written: Mem,
}

impl Stream {
    fn new(out: &mut Builder, variable: &Ident, ty: Ty, start: usize) -> Stream {
        out.symbols.roots.push(variable.to_token_stream());
        let native = Native {
            is_written: true,
            ..Native::new(out.symbols.roots.len() - 1, vec![Step::Deref, Step::Index])
        };
        Stream {
            list: out.symbols.mem("list", ty, Storage::Native(native)),
            written: out.cell("written", Atom::usize(start)),
        }
    }

    fn write(&self, out: &mut Builder, values: &[Atom]) {
        let room = out.bind(Ty::USIZE, Expr::Len(Place::cell(self.list)));
        for &value in values {
            let value = out.typed(out.symbols[self.list].ty, Op::Cast, &[value]);
            let (at, _) = out.advance(self.written, Atom::usize(1));
            let fits = out.compare(Comparison::Lt, at, room);
            let store = Stmt::Store(Place::at(self.list, at), value);
            out.push(Stmt::If(fits, vec![store], Vec::new()));
        }
    }
}

pub struct Streams {
    partials: Stream,
    log: Stream,
    needs_recording: Mem,
}

impl Streams {
    pub fn new(out: &mut Builder) -> Streams {
        let ([partials, log], word) = (variables(), Ty::named("u64").expect("it is a type"));
        Streams {
            partials: Stream::new(out, &partials, Ty::F64, 0),
            log: Stream::new(out, &log, word, HEADER),
            needs_recording: out.cell("needs_recording", Atom::FALSE),
        }
    }

    pub fn write_partials(&self, out: &mut Builder, partials: &[Atom]) {
        self.partials.write(out, partials);
    }

    pub fn log(&self, out: &mut Builder, decision: Atom) {
        self.log.write(out, &[decision]);
    }

    /// Notes if the operand of a power is so large or small that its partials may leave the range.
    ///
    /// The dense macros multiply such partials by a tangent of the operand's own size as they go. Here
    /// that factor comes later, so the plan must leave this point to a recording.
    pub fn watch_range(&self, out: &mut Builder, operand: Atom) {
        let ty = out.symbols.ty(operand);
        let large = if ty == Ty::Float(Float::F32) {
            1e12
        } else {
            1e90
        };
        let size = out.method(ty, "abs", &[operand]);
        let is_large = out.compare(Comparison::Gt, size, Atom::float(ty, large));
        let is_small = out.compare(Comparison::Lt, size, Atom::float(ty, 1.0 / large));
        let is_nonzero = out.is_nonzero(size);
        let is_tiny = out.op(Op::And, &[is_small, is_nonzero]);
        let is_out_of_range = out.op(Op::Or, &[is_large, is_tiny]);
        self.leave_to_a_recording(out, is_out_of_range);
    }

    pub fn leave_to_a_recording(&self, out: &mut Builder, condition: Atom) {
        let before = out.get(self.needs_recording);
        let either = out.op(Op::Or, &[before, condition]);
        out.set(self.needs_recording, either);
    }

    pub fn finish(&self, out: &mut Builder) {
        let header: [Mem; HEADER] = [
            self.log.written,
            self.partials.written,
            self.needs_recording,
        ];
        for (position, cell) in header.into_iter().enumerate() {
            let (value, log) = (out.get(cell), self.log.list);
            let value = out.typed(out.symbols[log].ty, Op::Cast, &[value]);
            out.push(Stmt::Store(Place::at(log, Atom::usize(position)), value));
        }
    }
}

/// Whether the partials by this operand go as its negative or fractional powers.
pub fn is_steep(op: &Op, args: &[Atom], position: usize) -> bool {
    match op {
        Op::Div => position == 1,
        Op::Method(it) if it.name == "powi" => args[1].as_int().is_none_or(|it| it < 0),
        Op::Method(it) | Op::Slope(Slope { primitive: it, .. }) => {
            *it == Primitive::RECIP || it.costly && it.is_like_a_power() && !it.name.contains("exp")
        }
        _ => false,
    }
}
