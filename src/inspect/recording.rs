//! A recording of a character's inputs: playing it again, and its file.

use std::borrow::Cow;
use std::fmt;
use std::sync::Arc;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde::Deserialize;

use crate::base::error::{Error, Result};
use crate::base::form::StateForm;
use crate::base::origin::{Origin, Source};
use crate::character::{Address, Character, Input, Tape};
use crate::param::ParamDef;
use crate::play::event::{PlayId, RootMotion};
use crate::program::{GraphDef, NodeId};

/// A file is of the second version only if it holds an input that the first had not.
const VERSIONS: [u32; 2] = [1, 2];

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
pub struct Recording(Tape);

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
        self.take_tape().map(Recording)
    }
}

impl Recording {
    /// How many steps it holds.
    pub fn steps(&self) -> usize {
        self.0.inputs.iter().filter(|input| matches!(input, Input::Advance(_))).count()
    }

    /// Plays it from its start.
    pub fn replay(&self) -> Replay<'_> {
        Replay { character: self.0.start.clone(), inputs: &self.0.inputs, steps: 0 }
    }

    /// Its inputs as JSON, with a line for each step. Clips are given by name. Where it did not start on a new character,
    /// and after each live edit, restore, load or change to a job's state, it holds the character's saved state.
    ///
    /// # Errors
    /// If it holds a reload, or state that [cannot be saved](Character::save_state) or needs a [`Catalog`](crate::Catalog).
    /// Also if it plays a clip that differs from the graph's own of the same name, as one from a pack may.
    /// Such a recording can only be replayed in memory.
    pub fn to_json(&self) -> Result<String> {
        for input in &self.0.inputs {
            if let Input::Play { clip: name, loaded: Some(played), .. } = input
                && self.0.start.clips().get(name).is_ok_and(|own| !own.plays_as(played))
            {
                let cause = format!("it plays a clip `{name}` that is not the graph's own of that name");
                return Err(Error::invalid(format!(
                    "the recording cannot be saved: {cause}; give that clip another name"
                )));
            }
        }
        let start = (!self.0.starts_new).then(|| self.state_of(&self.0.start));
        let others = self.0.inputs.iter().map(|input| match input {
            Input::Become(character) => self.state_of(character),
            input => Ok(Cow::Borrowed(input)),
        });
        let inputs = start.into_iter().chain(others).collect::<Result<Vec<_>>>();
        let inputs = inputs.map_err(|error| error.context("the recording cannot be saved"))?;
        let version = VERSIONS[usize::from(inputs.iter().any(|input| !input.is_of_first_version()))];
        let mut text = format!("{{\"version\": {version}, \"inputs\": [");
        for (index, input) in inputs.iter().enumerate() {
            let ends_step = |input: &Input| matches!(input, Input::Advance(_) | Input::Pose);
            let new_line = index == 0 || (ends_step(&inputs[index - 1]) && !matches!(**input, Input::Pose));
            let json = serde_json::to_string(input).map_err(|error| Error::invalid(error.to_string()))?;
            text.extend([if index == 0 { "" } else { "," }, if new_line { "\n" } else { " " }, &json]);
        }
        Ok(text + "\n]}\n")
    }

    /// The input that makes the replay's character into this one.
    fn state_of(&self, character: &Character) -> Result<Cow<'_, Input>> {
        let (def, mut bytes) = (self.0.start.def(), Vec::new());
        if !character.is_from(def) {
            return Err(Error::invalid("it holds a reload, and a file is replayed on one graph"));
        }
        character.save_state(StateForm::Full, &mut bytes)?;
        // A file that could not be replayed is of no use.
        Character::new(def).take_recorded_state(&bytes, false)?;
        let has_reports = !character.events().is_empty() || character.root_motion() != RootMotion::default();
        let text = BASE64_STANDARD.encode(bytes);
        Ok(Cow::Owned(if has_reports { Input::Edited(text) } else { Input::State(text) }))
    }

    /// Reads what [`to_json`](Self::to_json) wrote, to be played on a new character of `def`, which may have changed
    /// since. [`Loader::load_recording`](crate::Loader::load_recording) reads one from a file.
    ///
    /// # Errors
    /// With the line and column, if it is not a recording, or is of a later version.
    pub fn from_json(text: &str, def: &GraphDef) -> Result<Self> {
        let (name, text) = ("the recording".to_owned(), text.trim_start_matches('\u{feff}').to_owned());
        Self::from_source(&Arc::new(Source { name, text }), def)
    }

    pub(crate) fn from_source(source: &Arc<Source>, def: &GraphDef) -> Result<Self> {
        #[derive(Deserialize)]
        struct Head {
            version: u32,
        }
        #[derive(Deserialize)]
        struct Body {
            inputs: Vec<Input>,
        }
        let text = &source.text;
        let located = |error: serde_json::Error| {
            let (line, column) = (error.line(), error.column());
            let cause = error.to_string().replace(&format!(" at line {line} column {column}"), "");
            // The parser's column counts bytes.
            let line_start: usize = text.split_inclusive('\n').take(line.saturating_sub(1)).map(str::len).sum();
            let offset = (0..=line_start + column.saturating_sub(1)).rfind(|&at| text.is_char_boundary(at));
            let origin = Origin { source: source.clone(), offset: offset.unwrap_or(0) };
            origin.locate(Error::invalid(format!("not a recording: {cause}")))
        };
        match serde_json::from_str::<Head>(text).map_err(located)?.version {
            known if VERSIONS.contains(&known) => {}
            other => {
                let error = Error::invalid(format!("it is of version {other}; this reads 1 and 2"));
                return Err(error.located(&source.name, None));
            }
        }
        let inputs = serde_json::from_str::<Body>(text).map_err(located)?.inputs;
        Ok(Self(Tape { start: Character::new(def), starts_new: true, inputs }))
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
