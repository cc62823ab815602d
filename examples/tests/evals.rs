//! GradBench's evals against closed forms and finite differences, and the tool's protocol.

use autodiff_examples::evals::saddle::NESTINGS;
use autodiff_examples::evals::*;
use autodiff_examples::random::Random;
use serde_json::{Value, json};
use std::io::Write;
use std::process::{Command, Stdio};

fn primal(problem: &mut impl Eval) -> Vec<f64> {
    let mut out = vec![f64::NAN; 3];
    problem.primal(&mut out);
    out
}

fn derivative(problem: &mut impl Eval) -> Vec<f64> {
    let mut out = vec![f64::NAN; 3];
    problem.derivative(&mut out);
    out
}

/// The central difference of every output by the one input that `entry` picks.
fn difference<P: Eval>(problem: &mut P, entry: impl Fn(&mut P) -> &mut f64) -> Vec<f64> {
    const STEP: f64 = 1e-6;
    let centre = *entry(problem);
    let [above, below, _] = [STEP, -STEP, 0.0].map(|step| {
        *entry(problem) = centre + step;
        primal(problem)
    });
    above
        .iter()
        .zip(below)
        .map(|(above, below)| (above - below) / (2.0 * STEP))
        .collect()
}

/// The gradient of a scalar primal by the inputs that `inputs` picks.
fn differences<P: Eval>(problem: &mut P, inputs: fn(&mut P) -> &mut Vec<f64>) -> Vec<f64> {
    (0..inputs(problem).len())
        .map(|i| difference(problem, |p| &mut inputs(p)[i])[0])
        .collect()
}

#[track_caller]
fn assert_close(got: &[f64], wanted: &[f64], tolerance: f64) {
    let scale = wanted
        .iter()
        .fold(0.0, |largest: f64, x| largest.max(x.abs()));
    let close = got
        .iter()
        .zip(wanted)
        .all(|(got, wanted)| (got - wanted).abs() <= tolerance * scale);
    assert!(
        close && got.len() == wanted.len(),
        "got {got:?}, wanted {wanted:?}"
    );
}

#[test]
fn gmm_in_every_mode() {
    let mut problem = gmm::Problem::sample(3, 2, 19);
    (problem.data.m, problem.data.gamma) = (1, 1.5);
    let gradient = derivative(&mut problem);
    assert_close(
        &gradient,
        &differences(&mut problem, |p| &mut p.params),
        1e-7,
    );

    let gmm::Problem { params, data } = &problem;
    let zeros = || vec![0.0; params.len()];

    let direction = Random::default().uniform(params.len());
    let along = gradient.iter().zip(&direction).map(|(g, v)| g * v).sum();
    assert_close(
        &[gmm::log_posterior_along(params, &direction, data)],
        &[along],
        1e-12,
    );

    let [above, below] = [1e-6, -1e-6].map(|step| {
        let moved: Vec<f64> = params
            .iter()
            .zip(&direction)
            .map(|(p, v)| p + step * v)
            .collect();
        let mut gradient = zeros();
        gmm::gradient(&moved, data, &mut gradient);
        gradient
    });
    let wanted: Vec<f64> = above
        .iter()
        .zip(below)
        .map(|(above, below)| (above - below) / 2e-6)
        .collect();
    let mut product = zeros();
    gmm::hessian_times(params, &direction, data, &mut zeros(), &mut product);
    assert_close(&product, &wanted, 1e-7);
}

#[test]
fn ba_fills_a_sparse_jacobian() {
    let mut problem = ba::Problem::sample(2, 3, 4);
    problem.cameras[1][..3].fill(0.0);
    let values = derivative(&mut problem);
    let mut by_column = vec![vec![0.0; 12]; 22 + 9 + 4];
    for (row, span) in problem.row_offsets.windows(2).enumerate() {
        for at in span[0] as usize..span[1] as usize {
            by_column[problem.columns[at] as usize][row] = values[at];
        }
    }
    for (j, column) in by_column.iter().enumerate() {
        let wanted = difference(&mut problem, |p| match j {
            0..22 => &mut p.cameras.as_flattened_mut()[j],
            22..31 => &mut p.points.as_flattened_mut()[j - 22],
            _ => &mut p.observations[j - 31].weight,
        });
        assert_close(column, &wanted, 1e-6);
    }
}

#[test]
fn ht_has_a_column_for_each_angle_and_two_for_the_surface() {
    let mut problem = ht::Problem::sample(7, 1);
    problem.data.hand.is_mirrored = true;
    let jacobian = derivative(&mut problem);
    for j in 0..28 {
        let column: Vec<f64> = jacobian.iter().skip(j).step_by(28).copied().collect();
        let wanted = difference(&mut problem, |p| {
            if j < 2 {
                &mut p.us[j]
            } else {
                &mut p.pose[j - 2]
            }
        });
        assert_close(&column, &wanted, 1e-6);
    }
}

#[test]
fn lstm_matches_differences() {
    let mut problem = lstm::Problem::sample(2, 4);
    let wanted = [
        differences(&mut problem, |p| &mut p.layers),
        differences(&mut problem, |p| &mut p.extra),
    ];
    assert_close(&derivative(&mut problem), &wanted.concat(), 1e-6);
}

#[test]
fn llsq_matches_differences() {
    let mut problem = llsq::Problem::sample(11);
    assert_close(
        &derivative(&mut problem),
        &differences(&mut problem, |p| &mut p.coefficients),
        1e-7,
    );
}

#[test]
fn ode_is_exact_on_a_cubic() {
    // The last state is 2³ x₀ x₁ x₂ / 3!.
    let mut problem = ode::Problem {
        x: vec![0.5, 0.7, 0.9],
        steps: 10,
    };
    let wanted = [0.7 * 0.9, 0.5 * 0.9, 0.5 * 0.7].map(|product| product * 8.0 / 6.0);
    assert_close(&derivative(&mut problem), &wanted, 1e-14);
}

#[test]
fn lse_gives_the_softmax() {
    let mut problem = lse::Problem {
        x: [1.0, 5.0, 5.0, 9.0].map(f64::ln).into(),
    };
    assert_close(&derivative(&mut problem), &[0.05, 0.25, 0.25, 0.45], 1e-14);
}

#[test]
fn det_gives_the_cofactors() {
    let mut problem = det::Problem {
        matrix: vec![1.0, 2.0, 3.0, 0.0, 4.0, 5.0, 1.0, 0.0, 6.0],
        n: 3,
    };
    assert_eq!(primal(&mut problem), [22.0]);
    assert_eq!(
        derivative(&mut problem),
        [24.0, 5.0, -4.0, -12.0, 3.0, 2.0, -2.0, -5.0, 4.0]
    );
}

#[test]
fn kmeans_points_from_each_mean_to_its_centroid() {
    let points = vec![0.0, 0.0, 2.0, 1.0, 9.0, 8.0];
    let mut problem = kmeans::Problem {
        centroids: vec![0.0, 1.0, 7.0, 7.0],
        points,
        d: 2,
    };
    assert_eq!(derivative(&mut problem), [-1.0, 0.5, -2.0, -1.0]);
}

#[test]
fn particle_lands_on_the_origin_in_every_nesting() {
    for (name, outer, inner) in NESTINGS {
        let miss = particle::miss(particle::solve(0.0, outer, inner), false);
        assert!(miss < 1e-8, "{name} misses by {miss}");
    }
}

#[test]
fn saddle_is_at_the_origin_in_every_nesting() {
    for (name, outer, inner) in NESTINGS {
        let point = saddle::solve([1.0, 1.0], outer, inner);
        assert!(
            point.as_flattened().iter().all(|x| x.abs() < 1e-5),
            "{name} gives {point:?}"
        );
    }
}

#[test]
fn the_tool_answers_each_line_and_outlives_bad_input() {
    let evaluate = |module, function, input| json!({"id": 7, "kind": "evaluate", "module": module, "function": function, "input": input});
    let messages = [
        json!({"id": 0, "kind": "define", "module": "unheard of"}),
        evaluate("det", "gradient", json!({"A": [1.0], "ell": 3})),
        evaluate("lse", "hessian", json!({"x": [1.0]})),
        evaluate(
            "lse",
            "gradient",
            json!({"x": [1.0, 1.0], "min_runs": 3, "min_seconds": 0}),
        ),
        evaluate("hello", "double", json!(4.0)),
    ];
    let mut tool = Command::new(env!("CARGO_BIN_EXE_gradbench"));
    let tool = tool
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::null())
        .spawn()
        .unwrap();
    for message in &messages {
        writeln!(tool.stdin.as_ref().unwrap(), "{message}").unwrap();
    }
    let stdout = String::from_utf8(tool.wait_with_output().unwrap().stdout).unwrap();
    let replies: Vec<Value> = stdout.lines().map(|line| line.parse().unwrap()).collect();
    assert!(
        replies[..3]
            .iter()
            .all(|reply| reply["success"] == false && reply["error"].is_string())
    );
    assert_eq!(replies[3]["output"], json!([0.5, 0.5]));
    assert_eq!(replies[3]["timings"].as_array().unwrap().len(), 3);
    assert_eq!(
        (&replies[4]["id"], &replies[4]["output"]),
        (&json!(7), &json!(8.0))
    );
}
