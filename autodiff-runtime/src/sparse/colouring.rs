//! Groups columns, or rows, so that one product with their sum gives all of their entries.
//!
//! The colourings are greedy, and each takes time in proportion to the entries times the colours.
//! Gebremedhin, Manne and Pothen survey them in "What Color Is Your Jacobian?".

use super::lists::Lists;
use super::pattern::Pattern;

/// Finds the lowest colour that has not been forbidden.
#[derive(Default)]
struct Palette {
    /// For each colour, the last choice that it was forbidden for.
    forbidden: Vec<usize>,
    choices: usize,
}

impl Palette {
    fn lowest_except(&mut self, taken: impl Iterator<Item = usize>) -> usize {
        self.choices += 1;
        taken.for_each(|colour| self.forbidden[colour] = self.choices);
        let free = self.forbidden.iter().position(|&it| it != self.choices);
        free.unwrap_or_else(|| {
            self.forbidden.push(0);
            self.forbidden.len() - 1
        })
    }
}

/// Colours lines so that no two of a colour cross the same one of `across` other lines.
pub(crate) fn disjoint(lines: &Lists<usize>, across: usize) -> Vec<usize> {
    let (mut palette, mut met) = (Palette::default(), vec![Vec::new(); across]);
    let colour = |line| {
        let crossed: &[usize] = &lines[line];
        let colour = palette.lowest_except(crossed.iter().flat_map(|&it| &met[it]).copied());
        crossed.iter().for_each(|&it| met[it].push(colour));
        colour
    };
    (0..lines.count()).map(colour).collect()
}

/// The lines of each such colour, without those that cross nothing.
pub(crate) fn groups(lines: &Lists<usize>, across: usize) -> Lists<usize> {
    let colours = disjoint(lines, across);
    let crossing = (0..lines.count()).filter(|&it| !lines[it].is_empty());
    let count = crossing.clone().map(|it| colours[it] + 1).max();
    Lists::grouped(count.unwrap_or(0), crossing.map(|it| (colours[it], it)))
}

/// Which rows of a Jacobian to take in reverse: the longest, as many as need the fewest colours in all.
///
/// Columns need as many colours as their longest row has entries, and rows likewise.
pub(crate) fn reversed_rows(pattern: &Pattern) -> Vec<bool> {
    let mut lengths = vec![0_usize; pattern.nrows()];
    (pattern.row_indices().iter()).for_each(|&row| lengths[row] += 1);
    let longest = lengths.iter().copied().max().unwrap_or(0);
    let colours = |&limit: &usize| {
        let is_long = |row: &&usize| lengths[**row] > limit;
        let crossings = (0..pattern.ncols()).map(|it| pattern.column(it).iter().filter(is_long));
        let forward = lengths.iter().filter(|&&it| it <= limit).max();
        // A reverse sweep costs about twice a forward one.
        forward.unwrap_or(&0) + 2 * crossings.map(Iterator::count).max().unwrap_or(0)
    };
    let limits = std::iter::successors(Some(longest), |&it| (it > 0).then_some(it / 2));
    let limit = limits.min_by_key(colours).unwrap_or(longest);
    lengths.iter().map(|&it| it > limit).collect()
}

/// A star colouring of the symmetric matrix that has this lower triangle.
///
/// Neighbours differ, and no column has two neighbours of one colour that is lower than its own. So
/// the product of the lower of an entry's two colours has that entry alone.
pub(crate) fn star(lower: &Pattern) -> Vec<usize> {
    let off_diagonal = lower.entries().filter(|(row, column)| row != column);
    let size = lower.ncols();
    let neighbours = Lists::grouped(size, off_diagonal.flat_map(|(a, b)| [(a, b), (b, a)]));
    // Dense columns go first. With low colours they put no demands on their neighbours.
    let mut order = Vec::from_iter(0..size);
    order.sort_by_key(|&it| std::cmp::Reverse(neighbours[it].len().checked_ilog2()));

    const NONE: usize = usize::MAX;
    let (mut palette, mut colours) = (Palette::default(), vec![NONE; size]);
    // For each column, its neighbours' colours that are, or may turn out, lower than its own.
    let mut below: Vec<Vec<usize>> = vec![Vec::new(); size];
    for column in order {
        let around = neighbours[column].iter();
        let taken = around.flat_map(|&it| below[it].iter().copied().chain([colours[it]]));
        let colour = palette.lowest_except(taken.filter(|&it| it != NONE));
        colours[column] = colour;
        below[column].retain(|&it| it < colour);
        for &other in neighbours[column]
            .iter()
            .filter(|&&it| colour < colours[it])
        {
            below[other].push(colour);
        }
    }
    colours
}

#[cfg(test)]
mod tests {
    use super::*;

    fn pattern(size: usize, has: impl Fn(usize, usize) -> bool + Copy) -> Pattern {
        let all = (0..size * size).map(|at| (at / size, at % size));
        let entries = all.filter(|&(column, row)| has(row, column));
        Pattern::new(size, Lists::grouped(size, entries))
    }

    fn count(colours: &[usize]) -> usize {
        colours.iter().max().map_or(0, |it| it + 1)
    }

    #[test]
    fn a_band_takes_its_width() {
        let band = pattern(40, |row, column| row.abs_diff(column) <= 2);
        let columns = Lists::grouped(40, band.entries().map(|(row, column)| (column, row)));
        assert_eq!(count(&disjoint(&columns, 40)), 5);
        assert!(!reversed_rows(&band).contains(&true));
    }

    #[test]
    fn only_a_dense_row_is_reversed() {
        let arrow = pattern(40, |row, column| row == column || row == 7 || column == 3);
        assert!(
            reversed_rows(&arrow)
                .into_iter()
                .eq((0..40).map(|it| it == 7))
        );
    }

    #[test]
    fn an_arrow_takes_two_colours_wherever_its_tip_is() {
        for tip in [0, 17, 39] {
            let is_on_arrow = |row, column| row == column || row == tip || column == tip;
            let arrow = pattern(40, |row, column| row >= column && is_on_arrow(row, column));
            assert_eq!(count(&star(&arrow)), 2);
        }
    }
}
