//! Motion matching: a steered crowd against the live one, and how it grows with its data.

use std::f32::consts::TAU;
use std::io::Error;
use std::sync::Arc;

use playgraph::glam::{Quat, Vec3};
use playgraph::*;

use crate::counting::usage;
use crate::lab::{DT, Frame, Lab, race, timed};
use crate::player::LiveCrowd;
use crate::report::Report;

const CHARACTERS: usize = 1000;
const SPEEDS: [f32; 6] = [0.0, 1.0, 1.3, 2.0, 2.5, 3.2];

/// Where a player is holding the stick, and for how many more frames.
#[derive(Clone, Default)]
struct Player {
    velocity: Vec3,
    frames: u32,
    yaw: f32,
}

/// Each character is sent a new way at a new speed about every two seconds.
struct SteeredCrowd {
    scheduler: Scheduler,
    graph: GraphId,
    velocity: Param<Vec3>,
    players: Vec<Player>,
    dice: fastrand::Rng,
}

impl SteeredCrowd {
    fn new(def: &GraphDef) -> Self {
        let pool = Arc::new(rayon::ThreadPoolBuilder::new().num_threads(1).build().unwrap());
        let mut scheduler = Scheduler::new().with_pool(pool);
        let (graph, velocity) = (scheduler.add(Graph::new()), def.param("velocity").unwrap());
        (0..CHARACTERS).for_each(|_| _ = scheduler[graph].spawn(def));
        let (players, dice) = (vec![Player::default(); CHARACTERS], fastrand::Rng::with_seed(1));
        let mut crowd = Self { scheduler, graph, velocity, players, dice };
        (0..240).for_each(|_| crowd.play_frame());
        crowd
    }

    fn play_frame(&mut self) {
        for (character, player) in self.scheduler[self.graph].characters_mut().iter_mut().zip(&mut self.players) {
            if player.frames == 0 {
                let way = Quat::from_rotation_y(self.dice.f32() * TAU) * Vec3::Z;
                (player.velocity, player.frames) =
                    (way * SPEEDS[self.dice.usize(..SPEEDS.len())], self.dice.u32(30..210));
            }
            (player.frames, player.yaw) = (player.frames - 1, player.yaw + character.root_motion().yaw);
            character.set(self.velocity, Quat::from_rotation_y(-player.yaw) * player.velocity).unwrap();
        }
        self.scheduler.update(DT).unwrap();
    }
}

/// The takes on the lab's rig, or else the mannequin's gaits, at each of these speeds.
fn takes(lab: &Lab, speeds: &[f32]) -> Result<Vec<Clip>> {
    let own = ["assets/mannequin.glb", "assets/action.glb"].map(str::to_owned);
    let is_gait = |name: &str| ["idle", "walk", "run", "start", "stop", "pivot", "turn_left"].contains(&name);
    let (mut clips, settings) = (Vec::new(), ClipSettings::new().retarget(!lab.takes.is_empty()));
    for file in if lab.takes.is_empty() { &own[..] } else { &lab.takes } {
        let model = Model::load(file)?;
        let raws = model.raw_clips().iter().filter(|raw| !lab.takes.is_empty() || is_gait(&raw.name));
        for (raw, speed) in raws.flat_map(|raw| speeds.iter().map(move |speed| (raw, speed))) {
            let mut raw = raw.clone();
            raw.tracks
                .iter_mut()
                .flat_map(|track| &mut track.times)
                .chain([&mut raw.min_seconds])
                .for_each(|time| *time /= speed);
            let name = raw.name.clone();
            clips.push(Model::new(model.rig().clone(), vec![raw])?.clip_for(lab.model.rig(), &name, &settings)?);
        }
    }
    Ok(clips)
}

fn matching(clips: &[Clip]) -> Result<GraphDef> {
    let builder = GraphDef::builder(clips[0].rig()).param("velocity", ParamDef::Vec3(0.0, 0.0, 0.0));
    builder.build(MatchDef::new("move", clips).velocity("velocity"))
}

pub fn run(lab: &Lab, report: &Report) -> std::io::Result<()> {
    // At ten speeds, no two frames are alike.
    let speeds: [f32; 10] = std::array::from_fn(|step| 0.8 + 0.05 * step as f32);
    let (takes, more) = (takes(lab, &[1.0]).map_err(Error::other)?, takes(lab, &speeds).map_err(Error::other)?);
    let live = GraphDef::load(&lab.live_graphs[0]).map_err(Error::other)?;
    let (mut crowd, spawned) = usage(|| LiveCrowd::new(&live, CHARACTERS, &Output::ALL, 1));
    let each = |def: &GraphDef, kept: usize| kept / CHARACTERS - size_of_val(def.rig().rest_matrices());
    let mut contenders = vec![("live", Box::new(move || _ = crowd.play_frame()) as Frame)];

    println!(
        "\n| | Frames | Bytes for searching | Milliseconds to build | Bytes a character | Allocations in 100 frames |"
    );
    println!("|---|---|---|---|---|---|\n| live | | | | {} | |", each(&live, spawned.kept));
    for (name, clips) in [("matching", takes), ("ten times the data", more)] {
        let def = matching(&clips).map_err(Error::other)?;
        let building = FrameStats::of((0..5).map(|_| timed(|| drop(matching(&clips))))).median_ms;
        let MatchReport { frames, bytes, .. } = *Character::new(&def).report().matching.unwrap();
        let (mut crowd, spawned) = usage(|| SteeredCrowd::new(&def));
        let allocations = usage(|| (0..100).for_each(|_| crowd.play_frame())).1.allocations;
        println!("| {name} | {frames} | {bytes} | {building:.0} | {} | {allocations} |", each(&def, spawned.kept));
        contenders.push((name, Box::new(move || crowd.play_frame())));
    }
    report.frames("matching", "1,000 characters on one thread", &race(contenders))
}
