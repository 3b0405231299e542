//! What `run`, `render` and `explain` give a character: its step, its seed, and inputs before chosen frames.

use std::collections::BTreeMap;

use anyhow::{Context, Result, anyhow};
use clap::ArgMatches;
use clap::parser::ValueSource;
use playgraph::{Character, ParamDef};

use crate::output::complain;

#[derive(clap::Args)]
pub struct Inputs {
    /// Seconds in a step; 1/60 if left out
    #[arg(long, allow_negative_numbers = true)]
    dt: Option<f64>,
    /// The seed of every character
    #[arg(long, default_value_t = 0)]
    seed: u64,
    /// Set a parameter before frame F, counted from 0: `3:speed=1.5`, `0:target=0,1,0`, `9:grounded=false`
    #[arg(long, value_name = "F:NAME=VALUE", value_parser = assignment)]
    set: Vec<(u64, String, String)>,
    /// Fire a trigger
    #[arg(long, value_name = "F:NAME", value_parser = mention)]
    fire: Vec<(u64, String)>,
    /// Play a clip in slots
    #[arg(long, value_name = "F:SLOTS=CLIP", value_parser = assignment)]
    play: Vec<(u64, String, String)>,
    /// Stop what is playing in slots
    #[arg(long, value_name = "F:SLOTS", value_parser = mention)]
    stop: Vec<(u64, String)>,
}

fn mention(text: &str) -> Result<(u64, String), &'static str> {
    let parsed =
        text.split_once(':').and_then(|(frame, name)| Some((frame.trim().parse().ok()?, name.trim().to_owned())));
    parsed.ok_or("it must start with a frame's number and `:`")
}

fn assignment(text: &str) -> Result<(u64, String, String), &'static str> {
    let (frame, rest) = mention(text)?;
    let (name, value) = rest.split_once('=').ok_or("it needs `=` and a value after the name")?;
    Ok((frame, name.trim().to_owned(), value.trim().to_owned()))
}

#[derive(Clone, Copy)]
pub enum Input<'a> {
    Set(&'a str, &'a str),
    Fire(&'a str),
    Stop(&'a str),
    Play(&'a str, &'a str),
}

impl Inputs {
    pub fn dt(&self) -> f64 {
        self.dt.unwrap_or(1.0 / 60.0)
    }

    /// Seeds `character`, and returns the inputs by frame, in the order that they were `written`. Each is tried on a
    /// copy of it, so that a mistake shows before any output.
    pub fn begin(&self, written: &ArgMatches, character: &mut Character) -> Result<BTreeMap<u64, Vec<Input<'_>>>> {
        // A character that has been loaded keeps its own, unless another is asked for.
        if written.value_source("seed") != Some(ValueSource::DefaultValue) {
            character.set_seed(self.seed);
        }
        let all = (self.set.iter().map(|(frame, name, value)| (frame, Input::Set(name, value))))
            .chain(self.fire.iter().map(|(frame, name)| (frame, Input::Fire(name))))
            .chain(self.stop.iter().map(|(frame, slots)| (frame, Input::Stop(slots))))
            .chain(self.play.iter().map(|(frame, slots, clip)| (frame, Input::Play(slots, clip))));
        let places = ["set", "fire", "stop", "play"].into_iter().filter_map(|option| written.indices_of(option));
        let all: BTreeMap<usize, _> = places.flatten().zip(all).collect();
        let (mut trial, mut by_frame) = (character.clone(), BTreeMap::<_, Vec<_>>::new());
        for (&frame, input) in all.into_values() {
            input.give(&mut trial).with_context(|| format!("the input before frame {frame}"))?;
            by_frame.entry(frame).or_default().push(input);
        }
        Ok(by_frame)
    }
}

pub fn warn_of_late(inputs: &BTreeMap<u64, Vec<Input<'_>>>, frames: u64) {
    if let Some((frame, _)) = inputs.range(frames..).next() {
        complain("warning", format_args!("the run ends before the input at frame {frame}; raise `--frames`"));
    }
}

impl Input<'_> {
    pub fn give(self, character: &mut Character) -> Result<()> {
        match self {
            Self::Set(name, text) => set(character, name, text)?,
            Self::Fire(name) => character.fire(name)?,
            Self::Stop(slots) => character.stop(slots)?,
            Self::Play(slots, clip) => drop(character.play(slots, clip)?),
        }
        Ok(())
    }
}

fn set(character: &mut Character, name: &str, text: &str) -> Result<()> {
    let wrong = |wanted: &str| anyhow!("parameter `{name}` takes {wanted}, not `{text}`");
    let def = character.params().find(|(known, _)| *known == name).map(|(_, def)| def);
    Ok(match def {
        Some(ParamDef::Bool(_)) => character.set(name, text.parse::<bool>().map_err(|_| wrong("`true` or `false`"))?),
        Some(ParamDef::Int(_)) => character.set(name, text.parse::<i32>().map_err(|_| wrong("a whole number"))?),
        Some(ParamDef::Vec3(..)) => {
            let numbers: Option<Vec<f32>> = text.split(',').map(|number| number.trim().parse().ok()).collect();
            character.set(
                name,
                numbers.and_then(|numbers| <[f32; 3]>::try_from(numbers).ok()).ok_or_else(|| wrong("`x,y,z`"))?,
            )
        }
        Some(ParamDef::Trigger | ParamDef::Buffered(_)) => return Err(wrong("`--fire`")),
        Some(_) => character.set(name, text.parse::<f32>().map_err(|_| wrong("a number"))?),
        None => character.set(name, 0.0),
    }?)
}
