//! Root motion.

use playgraph::glam::{DVec3, Mat4, Vec3};
use playgraph::*;

use crate::common::near;
use crate::common::probe::{Probe, character};

fn moving(root: &str) -> Character {
    character(&format!(
        "root_motion: (joint: 'root'), masks: {{'upper': {{'spine': 1}}, 'half': {{'root': 0.5}}}}, root: {root}"
    ))
}

fn travel(character: &mut Character, steps: usize, dt: f64) -> [f32; 4] {
    let (mut position, mut yaw) = (Vec3::ZERO, 0.0);
    for _ in 0..steps {
        character.run(1, dt);
        character.root_motion().apply(&mut position, &mut yaw);
    }
    position.extend(yaw.to_degrees() / 90.0).into()
}

#[test]
fn a_ping_pong_goes_there_and_back() {
    let mut character = moving("PingPong('forward')");
    assert_eq!([(); 8].map(|()| travel(&mut character, 1, 0.25)[2]), [0.5, 0.5, 0.5, 0.5, -0.5, -0.5, -0.5, -0.5]);
    character.run(1, 0.75);
    assert_eq!(travel(&mut character, 1, 0.5), [0.0; 4]);
}

#[test]
fn quarter_circles_add_up_to_a_circle_at_any_step_size() {
    near(travel(&mut moving("Loop('arc')"), 10, 0.1), [1.0, 0.0, 1.0, 1.0], 1e-4);
    near(travel(&mut moving("Loop('arc')"), 5, 0.4), [2.0, 0.0, 0.0, 2.0], 1e-4);
    for (steps, dt) in [(40, 0.1), (10, 0.4), (1, 4.0)] {
        near(travel(&mut moving("Loop('arc')"), steps, dt), [0.0, 0.0, 0.0, 4.0], 1e-4);
    }
    near(travel(&mut moving("Speed(by: -1, input: Loop('arc'))"), 1, 3.0), [1.0, 0.0, 1.0, -3.0], 1e-4);
}

#[test]
fn layers_and_slots_mix_it_as_they_mix_its_joint() {
    let under = |layer| travel(&mut moving(&format!("Layers([(input: Loop('forward')), ({layer})])")), 1, 0.5)[2];
    let layers = [
        "input: Loop('a'), mask: 'upper'",
        "input: Loop('a'), mask: 'half'",
        "input: Loop('a'), weight: 0.25",
        "input: Loop('forward'), mode: Add",
    ];
    assert_eq!(layers.map(under), [1.0, 0.5, 0.75, 2.0]);
    let mut slots = moving("Slots(name: 's', fade: 0.5, input: Loop('a'))");
    slots.play("s", "forward").unwrap();
    near(travel(&mut slots, 1, 2.0), [0.0, 0.0, 1.0, 0.0], 1e-5);
}

#[test]
fn a_step_says_how_much_of_the_weight_had_root_motion() {
    let mut character = character(
        "root_motion: (joint: 'root'), clips: {'a': (root_motion: None)}, root: Mixer([(1, Loop('forward')), (3, Loop('a'))])",
    );
    for dt in [0.0, 0.5] {
        character.run(1, dt);
        assert_eq!(character.root_motion().weight, 0.25);
    }
}

#[test]
fn applying_it_puts_every_moving_joint_where_the_untouched_clip_has_it() {
    // The hips start off centre under a turned, scaled armature, and the foot is not their child.
    let armature = Transform::new([0.5, 0.0, 0.0], glam::Quat::from_rotation_x(-1.0), [2.0; 3]);
    let joints = [
        ("armature", None, armature),
        ("hips", Some(0), Transform::from_translation([0.2, 0.5, 0.1])),
        ("foot", Some(0), Transform::IDENTITY),
    ];
    let rig = Rig::new(joints.map(|(name, parent, rest)| RawJoint::new(name, parent, rest)).into(), vec![]).unwrap();
    let raw = RawClip::new(
        "lunge",
        vec![
            RawTrack::linear(Target::Translation(1), [(0.0, [0.2, 0.5, 0.1]), (1.0, [0.7, 0.2, 1.0])]),
            RawTrack::linear(Target::Rotation(1), [(0.0, [0.0, 0.0, 0.0, 1.0]), (1.0, [0.1, 0.5, 0.3, 0.8])]),
            RawTrack::linear(Target::Translation(2), [(0.0, [0.1, 0.0, 0.0])]),
        ],
    );
    let play = |settings: ClipSettings| Character::looping(&Clip::new(&rig, &raw, &settings).unwrap());
    let (mut untouched, mut extracted) =
        (play(ClipSettings::new()), play(ClipSettings::new().root_motion(RootMotionSettings::new("hips"))));
    let [x, y, z, quarters] = travel(&mut extracted, 7, 0.0917);
    untouched.run(7, 0.0917);
    assert!(quarters > 0.2 && z.abs() > 0.2 && y == 0.0);
    let world =
        Mat4::from_translation(Vec3::new(x, y, z)) * Mat4::from_rotation_y(quarters * std::f32::consts::FRAC_PI_2);
    for joint in 1..3 {
        near(
            (world * Mat4::from(extracted.joint_matrices()[joint])).to_cols_array(),
            untouched.joint_matrices()[joint].to_cols_array(),
            5e-4,
        );
    }
}

#[test]
fn a_days_walk_adds_up_to_its_length_in_double_precision() {
    const STEPS: u32 = 24 * 3600 * 30;
    // The clip covers 2 m in each second, and the character faces a 3-4-5 triangle's long side.
    let (mut character, heading) = (moving("Loop('forward')"), 0.75f64.atan());
    let pass = [0; 30].map(|_| character.advance(1.0 / 30.0).map(|()| character.root_motion()).unwrap());
    let (mut position, mut yaw) = (DVec3::ZERO, heading);
    for motion in pass.iter().cycle().take(STEPS as usize) {
        motion.apply_f64(&mut position, &mut yaw);
    }
    // Each step's move is an `f32`, which is good to a part in ten million: 2 cm of these 172.8 km.
    assert!(position.distance(DVec3::new(103_680.0, 0.0, 138_240.0)) < 0.02, "{position}");
    assert_eq!(yaw, heading);
}
