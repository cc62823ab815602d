//! One call of a group's primal from a twin.

use super::group::{Group, Style, has};
use super::level::wanted_mode;
use super::opaque::ToPlain;
use super::operand::{Holds, Numbers};
use super::written::{Layout, Request};
use crate::lifted::entry::Moved;
use crate::lifted::number::level::{Depth, Passage};
use crate::lifted::number::linear::Few;
use crate::lifted::number::{Engine, Real};
use crate::lifted::value::{At, Bare, Map, World, copying};
use crate::scalar::Scalar;
use std::cell::Cell;
use std::marker::PhantomData;

thread_local! {
    /// A twin's signature has no room for this, so it is set just before the call and taken at once.
    pub(super) static NEXT_DEPTH: Cell<Depth> = const { Cell::new(Depth::Derivatives) };
}

/// What the twin is to run.
pub enum Route {
    /// The primal and the rule as they were written: [`Call::plain`].
    Plain,
    /// Their twins, one level down: [`Call::marked`].
    Marked,
    /// The twin of the primal's body.
    Body,
}

pub struct Call<E: Engine> {
    group: &'static Group,
    depth: Depth,
    /// The parameters that were computed from a variable of any level, and of the top level.
    active: u64,
    varying: u64,
    /// The number that depends on the highest level.
    topmost: Option<Real<E>>,
    rule: Option<usize>,
}

impl<E: Engine> Call<E> {
    #[inline]
    pub fn new(group: &'static Group) -> Self {
        let depth = if E::HIGHER_ORDER {
            NEXT_DEPTH.replace(Depth::Derivatives)
        } else {
            Depth::Derivatives
        };
        Call {
            group,
            depth,
            active: 0,
            varying: 0,
            topmost: None,
            rule: None,
        }
    }

    /// Finds out whether parameter `index` is active.
    #[inline]
    pub fn note<K: Numbers<At<E>>>(&mut self, index: usize, value: &K::Value) {
        if self.depth == Depth::Values {
            return;
        }
        let (mut active, mut varying) = (None, None);
        K::visit(value, |number| {
            if varying.is_none() && number.is_active() {
                (active, varying) = (Some(number), E::varies(number).then_some(number));
            }
        });
        self.active |= u64::from(active.is_some()) << index;
        self.varying |= u64::from(varying.is_some()) << index;
        self.topmost = varying.or(self.topmost).or(active);
    }

    #[track_caller]
    pub fn route(&mut self) -> Route {
        let Some(number) = self.topmost else {
            return Route::Plain;
        };
        let (group, mode) = (self.group, wanted_mode(number));
        let is_marked = |rule: &usize| group.rules[*rule].style == Style::Marked;
        if E::HIGHER_ORDER && group.rules.iter().any(|rule| rule.style == Style::Marked) {
            // Each level chooses for itself, and one at which nothing varies needs no rule.
            self.rule = group
                .choose(self.varying, mode, true)
                .filter(is_marked)
                .filter(|_| self.varying != 0);
            if self.rule.is_some() || self.varying == 0 {
                self.active = self.varying;
                return Route::Marked;
            }
        }
        self.rule = group.choose(self.active, mode, E::HIGHER_ORDER);
        match self.rule {
            Some(_) => Route::Plain,
            None if group.body => Route::Body,
            None => group.no_rule(self.active, mode),
        }
    }

    /// Chooses a rule for [`Call::plain`], and says whether there is one or none is needed.
    #[inline]
    pub fn is_covered(&mut self) -> bool {
        if self.topmost.is_some() {
            self.rule = self.group.choose(self.active, E::MODE, false);
        }
        self.rule.is_some() || self.topmost.is_none()
    }

    #[inline]
    pub fn plain(self) -> Run<E, Bare, ToPlain> {
        Run::new(self)
    }

    #[inline]
    pub fn marked(self) -> Run<E, At<E::Inner>, E::Passage> {
        Run::new(self)
    }
}

/// A call on its way down to world `B` and back.
///
/// Generated code hands over each argument in order, runs the primal with `request`, shows each
/// output, calls `finish`, and has each output raised.
pub struct Run<E: Engine, B: World, P> {
    group: &'static Group,
    /// The parameters whose numbers go in `inputs`.
    taking_part: u64,
    pub request: Request<B::Engine>,
    passage: Option<P>,
    layout: Layout,
    inputs: Few<Real<E>>,
    outputs: Few<Real<B::Engine>>,
    raised: std::vec::IntoIter<Real<E>>,
    world: PhantomData<B>,
}

impl<E: Engine, B: World, P: Passage<E, Inner = B::Engine>> Run<E, B, P> {
    fn new(
        Call {
            group,
            active,
            rule,
            ..
        }: Call<E>,
    ) -> Self {
        let places = if rule.is_some() {
            group.params.len() + 1
        } else {
            0
        };
        Run {
            group,
            taking_part: match rule {
                // `ReverseRule` promises a list for every parameter.
                Some(rule) if group.rules[rule].style == Style::Trait => u64::MAX,
                Some(_) => active,
                None => 0,
            },
            request: Request::new(rule, P::DEPTH),
            passage: Some(P::begin()),
            layout: Layout::empty(places),
            inputs: Few::new(),
            outputs: Few::new(),
            raised: Vec::new().into_iter(),
            world: PhantomData,
        }
    }

    /// Lists the parameter's numbers among the inputs. Returns the passage if it must see their copies.
    fn gather<K: Numbers<At<E>>>(&mut self, index: usize, value: &K::Value) -> Option<&mut P> {
        if !has(self.taking_part, index) {
            return None;
        }
        let start = self.inputs.len();
        append::<K, At<E>>(&mut self.inputs, value);
        self.layout.inputs[index] = start..self.inputs.len();
        self.passage.as_mut().filter(|_| P::TRACKS)
    }

    /// Copies a borrowed argument.
    pub fn hold<K>(&mut self, index: usize, value: &K::Outer) -> K::Held
    where
        K: Holds<At<E>, B> + Numbers<At<E>, Value = K::Outer>,
    {
        let mut held = K::hold(value, &copying::<At<E>, B, ()>((), P::lower));
        if let Some(passage) = self.gather::<K>(index, value) {
            K::update_held(&mut held, |number| passage.track(number));
        }
        held
    }

    /// Converts an argument that is passed by value.
    pub fn pass<K>(&mut self, index: usize, value: K::Outer) -> K::Inner
    where
        K: Moved<At<E>, B, ()> + Numbers<At<E>, Value = K::Outer> + Numbers<B, Value = K::Inner>,
    {
        let passage = self.gather::<K>(index, &value);
        let mut moved = K::moved(value, &copying::<At<E>, B, ()>((), P::lower));
        if let Some(passage) = passage {
            <K as Numbers<B>>::update(&mut moved, |number| passage.track(number));
        }
        moved
    }

    pub fn output<K: Numbers<B>>(&mut self, index: usize, value: &K::Value) {
        if self.request.rule.is_some() {
            let start = self.outputs.len();
            append::<K, B>(&mut self.outputs, value);
            self.layout.outputs[index] = start..self.outputs.len();
        }
    }

    /// Works out the outputs' derivatives, or records how to.
    pub fn finish(&mut self) {
        let linearised = self
            .request
            .take(self.group, std::mem::take(&mut self.layout));
        if let (Some(passage), Some(linearised)) = (self.passage.take(), linearised) {
            self.raised = passage
                .end(&self.inputs, &self.outputs, linearised.linear())
                .into_iter();
        }
    }

    /// The map that brings what the primal made back, as constants of the top level.
    pub fn raising(&self) -> impl Map<B, At<E>, ()> + use<E, B, P> {
        copying::<B, At<E>, ()>((), P::raise)
    }

    /// Gives the next output, once it is back, its derivatives.
    pub fn raise<K: Numbers<At<E>>>(&mut self, value: &mut K::Value) {
        K::update(value, |constant| self.raised.next().unwrap_or(constant));
    }
}

#[inline]
fn append<K: Numbers<W>, W: World>(list: &mut Few<Real<W::Engine>>, value: &K::Value) {
    let start = list.len();
    list.resize(start + K::count(value), Real::constant(0.0));
    let mut slots = list[start..].iter_mut();
    K::visit(value, |number| {
        slots.next().into_iter().for_each(|slot| *slot = number)
    });
}
