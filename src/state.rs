//! Copying a character's state over another's, and summing up its logic, from one list of each type's fields.

use std::sync::Arc;

use crate::reserved::Reserved;

/// As `clone_from`, which derived types implement by cloning. This reuses memory, and leaves alone what both share,
/// since counting a reference contends with other threads.
pub(crate) trait Assign {
    fn assign(&mut self, source: &Self);
}

/// A checksum in the making. It takes a whole number in one round, where FNV takes eight.
#[derive(Default)]
pub(crate) struct Checksum(pub u64);

impl Checksum {
    /// Each round can be undone, so sums that differ in one number always differ.
    #[inline]
    pub fn add(&mut self, number: u64) {
        let mixed = (self.0 ^ number).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        self.0 = (mixed ^ mixed >> 32).wrapping_add(0xbf58_476d_1ce4_e5b9);
    }
}

/// A part of the logic: the same on every machine that has had the same inputs, at any level of detail.
pub(crate) trait Logic {
    fn add_to(&self, sum: &mut Checksum);
}

/// Implements both for a struct. It has to name every field, so a new one cannot be forgotten.
macro_rules! state {
    ($type:ty { logic: $($logic:ident),*; other: $($other:ident),* $(; skip: $($skip:ident),*)? }) => {
        impl $crate::state::Assign for $type {
            #[inline]
            fn assign(&mut self, source: &Self) {
                let Self { $($logic,)* $($other,)* $($($skip: _,)*)? } = source;
                $($crate::state::Assign::assign(&mut self.$logic, $logic);)*
                $($crate::state::Assign::assign(&mut self.$other, $other);)*
            }
        }

        impl $crate::state::Logic for $type {
            fn add_to(&self, _sum: &mut $crate::state::Checksum) {
                $($crate::state::Logic::add_to(&self.$logic, _sum);)*
            }
        }
    };
}

/// Implements [`Assign`] for types that are `Copy`, or whose clones are cheap and rare.
macro_rules! assign_by_clone {
    ($($type:ty),*) => {
        $(impl $crate::state::Assign for $type {
            #[inline]
            fn assign(&mut self, source: &Self) {
                self.clone_from(source);
            }
        })*
    };
}

/// Implements both for a small type, given the number that stands for a value.
macro_rules! state_as_number {
    ($($type:ty => $number:expr),* $(,)?) => {
        $($crate::state::assign_by_clone!($type);

        impl $crate::state::Logic for $type {
            fn add_to(&self, sum: &mut $crate::state::Checksum) {
                let number: fn($type) -> u64 = $number;
                sum.add(number(*self));
            }
        })*
    };
}

/// Implements both for an enum whose variants each hold one thing.
macro_rules! state_of_variants {
    ($type:ty: $($variant:ident),*) => {
        impl $crate::state::Assign for $type {
            #[inline]
            fn assign(&mut self, source: &Self) {
                match (self, source) {
                    $((Self::$variant(own), Self::$variant(source)) => $crate::state::Assign::assign(own, source),)*
                    (own, source) => *own = source.clone(),
                }
            }
        }

        impl $crate::state::Logic for $type {
            fn add_to(&self, sum: &mut $crate::state::Checksum) {
                match self {
                    $(Self::$variant(own) => $crate::state::Logic::add_to(own, sum),)*
                }
            }
        }
    };
}

pub(crate) use {assign_by_clone, state, state_as_number, state_of_variants};

state_as_number! {
    bool => u64::from,
    u8 => u64::from,
    u32 => u64::from,
    u64 => |number| number,
    usize => |number| number as u64,
    f32 => |number| (number + 0.0).to_bits().into(),
    f64 => |number| (number + 0.0).to_bits(),
}

impl<T: ?Sized> Assign for Arc<T> {
    #[inline]
    fn assign(&mut self, source: &Self) {
        if !Arc::ptr_eq(self, source) {
            *self = source.clone();
        }
    }
}

impl<T: Assign> Assign for Box<T> {
    #[inline]
    fn assign(&mut self, source: &Self) {
        (**self).assign(source);
    }
}

impl<T: Copy> Assign for Box<[T]> {
    #[inline]
    fn assign(&mut self, source: &Self) {
        if self.len() == source.len() { self.copy_from_slice(source) } else { *self = source.clone() }
    }
}

impl<T: Assign + Clone> Assign for Option<T> {
    #[inline]
    fn assign(&mut self, source: &Self) {
        match (self, source) {
            (Some(own), Some(source)) => own.assign(source),
            (None, None) => {}
            (own, source) => *own = source.clone(),
        }
    }
}

impl<T: Assign, const N: usize> Assign for [T; N] {
    #[inline]
    fn assign(&mut self, source: &Self) {
        self.iter_mut().zip(source).for_each(|(own, source)| own.assign(source));
    }
}

impl<T: Assign + Clone> Assign for Vec<T> {
    #[inline]
    fn assign(&mut self, source: &Self) {
        if self.len() != source.len() {
            self.truncate(source.len());
            self.extend_from_slice(&source[self.len()..]);
        }
        self.iter_mut().zip(source).for_each(|(own, source)| own.assign(source));
    }
}

impl<T: Assign + Clone> Assign for Reserved<T> {
    #[inline]
    fn assign(&mut self, source: &Self) {
        self.make_room_for(source.capacity());
        (**self).assign(source);
    }
}

impl<A: Assign, B: Assign> Assign for (A, B) {
    #[inline]
    fn assign(&mut self, source: &Self) {
        self.0.assign(&source.0);
        self.1.assign(&source.1);
    }
}

impl Logic for str {
    fn add_to(&self, sum: &mut Checksum) {
        self.len().add_to(sum);
        for word in self.as_bytes().chunks(8) {
            sum.add(word.iter().fold(0, |word, &byte| word << 8 | u64::from(byte)));
        }
    }
}

impl<T: Logic> Logic for Box<T> {
    fn add_to(&self, sum: &mut Checksum) {
        (**self).add_to(sum);
    }
}

impl<T: Logic> Logic for Option<T> {
    fn add_to(&self, sum: &mut Checksum) {
        self.as_slice().add_to(sum);
    }
}

impl<T: Logic> Logic for [T] {
    fn add_to(&self, sum: &mut Checksum) {
        self.len().add_to(sum);
        self.iter().for_each(|item| item.add_to(sum));
    }
}

impl<T: Logic> Logic for Vec<T> {
    fn add_to(&self, sum: &mut Checksum) {
        self[..].add_to(sum);
    }
}

impl<T: Logic> Logic for Reserved<T> {
    fn add_to(&self, sum: &mut Checksum) {
        self[..].add_to(sum);
    }
}

impl<A: Logic, B: Logic> Logic for (A, B) {
    fn add_to(&self, sum: &mut Checksum) {
        self.0.add_to(sum);
        self.1.add_to(sum);
    }
}
