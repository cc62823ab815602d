//! Shapes a heater by gradient descent, so that a plate ends evenly warm. The plate is split across ranks.
//!
//! ```sh
//! cargo build -p cluster --features mpi --example heat_plate
//! mpirun -n 4 --oversubscribe target/debug/examples/heat_plate
//! ```

mod plate;

use mpi::traits::Communicator;

fn main() {
    let universe = mpi::initialize().expect("MPI starts once");
    let world = universe.world();
    let is_first = world.rank() == 0;
    // Every rank returns the same misfit, so only one of them seeds it.
    let seed = f64::from(is_first);

    let mut power = plate::heater(plate::band(&world));
    for round in 0..=50 {
        let mut slopes = vec![0.0; power.len()];
        let (misfit, by_conductivity) = plate::d_misfit(&power, &mut slopes, 1.0, &world, seed);
        if is_first && round % 10 == 0 {
            println!("round {round:2}: misfit {misfit:9.4}, by conductivity {by_conductivity:9.4}");
        }
        for (power, slope) in power.iter_mut().zip(slopes) {
            *power -= 0.008 * slope;
        }
    }
}
