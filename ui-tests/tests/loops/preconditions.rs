//! Programs on either side of each optimisation's precondition.
use autodiff_runtime::prelude::*;
use ui_tests::check_both_modes;

#[autodiff(Reverse, wrt(x), engine = compiled)]
fn peak(x: &[f64], floor: f64) -> f64 {
    x.iter().map(|x| x.sqrt()).fold(floor, f64::max)
}

#[autodiff(Reverse, wrt(x, start), engine = compiled)]
fn first_trough(x: &[f64], start: f64) -> f64 {
    x.iter().fold(start, |least, x| x.min(least))
}

#[test]
fn a_search_follows_its_winner_alone() {
    let gradient = |x: [f64; 4], floor| {
        let mut dx = [0.0; 4];
        (d_peak(&x, &mut dx, floor, 1.0), dx)
    };
    assert_eq!(
        gradient([-1.0, 4.0, 0.0, 4.0], 1.0),
        (2.0, [0.0, 0.25, 0.0, 0.0])
    );
    assert_eq!(gradient([-1.0, 4.0, 0.0, 4.0], 2.0), (2.0, [0.0; 4]));
    assert_eq!(
        gradient([-1.0, 1.0, 0.0, -4.0], f64::NAN),
        (1.0, [0.0, 0.5, 0.0, 0.0])
    );
    assert_eq!(d_peak(&[], &mut [], 3.0, 1.0), 3.0);

    let mut dx = [0.0; 3];
    assert_eq!(
        d_first_trough(&[1.0, 1.0, 2.0], &mut dx, 1.0, 1.0),
        (1.0, 1.0)
    );
    assert_eq!(dx, [0.0; 3]);
    assert_eq!(
        d_first_trough(&[2.0, 1.0, 1.0], &mut dx, 1.5, 1.0),
        (1.0, 0.0)
    );
    assert_eq!(dx, [0.0, 1.0, 0.0]);
    assert_eq!(
        d_first_trough(&[1.0, 1.0, 2.0], &mut dx, 0.5, 1.0),
        (0.5, 1.0)
    );
}

#[autodiff(Reverse, wrt(x), name = smoothed_reverse, engine = compiled)]
#[autodiff(Forward, wrt(x), name = smoothed_forward, engine = compiled)]
fn smoothed(x: &[f64], spare: usize) -> f64 {
    let (mut now, mut next) = (x.to_vec(), vec![0.5; x.len() + spare]);
    for _ in 0..x.len() % 4 {
        for i in 0..x.len() - 2 {
            now[i] = 0.5 * now[i] * now[i + 2] + 0.3 * now[i + 1];
        }
        for i in 1..x.len() - 1 {
            next[i] = now[i - 1] * now[i + 1] + 0.7 * now[i];
        }
        std::mem::swap(&mut now, &mut next);
    }
    now.iter().chain(&next).map(|it| it.sin()).sum()
}

#[test]
fn stencils_in_place_and_between_swapped_buffers() {
    for (len, spare) in (3..28).chain([517]).flat_map(|len| [(len, 0), (len, 2)]) {
        check_both_modes(
            &Vec::from_iter((1..=len).map(|it| f64::from(it).sin())),
            |x| smoothed(x, spare),
            |x, dx, seed| smoothed_reverse(x, dx, spare, seed),
            |x, dx| smoothed_forward(x, dx, spare),
        );
    }
}

#[autodiff(Reverse, wrt(x), name = horner_reverse, engine = compiled)]
#[autodiff(Forward, wrt(x), name = horner_forward, engine = compiled)]
fn horner(x: f64, y: f64) -> f64 {
    let root = (x * y).sqrt();
    let series = (0..12).fold(1.0, |sum, _| sum * root + x);
    if y > 0.0 { series * y } else { x * x }
}

#[test]
fn a_long_run_of_products_still_drops_a_discarded_nan() {
    assert_eq!(horner_reverse(3.0, -1.0, 1.0), (9.0, 6.0));
    assert_eq!(horner_forward(3.0, 1.0, -1.0), (9.0, 6.0));
    // At x = y = 1 the root's slope is 1/2, so x reaches the sum as 12 + (12 + 11 + .. + 1) / 2.
    assert_eq!(horner_reverse(1.0, 1.0, 1.0), (13.0, 51.0));
    assert_eq!(horner_forward(0.0, 0.0, 1.0), (0.0, 0.0));
}

#[autodiff(Reverse, wrt(x), engine = compiled)]
fn halved(mut x: f64) -> f64 {
    while x > 1.0 {
        if x > 100.0 {
            x *= 0.25;
            continue;
        }
        x *= 0.5;
    }
    x
}

#[test]
fn a_while_loop_may_not_run_at_all() {
    assert_eq!(d_halved(0.5, 1.0), (0.5, 1.0));
    assert_eq!(d_halved(256.0, 1.0), (1.0, 1.0 / 256.0));
}
