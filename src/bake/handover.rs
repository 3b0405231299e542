//! One graph for both tiers: a far character's clips go to the map, and a near one is posed.

use super::{BakedMap, FrameMix};
use crate::base::error::{Error, Result, check_range};
use crate::character::{Character, PoseRate};
use crate::math::INSTANT;

impl BakedMap {
    /// The frames for a character's four heaviest whole-body clips, found by [name](crate::Clip::name). It needs to
    /// have been advanced, and not to have been posed. Masked and additive layers, and jobs, do not show in them.
    ///
    /// # Errors
    /// If it shows a clip that the map lacks, or that had another length when it was baked.
    pub fn frames_of(&self, character: &Character) -> Result<FrameMix> {
        let mut mix = FrameMix::new();
        for showing in character.clip_weights().filter(|showing| !showing.is_partial) {
            let (baked, seconds) = (self.clip(showing.clip.name())?, showing.clip.seconds());
            if (baked.seconds - seconds).abs() > INSTANT {
                let (name, now, then) = (&baked.name, seconds as f32, baked.seconds as f32);
                return Err(Error::handle(format!(
                    "clip `{name}` lasts {now} s, and {then} s in the map; bake it again"
                )));
            }
            mix.add(baked.once(showing.seconds), showing.weight);
        }
        Ok(mix)
    }
}

/// Moves one character between baked and live without a pop.
///
/// A lone clip looks the same in both. Blends, layers and IK do not, so the vertices fade from one to the other.
///
/// ```
/// use playgraph::{Character, GraphDef, Handover};
///
/// let mut soldier = Character::new(&GraphDef::load("graphs/two_clips.ron")?);
/// let mut handover = Handover::default();
/// for distance in [40.0, 5.0] {
///     handover.set_live(distance < 10.0);
///     handover.update(&mut soldier, 0.125)?;
///     soldier.step(0.125)?;
/// }
/// assert!(handover.live_share() == 0.5 && soldier.was_posed());
/// # Ok::<(), playgraph::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Handover {
    fade_seconds: f64,
    live: bool,
    /// From 0 (baked) to 1 (live). None until the first update, which takes no time.
    progress: Option<f64>,
}

impl Default for Handover {
    /// A fade of a quarter of a second.
    fn default() -> Self {
        Self { fade_seconds: 0.25, live: false, progress: None }
    }
}

impl Handover {
    /// A handover that fades for this long.
    ///
    /// # Errors
    /// If that is negative or not finite.
    pub fn new(fade_seconds: f64) -> Result<Self> {
        check_range("the fade", fade_seconds, 0.0..=f64::INFINITY)?;
        Ok(Self { fade_seconds, live: false, progress: None })
    }

    /// Says whether the character should be live. It is baked until then.
    #[inline]
    pub fn set_live(&mut self, live: bool) {
        self.live = live;
    }

    /// Call this before each step of `dt` seconds. It stops posing the character when nothing of its pose shows, and
    /// has it posed on every step from when something does again. The first call does not fade.
    ///
    /// # Errors
    /// If `dt` is negative or not finite.
    #[inline]
    pub fn update(&mut self, character: &mut Character, dt: f64) -> Result<()> {
        if !(0.0..=f64::MAX).contains(&dt) {
            return check_range("`dt`", dt, 0.0..=f64::INFINITY);
        }
        let goal = f64::from(u8::from(self.live));
        let progress = match self.progress {
            Some(now) if now != goal && dt < self.fade_seconds => {
                let most = dt / self.fade_seconds;
                goal.clamp(now - most, now + most)
            }
            _ => goal,
        };
        self.progress = Some(progress);
        match (progress > 0.0, character.pose_rate() != PoseRate::Never) {
            (true, false) => character.set_pose_rate(PoseRate::Every(1)),
            (false, true) => character.set_pose_rate(PoseRate::Never),
            _ => Ok(()),
        }
    }

    /// How much of the live pose shows, from 0 to 1, eased at both ends.
    #[inline]
    pub fn live_share(&self) -> f32 {
        let progress = self.progress.unwrap_or(0.0);
        (progress * progress * (3.0 - 2.0 * progress)) as f32
    }
}
