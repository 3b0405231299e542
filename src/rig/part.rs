//! The parts of the standard body.

macro_rules! parts {
    ($($part:ident)*) => {
        /// A part of the standard body that humanoids are mapped onto. Left and right are the character's own.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[non_exhaustive]
        #[expect(missing_docs, reason = "the names say it all")]
        pub enum Part { $($part),* }

        impl Part {
            pub(crate) const ALL: [Self; Self::COUNT] = [$(Self::$part),*];

            /// Its name, as avatar files spell it.
            pub fn name(self) -> &'static str {
                [$(stringify!($part)),*][self as usize]
            }
        }
    };
}

parts! {
    Hips Spine Chest UpperChest Neck Head
    LeftUpperLeg LeftLowerLeg LeftFoot LeftToes LeftShoulder LeftUpperArm LeftLowerArm LeftHand
    LeftThumbProximal LeftThumbIntermediate LeftThumbDistal LeftIndexProximal LeftIndexIntermediate LeftIndexDistal
    LeftMiddleProximal LeftMiddleIntermediate LeftMiddleDistal LeftRingProximal LeftRingIntermediate LeftRingDistal
    LeftLittleProximal LeftLittleIntermediate LeftLittleDistal
    RightUpperLeg RightLowerLeg RightFoot RightToes RightShoulder RightUpperArm RightLowerArm RightHand
    RightThumbProximal RightThumbIntermediate RightThumbDistal RightIndexProximal RightIndexIntermediate
    RightIndexDistal RightMiddleProximal RightMiddleIntermediate RightMiddleDistal RightRingProximal
    RightRingIntermediate RightRingDistal RightLittleProximal RightLittleIntermediate RightLittleDistal
}

const ON_A_SIDE: usize = Part::RightUpperLeg as usize - Part::LeftUpperLeg as usize;

impl Part {
    pub(crate) const COUNT: usize = 52;

    /// Every part, each after its parent.
    pub fn all() -> impl ExactSizeIterator<Item = Self> {
        Self::ALL.into_iter()
    }

    /// The part that it hangs from.
    pub fn parent(self) -> Option<Self> {
        Some(match self.left() {
            Self::Hips => return None,
            Self::LeftUpperLeg => Self::Hips,
            Self::LeftShoulder => Self::UpperChest,
            _ if self.knuckle() == Some(0) => Self::LeftHand.on(self.is_right()),
            _ => Self::ALL[self as usize - 1],
        })
    }

    /// The same part on the other side; itself, for one in the middle.
    #[must_use]
    pub fn mirrored(self) -> Self {
        self.on(!self.is_right())
    }

    /// Whether a rig must have it to be a humanoid: the hips, and both halves of each arm and leg.
    pub fn is_required(self) -> bool {
        self == Self::Hips || self.is_limb()
    }

    pub(crate) fn is_limb(self) -> bool {
        matches!(self.left(), Self::LeftUpperLeg | Self::LeftLowerLeg | Self::LeftUpperArm | Self::LeftLowerArm)
    }

    pub(crate) fn is_right(self) -> bool {
        self >= Self::RightUpperLeg
    }

    pub(crate) fn left(self) -> Self {
        if self.is_right() { Self::ALL[self as usize - ON_A_SIDE] } else { self }
    }

    pub(crate) fn on(self, right: bool) -> Self {
        if right && self > Self::Head { Self::ALL[self.left() as usize + ON_A_SIDE] } else { self.left() }
    }

    /// Which joint of a finger it is, from 0 at the hand.
    pub(crate) fn knuckle(self) -> Option<usize> {
        (self.left() as usize).checked_sub(Self::LeftThumbProximal as usize).map(|index| index % 3)
    }

    /// The part that comes `steps` further along its limb or finger.
    pub(crate) fn plus(self, steps: usize) -> Self {
        Self::ALL[self as usize + steps]
    }
}
