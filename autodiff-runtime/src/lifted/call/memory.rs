//! Guards for code that reads memory as another type, since a lifted number is wider than a float.

use super::operand::CastFrom;
use crate::lifted::number::{Engine, Real};
use core::any::type_name;
use core::marker::PhantomData;

/// Only a name can tell this of any type, pointers and all.
fn is_lifted<T: ?Sized>() -> bool {
    let name = type_name::<T>();
    name.contains("::real::Real<") || name.contains("::__Marked")
}

/// Gives `from` back if its memory can be read as that of a `To`.
#[track_caller]
fn same_memory<To: ?Sized, From>(from: From) -> From {
    assert!(
        is_lifted::<From>() == is_lifted::<To>(),
        "marked code reads floats as other data or other data as floats, but in a derivative they \
         are wider: use `to_bits` and `from_bits`, or mark the function #[autodiff(passive)]"
    );
    from
}

/// Calls `cast` under that guard, if `from` points to memory.
#[track_caller]
pub fn reinterpreted_part<From, To>(
    _: PhantomData<From>,
    from: From,
    cast: impl FnOnce(From) -> To,
) -> To {
    let name = type_name::<From>();
    // Matrices have a `cast` too, which converts.
    match name.starts_with(['*', '&']) || name.starts_with("core::ptr::") {
        true => cast(same_memory::<To, From>(from)),
        false => cast(from),
    }
}

/// Calls `transmute` under that guard, if the sizes agree.
#[track_caller]
pub fn reinterpreted<From, To>(
    _: PhantomData<From>,
    from: From,
    transmute: impl FnOnce(From) -> To,
) -> To {
    let from = same_memory::<To, From>(from);
    assert!(
        size_of::<From>() == size_of::<To>(),
        "marked code transmutes between types whose sizes differ in a derivative: convert field by field"
    );
    transmute(from)
}

/// Gives the result of `align_to` back, under that guard.
#[track_caller]
pub fn aligned<Ends, Middle>((start, middle, end): (Ends, Middle, Ends)) -> (Ends, Middle, Ends) {
    (same_memory::<Middle, Ends>(start), middle, end)
}

/// What a question about the memory of a `T` gives for its plain counterpart. Generic code tells
/// floats apart by it. `answers` are those for a `T`, an `f32` and an `f64`.
#[track_caller]
fn plain_layout<E: Engine, T: ?Sized>([own, single, double]: [usize; 3]) -> usize {
    if type_name::<T>() == type_name::<Real<E, f32>>() {
        return single;
    } else if type_name::<T>() == type_name::<Real<E, f64>>() {
        return double;
    }
    assert!(
        !is_lifted::<T>(),
        "marked code asks for the size or alignment of a value with floats, but in a derivative they \
         are wider: spell the type out in `size_of` or `align_of`"
    );
    own
}

/// Stand-ins for the functions of `std` that describe a type, which describe its plain counterpart.
pub struct Described<E>(PhantomData<E>);

impl<E: Engine> Described<E> {
    #[track_caller]
    pub fn size_of<T>() -> usize {
        plain_layout::<E, T>([size_of::<T>(), size_of::<f32>(), size_of::<f64>()])
    }

    #[track_caller]
    pub fn size_of_val<T: ?Sized>(value: &T) -> usize {
        plain_layout::<E, T>([size_of_val(value), size_of::<f32>(), size_of::<f64>()])
    }

    #[track_caller]
    pub fn align_of<T>() -> usize {
        plain_layout::<E, T>([align_of::<T>(), align_of::<f32>(), align_of::<f64>()])
    }

    #[track_caller]
    pub fn align_of_val<T: ?Sized>(value: &T) -> usize {
        plain_layout::<E, T>([align_of_val(value), align_of::<f32>(), align_of::<f64>()])
    }

    #[cfg(feature = "std")]
    pub fn type_name<T: ?Sized>() -> &'static str {
        use std::collections::BTreeMap;
        use std::sync::{Mutex, PoisonError};
        static NAMES: Mutex<BTreeMap<&str, &str>> = Mutex::new(BTreeMap::new());
        let engine = type_name::<E>();
        let plain = || {
            let name = type_name::<T>()
                .replace(type_name::<Real<E, f32>>(), "f32")
                .replace(type_name::<Real<E, f64>>(), "f64");
            let parts = [
                format!("<{engine}>"),
                format!("{engine}, "),
                format!(", {engine}"),
                "__Marked".into(),
            ];
            &*parts
                .iter()
                .fold(name, |name, part| name.replace(part, ""))
                .leak()
        };
        let mut names = NAMES.lock().unwrap_or_else(PoisonError::into_inner);
        names.entry(type_name::<T>()).or_insert_with(plain)
    }

    #[cfg(feature = "std")]
    pub fn type_name_of_val<T: ?Sized>(_: &T) -> &'static str {
        Self::type_name::<T>()
    }
}

/// Gives back an address or a comparison of two, if the function's own would tell the same.
#[inline]
#[track_caller]
pub fn by_address<T>(value: T) -> T {
    #[cfg(feature = "std")]
    crate::lifted::value::addresses::check();
    value
}

/// Gives back an operand of `==` or of a cast to an integer, under that guard if it is a pointer.
#[inline]
#[track_caller]
pub fn if_address<T>(operand: T) -> T {
    let name = type_name::<T>().trim_start_matches('&');
    match name.starts_with('*') || name.starts_with("core::ptr::") {
        true => by_address(operand),
        false => operand,
    }
}

macro_rules! pointers {
    ($($from:tt $to:tt),*) => {$(
        impl<T, U> CastFrom<*$from T> for *$to U {
            #[track_caller]
            fn cast(source: *$from T) -> Self {
                same_memory::<U, _>(source) as Self
            }
        }
    )*};
}

pointers!(const const, const mut, mut const, mut mut);

/// Panics if a downcast to `Twin` is about to miss a value that the function's own would find.
#[inline]
#[track_caller]
pub fn check_downcast<Original: 'static, Twin: 'static>(holds_original: bool) {
    use core::any::{TypeId, type_name};
    assert!(
        !holds_original || TypeId::of::<Original>() == TypeId::of::<Twin>(),
        "marked code downcasts a `{}` that unmarked code made: mark that code with #[autodiff], or \
         downcast it there",
        type_name::<Original>()
    );
}

/// What a downcast gives.
pub trait Downcast {
    fn has_missed(&self) -> bool;
}

impl Downcast for bool {
    fn has_missed(&self) -> bool {
        !self
    }
}

impl<T> Downcast for Option<T> {
    fn has_missed(&self) -> bool {
        self.is_none()
    }
}

impl<T, Object> Downcast for Result<T, Object> {
    fn has_missed(&self) -> bool {
        self.is_err()
    }
}

/// Gives back the result of a downcast to a type that is inferred, or is the generic `Target`. Its
/// original cannot be named, so a miss cannot be told from that of a value that unmarked code made.
#[track_caller]
pub fn certain_downcast<Target: ?Sized, R: Downcast>(result: R) -> R {
    assert!(
        !(result.has_missed() && (is_lifted::<Target>() || is_lifted::<R>())),
        "marked code downcasts to a generic or inferred type with floats, and may have missed a value \
         that unmarked code made: spell the type out, as in `downcast_ref::<Spring>()`"
    );
    result
}
