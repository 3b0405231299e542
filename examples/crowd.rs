//! Thousands of heroes, whose inputs change on every frame, for a few seconds. Prints step times and draws a few.

use std::error::Error;
use std::time::Instant;

use playgraph::glam::{Mat4, Vec3};
use playgraph::{Character, FrameStats, Graph, GraphDef, Model, Scheduler, SimdLevel, Trigger};
use playgraph_preview::{Camera, Mesh, Scene};

const CHARACTERS: usize = 5000;
const FRAMES: usize = 300;
const DT: f32 = 1.0 / 60.0;
const ROOT: &str = env!("CARGO_MANIFEST_DIR");

fn main() -> Result<(), Box<dyn Error>> {
    let def = GraphDef::load(format!("{ROOT}/graphs/hero.ron"))?;
    let (speed, aim_pitch) = (def.param::<f32>("speed")?, def.param::<f32>("aim_pitch")?);
    let (crouching, aiming) = (def.param::<bool>("crouching")?, def.param::<bool>("aiming")?);
    let (roll, jump) = (def.param::<Trigger>("roll")?, def.param::<Trigger>("jump")?);
    let (attack, hit) = (def.param::<Trigger>("attack")?, def.param::<Trigger>("hit")?);
    let (gesture, wave) = (def.node("gesture")?, def.clips().get("wave")?);

    let mut scheduler = Scheduler::new();
    let crowd = scheduler.add(Graph::new());
    for _ in 0..CHARACTERS {
        let id = scheduler[crowd].spawn(&def);
        let hero = &mut scheduler[crowd][id];
        hero.restart(hero.root(), hero.seed_fraction())?;
    }

    let (mut times, mut events, mut dice) = (Vec::new(), 0, fastrand::Rng::with_seed(1));
    for frame in 0..FRAMES {
        for hero in scheduler[crowd].characters_mut() {
            // As under a player's thumbs, speed and aim are new on every frame. Each hero keeps its own time.
            let seconds = frame as f32 * DT + 100.0 * hero.seed_fraction();
            hero.set(speed, 1.75 + 1.75 * (0.9 * seconds).sin())?;
            hero.set(aim_pitch, 50.0 * (2.1 * seconds).sin())?;
            // About every two seconds, it also does something else.
            match dice.u32(..1000) {
                0 => hero.set(crouching, dice.bool())?,
                1 => hero.set(aiming, dice.bool())?,
                2 => hero.fire(roll)?,
                3 => hero.fire(jump)?,
                4..6 => hero.fire(attack)?,
                6 => hero.fire(hit)?,
                7 => drop(hero.play(gesture, wave)?),
                _ => {}
            }
        }
        let start = Instant::now();
        scheduler.update(DT)?;
        times.push(start.elapsed());
        events += scheduler[crowd].characters().iter().map(|hero| hero.events().len()).sum::<usize>();
    }

    let (joints, threads) = (def.rig().joint_count(), playgraph::rayon::current_num_threads());
    println!("{CHARACTERS} heroes of {joints} joints, on {threads} threads with {}", SimdLevel::best());
    println!("{}", FrameStats::of(times));
    println!("{events} events");
    draw(&scheduler[crowd].characters()[..24], "crowd.png")?;
    println!("wrote crowd.png");
    Ok(())
}

fn draw(heroes: &[Character], path: &str) -> Result<(), Box<dyn Error>> {
    let model = Model::load(format!("{ROOT}/assets/mannequin.glb"))?;
    let mut parts = Vec::new();
    for (index, hero) in heroes.iter().enumerate() {
        let (row, column) = ((index / 8) as f32, (index % 8) as f32);
        let place =
            Mat4::from_translation(Vec3::new(1.5 * column + 0.75 * row, 0.0, -2.6 * row)) * Mat4::from_rotation_y(0.7);
        for mesh in model.meshes() {
            parts.push((mesh, mesh.posed_positions(hero.joint_matrices(), hero.floats())?, place));
        }
    }
    let mut scene = Scene::default();
    for (mesh, positions, place) in &parts {
        scene.push(Mesh::new(positions, mesh.triangles(), Vec3::from_slice(&mesh.color())).with_transform(*place));
    }
    let camera = Camera::perspective(scene.bounds(), Vec3::new(0.0, 0.55, 1.0), 20.0);
    Ok(scene.render(&camera, 1400, 560)?.write_png(path)?)
}
