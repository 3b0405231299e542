//! From a clip and a time to the frames that a shader reads.

/// The moments that a mix keeps.
pub(super) const KEPT: usize = 4;

/// One clip's part of a map.
///
/// Its frames are evenly spaced, and include both its start and its end. So playback only ever blends a frame with
/// the next one of the same clip: a loop needs no wrap in the shader, and no clip bleeds into another.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct BakedClip {
    /// The clip's name.
    pub name: String,
    /// Its first frame's index in the map.
    pub first_frame: u32,
    /// How many frames it has. A pose has one.
    pub frames: u32,
    /// The rate that was asked for, raised so that a whole number of frames fits the clip.
    pub frames_per_second: f64,
    /// The clip's length.
    pub seconds: f64,
    /// The length of a loop: `seconds`, or one frame more if [`close_loop`](crate::BakeSettings::close_loop) added one.
    pub loop_seconds: f64,
    /// Whether its last frame is its first again, so that it loops without a jump.
    pub seamless: bool,
    /// The furthest that any vertex is from its live position at one of these frames.
    pub error_at_frames: f32,
    /// The furthest that any vertex is from its live position halfway between two frames.
    pub error_between_frames: f32,
}

impl BakedClip {
    /// Where playback is after `seconds`, holding the first and the last pose outside the clip.
    #[inline]
    pub fn once(&self, seconds: f64) -> BakedFrame {
        self.at(if seconds > self.seconds { self.seconds } else { seconds })
    }

    /// Where playback is after `seconds`, going round and round. The time may be negative.
    #[inline]
    pub fn looped(&self, seconds: f64) -> BakedFrame {
        self.at(seconds.rem_euclid(self.loop_seconds))
    }

    #[inline]
    fn at(&self, seconds: f64) -> BakedFrame {
        // The cast takes NaN and what is negative to 0.
        let steps = (seconds * self.frames_per_second * f64::from(BakedFrame::ONE) + 0.5) as u32;
        let last = self.frames.saturating_sub(1).saturating_mul(BakedFrame::ONE);
        BakedFrame(self.first_frame.saturating_mul(BakedFrame::ONE).saturating_add(steps.min(last)))
    }
}

/// A moment in a map: a frame, and how far it is from there to the next.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct BakedFrame(u32);

impl BakedFrame {
    const ONE: u32 = 1 << 12;

    pub(super) fn new(index: u32, fraction: f32) -> Self {
        Self(index * Self::ONE + (fraction * Self::ONE as f32) as u32)
    }

    /// The frame's index in the map.
    pub fn index(self) -> u32 {
        self.0 / Self::ONE
    }

    /// The next frame's share, from 0 to below 1. It is 0 on a clip's last frame.
    pub fn fraction(self) -> f32 {
        (self.0 % Self::ONE) as f32 / Self::ONE as f32
    }

    /// As a shader gets it: the index times 4096, plus the fraction in 4096ths.
    #[inline]
    pub fn bits(self) -> u32 {
        self.0
    }
}

/// Up to four moments of one map, with weights: what one baked instance shows.
///
/// ```
/// # use playgraph::{BakeSettings, BakedMap, FrameMix, MapKind, MeshSet, Model, SkinSettings};
/// # let model = Model::load("assets/mannequin.glb")?;
/// # let meshes = MeshSet::new(model.meshes(), SkinSettings::new());
/// # let map = BakedMap::bake(&meshes, &[model.clip("walk")?, model.clip("run")?], &BakeSettings::new(MapKind::Joints))?;
/// let (walk, run) = (map.clip("walk")?.looped(0.2), map.clip("run")?.looped(0.1));
/// let mix = FrameMix::crossfade(walk, run, 0.75);
/// assert_eq!((mix.frames(), mix.weights()), ([run, walk], [0.75, 0.25]));
/// # Ok::<(), playgraph::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct FrameMix {
    /// Heaviest first.
    frames: [BakedFrame; KEPT],
    weights: [f32; KEPT],
}

impl FrameMix {
    /// A mix of nothing, which shows the map's first frame.
    pub fn new() -> Self {
        Self::default()
    }

    /// `share` of the way from one moment to another.
    pub fn crossfade(from: BakedFrame, to: BakedFrame, share: f32) -> Self {
        let mut mix = Self::new();
        mix.add(from, 1.0 - share);
        mix.add(to, share);
        mix
    }

    /// Adds a moment. Only the four heaviest are kept, and none whose weight is not above 0 and at most 1e30.
    #[inline]
    pub fn add(&mut self, mut frame: BakedFrame, mut weight: f32) {
        if !(f32::MIN_POSITIVE..=1e30).contains(&weight) {
            return;
        }
        for (kept_frame, kept_weight) in self.frames.iter_mut().zip(&mut self.weights) {
            if weight > *kept_weight {
                std::mem::swap(kept_frame, &mut frame);
                std::mem::swap(kept_weight, &mut weight);
            }
        }
    }

    /// Its `N` heaviest moments, heaviest first, for a shader with that many places.
    #[inline]
    pub fn frames<const N: usize>(&self) -> [BakedFrame; N] {
        std::array::from_fn(|place| self.frames.get(place).copied().unwrap_or_default())
    }

    /// Their weights, scaled to sum to 1. Unused places have 0.
    #[inline]
    pub fn weights<const N: usize>(&self) -> [f32; N] {
        let kept @ [a, b, c, d] = std::array::from_fn(|place| if place < N { self.weights[place] } else { 0.0 });
        let shares = if b == 0.0 { [1.0, 0.0, 0.0, 0.0] } else { kept.map(|weight| weight / ((a + b) + (c + d))) };
        std::array::from_fn(|place| shares.get(place).copied().unwrap_or(0.0))
    }
}

impl From<BakedFrame> for FrameMix {
    #[inline]
    fn from(frame: BakedFrame) -> Self {
        Self { frames: [frame, BakedFrame(0), BakedFrame(0), BakedFrame(0)], weights: [1.0, 0.0, 0.0, 0.0] }
    }
}
