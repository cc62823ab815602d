//! Translates each eval's input from JSON and its output back.

use crate::Result;
use crate::timer::Timer;
use autodiff_examples::evals::saddle::{Mode, NESTINGS};
use autodiff_examples::evals::*;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

/// Evaluates the function of that name on an input.
type Handler = fn(&str, Value, &mut Timer) -> Result<Value>;

pub fn find(module: &str) -> Result<Handler> {
    Ok(match module {
        "ba" => ba,
        "det" => det,
        "gmm" => gmm,
        "hello" => hello,
        "ht" => ht,
        "kmeans" => kmeans,
        "llsq" => llsq,
        "lse" => lse,
        "lstm" => lstm,
        "ode" => ode,
        "particle" => particle,
        "saddle" => saddle,
        _ => return Err(format!("there is no eval called `{module}`").into()),
    })
}

enum Output {
    Primal(Vec<f64>),
    Derivative(Vec<f64>),
}
use Output::{Derivative, Primal};

impl Output {
    /// The usual shape: a number for the primal, and a flat array for its gradient.
    fn scalar_or_gradient(self) -> Value {
        match self {
            Primal(value) => json!(value[0]),
            Derivative(gradient) => json!(gradient),
        }
    }
}

/// Runs the primal or the derivative, whichever of `names` the `function` is.
fn run(
    problem: &mut impl Eval,
    names: [&str; 2],
    function: &str,
    timer: &mut Timer,
) -> Result<Output> {
    let mut out = Vec::new();
    if function == names[0] {
        timer.repeat(|| problem.primal(&mut out));
        Ok(Primal(out))
    } else if function == names[1] {
        timer.repeat(|| problem.derivative(&mut out));
        Ok(Derivative(out))
    } else {
        Err(unknown(function, &names))
    }
}

const OBJECTIVE: [&str; 2] = ["objective", "jacobian"];
const PRIMAL: [&str; 2] = ["primal", "gradient"];

fn unknown(function: &str, names: &[&str]) -> Box<dyn std::error::Error> {
    format!("this eval has no function `{function}`, only {names:?}").into()
}

fn field<T: DeserializeOwned>(object: &Value, name: &str) -> Result<T> {
    T::deserialize(&object[name]).map_err(|error| format!("in `{name}`: {error}").into())
}

/// A matrix, flattened by rows.
fn matrix(object: &Value, name: &str, width: usize) -> Result<Vec<f64>> {
    let rows: Vec<Vec<f64>> = field(object, name)?;
    match rows.iter().find(|row| row.len() != width) {
        Some(row) => {
            Err(format!("a row of `{name}` has {} numbers, not {width}", row.len()).into())
        }
        None => Ok(rows.concat()),
    }
}

fn width(object: &Value, name: &str) -> Result<usize> {
    let first_row = object[name][0].as_array();
    Ok(first_row.ok_or(format!("`{name}` has no rows"))?.len())
}

fn rows(flat: &[f64], count: usize) -> Value {
    let width = flat.len().checked_div(count).unwrap_or(0);
    (0..count)
        .map(|row| &flat[row * width..][..width])
        .collect()
}

fn hello(function: &str, input: Value, timer: &mut Timer) -> Result<Value> {
    let x = serde_json::from_value(input)?;
    match function {
        "square" => Ok(timer.repeat(|| hello::square(x)).into()),
        "double" => Ok(timer.repeat(|| hello::d_square(x, 1.0)).into()),
        _ => Err(unknown(function, &["square", "double"])),
    }
}

fn gmm(function: &str, input: Value, timer: &mut Timer) -> Result<Value> {
    let (d, k): (usize, usize) = (field(&input, "d")?, field(&input, "k")?);
    let params = [
        field(&input, "alpha")?,
        matrix(&input, "mu", d)?,
        matrix(&input, "q", d)?,
        matrix(&input, "l", d * d.saturating_sub(1) / 2)?,
    ];
    let data = gmm::Data {
        d,
        k,
        x: matrix(&input, "x", d)?,
        m: field(&input, "m")?,
        gamma: field(&input, "gamma")?,
    };
    let mut problem = gmm::Problem {
        params: params.concat(),
        data,
    };
    Ok(match run(&mut problem, OBJECTIVE, function, timer)? {
        Primal(value) => json!(value[0]),
        Derivative(gradient) => {
            let (alpha, rest) = gradient.split_at(k);
            let (mu, rest) = rest.split_at(k * d);
            let (q, l) = rest.split_at(k * d);
            json!({"alpha": alpha, "mu": rows(mu, k), "q": rows(q, k), "l": rows(l, k)})
        }
    })
}

fn ba(function: &str, input: Value, timer: &mut Timer) -> Result<Value> {
    fn abridged<T: Copy>(all: &[T]) -> Vec<T> {
        all.iter().take(30).chain(all.last()).copied().collect()
    }
    let p = field(&input, "p")?;
    let mut problem = ba::Problem::repeated(
        [field(&input, "n")?, field(&input, "m")?, p],
        field(&input, "cam")?,
        field(&input, "x")?,
        field(&input, "w")?,
        field(&input, "feat")?,
    );
    Ok(match run(&mut problem, OBJECTIVE, function, timer)? {
        Primal(errors) => json!({
            "reproj_error": {"elements": errors[..2], "repeated": p},
            "w_err": {"element": errors[2 * p], "repeated": p},
        }),
        Derivative(values) => json!({
            "rows": abridged(&problem.row_offsets),
            "cols": abridged(&problem.columns),
            "vals": abridged(&values),
        }),
    })
}

fn ht(function: &str, input: Value, timer: &mut Timer) -> Result<Value> {
    let (data, model) = (&input["data"], &input["data"]["model"]);
    let parents: Vec<isize> = field(model, "parents")?;
    let hand = ht::Hand {
        parents: parents.iter().map(|&bone| bone.try_into().ok()).collect(),
        base_relatives: field(model, "base_relatives")?,
        inverse_base_absolutes: field(model, "inverse_base_absolutes")?,
        base_positions: field(model, "base_positions")?,
        weights: matrix(model, "weights", parents.len())?,
        triangles: field(model, "triangles")?,
        is_mirrored: field(model, "is_mirrored")?,
    };
    let mut problem = ht::Problem {
        pose: field::<[f64; ht::POSE]>(&input, "theta")?.into(),
        us: matrix(&input, "us", 2)?,
        data: ht::Data {
            hand,
            correspondences: field(data, "correspondences")?,
            points: field(data, "points")?,
        },
    };
    Ok(match run(&mut problem, OBJECTIVE, function, timer)? {
        Primal(residuals) => json!(residuals),
        Derivative(jacobian) => jacobian.chunks(problem.columns()).collect(),
    })
}

fn lstm(function: &str, input: Value, timer: &mut Timer) -> Result<Value> {
    let b = width(&input, "extra_params")?;
    let mut problem = lstm::Problem {
        layers: matrix(&input, "main_params", 4 * b)?,
        extra: matrix(&input, "extra_params", b)?,
        state: matrix(&input, "state", b)?,
        sequence: matrix(&input, "sequence", b)?,
    };
    run(&mut problem, OBJECTIVE, function, timer).map(Output::scalar_or_gradient)
}

fn ode(function: &str, input: Value, timer: &mut Timer) -> Result<Value> {
    let mut problem = ode::Problem {
        x: field(&input, "x")?,
        steps: field(&input, "s")?,
    };
    let (Primal(out) | Derivative(out)) = run(&mut problem, PRIMAL, function, timer)?;
    Ok(json!(out))
}

fn llsq(function: &str, input: Value, timer: &mut Timer) -> Result<Value> {
    let mut problem = llsq::Problem {
        coefficients: field(&input, "x")?,
        n: field(&input, "n")?,
    };
    run(&mut problem, PRIMAL, function, timer).map(Output::scalar_or_gradient)
}

fn lse(function: &str, input: Value, timer: &mut Timer) -> Result<Value> {
    let mut problem = lse::Problem {
        x: field(&input, "x")?,
    };
    run(&mut problem, PRIMAL, function, timer).map(Output::scalar_or_gradient)
}

fn det(function: &str, input: Value, timer: &mut Timer) -> Result<Value> {
    let mut problem = det::Problem {
        matrix: field(&input, "A")?,
        n: field(&input, "ell")?,
    };
    run(&mut problem, PRIMAL, function, timer).map(Output::scalar_or_gradient)
}

fn kmeans(function: &str, input: Value, timer: &mut Timer) -> Result<Value> {
    let d = width(&input, "centroids")?;
    let mut problem = kmeans::Problem {
        centroids: matrix(&input, "centroids", d)?,
        points: matrix(&input, "points", d)?,
        d,
    };
    Ok(match run(&mut problem, ["cost", "dir"], function, timer)? {
        Primal(cost) => json!(cost[0]),
        Derivative(direction) => direction.chunks(d).collect(),
    })
}

fn nesting(function: &str) -> Result<(Mode, Mode)> {
    match NESTINGS.iter().find(|(name, ..)| *name == function) {
        Some(&(_, outer, inner)) => Ok((outer, inner)),
        None => Err(unknown(function, &NESTINGS.map(|(name, ..)| name))),
    }
}

fn particle(function: &str, input: Value, timer: &mut Timer) -> Result<Value> {
    let (start, (outer, inner)) = (field(&input, "w")?, nesting(function)?);
    Ok(json!(timer.repeat(|| particle::solve(start, outer, inner))))
}

fn saddle(function: &str, input: Value, timer: &mut Timer) -> Result<Value> {
    let (start, (outer, inner)) = (field(&input, "start")?, nesting(function)?);
    Ok(json!(
        timer
            .repeat(|| saddle::solve(start, outer, inner))
            .as_flattened()
    ))
}
