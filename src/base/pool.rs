//! Memory that few characters need at any one moment, shared among all of them.
//!
//! A pool grows to its highest use and stays there, so borrowing from it soon stops allocating.

use std::fmt;
use std::sync::{Mutex, MutexGuard, PoisonError};

/// Spare items of one kind.
pub(crate) struct Pool<T>(Mutex<Shelf<T>>);

struct Shelf<T> {
    /// It has room for all that have been made, so giving one back never allocates.
    spare: Vec<T>,
    made: usize,
}

impl<T> Shelf<T> {
    fn stock(&mut self, count: usize, make: impl Fn() -> T) {
        if count > self.made {
            self.spare.reserve(count - self.spare.len());
            self.spare.extend((self.made..count).map(|_| make()));
            self.made = count;
        }
    }
}

impl<T> Default for Pool<T> {
    fn default() -> Self {
        Self(Mutex::new(Shelf { spare: Vec::new(), made: 0 }))
    }
}

impl<T> Pool<T> {
    fn shelf(&self) -> MutexGuard<'_, Shelf<T>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Makes items until there are `count`, spare and lent together.
    pub fn stock(&self, count: usize, make: impl Fn() -> T) {
        self.shelf().stock(count, make);
    }

    /// An empty pool grows by an eighth, so that a slowly rising demand allocates only now and then.
    pub fn take(&self, make: impl Fn() -> T) -> T {
        let mut shelf = self.shelf();
        if shelf.spare.is_empty() {
            let count = shelf.made + shelf.made / 8 + 4;
            shelf.stock(count, &make);
        }
        shelf.spare.pop().unwrap_or_else(make)
    }

    /// An item that the pool did not make is kept only in place of one that is still out.
    pub fn give_back(&self, item: T) {
        let mut shelf = self.shelf();
        if shelf.spare.len() < shelf.made {
            shelf.spare.push(item);
        }
    }
}

impl<T> fmt::Debug for Pool<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Pool").field("made", &self.shelf().made).finish_non_exhaustive()
    }
}

/// Large buffers for lists that are usually short.
///
/// A list owns a buffer of the `usual` size. When that is full it exchanges it for a `large` one, and changes back
/// once its items fit again. A list that outgrows even the large buffer reallocates, as any `Vec` does.
#[derive(Debug)]
pub(crate) struct ListPool<T> {
    usual: usize,
    large: usize,
    spare: Pool<Vec<T>>,
    /// The usual buffers of the lists that have a large one.
    parked: Pool<Vec<T>>,
}

impl<T> ListPool<T> {
    pub fn new(usual: usize, large: usize) -> Self {
        Self { usual: usual.min(large), large, spare: Pool::default(), parked: Pool::default() }
    }

    /// An empty list with its usual buffer.
    pub fn list(&self) -> Vec<T> {
        Vec::with_capacity(self.usual)
    }

    /// Makes large buffers until there are `count`.
    pub fn stock(&self, count: usize) {
        if self.large > self.usual {
            self.spare.stock(count, || Vec::with_capacity(self.large));
            self.make_parking(count);
        }
    }

    fn make_parking(&self, count: usize) {
        let mut parked = self.parked.shelf();
        if self.usual > 0 && count > parked.made {
            let more = count - parked.spare.len();
            parked.spare.reserve(more);
            parked.made = count;
        }
    }

    #[inline]
    pub fn push(&self, list: &mut Vec<T>, item: T) {
        self.make_room(list, list.len() + 1);
        list.push(item);
    }

    /// Lets the list hold `count` items in all.
    #[inline]
    pub fn make_room(&self, list: &mut Vec<T>, count: usize) {
        if count > list.capacity() {
            self.enlarge(list, count);
        }
    }

    #[cold]
    fn enlarge(&self, list: &mut Vec<T>, count: usize) {
        if count <= self.usual {
            return list.reserve_exact(self.usual - list.len());
        }
        if list.capacity() < self.large && self.usual < self.large {
            let mut large = self.spare.take(|| Vec::with_capacity(self.large));
            large.append(list);
            let usual = std::mem::replace(list, large);
            if self.usual > 0 {
                let made = self.spare.shelf().made;
                self.make_parking(made);
                self.parked.give_back(usual);
            }
        }
        list.reserve(count - list.len());
    }

    /// Gives the list's large buffer back, if it has one and no longer needs it.
    #[inline]
    pub fn trim(&self, list: &mut Vec<T>) {
        if list.len() <= self.usual && list.capacity() >= self.large && self.large > self.usual {
            self.change_back(list);
        }
    }

    #[cold]
    fn change_back(&self, list: &mut Vec<T>) {
        let usual = if self.usual > 0 { self.parked.shelf().spare.pop() } else { Some(Vec::new()) };
        if let Some(mut usual) = usual {
            usual.append(list);
            self.spare.give_back(std::mem::replace(list, usual));
        }
    }

    /// Empties a list that is about to be dropped, and takes back any large buffer.
    pub fn release(&self, list: &mut Vec<T>) {
        list.clear();
        self.trim(list);
    }

    /// Makes `list` a copy of `source`.
    #[inline]
    pub fn copy(&self, list: &mut Vec<T>, source: &[T])
    where
        T: Clone,
    {
        self.make_room(list, source.len());
        source.clone_into(list);
        self.trim(list);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_list_borrows_a_large_buffer_only_while_it_needs_one() {
        let pool = ListPool::new(2, 8);
        pool.stock(1);
        let (mut first, mut second) = (pool.list(), pool.list());
        (0..5).for_each(|item| pool.push(&mut first, item));
        let large = first.as_ptr();
        pool.trim(&mut first);
        assert_eq!((&first[..], first.capacity()), (&[0, 1, 2, 3, 4][..], 8));

        first.truncate(2);
        pool.trim(&mut first);
        assert_eq!((&first[..], first.capacity()), (&[0, 1][..], 2));
        (0..3).for_each(|item| pool.push(&mut second, item));
        assert_eq!(second.as_ptr(), large);
    }

    #[test]
    fn a_pool_grows_to_its_highest_use_and_no_further() {
        let pool = Pool::default();
        for _ in 0..100 {
            let lent: Vec<_> = (0..10).map(|_| pool.take(|| 0)).collect();
            lent.into_iter().for_each(|item| pool.give_back(item));
            pool.give_back(7);
        }
        // It grew to 4, 8 and 13.
        assert_eq!(pool.shelf().spare.len(), 13);
    }
}
