//! Indexing and arithmetic.

use super::{
    Array, ArrayView, ArrayViewMut, DimMax, Dimension, IntoDimension, Readable, Writable, Zip,
};
use std::ops::{
    Add, AddAssign, Div, DivAssign, Index, IndexMut, Mul, MulAssign, Neg, Sub, SubAssign,
};

fn common_shape<D: DimMax<E>, E: Dimension>(a: D, b: E) -> D::Max {
    let (a, b) = (a.widened::<D::Max>(1), b.widened::<D::Max>(1));
    D::Max::of(|k| if a[k] == 1 { b[k] } else { a[k] })
}

fn combined<T: Copy + 'static, D: Dimension, E: Dimension, M: Dimension>(
    a: ArrayView<'_, T, D>,
    b: ArrayView<'_, T, E>,
    shape: M,
    f: impl Fn(T, T) -> T,
) -> Array<T, M> {
    let (a, b) = (
        a.seen_as(a.layout.broadcast(shape)),
        b.seen_as(b.layout.broadcast(shape)),
    );
    Zip::from(a).and(b).map_collect(|a, b| f(*a, *b))
}

/// An owned operand becomes the result if it has the result's shape.
fn reusing<T: Copy + 'static, D: Dimension, E: Dimension, M: Dimension>(
    owned: Array<T, D>,
    other: ArrayView<'_, T, E>,
    shape: M,
    f: impl Fn(T, T) -> T,
) -> Array<T, M> {
    if D::rank() < M::rank() || !shape.same(owned.shape.widened::<M>(1)) {
        return combined(owned.view(), other, shape, f);
    }
    let mut result = Array {
        data: owned.data,
        shape,
        strides: owned.strides.widened::<M>(0),
    };
    result.update(&other, f);
    result
}

macro_rules! reading {
    ($($Kind:ident $($life:lifetime)?;)*) => {$(
        impl<T: Copy, D: Dimension, I: IntoDimension<Dim = D>> Index<I> for $Kind<$($life,)? T, D> {
            type Output = T;
            fn index(&self, index: I) -> &T {
                &self.data[self.layout().checked_address(index.into_dimension())]
            }
        }
        impl<T: Copy + Neg<Output = T>, D: Dimension> Neg for &$Kind<$($life,)? T, D> {
            type Output = Array<T, D>;
            fn neg(self) -> Array<T, D> { self.mapv(|a| -a) }
        }
    )*};
}

reading!(Array; ArrayView '_; ArrayViewMut '_;);

impl<T: Copy, D: Dimension, I: IntoDimension<Dim = D>> IndexMut<I> for Array<T, D> {
    fn index_mut(&mut self, index: I) -> &mut T {
        let address = self.layout().checked_address(index.into_dimension());
        &mut self.data[address]
    }
}
impl<T: Copy, D: Dimension, I: IntoDimension<Dim = D>> IndexMut<I> for ArrayViewMut<'_, T, D> {
    fn index_mut(&mut self, index: I) -> &mut T {
        &mut self.data[self.layout.checked_address(index.into_dimension())]
    }
}

macro_rules! operators {
    ($($Op:ident $op:ident $Assign:ident $assign:ident $sign:tt;)*) => {$(
        operators!(@borrowed $Op $op $sign Array);
        operators!(@borrowed $Op $op $sign ArrayView '_);
        operators!(@assigning $Op $Assign $assign $sign Array);
        operators!(@assigning $Op $Assign $assign $sign ArrayViewMut '_);
        impl<T: Copy + $Op<Output = T> + 'static, D: DimMax<B::Dim>, B: Readable<Element = T>>
            $Op<&B>
            for Array<T, D>
        {
            type Output = Array<T, D::Max>;
            fn $op(self, other: &B) -> Self::Output {
                let shape = common_shape(self.shape, other.raw_dim());
                reusing(self, other.view(), shape, |a, b| a $sign b)
            }
        }
        impl<D: Dimension> $Op<f32> for Array<f32, D> {
            type Output = Self;
            fn $op(self, b: f32) -> Self { &self $sign b }
        }
        impl<D: Dimension> $Op<f64> for Array<f64, D> {
            type Output = Self;
            fn $op(self, b: f64) -> Self { &self $sign b }
        }
        operators!(@owned $Op $op $sign Array);
        operators!(@owned $Op $op $sign ArrayView '_);
    )*};
    (@owned $Op:ident $op:ident $sign:tt $Kind:ident $($life:lifetime)?) => {
        impl<T: Copy + $Op<Output = T> + 'static, D: DimMax<E>, E: Dimension>
            $Op<$Kind<$($life,)? T, E>>
            for Array<T, D>
        {
            type Output = Array<T, D::Max>;
            fn $op(self, other: $Kind<$($life,)? T, E>) -> Self::Output { self $sign &other }
        }
    };
    (@borrowed $Op:ident $op:ident $sign:tt $Kind:ident $($life:lifetime)?) => {
        impl<T: Copy + $Op<Output = T> + 'static, D: DimMax<B::Dim>, B: Readable<Element = T>>
            $Op<&B>
            for &$Kind<$($life,)? T, D>
        {
            type Output = Array<T, D::Max>;
            fn $op(self, other: &B) -> Self::Output {
                combined(self.view(), other.view(), common_shape(self.raw_dim(), other.raw_dim()),
                    |a, b| a $sign b)
            }
        }
        impl<T: Copy + $Op<Output = T> + 'static, D: DimMax<E>, E: Dimension> $Op<Array<T, E>>
            for &$Kind<$($life,)? T, D>
        {
            type Output = Array<T, D::Max>;
            fn $op(self, other: Array<T, E>) -> Self::Output {
                let shape = common_shape(self.raw_dim(), other.shape);
                reusing(other, self.view(), shape, |b, a| a $sign b)
            }
        }
        operators!(@float f32 $Op $op $sign $Kind $($life)?);
        operators!(@float f64 $Op $op $sign $Kind $($life)?);
    };
    (@float $F:ident $Op:ident $op:ident $sign:tt $Kind:ident $($life:lifetime)?) => {
        impl<D: Dimension> $Op<$F> for &$Kind<$($life,)? $F, D> {
            type Output = Array<$F, D>;
            fn $op(self, b: $F) -> Array<$F, D> { self.mapv(|a| a $sign b) }
        }
        impl<D: Dimension> $Op<&$Kind<$($life,)? $F, D>> for $F {
            type Output = Array<$F, D>;
            fn $op(self, other: &$Kind<$($life,)? $F, D>) -> Array<$F, D> {
                other.mapv(|b| self $sign b)
            }
        }
    };
    (@assigning $Op:ident $Assign:ident $assign:ident $sign:tt $Kind:ident $($life:lifetime)?) => {
        impl<T: Copy + $Op<Output = T>, D: Dimension, B: Readable<Element = T>> $Assign<&B>
            for $Kind<$($life,)? T, D>
        {
            fn $assign(&mut self, other: &B) { self.update(other, |a, b| a $sign b); }
        }
        impl<D: Dimension> $Assign<f32> for $Kind<$($life,)? f32, D> {
            fn $assign(&mut self, b: f32) { self.mapv_inplace(|a| a $sign b); }
        }
        impl<D: Dimension> $Assign<f64> for $Kind<$($life,)? f64, D> {
            fn $assign(&mut self, b: f64) { self.mapv_inplace(|a| a $sign b); }
        }
    };
}

operators! {
    Add add AddAssign add_assign +;
    Sub sub SubAssign sub_assign -;
    Mul mul MulAssign mul_assign *;
    Div div DivAssign div_assign /;
}
