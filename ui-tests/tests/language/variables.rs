//! Variables, references, integers, loops and collections.
#![allow(unused, nonstandard_style, clippy::all, reason = "awkward on purpose")]

use autodiff_runtime::prelude::*;

#[autodiff(Reverse, wrt(x))]
fn swapped_references(x: &[f64]) -> f64 {
    let (a, b) = ([1.0, 2.0], [3.0, 5.0]);
    let (mut p, mut q) = (&a, &b);
    std::mem::swap(&mut p, &mut q);
    x[0] * p[0] + x[1] * q[1]
}

#[autodiff(Reverse, wrt(x))]
fn references_assigned_together(x: &[f64]) -> f64 {
    let (a, b) = ([1.0, 2.0], [3.0, 5.0]);
    let (mut p, mut q) = (&a[..], &b[..]);
    (p, q) = (q, p);
    x[0] * p[0] + x[1] * q[1]
}

#[autodiff(Reverse, wrt(x))]
fn double_buffer(x: &[f64]) -> f64 {
    let (mut a, mut b) = (x.to_vec(), vec![0.0; 6]);
    let (mut from, mut to) = (&mut a, &mut b);
    for _ in 0..3 {
        for i in 0..6 {
            to[i] = from[i] * from[(i + 1) % 6];
        }
        std::mem::swap(&mut from, &mut to);
    }
    from[0]
}

#[autodiff(Reverse, wrt(x), engine = compiled)]
fn shrinking_slice(x: &[f64]) -> f64 {
    let (mut rest, mut total) = (x, 0.0);
    while let [a, b, tail @ ..] = rest {
        total += a * b;
        rest = tail;
    }
    total
}

#[autodiff(Reverse, wrt(x), engine = compiled)]
fn reference_to_a_copy(x: &[f64]) -> f64 {
    let ref mut copy = x.to_vec();
    copy[0] *= x[1];
    copy[0] + x[0]
}

#[autodiff(Reverse, wrt(x), engine = compiled)]
fn copied_closure(x: &[f64]) -> f64 {
    let mut n = 0.0;
    let mut a = move || {
        n += 1.0;
        n
    };
    a();
    let mut b = a;
    x[0] * a() + x[1] * b()
}

#[autodiff(Reverse, wrt(x), engine = compiled)]
fn closure_changes_state(x: &[f64]) -> f64 {
    let mut state = x[0];
    let mut step = |v: f64| {
        state = state * 0.5 + v;
        state
    };
    let a = step(x[1]) * step(x[2]);
    a + state
}

#[autodiff(Reverse, wrt(x))]
fn chosen_function(x: &[f64]) -> f64 {
    let g: fn(f64) -> f64 = if x[0] > 0.0 { f64::sin } else { f64::cos };
    g(x[1])
}

#[autodiff(Reverse, wrt(x), engine = compiled)]
fn narrow_ranges(x: &[f64]) -> f64 {
    let mut total = 0.0;
    for i in -100i8..100 {
        total += x[0] * f64::from(i);
    }
    for i in 0..=255u8 {
        total += x[1] * i as f64;
    }
    for i in (-3..=3).rev().step_by(2) {
        total += x[2].powi(i);
    }
    total
}

#[autodiff(Reverse, wrt(x), engine = compiled)]
fn widest_range(x: &[f64]) -> f64 {
    let mut total = 0.0;
    for i in 0..=usize::MAX {
        if i == 4 {
            break;
        }
        total += x[i] * x[i];
    }
    for i in i64::MIN..i64::MAX {
        total *= x[0];
        if i > i64::MIN + 1 {
            break;
        }
    }
    total
}

#[autodiff(Reverse, wrt(x), engine = compiled)]
fn integer_methods(x: &[f64]) -> f64 {
    let n = x.len();
    let k = (n as i32 - 9).rem_euclid(4)
        + (-3i32).signum()
        + (-7i32).abs().pow(2) % 5
        + 7i32.div_euclid(-2);
    x[n.saturating_sub(2)] * k as f64
        + x[n.abs_diff(9)] * x[n.min(3).max(1).clamp(0, 2)]
        + x[n.div_ceil(4)]
        + x[n.wrapping_mul(3) % 5]
}

#[autodiff(Reverse, wrt(x), engine = compiled)]
fn casts(x: &[f64]) -> f64 {
    let k = (x[2] * 100.1) as u8;
    let b = (x[0] > 0.0) as usize;
    x[b] * k as f64
        + (x[1] * 1.1) as i32 as f64
        + x[3] * (300 as u16 as u8) as f64
        + x[4] * (0.1f32 as f64)
        + x[5] * (-1i32 as u32 >> 30) as f64
}

#[autodiff(Reverse, wrt(x), engine = compiled)]
fn wide_literals(x: &[f64]) -> f64 {
    let big = 1u64 << 40;
    let mask = 0xffff_ffff_ffff_ffffu64;
    let mut seed = 88172645463325252u64;
    seed ^= seed << 13;
    seed = seed.wrapping_mul(6364136223846793005).rotate_left(5);
    x[0] * (big as f64) * 1e-12
        + x[1] * (mask % 7) as f64
        + x[2] * (seed >> 60) as f64
        + x[3] * 2f64.powf(0.5)
        + x[4] * 1_000.5e-3
}

#[autodiff(Reverse, wrt(x), engine = compiled)]
fn literal_typed_later(x: &[f64]) -> f64 {
    let third = 1.0 / 3.0;
    let wide = third as f64;
    let narrow: f32 = third;
    x[0] * wide + x[1] * narrow as f64
}

#[autodiff(Reverse, wrt(x), engine = compiled)]
fn literal_typed_by_format(x: &[f64]) -> f64 {
    let n = 3_000_000_000;
    let m: u64 = n;
    x[0] * (m % 7) as f64
}

#[autodiff(Reverse, wrt(x), engine = compiled)]
fn order_of_evaluation(x: &[f64]) -> f64 {
    let mut a = x[0];
    let mut i = 0;
    let mut v = [x[1], x[2], x[3]];
    v[{
        i += 1;
        i
    }] += {
        i += 1;
        a *= 2.0;
        a
    };
    let b = a + {
        a = x[4];
        a
    } * v[i];
    let t = (
        a,
        {
            a += 1.0;
            a
        },
        v,
        {
            v[0] = 9.0;
            v[0]
        },
    );
    b * t.0 * t.1 + t.2[0] * t.3
}

#[autodiff(Reverse, wrt(x), engine = compiled)]
fn shadowing_and_blocks(x: &[f64]) -> f64 {
    let v = [x[0], x[1]];
    let w = {
        let mut v = v;
        v[0] *= x[2];
        v
    };
    let mut u = { v };
    u[1] = 3.0;
    let y;
    if w[0] > 0.0 {
        y = w;
    } else {
        y = u;
    }
    v[0] * v[1] + y[0] * y[1]
}

#[autodiff(Reverse, wrt(x), engine = compiled)]
fn labelled_loops(x: &[f64]) -> f64 {
    let mut total = 0.0;
    let found = 'outer: loop {
        for i in 0..6 {
            for j in 0..i {
                if x[i] * x[j] > 1.0 {
                    break 'outer x[i] - x[j];
                }
                if j == 2 {
                    continue;
                }
                total += x[j];
            }
        }
        break 0.0;
    };
    let b = 'b: {
        if found > 1.0 {
            break 'b total;
        }
        total * found
    };
    b
}

#[autodiff(Reverse, wrt(x), engine = compiled)]
fn nested_vectors(x: &[f64]) -> f64 {
    let mut m = vec![vec![0.0; 3]; 2];
    for i in 0..2 {
        for j in 0..3 {
            m[i][j] = x[3 * i + j];
        }
    }
    let old = m.clone();
    m.swap(0, 1);
    m[0] = vec![x[0]; 5];
    m[1][2] *= old[1][1];
    m.push(old[0].clone());
    m.iter().map(|r| r.iter().product::<f64>()).sum()
}

#[autodiff(Reverse, wrt(x))]
fn growing_rows(x: &[f64]) -> f64 {
    let mut bins: Vec<Vec<f64>> = vec![Vec::new(); 2];
    for &v in x {
        bins[(v > 0.0) as usize].push(v);
    }
    bins[0].iter().sum::<f64>() * bins[1].iter().product::<f64>()
}

#[autodiff(Reverse, wrt(x))]
fn vector_edits(x: &[f64]) -> f64 {
    let mut v = x.to_vec();
    v.insert(1, x[0] * x[1]);
    let r = v.remove(3);
    let s = v.swap_remove(0);
    v.rotate_left(2);
    v.copy_within(0..2, 3);
    v[0] * r + v[4] * s
}

#[autodiff(Reverse, wrt(x), engine = compiled)]
fn slice_helpers(x: &[f64]) -> f64 {
    let mut v = [x[..2].to_vec(), x[3..].to_vec()].concat();
    *v.last_mut().unwrap() *= x[2];
    if let Some(s) = x.get(1..3) {
        v[0] += s[1];
    }
    let a: [f64; 2] = x[..2].try_into().unwrap();
    v.iter().product::<f64>() + a[1]
}

#[autodiff(Reverse, wrt(x))]
fn boxed(x: &[f64]) -> f64 {
    let b = Box::new([x[0], x[1]]);
    let s: Box<[f64]> = x.to_vec().into_boxed_slice();
    b[0] * b[1] * s[3]
}

#[autodiff]
mod capital_names {

    fn pressure(T: f64, V: f64) -> f64 {
        8.3 * T / V
    }

    #[autodiff(Reverse, wrt(x), engine = compiled)]
    pub fn f(x: &[f64]) -> f64 {
        let N = x.len();
        let (A, B) = (x[0], x[1]);
        let mut S = 0.0;
        for I in 0..N {
            S += pressure(x[I], A) * B;
        }
        S
    }
}

#[autodiff]
mod constants_in_patterns {
    const FIRST: usize = 0;
    const second: usize = 1;

    #[autodiff(Reverse, wrt(x))]
    pub fn f(x: &[f64]) -> f64 {
        let mut total = 0.0;
        for i in 0..6 {
            total += match i {
                FIRST => x[i],
                second => x[i] * 2.0,
                3..=4 => x[i] * x[0],
                K => x[K] * x[K],
            };
        }
        total
    }
}

#[autodiff]
mod cursor {

    fn next(rest: &mut &[f64]) -> f64 {
        let v = rest[0];
        *rest = &rest[1..];
        v
    }

    #[autodiff(Reverse, wrt(x))]
    pub fn f(x: &[f64]) -> f64 {
        let mut rest = x;
        let a = next(&mut rest);
        let b = next(&mut rest);
        a * b * rest[0]
    }
}

#[autodiff]
mod reference_field_assigned {

    struct View<'a> {
        data: &'a [f64],
        at: usize,
    }

    #[autodiff(Reverse, wrt(x))]
    pub fn f(x: &[f64]) -> f64 {
        let table = [1.0, 2.0, 3.0];
        let mut view = View {
            data: &table[..],
            at: 0,
        };
        view.data = &view.data[1..];
        x[0] * view.data[view.at]
    }
}

#[autodiff]
mod method_changes_a_copy {

    trait Normalise {
        fn normalise(&mut self) -> f64;
    }

    impl Normalise for Vec<f64> {
        fn normalise(&mut self) -> f64 {
            self[0] *= self[1];
            self[0]
        }
    }

    #[autodiff(Reverse, wrt(x), engine = compiled)]
    pub fn f(x: &[f64]) -> f64 {
        x.to_vec().normalise() + x[0]
    }
}

#[autodiff]
mod returned_closure {

    fn scaler(k: f64) -> impl Fn(f64) -> f64 {
        move |v| k * v
    }

    #[autodiff(Reverse, wrt(x), engine = compiled)]
    pub fn f(x: &[f64]) -> f64 {
        let g = scaler(x[0]);
        g(x[1]) * g(x[2])
    }
}

#[autodiff]
mod constants {
    const TABLE: &[f64] = &[0.5, 0.25];
    const GRID: [[f64; 2]; 2] = [[1.0, 2.0], [3.0, 4.0]];
    const HALF: f64 = 1.0 / 2.0;
    static STATIC: [f64; 3] = [1.0, 2.0, 3.0];

    #[autodiff(Reverse, wrt(x), engine = compiled)]
    pub fn f(x: &[f64]) -> f64 {
        const LOCAL: [f64; 3] = [1.0, -2.0, 1.0];
        let mut k = LOCAL;
        k[0] = x[0];
        k[0] * LOCAL[0]
            + TABLE[1] * x[1]
            + GRID[1][0] * x[2]
            + HALF * x[3] * std::f64::consts::PI
            + STATIC[2] * x[4]
            + f64::EPSILON * x[5]
    }
}

#[autodiff]
mod array_length_from_afar {

    fn dot(a: &[f64; 3], b: &[f64; 3]) -> f64 {
        (0..3).map(|i| a[i] * b[i]).sum()
    }

    #[autodiff(Reverse, wrt(x), engine = compiled)]
    pub fn f(x: &[f64]) -> f64 {
        let a = if x[0] > 0.0 {
            std::array::from_fn(|i| x[i] * x[i])
        } else {
            [x[1]; 3]
        };
        let b = std::array::from_fn(|i| x[i + 1]);
        dot(&a, &b) + dot(&std::array::from_fn(|i| x[i]), &b)
    }
}

#[autodiff]
mod recursion {

    fn horner(c: &[f64], t: f64) -> f64 {
        match c {
            [] => 0.0,
            [a, rest @ ..] => a + t * horner(rest, t),
        }
    }

    fn power(v: f64, n: u32) -> f64 {
        if n == 0 {
            1.0
        } else if n % 2 == 0 {
            let h = power(v, n / 2);
            h * h
        } else {
            v * power(v, n - 1)
        }
    }

    #[autodiff(Reverse, wrt(x), engine = compiled)]
    pub fn f(x: &[f64]) -> f64 {
        horner(x, x[0]) + power(x[1], 5)
    }
}

#[autodiff]
mod recursion_with_arrays {

    fn walk(p: [f64; 2], n: usize) -> f64 {
        if n == 0 {
            p[0]
        } else {
            walk([p[1], p[0] * p[1]], n - 1) + p[1]
        }
    }

    fn down(v: f64, n: usize, g: &dyn Fn(f64) -> f64) -> f64 {
        if n == 0 { v } else { down(g(v), n - 1, g) }
    }

    #[autodiff(Reverse, wrt(x), engine = compiled)]
    pub fn f(x: &[f64]) -> f64 {
        walk([x[0], x[1]], 3) + down(x[2], 2, &|v| v * x[3])
    }
}

#[autodiff]
mod recursion_with_a_local {

    fn visit(x: &[f64], i: usize, total: &mut f64) {
        if i < x.len() {
            let mut own = x[i];
            visit(x, i + 1, &mut own);
            *total += own * x[i];
        }
    }

    #[autodiff(Reverse, wrt(x), engine = compiled)]
    pub fn f(x: &[f64]) -> f64 {
        let mut total = 0.0;
        visit(x, 0, &mut total);
        total
    }
}

/// The adjoint of `total` is cleared once more after the last run of products has read it.
#[autodiff(Reverse, wrt(x), engine = compiled)]
fn stored_after_its_last_read(x: &[f64]) -> f64 {
    let (mut total, mut next) = (x[5], 0);
    let (factor, rate) = (if x[0] > 0.0 { x[1] } else { 0.7 }, -x[5]);
    for row in 0..3 {
        for _ in 0..row {
            total += x[next] * (total * rate);
            next += 1;
        }
    }
    if x[1] >= 0.7 {
        total = total.sin();
    }
    total += 0.7;
    factor * rate + total
}

ui_tests::cases! {
    stored_after_its_last_read by d_stored_after_its_last_read,
    capital_names in capital_names,
    constants_in_patterns in constants_in_patterns,
    swapped_references by d_swapped_references,
    references_assigned_together by d_references_assigned_together,
    double_buffer by d_double_buffer,
    cursor in cursor,
    reference_field_assigned in reference_field_assigned,
    shrinking_slice by d_shrinking_slice,
    method_changes_a_copy in method_changes_a_copy,
    reference_to_a_copy by d_reference_to_a_copy,
    copied_closure by d_copied_closure,
    closure_changes_state by d_closure_changes_state,
    returned_closure in returned_closure,
    chosen_function by d_chosen_function,
    narrow_ranges by d_narrow_ranges,
    widest_range by d_widest_range,
    integer_methods by d_integer_methods,
    casts by d_casts,
    wide_literals by d_wide_literals,
    literal_typed_later by d_literal_typed_later,
    literal_typed_by_format by d_literal_typed_by_format,
    order_of_evaluation by d_order_of_evaluation,
    shadowing_and_blocks by d_shadowing_and_blocks,
    labelled_loops by d_labelled_loops,
    nested_vectors by d_nested_vectors,
    growing_rows by d_growing_rows,
    vector_edits by d_vector_edits,
    slice_helpers by d_slice_helpers,
    constants in constants,
    array_length_from_afar in array_length_from_afar,
    boxed by d_boxed,
    recursion in recursion,
    recursion_with_arrays in recursion_with_arrays,
    recursion_with_a_local in recursion_with_a_local,
}
