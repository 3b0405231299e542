//! Every humanoid among the shared assets, with every other.

use playgraph::Part::*;
use playgraph::glam::Vec3;
use playgraph::*;

use crate::support::*;

const UAL: &str = "humanoids/ual/AnimationLibrary_Godot_Standard.gltf";
const MANNEQUINY: &str = "humanoids/mannequiny/mannequiny-0.3.0.glb";

/// Each file with its left upper arm, forearm, thigh and shin, so that the test does not take the mapping's word.
const CAST: [(&str, &str); 18] = [
    (UAL, "DEF-upper_arm.L DEF-forearm.L DEF-thigh.L DEF-shin.L"),
    (MANNEQUINY, "upperarm.l lowerarm.l thigh.l calf.l"),
    ("humanoids/kaykit/Knight.glb", "upperarm.l lowerarm.l upperleg.l lowerleg.l"),
    ("humanoids/quaternius/Casual.glb", QUATERNIUS),
    ("humanoids/quaternius/CyberpunkCharacter.glb", QUATERNIUS),
    ("humanoids/quaternius/Robot.glb", "UpperArm.L LowerArm.L UpperLeg.L LowerLeg.L"),
    ("formats/AstronautFinn-draco.glb", QUATERNIUS),
    ("formats/CyberpunkCharacter-meshopt.glb", QUATERNIUS),
    ("fbx/Male_Casual.fbx", QUATERNIUS),
    ("fbx/pab_arnaud.fbx", MOTION_BUILDER),
    ("fbx/pab_locomotions.fbx", MOTION_BUILDER),
    ("bvh/cmu_01_01.bvh", MOTION_BUILDER),
    ("bvh/cmu_02_01.bvh", MOTION_BUILDER),
    ("bvh/cmu_02_05.bvh", "lShldr lForeArm lThigh lShin"),
    ("khronos/CesiumMan.glb", "node16 node17 node7 node8"),
    ("khronos/RiggedFigure.glb", "arm_joint_L_1 arm_joint_L_2 leg_joint_L_1 leg_joint_L_2"),
    ("vrm/EmissionTest.vrm", "Character1_LeftArm Character1_LeftForeArm Character1_LeftUpLeg Character1_LeftLeg"),
    ("vrm/test.vrma", "leftUpperArm leftLowerArm leftUpperLeg leftLowerLeg"),
];
const QUATERNIUS: &str = "UpperArm.L LowerArm.L UpperLeg.L LowerLeg.L";
const MOTION_BUILDER: &str = "LeftArm LeftForeArm LeftUpLeg LeftLeg";

fn cast() -> Option<Vec<(&'static str, Model, Avatar)>> {
    let member = |(file, names): (&'static str, &str)| {
        let model = shared(file)?;
        let avatar = Avatar::new(model.rig()).unwrap();
        let found = [LeftUpperArm, LeftLowerArm, LeftUpperLeg, LeftLowerLeg].map(|part| avatar.joint(part).unwrap());
        assert_eq!(found.map(|joint| model.rig().joint_name(joint)).join(" "), names);
        Some((file, model, avatar))
    };
    CAST.into_iter().map(member).collect()
}

/// Each half of each limb, in the axes of the way that the rig faces.
fn limbs(avatar: &Avatar, matrices: &[JointMatrix]) -> Vec<Option<Vec3>> {
    let left = [
        (LeftUpperArm, LeftLowerArm),
        (LeftLowerArm, LeftHand),
        (LeftUpperLeg, LeftLowerLeg),
        (LeftLowerLeg, LeftFoot),
    ];
    let limb = |(from, to)| {
        let at = |part| Some(matrices[avatar.joint(part)?.index()].translation());
        let (limb, forward) = (at(to)? - at(from)?, avatar.facing());
        Some(Vec3::new(limb.dot(Vec3::Y.cross(forward)), limb.y, limb.dot(forward)))
    };
    left.into_iter().flat_map(|(from, to)| [(from, to), (from.mirrored(), to.mirrored())]).map(limb).collect()
}

#[test]
fn every_clip_plays_on_every_humanoid() {
    let Some(cast) = cast() else { return };
    let (mut count, mut worst_degrees, mut worst_stretch) = (0, (0.0, String::new()), (0.0, String::new()));
    for (from, source, source_avatar) in &cast {
        for raw in source.raw_clips().iter().filter(|raw| !raw.tracks.is_empty()) {
            let (own, seconds) = (source.clip(&raw.name).unwrap(), raw.seconds().min(3.0));
            let times = [0.0, 0.137, 0.41, 0.771, 1.0].map(|share| share * seconds);
            let wanted = times.map(|time| limbs(source_avatar, played(&own, time).joint_matrices()));
            for (to, target, avatar) in cast.iter().filter(|(to, ..)| to != from) {
                let clip = source.clip_for(target.rig(), &raw.name, &retarget().range(0.0, seconds)).unwrap();
                let rest = limbs(avatar, target.rig().rest_matrices());
                for (time, wanted) in times.iter().zip(&wanted) {
                    for (limb, found) in limbs(avatar, played(&clip, *time).joint_matrices()).into_iter().enumerate() {
                        let (Some(found), Some(wanted), Some(rest)) = (found, wanted[limb], rest[limb]) else {
                            continue;
                        };
                        let degrees = libm::atan2f(found.cross(wanted).length(), found.dot(wanted)).to_degrees();
                        for (worst, error) in [
                            (&mut worst_degrees, degrees),
                            (&mut worst_stretch, (found.length() / rest.length() - 1.0).abs()),
                        ] {
                            if error > worst.0 || error.is_nan() {
                                *worst = (error, format!("{from} `{}` at {time} on {to}, limb {limb}", raw.name));
                            }
                        }
                    }
                }
                count += 1;
            }
        }
    }
    println!("{count} clips; worst angle {worst_degrees:?}; worst stretch {worst_stretch:?}");
    assert!(count > 3000 && worst_degrees.0 < 10.0 && worst_stretch.0 < 0.01);
}

fn furthest(a: &Clip, b: &Clip) -> f32 {
    let apart = |share: f64| {
        let [a, b] = [a, b].map(|clip| played(clip, share * clip.seconds()));
        let pairs = a.joint_matrices().iter().zip(b.joint_matrices());
        pairs.map(|(a, b)| a.translation().distance(b.translation())).fold(0.0, f32::max)
    };
    [0.0, 0.137, 0.5, 0.771, 1.0].map(apart).into_iter().fold(0.0, f32::max)
}

#[test]
fn a_rig_retargeted_to_itself_is_unchanged() {
    for (file, model, _) in cast().into_iter().flatten() {
        for raw in model.raw_clips().iter().take(4) {
            let again = model.clip_for(model.rig(), &raw.name, &retarget()).unwrap();
            assert!(furthest(&again, &model.clip(&raw.name).unwrap()) < 1e-3, "{file} `{}`", raw.name);
        }
    }
}

/// The test above takes a short cut; this one goes the whole way, on rigs whose clips turn only parts of the body.
#[test]
fn the_trip_through_muscles_loses_under_a_millimetre() {
    for (model, clips) in
        [(Some(mannequin()), ["walk", "kick", "roll"]), (shared(UAL), ["Walk_Loop", "Punch_Jab", "Roll_RM"])]
    {
        let Some(model) = model else { return };
        let avatar = Avatar::new(model.rig()).unwrap();
        for name in clips {
            let human = HumanClip::new(&avatar, model.raw_clip(name).unwrap()).unwrap();
            let (again, own) = (human.clip_for(&avatar, &ClipSettings::new()).unwrap(), model.clip(name).unwrap());
            println!("{name}: {} m apart; {} bytes against {}", furthest(&again, &own), again.bytes(), own.bytes());
            assert!(furthest(&again, &own) < 1e-3 && again.bytes() <= own.bytes() * 3 / 2, "{name}");
        }
    }
}

/// How far the left ankle gets from where it landed, over ground that moves at `speed`.  
fn slide(clip: &Clip, avatar: &Avatar, (from, to): (f64, f64), speed: f32) -> f32 {
    let on_ground = |step: u32| {
        let time = from + (to - from) * f64::from(step) / 24.0;
        played(clip, time).joint_matrix(avatar.joint(LeftFoot).unwrap()).translation()
            + avatar.facing() * speed * time as f32
    };
    (1..=24).map(|step| on_ground(step).distance(on_ground(0))).fold(0.0, f32::max)
}

/// The longest span in which the source's left ankle is all but still.
fn stance(clip: &Clip, avatar: &Avatar, speed: f32) -> (f64, f64) {
    let frames: Vec<f64> = (0..(clip.seconds() * 30.0) as u32).map(|frame| f64::from(frame) / 30.0).collect();
    let still = |time: &f64| slide(clip, avatar, (*time, time + 1.0 / 30.0), speed) < 0.005 * avatar.leg_length();
    let runs = frames.chunk_by(|a, b| still(a) == still(b)).filter(|run| still(&run[0]));
    runs.max_by_key(|run| run.len()).map(|run| (run[0], run[run.len() - 1] + 1.0 / 30.0)).unwrap()
}

#[test]
fn a_locked_foot_slides_under_a_centimetre_in_a_step() {
    let Some(cast) = cast() else { return };
    let walks = [
        (Some(mannequin()), "walk", 1.5),
        (shared("fbx/pab_locomotions.fbx"), "walk", 0.0),
        (shared("bvh/cmu_02_01.bvh"), "#0", 0.0),
    ];
    for (source, name, speed) in walks {
        let source = source.unwrap();
        let source_avatar = Avatar::new(source.rig()).unwrap();
        let span = stance(&source.clip(name).unwrap(), &source_avatar, speed);
        assert!(span.1 - span.0 > 0.15, "{span:?}");
        let mut worst = [0.0f32; 2];
        for (_, target, avatar) in &cast {
            for (worst, lock) in worst.iter_mut().zip([false, true]) {
                let clip = source.clip_for(target.rig(), name, &retarget().lock_feet(lock)).unwrap();
                let slid = slide(&clip, avatar, span, speed * avatar.leg_length() / source_avatar.leg_length());
                // As on a person, whose legs are 0.9 m long.
                *worst = worst.max(slid / avatar.leg_length() * 0.9);
            }
        }
        println!("{source:?} from {span:?}: {worst:?} m, free and locked");
        assert!(worst[0] > 0.01 && worst[1] < 0.01);
    }
}

#[test]
fn locking_feet_keeps_a_loop_whole() {
    let (mut stubby, source) = (Skeleton::person(), mannequin());
    ["foot.L", "foot.R"].iter().for_each(|foot| stubby.rest(foot).translation *= 0.5);
    for name in ["walk", "run", "idle", "strafe_left"] {
        let clip = source.clip_for(&stubby.rig(), name, &retarget().lock_feet(true)).unwrap();
        for joint in ["hips", "shin.L", "foot.L", "foot.R"] {
            near(at(&played(&clip, clip.seconds()), joint), at(&played(&clip, 0.0), joint), 1e-3);
        }
    }
}
