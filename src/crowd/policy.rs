//! Choosing a character's level of detail by its distance, or its size on the screen.

use crate::base::error::{Error, Result, check_range};
use crate::character::{Character, Output, PoseRate};

/// Levels of detail, each with a pose rate and an output, and the distances or sizes at which they take over.
///
/// ```
/// use playgraph::{LodPolicy, Output, PoseRate};
///
/// let policy = LodPolicy::by_distance(0.1, [
///     (15.0, PoseRate::Every(2), Output::ALL),
///     (40.0, PoseRate::Every(4), Output::ALL),
///     (120.0, PoseRate::Never, Output::ALL),
/// ])?;
/// # Ok::<(), playgraph::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct LodPolicy {
    /// With the distances, or reciprocal sizes, that they start at.
    levels: Vec<(f32, PoseRate, Output)>,
    hysteresis: f32,
    by_size: bool,
}

impl LodPolicy {
    /// Each level applies beyond its distance; nearer than the first, a character has full detail. A character has to
    /// be past a boundary by the fraction `hysteresis` to cross it, so that one standing on it does not flicker.
    ///
    /// # Errors
    /// If the distances do not rise, a rate is out of range, or `hysteresis` is outside `0..=0.9`.
    pub fn by_distance(hysteresis: f32, levels: impl IntoIterator<Item = (f32, PoseRate, Output)>) -> Result<Self> {
        check_range("`hysteresis`", hysteresis.into(), 0.0..=0.9)?;
        let levels: Vec<_> = [(0.0, PoseRate::Every(1), Output::ALL)].into_iter().chain(levels).collect();
        if levels.len() > 255 || !levels.windows(2).all(|pair| pair[0].0 < pair[1].0) {
            return Err(Error::invalid(
                "a policy needs under 255 levels, with rising distances or falling sizes above 0",
            ));
        }
        levels.iter().try_for_each(|(_, rate, _)| rate.steps().map(drop))?;
        Ok(Self { levels, hysteresis, by_size: false })
    }

    /// As [`by_distance`](Self::by_distance), with each level applying below its size on the screen, in any unit.
    ///
    /// # Errors
    /// As for `by_distance`; the sizes must fall.
    pub fn by_screen_size(hysteresis: f32, levels: impl IntoIterator<Item = (f32, PoseRate, Output)>) -> Result<Self> {
        let levels = levels.into_iter().map(|(size, rate, output)| (1.0 / size, rate, output));
        Ok(Self { by_size: true, ..Self::by_distance(hysteresis, levels)? })
    }

    /// Gives a character the level for its distance or size, and returns that level; 0 is full detail.
    /// The measure is an `f32`, or `None` to cull it, so that it only advances; it is posed in the first step after it
    /// is seen again.
    ///
    /// # Errors
    /// If the measure is negative or NaN, or the level's output is for another rig.
    pub fn apply(&self, character: &mut Character, measure: impl Into<Option<f32>>) -> Result<usize> {
        let mut level = usize::from(character.lod.level).min(self.levels.len() - 1);
        let Some(measure) = measure.into() else { return character.set_pose_rate(PoseRate::Never).map(|()| level) };
        if measure.is_nan() || measure < 0.0 {
            return Err(Error::invalid(format!("the distance or size is {measure}")));
        }
        let distance = if self.by_size { 1.0 / measure } else { measure };
        while self.levels.get(level + 1).is_some_and(|next| distance > next.0 * (1.0 + self.hysteresis)) {
            level += 1;
        }
        while distance < self.levels[level].0 * (1.0 - self.hysteresis) {
            level -= 1;
        }
        let (_, rate, output) = &self.levels[level];
        character.set_output(output)?;
        character.lod.level = level as u8;
        character.set_pose_rate(*rate).map(|()| level)
    }
}
