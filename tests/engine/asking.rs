//! Asking a clip and a character about themselves.

use std::f32::consts::FRAC_PI_2;

use playgraph::glam::Vec3;
use playgraph::*;

use crate::common::near;
use crate::common::probe::{Probe, character, model, try_def};

#[test]
fn a_clip_lists_its_marks_from_the_start_of_its_range() {
    let def = try_def(
        "root: Rest, clips: {'b': (range: (0.5, 2), events: [(1.5, 'late', {'loud': true}), (0.75, 'early')],
            markers: [(1, 'left')], windows: [(1.75, 1, 'seam')], curves: {'grip': [(0.5, 0), (1.5, 1)]})}",
    );
    let (clip, rig) = def.as_ref().map(|def| (def.clips().get("b").unwrap(), def.rig())).unwrap();
    let marks = clip.events().chain(clip.markers()).chain(clip.windows());
    assert_eq!(
        Vec::from_iter(marks.map(|mark| (mark.name, mark.seconds, mark.end_seconds, mark.data.flag("loud")))),
        [
            ("early", 0.25, 0.25, None),
            ("late", 1.0, 1.0, Some(true)),
            ("left", 0.5, 0.5, None),
            ("seam", 1.25, 0.5, None)
        ]
    );
    let [grip, smile] = ["grip", "face.smile"].map(|name| rig.channel(name).unwrap());
    near([0.25, 9.0].map(|time| clip.curve_at(grip, time).unwrap()), [0.25, 1.0], 1e-5);
    assert_eq!(clip.curve_at(smile, 0.0), None);
    near(clip.local_transform_at(rig.joint("b").unwrap(), 0.25).translation.to_array(), [1.0, 0.75, 0.0], 1e-4);
}

#[test]
fn a_clip_tells_its_travel_between_any_two_times() {
    let def = try_def("root: Rest, root_motion: (joint: 'root')").unwrap();
    let travel = |clip: &str, from, to| {
        let motion = def.clips().get(clip).unwrap().root_motion_between(from, to);
        motion.translation.extend(motion.yaw / FRAC_PI_2).to_array()
    };
    near(travel("forward", 0.75, 0.25), [0.0, 0.0, -1.0, 0.0], 1e-5);
    near(travel("arc", 0.5, 1.5), [1.0, 0.0, 1.0, 1.0], 1e-3);
    near(travel("arc", -1.0, 1.0), [2.0, 0.0, 0.0, 2.0], 1e-3);
}

#[test]
fn a_joint_of_a_clip_is_where_playing_the_clip_puts_it() {
    let model = Model::load("assets/mannequin.glb").unwrap();
    let (kick, toe) = (model.clip("kick").unwrap(), model.rig().joint("toe.R").unwrap());
    let mut character = Character::new(&GraphDef::builder(model.rig()).build(NodeDef::once(&kick)).unwrap());
    character.run(1, 0.41);
    near(kick.joint_matrix_at(toe, 0.41).to_cols_array(), character.joint_matrix(toe).to_cols_array(), 1e-5);
}

#[test]
fn a_character_gives_its_local_pose_and_velocities_with_no_spike_at_a_cut() {
    let mut character = character(
        "root: Select(by: 'n', fade: 0, inputs: [Loop('smile'), Mixer([(0.5, Speed(by: 3, input: Loop('a'))), (0.5, Loop('arc'))])])",
    );
    let index = |name| model().rig().joint(name).unwrap().index();
    let (mut locals, mut velocities) = (Vec::new(), Vec::new());
    character.run(1, 0.1);
    character.local_transforms(&mut locals).unwrap();
    near(locals[index("arm")].translation.to_array(), [1.0, 1.0, 0.0], 1e-5);
    character.set("n", 1).and_then(|()| character.advance(0.1)).unwrap();
    character.joint_velocities(&mut velocities).unwrap();
    near(velocities[index("a")].velocity.to_array(), [0.0, 1.5, 0.0], 0.01);
    near(velocities[index("root")].angular_velocity.to_array(), [0.0, FRAC_PI_2 / 2.0, 0.0], 0.01);
    assert_eq!(velocities[index("arm")].velocity, Vec3::ZERO);
}
