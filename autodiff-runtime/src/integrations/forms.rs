//! Macros that give other crates' containers their forms.

/// Makes a form of an owned container of `D`, which is `$in_world` in world `W`.
///
/// `lines` and `lines_mut` give the elements in one order, as lines that are each quick to iterate over.
/// `same` compares two shapes, and `rebuild` copies the container through a function of each element.
macro_rules! owned_form {
    (
        [$($generics:tt)*] $form:ty => $in_world:ty, $plain:ty,
        element: [$($element:tt)*], bounds: [$($bounds:tt)*],
        same: |$a:pat_param, $b:pat_param| $same:expr,
        lines: |$value:ident| $lines:expr, $lines_mut:expr,
        rebuild: |$from:ident, $each:ident| $rebuild:expr $(,)?
    ) => {
        const _: () = {
            use $crate::lifted::value::{Convert, Element, In, Lifted, Map, Mismatch, Number, Shape, World};
            use core::iter::zip;

            impl<D: Lifted<Plain: Sized + $($element)*> + $($element)*, $($generics)*> Lifted for $form where $($bounds)* {
                type Plain = $plain;
            }

            impl<W: World, D: Shape<W, In: Sized + $($element)*> + $($element)*, $($generics)*> Shape<W> for $form
            where
                $($bounds)*
            {
                type In = $in_world;

                fn walk(value: &Self::In, other: &Self::In, visit: &mut impl FnMut(Number<W>)) -> Result<(), Mismatch> {
                    let ($a, $b) = (value, other);
                    let same: Result<(), Mismatch> = $same;
                    same?;
                    let mut lines = zip({ let $value = value; $lines }, { let $value = other; $lines });
                    lines.try_for_each(|(a, b)| zip(a, b).try_for_each(|(value, other)| D::walk(value, other, visit)))
                }
                #[inline]
                fn visit($value: &Self::In, visit: &mut impl FnMut(Number<W>)) {
                    $lines.into_iter().flatten().for_each(|element| D::visit(element, visit));
                }
                #[inline]
                fn update($value: &mut Self::In, change: &mut impl FnMut(Number<W>) -> Number<W>) {
                    $lines_mut.into_iter().flatten().for_each(|element| D::update(element, change));
                }
            }

            impl<A: World, B: World, Context, D, $($generics)*> Convert<A, B, Context> for $form
            where
                D: Element<A, B, Context> + Shape<A, In: $($element)*> + Shape<B, In: $($element)*> + $($element)*,
                $($bounds)*
            {
                type Owned = In<Self, B>;

                fn convert($from: &In<Self, A>, map: &impl Map<A, B, Context>) -> In<Self, B> {
                    let $value = $from;
                    $crate::lifted::value::addresses::note_elements($from, $lines.into_iter().flatten());
                    let $each = |element: &In<D, A>| D::convert(element, map);
                    $rebuild
                }
                fn merge(from: &In<Self, A>, to: &mut In<Self, B>, map: &impl Map<A, B, Context>) {
                    let ($a, $b) = (from, &*to);
                    let same: Result<(), Mismatch> = $same;
                    if same.is_err() {
                        *to = <Self as Convert<A, B, Context>>::convert(from, map);
                        return;
                    }
                    let lines = zip({ let $value = from; $lines }, { let $value = to; $lines_mut });
                    lines.for_each(|(a, b)| zip(a, b).for_each(|(from, to)| D::merge(from, to, map)));
                }
                fn merge_cells(_: &In<Self, A>, _: &In<Self, B>, _: &impl Map<A, B, Context>) {}
            }
        };
    };
}
pub(super) use owned_form;

/// Makes a form of a read-only view of `D`, which can only be a constant.
///
/// `own` copies the view through a function of each element, and `view` borrows that copy.
macro_rules! view_form {
    (
        [$($generics:tt)*] $form:ty => $in_world:ty,
        element: [$($element:tt)*],
        numbers: |$value:ident| $numbers:expr,
        own: |$from:ident, $each:ident| $own:expr,
        view: |$owned:ident| $view:expr $(,)?
    ) => {
        const _: () = {
            use $crate::lifted::value::{Arena, Convert, Element, In, Map, Mismatch, Number, Shape, World};

            impl<'a, W: World, D: Shape<W, In: Sized + 'static + $($element)*>, $($generics)*> Shape<W> for $form {
                type In = $in_world;

                fn walk($value: &Self::In, _: &Self::In, visit: &mut impl FnMut(Number<W>)) -> Result<(), Mismatch> {
                    $numbers.for_each(|element| D::visit(element, visit));
                    Ok(())
                }
                fn update(_: &mut Self::In, _: &mut impl FnMut(Number<W>) -> Number<W>) {
                    $crate::integrations::forms::active_view()
                }
            }

            impl<'a, 'arena: 'a, A: World, B: World, D, $($generics)*> Convert<A, B, &'arena Arena> for $form
            where
                D: Element<A, B, &'arena Arena> + Shape<A, In: 'static + $($element)*> + Shape<B, In: 'static + $($element)*>,
            {
                type Owned = In<Self, B>;

                fn convert($from: &In<Self, A>, map: &impl Map<A, B, &'arena Arena>) -> In<Self, B> {
                    let $value = $from;
                    $crate::lifted::value::addresses::note_elements($from, $numbers);
                    let $each = |element: &In<D, A>| D::convert(element, map);
                    let $owned = map.context().keep($own);
                    $view
                }
                fn merge(_: &In<Self, A>, _: &mut In<Self, B>, map: &impl Map<A, B, &'arena Arena>) {
                    if !map.whole() {
                        $crate::integrations::forms::active_view()
                    }
                }
                fn merge_cells(_: &In<Self, A>, _: &In<Self, B>, _: &impl Map<A, B, &'arena Arena>) {}
            }
        };
    };
}
pub(super) use view_form;

#[cold]
pub(super) fn active_view() -> ! {
    panic!(
        "a view of a matrix or an array cannot have a shadow: pass a reference to the owned type, or make the view `Const`"
    )
}

/// Compares two sparse matrices, whose places are like the keys of a map.
pub(super) fn same_places(
    [value, other]: [(usize, usize); 2],
    are_equal: bool,
) -> Result<(), crate::lifted::value::Mismatch> {
    dimensions(value, other)?;
    are_equal
        .then_some(())
        .ok_or(crate::lifted::value::Mismatch::Keys)
}

/// Compares the rows and columns of two matrices.
pub(super) fn dimensions(
    value: (usize, usize),
    other: (usize, usize),
) -> Result<(), crate::lifted::value::Mismatch> {
    if value == other {
        Ok(())
    } else {
        Err(crate::lifted::value::Mismatch::Dimensions(
            value.into(),
            other.into(),
        ))
    }
}
