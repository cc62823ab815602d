//! Kernels of other kinds: gradient time over primal time in each of four spellings.

use super::{Row, Suite};
use crate::subject::Entry;
use crate::table::Column::{Ratio, Spread, Time};
use autodiff_examples::evals::zeroed;
use autodiff_kernels::inputs::Input;
use autodiff_kernels::{KERNELS, Kernel, SPELLINGS};

/// The primal of each spelling. Its gradient goes by the spelling's own name.
const PRIMALS: [&str; 4] = ["primal 0", "primal 1", "primal 2", "primal 3"];

pub fn suite() -> Suite {
    Suite {
        name: "kernels",
        columns: &[
            ("Primal", Time(PRIMALS[0])),
            (SPELLINGS[0], Ratio(SPELLINGS[0], PRIMALS[0])),
            (SPELLINGS[1], Ratio(SPELLINGS[1], PRIMALS[1])),
            (SPELLINGS[2], Ratio(SPELLINGS[2], PRIMALS[2])),
            (SPELLINGS[3], Ratio(SPELLINGS[3], PRIMALS[3])),
            ("Slowest / fastest gradient", Spread(&SPELLINGS)),
        ],
        rows: KERNELS.map(row).into(),
    }
}

fn row(kernel: Kernel) -> Row {
    let input = move || (kernel.input)(kernel.size);
    let entries = kernel
        .spellings
        .into_iter()
        .enumerate()
        .flat_map(|(i, spelling)| {
            let primal = Entry::call(PRIMALS[i], input, move |Input { x, data, n }, out| {
                zeroed(out, 1)[0] = (spelling.objective)(x, data, *n);
            });
            let gradient = Entry::call(SPELLINGS[i], input, move |Input { x, data, n }, out| {
                (spelling.gradient)(x, zeroed(out, x.len()), data, *n, 1.0);
            });
            [
                primal,
                if i == 0 {
                    gradient
                } else {
                    gradient.agreeing_with(SPELLINGS[0])
                },
            ]
        });
    Row::new(kernel.name, entries)
}
