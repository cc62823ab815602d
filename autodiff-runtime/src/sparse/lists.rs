//! Many short lists in one allocation.

use std::ops::Index;

/// List `i` is `items[starts[i]..starts[i + 1]]`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Lists<T> {
    pub starts: Vec<usize>,
    pub items: Vec<T>,
}

impl<T: Copy + Default> Lists<T> {
    /// `count` lists with nothing in them.
    pub fn empty(count: usize) -> Self {
        Lists {
            starts: vec![0; count + 1],
            items: Vec::new(),
        }
    }

    /// Puts each item in the list that it names. Items of one list keep their order.
    pub fn grouped(count: usize, items: impl Iterator<Item = (usize, T)> + Clone) -> Self {
        let mut starts = vec![0; count + 1];
        items.clone().for_each(|(list, _)| starts[list + 1] += 1);
        (0..count).for_each(|list| starts[list + 1] += starts[list]);
        let (mut ends, mut sorted) = (starts.clone(), vec![T::default(); starts[count]]);
        items.for_each(|(list, item)| {
            sorted[ends[list]] = item;
            ends[list] += 1;
        });
        Lists {
            starts,
            items: sorted,
        }
    }

    /// Makes a list of the items that were added since the last one.
    pub fn close(&mut self) {
        self.starts.push(self.items.len());
    }

    pub fn count(&self) -> usize {
        self.starts.len() - 1
    }
}

impl<T> Index<usize> for Lists<T> {
    type Output = [T];

    #[inline]
    fn index(&self, list: usize) -> &[T] {
        &self.items[self.starts[list]..self.starts[list + 1]]
    }
}
