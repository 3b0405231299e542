//! What a graph file's `clips` table can say about a clip.

use std::collections::BTreeMap;

use serde::Deserialize;

use super::{Clip, EventData};
use crate::base::limits::Limits;

/// Where a clip with root motion puts the body at its first frame.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[non_exhaustive]
pub enum Start {
    /// As recorded. A cut stands where the whole clip does.
    #[default]
    File,
    /// Over the character's origin, facing forward.
    Body,
    /// Over the character's origin, turned so that the clip ends straight ahead. One that goes nowhere faces forward.
    Travel,
}

/// How a clip's frames are kept in memory and in a bundle. Both keep to the clip's tolerance.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[non_exhaustive]
pub enum Storage {
    /// The quickest to sample.
    #[default]
    Fast,
    /// Less than half the size, and a few times slower to sample.
    Compact,
}

/// Which part of a joint's travel becomes root motion.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct RootMotionSettings {
    pub(crate) joint: String,
    pub(crate) vertical: bool,
    pub(crate) turn: bool,
    pub(crate) start: Start,
    /// The bits of two floats, so that the settings are `Eq`.
    heading: u32,
    floor: u32,
}

impl RootMotionSettings {
    /// The joint's travel along X and Z, and its turn about Y.
    pub fn new(joint: impl Into<String>) -> Self {
        Self { joint: joint.into(), vertical: false, turn: true, start: Start::File, heading: 0, floor: 0 }
    }

    /// Whether travel along Y counts too, as when climbing. Off by default.
    #[must_use]
    pub fn vertical(self, vertical: bool) -> Self {
        Self { vertical, ..self }
    }

    /// Whether the turn about Y counts. On by default; switch it off for hips that sway.
    #[must_use]
    pub fn turn(self, turn: bool) -> Self {
        Self { turn, ..self }
    }

    /// Where the body stands at the first frame; by default, as recorded.
    #[must_use]
    pub fn start(self, start: Start) -> Self {
        Self { start, ..self }
    }

    /// Turns the whole clip this many degrees to the left, after [`start`](Self::start) has placed it.
    #[must_use]
    pub fn heading(self, degrees: f32) -> Self {
        Self { heading: degrees.to_bits(), ..self }
    }

    /// The height at which the clip's floor lies, in the rig's units. The clip is lowered by that much.
    #[must_use]
    pub fn floor(self, height: f32) -> Self {
        Self { floor: height.to_bits(), ..self }
    }

    pub(super) fn heading_degrees(&self) -> f32 {
        f32::from_bits(self.heading)
    }

    pub(super) fn floor_height(&self) -> f32 {
        f32::from_bits(self.floor)
    }
}

/// The pose that an additive clip is a difference from.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Reference {
    /// The clip's own first frame.
    FirstFrame,
    /// Another clip, at a time on its file's clock.
    Frame(Clip, f64),
}

/// How a [`Clip`] is made from its keys. Times are on the file's clock, whatever the range.
///
/// ```
/// # use playgraph::{ClipSettings, Model, RootMotionSettings};
/// let model = Model::load("assets/mannequin.glb")?;
/// let settings = ClipSettings::new().root_motion(RootMotionSettings::new("root")).window(0.1, 0.6, "dodging");
/// let roll = model.clip_for(model.rig(), "roll", &settings)?;
/// assert!(roll.has_root_motion());
/// # Ok::<(), playgraph::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct ClipSettings {
    pub(crate) name: Option<String>,
    pub(crate) range: Option<(f64, f64)>,
    pub(crate) events: Vec<(f64, String, EventData)>,
    pub(crate) markers: Vec<(f64, String)>,
    pub(crate) windows: Vec<(f64, f64, String, EventData)>,
    pub(crate) repeat: Option<String>,
    pub(crate) curves: Vec<(String, Vec<(f32, f32)>)>,
    pub(crate) sync: bool,
    pub(crate) relative_to: Option<Reference>,
    pub(crate) root_motion: Option<RootMotionSettings>,
    pub(crate) weight: f32,
    pub(crate) meta: BTreeMap<String, String>,
    pub(crate) tolerance: f32,
    pub(crate) storage: Storage,
    pub(crate) retarget: bool,
    pub(crate) mirror: bool,
    pub(crate) lock_feet: bool,
    pub(crate) seamless: bool,
    pub(crate) footsteps: bool,
    pub(crate) scale: Option<f32>,
    pub(crate) limits: Option<Limits>,
}

impl Default for ClipSettings {
    fn default() -> Self {
        Self {
            name: None,
            range: None,
            events: Vec::new(),
            markers: Vec::new(),
            windows: Vec::new(),
            repeat: None,
            curves: Vec::new(),
            sync: true,
            relative_to: None,
            root_motion: None,
            weight: 1.0,
            meta: BTreeMap::new(),
            tolerance: 1e-4,
            storage: Storage::Fast,
            retarget: false,
            mirror: false,
            lock_feet: false,
            seamless: false,
            footsteps: false,
            scale: None,
            limits: None,
        }
    }
}

impl ClipSettings {
    /// The whole clip, as it is.
    pub fn new() -> Self {
        Self::default()
    }

    /// The name that graphs and events know it by, in place of the file's.
    pub fn name(self, name: impl Into<String>) -> Self {
        Self { name: Some(name.into()), ..self }
    }

    /// Keeps only this part.
    pub fn range(self, from_seconds: f64, to_seconds: f64) -> Self {
        Self { range: Some((from_seconds, to_seconds)), ..self }
    }

    /// Whether its two ends are made to meet in pose and velocity, so that a cut of a take loops with no jump.
    pub fn seamless(self, seamless: bool) -> Self {
        Self { seamless, ..self }
    }

    /// Whether it gets an event `step`, and a marker `left` or `right`, wherever a humanoid's foot lands.
    pub fn footsteps(self, footsteps: bool) -> Self {
        Self { footsteps, ..self }
    }

    /// Adds an event, which fires each time playback arrives at or passes its time.
    pub fn event(self, seconds: f64, name: impl Into<String>) -> Self {
        self.event_with(seconds, name, EventData::new())
    }

    /// Adds an event that carries data.
    pub fn event_with(mut self, seconds: f64, name: impl Into<String>, data: EventData) -> Self {
        self.events.push((seconds, name.into(), data));
        self
    }

    /// Adds a marker, such as a foot going down, by which blends and transitions keep clips in step.
    pub fn marker(mut self, seconds: f64, name: impl Into<String>) -> Self {
        self.markers.push((seconds, name.into()));
        self
    }

    /// Adds a named span, which reports when it opens and closes. One that ends before it begins spans a loop's seam.
    pub fn window(self, from_seconds: f64, to_seconds: f64, name: impl Into<String>) -> Self {
        self.window_with(from_seconds, to_seconds, name, EventData::new())
    }

    /// Adds a window that carries data.
    pub fn window_with(mut self, from_seconds: f64, to_seconds: f64, name: impl Into<String>, data: EventData) -> Self {
        self.windows.push((from_seconds, to_seconds, name.into(), data));
        self
    }

    /// Has a play of it in slots repeat this window until it is [released](crate::Character::release_play), as the
    /// middle of a charged attack does.
    pub fn repeat(self, window: impl Into<String>) -> Self {
        Self { repeat: Some(window.into()), ..self }
    }

    /// Animates a float channel of the rig with straight lines between `(seconds, value)` keys.
    /// [`Rig::with_curves`](crate::Rig::with_curves) adds channels.
    pub fn curve(mut self, channel: impl Into<String>, keys: impl IntoIterator<Item = (f32, f32)>) -> Self {
        self.curves.push((channel.into(), keys.into_iter().collect()));
        self
    }

    /// Whether a blend keeps it in step with its other inputs. On by default.
    pub fn sync(self, sync: bool) -> Self {
        Self { sync, ..self }
    }

    /// Re-bases it for an additive layer: its difference from the rest pose becomes its difference from `reference`.
    pub fn relative_to(self, reference: Reference) -> Self {
        Self { relative_to: Some(reference), ..self }
    }

    /// Takes a joint's travel out of the pose, to be reported as root motion.
    pub fn root_motion(self, root_motion: RootMotionSettings) -> Self {
        Self { root_motion: Some(root_motion), ..self }
    }

    /// Whether it reaches another rig through the humanoid mapping, and not through joint names.
    pub fn retarget(self, retarget: bool) -> Self {
        Self { retarget, ..self }
    }

    /// Whether retargeting bends the legs to keep a foot planted while the source's is.
    pub fn lock_feet(self, lock_feet: bool) -> Self {
        Self { lock_feet, ..self }
    }

    /// Whether left and right change places, in the pose, the root motion and the markers' names.
    pub fn mirror(self, mirror: bool) -> Self {
        Self { mirror, ..self }
    }

    /// The size of its file's unit in the rig's units, when it is bound by name: 0.01 from centimetres to metres.
    /// By default this is measured from the two rigs' bones.
    pub fn scale(self, scale: f32) -> Self {
        Self { scale: Some(scale), ..self }
    }

    /// Its base weight in a slot, from 0 to 1. The default is 1.
    pub fn weight(self, weight: f32) -> Self {
        Self { weight, ..self }
    }

    /// Attaches text for the host to read back with [`Clip::meta`].
    pub fn meta(mut self, key: impl Into<String>, text: impl Into<String>) -> Self {
        self.meta.insert(key.into(), text.into());
        self
    }

    /// How far a point 3 cm from a joint may be from where the keys put it, on a 1.8 m rig; both scale with the rig.
    /// The default is 0.0001. A larger one takes less memory.
    pub fn tolerance(self, metres: f32) -> Self {
        Self { tolerance: metres, ..self }
    }

    /// Whether it is kept quick to sample, as by default, or small.
    pub fn storage(self, storage: Storage) -> Self {
        Self { storage, ..self }
    }

    /// The limits on its length and keys, in place of those that its model was loaded under, or the default ones.
    pub fn limits(self, limits: Limits) -> Self {
        Self { limits: Some(limits), ..self }
    }

    /// Whether it asks for anything that is done to a file's keys.
    pub(crate) fn reshapes_keys(&self) -> bool {
        let has_any =
            self.range.is_some() || self.relative_to.is_some() || self.root_motion.is_some() || self.scale.is_some();
        has_any || self.retarget || self.mirror || self.lock_feet || self.seamless || self.footsteps
    }

    pub(crate) fn limits_or_default(&self) -> Limits {
        self.limits.unwrap_or_default()
    }
}
