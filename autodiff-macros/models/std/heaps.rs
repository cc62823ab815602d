//! A binary heap. It moves its elements as std's does, so that equal ones leave in the same order.

use std::cmp::Ordering;

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Reverse<T>(pub T);

impl<T: PartialOrd> PartialOrd for Reverse<T> {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        other.0.partial_cmp(&self.0)
    }
}

impl<T: Ord> Ord for Reverse<T> {
    fn cmp(&self, other: &Self) -> Ordering {
        other.0.cmp(&self.0)
    }
}

#[derive(Clone)]
pub struct BinaryHeap<T> {
    elements: Vec<T>,
}

impl<T: Ord> BinaryHeap<T> {
    pub fn new() -> Self {
        Self {
            elements: Vec::new(),
        }
    }
    pub fn with_capacity(_: usize) -> Self {
        Self::new()
    }
    pub fn len(&self) -> usize {
        self.elements.len()
    }
    pub fn is_empty(&self) -> bool {
        self.elements.is_empty()
    }
    pub fn peek(&self) -> Option<&T> {
        self.elements.first()
    }
    pub fn push(&mut self, element: T) {
        self.elements.push(element);
        self.raise(self.len() - 1);
    }
    /// The last element takes the top's place, sinks to the bottom, and rises from there.
    pub fn pop(&mut self) -> Option<T> {
        if self.is_empty() {
            return None;
        }
        let (top, mut at) = (self.elements.swap_remove(0), 0);
        while 2 * at + 1 < self.len() {
            let child = self.greater_child(at);
            self.elements.swap(at, child);
            at = child;
        }
        self.raise(at);
        Some(top)
    }
    fn greater_child(&self, at: usize) -> usize {
        let left = 2 * at + 1;
        left + usize::from(left + 1 < self.len() && self.elements[left] <= self.elements[left + 1])
    }
    fn raise(&mut self, mut at: usize) {
        while at > 0 && !(self.elements[at] <= self.elements[(at - 1) / 2]) {
            self.elements.swap(at, (at - 1) / 2);
            at = (at - 1) / 2;
        }
    }
    fn sink(&mut self, mut at: usize) {
        while 2 * at + 1 < self.len() {
            let child = self.greater_child(at);
            if self.elements[at] >= self.elements[child] {
                break;
            }
            self.elements.swap(at, child);
            at = child;
        }
    }
    /// Orders the elements after the first `old`, by whichever way std expects to compare less.
    fn order_from(&mut self, old: usize) {
        let (len, mut depth) = (self.len(), 0);
        while depth < 11 && old >> (depth + 1) > 0 {
            depth += 1;
        }
        let added = len - old;
        if old < added || 2 * len < added * if len <= 2048 { depth } else { 11 } {
            for at in (0..len / 2).rev() {
                self.sink(at);
            }
        } else {
            for at in old..len {
                self.raise(at);
            }
        }
    }
}

impl<T: Ord> Default for BinaryHeap<T> {
    fn default() -> Self {
        Self::new()
    }
}

impl<T: Ord> Extend<T> for BinaryHeap<T> {
    fn extend<I: IntoIterator<Item = T>>(&mut self, items: I) {
        let old = self.len();
        self.elements.extend(items);
        self.order_from(old);
    }
}

impl<T: Ord> FromIterator<T> for BinaryHeap<T> {
    fn from_iter<I: IntoIterator<Item = T>>(items: I) -> Self {
        let mut heap = Self::new();
        heap.extend(items);
        heap
    }
}

impl<T: Ord, const N: usize> From<[T; N]> for BinaryHeap<T> {
    fn from(elements: [T; N]) -> Self {
        Self::from_iter(elements)
    }
}
