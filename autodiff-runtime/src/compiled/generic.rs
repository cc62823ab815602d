//! Lets a derivative that is generic over its number type call code that was compiled for `f64`.

use core::any::{Any, TypeId};

#[inline(always)]
pub fn is_f64<T: 'static>() -> bool {
    TypeId::of::<T>() == TypeId::of::<f64>()
}

/// The value, under another spelling of its type.
#[inline(always)]
pub fn same<From: Copy + 'static, To: Copy + 'static>(value: From) -> To {
    let value: &dyn Any = &value;
    *value.downcast_ref().expect("`is_f64` guards this call")
}
