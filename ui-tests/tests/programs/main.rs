//! Whole programs from different fields, written as plain Rust and then marked: most as one
//! module, some item by item.
// They are written as users write them, and are not tidied for clippy.
#![allow(clippy::all)]

mod audio_filter;
mod bond_curve;
mod epidemic;
mod kalman_filter;
mod molecules;
mod neural_network;
mod option_pricing;
mod orbit;
mod ray_tracer;
mod reactor;
mod road_network;
mod robot_arm;
mod shallow_water;
mod spline_fit;
mod tree_likelihood;
mod truss;
