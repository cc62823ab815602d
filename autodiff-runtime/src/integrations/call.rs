//! How a twin finds the rule for another crate's method or operator.
//!
//! The macro sees no types, so it wraps every call that has a suitable name, and every product.
//! Where no rule applies, the wrapper runs the call as it was written.

use crate::lifted::number::{Engine, Real};
use crate::scalar::Float;
use core::marker::PhantomData;

/// The names of the methods that have rules. The macro has the same list.
#[allow(non_camel_case_types)]
pub mod method {
    macro_rules! names {
        ($($name:ident)*) => {$(pub enum $name {})*};
    }
    names! {
        acos acosh angle angle_to asin asinh cbrt cholesky complex_eigenvalues determinant dot eigenvalues exp
        inverse is_zero lerp_slerp llt ln lu magnitude magnitude_squared norm norm_l2 norm_squared numeric
        partial_piv_lu polar powc powf pseudo_inverse rank recompose scaled_axis schur self_adjoint_eigen
        self_adjoint_eigenvalues singular_values singular_values_unordered slerp solve sp_cholesky sp_lu sqrt squared_norm_l2
        sum svd svd_unordered symmetric_eigen symmetric_eigenvalues tr_mul try_inverse try_lerp_slerp try_slerp try_svd
        try_symmetric_eigen
    }
    // Constructors, whose first argument stands as the receiver.
    names! {
        homogeneous_rotation isometry_matrix_rotation isometry_rotation nearest_quaternion nearest_rotation
        new_cholesky new_isometry new_isometry_matrix new_ldl new_rotation new_schur new_similarity
        new_similarity_matrix new_svd new_symmetric_eigen new_unit_quaternion quaternion_between
        rotation_between rotation_wrt_point scaled_quaternion_between scaled_rotation_between try_new_unit
        try_unit_and_length
    }
}

/// The rule for the method `Name` with the argument `A`, which is a tuple unless there is just one.
pub trait Rule<E, Name, A> {
    type Output;
    /// What the method itself would take. A rule also mixes plain operands with lifted ones.
    type Accepted;

    #[track_caller]
    fn apply(&self, argument: A) -> Self::Output;
}

macro_rules! through_references {
    ($($reference:ty),*) => {$(
        impl<E, Name, A, T: Rule<E, Name, A> + ?Sized> Rule<E, Name, A> for $reference {
            type Output = T::Output;
            type Accepted = T::Accepted;

            fn apply(&self, argument: A) -> T::Output {
                T::apply(self, argument)
            }
        }
    )*};
}

through_references!(&T, &mut T);

/// A method call: `Call::new(&receiver, hint, argument).ruled().or(|argument| receiver.name(argument))`.
///
/// The inherent `ruled` hides that of [`NoRule`] only where there is a rule.
pub struct Call<'a, E, Name, T: ?Sized, A> {
    receiver: &'a T,
    argument: A,
    name: PhantomData<(E, Name)>,
}

impl<'a, E, Name, T: ?Sized, A> Call<'a, E, Name, T, A> {
    /// Knowing the argument's type first makes rustc reborrow a `&mut` that it would otherwise move.
    #[inline(always)]
    pub fn new(receiver: &'a T, _: PhantomData<A>, argument: A) -> Self {
        Call {
            receiver,
            argument,
            name: PhantomData,
        }
    }
}

impl<E, Name, T: Rule<E, Name, A> + ?Sized, A> Call<'_, E, Name, T, A> {
    #[inline(always)]
    #[track_caller]
    pub fn ruled(self) -> Ruled<T::Output, T::Accepted> {
        Ruled(self.receiver.apply(self.argument), PhantomData)
    }
}

pub trait NoRule {
    type Argument;
    fn ruled(self) -> Unruled<Self::Argument>;
}

impl<E, Name, T: ?Sized, A> NoRule for Call<'_, E, Name, T, A> {
    type Argument = A;

    #[inline(always)]
    fn ruled(self) -> Unruled<A> {
        Unruled(self.argument)
    }
}

pub struct Ruled<O, A>(O, PhantomData<A>);

impl<O, A> Ruled<O, A> {
    #[inline(always)]
    pub fn or<R>(self, _as_written: impl FnOnce(A) -> R) -> O {
        self.0
    }
}

pub struct Unruled<A>(A);

impl<A> Unruled<A> {
    #[inline(always)]
    pub fn or<R>(self, as_written: impl FnOnce(A) -> R) -> R {
        as_written(self.0)
    }
}

/// The product by a rule, if there is one.
///
/// An operand's type may still be unknown here, so the choice must be able to wait. The twin passes
/// a literal `0` as `Tie`: where both impls apply, rustc falls back to `i32`, which selects the rule.
#[inline(always)]
pub fn product<L: Product<R, O, Tie>, R, O, Tie>(left: &L, right: &R, _: Tie) -> Option<O> {
    left.by_rule(right)
}

pub trait Product<R, O, Tie> {
    fn by_rule(&self, right: &R) -> Option<O>;
}

impl<L, R, O> Product<R, O, u8> for L {
    #[inline(always)]
    fn by_rule(&self, _: &R) -> Option<O> {
        None
    }
}

/// Implements [`Product`] for two types, owned or borrowed, by a function of two references.
macro_rules! products {
    ($generics:tt $left:ty, $right:ty => $output:ty, $bounds:tt, $rule:expr) => {
        products!(@one $generics $left, $right => $output, $bounds, $rule);
        products!(@one $generics &$left, $right => $output, $bounds, $rule);
        products!(@one $generics $left, &$right => $output, $bounds, $rule);
        products!(@one $generics &$left, &$right => $output, $bounds, $rule);
    };
    (@one [$($generics:tt)*] $left:ty, $right:ty => $output:ty, [$($bounds:tt)*], $rule:expr) => {
        impl<$($generics)*> $crate::integrations::call::Product<$right, $output, i32> for $left
        where
            $($bounds)*
        {
            #[inline]
            fn by_rule(&self, right: &$right) -> Option<$output> {
                $rule(self, right)
            }
        }
    };
}
pub(super) use products;

/// An element of a rule's operand: a lifted number, or a plain float that was captured or is passive.
pub trait Entry<E: Engine>: Copy + PartialEq + core::fmt::Debug + 'static {
    type Float: Float;

    fn real(self) -> Real<E, Self::Float>;

    #[inline(always)]
    fn plain(self) -> Self::Float {
        self.real().value
    }
}

impl<E: Engine, F: Float> Entry<E> for Real<E, F> {
    type Float = F;

    #[inline(always)]
    fn real(self) -> Self {
        self
    }
}

macro_rules! plain_entries {
    ($($float:ident)*) => {$(
        impl<E: Engine> Entry<E> for $float {
            type Float = $float;

            #[inline(always)]
            fn real(self) -> Real<E, $float> {
                Real::constant(self)
            }
        }
    )*};
}

plain_entries!(f32 f64);
