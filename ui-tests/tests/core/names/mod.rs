//! Names that do not mean what the nearest definition suggests.

mod far;
mod members;
mod paths;
#[path = "moved/renamed.rs"]
mod relocated;

const SCALE: f64 = 3.0;
