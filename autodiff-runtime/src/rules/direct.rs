//! A call of a group's primal from compiled code, on plain floats throughout.
//!
//! The caller shows each argument that has floats, runs the primal with [`Direct::request`], shows
//! each output, and takes the rule that is then ready.

use super::group::{Group, has};
use super::written::{Layout, Request};
use crate::lifted::number::Plain;
use crate::lifted::number::level::{Depth, Jacobian, Mode};
use crate::lifted::number::linear::Few;
use std::mem::take;
use std::ops::Range;

/// What a call on plain floats leaves: a pullback and a tangent form, over its active arguments.
#[derive(Clone)]
pub struct Derivatives {
    pub(crate) map: Jacobian<Plain>,
    /// How many numbers each active argument has.
    pub(crate) counts: Few<usize>,
}

pub struct Direct {
    mode: Mode,
    group: Option<&'static Group>,
    active: u64,
    counts: Few<usize>,
    layout: Layout,
    request: Request<Plain>,
}

impl Direct {
    /// For a caller that rules of this mode suit.
    #[inline]
    pub(crate) fn new(mode: Mode) -> Self {
        Direct {
            mode,
            group: None,
            active: 0,
            counts: Few::new(),
            layout: Layout::default(),
            request: Request::new(None, Depth::Derivatives),
        }
    }

    /// Notes an active argument, which has `count` numbers.
    #[inline]
    pub(crate) fn input(&mut self, index: usize, count: usize) {
        self.layout.inputs.resize(index, 0..0);
        let start = self.counts.iter().sum();
        self.layout.inputs.push(start..start + count);
        self.counts.push(count);
        self.active |= u64::from(count > 0) << index;
    }

    #[inline]
    #[track_caller]
    pub fn request(&mut self, group: &'static Group) -> &mut Request<Plain> {
        self.request.rule = None;
        let active = take(&mut self.active);
        if active != 0 {
            let rule = group.choose(active, self.mode, false);
            self.request.rule = Some(rule.unwrap_or_else(|| group.no_rule(active, self.mode)));
            self.layout.inputs.resize(group.params.len() + 1, 0..0);
            self.layout.outputs.resize(group.params.len() + 1, 0..0);
            self.group = Some(group);
        }
        &mut self.request
    }

    /// Notes where the numbers of a `&mut` argument, or of the result, are among the caller's outputs.
    #[inline]
    pub(crate) fn output(&mut self, index: usize, numbers: Range<usize>) {
        if self.group.is_some_and(|group| has(group.outputs, index)) {
            self.layout.outputs[index] = numbers;
        }
    }

    /// The rule, unless nothing was active. All is then ready for another call.
    #[inline]
    pub(crate) fn take(&mut self) -> Option<Derivatives> {
        let (layout, counts) = (take(&mut self.layout), take(&mut self.counts));
        let map = self.request.take(self.group.take()?, layout)?.linear();
        Some(Derivatives { map, counts })
    }
}
