//! Forward mode on a microcontroller, which has no `std` and here no allocator.
//!
//! Where that target cannot be installed, the panic handler still clashes with `std`'s if anything links it.
#![no_std]

use autodiff_runtime::prelude::*;

#[autodiff]
#[derive(Clone, Copy)]
pub struct Arm {
    pub lengths: [f32; 2],
}

#[autodiff]
fn cube(x: f32) -> f32 {
    x * x * x
}

#[must_use]
#[autodiff(Forward, wrt(x), name = compiled, engine = compiled)]
#[autodiff(Forward, wrt(arm, x), name = lifted, engine = lifted, width = 2)]
pub fn reach(arm: &Arm, x: &[f32; 2]) -> [f32; 2] {
    [
        arm.lengths[0] * cube(x[0]) / x[1],
        arm.lengths[1] * x[1].abs().max(x[0]),
    ]
}

#[panic_handler]
fn panic(_: &core::panic::PanicInfo) -> ! {
    loop {
        core::hint::spin_loop();
    }
}
