//! The encoding of saved state: flags, whole numbers, floats, text and blocks.
//!
//! Most state has one `code` function for both directions, so that the two cannot drift apart. It hands each value to a
//! [`Coder`] with the range that it must lie in. A [`Writer`] appends the value and returns it. A [`Reader`] ignores it,
//! and returns the next one in the bytes. Both keep their first error and go on with values that are in range, so callers
//! check once, at the end.

use std::fmt::Display;
use std::ops::RangeInclusive;

use crate::base::error::{Error, Result};

/// A number's first byte is one of these, or else the number itself.
const WHOLE: u8 = 252;
const REPEATED: u8 = 253;
const SINGLE: u8 = 254;
pub(crate) const DOUBLE: u8 = 255;

pub(crate) const FINITE: RangeInclusive<f64> = f64::MIN..=f64::MAX;
pub(crate) const NOT_NEGATIVE: RangeInclusive<f64> = 0.0..=f64::MAX;
pub(crate) const FITS_F32: RangeInclusive<f64> = f32::MIN as f64..=f32::MAX as f64;
/// For rates and counts of passes: far above any that can arise, and low enough that their products stay finite.
pub(crate) const VAST: f64 = 1e60;

pub(crate) trait Coder {
    /// Whether the numbers that resolving the nodes would work out again are left out.
    fn is_settled(&self) -> bool;

    fn raw<const N: usize>(&mut self, bytes: [u8; N]) -> [u8; N];

    /// Seven bits to a byte, lowest first.
    fn any_whole(&mut self, value: u64) -> u64;

    /// The shortest of a few forms that keeps every bit.
    fn any_number(&mut self, value: f64) -> f64;

    /// Keeps an error, unless there is one already.
    fn fail(&mut self, error: Error);

    #[cold]
    fn refuse(&mut self, cause: impl Display) {
        self.fail(Error::invalid(cause.to_string()));
    }

    /// Refuses with `cause` unless `holds`.
    #[inline]
    fn require(&mut self, holds: bool, cause: &str) {
        if !holds {
            self.refuse(cause);
        }
    }

    #[inline]
    fn check<T>(&mut self, result: Result<T>) -> Option<T> {
        result.map_err(|error| self.fail(error)).ok()
    }

    /// A whole number below `count`.
    #[inline]
    fn index(&mut self, what: &str, value: usize, count: usize) -> usize {
        let value = self.any_whole(value as u64);
        if value >= count as u64 {
            self.refuse(format_args!("{what} is {value}; it must be below {count}"));
            return 0;
        }
        value as usize
    }

    #[inline]
    fn number(&mut self, what: &str, value: f64, range: RangeInclusive<f64>) -> f64 {
        let value = self.any_number(value);
        if !range.contains(&value) {
            self.refuse(format_args!("{what} is {value:e}, which is out of range"));
            return 0.0_f64.clamp(*range.start(), *range.end());
        }
        value
    }

    #[inline]
    fn single(&mut self, what: &str, value: f32) -> f32 {
        self.number(what, value.into(), FITS_F32) as f32
    }

    /// A number that resolving its node sets. If it is left out, this returns `value`.
    #[inline]
    fn derived(&mut self, what: &str, value: f64, range: RangeInclusive<f64>) -> f64 {
        if self.is_settled() { value } else { self.number(what, value, range) }
    }

    /// Up to eight, in one byte.
    #[inline]
    fn flags<const N: usize>(&mut self, flags: [bool; N]) -> [bool; N] {
        let [byte] = self.raw([flags.iter().rev().fold(0, |byte, &flag| byte << 1 | u8::from(flag))]);
        self.require(u16::from(byte) >> N == 0, "an unknown flag is set");
        std::array::from_fn(|bit| byte >> bit & 1 == 1)
    }

    /// One of `all`, by its place there.
    #[inline]
    fn choice<T: Copy + PartialEq>(&mut self, what: &str, value: T, all: &[T]) -> T {
        let place = all.iter().position(|&one| one == value).unwrap_or(all.len());
        all[self.index(what, place, all.len())]
    }

    #[inline]
    fn hash(&mut self, hash: u32) -> u32 {
        u32::from_le_bytes(self.raw(hash.to_le_bytes()))
    }
}

pub(crate) struct Writer<'a> {
    pub bytes: &'a mut Vec<u8>,
    pub is_settled: bool,
    /// The bits of this block's last number that took eight bytes. Clips of one length often have the same time.
    last_double: u64,
    error: Option<Error>,
}

impl<'a> Writer<'a> {
    /// One that appends to `bytes`.
    pub fn new(bytes: &'a mut Vec<u8>) -> Self {
        Self { bytes, is_settled: false, last_double: 0, error: None }
    }

    /// Appends what `write` adds to `bytes`, and returns its first error.
    pub fn append<T>(bytes: &'a mut Vec<u8>, write: impl FnOnce(&mut Self) -> T) -> Result<()> {
        let mut writer = Self::new(bytes);
        write(&mut writer);
        writer.finish()
    }

    /// Writes the length of what `write` adds, and then that.
    #[inline]
    pub fn block(&mut self, write: impl FnOnce(&mut Self)) {
        let (start, outer) = (self.bytes.len(), std::mem::take(&mut self.last_double));
        self.bytes.push(0);
        write(self);
        self.last_double = outer;
        let end = self.bytes.len();
        match end - start - 1 {
            length @ ..128 => self.bytes[start] = length as u8,
            length => {
                // Only the length's first byte has a place in front of the block, so its others are moved there.
                self.bytes[start] = length as u8 | 128;
                self.any_whole(length as u64 >> 7);
                let others = self.bytes.len() - end;
                self.bytes[start + 1..].rotate_right(others);
            }
        }
    }

    /// A block of these bytes.
    #[inline]
    pub fn slice(&mut self, bytes: &[u8]) {
        self.any_whole(bytes.len() as u64);
        self.bytes.extend_from_slice(bytes);
    }

    #[inline]
    pub fn text(&mut self, text: &str) {
        self.slice(text.as_bytes());
    }

    /// Puts `context: ` before its error, and says whether it has one.
    #[inline]
    pub fn add_context(&mut self, context: impl Display) -> bool {
        self.error = self.error.take().map(|error| error.context(context));
        self.error.is_some()
    }

    pub fn finish(self) -> Result<()> {
        self.error.map_or(Ok(()), Err)
    }
}

impl Coder for Writer<'_> {
    #[inline]
    fn is_settled(&self) -> bool {
        self.is_settled
    }

    #[inline]
    fn raw<const N: usize>(&mut self, bytes: [u8; N]) -> [u8; N] {
        self.bytes.extend_from_slice(&bytes);
        bytes
    }

    #[inline]
    fn any_whole(&mut self, value: u64) -> u64 {
        let mut left = value;
        while left >= 128 {
            self.bytes.push(left as u8 | 128);
            left >>= 7;
        }
        self.bytes.push(left as u8);
        value
    }

    #[inline]
    fn any_number(&mut self, value: f64) -> f64 {
        let (bits, whole) = (value.to_bits(), value as u32);
        if f64::from(whole).to_bits() == bits {
            if whole >= WHOLE.into() {
                self.raw([WHOLE]);
                self.any_whole(whole.into());
            } else {
                self.raw([whole as u8]);
            }
        } else if f64::from(value as f32).to_bits() == bits {
            self.raw([SINGLE]);
            self.raw((value as f32).to_le_bytes());
        } else if std::mem::replace(&mut self.last_double, bits) == bits {
            self.raw([REPEATED]);
        } else {
            self.raw([DOUBLE]);
            self.raw(bits.to_le_bytes());
        }
        value
    }

    #[cold]
    fn fail(&mut self, error: Error) {
        self.error.get_or_insert(error);
    }
}

/// Reads values from bytes that may be hostile. After an error it has no bytes left, so loops that read until the end stop.
#[derive(Clone)]
pub(crate) struct Reader<'a> {
    left: &'a [u8],
    /// The place of its end in the whole input, for errors.
    end: usize,
    pub is_settled: bool,
    last_double: u64,
    error: Option<Error>,
}

impl<'a> Reader<'a> {
    pub fn new(bytes: &'a [u8]) -> Self {
        Self { left: bytes, end: bytes.len(), is_settled: false, last_double: 0, error: None }
    }

    /// Has `read` take all of `bytes`, and returns its first error.
    pub fn whole(bytes: &'a [u8], read: impl FnOnce(&mut Self)) -> Result<()> {
        let mut reader = Self::new(bytes);
        read(&mut reader);
        reader.finish()
    }

    /// The bytes that it has not read.
    #[inline]
    pub fn left(&self) -> &'a [u8] {
        self.left
    }

    #[inline]
    pub fn has_more(&self) -> bool {
        !self.left.is_empty()
    }

    #[inline]
    pub fn has_failed(&self) -> bool {
        self.error.is_some()
    }

    /// The next `count` bytes, or none if there are fewer.
    #[inline]
    pub fn take(&mut self, count: u64) -> &'a [u8] {
        let taken = usize::try_from(count).ok().and_then(|count| self.left.split_off(..count));
        self.require(taken.is_some(), "it ends too early");
        taken.unwrap_or_default()
    }

    /// The bytes of the next block.
    #[inline]
    pub fn slice(&mut self) -> &'a [u8] {
        let length = self.any_whole(0);
        self.take(length)
    }

    /// A reader of the next block.
    #[inline]
    pub fn block(&mut self) -> Self {
        let left = self.slice();
        Self { end: self.end - self.left.len(), is_settled: self.is_settled, ..Self::new(left) }
    }

    pub fn text(&mut self) -> &'a str {
        let text = str::from_utf8(self.slice());
        self.require(text.is_ok(), "a name is not UTF-8");
        text.unwrap_or_default()
    }

    /// Finishes one of its blocks, and takes on that one's error.
    #[inline]
    pub fn absorb(&mut self, block: Self) {
        if let Err(error) = block.finish() {
            self.left = &[];
            self.error.get_or_insert(error);
        }
    }

    /// Its error, if it has one yet.
    #[inline]
    pub fn so_far(&self) -> Result<()> {
        self.error.clone().map_or(Ok(()), Err)
    }

    /// Its error, if it has one or has bytes left over.
    #[inline]
    pub fn finish(mut self) -> Result<()> {
        self.require(self.left.is_empty(), "bytes are left over");
        self.error.map_or(Ok(()), Err)
    }
}

impl Coder for Reader<'_> {
    #[inline]
    fn is_settled(&self) -> bool {
        self.is_settled
    }

    #[inline]
    fn raw<const N: usize>(&mut self, _: [u8; N]) -> [u8; N] {
        self.take(N as u64).try_into().unwrap_or([0; N])
    }

    #[inline]
    fn any_whole(&mut self, _: u64) -> u64 {
        let mut value = 0;
        for shift in (0..64).step_by(7) {
            let [byte] = self.raw([0]);
            value |= u64::from(byte & 127) << shift;
            if byte < 128 {
                return value;
            }
        }
        self.refuse("a whole number is too long");
        0
    }

    #[inline]
    fn any_number(&mut self, _: f64) -> f64 {
        match self.raw([0]) {
            [DOUBLE] => {
                self.last_double = u64::from_le_bytes(self.raw([0; 8]));
                f64::from_bits(self.last_double)
            }
            [SINGLE] => f32::from_le_bytes(self.raw([0; 4])).into(),
            [REPEATED] => f64::from_bits(self.last_double),
            [WHOLE] => self.any_whole(0) as f64,
            [small] => small.into(),
        }
    }

    #[cold]
    fn fail(&mut self, error: Error) {
        let place = self.end - std::mem::take(&mut self.left).len();
        self.error.get_or_insert_with(|| error.context(format_args!("at byte {place}")));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_number_keeps_its_bits_in_its_shortest_form() {
        let cases =
            [(0.0, 1), (251.0, 1), (252.0, 3), (-0.0, 5), (-1.0, 5), (0.1, 9), (0.1, 1), (5e-324, 9), (1e10, 5)];
        let mut bytes = Vec::new();
        let mut writer = Writer::new(&mut bytes);
        for (number, size) in cases {
            let before = writer.bytes.len();
            writer.any_number(number);
            assert_eq!(writer.bytes.len() - before, size, "{number}");
        }
        let mut reader = Reader::new(&bytes);
        for (number, _) in cases {
            assert_eq!(reader.any_number(7.0).to_bits(), number.to_bits());
        }
        reader.finish().unwrap();
    }

    #[test]
    fn a_block_of_any_length_reads_back() {
        for length in [0, 127, 128, 16_383, 16_384] {
            let (mut bytes, inside) = (Vec::new(), Vec::from_iter((0..length).map(|place| place as u8)));
            let mut writer = Writer::new(&mut bytes);
            writer.block(|writer| writer.bytes.extend(&inside));
            writer.any_whole(u64::MAX);
            let mut reader = Reader::new(&bytes);
            assert_eq!((reader.slice(), reader.any_whole(0)), (&inside[..], u64::MAX));
            reader.finish().unwrap();
        }
    }

    #[test]
    fn a_reader_keeps_its_first_error_with_its_place() {
        let mut reader = Reader::new(&[9, 3, 1, 5, 7]);
        reader.any_whole(0);
        let mut block = reader.block();
        assert_eq!([block.index("one", 0, 2), block.index("two", 0, 5), block.index("three", 0, 9)], [1, 0, 0]);
        assert_eq!(block.finish().unwrap_err().to_string(), "at byte 4: two is 5; it must be below 5");
    }
}
