//! Guards for code that reads memory as another type, since a lifted number is wider than a float.

use core::any::type_name;

/// Only a name can tell this of any type, pointers and all.
fn is_lifted<T: ?Sized>() -> bool {
    let name = type_name::<T>();
    name.contains("::real::Real<") || name.contains("::__Marked")
}

/// Gives `from` back if its memory can be read as that of a `To`.
#[track_caller]
pub fn same_memory<To: ?Sized, From>(from: From) -> From {
    assert!(
        is_lifted::<From>() == is_lifted::<To>(),
        "marked code reads floats as other data or other data as floats, but in a derivative they \
         are wider: use `to_bits` and `from_bits`, or mark the function #[autodiff(passive)]"
    );
    from
}

/// Calls `cast` under that guard, if `from` points to memory.
#[track_caller]
pub fn reinterpreted_part<From, To>(from: From, cast: impl FnOnce(From) -> To) -> To {
    let name = type_name::<From>();
    // Matrices have a `cast` too, which converts.
    match name.starts_with(['*', '&']) || name.starts_with("core::ptr::") {
        true => cast(same_memory::<To, From>(from)),
        false => cast(from),
    }
}

/// Calls `transmute` under that guard, if the sizes agree.
#[track_caller]
pub fn reinterpreted<From, To>(from: From, transmute: impl FnOnce(From) -> To) -> To {
    let from = same_memory::<To, From>(from);
    assert!(
        size_of::<From>() == size_of::<To>(),
        "marked code transmutes between types whose sizes differ in a derivative: convert field by field"
    );
    transmute(from)
}
