//! Products of vectors and matrices.

use super::sums::add_in_lanes;
use super::{Array, Array1, Array2, ArrayView, ArrayView1, ArrayView2, Ix1, Ix2, Readable};
use crate::intrinsics::by_rule;
use num_traits::Float;

pub trait Dot<B> {
    type Output;
    fn dot(&self, other: &B) -> Self::Output;
}

fn inner<T: Float>(a: ArrayView1<'_, T>, b: ArrayView1<'_, T>) -> T {
    assert!(
        a.len() == b.len(),
        "ndarray: the inputs are not compatible for multiplication"
    );
    if a.layout.is_row_major() && b.layout.is_row_major() {
        add_in_lanes(a.len(), |k| {
            a.data[a.layout.offset + k] * b.data[b.layout.offset + k]
        })
    } else {
        a.iter()
            .zip(b.iter())
            .fold(T::zero(), |sum, (a, b)| sum + *a * *b)
    }
}

fn apply<T: Float>(matrix: ArrayView2<'_, T>, vector: ArrayView1<'_, T>) -> Array1<T> {
    assert!(
        matrix.ncols() == vector.len(),
        "ndarray: the inputs are not compatible for multiplication"
    );
    Array1::from_shape_fn(matrix.nrows(), |i| inner(matrix.row(i), vector))
}

/// The rule takes owned arrays. The values do not depend on their strides, but the result's
/// strides do.
fn multiply<T: Float>(a: ArrayView2<'_, T>, b: ArrayView2<'_, T>) -> Array2<T> {
    let product = a.to_owned().dot(&b.to_owned());
    let column_major = a.layout.strides[0] == 1 && b.layout.strides[0] == 1;
    Array2::tabulate(product.shape, column_major, |index| product[index])
}

impl<T: Float> Dot<Array2<T>> for Array2<T> {
    type Output = Array2<T>;
    fn dot(&self, _other: &Array2<T>) -> Array2<T> {
        by_rule()
    }
}

macro_rules! products {
    ($($D:ident $E:ident -> $Output:ty, |$a:ident, $b:ident| $result:expr;)*) => {$(
        products!(@ ArrayView<'_, T, $D>, ArrayView<'_, T, $E>, $Output, $a $b $result);
        products!(@ ArrayView<'_, T, $D>, Array<T, $E>, $Output, $a $b $result);
        products!(@ Array<T, $D>, ArrayView<'_, T, $E>, $Output, $a $b $result);
    )*};
    (@ $A:ty, $B:ty, $Output:ty, $a:ident $b:ident $result:expr) => {
        impl<T: Float> Dot<$B> for $A {
            type Output = $Output;
            fn dot(&self, other: &$B) -> $Output {
                let ($a, $b) = (self.view(), other.view());
                $result
            }
        }
    };
}

products! {
    Ix1 Ix1 -> T, |a, b| inner(a, b);
    Ix2 Ix1 -> Array1<T>, |a, b| apply(a, b);
    Ix1 Ix2 -> Array1<T>, |a, b| apply(b.t(), a);
    Ix2 Ix2 -> Array2<T>, |a, b| multiply(a, b);
}
products!(@ Array1<T>, Array1<T>, T, a b inner(a, b));
products!(@ Array2<T>, Array1<T>, Array1<T>, a b apply(a, b));
products!(@ Array1<T>, Array2<T>, Array1<T>, a b apply(b.t(), a));
