//! How a compiled loop is cut into pieces, and which of them run at once.
//!
//! A piece has a window of each array that the loop changes. Pieces whose windows overlap a little,
//! as those of a stencil's adjoint do, run in different *phases*. Where they overlap much, each adds
//! up in a private copy of its window. Only sizes decide, so the bits do not depend on the threads.

use super::MOST_PIECES;
use super::span::Span;
use super::tasks::set_aside;
use rayon::prelude::*;
use std::ops::Range;

/// Less work than this, in simple statements, does not repay a thread's waking.
const LEAST_WORK: f64 = 65_536.0;
/// A private element must come with this much work, to keep its clearing and merging cheap.
const WORK_PER_PRIVATE: f64 = 12.0;
/// The number of iterations in a vector.
const LANES: usize = 8;

/// What compiled code says of a loop before it runs.
pub struct Loop<'a> {
    pub count: usize,
    /// That of one of these iterations.
    pub work: &'a dyn Fn(Span) -> f64,
    /// Whether the work may be far more than that.
    pub is_open: bool,
    /// The length of each array that it changes, and whether it only adds to it.
    pub arrays: &'a [(usize, bool)],
    /// Covers, for each array, what these iterations may reach.
    pub reach: &'a dyn Fn(Span, &mut [Span]),
}

pub struct Plan {
    /// By phase, and in each by their first iterations.
    pieces: Vec<Piece>,
    /// For each array, whether the windows are copies.
    is_private: Vec<bool>,
}

pub struct Piece {
    pub first: usize,
    pub len: usize,
    phase: usize,
    /// Its place among those of its phase.
    pub(super) position: usize,
    pub(super) windows: Vec<Range<usize>>,
}

impl Piece {
    fn new(iterations: Range<usize>, windows: Vec<Range<usize>>) -> Piece {
        Piece {
            first: iterations.start,
            len: iterations.len(),
            phase: 0,
            position: 0,
            windows,
        }
    }

    fn joined(&self, next: &Piece) -> Piece {
        let hull = |(a, b): (&Range<usize>, &Range<usize>)| match (a.is_empty(), b.is_empty()) {
            (true, _) => b.clone(),
            (_, true) => a.clone(),
            _ => a.start.min(b.start)..a.end.max(b.end),
        };
        let windows = self.windows.iter().zip(&next.windows).map(hull);
        Piece::new(self.first..next.first + next.len, windows.collect())
    }

    /// The index at which its window of an array starts.
    #[inline]
    pub fn start(&self, array: usize) -> usize {
        self.windows[array].start
    }
}

impl Loop<'_> {
    pub fn plan(&self) -> Plan {
        let count = self.count;
        let work = count as f64 * (self.work)(Span::new(0, count.saturating_sub(1) as i64));
        let worth = if self.is_open {
            count
        } else {
            (work / LEAST_WORK) as usize
        };
        let most = 1 << worth.min(count).clamp(1, MOST_PIECES).ilog2();
        let mut pieces = if most > 1 { self.cut(most) } else { Vec::new() };
        while pieces.len() > 1 {
            let Some(mut plan) = Plan::of(pieces, self.arrays) else {
                break;
            };
            // A second core repays more than a third does.
            let needed = WORK_PER_PRIVATE / if plan.pieces() == 2 { 4.0 } else { 1.0 };
            if plan.private_elements() as f64 * needed <= work {
                return plan;
            }
            plan.pieces.sort_by_key(|it| it.first);
            pieces = plan
                .pieces
                .chunks(2)
                .map(|pair| pair[0].joined(&pair[1]))
                .collect();
        }
        let whole = self.arrays.iter().map(|&(len, _)| 0..len);
        Plan {
            pieces: vec![Piece::new(0..count, whole.collect())],
            is_private: vec![false; self.arrays.len()],
        }
    }

    fn cut(&self, pieces: usize) -> Vec<Piece> {
        let count = self.count;
        let grain = if count >= LANES * pieces.max(16) {
            LANES
        } else {
            1
        };
        let boundary = |piece: usize| match piece == pieces {
            true => count,
            false => (count as u128 * piece as u128 / pieces as u128) as usize / grain * grain,
        };
        let mut reached = vec![Span::EMPTY; self.arrays.len()];
        let piece = |piece: usize| {
            let (first, end) = (boundary(piece), boundary(piece + 1));
            reached.fill(Span::EMPTY);
            (self.reach)(Span::new(first as i64, end as i64 - 1), &mut reached);
            let windows = reached.iter().zip(self.arrays);
            Piece::new(
                first..end,
                windows.map(|(it, &(len, _))| it.clipped(len)).collect(),
            )
        };
        (0..pieces).map(piece).collect()
    }
}

impl Plan {
    /// Absent if the pieces may share elements of an array that they do more than add to.
    fn of(pieces: Vec<Piece>, arrays: &[(usize, bool)]) -> Option<Plan> {
        let (is_private, mut haloed) = (Vec::new(), Vec::new());
        let mut plan = Plan { pieces, is_private };
        for (array, &(_, gathers)) in arrays.iter().enumerate() {
            let (covered, total) = plan.coverage(array);
            (gathers || total == covered).then_some(())?;
            let is_private = total > covered + covered / 2;
            plan.is_private.push(is_private);
            haloed.extend((total > covered && !is_private).then_some(array));
        }
        plan.choose_phases(&haloed);
        Some(plan)
    }

    /// How many elements of the array are in some window, and the sum of the windows' lengths.
    fn coverage(&self, array: usize) -> (usize, usize) {
        let mut windows = Vec::from_iter(self.pieces.iter().map(|it| &it.windows[array]));
        windows.sort_by_key(|it| it.start);
        let (mut covered, mut total, mut end) = (0, 0, 0);
        for window in windows {
            covered += window.end.saturating_sub(window.start.max(end));
            (total, end) = (total + window.len(), end.max(window.end));
        }
        (covered, total)
    }

    /// Puts each piece in the first phase where it meets no other in these arrays.
    fn choose_phases(&mut self, arrays: &[usize]) {
        let mut sizes = [0; MOST_PIECES];
        for next in 0..self.pieces.len() {
            let (earlier, later) = self.pieces.split_at_mut(next);
            let (piece, mut taken) = (&mut later[0], 0u128);
            for &array in arrays {
                let own = &piece.windows[array];
                let meets = |it: &&Piece| {
                    it.windows[array].start < own.end && own.start < it.windows[array].end
                };
                earlier
                    .iter()
                    .filter(meets)
                    .for_each(|it| taken |= 1 << it.phase);
            }
            piece.phase = taken.trailing_ones() as usize;
            piece.position = sizes[piece.phase];
            sizes[piece.phase] += 1;
        }
        self.pieces.sort_by_key(|it| it.phase);
    }

    fn private_elements(&self) -> usize {
        let windows = (self.pieces.iter()).flat_map(|it| it.windows.iter().zip(&self.is_private));
        windows.filter(|it| *it.1).map(|it| it.0.len()).sum()
    }

    pub fn pieces(&self) -> usize {
        self.pieces.len()
    }

    pub fn phases(&self) -> impl Iterator<Item = Phase<'_>> {
        let groups = self.pieces.chunk_by(|a, b| a.phase == b.phase);
        groups.map(|pieces| Phase {
            pieces,
            is_private: &self.is_private,
        })
    }
}

/// Pieces that run at once.
pub struct Phase<'a> {
    pub(super) pieces: &'a [Piece],
    pub(super) is_private: &'a [bool],
}

impl Phase<'_> {
    pub fn run(&self, work: &(dyn Fn(&Piece) + Sync)) {
        match self.pieces {
            [only] => work(only),
            pieces => set_aside(|| pieces.par_iter().with_max_len(1).for_each(work)),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const COUNT: usize = 1 << 20;

    /// For a loop that reaches the elements from `i` to `i + halo` of one array.
    fn plan(count: usize, halo: i64, gathers: bool) -> (Vec<usize>, bool) {
        let described = Loop {
            count,
            work: &|_| 40.0,
            is_open: false,
            arrays: &[(2 * COUNT, gathers)],
            reach: &|i, reached| reached[0].cover(i.plus(Span::new(0, halo))),
        };
        let plan = described.plan();
        let sizes = plan.phases().map(|it| it.pieces.len());
        (sizes.collect(), plan.is_private[0])
    }

    #[test]
    fn overlap_decides_between_phases_copies_and_one_piece() {
        assert_eq!(plan(COUNT, 0, false), (vec![64], false));
        assert_eq!(plan(COUNT, 2, true), (vec![32, 32], false));
        assert_eq!(plan(COUNT, 1 << 14, true), (vec![64], true));
        assert_eq!(plan(COUNT, 2, false), (vec![1], false));
    }

    #[test]
    fn little_work_stays_on_its_thread() {
        assert_eq!(plan(0, 0, false), (vec![1], false));
        assert_eq!(plan(1000, 0, false), (vec![1], false));
    }
}
