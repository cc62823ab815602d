//! Scalar types, variables and constants.

use std::collections::HashMap;
use std::fmt;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Var(pub u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Ty {
    Float(Float),
    Int(Int),
    Bool,
    /// One value for each direction of a wide derivative, or each of some iterations.
    Lanes(Lane, usize),
    /// A type that only rustc knows. No variable has it.
    Foreign,
    /// An inference variable. Gone after lowering.
    Unknown(u32),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Float {
    F32,
    F64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Lane {
    Float(Float),
    Bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Int {
    pub signed: bool,
    /// Absent for `usize` and `isize`.
    pub bits: Option<u8>,
}

/// An operand. A constant holds an integer's value, or the bits of a float widened to `f64`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Atom {
    Var(Var),
    Const(Ty, i128),
}

impl Ty {
    pub const F64: Ty = Ty::Float(Float::F64);
    pub const USIZE: Ty = Ty::int(false, None);
    pub const I32: Ty = Ty::int(true, Some(32));
    pub const U32: Ty = Ty::int(false, Some(32));

    const fn int(signed: bool, bits: Option<u8>) -> Ty {
        Ty::Int(Int { signed, bits })
    }

    pub fn named(name: &str) -> Option<Ty> {
        Some(match name {
            "f64" => Ty::F64,
            "f32" => Ty::Float(Float::F32),
            "bool" => Ty::Bool,
            "usize" | "isize" => Ty::int(name == "isize", None),
            "u8" | "u16" | "u32" | "u64" => Ty::int(false, name[1..].parse().ok()),
            "i8" | "i16" | "i32" | "i64" => Ty::int(true, name[1..].parse().ok()),
            _ => return None,
        })
    }

    pub fn is_float(self) -> bool {
        matches!(self, Ty::Float(_))
    }

    pub fn is_int(self) -> bool {
        matches!(self, Ty::Int(_))
    }

    /// The type of this many floats or `bool`s side by side.
    pub fn widened(self, width: usize) -> Ty {
        match self {
            Ty::Float(float) if width > 1 => Ty::Lanes(Lane::Float(float), width),
            Ty::Bool if width > 1 => Ty::Lanes(Lane::Bool, width),
            _ => self,
        }
    }

    /// How many lanes it has. A scalar has one.
    pub fn width(self) -> usize {
        match self {
            Ty::Lanes(_, width) => width,
            _ => 1,
        }
    }

    pub fn is_wide(self) -> bool {
        matches!(self, Ty::Lanes(..))
    }

    /// Whether it has enough lanes to gain from a wider instruction set than every CPU has.
    pub fn needs_long_vectors(self) -> bool {
        self.width() >= 4
    }

    /// The type of one lane.
    pub fn lane(self) -> Ty {
        match self {
            Ty::Lanes(Lane::Float(float), _) => Ty::Float(float),
            Ty::Lanes(Lane::Bool, _) => Ty::Bool,
            _ => self,
        }
    }
}

impl Int {
    /// The value modulo this type's range, taking pointers to be 64 bits wide.
    pub fn wrap(self, value: i128) -> i128 {
        let unused = 128 - u32::from(self.bits.unwrap_or(64));
        if self.signed {
            (value << unused) >> unused
        } else {
            (((value << unused) as u128) >> unused) as i128
        }
    }
}

impl Atom {
    pub const TRUE: Atom = Atom::Const(Ty::Bool, 1);
    pub const FALSE: Atom = Atom::Const(Ty::Bool, 0);

    pub fn usize(value: usize) -> Atom {
        Atom::Const(Ty::USIZE, value as i128)
    }

    pub fn bool(value: bool) -> Atom {
        Atom::Const(Ty::Bool, value.into())
    }

    pub fn float(ty: Ty, value: f64) -> Atom {
        let rounded = match ty.lane() {
            Ty::Float(Float::F32) => f64::from(value as f32),
            _ => value,
        };
        Atom::Const(ty, rounded.to_bits().into())
    }

    pub fn zero(ty: Ty) -> Atom {
        Atom::Const(ty, 0)
    }

    /// The zero that a sum starts from: `-0.0 + x` is `x` for every `x`, so the addition folds.
    pub fn empty_sum(ty: Ty) -> Atom {
        Atom::float(ty, -0.0)
    }

    /// The same for integers too.
    pub fn no_terms(ty: Ty) -> Atom {
        match ty.is_int() {
            true => Atom::zero(ty),
            false => Atom::empty_sum(ty),
        }
    }

    pub fn var(self) -> Option<Var> {
        match self {
            Atom::Var(var) => Some(var),
            Atom::Const(..) => None,
        }
    }

    /// What replaces it, if it is one of these variables, or else itself.
    pub fn substituted(self, by: &HashMap<Var, Atom>) -> Atom {
        *self.var().and_then(|var| by.get(&var)).unwrap_or(&self)
    }

    /// The value of an integer or `bool` constant.
    pub fn as_int(self) -> Option<i128> {
        match self {
            Atom::Const(Ty::Int(_) | Ty::Bool | Ty::Unknown(_), value) => Some(value),
            _ => None,
        }
    }

    pub fn as_usize(self) -> Option<usize> {
        self.as_int().and_then(|value| value.try_into().ok())
    }

    /// The value of a float constant, or of every lane of a wide one.
    pub fn as_float(self) -> Option<f64> {
        match self {
            Atom::Const(ty, bits) if ty.lane().is_float() => Some(f64::from_bits(bits as u64)),
            _ => None,
        }
    }

    pub fn is_zero(self) -> bool {
        self.as_int() == Some(0) || self.as_float() == Some(0.0)
    }
}

impl From<Var> for Atom {
    fn from(var: Var) -> Atom {
        Atom::Var(var)
    }
}

impl fmt::Display for Ty {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match *self {
            Ty::Float(Float::F32) => write!(f, "f32"),
            Ty::Float(Float::F64) => write!(f, "f64"),
            Ty::Int(Int { signed, bits }) => {
                let size = bits.map_or("size".into(), |bits| bits.to_string());
                write!(f, "{}{size}", if signed { 'i' } else { 'u' })
            }
            Ty::Bool => write!(f, "bool"),
            Ty::Lanes(_, width) => write!(f, "{}x{width}", self.lane()),
            Ty::Foreign | Ty::Unknown(_) => write!(f, "_"),
        }
    }
}
