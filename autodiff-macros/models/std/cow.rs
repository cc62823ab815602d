//! A list that may be borrowed. The engine takes `Cow` only of slices.

use std::ops::Deref;

pub enum Cow<'a, B: ?Sized + ToOwned> {
    Borrowed(&'a B),
    Owned(B::Owned),
}

impl<T: Clone> Cow<'_, [T]> {
    pub fn into_owned(self) -> Vec<T> {
        match self {
            Cow::Borrowed(list) => list.to_vec(),
            Cow::Owned(list) => list,
        }
    }
    pub fn to_mut(&mut self) -> &mut Vec<T> {
        if let Cow::Borrowed(list) = *self {
            *self = Cow::Owned(list.to_vec());
        }
        match self {
            Cow::Owned(list) => list,
            Cow::Borrowed(_) => unreachable!(),
        }
    }
    pub fn as_ref(&self) -> &[T] {
        self
    }
}

impl<T: Clone> Deref for Cow<'_, [T]> {
    type Target = [T];
    fn deref(&self) -> &[T] {
        match self {
            Cow::Borrowed(list) => list,
            Cow::Owned(list) => list,
        }
    }
}

impl<T: Clone> FromIterator<T> for Cow<'_, [T]> {
    fn from_iter<I: IntoIterator<Item = T>>(items: I) -> Self {
        Cow::Owned(items.into_iter().collect::<Vec<T>>())
    }
}
