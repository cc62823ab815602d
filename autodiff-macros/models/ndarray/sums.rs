//! Sums, in the library's order.

use super::{Array, ArrayView, ArrayView1, Axis, Dimension, Order, Readable, RemoveAxis, Writable};
use num_traits::Float;

/// Adds whole groups of eight terms in eight lanes, and then the rest.
pub(super) fn add_in_lanes<T: Float>(count: usize, term: impl Fn(usize) -> T) -> T {
    let (mut lanes, groups) = ([T::zero(); 8], count / 8);
    for group in 0..groups {
        lanes = std::array::from_fn(|lane| lanes[lane] + term(8 * group + lane));
    }
    let sum = (0..4).fold(T::zero(), |sum, lane| sum + (lanes[lane] + lanes[lane + 4]));
    (8 * groups..count).fold(sum, |sum, k| sum + term(k))
}

fn sum_of_lane<T: Float>(lane: ArrayView1<'_, T>) -> T {
    if lane.layout.is_row_major() {
        add_in_lanes(lane.len(), |k| lane.data[lane.layout.offset + k])
    } else {
        lane.iter().fold(T::zero(), |sum, a| sum + *a)
    }
}

pub(super) fn sum_of<T: Float, D: Dimension>(array: ArrayView<'_, T, D>) -> T {
    let (layout, last) = (array.layout, D::rank() - 1);
    if layout.is_contiguous() {
        return add_in_lanes(array.len(), |k| array.data[layout.offset + k]);
    }
    layout
        .shape
        .with(last, 1)
        .indices()
        .fold(T::zero(), |sum, start| {
            sum + sum_of_lane(array.seen_as(layout.lane(last, layout.address(start))))
        })
}

pub(super) fn sum_along<T: Float, D: RemoveAxis>(
    array: ArrayView<'_, T, D>,
    axis: Axis,
) -> Array<T, D::Smaller> {
    let (layout, starts) = (array.layout, array.layout.without(axis.0));
    let shortest = (1..D::rank()).fold(0, |best, k| {
        if layout.strides[k] <= layout.strides[best] {
            k
        } else {
            best
        }
    });
    if axis.0 == shortest {
        return Array::<T, D::Smaller>::tabulate(
            starts.shape,
            Order::of(starts).is_column_major(),
            |start| sum_of_lane(array.seen_as(layout.lane(axis.0, starts.address(start)))),
        );
    }
    let mut sums =
        Array::<T, D::Smaller>::of_rows(starts.shape, vec![T::zero(); starts.shape.size()]);
    for section in array.axis_iter(axis) {
        sums.update(&section, |sum, a| sum + a);
    }
    sums
}
