//! Programs at the stated limits, and faults while a compiled derivative runs.

mod faults;
mod sizes;
