//! Where the elements of an array lie in its storage.

use super::{Dimension, InsertAxis, Ix1, RemoveAxis};

#[derive(Clone, Copy)]
pub struct Layout<D> {
    pub(super) offset: usize,
    pub(super) shape: D,
    /// The library's strides. A slice that leaves an axis one element sets its stride to zero.
    pub(crate) strides: D,
    /// The strides for addresses. They skip that rule, so that a step of one stays a constant.
    pub(super) steps: D,
    /// Whether this is all of an owned array, which has no gaps whatever its strides are.
    pub(super) whole: bool,
}

impl<D: Dimension> Layout<D> {
    pub(super) fn of_whole(shape: D, strides: D) -> Self {
        let steps = if D::rank() == 1 {
            D::of(|_| 1)
        } else {
            strides
        };
        Self {
            offset: 0,
            shape,
            strides,
            steps,
            whole: true,
        }
    }
    pub(super) fn address(&self, index: D) -> usize {
        (0..D::rank()).fold(self.offset, |address, k| address + index[k] * self.steps[k])
    }
    pub(super) fn checked_address(&self, index: D) -> usize {
        for k in 0..D::rank() {
            assert!(index[k] < self.shape[k], "ndarray: index out of bounds");
        }
        self.address(index)
    }
    /// The address of element `n`, counting row by row.
    pub(super) fn nth(&self, n: usize) -> usize {
        if D::rank() == 1 {
            self.offset + n * self.steps[0]
        } else if self.is_row_major() {
            self.offset + n
        } else {
            let sizes = self.shape.row_major();
            self.address(D::of(|k| n / sizes[k] % self.shape[k]))
        }
    }

    /// Whether these steps give the same addresses as ours.
    pub(super) fn moves_like(&self, steps: D) -> bool {
        (0..D::rank()).fold(true, |same, k| {
            same && (self.steps[k] == steps[k] || self.shape[k] <= 1)
        })
    }
    pub(super) fn is_row_major(&self) -> bool {
        self.moves_like(self.shape.row_major()) || self.shape.size() == 0
    }
    /// Whether the elements fill a range of addresses, in any order.
    pub(super) fn is_contiguous(&self) -> bool {
        self.whole
            || self.is_row_major()
            || self.address(D::of(|k| self.shape[k] - 1)) + 1 == self.offset + self.shape.size()
    }

    pub(super) fn rearranged<E: Dimension>(&self, old_axis: impl Fn(usize) -> usize) -> Layout<E> {
        let moved = |numbers: D| E::of(|k| numbers[old_axis(k)]);
        Layout {
            offset: self.offset,
            shape: moved(self.shape),
            strides: moved(self.strides),
            steps: moved(self.steps),
            whole: self.whole,
        }
    }
    pub(super) fn reversed(&self) -> Self {
        self.rearranged::<D>(|k| D::rank() - 1 - k)
    }
    /// The same elements, with the axis of the shortest step swapped for the last.
    pub(super) fn fastest_last(&self) -> Self {
        let last = D::rank() - 1;
        let faster = |best: usize, k: usize| {
            self.shape[k] > 1 && (self.shape[best] <= 1 || self.steps[k] < self.steps[best])
        };
        let fastest = (0..last).fold(last, |best, k| if faster(best, k) { k } else { best });
        self.rearranged::<D>(|k| {
            if k == last {
                fastest
            } else if k == fastest {
                last
            } else {
                k
            }
        })
    }
    pub(super) fn broadcast<E: Dimension>(&self, shape: E) -> Layout<E> {
        let (old, steps) = (self.shape.widened::<E>(1), self.steps.widened::<E>(0));
        for k in 0..E::rank() {
            assert!(
                old[k] == shape[k] || old[k] == 1,
                "ndarray: could not broadcast the array"
            );
        }
        let steps = E::of(|k| if old[k] == shape[k] { steps[k] } else { 0 });
        Layout {
            offset: self.offset,
            shape,
            strides: steps,
            steps,
            whole: false,
        }
    }
    /// The line along an axis that starts at an address.
    pub(super) fn lane(&self, axis: usize, offset: usize) -> Layout<Ix1> {
        Layout {
            offset,
            whole: false,
            ..self.rearranged::<Ix1>(|_| axis)
        }
    }
}

impl<D: RemoveAxis> Layout<D> {
    pub(super) fn without(&self, axis: usize) -> Layout<D::Smaller> {
        assert!(axis < D::rank(), "ndarray: no such axis");
        Layout {
            whole: false,
            ..self.rearranged::<D::Smaller>(|k| if k < axis { k } else { k + 1 })
        }
    }
    pub(super) fn at(&self, axis: usize, index: usize) -> Layout<D::Smaller> {
        assert!(index < self.shape[axis], "ndarray: index out of bounds");
        Layout {
            offset: self.offset + index * self.steps[axis],
            ..self.without(axis)
        }
    }
}

impl<D: InsertAxis> Layout<D> {
    pub(super) fn with_new(&self, axis: usize) -> Layout<D::Larger> {
        assert!(axis <= D::rank(), "ndarray: no such axis");
        let grown = |numbers: D| {
            D::Larger::of(|k| {
                if k == axis {
                    1
                } else {
                    numbers[if k < axis { k } else { k - 1 }]
                }
            })
        };
        Layout {
            offset: self.offset,
            shape: grown(self.shape),
            strides: grown(self.strides),
            steps: grown(self.steps),
            whole: self.whole,
        }
    }
}
