//! Rigs as their makers really build and name them: controls, twist joints, odd fingers and misnamed sides.

use playgraph::glam::Vec3;
use playgraph::*;

use crate::support::*;

fn mapped(rig: &Rig, part: Part) -> String {
    rig.joint_name(Avatar::new(rig).unwrap().joint(part).expect("a joint")).to_owned()
}

fn retargeted(tracks: impl Into<Vec<RawTrack>>, rig: &Rig) -> Character {
    played(&Skeleton::person().model(tracks).clip_for(rig, "x", &retarget()).unwrap(), 1.0)
}

#[test]
fn bones_that_carry_skin_beat_controls_and_loose_ones_follow_the_body() {
    let (person, mut body) = (Skeleton::person(), Skeleton::person().renamed(|name| format!("ORG-{name}")));
    for joint in &person.0[1..] {
        let parent = &person.0[joint.parent.unwrap()].name;
        // As in Rigify, each limb's top hangs from a control.
        let is_top = ["hips", "upper_arm", "thigh"].iter().any(|top| joint.name.starts_with(top));
        let parent = format!("{}-{parent}", if is_top { "ORG" } else { "DEF" });
        body.add(&format!("DEF-{}", joint.name), &parent, joint.rest.translation.into());
    }
    body.add("DEF-nose", "ORG-root", [0.0, 1.65, 0.1]);
    let rig = body.skinned(|name| name.starts_with("DEF-")).rig().clone();
    assert_eq!([Part::LeftLowerArm, Part::Head].map(|part| mapped(&rig, part)), ["DEF-forearm.L", "DEF-head"]);
    let bowed = retargeted([person.turning("spine", Vec3::X, 90.0), person.moving("hips", [0.0, 0.0, 1.0])], &rig);
    near(at(&bowed, "DEF-hand.L"), [0.75, 1.1, 1.35], 2e-3);
    near(at(&bowed, "DEF-nose"), [0.0, 1.0, 1.55], 2e-3);
}

#[test]
fn sides_that_are_named_from_the_front_are_exchanged() {
    let mut body = Skeleton::person();
    body.add("toe.L", "foot.L", [0.0, -0.08, 0.12]).add("toe.R", "foot.R", [0.0, -0.08, 0.12]);
    let other_side = |name: &str| name.replace(".L", ".r").replace(".R", ".l");
    let rig = body.renamed(other_side).rig();
    assert_eq!((mapped(&rig, Part::LeftHand), Avatar::new(&rig).unwrap().facing()), ("hand.r".to_owned(), Vec3::Z));
}

/// The person with a thumb and then fingers on the left hand, from the front to the back.
fn with_fingers(names: &[&str], knuckle: impl Fn(&str, usize) -> String) -> Rig {
    let mut body = Skeleton::person();
    for (finger, name) in names.iter().enumerate().rev() {
        let base = if finger == 0 { [0.03, -0.01, 0.04] } else { [0.09, 0.0, 0.05 - 0.02 * finger as f32] };
        body.add(&knuckle(name, 1), "hand.L", base);
        (2..=3).for_each(|next| _ = body.add(&knuckle(name, next), &knuckle(name, next - 1), [0.03, 0.0, 0.0]));
    }
    body.rig()
}

#[test]
fn fingers_are_found_by_shape_where_their_names_fail() {
    let firsts = |rig: &Rig, count: usize| {
        use Part::*;
        let parts = [LeftThumbProximal, LeftIndexProximal, LeftMiddleProximal, LeftRingProximal, LeftLittleProximal];
        Vec::from_iter(parts[..count].iter().map(|&part| mapped(rig, part)))
    };
    type Spelling = fn(&str, usize) -> String;
    let hands: [(&[&str], Spelling); 4] = [
        (&["Thumb", "IndexFinger", "Finger"], |name, knuckle| format!("{name}_0{knuckle}")),
        (&["1", "2", "3", "4", "5"], |name, knuckle| format!("finger_{name}_{knuckle}.L")),
        (&["Thumb", "Pointer", "Middle", "Ring", "Pinky"], |name, knuckle| format!("{name}{knuckle}.L")),
        (&["親指", "人指", "中指", "薬指", "小指"], |name, knuckle| format!("左{name}{knuckle}")),
    ];
    for (names, knuckle) in hands {
        let wanted = Vec::from_iter(names.iter().map(|name| knuckle(name, 1)));
        assert_eq!(firsts(&with_fingers(names, knuckle), names.len()), wanted);
    }
}

#[test]
fn a_clavicle_is_preferred_to_a_collar_helper() {
    let mut body = Skeleton::person();
    for (side, x) in [("L", 1.0), ("R", -1.0)] {
        let [collar, clavicle] = ["collar", "clavicle"].map(|name| format!("{name}.{side}"));
        body.add(&collar, "chest", [0.0, 0.1, 0.0]).add(&clavicle, &collar, [0.03 * x, 0.05, 0.0]);
        body.hang(&format!("upper_arm.{side}"), &clavicle, [0.17 * x, 0.0, 0.0]);
    }
    assert_eq!(mapped(&body.rig(), Part::RightShoulder), "clavicle.R");
}

#[test]
fn twist_is_spread_over_twist_joints() {
    let mut body = Skeleton::person();
    body.add("forearm_twist.L", "forearm.L", [0.125, 0.0, 0.0]);
    let wrung = retargeted([body.turning("hand.L", Vec3::X, 80.0)], &body.rig());
    let up = wrung.joint_matrix(wrung.rig().joint("forearm_twist.L").unwrap()).transform_vector(Vec3::Y);
    near(up, turn(Vec3::X, 40.0) * Vec3::Y, 2e-3);
}

#[test]
fn a_clip_bound_by_name_keeps_the_rigs_own_bone_lengths() {
    let (mut actor, own) = (Skeleton::person(), Skeleton::person());
    actor.rest("head").translation.y = 0.45;
    let clip = actor.model([actor.moving("head", [0.0; 3]), actor.turning("chest", Vec3::X, 90.0)]);
    near(
        at(&played(&clip.clip_for(&own.rig(), "x", &ClipSettings::new()).unwrap(), 1.0), "head"),
        [0.0, 1.3, 0.3],
        1e-3,
    );
}

#[test]
fn duplicates_suffixes_do_not_hide_a_joint() {
    let person = Skeleton::person();
    let lift = person.model([person.turning("upper_arm.L", Vec3::Z, 90.0)]);
    for suffix in [".001", " (1)"] {
        let rig = person.clone().renamed(|name| format!("{name}{suffix}")).rig();
        let lifted = played(&lift.clip_for(&rig, "x", &ClipSettings::new()).unwrap(), 1.0);
        near(at(&lifted, &format!("hand.L{suffix}")), [0.2, 2.0, 0.0], 1e-3);
    }
}

fn posed(rig: &Rig, node: NodeDef) -> Character {
    let builder = GraphDef::builder(rig).param("target", ParamDef::Vec3(0.0, 0.0, 0.0));
    let mut character = Character::new(&builder.build(node).unwrap());
    character.step(0.0).unwrap();
    character
}

#[test]
fn straight_limbs_bend_the_natural_way_whatever_their_axes() {
    for rig in [Skeleton::person().rig(), Skeleton::person().with_odd_axes().rig()] {
        for (side, x) in [("L", 1.0), ("R", -1.0)] {
            let bent = |names: [&str; 3], target: [f32; 3]| {
                let [root, mid, tip] = names.map(|name| format!("{name}.{side}"));
                at(&posed(&rig, TwoBoneIk::new(&root, &mid, &tip, target).over(NodeDef::rest())), &mid)
            };
            near(bent(["thigh", "shin", "foot"], [0.1 * x, 0.46, 0.0]), [0.1 * x, 0.73, 0.36], 1e-3);
            assert!(bent(["upper_arm", "forearm", "hand"], [0.55 * x, 1.45, 0.0]).z < -0.2);
        }
    }
}

#[test]
fn a_head_stays_level_and_never_snaps_as_its_target_circles() {
    let rig = Skeleton::person().with_odd_axes().rig();
    let mut looker = posed(&rig, LookAt::new([("chest", 30.0), ("head", 50.0)], "target").over(NodeDef::rest()));
    let head = rig.joint("head").unwrap();
    let to_own = rig.rest_matrices()[head.index()].inverse().unwrap();
    let mut last = None::<Vec3>;
    for degrees in 0..=360 {
        let target = turn(Vec3::Y, degrees as f32) * Vec3::new(0.0, 2.6, 2.0);
        looker.set("target", target).and(looker.step(0.0)).unwrap();
        let [side, ahead] = [Vec3::X, Vec3::Z].map(|axis| (looker.joint_matrix(head) * to_own).transform_vector(axis));
        assert!(side.y.abs() < 0.08, "it tilts by {} at {degrees}", side.y);
        assert!(last.replace(ahead).is_none_or(|last| last.distance(ahead) < 0.12), "it snaps at {degrees}");
    }
}
