//! A queue with two ends, as two stacks that grow away from each other.

use std::ops::{Index, IndexMut};

#[derive(Clone)]
pub struct VecDeque<T> {
    /// The first elements, last of them first.
    front: Vec<T>,
    back: Vec<T>,
}

/// Fills an empty stack with the nearer half of the other, so that using both ends in turn stays cheap.
fn refill<T>(empty: &mut Vec<T>, other: &mut Vec<T>) {
    if empty.is_empty() {
        let half = other.len().div_ceil(2);
        other.reverse();
        for _ in 0..half {
            empty.push(other.pop().unwrap());
        }
        other.reverse();
        empty.reverse();
    }
}

impl<T> VecDeque<T> {
    pub fn new() -> Self {
        Self {
            front: Vec::new(),
            back: Vec::new(),
        }
    }
    pub fn with_capacity(_: usize) -> Self {
        Self::new()
    }
    pub fn len(&self) -> usize {
        self.front.len() + self.back.len()
    }
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }
    pub fn clear(&mut self) {
        self.front.clear();
        self.back.clear();
    }
    pub fn push_back(&mut self, element: T) {
        self.back.push(element);
    }
    pub fn push_front(&mut self, element: T) {
        self.front.push(element);
    }
    pub fn pop_front(&mut self) -> Option<T> {
        refill(&mut self.front, &mut self.back);
        self.front.pop()
    }
    pub fn pop_back(&mut self) -> Option<T> {
        refill(&mut self.back, &mut self.front);
        self.back.pop()
    }
    pub fn truncate(&mut self, len: usize) {
        while self.len() > len {
            self.pop_back();
        }
    }
    pub fn get(&self, index: usize) -> Option<&T> {
        if index < self.len() {
            Some(&self[index])
        } else {
            None
        }
    }
    pub fn front(&self) -> Option<&T> {
        self.get(0)
    }
    pub fn back(&self) -> Option<&T> {
        self.get(self.len().wrapping_sub(1))
    }
    pub fn iter(&self) -> impl Iterator<Item = &T> {
        (0..self.len()).map(move |index| &self[index])
    }
    pub fn iter_mut(&mut self) -> impl Iterator<Item = &mut T> {
        self.front.iter_mut().rev().chain(self.back.iter_mut())
    }
}

impl<T> Default for VecDeque<T> {
    fn default() -> Self {
        Self::new()
    }
}

impl<T> Index<usize> for VecDeque<T> {
    type Output = T;
    fn index(&self, index: usize) -> &T {
        let split = self.front.len();
        if index < split {
            &self.front[split - 1 - index]
        } else {
            &self.back[index - split]
        }
    }
}

impl<T> IndexMut<usize> for VecDeque<T> {
    fn index_mut(&mut self, index: usize) -> &mut T {
        let split = self.front.len();
        if index < split {
            &mut self.front[split - 1 - index]
        } else {
            &mut self.back[index - split]
        }
    }
}

impl<T> Extend<T> for VecDeque<T> {
    fn extend<I: IntoIterator<Item = T>>(&mut self, items: I) {
        self.back.extend(items);
    }
}

impl<T> From<Vec<T>> for VecDeque<T> {
    fn from(back: Vec<T>) -> Self {
        Self {
            front: Vec::<T>::new(),
            back,
        }
    }
}

impl<T, const N: usize> From<[T; N]> for VecDeque<T> {
    fn from(elements: [T; N]) -> Self {
        Self::from(Vec::from(elements))
    }
}

impl<T> FromIterator<T> for VecDeque<T> {
    fn from_iter<I: IntoIterator<Item = T>>(items: I) -> Self {
        Self::from(items.into_iter().collect::<Vec<T>>())
    }
}
