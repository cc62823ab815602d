//! Gives a function of the C library a derivative, and uses it to find the first zero of Bessel's J₀.
//!
//! Run it with `cargo run --example c_function`.

use autodiff_runtime::prelude::*;

#[expect(unsafe_code, reason = "the compiler cannot check a C declaration")]
mod c {
    // SAFETY: these are the POSIX signatures, and both functions take any `double`.
    unsafe extern "C" {
        #[cfg_attr(windows, link_name = "_j0")]
        pub safe fn j0(x: f64) -> f64;
        #[cfg_attr(windows, link_name = "_j1")]
        pub safe fn j1(x: f64) -> f64;
    }
}

#[autodiff]
extern "autodiff" {
    fn bessel(x: f64) -> f64 {
        c::j0(x)
    }

    /// One rule serves both modes.
    #[autodiff(Forward, DuplicatedNoNeed, Duplicated)]
    fn bessel_tangent(x: f64, dx: f64) -> f64 {
        -c::j1(x) * dx
    }
}

/// The displacement at the rim of a drum, which a mode of vibration must leave at rest.
#[autodiff(Reverse, wrt(wavenumber))]
fn rim(wavenumber: f64, radius: f64) -> f64 {
    bessel(wavenumber * radius)
}

fn main() -> Result<(), autodiff_runtime::Error> {
    check_rule!(bessel(1.5))?;

    let (radius, mut wavenumber) = (0.25, 8.0);
    for _ in 0..5 {
        let (value, slope) = d_rim(wavenumber, radius, 1.0);
        println!("wavenumber {wavenumber:.15}: displacement {value:+.1e}");
        wavenumber -= value / slope;
    }

    const FIRST_ZERO: f64 = 2.404825557695773;
    assert!((wavenumber * radius - FIRST_ZERO).abs() < 1e-14);
    Ok(())
}

#[test]
fn runs() {
    main().unwrap();
}
