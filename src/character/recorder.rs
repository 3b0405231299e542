//! Noting what the host does to a character.

use std::num::NonZeroU64;

use serde::{Deserialize, Serialize};

use super::Character;
use crate::base::error::{Error, Result};
use crate::clip::Clip;
use crate::node::{NodeIndex, PlayEdit};
use crate::play::fade::Fade;
use crate::play::play_options::PlayOptions;

/// One call. The names here are those of a recording's file.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub(crate) enum Input {
    Advance(f64),
    Pose,
    Seed(u64),
    /// One number, or a vector's three.
    Set(String, Vec<f64>),
    SetUndamped(String, f32),
    Fire(String),
    Play {
        slots: Address,
        clip: String,
        options: PlayOptions,
        /// The very clip, which the graph may not know by name.
        #[serde(skip)]
        loaded: Option<Clip>,
    },
    Stop(Address, Option<Fade>),
    FadeTo(Address, String, Fade),
    SetPaused(Address, bool),
    Seek(Address, f64),
    Restart(Address, f32),
    SetSpeed(Address, f64),
    SetWeight(Address, f64),
    SetUndampedVec3(String, [f32; 3]),
    /// The play is given by its number, counted from 1.
    EditPlay(NonZeroU64, PlayEdit<String>),
    SetChannel(String, Option<f32>),
    /// Saved state to load, in Base64. A file holds this or the next in place of a `Become`.
    State(String),
    /// As `State`, after a change that left the last step's events and root motion, as a live edit does.
    Edited(String),
    /// The character after something that has no entry here, such as a live edit.
    #[serde(skip)]
    Become(Box<Character>),
}

impl Input {
    /// Whether the first version of a recording's file can hold it.
    pub fn is_of_first_version(&self) -> bool {
        use Input::*;
        !matches!(self, SetUndampedVec3(..) | EditPlay(..) | SetChannel(..) | State(_) | Edited(_))
    }
}

/// A node's name or, if it has none, the indices of the inputs that lead to it from the root.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(untagged)]
pub(crate) enum Address {
    Name(String),
    Path(Vec<usize>),
}

/// A character as it was, and all that has been done to it since.
#[derive(Clone, Debug)]
pub(crate) struct Tape {
    pub start: Character,
    /// Whether `start` is as its definition made it.
    pub starts_new: bool,
    pub inputs: Vec<Input>,
}

#[derive(Debug, Default)]
pub(super) struct Recorder {
    /// Something has been done to the character, other than giving it a seed.
    touched: bool,
    /// That includes something since the last input that has no [`Input`].
    changed: bool,
    recording: Option<Box<Tape>>,
}

/// A character's clone is not being recorded.
impl Clone for Recorder {
    fn clone(&self) -> Self {
        Self { touched: self.touched, ..Self::default() }
    }
}

impl Recorder {
    #[inline]
    pub fn note_change(&mut self) {
        (self.touched, self.changed) = (true, true);
    }
}

impl Character {
    pub(crate) fn start_tape(&mut self) {
        let tape = Tape {
            start: self.for_replay(),
            starts_new: !self.recorder.touched,
            inputs: vec![Input::Seed(self.seed())],
        };
        (self.recorder.changed, self.recorder.recording) = (false, Some(Box::new(tape)));
    }

    pub(crate) fn take_tape(&mut self) -> Option<Tape> {
        self.recorder.recording.take().map(|tape| *tape)
    }

    /// Loads state from a recording's file. If anything had no place, the rest is loaded and the error lists it.
    pub(crate) fn take_recorded_state(&mut self, bytes: &[u8], keeps_reports: bool) -> Result<()> {
        let reports = keeps_reports.then(|| (self.events().to_vec(), self.root_motion));
        let report = self.load_state(bytes)?;
        if let Some((events, root_motion)) = reports {
            (self.reported, self.root_motion) = (events.len() as u32, root_motion);
            self.logic.instance.events.splice(..0, events);
        }
        Error::gather(report.losses().iter().map(|loss| Error::invalid(loss.to_string())))
    }

    fn for_replay(&self) -> Self {
        Self { shown: Default::default(), ..self.clone() }
    }

    /// Notes a call that is about to take effect. None stands for one that has no [`Input`].
    #[inline]
    pub(super) fn note(&mut self, input: impl FnOnce(&Self) -> Option<Input>) {
        self.recorder.touched = true;
        if self.recorder.recording.is_some() {
            self.note_on_tape(input);
        }
    }

    #[cold]
    fn note_on_tape(&mut self, input: impl FnOnce(&Self) -> Option<Input>) {
        self.record(input(self));
    }

    #[cold]
    pub(super) fn record(&mut self, input: Option<Input>) {
        let Some(mut recording) = self.recorder.recording.take() else { return };
        let changed = std::mem::replace(&mut self.recorder.changed, input.is_none()) && input.is_some();
        let before = changed.then(|| Input::Become(Box::new(self.for_replay())));
        recording.inputs.extend(before.into_iter().chain(input));
        self.recorder.recording = Some(recording);
    }

    /// None for a node with no name that is not connected.
    pub(super) fn address(&self, node: NodeIndex) -> Option<Address> {
        let name = self.tables()[node].name.as_deref().map(|name| Address::Name(name.to_owned()));
        name.or_else(|| self.tables().path(node).map(Address::Path))
    }
}
