//! What a group offers, and the choice among its rules.

use crate::lifted::number::level::Mode;

/// A description of a group. In each mask, bit `i` stands for parameter `i`, and the bit after the
/// last parameter for the result.
pub struct Group {
    pub name: &'static str,
    pub params: &'static [&'static str],
    /// The `&mut` parameters and the result, if any rule differentiates them.
    pub outputs: u64,
    /// The shared references, whose shadows a reverse rule adds into.
    pub shared: u64,
    pub rules: &'static [Rule],
    /// Whether the primal's body is marked.
    pub body: bool,
}

pub struct Rule {
    pub name: &'static str,
    pub mode: Mode,
    /// What it differentiates.
    pub covers: u64,
    pub style: Style,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Style {
    Opaque,
    /// It has a twin, so it can be differentiated in turn.
    Marked,
    /// The tape's implementation of `ReverseRule`.
    Trait,
}

#[inline]
pub fn has(mask: u64, index: usize) -> bool {
    mask >> index & 1 == 1
}

impl Group {
    /// The best rule that covers the `active` parameters. `higher` asks for one that reaches second order.
    #[inline]
    pub(super) fn choose(&self, active: u64, mode: Mode, higher: bool) -> Option<usize> {
        // An output receives active values even if it holds none yet.
        let needed = active | self.outputs;
        let covering = self
            .rules
            .iter()
            .enumerate()
            .filter(|(_, rule)| needed & !rule.covers == 0);
        let best = covering.min_by_key(|(_, rule)| {
            let falls_short = higher && rule.style == Style::Opaque;
            (
                falls_short,
                rule.style == Style::Trait,
                rule.mode != mode,
                rule.covers.count_ones(),
            )
        });
        best.map(|(index, _)| index)
    }

    pub(crate) fn names(&self, mask: u64) -> Vec<&'static str> {
        let params = self.params.iter().enumerate();
        params
            .filter(|&(index, _)| has(mask, index))
            .map(|(_, name)| *name)
            .collect()
    }

    #[cold]
    #[track_caller]
    pub(super) fn no_rule(&self, active: u64, mode: Mode) -> ! {
        let (name, params) = (self.name, self.names(active | self.outputs));
        let mode = if mode == Mode::Forward {
            "Forward"
        } else {
            "Reverse"
        };
        panic!(
            "no rule of `{name}` covers `{}`; write one under `#[autodiff({mode}, wrt({}))]`, or put a bare `#[autodiff]` on `{name}` to differentiate its body",
            params.join("` and `"),
            params.join(", "),
        )
    }
}
