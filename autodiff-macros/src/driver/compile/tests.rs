//! Holds the optimised derivatives of random programs against their unoptimised primals, run on
//! dual numbers by the interpreter.
//!
//! `AUTODIFF_PROGRAMS=0..100000 cargo test --release -p autodiff-macros random_programs` runs a
//! longer campaign.

use crate::driver::program::{self, Inputs, Random, Reach};
use crate::front::model::Item;
use crate::ir::interpret::{self, Number};
use crate::ir::{Decline, PRIMITIVES, Program, Role, Slope, Stmt, visit};
use crate::{ad, lower, opt};
use autodiff_runtime::__private::Dual;
use std::collections::{BTreeMap, HashMap};
use std::iter::zip;

/// The float parameters of every generated `f`.
const NAMES: [&str; 4] = ["x", "c", "y", "s"];

type Arguments = HashMap<String, Vec<Number>>;

/// `f` with one more slice for `s`, so that each parameter is treated alike.
const SLICED: &str = "
    fn sliced(x: &[f64], c: &[f64], y: &mut [f64], s: &[f64], n: usize) -> f64 { f(x, c, y, s[0], n) }";

const GRADIENT: &str = "
    fn gradient(x: &[f64], gx: &mut [f64], c: &[f64], gc: &mut [f64], y: &mut [f64], gy: &mut [f64], s: &[f64], gs: &mut [f64], n: usize) -> f64 {
        all(x, gx, c, gc, y, gy, s, gs, n, 0.75)
    }
    #[autodiff(Reverse, Active, Duplicated, Duplicated, Duplicated, Duplicated, Const, of = sliced)]
    fn all(x: &[f64], gx: &mut [f64], c: &[f64], gc: &mut [f64], y: &mut [f64], gy: &mut [f64], s: &[f64], gs: &mut [f64], n: usize, seed: f64) -> f64;";

struct Case {
    source: String,
    active: [bool; 4],
    point: Inputs,
    random: Random,
    /// Multiplies every direction and seed, which changes only how the derivatives round.
    stretch: f64,
    findings: Vec<Finding>,
}

fn parts(inputs: &Inputs) -> [Vec<f64>; 4] {
    [&inputs.x[..], &inputs.c, &inputs.y, &[inputs.s]].map(<[f64]>::to_vec)
}

/// The shadows of one lane, as arguments.
fn shadows(lane: usize, parts: &[Vec<f64>; 4]) -> impl Iterator<Item = (String, Vec<Number>)> {
    zip(NAMES, parts).map(move |(name, part)| (format!("d{lane}_{name}"), constants(part)))
}

/// The inner product of `parts` with the arguments that are named by `prefix` and each of `NAMES`.
fn along(arguments: &Arguments, prefix: &str, parts: &[Vec<f64>; 4]) -> f64 {
    let each = |(name, part): (_, &Vec<f64>)| dot(&arguments[&format!("{prefix}{name}")], part);
    zip(NAMES, parts).map(each).sum()
}

fn tangent_dot(left: &[Number], right: &[f64]) -> f64 {
    zip(left, right).map(|(a, b)| a.tangent() * b).sum()
}

fn constants(values: &[f64]) -> Vec<Number> {
    values.iter().map(|&it| Dual::constant(it)).collect()
}

fn dot(left: &[Number], right: &[f64]) -> f64 {
    left.iter().zip(right).map(|(a, b)| a.primal() * b).sum()
}

/// A derivative and its expected value, both over the size of the directions that gave them.
struct Finding {
    what: &'static str,
    got: f64,
    want: f64,
}

impl Finding {
    fn holds_within(&self, noise: f64) -> bool {
        let tolerance = 1e-7 * (1.0 + self.want.abs()) + noise;
        (self.got - self.want).abs() <= tolerance || !self.want.is_finite()
    }
}

impl Case {
    fn new(program: &program::Program, stretch: f64) -> Case {
        let mut random = Random::new(program.seed);
        let source = program.items().join("\n") + SLICED;
        Case {
            source,
            active: program.active,
            point: Inputs::new(&mut random),
            random,
            stretch,
            findings: Vec::new(),
        }
    }

    /// `factors` is how many directions and seeds the numbers are a product of.
    fn compare(&mut self, what: &'static str, factors: i32, got: f64, want: f64) {
        let [got, want] = [got, want].map(|it| it / self.stretch.powi(factors));
        self.findings.push(Finding { what, got, want });
    }

    /// The lowered and the finished form of a derivative whose shadows are named `d0_x`, `d1_x`...
    fn compile(
        &self,
        mode: &str,
        of: &str,
        width: usize,
        active: impl Fn(&str) -> bool,
    ) -> Result<[Program; 2], Decline> {
        let (mut activities, mut params) = (String::new(), String::new());
        let with_gradient = |name: &str| [name.to_owned(), format!("g{name}")];
        for name in NAMES.into_iter().flat_map(with_gradient) {
            if name.len() > 1 && of != "gradient" {
                continue;
            }
            let is_output = name == "y" || name.len() > 1;
            let kind = |mutable| if mutable { "&mut [f64]" } else { "&[f64]" };
            activities += match active(&name) {
                true => "Duplicated, ",
                false => "Const, ",
            };
            params += &format!("{name}: {}, ", kind(is_output));
            for lane in (0..width).filter(|_| active(&name)) {
                params += &format!("d{lane}_{name}: {}, ", kind(is_output || mode == "Reverse"));
            }
        }
        let rest = match (mode, width) {
            ("Forward", 1) => ") -> (f64, f64)".into(),
            ("Forward", _) => format!(") -> [f64; {}]", width + 1),
            (_, 1) => ", seed: f64) -> f64".into(),
            _ => format!(", seed: [f64; {width}]) -> f64"),
        };
        let declaration = format!(
            "#[autodiff({mode}, Duplicated, {activities}Const, width = {width}, of = {of})] fn tested({params}n: usize{rest};"
        );
        let gradient = if of == "gradient" { GRADIENT } else { "" };
        let source = [&self.source, gradient, &declaration].concat();
        let mut report = crate::syntax::report::Report::default();
        let unit = crate::front::check::unit(source.parse().unwrap(), &mut report);
        assert!(report.is_empty(), "{}", quote::quote!(#report));
        let _call = crate::names::MacroCall::start();
        let lifter = crate::lift::Lifter::new(&unit, crate::names::call_site().with_unit(&unit));
        let Some(Item::Derivative(derivative)) = unit.items.last() else {
            panic!("no derivative")
        };
        let mut derivative = (**derivative).clone();
        for (lane, seed) in derivative.output.seeds.iter_mut().enumerate() {
            *seed = quote::format_ident!("seed_{lane}");
        }
        let lowered = lower::lower(&super::request(&lifter, &derivative), &[])?.program;
        let mut passed_through = None;
        visit(&lowered.body, &mut |stmt| match stmt {
            Stmt::Foreign(it) if it.role != Role::Plumbing => {
                passed_through.get_or_insert_with(|| it.why.reason.clone());
            }
            _ => {}
        });
        if let Some(reason) = passed_through {
            return Err(Decline::whole(&format!("only rustc can run it: {reason}")));
        }
        let mut finished = lowered.clone();
        super::transform(&mut finished)?;
        Ok([lowered, finished])
    }

    fn arguments(&self, direction: &[Vec<f64>; 4]) -> Arguments {
        let pair = |(&value, &tangent)| Dual::new(value, [tangent]);
        let point = parts(&self.point);
        let mut arguments = Arguments::from([("n".to_owned(), constants(&[self.point.n as f64]))]);
        for (name, (point, direction)) in zip(NAMES, zip(&point, direction)) {
            arguments.insert(name.to_owned(), zip(point, direction).map(pair).collect());
        }
        arguments
    }

    fn direction(&mut self, active: [bool; 4]) -> [Vec<f64>; 4] {
        let mut direction = parts(&Inputs::new(&mut self.random));
        for (part, is_active) in direction.iter_mut().zip(active) {
            let size = if is_active { self.stretch } else { 0.0 };
            part.iter_mut().for_each(|it| *it *= size);
        }
        direction
    }

    fn is_active(&self, name: &str) -> bool {
        zip(NAMES, self.active).any(|(known, active)| active && known == name)
    }

    fn forward(&mut self, width: usize) -> Result<(), Decline> {
        let [lowered, finished] =
            self.compile("Forward", "sliced", width, |name| self.is_active(name))?;
        let directions = Vec::from_iter((0..width).map(|_| self.direction(self.active)));
        let mut arguments = self.arguments(&directions[0]);
        for (lane, direction) in directions.iter().enumerate() {
            arguments.extend(shadows(lane, direction));
        }
        let (initial, is_y_active) = (arguments.clone(), self.active[2]);
        let got = interpret::run(&finished, &mut arguments).floats;
        for (lane, direction) in directions.iter().enumerate() {
            let mut plain = initial.clone();
            plain.extend(self.arguments(direction));
            let want = interpret::run(&lowered, &mut plain).floats[0];
            self.same_values(got[0], &arguments, want, &plain);
            self.compare("tangent", 1, got[1 + lane].primal(), want.tangent());
            let outputs = zip(&arguments[&format!("d{lane}_y")], &plain["y"]);
            for (got, want) in outputs.filter(|_| is_y_active) {
                self.compare("tangent of y", 1, got.primal(), want.tangent());
            }
        }
        Ok(())
    }

    fn same_values(&self, got: Number, arguments: &Arguments, want: Number, plain: &Arguments) {
        let outputs = zip(&arguments["y"], &plain["y"]).chain([(&got, &want)]);
        for (got, want) in outputs.map(|(got, want)| (got.primal(), want.primal())) {
            assert!(
                got.to_bits() == want.to_bits() || got.is_nan() && want.is_nan(),
                "value: got {got:e}, want {want:e}"
            );
        }
    }

    fn reverse(&mut self, width: usize) -> Result<(), Decline> {
        let [lowered, finished] =
            self.compile("Reverse", "sliced", width, |name| self.is_active(name))?;
        let direction = self.direction(self.active);
        let starts = Vec::from_iter((0..width).map(|_| self.direction(self.active)));
        let seeds = Vec::from_iter((0..width).map(|lane| match lane {
            1 => 0.0,
            _ => self.stretch * self.random.real(),
        }));
        let mut plain = self.arguments(&direction);
        for (lane, start) in starts.iter().enumerate() {
            plain.extend(shadows(lane, start));
            plain.insert(format!("seed_{lane}"), constants(&seeds[lane..]));
        }
        let mut arguments = plain.clone();
        let got = interpret::run(&finished, &mut arguments);
        let want = interpret::run(&lowered, &mut plain).floats[0];
        self.same_values(got.floats[0], &arguments, want, &plain);
        // A tangent that has died away survives an overflow, and an adjoint does not.
        let mut outputs = plain["y"].iter().chain([&want]);
        if got.is_out_of_range || outputs.any(|it| !it.primal().is_finite()) {
            return Ok(());
        }
        for (lane, start) in starts.iter().enumerate() {
            let kept = [0, 1, 3].map(|it| dot(&constants(&start[it]), &direction[it]));
            let outputs = tangent_dot(&plain["y"], &start[2]);
            let want = seeds[lane] * want.tangent() + outputs + kept.iter().sum::<f64>();
            let got = along(&arguments, &format!("d{lane}_"), &direction);
            self.compare("adjoint", 2, got, want);
        }
        Ok(())
    }

    /// Forward and reverse mode over a gradient, against that gradient run on dual numbers.
    fn second_order(&mut self, mode: &str) -> Result<(), Decline> {
        let [mut inner, finished] = self.compile(mode, "gradient", 1, |_| true)?;
        opt::remove_jumps(&mut inner);
        opt::stack_buffers(&mut inner)?;
        ad::differentiate_innermost(&mut inner.symbols, &mut inner.body)?;
        let [direction, weights, zeros] = [true, true, false].map(|it| self.direction([it; 4]));
        let mut plain = self.arguments(&direction);
        plain.insert("seed_0".into(), constants(&[0.0]));
        let (input, output) = match mode {
            "Forward" => (&direction, &zeros),
            _ => (&zeros, &weights),
        };
        for (it, name) in NAMES.into_iter().enumerate() {
            let lists = [
                (format!("g{name}"), &zeros),
                (format!("d0_{name}"), input),
                (format!("d0_g{name}"), output),
            ];
            plain.extend(lists.map(|(name, values)| (name, constants(&values[it]))));
        }
        let mut arguments = plain.clone();
        if interpret::run(&finished, &mut arguments).is_out_of_range {
            return Ok(());
        }
        interpret::run(&inner, &mut plain);
        let curvature = |it: usize| tangent_dot(&plain[&format!("g{}", NAMES[it])], &weights[it]);
        let got = match mode {
            "Forward" => along(&arguments, "d0_g", &weights),
            _ => along(&arguments, "d0_", &direction),
        };
        self.compare("curvature", 2, got, (0..4).map(curvature).sum());
        Ok(())
    }
}

/// `Ok` holds the reason if the engine declined, and `Err` what went wrong.
fn check(program: &program::Program) -> Result<Option<String>, String> {
    lower::calls::budget::NEVER_INLINE.set(program.seed.is_multiple_of(3));
    let findings = |stretch: f64| {
        let mut case = Case::new(program, stretch);
        match program.seed % 16 {
            0 | 8 => case.forward(1),
            1 | 9 => case.forward(2),
            2 | 10 => case.reverse(3),
            3 => case.second_order("Forward"),
            11 => case.second_order("Reverse"),
            _ => case.reverse(1),
        }
        .map(|()| case.findings)
    };
    let checks = || -> Result<(), Decline> {
        let first = findings(1.0)?;
        if first.iter().all(|it| it.holds_within(0.0)) {
            return Ok(());
        }
        // A chaotic program magnifies rounding. A wrong derivative stays as wrong when stretched.
        let again = [findings(0.3)?, findings(0.7)?];
        for (at, it) in first.iter().enumerate() {
            let moved = |other: &Finding| (it.got - other.got).abs() + (it.want - other.want).abs();
            let noise: f64 = again.iter().map(|run| moved(&run[at])).sum();
            let Finding { what, got, want } = it;
            assert!(
                it.holds_within(30.0 * noise),
                "{what}: got {got:e}, want {want:e}"
            );
        }
        Ok(())
    };
    let outcome = std::panic::catch_unwind(checks);
    // The text of every parsed program would be kept, up to a limit of 4 GB.
    proc_macro2::extra::invalidate_current_thread_spans();
    match outcome {
        Ok(Err(decline)) if decline.reason.contains("faulty") => Err(decline.reason),
        Ok(outcome) => Ok(outcome.err().map(|decline| decline.reason)),
        Err(panic) => Err(panic.downcast_ref::<String>().cloned().unwrap_or_default()),
    }
}

/// The simplest form of a program that still fails, and how.
fn shrunk(mut program: program::Program) -> String {
    std::panic::set_hook(Box::new(|_| {}));
    let fails = |it: &program::Program| check(it).is_err();
    while let Some(simpler) = program.simplifications().into_iter().find(fails) {
        program = simpler;
    }
    let (fault, source) = (check(&program), program.items().join("\n"));
    drop(std::panic::take_hook());
    let (seed, active) = (program.seed, program.active);
    format!("seed {seed}, active {active:?}: {fault:?}\n{source}")
}

#[test]
fn random_programs() {
    let range = std::env::var("AUTODIFF_PROGRAMS").unwrap_or("0..160".into());
    let (first, end) = range.split_once("..").expect("a range such as 0..1000");
    let seeds = first.parse::<u64>().unwrap()..end.parse().unwrap();
    let (mut declined, mut failed) = (BTreeMap::new(), Vec::new());
    for seed in seeds.clone() {
        let program = program::Program::new(seed, Reach::Closed);
        match check(&program) {
            Ok(None) => {}
            Ok(Some(reason)) => *declined.entry(reason).or_insert(0) += 1,
            Err(_) => failed.push(program),
        }
    }
    let count = seeds.count();
    println!("of {count} programs, the engine declined: {declined:#?}");
    if let Some(first) = failed.first() {
        let seeds = Vec::from_iter(failed.iter().map(|it| it.seed));
        println!("these seeds fail: {seeds:?}");
        panic!("{}", shrunk(first.clone()));
    }
    assert!(
        declined.values().sum::<usize>() * 25 <= count + 25,
        "too many were declined"
    );
}

#[test]
fn a_slope_reads_only_what_its_entry_lists() {
    for primitive in PRIMITIVES {
        for operand in 0..primitive.slopes().len() {
            let slope = Slope::first(primitive, operand);
            for args in [
                [0.3, 0.7, 0.4],
                [2.5, -1.5, 3.0],
                [-1e12, 0.0, 0.0],
                [0.0, 2.0, f64::INFINITY],
            ] {
                let blanked = [0, 1, 2].map(|it| if slope.reads(it) { args[it] } else { 0.0 });
                let [with, without] =
                    [args, blanked].map(|args| interpret::first_order(&slope, &args, i32::MIN));
                let name = slope.function();
                assert_eq!(with.to_bits(), without.to_bits(), "{name} at {args:?}");
            }
        }
    }
}
