//! The compiled engine's models of libraries, built as ordinary Rust and compared with the
//! libraries.

// The models keep the libraries' signatures, and stay within the Rust that the engine takes.
#[allow(dead_code, clippy::all)]
#[path = "../../../../autodiff-macros/models/nalgebra/mod.rs"]
mod nalgebra;
#[allow(dead_code, clippy::all)]
#[path = "../../../../autodiff-macros/models/ndarray/mod.rs"]
mod ndarray;
#[allow(dead_code, clippy::all)]
#[path = "../../../../autodiff-macros/models/num_complex/mod.rs"]
mod num_complex;

#[macro_use]
mod harness;
mod arrays;
mod complex;
mod geometry;
mod matrices;

/// What the engine provides to the models.
mod intrinsics {
    use num_traits::Float;

    /// A formula that lends its derivatives must also agree in value.
    pub fn graft<T: Float>(value: T, smooth: T) -> T {
        let [a, b] = [value, smooth].map(|x| x.to_f64().unwrap());
        // The library's `acos` of a trace loses half the digits.
        let tolerance = 4.0 * T::epsilon().to_f64().unwrap().sqrt() * (1.0 + a.abs());
        let gap = (a - b).abs();
        assert!(
            gap.is_nan() || gap <= tolerance,
            "{a} has the derivatives of {b}"
        );
        value
    }

    /// To the engine this is `(0..count).map(|n| &mut data[address(n)])`, which rustc would reject.
    pub fn disjoint_mut<T>(
        data: &mut [T],
        count: usize,
        address: impl Fn(usize) -> usize,
    ) -> impl Iterator<Item = &mut T> {
        let mut elements: Vec<_> = data.iter_mut().map(Some).collect();
        (0..count).map(move |n| elements[address(n)].take().expect("an address is repeated"))
    }

    /// To the engine this is `(0..count).map(|n| view(data, n))`. Safe Rust has no such thing.
    pub fn disjoint_views<'a, T: 'a, V>(
        _data: &'a mut [T],
        _count: usize,
        _view: impl Fn(&'a mut [T], usize) -> V,
    ) -> std::iter::Empty<V> {
        unreachable!("only compiled derivatives take mutable views one by one")
    }

    pub fn apex_at_zero<T>(_square: T) {}

    pub fn derivative_order() -> usize {
        1
    }

    pub fn no_derivative<N>(_numbers: N, _message: &str) {}

    pub fn by_rule<T>() -> T {
        unreachable!("the engine calls the library here")
    }
}
