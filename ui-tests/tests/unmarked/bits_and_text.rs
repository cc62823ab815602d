//! A float that comes back from its bits or its text has lost its derivative, and is refused.
use autodiff_runtime::prelude::*;
use std::cmp::Reverse;
use std::collections::{BinaryHeap, HashMap};
use std::fmt::Write;
use ui_tests::assert_refused;

#[autodiff]
fn key(x: f64) -> u64 {
    x.to_bits()
}

#[autodiff]
fn restored(bits: u64) -> f64 {
    f64::from_bits(bits)
}

#[autodiff]
fn label(x: f64) -> String {
    format!("{x:.6}")
}

macro_rules! magnitude {
    ($x:expr) => {
        f64::from_bits($x.to_bits() << 1 >> 1)
    };
}

#[autodiff(Reverse, wrt(x))]
fn losing(x: f64, way: u8) -> f64 {
    match way {
        0 => f64::from_bits(x.to_bits() ^ 1),
        1 => f64::from_le_bytes(x.to_le_bytes()),
        2 => restored(key(x)),
        3 => magnitude!(x),
        4 => x.to_bits() as f64,
        5 => [x].map(f64::to_bits).map(f64::from_bits)[0],
        6 => x.to_string().parse().unwrap(),
        7 => label(x).trim().parse().unwrap(),
        8 => {
            let mut text = String::new();
            write!(text, "{x}").unwrap();
            text.parse().unwrap()
        }
        9 => {
            let mut squares = HashMap::new();
            let first: f64 = *squares.entry(key(2.0)).or_insert(4.0);
            first + *squares.entry(key(x)).or_insert(x * x)
        }
        _ => {
            let (mut last, mut square) = (2.0_f64.to_bits(), 4.0);
            if x.to_bits() != last {
                (last, square) = (x.to_bits(), x * x);
            }
            square + f64::from(u8::from(last == 0))
        }
    }
}

#[test]
fn each_way_back_is_refused() {
    for way in 0..=10 {
        assert_refused("detach", || d_losing(2.0, way, 1.0));
    }
}

#[autodiff]
mod records {
    use std::fmt::Write;

    pub struct Key(pub u64);

    impl From<f64> for Key {
        fn from(x: f64) -> Key {
            Key(x.to_bits())
        }
    }

    pub fn pack(bytes: &mut Vec<u8>, x: f64) {
        bytes.extend_from_slice(&x.to_le_bytes());
    }

    #[derive(Default)]
    pub struct Log {
        pub text: String,
    }

    impl Log {
        pub fn put(&mut self, x: f64) {
            write!(self.text, " {x:.2}").unwrap();
        }

        pub fn last(&self) -> f64 {
            self.text
                .rsplit(' ')
                .next()
                .unwrap()
                .parse::<f64>()
                .unwrap()
        }
    }

    pub fn checked(x: f64) -> Result<String, ()> {
        Ok(format!("{x:e}"))
    }
}

#[autodiff(Reverse, wrt(x))]
fn bits_on_a_detour(x: f64, way: u8) -> f64 {
    match way {
        0 => {
            let (encode, decode) = (|it: f64| it.to_bits(), f64::from_bits);
            decode(encode(x))
        }
        1 => {
            let cell = std::cell::Cell::new(0);
            cell.replace(x.to_bits());
            f64::from_bits(cell.get())
        }
        2 => {
            let key: records::Key = x.into();
            f64::from_bits(key.0)
        }
        _ => {
            let mut bytes = Vec::new();
            records::pack(&mut bytes, x);
            f64::from_le_bytes(bytes[..8].try_into().unwrap())
        }
    }
}

#[autodiff(Reverse, wrt(x))]
fn text_on_a_detour(x: f64, way: u8) -> f64 {
    let mut log = records::Log::default();
    log.put(x / 3.0);
    match way {
        0 => log.last(),
        1 => records::checked(x).unwrap().parse().unwrap(),
        _ => {
            log.put(2.0);
            x * log.last()
        }
    }
}

#[test]
fn closures_cells_conversions_and_buffers_are_followed() {
    for way in 0..=3 {
        assert_refused("detach", || d_bits_on_a_detour(2.0, way, 1.0));
    }
    for way in 0..=1 {
        assert_refused("detach", || d_text_on_a_detour(2.0, way, 1.0));
    }
    assert_refused("detach", || {
        gradient!(
            |x: f64| records::checked(x).unwrap().parse::<f64>().unwrap(),
            2.0
        )
    });
    // The 2 that was active in the calls before is a constant here.
    assert_eq!(d_text_on_a_detour(5.0, 2, 1.0), (10.0, 2.0));
}

#[autodiff(Forward, wrt(x))]
fn rounded_in_print(x: f64) -> f64 {
    format!("{x:.1}").parse::<f64>().unwrap() + x
}

#[test]
fn so_it_is_in_code_that_could_be_compiled() {
    assert_refused("detach", || d_rounded_in_print(2.0, 1.0));
}

#[autodiff]
fn weight(index: usize) -> f64 {
    [10.0, 20.0, 30.0][index]
}

#[autodiff(Reverse, wrt(x))]
fn harmless(x: f64, step: f64, way: u8) -> f64 {
    match way {
        0 => x * f64::from_bits(step.to_bits() + (1 << 52)),
        1 => x * f64::from_bits(detach(x).to_bits()),
        2 => x * ((x.to_bits() >> 52) as f64 - 1020.0),
        3 => x * f64::from_bits(x.to_bits() & (0x7ff << 52)),
        4 if x.to_bits() == (x * 1.0).to_bits() => 5.0 * x,
        5 => {
            let mut all = [3.0 * x, x, 2.0 * x];
            all.sort_by_key(|it| key(*it));
            all[1]
        }
        6 => {
            let mut heap = BinaryHeap::new();
            for (index, it) in [3.0 * x, x].into_iter().enumerate() {
                heap.push(Reverse((it.to_bits(), index)));
            }
            let Reverse((_, nearest)) = heap.pop().unwrap();
            x * weight(nearest) * (nearest as f64)
        }
        _ => x * "7".parse::<f64>().unwrap() * label(x).len().min(1) as f64,
    }
}

#[test]
fn constants_steps_branches_and_orders_are_not() {
    let slopes = [0, 1, 2, 3, 4, 5, 6, 7].map(|way| d_harmless(3.0, 1.5, way, 1.0).1);
    assert_eq!(slopes, [3.0, 3.0, 4.0, 2.0, 5.0, 2.0, 20.0, 7.0]);
}
