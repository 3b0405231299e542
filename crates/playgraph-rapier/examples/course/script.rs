//! What the player does on the course.

use std::f32::consts::PI;

use playgraph::glam::{Vec3, vec3};
use playgraph::{Character, Error, EventKind, GraphDef, RagdollDef, Result};
use playgraph_rapier::Placement;

use crate::hero::{DT, Hero};
use crate::level::{self, BOX, MARK, STAIRS_LENGTH, TREAD};
use crate::measure::Frame;

const WALKING_SPEED: f32 = 1.5;
const STEP_LENGTH: f32 = 0.75;
const ACCELERATION: f32 = 1.35;
/// How far ahead of the root the lunge has the fist when it hits.
const FIST: f32 = 0.865;
const SECONDS_TO_HIT: f32 = 0.6;
const MOST_FRAMES: usize = 3600;

/// A run so far.
pub struct Run {
    pub hero: Hero,
    pub frames: Vec<Frame>,
    /// Each warp's window, and how far from its target the character was as that closed.
    pub misses: Vec<(&'static str, f32)>,
    stairs_start: f32,
    /// The speed and the distance of a start.
    speed: f32,
    travelled: f32,
    /// When the lunge is to hit.
    hit_time: f32,
}

/// Each warp's window, its parameter, and its target in the world.
fn targets(seconds: f32) -> [(&'static str, &'static str, Vec3); 5] {
    let middle = BOX.min.midpoint(BOX.max);
    [
        ("brake", "mark", MARK),
        ("run_up", "take_off", vec3(middle.x, 0.0, BOX.min.z - 0.4)),
        ("rise", "apex", middle.with_y(BOX.max.y)),
        ("drop", "landing", vec3(middle.x, 0.0, BOX.max.z + 0.5)),
        ("close_in", "reach", level::target(seconds).with_y(0.0) - FIST * Vec3::Z),
    ]
}

impl Run {
    pub fn new(graph: &GraphDef, place: Placement, stairs_start: f32) -> Self {
        let hero = Hero::new(graph, level::world(&[level::stairs(stairs_start), vec![BOX]].concat()), place);
        Self { hero, frames: Vec::new(), misses: Vec::new(), stairs_start, speed: 0.0, travelled: 0.0, hit_time: 0.0 }
    }

    /// The whole course.
    pub fn course(graph: &GraphDef, ragdoll: &RagdollDef) -> Result<Self> {
        let mut run = Self::new(graph, Placement::new(Vec3::ZERO, PI), level::STAIRS_START);
        run.wait("stand", 0.3)?;
        run.set("go", true)?;
        run.until_state("start", "walk")?;
        run.set("pivot", true)?;
        run.until_state("walk", "pivot")?;
        run.set("pivot", false)?;
        run.until("pivot", |hero| hero.place.position.z > MARK.z - 1.6 && hero.place.yaw.cos() > 0.99)?;
        run.set("go", false)?;
        run.until_state("stop", "idle")?;

        run.climb()?;
        run.until("walk", |hero| hero.place.position.z > BOX.min.z - 1.95)?;
        run.set("vault", true)?;
        run.until_state("walk", "vault")?;
        run.set("vault", false)?;
        run.set("go", false)?;
        run.until_state("vault", "idle")?;
        run.hero.character.fire("lunge")?;
        run.hit_time = run.frames.len() as f32 * DT + SECONDS_TO_HIT;
        run.wait("lunge", 1.5)?;

        run.hero.hit("upper", ragdoll, 0.015, vec3(20.0, 0.0, -110.0))?;
        run.hero.character.set_undamped("flinch", 1.0)?;
        run.wait("hit", 0.7)?;
        run.hero.character.set("flinch", 0.0)?;
        run.wait("hit", 0.5)?;

        run.hero.hit("whole", ragdoll, 0.0, vec3(-110.0, 0.0, -30.0))?;
        run.hero.character.set_undamped("limp", 1.0)?;
        run.wait("blow", 0.1)?;
        run.until("fall", |hero| hero.ragdoll.as_ref().is_some_and(|(_, own)| own.is_at_rest(&hero.world)))?;
        run.hero.get_up()?;
        run.wait("get up", 0.1)?;
        run.hero.character.set("limp", 0.0)?;
        run.wait("get up", 2.4)?;
        Ok(run)
    }

    /// Starts, and goes up the stairs and down.
    pub fn climb(&mut self) -> Result<()> {
        let end = self.stairs_start + STAIRS_LENGTH;
        self.set("go", true)?;
        self.until_state("start", "walk")?;
        self.until("stairs", |hero| hero.place.position.z > end + 0.8)
    }

    fn set(&mut self, name: &str, value: bool) -> Result<()> {
        self.hero.character.set(name, value)
    }

    fn wait(&mut self, stage: &'static str, seconds: f32) -> Result<()> {
        (0..(seconds / DT).round() as usize).try_for_each(|_| self.frame(stage))
    }

    fn until_state(&mut self, stage: &'static str, state: &str) -> Result<()> {
        self.until(stage, |hero| hero.character.in_state("body", state) == Ok(true))
    }

    fn until(&mut self, stage: &'static str, is_done: impl Fn(&Hero) -> bool) -> Result<()> {
        while !is_done(&self.hero) {
            if self.frames.len() > MOST_FRAMES {
                return Err(Error::invalid(format!("the stage `{stage}` never ended")));
            }
            self.frame(stage)?;
        }
        Ok(())
    }

    fn frame(&mut self, stage: &'static str) -> Result<()> {
        let (seconds, place) = (self.frames.len() as f32 * DT, self.hero.place);
        let speed = self.pace()?;
        // Aim where a target is heading. A warp that only chases one has to swerve at the end.
        let frames_left = ((self.hit_time - seconds) / DT).max(0.0);
        for ((_, name, now), (.., before)) in targets(seconds).into_iter().zip(targets(seconds - DT)) {
            self.hero.character.set(name, place.to_model(now + (now - before) * frames_left))?;
        }
        self.hero.character.set("ahead", place.to_model(place.position + Vec3::Z))?;
        let before = self.hero.character.clone();
        self.hero.advance(speed * Vec3::Z)?;
        self.note_misses(&before, place, seconds)?;
        self.frames.push(Frame::pose(&mut self.hero, stage)?);
        Ok(())
    }

    /// The speed at which the game moves the character. It takes one stair to a step.
    fn pace(&mut self) -> Result<f32> {
        let (along, character) = (self.hero.place.position.z - self.stairs_start, &mut self.hero.character);
        let is_on_stairs = (-0.6..STAIRS_LENGTH).contains(&along);
        character.set("stride", if is_on_stairs { TREAD / STEP_LENGTH } else { 1.0 })?;
        if character.get("go")? {
            self.speed = (self.speed + ACCELERATION * DT).min(WALKING_SPEED * character.get::<f32>("stride")?);
            self.travelled += self.speed * DT;
        } else if character.in_state("body", "idle")? || character.in_state("body", "stop")? {
            (self.speed, self.travelled) = (0.0, 0.0);
        }
        character.set("travelled", self.travelled)?;
        let is_moved = character.in_state("body", "walk")? || character.get("go")?;
        Ok(if is_moved { self.speed } else { 0.0 })
    }

    /// A window closes between two frames, so a copy of the character from `before` is taken to that instant.
    fn note_misses(&mut self, before: &Character, place: Placement, seconds: f32) -> Result<()> {
        for event in self.hero.character.events().iter().filter(|event| event.kind() == EventKind::Close) {
            let all = targets(seconds + event.seconds() as f32);
            let Some((window, _, target)) = all.into_iter().find(|own| own.0 == event.name()) else { continue };
            let (mut copy, mut place) = (before.clone(), place);
            copy.advance(event.seconds())?;
            copy.root_motion().apply(&mut place.position, &mut place.yaw);
            self.misses.push((window, place.position.distance(target)));
        }
        Ok(())
    }
}
