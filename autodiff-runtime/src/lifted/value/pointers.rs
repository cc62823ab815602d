//! The forms of `Box`, `Rc` and `Arc`.

use super::{
    Convert, In, Inert, Lifted, Map, Mismatch, Native, Number, Shape, World, addresses, cells,
};
use std::rc::Rc;
use std::sync::Arc;

macro_rules! pointer {
    ($pointer:ident, unique: $unique:expr, shared: $shared:expr) => {
        impl<T: Inert + ?Sized> Inert for $pointer<T> {}

        impl<T: Native + ?Sized> Native for $pointer<T> {}

        impl<T: Lifted + ?Sized> Lifted for $pointer<T> {
            type Plain = $pointer<T::Plain>;
        }

        impl<W: World, D: Shape<W> + ?Sized> Shape<W> for $pointer<D> {
            type In = $pointer<D::In>;

            fn walk(value: &Self::In, other: &Self::In, visit: &mut impl FnMut(Number<W>)) -> Result<(), Mismatch> {
                D::walk(value, other, visit)
            }
            fn update(value: &mut Self::In, change: &mut impl FnMut(Number<W>) -> Number<W>) {
                match $unique(value) {
                    Some(value) => D::update(value, change),
                    None => D::visit(value, &mut |_| {
                        panic!(concat!(
                            "a shadow holds an `", stringify!($pointer), "` that has other owners, so it \
                             cannot take a derivative: give the shadow its own, or mark the field \
                             #[autodiff(passive)]"
                        ))
                    }),
                }
            }
        }

        impl<A: World, B: World, C, D> Convert<A, B, C> for $pointer<D>
        where
            D: Convert<A, B, C, Owned: Into<Box<In<D, B>>>> + ?Sized,
        {
            type Owned = In<Self, B>;

            fn convert(from: &In<Self, A>, map: &impl Map<A, B, C>) -> In<Self, B> {
                addresses::note(&**from);
                let (copy, has_cells): (Box<In<D, B>>, _) = cells::copies_cells(|| D::convert(from, map).into());
                assert!(
                    !(has_cells && $shared(from)),
                    concat!(
                        "a cell behind an `", stringify!($pointer), "` with several owners cannot enter or \
                         leave a derivative, whose copies would no longer share it: build it inside the \
                         marked function, or mark the field #[autodiff(passive)]"
                    )
                );
                copy.into()
            }
            fn merge(from: &In<Self, A>, to: &mut In<Self, B>, map: &impl Map<A, B, C>) {
                match $unique(to) {
                    Some(to) if !map.whole() => D::merge(from, to, map),
                    _ => *to = <Self as Convert<A, B, C>>::convert(from, map),
                }
            }
            fn merge_cells(from: &In<Self, A>, to: &In<Self, B>, map: &impl Map<A, B, C>) {
                D::merge_cells(from, to, map);
            }
        }
    };
}

fn unbox<T: ?Sized>(boxed: &mut Box<T>) -> Option<&mut T> {
    Some(boxed)
}

pointer!(Box, unique: unbox, shared: |_| false);
pointer!(Rc, unique: Rc::get_mut, shared: |rc| Rc::strong_count(rc) > 1);
pointer!(Arc, unique: Arc::get_mut, shared: |arc| Arc::strong_count(arc) > 1);
