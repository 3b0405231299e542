//! A recording of a character's inputs: playing it again, and its file.

#[cfg(not(bundles_only))]
mod json;

use std::fmt;

use base64::prelude::{BASE64_STANDARD, Engine};

use crate::base::error::{Error, Result};
use crate::character::{Address, Character, Input, Tape};
use crate::param::ParamDef;
use crate::play::event::PlayId;
use crate::program::NodeId;

/// All that was done to a character between [`start_recording`](Character::start_recording) and
/// [`stop_recording`](Character::stop_recording).
///
/// ```
/// # use playgraph::{Character, GraphDef, Recording};
/// let def = GraphDef::load("graphs/hero.ron")?;
/// let mut hero = Character::new(&def);
/// hero.start_recording();
/// hero.fire("roll")?;
/// hero.step(0.4)?;
/// let saved = hero.stop_recording().unwrap().to_json()?;
///
/// let recording = Recording::from_json(&saved, &def)?;
/// let mut replay = recording.replay();
/// while replay.step()? {}
/// assert_eq!(replay.character().pose_hash(), hero.pose_hash());
/// # Ok::<(), playgraph::Error>(())
/// ```
#[derive(Clone)]
pub struct Recording {
    tape: Tape,
}

/// A [`Recording`] being played. Every step that posed the character poses all its joints, with no interpolation.
#[derive(Clone, Debug)]
pub struct Replay<'a> {
    character: Character,
    inputs: &'a [Input],
    steps: usize,
}

impl Character {
    /// Starts to note everything that is done to it, afresh, so that it can be [replayed](Recording::replay) with the
    /// same bits. It can start at any moment. Memory grows with every step.
    pub fn start_recording(&mut self) {
        self.start_tape();
    }

    /// Stops, and returns what was noted, if anything was being.
    pub fn stop_recording(&mut self) -> Option<Recording> {
        self.take_tape().map(|tape| Recording { tape })
    }
}

impl Recording {
    /// How many steps it holds.
    pub fn steps(&self) -> usize {
        self.tape.inputs.iter().filter(|input| matches!(input, Input::Advance(_))).count()
    }

    /// Plays it from its start.
    pub fn replay(&self) -> Replay<'_> {
        Replay { character: self.tape.start.clone(), inputs: &self.tape.inputs, steps: 0 }
    }
}

impl fmt::Debug for Recording {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Recording").field("steps", &self.steps()).finish_non_exhaustive()
    }
}

impl Replay<'_> {
    /// The character, as the inputs so far have left it.
    pub fn character(&self) -> &Character {
        &self.character
    }

    /// Gives the character the inputs that come before its next step, so that it can be asked for a
    /// [report](Character::report) with them.
    ///
    /// # Errors
    /// If the graph lacks what an input names. The next call goes on after that input.
    pub fn give_inputs(&mut self) -> Result<()> {
        self.give_while(|input| !matches!(input, Input::Advance(_)))
    }

    /// Takes the next step, with the inputs before it. Says whether there was one.
    ///
    /// # Errors
    /// As for [`give_inputs`](Self::give_inputs), or if a job panicked.
    pub fn step(&mut self) -> Result<bool> {
        self.give_inputs()?;
        let mut first = true;
        self.give_while(|_| std::mem::take(&mut first))?;
        if first {
            return Ok(false);
        }
        // A game may set a job's parameters between advancing and posing.
        let step = self.inputs.iter().take_while(|input| !matches!(input, Input::Advance(_)));
        let mut left =
            step.enumerate().filter(|(_, input)| matches!(input, Input::Pose)).last().map_or(0, |last| last.0 + 1);
        self.give_while(|_| left.checked_sub(1).inspect(|&fewer| left = fewer).is_some())?;
        self.steps += 1;
        Ok(true)
    }

    fn give_while(&mut self, mut wanted: impl FnMut(&Input) -> bool) -> Result<()> {
        while let Some((input, rest)) = self.inputs.split_first().filter(|(input, _)| wanted(input)) {
            self.inputs = rest;
            give(input, &mut self.character).map_err(|error| error.context(format_args!("step {}", self.steps)))?;
        }
        Ok(())
    }
}

fn give(input: &Input, character: &mut Character) -> Result<()> {
    match input {
        Input::Advance(dt) => character.advance(*dt),
        Input::Pose => character.pose(),
        Input::Seed(seed) => {
            character.set_seed(*seed);
            Ok(())
        }
        Input::Set(name, numbers) => {
            match (character.tables().params.find(name).map(|entry| entry.def), &numbers[..]) {
                (Some(ParamDef::Bool(_)), &[flag]) => character.set(name, flag != 0.0),
                (Some(ParamDef::Int(_)), &[number]) => character.set(name, number as i32),
                (_, &[number]) => character.set(name, number as f32),
                (_, &[x, y, z]) => character.set(name, [x, y, z].map(|number| number as f32)),
                _ => Err(Error::invalid(format!("parameter `{name}` needs one number, or three"))),
            }
        }
        Input::SetUndamped(name, value) => character.set_undamped(name, *value),
        Input::SetUndampedVec3(name, value) => character.set_undamped_vec3(name, (*value).into()),
        Input::EditPlay(play, edit) => character.edit_play(PlayId(*play), edit.with(|name| Ok(name.as_str()))?),
        Input::SetChannel(name, value) => character.hold_channel(character.rig().channel(name)?, *value),
        Input::Fire(name) => character.fire(name),
        Input::Play { slots, clip, options, loaded } => {
            let clip = loaded.as_ref().map_or_else(|| character.clips().get(clip), Ok)?.clone();
            character.play_with(find(character, slots)?, &clip, *options).map(drop)
        }
        Input::Stop(slots, None) => character.stop(find(character, slots)?),
        Input::Stop(slots, Some(fade)) => character.stop_with(find(character, slots)?, *fade),
        Input::FadeTo(machine, state, fade) => character.fade_to(find(character, machine)?, state, *fade),
        Input::SetPaused(node, paused) => character.set_paused(find(character, node)?, *paused),
        Input::Seek(node, seconds) => character.seek(find(character, node)?, *seconds),
        Input::Restart(node, phase) => character.restart(find(character, node)?, *phase),
        Input::SetSpeed(node, speed) => character.set_speed(find(character, node)?, *speed),
        Input::SetWeight(node, weight) => character.set_weight(find(character, node)?, *weight),
        Input::State(text) | Input::Edited(text) => {
            let bytes = BASE64_STANDARD.decode(text).map_err(|error| Error::invalid(format!("its state: {error}")))?;
            character.take_recorded_state(&bytes, matches!(input, Input::Edited(_)))
        }
        Input::Become(other) => {
            character.clone_from(other);
            Ok(())
        }
    }
}

fn find(character: &Character, address: &Address) -> Result<NodeId> {
    match address {
        Address::Name(name) => character.node(name),
        Address::Path(path) => {
            let tables = character.tables();
            let node = path.iter().try_fold(tables.root, |node, &place| tables[node].inputs.get(place).copied());
            node.map(|node| NodeId::of(tables, node)).ok_or_else(|| Error::handle(format!("no node at {path:?}")))
        }
    }
}
