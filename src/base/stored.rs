//! How the parts of a bundle are written and read back. Numbers and text are in postcard's wire format, and large arrays
//! are their little-endian bytes.
//!
//! Each [`stored!`] lists a type's fields or tags in the order of the file, so none of those lists may change once it has
//! been released, apart from new tags. Nothing that is read is trusted: each type checks what its code relies on.

use std::any::Any;
use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use bytemuck::Pod;
use glam::{DVec3, Quat, Vec2, Vec3, Vec4};
use serde::{Deserialize, Serialize};

use super::error::{Error, Result};
use super::limits::{Limit, NODE_DEPTH};
use super::origin::At;

/// No number of a rig, a clip or a mesh is larger.
const LARGEST: f32 = 1e30;
/// Nodes and jobs' arguments are read by recursion.
const DEEPEST: Limit = Limit::ceiling(NODE_DEPTH + 28);

/// Something that is stored elsewhere, such as the clip of a cue.
pub(crate) type Link = Box<dyn Any + Send + Sync>;

pub(crate) trait Stored: Sized {
    fn write(&self, to: &mut Writer);
    fn read(from: &mut Reader) -> Result<Self>;
}

#[derive(Default)]
pub(crate) struct Writer {
    pub bytes: Vec<u8>,
    /// The reader has to be given the same ones, in this order.
    pub links: Vec<Link>,
}

impl Writer {
    pub fn of(value: &impl Stored) -> Self {
        let mut writer = Self::default();
        value.write(&mut writer);
        writer
    }

    pub fn plain<T: Serialize + ?Sized>(&mut self, value: &T) {
        self.bytes = postcard::to_extend(value, std::mem::take(&mut self.bytes)).expect("a `Vec` has room");
    }

    pub fn array<T: Pod>(&mut self, items: &[T]) {
        self.plain(&items.len());
        self.bytes.extend_from_slice(bytemuck::cast_slice(items));
    }
}

pub(crate) struct Reader<'a> {
    bytes: &'a [u8],
    links: std::vec::IntoIter<Link>,
    /// The memory that lists have taken so far, and the most that they may.
    pub spent: usize,
    room: Limit,
    depth: usize,
    /// Whether numbers may be of any size, since they are checked later.
    pub takes_any_number: bool,
}

/// Fails unless what has been read `holds`.
pub(crate) fn ensure(holds: bool, what: &str) -> Result<()> {
    if holds { Ok(()) } else { Err(malformed(what)) }
}

pub(crate) fn ensure_numbers<T: Pod>(items: &[T]) -> Result<()> {
    let is_sound = |all, number: &f32| all & (number.abs() <= LARGEST);
    ensure(bytemuck::cast_slice(items).iter().fold(true, is_sound), "a number that is out of range")
}

impl<'a> Reader<'a> {
    pub fn new(bytes: &'a [u8], links: Vec<Link>, room: Limit) -> Self {
        Self { bytes, links: links.into_iter(), spent: 0, room, depth: 0, takes_any_number: false }
    }

    pub fn get<T: Stored>(&mut self) -> Result<T> {
        T::read(self)
    }

    pub fn plain<T: Deserialize<'a>>(&mut self) -> Result<T> {
        let (value, rest) = postcard::take_from_bytes(self.bytes).map_err(|_| malformed("a number or a name"))?;
        self.bytes = rest;
        Ok(value)
    }

    pub fn array<T: Pod>(&mut self) -> Result<Vec<T>> {
        let count = self.count::<T>()?;
        let (own, rest) = self.bytes.split_at_checked(count * size_of::<T>()).ok_or_else(|| malformed("an array"))?;
        let mut items = vec![T::zeroed(); count];
        bytemuck::cast_slice_mut(&mut items).copy_from_slice(own);
        self.bytes = rest;
        Ok(items)
    }

    /// The length of a list. Every item takes at least a byte.
    fn count<T>(&mut self) -> Result<usize> {
        let count: usize = self.plain()?;
        ensure(count <= self.bytes.len(), "the length of a list")?;
        self.spend(count.saturating_mul(size_of::<T>())).map(|()| count)
    }

    pub fn spend(&mut self, bytes: usize) -> Result<()> {
        self.spent = self.spent.saturating_add(bytes);
        self.room.check(self.spent, "the load decodes to too many bytes")
    }

    /// Sets what the rest of it refers to.
    pub fn give(&mut self, links: Vec<Link>) {
        self.links = links.into_iter();
    }

    pub fn link<T: Any>(&mut self) -> Result<T> {
        let link = self.links.next().and_then(|link| link.downcast().ok());
        link.map(|link| *link).ok_or_else(|| malformed("what it refers to"))
    }

    /// Reads something that may hold others of its kind.
    pub fn nested<T>(&mut self, read: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.depth += 1;
        DEEPEST.check(self.depth, "its nodes or arguments lie too deep")?;
        self.spend(size_of::<T>())?;
        read(self).inspect(|_| self.depth -= 1)
    }

    pub fn finish(&self) -> Result<()> {
        ensure(self.bytes.is_empty() && self.links.len() == 0, "what follows its end")
    }
}

pub(crate) fn malformed(what: impl std::fmt::Display) -> Error {
    Error::invalid(format!("it is malformed, in {what}"))
}

/// A field that is one array of whole numbers.
pub(crate) mod integers {
    use super::*;

    pub fn write<T: Pod>(items: &[T], to: &mut Writer) {
        to.array(items);
    }

    pub fn read<T: Pod>(from: &mut Reader) -> Result<Vec<T>> {
        from.array()
    }
}

/// A field that is one array of `f32`s, or of things made of them.
pub(crate) mod floats {
    pub use super::integers::write;
    use super::*;

    pub fn read<T: Pod>(from: &mut Reader) -> Result<Vec<T>> {
        from.array().and_then(|items| ensure_numbers(&items).map(|()| items))
    }
}

/// Implements [`Stored`] for a struct, an enum with its tags, or types that serde knows. A struct's field may name a module
/// that stores it. `where` names a check of the whole.
macro_rules! stored {
    (struct $type:ty { $($field:tt $(by $with:ident)?),* $(; ..$rest:expr)? } $(where $check:expr)?) => {
        impl $crate::base::stored::Stored for $type {
            fn write(&self, to: &mut $crate::base::stored::Writer) {
                $(stored!(@write &self.$field, to $(, $with)?);)*
            }

            fn read(from: &mut $crate::base::stored::Reader) -> $crate::base::error::Result<Self> {
                let read = Self { $($field: stored!(@read from $(, $with)?)?,)* $(..$rest)? };
                $(($check)(&read)?;)?
                Ok(read)
            }
        }
    };
    (enum $type:ident { $($variants:tt)* }) => {
        stored!(enum $type as write_variant, read_variant { $($variants)* });

        impl $crate::base::stored::Stored for $type {
            fn write(&self, to: &mut $crate::base::stored::Writer) {
                self.write_variant(to);
            }

            fn read(from: &mut $crate::base::stored::Reader) -> $crate::base::error::Result<Self> {
                Self::read_variant(from)
            }
        }
    };
    (enum $type:ident as $write:ident, $read:ident {
        $($tag:literal => $variant:ident $(($($item:ident),*))? $({ $($field:ident),* })?),* $(,)?
    }) => {
        impl $type {
            fn $write(&self, to: &mut $crate::base::stored::Writer) {
                match self {$(
                    Self::$variant $(($($item),*))? $({ $($field),* })? => {
                        to.plain::<u8>(&$tag);
                        $($(stored!(@write $item, to);)*)? $($(stored!(@write $field, to);)*)?
                    }
                )*}
            }

            fn $read(from: &mut $crate::base::stored::Reader) -> $crate::base::error::Result<Self> {
                match from.plain::<u8>()? {
                    $($tag => {
                        $($(let $item = from.get()?;)*)? $($(let $field = from.get()?;)*)?
                        Ok(Self::$variant $(($($item),*))? $({ $($field),* })?)
                    })*
                    _ => Err($crate::base::stored::malformed("a tag, which may be a later release's")),
                }
            }
        }
    };
    (plain $($type:ty),*) => {$(
        impl $crate::base::stored::Stored for $type {
            fn write(&self, to: &mut $crate::base::stored::Writer) {
                to.plain(self);
            }

            fn read(from: &mut $crate::base::stored::Reader) -> $crate::base::error::Result<Self> {
                from.plain()
            }
        }
    )*};
    (as $($type:ty => $form:ty: $into:expr, $from:expr;)*) => {$(
        impl $crate::base::stored::Stored for $type {
            fn write(&self, to: &mut $crate::base::stored::Writer) {
                let into: fn(&Self) -> $form = $into;
                $crate::base::stored::Stored::write(&into(self), to);
            }

            fn read(from: &mut $crate::base::stored::Reader) -> $crate::base::error::Result<Self> {
                from.get::<$form>().map($from)
            }
        }
    )*};
    (@write $value:expr, $to:ident) => { $crate::base::stored::Stored::write($value, $to) };
    (@write $value:expr, $to:ident, $with:ident) => { $with::write($value, $to) };
    (@read $from:ident) => { $from.get() };
    (@read $from:ident, $with:ident) => { $with::read($from) };
}
pub(crate) use stored;

stored!(plain bool, char, u8, u16, u32, u64, usize, i64, String);
stored! { as
    Vec2 => [f32; 2]: Vec2::to_array, Vec2::from;
    Vec3 => [f32; 3]: Vec3::to_array, Vec3::from;
    Vec4 => [f32; 4]: Vec4::to_array, Vec4::from;
    Quat => [f32; 4]: |quat| quat.to_array(), Quat::from_array;
    DVec3 => [f64; 3]: DVec3::to_array, DVec3::from;
    Arc<str> => String: |text| text.to_string(), Arc::from;
    u128 => (u64, u64): |&wide| (wide as u64, (wide >> 64) as u64), |(low, high)| u128::from(high) << 64 | u128::from(low);
}

macro_rules! floats {
    ($($type:ty),*) => {$(
        impl Stored for $type {
            fn write(&self, to: &mut Writer) {
                to.plain(self);
            }

            fn read(from: &mut Reader) -> Result<Self> {
                let number: Self = from.plain()?;
                ensure(from.takes_any_number || number.abs() <= LARGEST.into(), "a number that is out of range")?;
                Ok(number)
            }
        }
    )*};
}
floats!(f32, f64);

fn write_list<'a, T: Stored + 'a>(items: impl ExactSizeIterator<Item = &'a T>, to: &mut Writer) {
    to.plain(&items.len());
    items.for_each(|item| item.write(to));
}

impl<T: Stored> Stored for Vec<T> {
    fn write(&self, to: &mut Writer) {
        write_list(self.iter(), to);
    }

    fn read(from: &mut Reader) -> Result<Self> {
        let count = from.count::<T>()?;
        let mut items = (0..count).map(|_| from.get()).collect::<Result<Self>>()?;
        items.shrink_to_fit();
        Ok(items)
    }
}

impl<T: Stored> Stored for Arc<[T]> {
    fn write(&self, to: &mut Writer) {
        write_list(self.iter(), to);
    }

    fn read(from: &mut Reader) -> Result<Self> {
        from.get::<Vec<T>>().map(Self::from)
    }
}

impl<T: Stored> Stored for Box<[T]> {
    fn write(&self, to: &mut Writer) {
        write_list(self.iter(), to);
    }

    fn read(from: &mut Reader) -> Result<Self> {
        from.get::<Vec<T>>().map(Self::from)
    }
}

impl<K: Stored + Ord, V: Stored> Stored for BTreeMap<K, V> {
    fn write(&self, to: &mut Writer) {
        to.plain(&self.len());
        for (key, value) in self {
            key.write(to);
            value.write(to);
        }
    }

    fn read(from: &mut Reader) -> Result<Self> {
        from.get::<Vec<(K, V)>>().map(Self::from_iter)
    }
}

impl<T: Stored, const N: usize> Stored for [T; N] {
    fn write(&self, to: &mut Writer) {
        self.iter().for_each(|item| item.write(to));
    }

    fn read(from: &mut Reader) -> Result<Self> {
        (0..N).map(|_| from.get()).collect::<Result<Vec<T>>>()?.try_into().map_err(|_| malformed("an array"))
    }
}

impl<A: Stored, B: Stored> Stored for (A, B) {
    fn write(&self, to: &mut Writer) {
        self.0.write(to);
        self.1.write(to);
    }

    fn read(from: &mut Reader) -> Result<Self> {
        Ok((from.get()?, from.get()?))
    }
}

impl<T: Stored> Stored for Range<T> {
    fn write(&self, to: &mut Writer) {
        self.start.write(to);
        self.end.write(to);
    }

    fn read(from: &mut Reader) -> Result<Self> {
        Ok(from.get()?..from.get()?)
    }
}

impl<T: Stored> Stored for Option<T> {
    fn write(&self, to: &mut Writer) {
        self.is_some().write(to);
        self.iter().for_each(|item| item.write(to));
    }

    fn read(from: &mut Reader) -> Result<Self> {
        if from.get()? { from.get().map(Some) } else { Ok(None) }
    }
}

impl<T: Stored> Stored for Box<T> {
    fn write(&self, to: &mut Writer) {
        T::write(self, to);
    }

    fn read(from: &mut Reader) -> Result<Self> {
        from.spend(size_of::<T>())?;
        from.get().map(Self::new)
    }
}

/// Its place in a graph file is left out, as that file is not shipped.
impl<T: Stored> Stored for At<T> {
    fn write(&self, to: &mut Writer) {
        self.value.write(to);
    }

    fn read(from: &mut Reader) -> Result<Self> {
        from.get().map(Self::new)
    }
}
