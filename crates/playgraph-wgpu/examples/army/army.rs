//! The game's side: characters, their tiers, and one frame's drawing.

use std::time::Instant;

use playgraph::glam::camera::rh::{proj::directx, view};
use playgraph::glam::{Quat, Vec3};
use playgraph::rayon::{self, prelude::*};
use playgraph::{
    BakeSettings, BakedMap, Character, FrameMix, GraphDef, Handover, MapKind, Mesh, MeshSet, Model, NodeDef, RawMesh,
    Scheduler, SkinMethod, SkinSettings, StateMachineDef, Transform, Transition,
};
use playgraph_wgpu::{AnimatedInstance, Batch, Frustum, GpuModel, Instance, LivePose, Renderer, RendererSettings};

use crate::gpu::{Gpu, Target};
use crate::{Args, Mode, Result, simplify};

const MANNEQUIN: &[u8] = include_bytes!("../../../../assets/mannequin.glb");
/// The drill that everyone goes round: each clip, and how many passes of it.
const DRILL: [(&str, f64); 9] = [
    ("idle", 1.0),
    ("walk", 5.0),
    ("run", 7.0),
    ("crouch_walk", 3.0),
    ("talk", 1.0),
    ("punch", 3.0),
    ("kick", 2.0),
    ("strafe_left", 3.0),
    ("wave", 1.0),
];
const SPACING: f32 = 1.6;
/// Soldiers that a thread takes at a time, and that stay in its cache.
const COMPANY: usize = 32;
const LIVE_WITHIN: f32 = 12.0;
/// Each coarser level of detail: the distance that it starts at, and the size of what it merges.
const DETAIL: [(f32, f32); 4] = [(28.0, 0.06), (60.0, 0.12), (110.0, 0.25), (200.0, 0.5)];
const TINTS: [[f32; 4]; 4] = [[1.0; 4], [0.9, 0.55, 0.6, 1.0], [0.55, 0.75, 1.1, 1.0], [0.85, 1.15, 0.7, 1.0]];

/// All of a soldier but its character, which is large and is kept apart.
struct Soldier {
    handover: Handover,
    instance: Instance,
    /// What the step leaves for filling the batches.
    frames: FrameMix,
}

/// How a soldier is drawn. One thread reads all of these, so they are small and kept apart.
#[derive(Clone, Copy, Default)]
struct Sight {
    /// None if it is culled.
    level: Option<u8>,
    is_live: bool,
}

pub struct Army {
    mode: Mode,
    soldiers: Vec<Soldier>,
    characters: Vec<Character>,
    sights: Vec<Sight>,
    /// For each level, the places of the soldiers that are drawn at it.
    drawn: Vec<Vec<u32>>,
    culls: bool,
    map: BakedMap,
    /// From full detail down.
    models: Vec<GpuModel>,
    /// One for each model or, in `Mode::Each`, for each soldier.
    batches: Vec<Batch>,
    ground: Batch,
    renderer: Renderer,
    seconds: f64,
    width: f32,
}

/// What one frame drew.
#[derive(Clone, Copy, Default)]
pub struct Counts {
    pub draw_calls: u32,
    pub drawn: u32,
    pub live: u32,
    pub triangles: u64,
    pub step_ms: f64,
}

fn graph(model: &Model) -> playgraph::Result<GraphDef> {
    let (mut builder, mut machine) = (GraphDef::builder(model.rig()), StateMachineDef::new("drill"));
    for (index, (clip, passes)) in DRILL.into_iter().enumerate() {
        let next = Transition::new(clip, DRILL[(index + 1) % DRILL.len()].0).after_passes(passes).fade(0.25);
        builder = builder.clip(clip, model.clip(clip)?);
        machine = machine.state(clip, NodeDef::looping(clip)).transition(next);
    }
    builder.build(machine)
}

/// A well-spread number from 0 to 1.
fn scatter(index: u32, salt: u32) -> f32 {
    let mixed = (index ^ salt << 24).wrapping_mul(0x9e37_79b9);
    ((mixed ^ mixed >> 15).wrapping_mul(0x85eb_ca6b) >> 8) as f32 / (1 << 24) as f32
}

fn soldier(graph: &GraphDef, index: u32, across: u32) -> playgraph::Result<(Soldier, Character)> {
    let (file, rank) = (index % across, index / across);
    let x = (file as f32 - across as f32 / 2.0 + 0.3 + 0.4 * scatter(index, 1)) * SPACING;
    let z = -(rank as f32 + 0.4 * scatter(index, 2)) * SPACING;
    let turn = Quat::from_rotation_y(0.6 * (scatter(index, 3) - 0.5));
    let transform = Transform::new([x, 0.0, z], turn, Vec3::splat(0.92 + 0.14 * scatter(index, 4)));
    let mut character = Character::new(graph);
    character.advance(f64::from(scatter(index, 5)) * 27.0)?;
    let instance = Instance::new(transform).tint(TINTS[(file / 10 + rank / 10 * 3) as usize % TINTS.len()]);
    Ok((Soldier { handover: Handover::default(), instance, frames: FrameMix::new() }, character))
}

fn ground(gpu: &Gpu, model: &Model) -> playgraph::Result<Batch> {
    let mut raw = RawMesh::default();
    raw.positions =
        [(-1.0, -1.0), (-1.0, 1.0), (1.0, 1.0), (1.0, -1.0)].map(|(x, z)| Vec3::new(x, 0.0, z) * 2e3).into();
    raw.triangles = vec![0, 1, 2, 0, 2, 3];
    raw.color = Some([0.16, 0.17, 0.15, 1.0]);
    raw.joints = vec![model.rig().joint("root")?];
    let set = MeshSet::new([&Mesh::new(model.rig(), raw)?], SkinSettings::new());
    let mut batch = Batch::new(&GpuModel::live(&gpu.device, &gpu.queue, &set)?);
    batch.push_live(Instance::default(), LivePose::new(model.rig().rest_matrices(), &[]))?;
    batch.upload(&gpu.queue)?;
    Ok(batch)
}

impl Army {
    pub fn new(gpu: &Gpu, args: &Args, format: wgpu::TextureFormat) -> Result<Self> {
        let model = Model::from_bytes(MANNEQUIN)?;
        let graph = graph(&model)?;
        let method = if args.dual_quaternion { SkinMethod::DualQuaternion } else { SkinMethod::Linear };
        let set = MeshSet::new(model.meshes(), SkinSettings::new().method(method));
        let clips: Vec<_> = graph.clips().iter().map(|(_, clip)| clip.clone()).collect();
        let kind = if args.joint_map { MapKind::Joints } else { MapKind::Vertices };
        let map = BakedMap::bake(&set, &clips, &BakeSettings::new(kind))?;
        let mut models = vec![GpuModel::baked(&gpu.device, &gpu.queue, &set, &map)?];
        for (_, cell) in DETAIL.into_iter().filter(|_| !args.full_detail) {
            let triangles: Vec<_> = set.meshes().iter().map(|mesh| simplify::triangles(mesh, cell)).collect();
            models.push(models[0].with_triangles(&triangles)?);
        }
        let across = f64::from(args.characters).sqrt().ceil() as u32;
        let soldiers = (0..args.characters).map(|index| soldier(&graph, index, across));
        let (soldiers, characters) = soldiers.collect::<playgraph::Result<_>>()?;
        let mut army = Self {
            mode: args.mode,
            soldiers,
            characters,
            sights: vec![Sight::default(); args.characters as usize],
            drawn: vec![Vec::new(); models.len()],
            culls: !args.no_culling,
            map,
            batches: models.iter().map(Batch::new).collect(),
            models,
            ground: ground(gpu, &model)?,
            renderer: Renderer::new(&gpu.device, &RendererSettings::new(format)),
            seconds: 0.0,
            width: across as f32 * SPACING,
        };
        if args.mode == Mode::Each {
            let eye = army.eye();
            let level = |soldier: &Soldier| level(soldier.instance.transform.translation().distance_squared(eye));
            army.batches = army
                .soldiers
                .iter()
                .map(|one| Batch::new(&army.models[level(one).min(army.models.len() - 1)]))
                .collect();
        }
        Ok(army)
    }

    /// The camera drifts along the front rank, so that characters keep changing tier.
    fn eye(&self) -> Vec3 {
        Vec3::new((self.seconds * 0.05).sin() as f32 * self.width * 0.3, 5.2, 6.5)
    }

    /// Steps every character. One that the camera cannot see only advances.
    fn step(&mut self, dt: f64, frustum: &Frustum) -> playgraph::Result<()> {
        let (eye, mode, culls, map, coarsest) = (self.eye(), self.mode, self.culls, &self.map, self.models.len() - 1);
        let companies = self.soldiers.par_chunks_mut(COMPANY).zip(self.characters.par_chunks_mut(COMPANY));
        companies.zip(self.sights.par_chunks_mut(COMPANY)).try_for_each(|((soldiers, characters), sights)| {
            for ((soldier, character), sight) in soldiers.iter_mut().zip(&mut *characters).zip(&mut *sights) {
                let distance_squared = soldier.instance.transform.translation().distance_squared(eye);
                let is_seen = !culls || frustum.sees(&map.bounds(), &soldier.instance.transform);
                let is_near = distance_squared < LIVE_WITHIN * LIVE_WITHIN;
                soldier.handover.set_live(is_seen && if mode == Mode::Tiers { is_near } else { mode != Mode::Baked });
                soldier.handover.update(character, dt)?;
                let level = is_seen.then(|| level(distance_squared).min(coarsest) as u8);
                *sight = Sight { level, is_live: soldier.handover.live_share() > 0.0 };
            }
            // Characters are posed more quickly together. So few stay on this thread.
            Scheduler::new().step_characters(&mut *characters, dt)?;
            for ((soldier, character), sight) in soldiers.iter_mut().zip(characters).zip(sights) {
                if sight.level.is_some() && soldier.handover.live_share() < 1.0 {
                    soldier.frames = map.frames_of(character)?;
                }
            }
            Ok(())
        })
    }

    fn upload(&mut self, queue: &wgpu::Queue) -> playgraph::Result<Counts> {
        let mut counts = Counts::default();
        self.drawn.iter_mut().for_each(Vec::clear);
        for (place, sight) in self.sights.iter().enumerate() {
            let Some(level) = sight.level.map(usize::from) else { continue };
            self.drawn[level].push(place as u32);
            counts.drawn += 1;
            counts.live += u32::from(sight.is_live);
            counts.triangles += u64::from(self.models[level].triangle_count());
        }
        let everyone = Vec::from_iter(0..if self.mode == Mode::Each { self.soldiers.len() as u32 } else { 0 });
        let describe = |&place: &u32| {
            let Soldier { handover, instance, frames } = &self.soldiers[place as usize];
            self.sights[place as usize].level.map(|_| match handover.live_share() {
                0.0 => AnimatedInstance::baked(*instance, *frames),
                share => AnimatedInstance::mixed(*instance, *frames, &self.characters[place as usize], share),
            })
        };
        if self.mode == Mode::Each {
            for (place, batch) in everyone.chunks(1).zip(&mut self.batches) {
                batch.upload_all(queue, place, describe, |_| {})?;
            }
            return Ok(counts);
        }
        let spread = |work: &(dyn Fn() + Sync)| (0..rayon::current_num_threads()).into_par_iter().for_each(|_| work());
        let levels = self.batches.par_iter_mut().zip(&self.drawn);
        levels.try_for_each(|(batch, drawn)| batch.upload_all(queue, drawn, describe, spread).map(drop))?;
        Ok(counts)
    }

    /// Steps the characters and fills the batches on the rayon pool, and submits the frame.
    pub fn frame(&mut self, gpu: &Gpu, dt: f64, target: &Target, timer: Option<&wgpu::QuerySet>) -> Result<Counts> {
        self.seconds += dt;
        let view = view::look_at_mat4(self.eye(), self.eye() + Vec3::new(0.0, -0.36, -1.0), Vec3::Y);
        let world_to_clip = (directx::perspective_infinite(0.85, target.aspect(), 0.3) * view).to_cols_array();
        // Inside the pool, its threads stay awake from one part of the work to the next.
        let mut counts = rayon::scope(|_| {
            let start = Instant::now();
            self.step(dt, &Frustum::new(world_to_clip))?;
            let step_ms = start.elapsed().as_secs_f64() * 1e3;
            self.upload(&gpu.queue).map(|counts| Counts { step_ms, ..counts })
        })?;
        self.renderer.set_view(&gpu.queue, world_to_clip, [0.45, 0.7, 0.55]);
        let mut encoder = gpu.device.create_command_encoder(&Default::default());
        counts.draw_calls =
            self.renderer.draw(&mut target.begin(&mut encoder, timer), self.batches.iter().chain([&self.ground]));
        gpu.queue.submit([encoder.finish()]);
        Ok(counts)
    }
}

fn level(distance_squared: f32) -> usize {
    DETAIL.iter().filter(|(from, _)| distance_squared >= from * from).count()
}
