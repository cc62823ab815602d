//! Tangents that do not exist, such as those of the eigenvectors of a repeated eigenvalue.
//!
//! Forward mode cannot know whether they will be used. So they are a NaN with a mark, which arithmetic
//! hands on, and which is refused where a tangent is read. A processor that drops the mark leaves a NaN.

/// The mark lies in the bits that single precision keeps.
const MARKED: u64 = 0x7ffd_1ff0_0000_0000;

pub const UNDEFINED: f64 = f64::from_bits(MARKED);

#[inline(always)]
pub fn refuse_if_marked(tangent: f64) {
    if tangent.abs().to_bits() == MARKED {
        refuse();
    }
}

#[cold]
pub fn refuse() -> ! {
    panic!(
        "the vectors of a repeated eigenvalue or singular value have no derivative, nor have those of a zero \
         singular value, a repeated eigenvalue of a general matrix or a result that nalgebra gets wrong, and \
         a zero norm or angle has no second one: use the values alone and at first order, use `polar`, \
         `pseudo_inverse`, `exp`, `symmetric_eigenvalues` or `norm_squared`, or separate the values"
    )
}
