//! ndarray.

use super::call::{Entry, Rule, method};
use super::dense::{self, Dense, FEW, Floats, Kernels, Layout, pool};
use super::forms::{dimensions, owned_form, view_form};
use super::short_cuts::{Probe, ShortCut, Test, active};
use crate::lifted::number::{Engine, Real};
use crate::lifted::value::{Convert, Element, In, Lifted, Map, Mismatch, Number, Shape, World};
use crate::scalar::Float;
use core::ops::{Add, Div, Mul, Sub};
use ndarray_0_17::linalg::{Dot, general_mat_mul, general_mat_vec_mul};
use ndarray_0_17::{
    Array, Array1, Array2, ArrayBase, ArrayRef, ArrayView, ArrayView2, ArrayViewMut2, Axis, Data,
    Dimension, Ix1, Ix2, LinalgScalar, ScalarOperand, ShapeBuilder,
};

impl From<crate::Matrix> for Array2<f64> {
    fn from(matrix: crate::Matrix) -> Self {
        Array2::from_shape_vec((matrix.nrows(), matrix.ncols()), matrix.into_vec())
            .expect("a matrix has all its elements")
    }
}

fn same_shape(value: &[usize], other: &[usize]) -> Result<(), Mismatch> {
    if let (&[a, b], &[c, d]) = (value, other) {
        return dimensions((a, b), (c, d));
    }
    value
        .iter()
        .zip(other)
        .try_for_each(|(value, other)| Mismatch::lengths(*value, *other))?;
    Mismatch::lengths(value.len(), other.len())
}

// A copy keeps the order in memory, on which the rounding of sums depends.
owned_form! {
    [I: Dimension] Array<D, I> => Array<D::In, I>, Array<D::Plain, I>,
    element: [], bounds: [],
    same: |a, b| same_shape(a.shape(), b.shape()),
    lines: |array| [array.iter()], [array.iter_mut()],
    rebuild: |array, each| array.map(each),
}

view_form! {
    [I: Dimension + 'static] ArrayView<'a, D, I> => ArrayView<'a, D::In, I>,
    element: [],
    numbers: |view| view.iter(),
    own: |view, each| view.map(each),
    view: |array| array.view(),
}

// An `ArrayRef` is to an `Array` what a slice is to a `Vec`.
impl<D: Lifted<Plain: Sized>, I> Lifted for ArrayRef<D, I> {
    type Plain = ArrayRef<D::Plain, I>;
}

impl<W: World, D: Shape<W, In: Sized>, I: Dimension> Shape<W> for ArrayRef<D, I> {
    type In = ArrayRef<D::In, I>;

    fn walk(
        value: &Self::In,
        other: &Self::In,
        visit: &mut impl FnMut(Number<W>),
    ) -> Result<(), Mismatch> {
        same_shape(value.shape(), other.shape())?;
        value
            .iter()
            .zip(other)
            .try_for_each(|(value, other)| D::walk(value, other, visit))
    }
    fn update(value: &mut Self::In, change: &mut impl FnMut(Number<W>) -> Number<W>) {
        value
            .iter_mut()
            .for_each(|element| D::update(element, change));
    }
}

impl<A: World, B: World, C, D: Element<A, B, C>, I: Dimension> Convert<A, B, C> for ArrayRef<D, I> {
    type Owned = Array<In<D, B>, I>;

    fn convert(from: &In<Self, A>, map: &impl Map<A, B, C>) -> Self::Owned {
        from.map(|element| D::convert(element, map))
    }
    fn merge(from: &In<Self, A>, to: &mut In<Self, B>, map: &impl Map<A, B, C>) {
        from.iter()
            .zip(to)
            .for_each(|(from, to)| D::merge(from, to, map));
    }
    fn merge_cells(_: &In<Self, A>, _: &In<Self, B>, _: &impl Map<A, B, C>) {}
}

impl<E: Engine, F: Float> ScalarOperand for Real<E, F> {}

// ndarray has these for each primitive.
macro_rules! scalar_on_the_left {
    ($($op:ident $method:ident)*) => {$(
        scalar_on_the_left!(@one $op $method [S: Data<Elem = Self>] ArrayBase<S, I>);
        scalar_on_the_left!(@one $op $method [S: Data<Elem = Self>] &ArrayBase<S, I>);
        scalar_on_the_left!(@one $op $method [] &ArrayRef<Self, I>);
    )*};
    (@one $op:ident $method:ident [$($generics:tt)*] $right:ty) => {
        impl<E: Engine, F: Float, I: Dimension, $($generics)*> $op<$right> for Real<E, F> {
            type Output = Array<Self, I>;

            fn $method(self, right: $right) -> Array<Self, I> {
                right.mapv(|element| self.$method(element))
            }
        }
    };
}

scalar_on_the_left!(Add add Sub sub Mul mul Div div);

/// A zero `beta` in either general product.
pub const SHORT_CUTS: &[ShortCut] = &[
    ShortCut::needless(Test::IsZero, || {
        let single = || Array2::<Probe>::ones((1, 1));
        general_mat_mul(
            active(1.0),
            &single(),
            &single(),
            active(0.0),
            &mut single(),
        )
    }),
    ShortCut::needless(Test::IsZero, || {
        let single = || Array1::<Probe>::ones(1);
        general_mat_vec_mul(
            active(1.0),
            &Array2::ones((1, 1)),
            &single(),
            active(0.0),
            &mut single(),
        )
    }),
];

#[derive(Clone, Copy)]
struct Ndarray;

impl Kernels for Ndarray {
    fn multiply(self, left: &Floats, right: &Floats) -> Floats {
        let layout = Layout::by_rows((left.layout.rows, right.layout.columns));
        let mut product = pool::zeros(layout.len());
        let mut to = ArrayViewMut2::from_shape(layout.shape(), &mut product)
            .expect("a matrix has all its elements");
        if layout.columns == 1 && left.layout.by_rows {
            general_mat_vec_mul(
                1.0,
                &view(left),
                &view(right).column(0),
                0.0,
                &mut to.column_mut(0),
            );
        } else {
            general_mat_mul(1.0, &view(left), &view(right), 0.0, &mut to);
        }
        Dense::constant(layout, product)
    }
}

fn view(matrix: &Floats) -> ArrayView2<'_, f64> {
    ArrayView2::from_shape(
        matrix.shape().set_f(!matrix.layout.by_rows),
        matrix.values(),
    )
    .expect("a matrix has all its elements")
}

fn floats<F: Float>(matrix: Array2<F>) -> Floats {
    let layout = Layout {
        by_rows: matrix.is_standard_layout(),
        ..Layout::by_rows(matrix.dim())
    };
    Dense::constant(
        layout,
        pool::collect(
            layout.len(),
            matrix.into_raw_vec_and_offset().0.into_iter().map(F::widen),
        ),
    )
}

fn dense<E: Engine, T: Entry<E>>(matrix: ArrayView2<'_, T>) -> Dense<E> {
    match (matrix.as_slice(), matrix.t().as_slice()) {
        (Some(elements), _) => Dense::new(Layout::by_rows(matrix.dim()), elements),
        (_, Some(elements)) => Dense::new(Layout::by_columns(matrix.dim()), elements),
        _ => Dense::from_lines(
            Layout::by_rows(matrix.dim()),
            core::iter::once(matrix.iter().copied()),
        ),
    }
}

fn lifted<E: Engine, F: Float>(matrix: &Dense<E>) -> Array2<Real<E, F>> {
    Array2::from_shape_vec(
        matrix.shape().set_f(!matrix.layout.by_rows),
        matrix.numbers().collect(),
    )
    .expect("a matrix has all its elements")
}

/// The values of a vector, contiguous only if the vector is. ndarray adds in another order if not.
fn plain_vector<E: Engine, T: Entry<E>>(vector: &ArrayRef<T, Ix1>) -> Array1<T::Float> {
    if vector.as_slice().is_some() {
        return vector.mapv(T::plain);
    }
    Array2::from_shape_fn((vector.len(), 2), |(index, _)| vector[index].plain())
        .index_axis_move(Axis(1), 0)
}

/// `dot` for one pair of dimensions.
pub trait Contraction<I> {
    type Output<N>;

    fn dot<E: Engine, F, T, U>(
        a: &ArrayRef<T, Self>,
        b: &ArrayRef<U, I>,
    ) -> Self::Output<Real<E, F>>
    where
        Self: Sized,
        F: Float + LinalgScalar,
        T: Entry<E, Float = F>,
        U: Entry<E, Float = F>;
}

macro_rules! contractions {
    ($(($left:ty, $right:ty) -> $output:ty: |$a:ident, $b:ident| $body:expr;)*) => {$(
        impl Contraction<$right> for $left {
            type Output<N> = $output;

            fn dot<E: Engine, F, T, U>($a: &ArrayRef<T, Self>, $b: &ArrayRef<U, $right>) -> Self::Output<Real<E, F>>
            where
                F: Float + LinalgScalar,
                T: Entry<E, Float = F>,
                U: Entry<E, Float = F>,
            {
                $body
            }
        }
    )*};
}

contractions! {
    (Ix2, Ix2) -> Array2<N>: |a, b| {
        let value = floats(Dot::dot(&a.mapv(T::plain), &b.mapv(U::plain)));
        lifted(&dense::<E, _>(a.view()).product(Ndarray, &dense(b.view()), value))
    };
    (Ix2, Ix1) -> Array1<N>: |a, b| {
        let value = floats(Dot::dot(&a.mapv(T::plain), &plain_vector::<E, _>(b)).insert_axis(Axis(1)));
        dense::<E, _>(a.view()).product(Ndarray, &dense(b.view().insert_axis(Axis(1))), value).numbers().collect()
    };
    (Ix1, Ix2) -> Array1<N>: |a, b| <Ix2 as Contraction<Ix1>>::dot::<E, F, U, T>(&b.t(), a);
    (Ix1, Ix1) -> N: |a, b| {
        let value = Dot::dot(&plain_vector::<E, _>(a), &plain_vector::<E, _>(b));
        dense::inner(&dense(a.view().insert_axis(Axis(1))), &dense(b.view().insert_axis(Axis(1))), value)
    };
}

/// The rules for arrays, and for references to their contents.
macro_rules! rules {
    ($([$($generics:tt)*] $array:ty;)*) => {$(
        rules!(@dot [$($generics)*] $array, [S2: Data<Elem = U>] ArrayBase<S2, J>);
        rules!(@dot [$($generics)*] $array, [] ArrayRef<U, J>);

        impl<E: Engine, T: Entry<E, Float: LinalgScalar> + LinalgScalar, I: Dimension, $($generics)*> Rule<E, method::sum, ()> for $array {
            type Output = Real<E, T::Float>;
            type Accepted = ();

            fn apply(&self, (): ()) -> Self::Output {
                match self.as_slice_memory_order() {
                    Some(elements) if elements.len() >= FEW => {
                        let numbers = Dense::new(Layout::by_rows((1, elements.len())), elements);
                        dense::sum(&numbers, ArrayView::from(&numbers.narrowed::<T::Float>()[..]).sum())
                    }
                    _ => self.sum().real(),
                }
            }
        }
    )*};
    (@dot [$($generics:tt)*] $array:ty, [$($more:tt)*] $argument:ty) => {
        impl<'a, E: Engine, F, T, U, I, J, $($generics)* $($more)*> Rule<E, method::dot, &'a $argument> for $array
        where
            F: Float + LinalgScalar,
            T: Entry<E, Float = F>,
            U: Entry<E, Float = F>,
            I: Contraction<J> + Dimension,
            J: Dimension,
        {
            type Output = <I as Contraction<J>>::Output<Real<E, F>>;
            type Accepted = &'a Array<T, J>;

            fn apply(&self, argument: &$argument) -> Self::Output {
                I::dot::<E, F, T, U>(self, argument)
            }
        }
    };
}

rules! {
    [S: Data<Elem = T>,] ArrayBase<S, I>;
    [] ArrayRef<T, I>;
}
