//! Vectors indexed by typed 32-bit handles.

use std::marker::PhantomData;
use std::ops::{Index, IndexMut};

use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

/// A typed index. Declare one with [`handle!`].
pub trait Handle: Copy {
    fn new(index: usize) -> Self;
    fn index(self) -> usize;
}

/// Declares a handle type.
#[macro_export]
macro_rules! handle {
    ($(#[$meta:meta])* $name:ident) => {
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $name(u32);

        impl $crate::Handle for $name {
            fn new(index: usize) -> Self {
                Self(index as u32)
            }

            fn index(self) -> usize {
                self.0 as usize
            }
        }
    };
}

/// Owns items and hands out their handles, which are their positions.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Arena<H, T> {
    items: Vec<T>,
    handle: PhantomData<H>,
}

impl<H, T> Default for Arena<H, T> {
    fn default() -> Self {
        Self { items: Vec::new(), handle: PhantomData }
    }
}

impl<H, T: Default> Arena<H, T> {
    /// Data beside an arena that has stopped growing. It is quicker to write to than a [`SideTable`].
    pub fn with_len(len: usize) -> Self {
        Self { items: defaults(len), handle: PhantomData }
    }
}

impl<H: Handle, T> Arena<H, T> {
    pub fn push(&mut self, item: T) -> H {
        self.items.push(item);
        H::new(self.items.len() - 1)
    }

    pub fn extend_from_slice(&mut self, items: &[T])
    where
        T: Clone,
    {
        self.items.extend_from_slice(items);
    }

    pub fn reserve(&mut self, more: usize) {
        self.items.reserve(more);
    }

    pub fn len(&self) -> usize {
        self.items.len()
    }

    pub fn is_empty(&self) -> bool {
        self.items.is_empty()
    }

    pub fn handles(&self) -> impl DoubleEndedIterator<Item = H> + use<H, T> {
        (0..self.items.len()).map(H::new)
    }

    pub fn iter(&self) -> impl DoubleEndedIterator<Item = (H, &T)> + Clone {
        self.items.iter().enumerate().map(|(index, item)| (H::new(index), item))
    }

    pub fn values(&self) -> std::slice::Iter<'_, T> {
        self.items.iter()
    }

    pub fn values_mut(&mut self) -> std::slice::IterMut<'_, T> {
        self.items.iter_mut()
    }
}

impl<H: Handle, T> Index<H> for Arena<H, T> {
    type Output = T;

    fn index(&self, handle: H) -> &T {
        &self.items[handle.index()]
    }
}

impl<H: Handle, T> IndexMut<H> for Arena<H, T> {
    fn index_mut(&mut self, handle: H) -> &mut T {
        &mut self.items[handle.index()]
    }
}

fn defaults<T: Default>(len: usize) -> Vec<T> {
    (0..len).map(|_| T::default()).collect()
}

/// A quicker `SmallVec::from_slice` for a few items: in WebAssembly that calls out of the module to copy even one.
#[inline]
pub fn short_copy<T: Copy + Default, const N: usize>(items: &[T]) -> SmallVec<[T; N]> {
    if items.len() > N {
        return SmallVec::from_slice(items);
    }
    SmallVec::from_buf_and_len(padded(items), items.len())
}

/// The items, followed by as many defaults as fill the array.
#[inline]
pub(crate) fn padded<T: Copy + Default, const N: usize>(items: &[T]) -> [T; N] {
    std::array::from_fn(|index| items.get(index).copied().unwrap_or_default())
}

/// Dense data beside an arena. Every handle has an entry: the default, until it is written.
#[derive(Clone, Debug)]
pub struct SideTable<H, T> {
    items: Vec<T>,
    default: T,
    handle: PhantomData<H>,
}

impl<H, T: Default> Default for SideTable<H, T> {
    fn default() -> Self {
        Self { items: Vec::new(), default: T::default(), handle: PhantomData }
    }
}

impl<H, T: Default> SideTable<H, T> {
    pub fn with_len(len: usize) -> Self {
        Self { items: defaults(len), ..Self::default() }
    }

    /// Whether no entry has been allocated yet, so that all are the default.
    pub fn is_empty(&self) -> bool {
        self.items.is_empty()
    }

    #[cold]
    fn grow(&mut self, index: usize) -> &mut T {
        self.items.resize_with(index + index / 4 + 32, T::default);
        &mut self.items[index]
    }
}

impl<H: Handle, T> Index<H> for SideTable<H, T> {
    type Output = T;

    fn index(&self, handle: H) -> &T {
        self.items.get(handle.index()).unwrap_or(&self.default)
    }
}

impl<H: Handle, T: Default> IndexMut<H> for SideTable<H, T> {
    fn index_mut(&mut self, handle: H) -> &mut T {
        if handle.index() < self.items.len() { &mut self.items[handle.index()] } else { self.grow(handle.index()) }
    }
}
