//! Finding the parts of a humanoid in a rig: by name, by shape, from a VRM and from an avatar file.

use playgraph::Part::*;
use playgraph::glam::Vec3;
use playgraph::*;
use serde_json::json;

use crate::support::*;

/// A rig from chains of names. `*` is the side; a name that ends in `!` is a helper, and the others are the parts
/// in their usual order. The legs hang from `trunk[hips]`, and the arms from `trunk[chest]`.
fn check(sides: [&str; 2], trunk: &str, (hips, chest): (usize, usize), leg: &str, arm: &str, finger: &str) {
    let mut body = Skeleton::default();
    let mut wanted = Vec::new();
    let mut chain = |parent: &str, names: &str, step: [f32; 3], parts: &[Part]| {
        let (mut parent, mut parts) = (parent.to_owned(), parts.iter());
        for (index, written) in names.split(',').enumerate() {
            let name = written.trim_end_matches('!');
            let first = [step[0].signum() * 0.1, 0.0, 0.0];
            body.add(name, &parent, if index == 0 && step[0] != 0.0 { first } else { step });
            wanted.extend((name == written).then(|| (*parts.next().unwrap(), name.to_owned())));
            parent = name.to_owned();
        }
        wanted.last().unwrap().1.clone()
    };
    chain("", trunk, [0.0, 0.1, 0.0], &[Hips, Spine, Chest, UpperChest, Neck, Head]);
    let trunk: Vec<&str> = trunk.split(',').map(|name| name.trim_end_matches('!')).collect();
    for (side, x) in sides.into_iter().zip([1.0, -1.0]) {
        let own = |parts: [Part; 4]| parts.map(|part| if x < 0.0 { part.mirrored() } else { part });
        let legs = own([LeftUpperLeg, LeftLowerLeg, LeftFoot, LeftToes]);
        chain(trunk[hips], &leg.replace('*', side), [0.001 * x, -0.3, 0.0], &legs);
        let arms = own([LeftShoulder, LeftUpperArm, LeftLowerArm, LeftHand]);
        let hand = chain(trunk[chest], &arm.replace('*', side), [0.2 * x, 0.0, 0.0], &arms);
        let fingers = own([LeftIndexProximal, LeftIndexIntermediate, LeftIndexDistal, Hips]);
        chain(&hand, &finger.replace('*', side), [0.03 * x, 0.0, 0.0], &fingers);
    }
    let rig = body.rig();
    let avatar = Avatar::new(&rig).unwrap();
    let found: Vec<_> = Part::all().filter_map(|p| Some((p, rig.joint_name(avatar.joint(p)?).to_owned()))).collect();
    wanted.sort();
    assert_eq!(found, wanted);
}

#[test]
fn mixamo_names_are_understood() {
    let own = |names: &str| names.split(',').map(|name| format!("mixamorig:{name}")).collect::<Vec<_>>().join(",");
    let [trunk, leg, arm, finger] = [
        "Hips,Spine,Spine1,Spine2,Neck,Head,HeadTop_End!",
        "*UpLeg,*Leg,*Foot,*ToeBase,*Toe_End!",
        "*Shoulder,*Arm,*ForeArm,*Hand",
        "*HandIndex1,*HandIndex2,*HandIndex3,*HandIndex4!",
    ]
    .map(own);
    check(["Left", "Right"], &trunk, (0, 3), &leg, &arm, &finger);
}

#[test]
fn unreal_names_are_understood() {
    let trunk = "root!,pelvis,spine_01,spine_02!,spine_03,spine_04!,spine_05,neck_01,neck_02!,head";
    let (leg, arm) = ("thigh_*,calf_*,foot_*,ball_*", "clavicle_*,upperarm_*,lowerarm_*,hand_*");
    check(["l", "r"], trunk, (1, 6), leg, arm, "index_metacarpal_*!,index_01_*,index_02_*,index_03_*");
}

#[test]
fn rigify_names_are_understood() {
    let trunk = "root!,DEF-spine,DEF-spine.001,DEF-spine.002,DEF-spine.003,DEF-spine.004,DEF-spine.005!,DEF-spine.006";
    let leg = "DEF-thigh.*,DEF-thigh.*.001!,DEF-shin.*,DEF-shin.*.001!,DEF-foot.*,DEF-toe.*";
    let arm = "DEF-shoulder.*,DEF-upper_arm.*,DEF-upper_arm.*.001!,DEF-forearm.*,DEF-forearm.*.001!,DEF-hand.*";
    check(["L", "R"], trunk, (1, 4), leg, arm, "DEF-palm.01.*!,DEF-f_index.01.*,DEF-f_index.02.*,DEF-f_index.03.*");
}

#[test]
fn vroid_names_are_understood() {
    let trunk = "Root!,J_Bip_C_Hips,J_Bip_C_Spine,J_Bip_C_Chest,J_Bip_C_UpperChest,J_Bip_C_Neck,J_Bip_C_Head";
    let leg = "J_Bip_*_UpperLeg,J_Bip_*_LowerLeg,J_Bip_*_Foot,J_Bip_*_ToeBase";
    let arm = "J_Bip_*_Shoulder,J_Bip_*_UpperArm,J_Bip_*_LowerArm,J_Bip_*_Hand";
    check(["L", "R"], trunk, (1, 4), leg, arm, "J_Bip_*_Index1,J_Bip_*_Index2,J_Bip_*_Index3");
}

#[test]
fn biped_names_are_understood() {
    let trunk =
        "Bip01!,Bip01 Pelvis,Bip01 Spine!,Bip01 Spine1,Bip01 Spine2,Bip01 Spine3,Bip01 Neck,Bip01 Head,Bip01 HeadNub!";
    let leg = "Bip01 * Thigh,Bip01 * Calf,Bip01 * Foot,Bip01 * Toe0,Bip01 * Toe0Nub!";
    let arm = "Bip01 * Clavicle,Bip01 * UpperArm,Bip01 * Forearm,Bip01 * Hand";
    check(["L", "R"], trunk, (2, 6), leg, arm, "Bip01 * Finger1,Bip01 * Finger11,Bip01 * Finger12,Bip01 * Finger1Nub!");
}

#[test]
fn daz_names_are_understood() {
    let trunk = "hip,abdomenLower,abdomenUpper!,chestLower,chestUpper,neckLower,neckUpper!,head";
    let leg = "*ThighBend,*ThighTwist!,*Shin,*Foot,*Metatarsals!,*Toe";
    let arm = "*Collar,*ShldrBend,*ShldrTwist!,*ForearmBend,*ForearmTwist!,*Hand";
    check(["l", "r"], trunk, (0, 4), leg, arm, "*Carpal1!,*Index1,*Index2,*Index3");
}

#[test]
fn joints_named_for_where_they_are_are_understood() {
    let (leg, arm) = ("*_hip,*_knee,*_ankle,*_foot", "*_collar,*_shoulder,*_elbow,*_wrist");
    check(["left", "right"], "pelvis,spine1,spine2,spine3,neck,head", (0, 3), leg, arm, "*_index1,*_index2,*_index3");
}

#[test]
fn a_rig_with_no_names_is_mapped_by_its_shape() {
    let avatar = Avatar::new(&Skeleton::person().renamed(|_| String::new()).rig()).unwrap();
    for (part, name) in [(Hips, "hips"), (Head, "head"), (LeftHand, "hand.L"), (RightLowerLeg, "shin.R")] {
        assert_eq!(avatar.joint(part).map(Joint::index), Some(Skeleton::person().index(name)));
    }
}

#[test]
fn animals_and_kneeless_figures_are_not_humanoids() {
    for file in [
        "khronos/Fox.glb",
        "creatures/Alpaca.glb",
        "creatures/InfiniteSkinnedTentacle.glb",
        "humanoids/kenney/character-female-a.glb",
    ] {
        let Some(model) = shared(file) else { return };
        refused(Avatar::new(model.rig()), &["not a humanoid"]);
    }
}

/// The person facing away, with names that say nothing, so that only the table can tell its sides.
fn vrm(extension: impl Fn(Vec<(String, usize)>) -> serde_json::Value) -> Model {
    let body = Skeleton::person();
    let node = |(index, joint): (usize, &RawJoint)| {
        let children: Vec<usize> = (0..body.0.len()).filter(|&child| body.0[child].parent == Some(index)).collect();
        json!({"translation": (joint.rest.translation * Vec3::new(-1.0, 1.0, -1.0)).to_array(), "children": children})
    };
    let mut table = vec![("hips".to_owned(), body.index("hips"))];
    for (side, letter) in [("left", "L"), ("right", "R")] {
        let parts = ["UpperArm", "LowerArm", "Hand", "UpperLeg", "LowerLeg", "Foot"];
        let joints =
            ["upper_arm", "forearm", "hand", "thigh", "shin", "foot"].map(|j| body.index(&format!("{j}.{letter}")));
        table.extend(parts.map(|part| format!("{side}{part}")).into_iter().zip(joints));
    }
    let nodes: Vec<_> = body.0.iter().enumerate().map(node).collect();
    let file = json!({"asset": {"version": "2.0"}, "nodes": nodes, "extensions": extension(table)});
    Model::from_bytes(file.to_string().as_bytes()).unwrap()
}

#[test]
fn vrm_tables_of_both_versions_map_a_rig_and_it_plays_facing_forward() {
    let old = vrm(|table| {
        let bones: Vec<_> = table.iter().map(|(bone, node)| json!({"bone": bone, "node": node})).collect();
        json!({"VRM": {"humanoid": {"humanBones": bones}}})
    });
    let new = vrm(|table| {
        let bones: serde_json::Map<_, _> =
            table.into_iter().map(|(bone, node)| (bone, json!({"node": node}))).collect();
        json!({"VRMC_vrm": {"humanoid": {"humanBones": bones}}})
    });
    let person = Skeleton::person();
    let source = person.model([person.turning("upper_arm.L", Vec3::Y, -90.0)]);
    for model in [old, new] {
        let character = played(&source.clip_for(model.rig(), "x", &retarget()).unwrap(), 1.0);
        near(character.joint_matrices()[person.index("hand.L")].translation(), [0.2, 1.45, 0.55], 1e-3);
    }
}

fn corrected(avatar: &'static str) -> Result<GraphDef> {
    let loader =
        Loader::new().files(move |path| if path.ends_with("a.ron") { Ok(avatar.into()) } else { std::fs::read(path) });
    let clips = r#"{"x": (file: "assets/mannequin.glb", clip: "punch", retarget: true)}"#;
    loader.load_str(
        &format!(r#"Graph(rig: "assets/mannequin.glb", avatar: "a.ron", clips: {clips}, root: Once("x"))"#),
        "g.ron",
    )
}

#[test]
fn an_avatar_file_corrects_the_mapping_and_limits_a_joint() {
    let file = r#"Avatar(joints: {"LeftHand": "fingers.L", "Neck": None}, ranges: {"RightLowerArm": (bend: (0, 30), spread: (0, 0))})"#;
    let graph = corrected(file).unwrap();
    let avatar = Avatar::new(graph.rig()).unwrap();
    assert_eq!((avatar.joint(LeftHand), avatar.joint(Neck)), (graph.rig().joint("fingers.L").ok(), None));
    let elbow = |character: &Character| {
        direction(character, "upper_arm.R", "forearm.R").dot(direction(character, "forearm.R", "hand.R"))
    };
    assert!(elbow(&played(&mannequin().clip("punch").unwrap(), 0.2)) < 0.5);
    assert!((elbow(&played(graph.clips().get("x").unwrap(), 0.2)) - 0.866).abs() < 0.01);
}

#[test]
fn faults_in_an_avatar_file_have_their_place() {
    refused(corrected("Avatar(joints: {\n\"LeftHnad\": \"hand.L\"})"), &["a.ron:2:1:", "`LeftHand`"]);
    refused(corrected("Avatar(joints: {\n\"LeftHand\": \"hnad.L\"})"), &["a.ron:2:13:", "`hand.L`"]);
    refused(corrected("Avatar(jionts: {})"), &["a.ron:1:", "`joints`"]);
    refused(corrected(r#"Avatar(joints: {"LeftLowerArm": None})"#), &["a.ron", "LeftLowerArm"]);
    refused(corrected(r#"Avatar(joints: {"Neck": "head", "Head": "head"})"#), &["both Neck and Head"]);
    refused(corrected(r#"Avatar(ranges: {"Head": (bend: (NaN, 0))})"#), &["range of Head"]);
    refused(corrected(r#"Avatar(root: "head")"#), &["not above the hips"]);
}
