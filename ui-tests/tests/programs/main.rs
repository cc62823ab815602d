//! Whole programs from different fields, written as plain Rust and then marked: most as one
//! module, some item by item.
// They are written as users write them, and are not tidied for clippy.
#![allow(clippy::all)]

mod audio_filter;
mod bond_curve;
mod dosing;
mod economy;
mod epidemic;
mod gaussian_process;
mod hidden_markov;
mod image_alignment;
mod kalman_filter;
mod mesh_quality;
mod molecules;
mod neural_network;
mod option_pricing;
mod orbit;
mod phase_field;
mod power_flow;
mod quantum_circuit;
mod ray_tracer;
mod reactor;
mod road_network;
mod robot_arm;
mod sequence_alignment;
mod shallow_water;
mod solar_cell;
mod spline_fit;
mod tree_likelihood;
mod truss;

ui_tests::engines_are_as_recorded!();
