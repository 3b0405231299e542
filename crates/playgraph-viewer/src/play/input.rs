//! What a person can do to a character.

use playgraph::glam::{DVec3, Vec3};
use playgraph::{Character, PlayOptions, Result};

const JUMP_FADE_SECONDS: f64 = 0.15;

#[derive(Clone, Debug, PartialEq)]
pub enum Input {
    Number(String, f32),
    Whole(String, i32),
    Flag(String, bool),
    Point(String, [f32; 3]),
    Fire(String),
    /// Holds a point's parameter to a place in the world.
    Pin(String, DVec3),
    Steer(Stick),
    /// Holds a morph or a curve at a value, or lets it go.
    Channel(String, Option<f32>),
    Play {
        slots: String,
        clip: String,
        looped: bool,
    },
    Stop(String),
    /// Sends a machine to a state, whatever its transitions say.
    Go {
        machine: String,
        state: String,
    },
}

/// What the keys hold. The character is given directions in its own frame, before each step.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Stick {
    /// Parameters, each with a direction in the world.
    pub directions: Vec<(String, Vec3)>,
    /// Radians a second, to the left.
    pub turn: f64,
}

impl Input {
    pub fn give(&self, character: &mut Character) -> Result<()> {
        match self {
            Self::Number(name, value) => character.set(name.as_str(), *value),
            Self::Whole(name, value) => character.set(name.as_str(), *value),
            Self::Flag(name, value) => character.set(name.as_str(), *value),
            Self::Point(name, value) => character.set(name.as_str(), *value),
            Self::Fire(name) => character.fire(name.as_str()),
            // A session does these, since they concern the world.
            Self::Pin(..) | Self::Steer(_) => Ok(()),
            Self::Channel(name, Some(value)) => character.set_channel(character.rig().channel(name)?, *value),
            Self::Channel(name, None) => character.release_channel(character.rig().channel(name)?),
            Self::Play { slots, clip, looped } => {
                let options = if *looped { PlayOptions::new().looping() } else { PlayOptions::new() };
                character.play_with(slots.as_str(), clip.as_str(), options).map(drop)
            }
            Self::Stop(slots) => character.stop(slots.as_str()),
            Self::Go { machine, state } => character.fade_to(machine.as_str(), state, JUMP_FADE_SECONDS),
        }
    }

    /// How the timeline shows it. Numbers change too often to be marked.
    pub fn label(&self) -> Option<String> {
        match self {
            Self::Number(..)
            | Self::Whole(..)
            | Self::Point(..)
            | Self::Pin(..)
            | Self::Steer(_)
            | Self::Channel(..) => None,
            Self::Flag(name, value) => Some(format!("{}{name}", if *value { "" } else { "!" })),
            Self::Fire(name) => Some(name.clone()),
            Self::Play { clip, .. } => Some(format!("play {clip}")),
            Self::Stop(slots) => Some(format!("stop {slots}")),
            Self::Go { state, .. } => Some(format!("go to {state}")),
        }
    }
}
