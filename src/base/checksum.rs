//! The hash by which machines compare their characters' logic.

/// A checksum in the making. It takes a whole word in one round, where FNV takes eight.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Checksum(pub u64);

impl Checksum {
    /// Each round can be undone, so sums that differ in one word always differ.
    #[inline]
    pub fn word(&mut self, word: impl Into<u64>) {
        let mixed = (self.0 ^ word.into()).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        self.0 = (mixed ^ mixed >> 32).wrapping_add(0xbf58_476d_1ce4_e5b9);
    }

    /// Both zeros count as the same number.
    #[inline]
    pub fn numbers(&mut self, numbers: &[f64]) {
        numbers.iter().for_each(|number| self.word((number + 0.0).to_bits()));
    }

    /// Up to eight flags and small enums, in one round.
    #[inline]
    pub fn bytes(&mut self, bytes: &[u8]) {
        self.word(bytes.iter().fold(0, |word: u64, &byte| word << 8 | u64::from(byte)));
    }

    pub fn text(&mut self, text: &str) {
        self.word(text.len() as u64);
        text.as_bytes().chunks(8).for_each(|bytes| self.bytes(bytes));
    }
}
