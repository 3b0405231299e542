//! A hash that is the same on every platform and in every release, which the standard library's is not.

/// 64-bit FNV-1a.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Fnv(pub u64);

impl Fnv {
    pub const START: Self = Self(0xcbf2_9ce4_8422_2325);

    pub fn bytes(self, bytes: &[u8]) -> Self {
        Self(bytes.iter().fold(self.0, |hash, &byte| (hash ^ u64::from(byte)).wrapping_mul(0x0100_0000_01b3)))
    }

    /// Hashes the length too, so that `"ab", "c"` and `"a", "bc"` differ.
    pub fn text(self, text: &str) -> Self {
        self.number(text.len() as u64).bytes(text.as_bytes())
    }

    pub fn number(self, number: u64) -> Self {
        self.bytes(&number.to_le_bytes())
    }

    /// All its bits, in half as many.
    pub fn fold(self) -> u32 {
        (self.0 ^ self.0 >> 32) as u32
    }

    pub fn floats(self, floats: &[f32]) -> Self {
        floats.iter().fold(self, |hash, float| hash.bytes(&float.to_le_bytes()))
    }
}
