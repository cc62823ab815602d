//! What a rule and a checkpoint cost.

use super::{Row, Suite};
use crate::subject::Entry;
use crate::table::Column::{Memory, Ratio, Time};
use autodiff_examples::evals::zeroed;
use autodiff_runtime::{checkpoint, prelude::*};

#[path = "../../../examples/linear_solve/lu.rs"]
mod lu;

/// The gradient of a function of a linear solve, through the rules of the `linear_solve` example.
pub fn rule_suite() -> Suite {
    const N: usize = 200;
    let input = || {
        let scattered = |count: usize| Vec::from_iter((1..=count).map(|i| ((i * i) as f64).sin()));
        (scattered(N * N), scattered(N))
    };
    let entries = [
        Entry::call("primal", input, |(a, b), out| {
            zeroed(out, 1)[0] = lu::energy(a, b);
        }),
        Entry::call("both", input, |(a, b), out| {
            let (da, db) = zeroed(out, N * N + N).split_at_mut(N * N);
            lu::d_energy(a, da, b, db, 1.0);
        }),
        Entry::call("rule", input, |(a, b), out| {
            let (da, db) = zeroed(out, N * N + N).split_at_mut(N * N);
            lu::by_both(a, da, b, db, vec![1.0; N]);
        }),
        Entry::call("b", input, |(a, b), out| {
            lu::d_energy_by_b(a, b, zeroed(out, N), 1.0);
        }),
    ];
    Suite {
        name: "rule",
        columns: &[
            ("Primal", Time("primal")),
            ("Its own derivative / primal", Ratio("rule", "primal")),
            ("A caller's gradient / primal", Ratio("both", "primal")),
            ("With a constant matrix", Ratio("b", "primal")),
        ],
        rows: vec![Row::new("solve 200x200", entries)],
    }
}

autodiff_runtime::autodiff! {
    const PENDULUMS: usize = 8;

    /// A ring of pendulums, each coupled to its neighbours.
    struct Ring {
        angles: [f64; PENDULUMS],
        speeds: [f64; PENDULUMS],
    }

    impl Ring {
        fn released() -> Ring {
            Ring { angles: std::array::from_fn(|i| 0.1 * i as f64), speeds: [0.0; PENDULUMS] }
        }

        /// The parameters are gravity, coupling and damping.
        fn advance(&mut self, p: &[f64]) {
            let dt = 1e-4;
            for i in 0..PENDULUMS {
                let around = self.angles[(i + 1) % PENDULUMS] + self.angles[(i + PENDULUMS - 1) % PENDULUMS];
                let pull = p[1] * (around - 2.0 * self.angles[i]) - p[0] * self.angles[i].sin();
                self.speeds[i] += dt * (pull - p[2] * self.speeds[i]);
            }
            for i in 0..PENDULUMS {
                self.angles[i] += dt * self.speeds[i];
            }
        }

        fn kinetic_energy(&self) -> f64 {
            self.speeds.iter().map(|speed| 0.5 * speed * speed).sum()
        }
    }

    #[autodiff(Reverse, wrt(p), engine = lifted, name = plain_lifted)]
    #[autodiff(Reverse, wrt(p), engine = compiled, name = plain_compiled)]
    fn plain(p: &[f64], steps: usize) -> f64 {
        let mut ring = Ring::released();
        for _ in 0..steps {
            ring.advance(p);
        }
        ring.kinetic_energy()
    }

    #[autodiff(Reverse, wrt(p), engine = lifted, name = checkpointed_lifted)]
    #[autodiff(Reverse, wrt(p), engine = compiled, name = checkpointed_compiled)]
    fn checkpointed(p: &[f64], steps: usize) -> f64 {
        checkpoint(Ring::released(), p, steps, |ring, p, _| ring.advance(p)).kinetic_energy()
    }
}

/// The gradient of a simulation of 100,000 steps, checkpointed and plain, on each engine.
pub fn checkpoint_suite() -> Suite {
    const STEPS: usize = 100_000;
    type Gradient = fn(&[f64], &mut [f64], usize, f64) -> f64;
    let entry = |name, gradient: Gradient| {
        Entry::call(
            name,
            || [9.81, 3.0, 0.1],
            move |p, out| {
                gradient(p, zeroed(out, 3), STEPS, 1.0);
            },
        )
    };
    let row = |engine, plain, checkpointed| {
        let checkpointed = entry("checkpointed", checkpointed).agreeing_with("plain");
        Row::new(engine, [entry("plain", plain), checkpointed])
    };
    Suite {
        name: "checkpoint",
        columns: &[
            ("Plain", Time("plain")),
            ("Checkpointed / plain", Ratio("checkpointed", "plain")),
            ("Memory, plain", Memory("plain")),
            ("Memory, checkpointed", Memory("checkpointed")),
        ],
        rows: vec![
            row("compiled", plain_compiled, checkpointed_compiled),
            row("lifted", plain_lifted, checkpointed_lifted),
        ],
    }
}
