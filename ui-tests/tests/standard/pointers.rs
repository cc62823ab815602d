//! References that a branch chooses, boxes, trait objects, shared cells and trees.

use autodiff_runtime::autodiff;

autodiff! {
    trait Law { fn at(&self, t: f64) -> f64; }
    struct Line(f64, f64);
    struct Wave(f64);
    impl Law for Line { fn at(&self, t: f64) -> f64 { self.0 + self.1 * t } }
    impl Law for Wave { fn at(&self, t: f64) -> f64 { (self.0 * t).sin() } }

    struct Branch { length: f64, twigs: Vec<Branch> }

    impl Branch {
        fn grown(lengths: &[f64], depth: usize) -> Branch {
            let twigs = (0..depth).map(|i| Branch::grown(&lengths[i % 2..], depth - 1)).collect();
            Branch { length: lengths[0], twigs }
        }

        fn weight(&self) -> f64 {
            self.length * (0.5 + self.twigs.iter().map(Branch::weight).sum::<f64>())
        }
    }

    trait Scaled { type Unit; fn size() -> f64; }
    impl Scaled for Line { type Unit = Wave; fn size() -> f64 { 2.0 } }
    impl Scaled for Wave { type Unit = Wave; fn size() -> f64 { 3.0 } }
}

table! { |x, y, k|
    compiled chosen_list_is_changed {
        let (mut a, mut b) = (x.to_vec(), y.to_vec());
        for step in 0..3 {
            let (from, to) = if (step + k % 2) % 2 == 0 { (&a, &mut b) } else { (&b, &mut a) };
            to.iter_mut().zip(from).for_each(|(to, from)| *to *= from.cos());
        }
        a.iter().chain(&b).fold(0.0, |sum, v| 0.5 * sum + v)
    }
    compiled constant_in_an_arm {
        let list = match k { 0 => x, 1 => y, _ => &[0.6, 0.7, 0.8][..] };
        list[1] * x[0]
    }
    compiled boxed_objects {
        use super::{Law, Line, Wave};
        let law = |(i, &v): (usize, &f64)| -> Box<dyn Law> {
            if i % 2 == k % 2 { Box::new(Wave(v)) } else { Box::new(Line(v, v * v)) }
        };
        let laws: Vec<Box<dyn Law>> = x.iter().enumerate().map(law).collect();
        laws.iter().fold(0.3, |t, law| law.at(t))
    }
    compiled boxed_closures {
        let mut steps: Vec<Box<dyn Fn(f64) -> f64>> = Vec::new();
        for &v in x {
            if v > 0.5 { steps.push(Box::new(move |t| t * v)) } else { steps.push(Box::new(move |t| (t + v).sin())) }
        }
        steps.iter().fold(0.3, |t, step| step(t))
    }
    compiled shared_cell {
        let total = std::rc::Rc::new(std::cell::RefCell::new(1.0));
        let other = total.clone();
        for v in x { *total.borrow_mut() *= v; *other.borrow_mut() += v; }
        let result = *total.borrow();
        result
    }
    either each_cell_is_its_own {
        let cells = vec![std::cell::Cell::new(1.0); 3];
        x.iter().enumerate().for_each(|(i, v)| cells[i % 3].set(cells[i % 3].get() * v));
        cells[0].get() + 2.0 * cells[1].get()
    }
    compiled tree_of_vectors {
        super::Branch::grown(x, k % 4).weight()
    }
    either function_of_an_associated_type {
        use super::{Line, Scaled};
        x[0] * <Line as Scaled>::Unit::size()
    }
}
