//! Derivatives across ranks. Each test starts `mpirun` on itself.

mod calls;
mod heat_plate;
mod launch;
mod refusals;

#[track_caller]
fn assert_close(found: f64, expected: f64) {
    let tolerance = 1e-11 * expected.abs().max(1.0);
    assert!(
        (found - expected).abs() < tolerance,
        "{found} is not {expected}"
    );
}
