//! The bounds that the course is held to.

use playgraph::glam::{Quat, Vec3};
use playgraph::{GraphDef, Loader, RagdollDef};
use playgraph_rapier::Placement;

use crate::hero::{DT, Hero};
use crate::measure::{Figures, Frame};
use crate::script::Run;
use crate::{GRAPHS, level, load};

const CENTIMETRE: f32 = 0.01;
/// The most that the hips' move may change from one frame to the next. A stair taken in one frame would be 17 cm.
const MOST_JOLT: f32 = 0.03;
const MOST_JOLT_WALKING: f32 = 0.01;

fn keeps_its_feet(figures: &Figures, least_plants: usize) -> bool {
    figures.plants >= least_plants && figures.slide < CENTIMETRE && figures.sink < CENTIMETRE
}

/// The course's graph with another body, which may use the parameters `velocity` and `remaining`.
fn with_body(body: &str) -> GraphDef {
    let params = r#"{ "velocity": Vec3(0, 0, 0), "remaining": Float(0) }"#;
    let text = format!(r#"Graph(include: ["action.ron"], params: {params}, subgraphs: {{ "body": {body} }})"#);
    Loader::new().load_str(&text, format!("{GRAPHS}/test.ron")).unwrap()
}

/// Frames on a bare floor. Before each, `steer` gives the velocity.
fn on_the_level(body: &str, count: usize, mut steer: impl FnMut(&mut Hero) -> Vec3) -> Vec<Frame> {
    let mut hero = Hero::new(&with_body(body), level::world(&[]), Placement::new(Vec3::ZERO, 0.7));
    Vec::from_iter((0..count).map(|_| {
        let velocity = steer(&mut hero);
        hero.advance(velocity).unwrap();
        Frame::pose(&mut hero, "level").unwrap()
    }))
}

fn jolt_of_bare_lunge() -> f32 {
    let frames = on_the_level(r#"Once("lunge")"#, 90, |hero| {
        hero.character.set("footing", 0.0).unwrap();
        Vec3::ZERO
    });
    Figures::of(&frames, |_| true).jolt
}

#[test]
fn the_course() {
    let graph = load().unwrap();
    assert!(graph.warnings().is_empty(), "{:?}", graph.warnings());
    let run = Run::course(&graph, &RagdollDef::new(graph.model().unwrap()).unwrap()).unwrap();
    assert_eq!(Vec::from_iter(run.misses.iter().map(|miss| miss.0)), ["brake", "run_up", "rise", "drop", "close_in"]);
    assert!(run.misses.iter().all(|miss| miss.1 < CENTIMETRE), "{:?}", run.misses);
    let stopped = run.frames.iter().rfind(|frame| frame.stage == "stop").unwrap();
    assert!(stopped.place.position.distance(level::MARK) < CENTIMETRE);

    let knuckles = graph.rig().joint("fingers.R").unwrap().index();
    let misses = run.frames.iter().enumerate().map(|(index, frame)| {
        frame.place.to_world(frame.joints[knuckles].translation()).distance(level::target((index + 1) as f32 * DT))
    });
    let nearest = misses.fold(f32::INFINITY, f32::min);
    println!("the fist passed {nearest} m from the target");
    assert!(nearest < 3.0 * CENTIMETRE);

    let figures = Figures::of(&run.frames, |_| true);
    assert!(keeps_its_feet(&figures, 50), "{figures}");
    // The ground stops a falling body as suddenly as it likes, and the lunge's clip pushes off harder than the bound.
    let jolt = Figures::of(&run.frames, |stage| !["fall", "lunge"].contains(&stage)).jolt;
    assert!(jolt < MOST_JOLT, "{jolt}");
    let [jolt, own] = [Figures::of(&run.frames, |stage| stage == "lunge").jolt, jolt_of_bare_lunge()];
    assert!(jolt < own + 0.001, "{jolt}, and {own} in the clip");
    let hips = |stage| run.frames.iter().rfind(|frame| frame.stage == stage).unwrap().hips.y;
    assert!(hips("fall") < 0.25 && hips("get up") > 0.85);
}

#[test]
fn stairs_wherever_the_feet_meet_them() {
    let graph = load().unwrap();
    for shift in 0..16 {
        let mut run = Run::new(&graph, Placement::default(), 2.0 + 0.05 * shift as f32);
        run.climb().unwrap();
        let rises = run.frames.windows(2).map(|pair| pair[1].place.position.y - pair[0].place.position.y);
        assert_eq!(rises.filter(|rise| (rise.abs() - level::RISER).abs() < 1e-3).count(), 8);
        let figures = Figures::of(&run.frames, |stage| stage == "stairs");
        println!("{shift:2} {figures}");
        assert!(keeps_its_feet(&figures, 16) && figures.jolt < MOST_JOLT_WALKING, "{figures}");
    }
}

#[test]
fn walking_in_eight_directions() {
    let blend = r#"Blend2D(x: "velocity.x", y: "velocity.z", kind: FreeformDirectional, match_speed: true, points: [
        ((0, 0), Loop("idle")),
        ((0, 1.5), Loop("walk")),
        ((0, -1.2), Loop("walk_back")),
        ((1.2, 0), Loop("strafe_left")),
        ((-1.2, 0), Loop("strafe_right")),
    ])"#;
    for (speed, degrees) in [0.9, 1.4].into_iter().flat_map(|speed| (0..8).map(move |way| (speed, 45.0 * way as f32))) {
        let velocity = Quat::from_rotation_y(degrees.to_radians()) * Vec3::Z * speed;
        let frames = on_the_level(blend, 300, |hero| {
            hero.character.set("velocity", velocity).unwrap();
            velocity
        });
        let figures = Figures::of(&frames, |_| true);
        println!("{speed} m/s at {degrees:3} degrees: {figures}");
        assert!(keeps_its_feet(&figures, 16) && figures.jolt < MOST_JOLT_WALKING, "{figures}");
    }
}

/// With no `plant_feet` to hold them, the feet stay put only if the clip keeps pace.
#[test]
fn a_matched_stop_keeps_pace_with_the_games_braking() {
    for (distance, seconds) in [(0.85, 0.8), (0.85, 1.6), (0.5, 0.7)] {
        let mut left = (0..).map(|frame| distance * (1.0 - frame as f32 * DT / seconds).max(0.0).powi(2));
        let mut before = left.next().unwrap();
        let frames = on_the_level(r#"MatchDistance(clip: "stop", remaining: "remaining")"#, 140, |hero| {
            let remaining = left.next().unwrap();
            hero.character.set("footing", 0.0).unwrap();
            hero.character.set("remaining", remaining).unwrap();
            Vec3::Z * (std::mem::replace(&mut before, remaining) - remaining) / DT
        });
        let (figures, last) = (Figures::of(&frames, |_| true), frames.last().unwrap());
        println!("{distance} m in {seconds} s: {figures}");
        assert!(keeps_its_feet(&figures, 4), "{figures}");
        assert!(last.soles.as_flattened().iter().all(|contact| contact.is_down), "it should be standing");
    }
}
