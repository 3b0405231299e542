//! A crowd that is played as a game would play it.

use std::sync::Arc;
use std::time::Duration;

use playgraph::glam::Vec3;
use playgraph::*;

use crate::lab::{DT, timed};

/// Long enough for the crowd to spread over its states, and for the pools to grow.
const WARM_UP_FRAMES: usize = 240;
/// A character does something new about every two seconds.
const FRAMES_AN_ACTION: u32 = 125;

#[derive(Clone)]
enum Action {
    /// Sets a flag, which comes out true this often.
    Toss(Param<bool>, f32),
    Fire(Param<Trigger>),
    Play(NodeId, Clip),
}

/// Whichever of the known inputs a graph declares.
struct Controls {
    speed: Option<Param<f32>>,
    pitch: Option<Param<f32>>,
    /// Where it looks, and the ground under each foot.
    points: [Option<Param<Vec3>>; 3],
    actions: Vec<Action>,
}

impl Controls {
    fn of(def: &GraphDef) -> Self {
        let tosses = [("crouching", 0.25), ("aiming", 0.5)]
            .map(|(name, chance)| def.param(name).ok().map(|flag| Action::Toss(flag, chance)));
        let fires = ["jump", "roll", "attack", "attack", "hit"].map(|name| def.param(name).ok().map(Action::Fire));
        let gesture = ["wave", "Interact"].into_iter().find_map(|name| def.clips().get(name).ok());
        let play = def.node("gesture").ok().zip(gesture).map(|(slots, clip)| Action::Play(slots, clip.clone()));
        Self {
            speed: def.param("speed").ok(),
            pitch: def.param("aim_pitch").or_else(|_| def.param("pitch")).ok(),
            points: ["gaze", "left", "right"].map(|name| def.param(name).ok()),
            actions: tosses.into_iter().chain(fires).chain([play]).flatten().collect(),
        }
    }

    /// Sets the inputs that change on every frame, to their values at the character's own time.
    fn steer(&self, character: &mut Character, seconds: f32) -> Result<()> {
        if let Some(speed) = self.speed {
            character.set(speed, 3.0 + 3.0 * zigzag(seconds, 7.0))?;
        }
        if let Some(pitch) = self.pitch {
            character.set(pitch, 50.0 * zigzag(seconds, 3.0))?;
        }
        if let [Some(gaze), Some(left), Some(right)] = self.points {
            let slope = Vec3::new(0.1, 0.1 * zigzag(seconds, 1.0), 0.0);
            character.set(gaze, Vec3::new(2.0 * zigzag(seconds, 5.0), 1.6, 3.0))?;
            character.set(left, slope)?;
            character.set(right, -slope)?;
        }
        Ok(())
    }

    fn act(&self, character: &mut Character, dice: &mut fastrand::Rng) -> Result<()> {
        match dice.choice(&self.actions) {
            Some(&Action::Toss(flag, chance)) => character.set(flag, dice.f32() < chance),
            Some(&Action::Fire(trigger)) => character.fire(trigger),
            Some(Action::Play(slots, clip)) => character.play(*slots, clip).map(drop),
            None => Ok(()),
        }
    }
}

/// Goes from 1 to -1 and back in each period. A sine would be a good part of the time that is being measured.
fn zigzag(seconds: f32, period_seconds: f32) -> f32 {
    let periods = seconds * period_seconds.recip();
    (4.0 * (periods - periods as u32 as f32) - 2.0).abs() - 1.0
}

pub struct LiveCrowd {
    scheduler: Scheduler,
    graph: GraphId,
    controls: Controls,
    dice: fastrand::Rng,
    frame: u32,
}

impl LiveCrowd {
    /// A crowd that has already been played for a while.
    pub fn new(def: &GraphDef, count: usize, output: &Output, threads: usize) -> Self {
        let pool = Arc::new(rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap());
        let mut scheduler = Scheduler::new().with_pool(pool);
        let graph = scheduler.add(Graph::new());
        for _ in 0..count {
            let id = scheduler[graph].spawn(def);
            let character = &mut scheduler[graph][id];
            character.restart(character.root(), character.seed_fraction()).unwrap();
            character.set_output(output).unwrap();
        }
        let mut crowd =
            Self { scheduler, graph, controls: Controls::of(def), dice: fastrand::Rng::with_seed(1), frame: 0 };
        (0..WARM_UP_FRAMES).for_each(|_| _ = crowd.play_frame());
        crowd
    }

    pub fn characters(&self) -> &[Character] {
        self.scheduler[self.graph].characters()
    }

    /// Sets every character's inputs and steps them all. Returns how long the step alone took.
    pub fn play_frame(&mut self) -> Duration {
        let seconds = self.frame as f32 * DT as f32;
        for (index, character) in self.scheduler[self.graph].characters_mut().iter_mut().enumerate() {
            self.controls.steer(character, seconds + 0.41 * (index % 1024) as f32).unwrap();
            if self.dice.u32(..FRAMES_AN_ACTION) == 0 {
                self.controls.act(character, &mut self.dice).unwrap();
            }
        }
        self.frame += 1;
        timed(|| self.scheduler.update(DT).unwrap())
    }
}
