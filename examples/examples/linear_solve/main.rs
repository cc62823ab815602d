//! Differentiates through a linear solve with rules that reuse its LU factors.
//!
//! Run it with `cargo run --example linear_solve`.

mod lu;

use autodiff_runtime::prelude::*;
use lu::*;

fn main() -> Result<(), autodiff_runtime::Error> {
    // The zero in the corner makes the factorisation swap rows.
    let a = [0.0, 2.0, 1.0, 1.0, 1.0, 0.0, 4.0, 0.0, 1.0];
    let b = [7.0, 3.0, 7.0];
    check_rule!(solve(&a, &b))?;

    let (mut da, mut db) = ([0.0; 9], [0.0; 3]);
    let value = d_energy(&a, &mut da, &b, &mut db, 1.0);
    println!("x = {:?}, energy = {value}", solve(&a, &b));
    println!("gradient by the matrix: {da:.4?}");
    println!("gradient by the right-hand side: {db:.4?}");

    // Only `b` is active here, so the cheaper rule runs.
    let mut db_alone = [0.0; 3];
    d_energy_by_b(&a, &b, &mut db_alone, 1.0);
    assert_eq!(db_alone, db);

    // The solution is (1, 2, 3), and Aᵀ λ = x gives λ.
    let (x, lambda) = ([1.0, 2.0, 3.0], [13.0 / 6.0, -7.0 / 3.0, 5.0 / 6.0]);
    for (row, lambda) in lambda.into_iter().enumerate() {
        assert!((db[row] - lambda).abs() < 1e-14);
        assert!((0..3).all(|column| (da[3 * row + column] + lambda * x[column]).abs() < 1e-14));
    }
    Ok(())
}

#[test]
fn runs() {
    main().unwrap();
}
