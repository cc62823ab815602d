//! A rule as the user wrote it, on typed values, made into a map on flat lists of numbers.

use super::group::{Group, has};
use super::operand::{Keep, Numbers};
use super::reverse_rule::{Flattened, ReverseRule};
use crate::Error;
use crate::lifted::number::level::{Depth, Mode};
use crate::lifted::number::linear::{Few, Linear, Transposer};
use crate::lifted::number::{Engine, Plain, Real};
use crate::lifted::value::World;
use crate::scalar::Scalar;
use std::borrow::BorrowMut;
use std::cell::{Cell, RefCell};
use std::ops::Range;
use std::rc::Rc;

/// Where the numbers of each parameter, and last of the result, are in the flat lists. What does not
/// take part has an empty range.
#[derive(Clone, Default)]
pub(crate) struct Layout {
    pub inputs: Few<Range<usize>>,
    pub outputs: Few<Range<usize>>,
}

impl Layout {
    /// One in which nothing takes part yet.
    #[inline]
    pub fn empty(places: usize) -> Self {
        Layout {
            inputs: Few::from_elem(0..0, places),
            outputs: Few::from_elem(0..0, places),
        }
    }
}

type Body<E> = Box<dyn Fn(&mut Exchange<E>) -> Result<(), Error>>;
type FromLayout<E> = Box<dyn FnOnce(Layout) -> Rc<dyn Linear<Real<E>>>>;

/// Asks generated code to run the primal, and to make one rule ready for that call.
pub struct Request<E: Engine> {
    /// The rule's index in its group, or `None` for the primal alone.
    pub rule: Option<usize>,
    depth: Depth,
    answer: Option<Answer<E>>,
}

enum Answer<E: Engine> {
    Written(Body<E>),
    Trait(FromLayout<E>),
}

/// A rule that is ready for one call.
pub(crate) enum Linearised<E: Engine> {
    Written(Rc<Written<E>>),
    Trait(Rc<dyn Linear<Real<E>>>),
}

impl<E: Engine> Request<E> {
    pub(crate) fn new(rule: Option<usize>, depth: Depth) -> Self {
        Request {
            rule,
            depth,
            answer: None,
        }
    }

    /// Comes just before a marked rule's glue calls the primal's own twin, one level down.
    pub fn descend(&self) {
        super::call::NEXT_DEPTH.set(self.depth);
    }

    pub fn answer(&mut self, body: impl Fn(&mut Exchange<E>) -> Result<(), Error> + 'static) {
        self.answer = Some(Answer::Written(Box::new(body)));
    }

    #[inline]
    pub(crate) fn take(&mut self, group: &'static Group, layout: Layout) -> Option<Linearised<E>> {
        Some(match self.answer.take()? {
            Answer::Trait(from_layout) => Linearised::Trait(from_layout(layout)),
            Answer::Written(body) => Linearised::Written(Rc::new(Written {
                group,
                rule: self.rule?,
                body,
                layout,
                transposer: Transposer::new(),
            })),
        })
    }
}

impl Request<Plain> {
    /// Answers for a function of one float, with its slopes by each parameter that has any.
    pub fn answer_with_gradient<const N: usize>(&mut self, slopes: [(usize, Vec<f64>); N]) {
        self.answer(move |Exchange { from, to, .. }| {
            for (index, slopes) in &slopes {
                for (adjoint, &slope) in to.0[to.1[*index].clone()].iter_mut().zip(slopes) {
                    *adjoint = from.0[0].scale(Real::constant(slope));
                }
            }
            Ok(())
        });
    }

    pub fn answer_with_trait(&mut self, rule: impl ReverseRule) {
        let from_layout =
            |layout: Layout| Rc::new(Flattened::new(rule, layout.inputs.into_vec())) as _;
        self.answer = Some(Answer::Trait(Box::new(from_layout)));
    }
}

impl<E: Engine> Linearised<E> {
    pub fn linear(&self) -> Rc<dyn Linear<Real<E>>> {
        match self {
            Linearised::Written(written) => written.clone(),
            Linearised::Trait(linear) => linear.clone(),
        }
    }
}

/// One use of a rule: tangents in and out, or seeds in and adjoints out.
pub struct Exchange<'a, E: Engine> {
    group: &'static Group,
    rule: usize,
    from: (&'a [Real<E>], &'a [Range<usize>]),
    to: (&'a mut [Real<E>], &'a [Range<usize>]),
    /// Only a check sets these: what the shadows of inputs start with, and a place for the value that the rule returns.
    prefill: f64,
    value: Option<&'a RefCell<Vec<f64>>>,
}

impl<E: Engine> Exchange<'_, E> {
    /// The shadow or seed of parameter `index`, shaped like `like`.
    pub fn read<K, W: World<Engine = E>>(&self, index: usize, like: &K::Value) -> K::Kept
    where
        K: Keep<W, Kept: BorrowMut<K::Value>>,
    {
        let (numbers, ranges) = self.from;
        let numbers = &numbers[ranges[index].clone()];
        let filler = Real::constant(if has(self.group.shared, index) {
            self.prefill
        } else {
            0.0
        });
        let mut shadow = K::keep(like);
        if numbers.is_empty() {
            K::update(K::unique(&mut shadow), |_| filler);
        } else {
            let mut numbers = numbers.iter().copied();
            K::update(K::unique(&mut shadow), |_| numbers.next().unwrap_or(filler));
        }
        shadow
    }

    /// Takes what the rule found for parameter `index`.
    pub fn write<K: Numbers<W>, W: World<Engine = E>>(&mut self, index: usize, shadow: &K::Value) {
        let place = &mut self.to.0[self.to.1[index].clone()];
        if place.is_empty() {
            return;
        }
        let count = K::count(shadow);
        if count != place.len() {
            let (rule, expected) = (self.group.rules[self.rule].name, place.len());
            let name = self.group.params.get(index).unwrap_or(&"result");
            panic!("`{rule}` gave {count} derivatives for `{name}`, which has {expected} numbers");
        }
        let mut slots = place.iter_mut();
        K::visit(shadow, |number| {
            slots.next().into_iter().for_each(|slot| *slot = number)
        });
    }

    /// Takes the value that the rule returned, which only a check looks at.
    pub fn value<K: Numbers<W>, W: World<Engine = E>>(&self, value: &K::Value) {
        if let Some(place) = self.value {
            K::visit(value, |number| place.borrow_mut().push(number.value));
        }
    }

    pub fn consume<T>(&self, tape: &Consumable<T>, name: &'static str) -> Result<T, Error> {
        let rule = self.group.rules[self.rule].name;
        tape.0
            .take()
            .ok_or(Error::TapeConsumed { rule, tape: name })
    }
}

/// A tape that its rule takes by value.
pub struct Consumable<T>(Cell<Option<T>>);

impl<T> Consumable<T> {
    pub fn new(tape: T) -> Self {
        Consumable(Cell::new(Some(tape)))
    }
}

pub(crate) struct Written<E: Engine> {
    group: &'static Group,
    rule: usize,
    body: Body<E>,
    layout: Layout,
    transposer: Transposer<Real<E>>,
}

impl<E: Engine> Written<E> {
    /// Applies the rule in its own mode.
    pub fn run(
        &self,
        from: &[Real<E>],
        to: &mut [Real<E>],
        prefill: f64,
        value: Option<&RefCell<Vec<f64>>>,
    ) -> Result<(), Error> {
        let Layout { inputs, outputs } = &self.layout;
        let (from, to) = match self.group.rules[self.rule].mode {
            Mode::Forward => ((from, &inputs[..]), (to, &outputs[..])),
            Mode::Reverse => ((from, &outputs[..]), (to, &inputs[..])),
        };
        let Written { group, rule, .. } = *self;
        (self.body)(&mut Exchange {
            group,
            rule,
            from,
            to,
            prefill,
            value,
        })
    }

    fn apply(&self, mode: Mode, from: &[Real<E>], to: &mut [Real<E>]) -> Result<(), Error> {
        let run = |from: &[Real<E>], to: &mut [Real<E>]| self.run(from, to, 0.0, None);
        if mode == self.group.rules[self.rule].mode {
            run(from, to)
        } else {
            self.transposer.apply(run, from, to)
        }
    }
}

impl<E: Engine> Linear<Real<E>> for Written<E> {
    fn name(&self) -> &'static str {
        self.group.name
    }

    fn pullback(&self, seeds: &[Real<E>], adjoints: &mut [Real<E>]) -> Result<(), Error> {
        self.apply(Mode::Reverse, seeds, adjoints)
    }

    fn pushforward(&self, tangents: &[Real<E>], outputs: &mut [Real<E>]) -> Result<(), Error> {
        self.apply(Mode::Forward, tangents, outputs)
    }
}
