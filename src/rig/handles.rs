//! Handles to a rig's joints and channels.

/// A joint of one rig, found by name once and used from then on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Joint {
    pub(super) index: u32,
    /// A hash of the rig, which tells its handles from another's.
    pub(super) rig: u32,
}

impl Joint {
    /// Its position in the rig's list of joints, and in every slice of matrices.
    pub fn index(self) -> usize {
        self.index as usize
    }
}

/// A float channel of one rig: a morph weight or a named curve.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Channel {
    pub(super) index: u32,
    /// A hash of the rig, which tells its handles from another's.
    pub(super) rig: u32,
}

impl Channel {
    /// Its position in the rig's list of channels.
    pub fn index(self) -> usize {
        self.index as usize
    }
}
