//! The entries of a square matrix that is known only by its products with vectors.
//!
//! The columns start as one block, which is halved again and again. Blocks that share no row are
//! multiplied together, and a row whose product is zero has nothing in its block. A matrix with `k`
//! entries in each row takes about `2 k log n` products.

use super::colouring;
use super::lists::Lists;
use super::pattern::Pattern;

/// Gives the pattern and its values. `product` may be no more than zero where the true one is.
pub(crate) fn entries(
    size: usize,
    product: &mut dyn FnMut(&[f64]) -> Vec<f64>,
) -> (Pattern, Vec<f64>) {
    // For each block, the rows that may have an entry in it.
    let mut blocks = Lists::grouped(1, (0..size).map(|row| (0, row)));
    let mut width = size.next_power_of_two().max(2);
    loop {
        width /= 2;
        let count = size.div_ceil(width);
        let halves =
            (0..count).flat_map(|half| blocks[half / 2].iter().map(move |&row| (half, row)));
        let halves = Lists::grouped(count, halves);
        let values = products(&halves, width, size, product);
        blocks = Lists::empty(0);
        for half in 0..count {
            let places = halves.starts[half]..halves.starts[half + 1];
            (blocks.items).extend(
                places
                    .filter(|&it| values[it] != 0.0)
                    .map(|it| halves.items[it]),
            );
            blocks.close();
        }
        if width == 1 {
            let values = values.into_iter().filter(|&it| it != 0.0);
            return (Pattern::new(size, blocks), values.collect());
        }
    }
}

/// For each row of each block, a weighted sum of its entries there. A lone column has the weight 1.
fn products(
    blocks: &Lists<usize>,
    width: usize,
    size: usize,
    product: &mut dyn FnMut(&[f64]) -> Vec<f64>,
) -> Vec<f64> {
    let weight = |column| if width == 1 { 1.0 } else { irregular(column) };
    let (groups, mut values) = (
        colouring::groups(blocks, size),
        vec![0.0; blocks.items.len()],
    );
    for group in (0..groups.count()).map(|it| &groups[it]) {
        let mut vector = vec![0.0; size];
        for column in group
            .iter()
            .flat_map(|it| it * width..size.min((it + 1) * width))
        {
            vector[column] = weight(column);
        }
        let found = product(&vector);
        for place in group
            .iter()
            .flat_map(|&it| blocks.starts[it]..blocks.starts[it + 1])
        {
            values[place] = found[blocks.items[place]];
        }
    }
    values
}

/// Numbers between 1 and 2 with no simple relation, so that the terms of a stencil do not cancel.
pub(crate) fn irregular(index: usize) -> f64 {
    1.5 + (1e6 * (index as f64 + 1.0).sqrt()).sin() / 2.0
}
