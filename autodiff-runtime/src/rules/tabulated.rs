//! A call's Jacobian as plain numbers, which any thread can apply.
//!
//! A rule's tape need not be `Send`, and the reverse sweep of a parallel loop may run elsewhere.

use crate::Error;
use crate::lifted::number::linear::{Linear, few_zeros};
use crate::scalar::Scalar;

/// The entries of one row that are not zero. An error waits until the row is needed.
type Row<S> = Result<Vec<(usize, S)>, Error>;

pub(super) struct Tabulated<S>(Vec<Row<S>>);

impl<S: Scalar> Tabulated<S> {
    pub fn of(map: &dyn Linear<S>, inputs: usize, outputs: usize) -> Self {
        let row = |output: usize| {
            let (mut seeds, mut row) = (few_zeros(outputs), few_zeros::<S>(inputs));
            seeds[output] = S::from_f64(1.0);
            map.pullback(&seeds, &mut row)?;
            let entries = row.into_iter().enumerate();
            Ok(entries.filter(|(_, entry)| !entry.vanishes()).collect())
        };
        Tabulated((0..outputs).map(row).collect())
    }

    pub fn pullback(&self, seeds: &[S], adjoints: &mut [S]) -> Result<(), Error> {
        for (row, seed) in self.0.iter().zip(seeds).filter(|it| !it.1.vanishes()) {
            for &(input, entry) in row.as_ref().map_err(Error::clone)? {
                adjoints[input] = adjoints[input] + seed.scale(entry);
            }
        }
        Ok(())
    }
}
