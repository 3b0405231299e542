//! Hashing every bit that a host can see.

use std::fmt;

use playgraph::{Character, JointMatrix, Result, SimdLevel};

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Sums {
    /// Poses, floats, events, root motion and vertices.
    pub results: u64,
    pub checksums: u64,
}

/// Each step is one to one, so a single changed word always changes the hash.
fn mix(hash: u64, word: u64) -> u64 {
    (hash.rotate_left(29) ^ word).wrapping_add(1).wrapping_mul(0x9e37_79b9_7f4a_7c15)
}

impl Sums {
    /// What `play` adds, which must be the same at every SIMD level that this processor has.
    pub fn at_every_level(name: &str, play: impl Fn(SimdLevel, &mut Self) -> Result<()>) -> Result<Self> {
        let mut agreed = None;
        for level in SimdLevel::available() {
            let mut sums = Self::default();
            play(level, &mut sums)?;
            assert_eq!(*agreed.get_or_insert(sums), sums, "`{name}` has other bits with {level}");
        }
        Ok(agreed.expect("there is always a level"))
    }

    pub fn word(&mut self, word: u64) {
        self.results = mix(self.results, word);
    }

    pub fn checksum(&mut self, checksum: u64) {
        self.checksums = mix(self.checksums, checksum);
    }

    pub fn bytes(&mut self, bytes: &[u8]) {
        bytes.iter().for_each(|&byte| self.word(byte.into()));
    }

    /// The sign of a zero counts.
    pub fn floats(&mut self, floats: &[f32]) {
        for float in floats {
            assert!(float.is_finite(), "a result is {float}");
            self.word(float.to_bits().into());
        }
    }

    pub fn matrices(&mut self, matrices: &[JointMatrix]) {
        matrices.iter().for_each(|matrix| self.floats(matrix.rows.as_flattened()));
    }

    pub fn character(&mut self, character: &Character) {
        self.matrices(character.joint_matrices());
        self.floats(character.floats());
        let motion = character.root_motion();
        self.floats(&motion.translation.to_array());
        self.floats(&[motion.yaw, motion.weight]);
        for event in character.events() {
            self.bytes(event.name().as_bytes());
            self.word(event.seconds().to_bits());
            self.floats(&[event.weight()]);
        }
        self.checksum(character.checksum());
    }
}

impl fmt::Display for Sums {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:016x} {:016x}", self.results, self.checksums)
    }
}
