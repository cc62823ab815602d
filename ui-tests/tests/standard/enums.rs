//! Enums with active payloads, `Option`, `Result` and `?`.

use autodiff_runtime::autodiff;

autodiff! {
    #[derive(Clone, Copy)]
    enum Force { Idle, Push(f64), Spring { stiffness: f64, rest: f64 } }

    impl Force {
        fn of(kind: usize, v: f64) -> Force {
            match kind % 3 { 0 => Force::Push(v), 1 => Force::Spring { stiffness: v.cos(), rest: v }, _ => Force::Idle }
        }

        fn on(self, position: f64) -> f64 {
            match self {
                Force::Push(by) if by < 0.0 => by * position,
                Force::Push(by) => by + position,
                Force::Spring { stiffness, rest } => stiffness * (rest - position),
                Force::Idle => position,
            }
        }
    }

    #[derive(Clone, Debug)]
    enum Fault { Negative(f64), Other(String) }

    impl From<String> for Fault {
        fn from(text: String) -> Fault { Fault::Other(text) }
    }

    fn root(v: f64) -> Result<f64, Fault> {
        if v < 0.0 { Err(Fault::Negative(v)) } else { Ok(v.sqrt()) }
    }

    fn penalty(fault: Fault) -> f64 {
        match fault { Fault::Negative(v) => v * v, Fault::Other(text) => text.len() as f64 }
    }
}

table! { |x, y, k|
    compiled variant_changes_in_a_loop {
        let (mut force, mut position) = (super::Force::Idle, 0.3);
        for (i, &v) in x.iter().enumerate() {
            position = force.on(position);
            if i != k { force = super::Force::of(i, v * position); }
        }
        position
    }
    compiled payloads_change_in_a_vector {
        let mut forces: Vec<_> = x.iter().enumerate().map(|(i, &v)| super::Force::of(i, v)).collect();
        for (force, v) in forces.iter_mut().zip(y) {
            match force {
                super::Force::Push(by) | super::Force::Spring { rest: by, .. } => *by *= v,
                idle => *idle = super::Force::Push(*v),
            }
        }
        forces.iter().fold(0.3, |position, force| force.on(position))
    }
    compiled question_mark_converts {
        let run = || -> Result<f64, super::Fault> {
            let first = x.get(k).ok_or_else(|| format!("no element {k}"))?;
            Ok(super::root(*first)? * super::root(x[0])?)
        };
        run().unwrap_or_else(super::penalty)
    }
    compiled sum_stops_at_the_first_error {
        let total: Result<f64, _> = x.iter().skip(k).map(|&v| super::root(v * tick(0))).sum();
        total.clone().unwrap_or_else(super::penalty) * total.unwrap_or(2.0)
    }
    compiled collected_options {
        let all: Option<Vec<f64>> = (0..k.min(4)).map(|i| Some(x.get(i)? * y.get(i)?)).collect();
        all.map_or(x[0], |all| all.iter().fold(0.0, |sum, v| 0.5 * sum + v))
    }
}
