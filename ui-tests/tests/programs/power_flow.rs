//! Power systems: the losses of a grid, by Gauss-Seidel on phasors whose operators come from a macro.
use autodiff_runtime::prelude::*;

#[autodiff]
mod model {
    #[derive(Clone, Copy, PartialEq, Debug, Default)]
    pub struct Phasor {
        re: f64,
        im: f64,
    }

    macro_rules! operators {
    ($($name:ident::$method:ident($a:ident, $b:ident) = ($re:expr, $im:expr);)*) => {$(
        impl<T: Into<Phasor>> ::std::ops::$name<T> for Phasor {
            type Output = Phasor;
            #[inline]
            fn $method(self, other: T) -> Phasor {
                let ($a, $b): (Phasor, Phasor) = (self, other.into());
                Phasor { re: $re, im: $im }
            }
        }
    )*};
}

    operators! {
        Add::add(a, b) = (a.re + b.re, a.im + b.im);
        Sub::sub(a, b) = (a.re - b.re, a.im - b.im);
        Mul::mul(a, b) = (a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re);
        Div::div(a, b) = ((a * b.conj()).re / b.norm(), (a * b.conj()).im / b.norm());
    }

    macro_rules! phasor {
        ($re:expr) => {
            phasor!($re, 0.0)
        };
        ($re:expr, $im:expr) => {
            Phasor {
                re: $re as f64,
                im: $im as f64,
            }
        };
    }

    impl From<f64> for Phasor {
        fn from(re: f64) -> Self {
            phasor!(re)
        }
    }

    impl Phasor {
        fn conj(self) -> Self {
            Self {
                im: -self.im,
                ..self
            }
        }
        fn norm(&self) -> f64 {
            self.re.mul_add(self.re, self.im * self.im)
        }
    }

    #[derive(Debug)]
    enum Bus {
        Slack,
        Load(Phasor),
    }

    struct Line {
        ends: [usize; 2],
        admittance: Phasor,
    }

    #[derive(Debug)]
    pub struct Diverged(pub f64);

    fn solve(buses: &[Bus], lines: &[Line]) -> Result<Vec<Phasor>, Diverged> {
        let mut voltages = vec![phasor!(1); buses.len()];
        let mut worst = f64::NAN;
        for _ in 0..500 {
            worst = 0.0;
            for (i, bus) in buses.iter().enumerate() {
                let Bus::Load(demand) = *bus else { continue };
                let (own, inflow) = lines.iter().filter(|line| line.ends.contains(&i)).fold(
                    (Phasor::default(), phasor!(0, 0)),
                    |(own, inflow),
                     &Line {
                         ends: [a, b],
                         admittance,
                     }| {
                        (own + admittance, inflow + admittance * voltages[a + b - i])
                    },
                );
                let next = (inflow - (demand / voltages[i]).conj()) / own;
                worst = worst.max((std::mem::replace(&mut voltages[i], next) - next).norm());
            }
            if worst < 1e-29 {
                return Ok(voltages);
            }
        }
        Err(Diverged(worst))
    }

    pub fn objective(p: &[f64]) -> f64 {
        let buses = [
            Bus::Slack,
            Bus::Load(phasor!(p[0], p[1])),
            Bus::Load(phasor!(0.4, 0.1) * p[2]),
        ];
        let lines = [[0, 1], [1, 2], [0, 2]].map(|ends| Line {
            ends,
            admittance: phasor!(1) / phasor!(p[3], 0.1 + 0.02 * ends[1] as f64),
        });
        match solve(&buses, &lines) {
            Ok(v) => {
                lines
                    .iter()
                    .map(|line| line.admittance.re * (v[line.ends[0]] - v[line.ends[1]]).norm())
                    .sum::<f64>()
                    * 100.
            }
            Err(error) => panic!("{error:?} for {buses:?}"),
        }
    }
}

#[autodiff(Reverse, Active, Duplicated, of = model::objective)]
fn reverse(x: &[f64], dx: &mut [f64], seed: f64) -> f64;

#[autodiff(Forward, Duplicated, Duplicated, of = model::objective)]
fn forward(x: &[f64], dx: &[f64]) -> (f64, f64);

#[test]
fn matches_finite_differences() {
    let point = [0.6, 0.2, 1.1, 0.03];
    ui_tests::check_both_modes(&point, model::objective, reverse, forward);
}
