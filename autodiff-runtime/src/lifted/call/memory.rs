//! Guards for code that reads memory as another type, since a lifted number is wider than a float.

use super::operand::CastFrom;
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

/// The size of the plain counterpart of a `T` that has this size. Generic code tells floats apart by it.
#[track_caller]
pub fn plain_size<T: ?Sized>(size: usize) -> usize {
    let name = type_name::<T>();
    if name.split('<').next().is_some_and(|path| {
        path.ends_with("::real::Real") && !path.starts_with(['[', '(', '&', '*'])
    }) {
        return if name.ends_with(", f32>") {
            size_of::<f32>()
        } else {
            size_of::<f64>()
        };
    }
    assert!(
        !is_lifted::<T>(),
        "marked code asks for the size of a value with floats, but in a derivative they are wider: \
         spell the type out in `size_of`"
    );
    size
}

#[track_caller]
pub fn plain_size_of_val<T: ?Sized>(value: &T) -> usize {
    plain_size::<T>(size_of_val(value))
}

/// Gives back an address or a comparison of two, if the function's own would tell the same.
#[inline]
#[track_caller]
pub fn by_address<T>(value: T) -> T {
    #[cfg(feature = "std")]
    crate::lifted::value::addresses::check();
    value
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
