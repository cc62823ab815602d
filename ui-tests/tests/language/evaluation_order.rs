//! Operands and arguments with effects are evaluated in rustc's order.
use autodiff_runtime::prelude::*;

#[autodiff]
mod tally {
    #[derive(Clone, Copy)]
    struct Energy(f64);

    impl std::ops::AddAssign for Energy {
        fn add_assign(&mut self, other: Energy) {
            self.0 += other.0;
        }
    }

    fn draw(count: &mut u8) -> u8 {
        *count += 1;
        *count
    }

    fn at<T>(bins: &mut [T], index: u8) -> &mut T {
        &mut bins[usize::from(index)]
    }

    #[autodiff(Reverse, wrt(x), engine = lifted)]
    pub fn bins(x: f64) -> f64 {
        let (mut floats, mut structs, count) = ([0.0; 9], [Energy(0.0); 9], &mut 0);
        floats[draw(count) as usize] += x * f64::from(draw(count));
        *at(&mut floats, draw(count)) += x * f64::from(draw(count));
        structs[draw(count) as usize] += Energy(x * f64::from(draw(count)));
        *at(&mut structs, draw(count)) += Energy(x * f64::from(draw(count)));
        floats[2] + floats[4] + structs[5].0 + structs[7].0
    }

    fn digits(_: &mut [f64; 1], hundreds: u8, tens: &u8, ones: u8) -> f64 {
        f64::from(100 * hundreds + 10 * tens + ones)
    }

    #[autodiff(Reverse, wrt(x), engine = lifted)]
    pub fn arguments(x: f64) -> f64 {
        let (mut table, mut count) = (super::table(), 1);
        let row = &mut table;
        x * digits(
            row,
            count,
            &draw(&mut count),
            draw(&mut count) + row.len() as u8,
        )
    }
}

fn table() -> [f64; 1] {
    [0.0]
}

#[test]
fn only_floats_take_the_value_before_the_place() {
    let slope = 1.0 + 3.0 + 6.0 + 8.0;
    assert_eq!(tally::bins(1.0), slope);
    assert_eq!(tally::d_bins(1.0, 1.0), (slope, slope));
}

#[test]
fn arguments_go_from_left_to_right() {
    assert_eq!(tally::d_arguments(1.0, 1.0), (124.0, 124.0));
}
