//! A call of a group's primal from compiled code, on plain floats throughout.
//!
//! The caller shows each argument that has floats, runs the primal with [`Direct::request`], shows
//! each output, and takes the rule that is then ready.

use super::group::{Group, has};
use super::written::{Layout, Request, Written};
use crate::lifted::number::Plain;
use crate::lifted::number::level::{Depth, Mode};
use crate::lifted::number::linear::Few;
use std::ops::Range;

pub struct Direct {
    group: Option<&'static Group>,
    active: u64,
    counts: Few<usize>,
    layout: Layout,
    request: Request<Plain>,
}

impl Default for Direct {
    #[inline]
    fn default() -> Self {
        let (layout, request) = (Layout::default(), Request::new(None, Depth::Derivatives));
        Direct {
            group: None,
            active: 0,
            counts: Few::new(),
            layout,
            request,
        }
    }
}

impl Direct {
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
    pub(crate) fn request(&mut self, group: &'static Group, mode: Mode) -> &mut Request<Plain> {
        if self.active != 0 {
            let rule = group.choose(self.active, mode, false);
            self.request.rule = Some(rule.unwrap_or_else(|| group.no_rule(self.active, mode)));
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

    /// The rule, unless nothing was active. All is then as before the call.
    #[inline]
    pub(crate) fn take(&mut self) -> Option<Ready> {
        let Direct {
            group,
            layout,
            counts,
            mut request,
            ..
        } = std::mem::take(self);
        let written = request.take_written(group?, layout)?;
        Some(Ready { written, counts })
    }
}

pub(crate) struct Ready {
    pub written: Written<Plain>,
    /// How many numbers each active argument has.
    pub counts: Few<usize>,
}
