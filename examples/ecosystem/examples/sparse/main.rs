//! Three problems with sparse Jacobians, each handed to a solver as it is written.
//!
//! Run them with `cargo run -p ecosystem --example sparse`.

mod bratu;
mod pose_graph;
mod reaction_diffusion;

fn main() -> ecosystem::Result<()> {
    bratu::solve()?;
    pose_graph::solve()?;
    reaction_diffusion::solve()?;
    Ok(())
}
