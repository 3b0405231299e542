//! What a step reports to the host: events and root motion.

use std::fmt;
use std::sync::Arc;

use glam::{DVec3, Vec3};

use crate::base::coder::Coder;
use crate::clip::{Clip, EventData, Travel};

/// What an [`Event`] says.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum EventKind {
    /// Playback arrived at or passed one of a clip's events.
    Clip,
    /// A window opened.
    Open,
    /// A window closed. Every `Open` has one.
    Close,
    /// A state was entered.
    Enter,
    /// A state was left. Every `Enter` has one.
    Exit,
    /// A one-shot clip or a slot's play reached its end. A clip that is [outgoing](Event::is_outgoing) may do so after
    /// its state's `Exit`.
    Finished,
    /// A slot's play was cut short.
    Interrupted,
    /// A [logic node](crate::LogicNode) fired it.
    Logic,
}

/// In the order of their numbers in saved state.
pub(crate) const EVENT_KINDS: [EventKind; 8] = {
    use EventKind::*;
    [Clip, Open, Close, Enter, Exit, Finished, Interrupted, Logic]
};

impl EventKind {
    /// Its name in lower case.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Clip => "clip",
            Self::Open => "open",
            Self::Close => "close",
            Self::Enter => "enter",
            Self::Exit => "exit",
            Self::Finished => "finished",
            Self::Interrupted => "interrupted",
            Self::Logic => "logic",
        }
    }
}

/// One call of [`Character::play`](crate::Character::play). Ids count up for each character.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct PlayId(pub(crate) std::num::NonZeroU64);

impl From<PlayId> for std::num::NonZeroU64 {
    fn from(id: PlayId) -> Self {
        id.0
    }
}

/// For a host that keeps ids as numbers.
impl From<std::num::NonZeroU64> for PlayId {
    fn from(number: std::num::NonZeroU64) -> Self {
        Self(number)
    }
}

impl PlayId {
    pub(crate) const FIRST: Self = Self(std::num::NonZeroU64::MIN);

    pub(crate) fn code(self, coder: &mut impl Coder) -> Self {
        Self(Self::FIRST.0.saturating_add(coder.any_whole(self.0.get() - 1)))
    }
}

/// Something that happened in a step.
#[derive(Clone, Debug, PartialEq)]
pub struct Event {
    pub(crate) kind: EventKind,
    pub(crate) name: Arc<str>,
    pub(crate) node_name: Option<Arc<str>>,
    pub(crate) clip: Option<Clip>,
    pub(crate) play: Option<PlayId>,
    pub(crate) data: EventData,
    pub(crate) seconds: f64,
    pub(crate) weight: f32,
    pub(crate) outgoing: bool,
}

impl Event {
    /// One with no clip, node or play, and a weight of 0.
    pub(crate) fn new(kind: EventKind, name: &Arc<str>, seconds: f64) -> Self {
        Self {
            kind,
            name: name.clone(),
            node_name: None,
            clip: None,
            play: None,
            data: EventData::new(),
            seconds,
            weight: 0.0,
            outgoing: false,
        }
    }

    /// What happened.
    pub fn kind(&self) -> EventKind {
        self.kind
    }

    /// The name of the event, window or state; for `Finished` and `Interrupted`, that of the clip.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The name of the state machine or logic node that reported it, or of the slots whose play did.
    pub fn node_name(&self) -> Option<&str> {
        self.node_name.as_deref()
    }

    /// The clip that it came from, unless a state machine reported it.
    pub fn clip(&self) -> Option<&Clip> {
        self.clip.as_ref()
    }

    /// The slot play that it came from.
    pub fn play(&self) -> Option<PlayId> {
        self.play
    }

    /// What its clip's settings, or its logic node, gave it to carry.
    pub fn data(&self) -> &EventData {
        &self.data
    }

    /// Its moment, in seconds from the step's start.
    pub fn seconds(&self) -> f64 {
        self.seconds
    }

    /// The clip's weight at that moment: the product of the weights and fades above it, less what plays and layers
    /// cover. A masked one only counts as covering a layer with the same mask.
    /// It is 0 for a state's reports, and for those that leaving a state or interrupting a play causes.
    pub fn weight(&self) -> f32 {
        self.weight
    }

    /// Whether the clip was fading out, its state having been left or its play interrupted.
    pub fn is_outgoing(&self) -> bool {
        self.outgoing
    }
}

/// Its kind and name, as in `enter roll`.
impl fmt::Display for Event {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.kind.as_str(), self.name)
    }
}

/// How far a step moves the character, in its own frame at the step's start.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct RootMotion {
    /// The move, in model units.
    pub translation: Vec3,
    /// The turn about +Y, in radians, made after the move.
    pub yaw: f32,
    /// How much of the weight, over the step, came from clips with root motion. The rest is the host's to supply.
    pub weight: f32,
}

impl RootMotion {
    /// Moves and turns a character that stands at `position`, facing `yaw` radians about +Y.
    ///
    /// An `f32` rounds each step's move more coarsely the farther it is from the origin: a day's walk comes out about
    /// 1% short or long. Use [`apply_f64`](Self::apply_f64) for a character that goes far.
    pub fn apply(&self, position: &mut Vec3, yaw: &mut f32) {
        let (mut exact_position, mut exact_yaw) = (position.as_dvec3(), f64::from(*yaw));
        self.apply_f64(&mut exact_position, &mut exact_yaw);
        (*position, *yaw) = (exact_position.as_vec3(), exact_yaw as f32);
    }

    /// As [`apply`](Self::apply), in double precision, which loses nothing that shows over any distance.
    pub fn apply_f64(&self, position: &mut DVec3, yaw: &mut f64) {
        let moved = Travel { translation: *position, yaw: *yaw }.then(self.travel());
        (*position, *yaw) = (moved.translation, moved.yaw);
    }

    pub(crate) fn new(travel: Travel, weight: f32) -> Self {
        let (translation, yaw) = (travel.translation.as_vec3(), travel.yaw as f32);
        // A pose is made anew at each step, but the host adds these up, and would never recover from a NaN.
        if translation.is_finite() && yaw.is_finite() { Self { translation, yaw, weight } } else { Self::default() }
    }

    pub(crate) fn travel(&self) -> Travel {
        Travel { translation: self.translation.as_dvec3(), yaw: self.yaw.into() }
    }
}

impl Clip {
    /// Its root motion from one time to another, in the character's frame at the first. Outside its length it loops, and
    /// it may run backward. There is none if the clip has no `root_motion` setting.
    pub fn root_motion_between(&self, from_seconds: f64, to_seconds: f64) -> RootMotion {
        RootMotion::new(self.travel_between(from_seconds, to_seconds), self.has_root_motion().into())
    }
}
