//! A small VRM avatar with one of everything, in either version.

use serde_json::{Value, json};

use super::gltf::Gltf;

/// Names, parents and offsets. A part's name is its node's.
const NODES: [(&str, &str, [f32; 3]); 27] = [
    ("hips", "", [0.0, 1.0, 0.0]),
    ("spine", "hips", [0.0, 0.2, 0.0]),
    ("head", "spine", [0.0, 0.4, 0.0]),
    ("leftEye", "head", [0.03, 0.0, 0.05]),
    ("rightEye", "head", [-0.03, 0.0, 0.05]),
    ("leftUpperArm", "spine", [0.2, 0.25, 0.0]),
    ("leftLowerArm", "leftUpperArm", [0.3, 0.0, 0.0]),
    ("leftHand", "leftLowerArm", [0.25, 0.0, 0.0]),
    ("rightUpperArm", "spine", [-0.2, 0.25, 0.0]),
    ("rightLowerArm", "rightUpperArm", [-0.3, 0.0, 0.0]),
    ("rightHand", "rightLowerArm", [-0.25, 0.0, 0.0]),
    ("leftUpperLeg", "hips", [0.1, 0.0, 0.0]),
    ("leftLowerLeg", "leftUpperLeg", [0.0, -0.45, 0.0]),
    ("leftFoot", "leftLowerLeg", [0.0, -0.45, 0.0]),
    ("rightUpperLeg", "hips", [-0.1, 0.0, 0.0]),
    ("rightLowerLeg", "rightUpperLeg", [0.0, -0.45, 0.0]),
    ("rightFoot", "rightLowerLeg", [0.0, -0.45, 0.0]),
    ("hair", "head", [0.0, 0.0, -0.2]),
    ("hair1", "hair", [0.0, -0.2, 0.0]),
    ("hair2", "hair1", [0.0, -0.2, 0.0]),
    ("branch", "hair", [0.05, -0.1, 0.0]),
    ("branch1", "branch", [0.0, -0.2, 0.0]),
    ("cuff", "leftLowerArm", [0.15, 0.0, 0.0]),
    ("echo", "hips", [0.0, 0.0, 0.3]),
    ("strap", "hips", [0.0, 0.0, 0.1]),
    ("strap1", "strap", [0.0, 0.1, 0.0]),
    ("ball", "spine", [0.0, 0.0, -0.45]),
];

pub fn node(name: &str) -> usize {
    NODES.iter().position(|node| node.0 == name).unwrap()
}

/// `forward` is 1 to face +Z, or -1. Its clip `sway` moves the hips 0.3 m to +X and back, and turns the left hand.
fn body(forward: f32) -> (Gltf, usize) {
    let mut file = Gltf::new();
    for (name, parent, [x, y, z]) in NODES {
        let parent = (!parent.is_empty()).then(|| node(parent));
        file.node(parent, json!({"name": name, "translation": [x * forward, y, z * forward]}));
    }
    let face = file.face(None, &["smile", "shut", "open"]);
    file.keys("sway", 0, "translation", &[(0.0, [0.0, 1.0, 0.0]), (0.4, [0.3, 1.0, 0.0]), (0.8, [0.0, 1.0, 0.0])]);
    file.keys("sway", node("leftHand"), "rotation", &[(0.0, [0.0, 0.0, 0.0, 1.0]), (0.8, [0.6, 0.0, 0.0, 0.8])]);
    (file, face)
}

pub fn version_1() -> Gltf {
    let (mut file, face) = body(1.0);
    let bones: Value = NODES[..17].iter().map(|(name, ..)| (*name, json!({"node": node(name)}))).collect();
    let binds = |index: usize, weight: f32| json!([{"node": face, "index": index, "weight": weight}]);
    let range = |most: f32, scale: f32| json!({"inputMaxValue": most, "outputScale": scale});
    let chain = |names: &[&str]| -> Value {
        names
            .iter()
            .map(|name| json!({"node": node(name), "stiffness": 0.5, "dragForce": 0.2, "hitRadius": 0.02}))
            .collect()
    };
    file.json["extensions"] = json!({
        "VRMC_vrm": {
            "humanoid": {"humanBones": bones},
            "expressions": {"preset": {
                "happy": {"morphTargetBinds": binds(0, 0.8), "overrideBlink": "blend"},
                "blink": {"morphTargetBinds": binds(1, 1.0)},
                "aa": {"morphTargetBinds": binds(2, 1.0), "isBinary": true},
            }},
            "lookAt": {"type": "bone", "offsetFromHeadBone": [0, 0, 0],
                "rangeMapHorizontalInner": range(90.0, 10.0), "rangeMapHorizontalOuter": range(90.0, 20.0),
                "rangeMapVerticalDown": range(90.0, 10.0), "rangeMapVerticalUp": range(90.0, 10.0)},
        },
        "VRMC_springBone": {
            "colliders": [{"node": node("ball"), "shape": {"sphere": {"offset": [0, 0, 0], "radius": 0.15}}}],
            "colliderGroups": [{"colliders": [0]}],
            "springs": [
                {"joints": chain(&["hair", "hair1", "hair2"]), "colliderGroups": [0]},
                {"joints": chain(&["branch", "branch1"])},
            ],
        },
    });
    for (name, constraint) in [
        ("cuff", json!({"roll": {"source": node("leftHand"), "rollAxis": "X", "weight": 0.5}})),
        ("echo", json!({"rotation": {"source": node("leftHand")}})),
        ("strap", json!({"aim": {"source": node("leftHand"), "aimAxis": "PositiveY"}})),
    ] {
        file.json["nodes"][node(name)]["extensions"] = json!({"VRMC_node_constraint": {"constraint": constraint}});
    }
    file
}

/// It faces -Z, and has no constraints.
pub fn version_0() -> Gltf {
    let (mut file, _) = body(-1.0);
    let bones: Value = NODES[..17].iter().map(|(name, ..)| json!({"bone": name, "node": node(name)})).collect();
    let range = |scale: f32| json!({"xRange": 90, "yRange": scale});
    file.json["extensions"] = json!({"VRM": {
        "humanoid": {"humanBones": bones},
        "blendShapeMaster": {"blendShapeGroups": [
            {"name": "Joy", "presetName": "joy", "binds": [{"mesh": 0, "index": 0, "weight": 80}]},
        ]},
        "firstPerson": {"lookAtTypeName": "Bone", "lookAtHorizontalInner": range(10.0), "lookAtHorizontalOuter": range(20.0)},
        "secondaryAnimation": {"boneGroups": [{"bones": [node("hair")], "stiffiness": 0.5, "dragForce": 0.2, "center": -1}]},
    }});
    file
}
