//! The forms of nalgebra's matrices, points and transformations.

use super::nalgebra::{
    Const, DMatrix, DMatrixView, DVector, DVectorView, Dyn, Isometry, Matrix, Point, Quaternion,
    Rotation, SMatrix, Scalar, Translation, Unit, VecStorage,
};
use crate::integrations::forms::{dimensions, owned_form, view_form};
use crate::lifted::value::{Convert, Element, In, Lifted, Map, Mismatch, Number, Shape, World};

type OnHeap<T, R, C> = Matrix<T, R, C, VecStorage<T, R, C>>;

macro_rules! on_heap {
    ($([$($generics:tt)*] $rows:ty, $columns:ty;)*) => {$(
        owned_form! {
            [$($generics)*] OnHeap<D, $rows, $columns> => OnHeap<D::In, $rows, $columns>, OnHeap<D::Plain, $rows, $columns>,
            element: [Scalar], bounds: [],
            same: |a, b| dimensions(a.shape(), b.shape()),
            lines: |matrix| [matrix.as_slice()], [matrix.as_mut_slice()],
            rebuild: |matrix, each| {
                let (rows, columns) = matrix.shape_generic();
                Matrix::from_data(VecStorage::new(rows, columns, matrix.as_slice().iter().map(each).collect()))
            },
        }
    )*};
}

on_heap! {
    [] Dyn, Dyn;
    [const C: usize] Dyn, Const<C>;
    [const R: usize] Const<R>, Dyn;
}

/// Types of a fixed size that keep their numbers in one matrix.
macro_rules! fixed {
    ($($name:ident<$($size:ident),*>: |$value:ident| $matrix:expr, $matrix_mut:expr, $wrap:expr;)*) => {$(
        owned_form! {
            [$(const $size: usize),*] $name<D $(, $size)*> => $name<D::In $(, $size)*>, $name<D::Plain $(, $size)*>,
            element: [Scalar], bounds: [],
            same: |_, _| Ok(()),
            lines: |$value| [$matrix.as_slice()], [$matrix_mut.as_mut_slice()],
            rebuild: |$value, each| $wrap($matrix.map(|element| each(&element))),
        }
    )*};
}

fixed! {
    SMatrix<R, C>: |matrix| matrix, matrix, core::convert::identity;
    Point<N>: |point| point.coords, point.coords, Point::from;
    Translation<N>: |translation| translation.vector, translation.vector, |vector| Translation { vector };
    Quaternion<>: |quaternion| quaternion.coords, quaternion.coords, |coords| Quaternion { coords };
    Rotation<N>: |rotation| rotation.matrix(), rotation.matrix_mut_unchecked(), Rotation::from_matrix_unchecked;
}

view_form! {
    [] DMatrixView<'a, D> => DMatrixView<'a, D::In>,
    element: [Scalar],
    numbers: |view| view.iter(),
    own: |view, each| DMatrix::from_iterator(view.nrows(), view.ncols(), view.iter().map(each)),
    view: |matrix| matrix.as_view(),
}

view_form! {
    [] DVectorView<'a, D> => DVectorView<'a, D::In>,
    element: [Scalar],
    numbers: |view| view.iter(),
    own: |view, each| DVector::from_iterator(view.nrows(), view.iter().map(each)),
    view: |vector| vector.as_view(),
}

owned_form! {
    [] Unit<D> => Unit<D::In>, Unit<D::Plain>,
    element: [], bounds: [],
    same: |_, _| Ok(()),
    lines: |unit| [[unit.as_ref()]], [[unit.as_mut_unchecked()]],
    rebuild: |unit, each| Unit::new_unchecked(each(unit.as_ref())),
}

// An isometry has parts of two types.
impl<D: Lifted<Plain: Sized>, R: Lifted<Plain: Sized>, const N: usize> Lifted
    for Isometry<D, R, N>
{
    type Plain = Isometry<D::Plain, R::Plain, N>;
}

impl<W: World, D: Shape<W, In: Scalar> + Scalar, R: Shape<W, In: Sized>, const N: usize> Shape<W>
    for Isometry<D, R, N>
{
    type In = Isometry<D::In, R::In, N>;

    fn walk(
        value: &Self::In,
        other: &Self::In,
        visit: &mut impl FnMut(Number<W>),
    ) -> Result<(), Mismatch> {
        R::walk(&value.rotation, &other.rotation, visit)?;
        Translation::<D, N>::walk(&value.translation, &other.translation, visit)
    }
    fn update(value: &mut Self::In, change: &mut impl FnMut(Number<W>) -> Number<W>) {
        R::update(&mut value.rotation, change);
        Translation::<D, N>::update(&mut value.translation, change);
    }
}

impl<A: World, B: World, C, D, R: Element<A, B, C>, const N: usize> Convert<A, B, C>
    for Isometry<D, R, N>
where
    D: Element<A, B, C> + Shape<A, In: Scalar> + Shape<B, In: Scalar> + Scalar,
{
    type Owned = In<Self, B>;

    fn convert(from: &In<Self, A>, map: &impl Map<A, B, C>) -> In<Self, B> {
        let rotation = R::convert(&from.rotation, map);
        Isometry {
            rotation,
            translation: Translation::<D, N>::convert(&from.translation, map),
        }
    }
    fn merge(from: &In<Self, A>, to: &mut In<Self, B>, map: &impl Map<A, B, C>) {
        R::merge(&from.rotation, &mut to.rotation, map);
        Translation::<D, N>::merge(&from.translation, &mut to.translation, map);
    }
    fn merge_cells(_: &In<Self, A>, _: &In<Self, B>, _: &impl Map<A, B, C>) {}
}
