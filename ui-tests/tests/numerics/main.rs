//! What a derivative means at kinks, zeros, infinities and the ends of the range.
#![allow(clippy::needless_range_loop)]

mod cancelling_kinks;
mod division_range;
mod every_method;
mod forgotten_start;
mod hypot_range;
mod max_ties;
mod norm_at_zero;
mod powf_zero_base;
mod powi_zero_exponent;
mod second_order_range;
mod tanh_saturation;
mod untaken_branch;
mod unused_nan_value;
mod zero_derivative;
mod zero_tangent_infinite_slope;

ui_tests::engines_are_as_recorded!();
