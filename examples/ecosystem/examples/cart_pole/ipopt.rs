//! IPOPT's C interface, for a problem with bounds and equality constraints.
#![allow(unsafe_code)]

use autodiff_runtime::{Pattern, SparseHessian, SparseJacobian};
use std::ffi::{c_char, c_int, c_void};
use std::ptr::null_mut;
use std::slice::{from_raw_parts, from_raw_parts_mut};

pub struct Problem {
    pub cost: fn(&[f64]) -> f64,
    /// Adds to its second argument.
    pub gradient: fn(&[f64], &mut [f64]),
    pub constraints: fn(&[f64]) -> Vec<f64>,
    pub jacobian: SparseJacobian<'static>,
    pub hessian: SparseHessian<'static, [f64], (f64, Vec<f64>)>,
}

type In = *const f64;
type Out = *mut f64;
type Places = *mut c_int;
/// IPOPT's flag for a new point, which is not needed here. Its width depends on the version.
type Flag = u8;

#[link(name = "ipopt")]
unsafe extern "C" {
    fn CreateIpoptProblem(
        n: c_int,
        lower: In,
        upper: In,
        m: c_int,
        least: In,
        most: In,
        jacobian_len: c_int,
        hessian_len: c_int,
        first_index: c_int,
        cost: unsafe extern "C" fn(c_int, In, Flag, &mut f64, &Problem) -> c_int,
        constraints: unsafe extern "C" fn(c_int, In, Flag, c_int, Out, &Problem) -> c_int,
        gradient: unsafe extern "C" fn(c_int, In, Flag, Out, &Problem) -> c_int,
        jacobian: unsafe extern "C" fn(
            c_int,
            In,
            Flag,
            c_int,
            c_int,
            Places,
            Places,
            Out,
            &Problem,
        ) -> c_int,
        hessian: unsafe extern "C" fn(
            c_int,
            In,
            Flag,
            f64,
            c_int,
            In,
            Flag,
            c_int,
            Places,
            Places,
            Out,
            &Problem,
        ) -> c_int,
    ) -> *mut c_void;
    fn AddIpoptIntOption(solver: *mut c_void, name: *const c_char, value: c_int) -> Flag;
    fn IpoptSolve(
        solver: *mut c_void,
        x: Out,
        constraints: Out,
        cost: Out,
        multipliers: Out,
        of_lower: Out,
        of_upper: Out,
        data: *const c_void,
    ) -> c_int;
    fn FreeIpoptProblem(solver: *mut c_void);
}

impl Problem {
    pub fn solve(&self, x: &mut [f64], lower: &[f64], upper: &[f64]) -> ecosystem::Result<()> {
        let (jacobian, hessian) = (self.jacobian.pattern(), self.hessian.pattern());
        assert!([x.len(), lower.len(), upper.len()] == [jacobian.ncols(); 3]);
        let (zeros, none) = (vec![0.0; jacobian.nrows()], null_mut());
        // SAFETY: each list has the length that is given for it, and all outlive the solver.
        let status = unsafe {
            let solver = CreateIpoptProblem(
                x.len().try_into()?,
                lower.as_ptr(),
                upper.as_ptr(),
                zeros.len().try_into()?,
                zeros.as_ptr(),
                zeros.as_ptr(),
                jacobian.len().try_into()?,
                hessian.len().try_into()?,
                0,
                cost,
                constraints,
                gradient,
                jacobian_at,
                hessian_at,
            );
            assert!(!solver.is_null());
            AddIpoptIntOption(solver, c"print_level".as_ptr(), 3);
            let data = std::ptr::from_ref(self).cast();
            let status = IpoptSolve(solver, x.as_mut_ptr(), none, none, none, none, none, data);
            FreeIpoptProblem(solver);
            status
        };
        match status {
            0 => Ok(()),
            _ => Err(format!("IPOPT stopped with status {status}").into()),
        }
    }
}

// SAFETY, for all below: IPOPT passes lists of the lengths that it names. It asks for a matrix's
// places with null values, and for its values with null places.

unsafe extern "C" fn cost(n: c_int, x: In, _: Flag, out: &mut f64, problem: &Problem) -> c_int {
    *out = (problem.cost)(unsafe { from_raw_parts(x, n as usize) });
    1
}

unsafe extern "C" fn gradient(n: c_int, x: In, _: Flag, out: Out, problem: &Problem) -> c_int {
    let (x, out) = unsafe {
        (
            from_raw_parts(x, n as usize),
            from_raw_parts_mut(out, n as usize),
        )
    };
    out.fill(0.0);
    (problem.gradient)(x, out);
    1
}

unsafe extern "C" fn constraints(
    n: c_int,
    x: In,
    _: Flag,
    m: c_int,
    out: Out,
    problem: &Problem,
) -> c_int {
    let (x, out) = unsafe {
        (
            from_raw_parts(x, n as usize),
            from_raw_parts_mut(out, m as usize),
        )
    };
    out.copy_from_slice(&(problem.constraints)(x));
    1
}

unsafe extern "C" fn jacobian_at(
    n: c_int,
    x: In,
    _: Flag,
    _: c_int,
    len: c_int,
    rows: Places,
    columns: Places,
    values: Out,
    problem: &Problem,
) -> c_int {
    if values.is_null() {
        return unsafe { write_places(problem.jacobian.pattern(), rows, columns) };
    }
    let (x, values) = unsafe {
        (
            from_raw_parts(x, n as usize),
            from_raw_parts_mut(values, len as usize),
        )
    };
    problem.jacobian.evaluate(x, values).is_ok().into()
}

unsafe extern "C" fn hessian_at(
    n: c_int,
    x: In,
    _: Flag,
    of_cost: f64,
    m: c_int,
    multipliers: In,
    _: Flag,
    len: c_int,
    rows: Places,
    columns: Places,
    values: Out,
    problem: &Problem,
) -> c_int {
    if values.is_null() {
        return unsafe { write_places(problem.hessian.pattern(), rows, columns) };
    }
    let (x, values) = unsafe {
        (
            from_raw_parts(x, n as usize),
            from_raw_parts_mut(values, len as usize),
        )
    };
    let weights = (
        of_cost,
        unsafe { from_raw_parts(multipliers, m as usize) }.to_vec(),
    );
    problem.hessian.evaluate(x, &weights, values).is_ok().into()
}

unsafe fn write_places(pattern: &Pattern, rows: Places, columns: Places) -> c_int {
    for (at, (row, column)) in pattern.entries().enumerate() {
        unsafe { (*rows.add(at), *columns.add(at)) = (row as c_int, column as c_int) };
    }
    1
}
