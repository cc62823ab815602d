//! Runs a test again under OpenMPI's `mpirun`, on this machine and its loopback interface alone.

use mpi::topology::SimpleCommunicator;
use mpi::traits::Communicator;
use std::process::{Command, Output, Stdio};
use std::{env, panic, thread};

/// Runs `body` on each of these numbers of ranks.
pub fn on_ranks(counts: &[usize], body: impl FnOnce(&SimpleCommunicator)) {
    if is_rank() {
        return as_rank(body);
    }
    for &count in counts {
        let (output, text) = launch(count);
        assert!(output.status.success(), "on {count} ranks:\n{text}");
        assert_eq!(text.matches(FINISHED).count(), count, "{text}");
    }
}

/// Holds that `body` ends two ranks with this message.
pub fn refused(message: &str, body: impl FnOnce(&SimpleCommunicator)) {
    if is_rank() {
        return as_rank(body);
    }
    let (output, text) = launch(2);
    assert!(text.contains(message), "{text}");
    assert_eq!(output.status.code(), Some(1), "{text}");
}

const FINISHED: &str = "this rank has finished";

fn is_rank() -> bool {
    env::var_os("OMPI_COMM_WORLD_SIZE").is_some()
}

fn as_rank(body: impl FnOnce(&SimpleCommunicator)) {
    let universe = mpi::initialize().unwrap();
    // The others would wait for a rank that has failed.
    panic::set_hook(Box::new(|info| {
        eprintln!("{info}");
        SimpleCommunicator::world().abort(2)
    }));
    body(&universe.world());
    println!("{FINISHED}");
}

fn launch(count: usize) -> (Output, String) {
    let options = "--allow-run-as-root --oversubscribe --bind-to none --timeout 120 \
                   --mca plm isolated --mca pml ob1 --mca btl self,tcp --mca osc pt2pt \
                   --mca btl_tcp_if_include lo --mca oob_tcp_if_include lo --mca mpi_yield_when_idle 1";
    let output = Command::new("mpirun")
        .args(options.split_whitespace())
        .args(["-n", &count.to_string()])
        .arg(env::current_exe().unwrap())
        .args(["--exact", thread::current().name().unwrap(), "--nocapture"])
        .stdin(Stdio::null())
        .output()
        .expect("these tests need OpenMPI's `mpirun`");
    let text = String::from_utf8_lossy(&[&output.stdout[..], &output.stderr].concat()).into_owned();
    (output, text)
}
