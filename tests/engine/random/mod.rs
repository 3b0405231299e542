//! Seeded random graphs on the mannequin, with every kind of node, and random play with every kind of call.
//!
//! A [`Game`] decides each frame from its seed and the character's logic alone. So two characters that are given the
//! same frames get the same calls, and a test can vary one thing between them.

mod calls;
mod graphs;
mod jobs;

use std::ops::Range;

use fastrand::Rng;
use playgraph::*;

pub use calls::Call;
pub use graphs::{Recipe, TOP, rig};
pub use jobs::JOB_TYPES;

/// Three versions of one random graph, and what a host does to a character of it.
pub struct Game {
    pub seed: u64,
    pub recipe: Recipe,
    /// A character starts with the first. The others differ from it in a few subtrees, and are for reloads.
    pub defs: [GraphDef; 3],
    /// The calls that frames choose from.
    pub calls: Vec<Call>,
}

impl Game {
    pub fn new(seed: u64, recipe: Recipe) -> Self {
        Self { seed, recipe, defs: [0, 1, 2].map(|version| recipe.graph(seed, version)), calls: Call::ALL.to_vec() }
    }

    /// A game with every kind of node and call for each of these seeds.
    pub fn all(seeds: Range<u64>) -> impl Iterator<Item = Self> {
        Self::all_of(Recipe::EVERYTHING, seeds)
    }

    /// Setting `PLAYGRAPH_SEED` adds that to every seed, to try other games.
    pub fn all_of(recipe: Recipe, seeds: Range<u64>) -> impl Iterator<Item = Self> {
        let first: u64 = std::env::var("PLAYGRAPH_SEED").map_or(0, |text| text.parse().expect("a whole number"));
        seeds.map(move |seed| Self::new(first + seed, recipe))
    }

    pub fn spawn(&self) -> Character {
        Character::with_seed(&self.defs[0], self.seed)
    }

    /// The version of the graph that a character is of.
    pub fn def_of(&self, character: &Character) -> &GraphDef {
        self.defs.iter().find(|def| character.is_from(def)).unwrap()
    }

    pub fn catalog(&self) -> Catalog {
        self.defs
            .iter()
            .zip(0..)
            .fold(Catalog::new(), |catalog, (def, version)| catalog.graph(format!("v{version}"), def))
    }

    /// None if a user's job has been added to the character as a closure, which is all that may keep it from being saved.
    pub fn save(&self, character: &Character, form: StateForm) -> Option<Vec<u8>> {
        let mut bytes = Vec::new();
        match character.save_state(form, &mut bytes) {
            Ok(()) => Some(bytes),
            Err(error) if error.to_string().contains("closure") => None,
            Err(error) => panic!("game {}: {error}", self.seed),
        }
    }

    /// Each `purpose` has its own numbers, so that drawing more for one changes no other.
    pub fn dice(&self, frame: u64, purpose: u8) -> Rng {
        Rng::with_seed(self.seed << 40 ^ frame << 8 ^ u64::from(purpose))
    }

    /// Mostly a frame's time, and now and then none or a long hitch.
    pub fn dt(&self, frame: u64) -> f64 {
        let mut dice = self.dice(frame, 0);
        match dice.u32(..20) {
            0 => 0.0,
            1 => dice.f64(),
            2..10 => 1.0 / 60.0,
            _ => dice.f64() * 0.06,
        }
    }

    /// Makes the calls that come before a frame's step, and returns those that were accepted.
    ///
    /// Play comes in spells: idle, steered by parameters alone, and busy. The first two are where a step skips work.
    pub fn before_advance(&self, character: &mut Character, frame: u64) -> Vec<Call> {
        let (mut dice, spell) = (self.dice(frame, 1), self.dice(frame / 12, 2).u32(..4));
        if spell >= 1 {
            let wave = (frame as f32 * 0.13 + self.seed as f32).sin();
            character.set(pick(&mut self.dice(frame / 12, 3), &["v", "w"]), 0.7 + wave).unwrap();
            character.set("at", [0.4 * wave, 1.2, 0.3]).unwrap();
        }
        let count = if spell >= 2 { dice.usize(..4) } else { 0 };
        self.make_calls(character, count, &mut dice)
    }

    /// Makes the calls that come between a frame's `advance` and its `pose`, and returns those that were accepted.
    pub fn before_pose(&self, character: &mut Character, frame: u64) -> Vec<Call> {
        let (mut dice, is_busy) = (self.dice(frame, 4), self.dice(frame / 12, 2).u32(..4) == 3);
        let count = if is_busy { dice.usize(..3) } else { 0 };
        self.make_calls(character, count, &mut dice)
    }

    pub fn make_calls(&self, character: &mut Character, count: usize, dice: &mut Rng) -> Vec<Call> {
        let make = |_| {
            let call = pick(dice, &self.calls);
            call.make(self, character, dice).map(|()| call)
        };
        (0..count).filter_map(make).collect()
    }

    /// A frame's calls and its `advance`: all but the pose.
    pub fn advance(&self, character: &mut Character, frame: u64) {
        self.before_advance(character, frame);
        character.advance(self.dt(frame)).unwrap();
        self.before_pose(character, frame);
    }

    /// A whole frame.
    pub fn play(&self, character: &mut Character, frame: u64) -> Outcome {
        self.advance(character, frame);
        character.pose().unwrap();
        Outcome::of(character)
    }
}

pub fn pick<T: Clone>(dice: &mut Rng, choices: &[T]) -> T {
    choices[dice.usize(..choices.len())].clone()
}

/// Some of the mannequin's joints, at least one, so that partial outputs leave out different blocks of a pose.
pub fn some_joints(dice: &mut Rng) -> Vec<Joint> {
    let all: Vec<_> = rig().joints().collect();
    (0..dice.usize(1..4)).map(|_| pick(dice, &all)).collect()
}

/// What a frame means to the game. No level of detail may change it.
#[derive(Clone, Debug, PartialEq)]
pub struct Gameplay {
    pub events: Vec<String>,
    pub root_motion: RootMotion,
    pub checksum: u64,
}

impl Gameplay {
    pub fn of(character: &Character) -> Self {
        let describe = |event: &Event| {
            let details = (event.node_name(), event.play(), event.seconds(), event.weight(), event.is_outgoing());
            format!("{event} {details:?}")
        };
        let events = character.events().iter().map(describe).collect();
        Self { events, root_motion: character.root_motion(), checksum: character.checksum() }
    }
}

/// All that a host can see of a frame.
#[derive(Clone, Debug, PartialEq)]
pub struct Outcome {
    pub gameplay: Gameplay,
    pub pose_hash: u64,
}

impl Outcome {
    /// Debug builds fill scratch poses with NaN, so this also checks that none of that has reached the output.
    #[track_caller]
    pub fn of(character: &Character) -> Self {
        let RootMotion { translation, yaw, weight, .. } = character.root_motion();
        let matrices = character.joint_matrices().iter().flat_map(JointMatrix::to_cols_array);
        let mut numbers = matrices.chain(character.floats().iter().copied()).chain(translation.to_array());
        assert!(numbers.all(f32::is_finite) && (yaw + weight).is_finite(), "not finite:\n{}", character.report());
        Self { gameplay: Gameplay::of(character), pose_hash: character.pose_hash() }
    }
}
