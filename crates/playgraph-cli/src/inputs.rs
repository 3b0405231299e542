//! What `run`, `render` and `explain` give a character: its step, its seed, and inputs before chosen frames.

use std::collections::BTreeMap;

use anyhow::{Context, Result, anyhow};
use clap::ArgMatches;
use clap::parser::ValueSource;
use playgraph::glam::{DQuat, DVec3};
use playgraph::{Character, ParamDef};

use crate::output::complain;

#[derive(clap::Args)]
pub struct Inputs {
    /// Seconds in a step, as a decimal or a fraction; 1/60 if left out
    #[arg(long, allow_negative_numbers = true, value_parser = crate::seconds::parse)]
    dt: Option<f64>,
    /// The seed of every character
    #[arg(long, default_value_t = 0)]
    seed: u64,
    /// Set a parameter before frame F, counted from 0: `3:speed=1.5`, `0:target=0,1,0`, `9:grounded=false`
    #[arg(long, value_name = "F:NAME=VALUE", value_parser = assignment)]
    set: Vec<(u64, String, String)>,
    /// From frame F on, hold a vector at this point of the frame where the run began: `0:goal=1,0,3`
    #[arg(long, value_name = "F:NAME=X,Y,Z", value_parser = assignment)]
    point: Vec<(u64, String, String)>,
    /// From frame F on, hold a vector at this direction of the frame where the run began
    #[arg(long, value_name = "F:NAME=X,Y,Z", value_parser = assignment)]
    direction: Vec<(u64, String, String)>,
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
enum Input<'a> {
    Set(&'a str, &'a str),
    Point(&'a str, &'a str),
    Direction(&'a str, &'a str),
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
    pub fn begin(&self, written: &ArgMatches, character: &mut Character) -> Result<Feeder<'_>> {
        // A character that has been loaded keeps its own, unless another is asked for.
        if written.value_source("seed") != Some(ValueSource::DefaultValue) {
            character.set_seed(self.seed);
        }
        let all = (self.set.iter().map(|(frame, name, value)| (frame, Input::Set(name, value))))
            .chain(self.point.iter().map(|(frame, name, value)| (frame, Input::Point(name, value))))
            .chain(self.direction.iter().map(|(frame, name, value)| (frame, Input::Direction(name, value))))
            .chain(self.fire.iter().map(|(frame, name)| (frame, Input::Fire(name))))
            .chain(self.stop.iter().map(|(frame, slots)| (frame, Input::Stop(slots))))
            .chain(self.play.iter().map(|(frame, slots, clip)| (frame, Input::Play(slots, clip))));
        let places = ["set", "point", "direction", "fire", "stop", "play"]
            .into_iter()
            .filter_map(|option| written.indices_of(option));
        let all: BTreeMap<usize, _> = places.flatten().zip(all).collect();
        let (mut trial, mut by_frame) = (character.clone(), BTreeMap::<_, Vec<_>>::new());
        for (&frame, input) in all.into_values() {
            input.give(&mut trial).with_context(|| format!("the input before frame {frame}"))?;
            by_frame.entry(frame).or_default().push(input);
        }
        Ok(Feeder { by_frame, held: BTreeMap::new(), position: DVec3::ZERO, yaw: 0.0 })
    }
}

/// Gives characters their inputs, frame by frame.
pub struct Feeder<'a> {
    by_frame: BTreeMap<u64, Vec<Input<'a>>>,
    /// The vectors that are held still, each with whether it is a point.
    held: BTreeMap<&'a str, (DVec3, bool)>,
    /// Where root motion has taken the first character.
    position: DVec3,
    yaw: f64,
}

impl Feeder<'_> {
    pub fn warn_of_late(&self, frames: u64) {
        if let Some((frame, _)) = self.by_frame.range(frames..).next() {
            complain("warning", format_args!("the run ends before the input at frame {frame}; raise `--frames`"));
        }
    }

    /// Gives the inputs of `frame`. Call it before each frame's step, in turn.
    pub fn feed(&mut self, frame: u64, characters: &mut [Character]) -> Result<()> {
        characters[0].root_motion().apply_f64(&mut self.position, &mut self.yaw);
        for &input in self.by_frame.get(&frame).into_iter().flatten() {
            match input {
                Input::Point(name, text) => _ = self.held.insert(name, (vector(name, text)?, true)),
                Input::Direction(name, text) => _ = self.held.insert(name, (vector(name, text)?, false)),
                Input::Set(name, _) => _ = self.held.remove(name),
                _ => {}
            }
            characters.iter_mut().try_for_each(|character| input.give(character))?;
        }
        for (&name, &(vector, is_point)) in &self.held {
            let own = DQuat::from_rotation_y(-self.yaw) * if is_point { vector - self.position } else { vector };
            characters.iter_mut().try_for_each(|character| character.set(name, own.as_vec3()))?;
        }
        Ok(())
    }
}

impl Input<'_> {
    fn give(self, character: &mut Character) -> Result<()> {
        match self {
            Self::Set(name, text) => set(character, name, text)?,
            Self::Point(name, text) | Self::Direction(name, text) => {
                character.set(name, vector(name, text)?.as_vec3())?
            }
            Self::Fire(name) => character.fire(name)?,
            Self::Stop(slots) => character.stop(slots)?,
            Self::Play(slots, clip) => drop(character.play(slots, clip)?),
        }
        Ok(())
    }
}

fn vector(name: &str, text: &str) -> Result<DVec3> {
    let numbers: Option<Vec<f32>> = text.split(',').map(|number| number.trim().parse().ok()).collect();
    let numbers = numbers.and_then(|numbers| <[f32; 3]>::try_from(numbers).ok());
    numbers
        .map(|numbers| numbers.map(f64::from).into())
        .ok_or_else(|| anyhow!("parameter `{name}` takes `x,y,z`, not `{text}`"))
}

fn set(character: &mut Character, name: &str, text: &str) -> Result<()> {
    let wrong = |wanted: &str| anyhow!("parameter `{name}` takes {wanted}, not `{text}`");
    let def = character.params().find(|(known, _)| *known == name).map(|(_, def)| def);
    Ok(match def {
        Some(ParamDef::Bool(_)) => character.set(name, text.parse::<bool>().map_err(|_| wrong("`true` or `false`"))?),
        Some(ParamDef::Int(_)) => character.set(name, text.parse::<i32>().map_err(|_| wrong("a whole number"))?),
        Some(ParamDef::Vec3(..) | ParamDef::DampedVec3(..)) => character.set(name, vector(name, text)?.as_vec3()),
        Some(ParamDef::Trigger | ParamDef::Buffered(_)) => return Err(wrong("`--fire`")),
        Some(_) => character.set(name, text.parse::<f32>().map_err(|_| wrong("a number"))?),
        // The library words the error, with the nearest name.
        None => character.set(name, 0.0),
    }?)
}
