//! Types, places and operations as Rust.

use super::{Emitter, state};
use crate::ir::{Atom, Comparison, Expr, Float, Mem, Op, Place, Slope, Ty};
use proc_macro2::{Literal, TokenStream};
use quote::{ToTokens, format_ident, quote};

impl Emitter<'_> {
    pub(super) fn ty(&self, ty: Ty) -> TokenStream {
        match ty {
            Ty::Lanes(_, width) => self.lanes_type(ty, width),
            _ => format_ident!("{}", ty.to_string()).into_token_stream(),
        }
    }

    pub(super) fn atom(&self, atom: Atom) -> TokenStream {
        let (ty, value) = match atom {
            Atom::Var(var) => {
                let name = || self.var(var).into_token_stream();
                return self.handed_out.get(&var).cloned().unwrap_or_else(name);
            }
            Atom::Const(ty, value) => (ty, value),
        };
        let scalar = self.ty(ty.lane());
        let float = atom.as_float().unwrap_or_default();
        let (negative, size) = match ty {
            Ty::Bool => return (value == 1).into_token_stream(),
            Ty::Lanes(..) => {
                let (name, lane) = (self.ty(ty), self.atom(Atom::Const(ty.lane(), value)));
                let lane = self.to_lane(ty, lane);
                return quote!(#name::splat(#lane));
            }
            Ty::Float(_) if float.is_nan() => return quote!(#scalar::NAN),
            Ty::Float(_) if float.is_infinite() => (float < 0.0, quote!(#scalar::INFINITY)),
            Ty::Float(precision) => {
                let size = match precision {
                    Float::F32 => Literal::f32_suffixed(float.abs() as f32),
                    Float::F64 => Literal::f64_suffixed(float.abs()),
                };
                (float.is_sign_negative(), quote!(#size))
            }
            _ => (
                value < 0,
                format!("{}{ty}", value.abs()).parse().unwrap_or_default(),
            ),
        };
        if negative { quote!((-#size)) } else { size }
    }

    pub(super) fn atoms(&self, atoms: &[Atom]) -> Vec<TokenStream> {
        atoms.iter().map(|&atom| self.atom(atom)).collect()
    }

    pub(super) fn type_of(&self, atom: impl Into<Atom>) -> TokenStream {
        self.ty(self.symbols.ty(atom))
    }

    /// A cell, array or buffer as a place expression.
    pub(super) fn whole(&self, mem: Mem) -> TokenStream {
        self.path(&Place::cell(mem), usize::MAX)
    }

    /// The place, as far as its indices go and for at most `steps` steps of a native path.
    pub(super) fn path(&self, place: &Place, steps: usize) -> TokenStream {
        let indices = place.indices.iter().map(|&index| self.atom(index));
        if self.symbols[place.mem].native().is_some() {
            return self.native_place(place.mem, steps, indices);
        }
        let holder = self.tables.holder(place.mem);
        let (name, indices) = (self.mem(holder), indices.take(steps));
        let state = self.state.holds(holder).then(state::variable).into_iter();
        let column = self
            .tables
            .column(place.mem)
            .filter(|_| !place.indices.is_empty());
        let column = column.map(|it| it.position).into_iter();
        quote!(#(#state.)* #name #([#indices])* #(.0[#column])*)
    }

    pub(super) fn expr(&self, ty: Ty, expr: &Expr) -> TokenStream {
        match expr {
            Expr::Op(op, args) if ty.is_wide() => self.wide_operation(ty, op, args),
            Expr::Op(op, args) => self.operation(ty, op, args, self.atoms(args)),
            Expr::Load(place) if self.symbols[place.mem].ty != ty => {
                let (name, elements) = (self.ty(ty), self.elements_from(place));
                match ty.lane() {
                    Ty::Bool => quote!(#name::load_bools(&#elements)),
                    _ => quote!(#name::load(&#elements)),
                }
            }
            Expr::Load(place) => self.load(place),
            Expr::Len(place) => {
                let container = self.path(place, usize::MAX);
                quote!(#container.len())
            }
            Expr::Literal(text) => text.parse().unwrap_or_default(),
            Expr::Invariant(invariant) => invariant.0.clone(),
        }
    }

    pub(super) fn sum(&self, ty: Ty, left: TokenStream, right: TokenStream) -> TokenStream {
        if ty.is_int() {
            quote!(#left.wrapping_add(#right))
        } else {
            quote!(#left + #right)
        }
    }

    /// An operation that gives a scalar, from the code for each operand.
    pub(super) fn operation(
        &self,
        ty: Ty,
        op: &Op,
        args: &[Atom],
        all: Vec<TokenStream>,
    ) -> TokenStream {
        let (private, operand) = (&self.private, self.symbols.ty(args[0]));
        let (a, rest, b) = (&all[0], &all[1..], all.get(1));
        match op {
            Op::Copy | Op::Detach | Op::Graft | Op::Splat | Op::Pack | Op::Pin => quote!(#a),
            Op::Sum => quote!(#a.sum()),
            Op::Nonzero => quote!(#a.is_nonzero()),
            Op::Add => self.sum(ty, a.clone(), quote!(#b)),
            Op::Sub if ty.is_int() => quote!(#a.wrapping_sub(#b)),
            Op::Mul if ty.is_int() => quote!(#a.wrapping_mul(#b)),
            Op::Neg if ty.is_int() => quote!(#a.wrapping_neg()),
            Op::Sub => quote!(#a - #b),
            Op::Mul | Op::Stretch => quote!(#a * #b),
            Op::Div => quote!(#a / #b),
            Op::Rem => quote!(#a % #b),
            Op::Neg => quote!(-#a),
            Op::Not => quote!(!#a),
            Op::And => quote!(#a & #b),
            Op::Or => quote!(#a | #b),
            Op::Xor => quote!(#a ^ #b),
            Op::Shl => quote!(#a.wrapping_shl(#b as u32)),
            Op::Shr => quote!(#a.wrapping_shr(#b as u32)),
            Op::Compare(comparison) => match comparison {
                Comparison::Lt => quote!(#a < #b),
                Comparison::Le => quote!(#a <= #b),
                Comparison::Gt => quote!(#a > #b),
                Comparison::Ge => quote!(#a >= #b),
                Comparison::Eq => quote!(#a == #b),
                Comparison::Ne => quote!(#a != #b),
            },
            Op::Select => {
                let otherwise = &all[2];
                quote!(if #a { #b } else { #otherwise })
            }
            Op::Cast => {
                let ty = self.ty(ty);
                quote!(#a as #ty)
            }
            Op::Distance if operand == Ty::USIZE => quote!(#b.saturating_sub(#a)),
            Op::Distance => quote!(if #a < #b { #b.abs_diff(#a) as usize } else { 0 }),
            Op::Method(it) if it.is_approximate && it.name == "tanh" => {
                quote!(#private::compiled::approximate::scalar_tanh(#a))
            }
            Op::Method(primitive) => {
                let name = format_ident!("{}", primitive.libm_name().unwrap_or(primitive.name));
                match primitive.is_special() {
                    true if primitive.libm_name().is_some() => {
                        quote!(#private::libm::#name(#(#all),*))
                    }
                    true => quote!(#private::special::#name(#(#all),*)),
                    false => quote!(#a.#name(#(#rest),*)),
                }
            }
            Op::Slope(slope) => self.slope(slope, args, all),
            Op::Scale { .. } if op.is_plain_product(args) => quote!(#a * #b),
            Op::Scale { either: false } => quote!(#private::compiled::scale(#a, #b)),
            Op::Scale { either: true } => quote!(#private::compiled::scale_either(#a, #b)),
            Op::Lane(lane) => self.lane_of(args[0], lane),
        }
    }

    /// A higher partial is the runtime's slope evaluated on nested dual numbers.
    fn slope(&self, slope: &Slope, args: &[Atom], mut all: Vec<TokenStream>) -> TokenStream {
        let (private, function) = (
            &self.private,
            format_ident!("{}", slope.function().trim_start_matches("libm_")),
        );
        let steps = all.split_off(slope.primitive.arity + 1);
        for (level, (&varied, step)) in slope.further.iter().zip(steps).enumerate() {
            let step = (0..level).fold(step, |step, _| quote!(#private::Dual::constant(#step)));
            for (position, arg) in all.iter_mut().enumerate() {
                if position == varied {
                    *arg = quote!(#private::Dual::new(#arg, [#step]));
                } else if self.symbols.ty(args[position]).lane().is_float() {
                    *arg = quote!(#private::Dual::constant(#arg));
                }
            }
        }
        let tangents = slope.further.iter().map(|_| quote!(.tangent()));
        let module = if slope.primitive.libm_name().is_some() {
            quote!(libm::slope)
        } else if slope.primitive.is_special() {
            quote!(special_slope)
        } else {
            quote!(slope)
        };
        quote!(#private::#module::#function(#(#all),*) #(#tangents)*)
    }
}
