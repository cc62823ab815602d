//! sprs.

use super::forms::{owned_form, same_places};
use super::short_cuts::{Probe, ShortCut, Test, active};
use crate::Pattern;
use crate::lifted::value::Native;
use sprs_0_11::{CsMat, CsMatI, CsVec, SpIndex};

impl Pattern {
    /// A sprs matrix with these values. A plan can then evaluate straight into its `data_mut()`.
    ///
    /// # Panics
    ///
    /// If there is not one value for each entry.
    #[track_caller]
    pub fn to_sprs(&self, values: Vec<f64>) -> CsMat<f64> {
        let (starts, rows) = self.parts_for(&values);
        CsMat::new_csc((self.nrows(), self.ncols()), starts, rows, values)
    }
}

owned_form! {
    [I: SpIndex, P: SpIndex] CsMatI<D, I, P> => CsMatI<D::In, I, P>, CsMatI<D::Plain, I, P>,
    element: [], bounds: [],
    same: |a, b| same_places(
        [a.shape(), b.shape()],
        (a.storage(), a.indptr().raw_storage(), a.indices()) == (b.storage(), b.indptr().raw_storage(), b.indices()),
    ),
    lines: |matrix| [matrix.data().iter()], [matrix.data_mut().iter_mut()],
    rebuild: |matrix, each| matrix.map(each),
}

// The type of a `TriMat`'s elements is often still to be inferred where it is compressed.
impl<T: Native, I: SpIndex, P: SpIndex> Native for CsMatI<T, I, P> {}

fn single(value: f64) -> CsMat<Probe> {
    CsMat::new((1, 1), vec![0, 1], vec![0], vec![active(value)])
}

/// Where sprs would not store a zero, whose derivative need not be one.
pub const SHORT_CUTS: &[ShortCut] = &[
    ShortCut::needless(Test::IsZero, || _ = &single(0.0) + &single(0.0)),
    ShortCut::needless(Test::IsZero, || {
        _ = CsMat::empty(sprs_0_11::CSR, 1).append_outer(&[active(0.0)])
    }),
    ShortCut::needless(Test::IsZero, || {
        _ = CsMat::empty(sprs_0_11::CSR, 1).append_outer_iter([(0, active(0.0))])
    }),
    ShortCut::needless(Test::Unequal, || {
        _ = &single(0.0) * &CsVec::new(1, vec![0], vec![active(0.0)])
    })
    .when(|question| question.is_active && !question.holds),
    ShortCut::refused(Test::Greater, || {
        _ = CsMat::csr_from_dense(single(0.0).to_dense().view(), Probe::constant(0.0))
    })
    .when(|question| question.is_active && question.is_negligible()),
];
