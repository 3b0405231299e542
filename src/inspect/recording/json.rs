//! A recording as a file.

use std::borrow::Cow;
use std::sync::Arc;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde::Deserialize;

use super::Recording;
use crate::base::error::{Error, Result};
use crate::base::form::StateForm;
use crate::base::origin::{Origin, Source};
use crate::character::{Character, Input, Tape};
use crate::play::event::RootMotion;
use crate::program::GraphDef;

/// A file is of the second version only if it holds an input that the first had not.
const VERSIONS: [u32; 2] = [1, 2];

impl Recording {
    /// Its inputs as JSON, with a line for each step. Clips are given by name. Where it did not start on a new character,
    /// and after each live edit, restore, load or change to a job's state, it holds the character's saved state.
    ///
    /// # Errors
    /// If it holds a reload, or state that [cannot be saved](Character::save_state) or needs a [`Catalog`](crate::Catalog).
    /// Also if it plays a clip that differs from the graph's own of the same name, as one from a pack may.
    /// Such a recording can only be replayed in memory.
    pub fn to_json(&self) -> Result<String> {
        for input in &self.tape.inputs {
            if let Input::Play { clip: name, loaded: Some(played), .. } = input
                && self.tape.start.clips().get(name).is_ok_and(|own| !own.plays_as(played))
            {
                let cause = format!("it plays a clip `{name}` that is not the graph's own of that name");
                return Err(Error::invalid(format!(
                    "the recording cannot be saved: {cause}; give that clip another name"
                )));
            }
        }
        let start = (!self.tape.starts_new).then(|| self.state_of(&self.tape.start));
        let others = self.tape.inputs.iter().map(|input| match input {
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
        let (def, mut bytes) = (self.tape.start.def(), Vec::new());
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
        Ok(Self { tape: Tape { start: Character::new(def), starts_new: true, inputs } })
    }
}
