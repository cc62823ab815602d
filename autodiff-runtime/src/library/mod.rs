//! Functions that come with their derivatives. Each has a twin that is written by hand.

/// Declares the carrier through which marked code finds a function's twin.
macro_rules! carrier {
    ($name:ident<$engine:ident> { $($twin:tt)* }) => {
        #[doc(hidden)]
        #[allow(non_camel_case_types)]
        pub enum $name<$engine> {
            __Original,
            __Engine(core::marker::PhantomData<$engine>),
        }

        impl<$engine: crate::lifted::number::Engine> $name<$engine> {
            #[inline(always)]
            pub fn __pick<T>(twin: T, _: Self) -> T {
                twin
            }

            $($twin)*
        }
    };
}

#[cfg(feature = "std")]
pub(crate) mod checkpoint;
#[cfg(feature = "std")]
pub(crate) mod flat;
#[cfg(feature = "std")]
pub mod implicit;
pub mod libm;
#[cfg(feature = "std")]
pub(crate) mod rerun;
pub mod special;
#[cfg(feature = "std")]
pub(crate) mod zeros_like;
