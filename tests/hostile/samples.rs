//! Small files that use most of what each format can say.

use std::fmt::Write;
use std::sync::LazyLock;

use playgraph::glam::{Mat4, Quat};
use playgraph::*;
use serde_json::json;

use crate::common::gltf::Gltf;

/// Names, parents and offsets, depth first.
pub const BODY: [(&str, usize, [f32; 3]); 17] = [
    ("root", 0, [0.0; 3]),
    ("hips", 0, [0.0, 1.0, 0.0]),
    ("spine", 1, [0.0, 0.2, 0.0]),
    ("neck", 2, [0.0, 0.3, 0.0]),
    ("head", 3, [0.0, 0.1, 0.0]),
    ("upper_arm.L", 2, [0.2, 0.25, 0.0]),
    ("forearm.L", 5, [0.3, 0.0, -0.01]),
    ("hand.L", 6, [0.25, 0.0, 0.01]),
    ("upper_arm.R", 2, [-0.2, 0.25, 0.0]),
    ("forearm.R", 8, [-0.3, 0.0, -0.01]),
    ("hand.R", 9, [-0.25, 0.0, 0.01]),
    ("thigh.L", 1, [0.1, -0.05, 0.0]),
    ("shin.L", 11, [0.0, -0.45, 0.02]),
    ("foot.L", 12, [0.0, -0.42, -0.02]),
    ("thigh.R", 1, [-0.1, -0.05, 0.0]),
    ("shin.R", 14, [0.0, -0.45, 0.02]),
    ("foot.R", 15, [0.0, -0.42, -0.02]),
];

/// A skinned humanoid with a morph, and the clips `walk`, `jump` and `pose`.
pub fn gltf() -> Gltf {
    let mut file = Gltf::new();
    for (index, (name, parent, offset)) in BODY.into_iter().enumerate() {
        file.node((index > 0).then_some(parent), json!({"name": name, "translation": offset}));
    }
    let face = file.face(None, &["smile"]);
    let accessor = |file: &mut Gltf, bytes: &[u8], component: u32, kind: &str, count: usize| {
        let view = file.view(bytes);
        file.push("accessors", json!({"bufferView": view, "componentType": component, "type": kind, "count": count}))
    };
    let binds = [Mat4::IDENTITY, Mat4::from_translation([0.0, -1.0, 0.0].into())].map(|bind| bind.to_cols_array());
    let binds: Vec<u8> = binds.as_flattened().iter().flat_map(|number| number.to_le_bytes()).collect();
    let binds = accessor(&mut file, &binds, 5126, "MAT4", 2);
    file.json["nodes"][face]["skin"] =
        file.push("skins", json!({"joints": [0, 1], "inverseBindMatrices": binds})).into();
    let joints = accessor(&mut file, &[0, 1, 0, 0].repeat(3), 5121, "VEC4", 3);
    let (weights, indices) =
        (file.floats(4, &[0.5, 0.5, 0.0, 0.0].repeat(3)), accessor(&mut file, &[0, 1, 2], 5121, "SCALAR", 3));
    let (which, values) = (file.view(&[1]), file.view(&[0, 0, 128, 63].repeat(3)));
    let sparse =
        json!({"count": 1, "indices": {"bufferView": which, "componentType": 5121}, "values": {"bufferView": values}});
    let sparse = file.push("accessors", json!({"componentType": 5126, "type": "VEC3", "count": 3, "sparse": sparse}));
    file.json["meshes"][0]["primitives"][0] = json!({
        "attributes": {"POSITION": 0, "NORMAL": 0, "JOINTS_0": joints, "WEIGHTS_0": weights},
        "indices": indices,
        "targets": [{"POSITION": sparse}],
    });
    let swing = |by: f32| [(0.0, by), (0.5, -by), (1.0, by)].map(|(at, by)| (at, Quat::from_rotation_x(by).to_array()));
    file.keys("walk", 0, "translation", &[(0.0, [0.0; 3]), (1.0, [0.0, 0.0, 1.0])]);
    file.keys("walk", 11, "rotation", &swing(0.4));
    file.keys("walk", 14, "rotation", &swing(-0.4));
    file.keys("walk", face, "weights", &[(0.0, [0.0]), (1.0, [1.0])]);
    let spline =
        file.floats(3, &[0.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 1.0, 0.0, 0.0, -1.0, 0.0, 0.0, 1.0, 0.3, 0.0, 0.0, 0.0]);
    file.channel("jump", 1, "translation", &[0.0, 0.5], spline)["interpolation"] = "CUBICSPLINE".into();
    file.keys("jump", 2, "scale", &[(0.0, [1.0; 3]), (0.25, [1.0, 1.2, 1.0])])["interpolation"] = "STEP".into();
    file.keys("jump", 0, "rotation", &[(0.0, [0.0, 0.0, 0.0, 1.0]), (0.5, Quat::from_rotation_y(1.0).into())]);
    file.keys("pose", 6, "rotation", &swing(1.0)[..1]);
    file
}

/// The same body from its hips down, over three frames.
pub fn bvh() -> String {
    fn joint(text: &mut String, index: usize) {
        let ((name, _, [x, y, z]), word) = (BODY[index], if index == 1 { "ROOT" } else { "JOINT" });
        let moves = if index == 1 { "6 Xposition Yposition Zposition" } else { "3" };
        writeln!(text, "{word} {name}\n{{\nOFFSET {x} {y} {z}\nCHANNELS {moves} Zrotation Xrotation Yrotation")
            .unwrap();
        let children: Vec<_> = (index + 1..BODY.len()).filter(|&child| BODY[child].1 == index).collect();
        children.iter().for_each(|&child| joint(text, child));
        text.push_str(if children.is_empty() { "End Site\n{\nOFFSET 0 0 0.1\n}\n}\n" } else { "}\n" });
    }
    let mut text = "HIERARCHY\n".to_owned();
    joint(&mut text, 1);
    let frame = |frame: usize| format!("0 0 {frame} {}\n", format!("0 {} 0 ", 5 * frame).repeat(BODY.len() - 1));
    text + "MOTION\nFrames: 3\nFrame Time: 0.1\n" + &(0..3).map(frame).collect::<String>()
}

/// A skinned triangle with a blend shape, and a take that turns its bone.
pub const FBX: &str = r#"; FBX 7.4.0 project file
FBXHeaderExtension: { FBXVersion: 7400 }
GlobalSettings: { Properties70: {
  P: "UnitScaleFactor", "double", "Number", "",100
  P: "UpAxis", "int", "Integer", "",1
  P: "TimeMode", "enum", "", "",6
} }
Objects: {
  Model: 1, "Model::arm", "LimbNode" { Properties70: {
    P: "Lcl Scaling", "Lcl Scaling", "", "A",1,1,1
    P: "PreRotation", "Vector3D", "Vector", "",0,0,10
  } }
  Model: 2, "Model::tip", "LimbNode" { Properties70: {
    P: "Lcl Translation", "Lcl Translation", "", "A",0,1,0
    P: "InheritType", "enum", "", "",2
  } }
  Model: 10, "Model::skin", "Mesh" { }
  Geometry: 11, "Geometry::", "Mesh" {
    Vertices: *12 { a: 0,0,0,1,0,0,1,1,0,0,1,0 }
    PolygonVertexIndex: *4 { a: 0,1,2,-4 }
  }
  Deformer: 12, "Deformer::", "Skin" { }
  Deformer: 13, "SubDeformer::", "Cluster" {
    Indexes: *2 { a: 2,3 }
    Weights: *2 { a: 1,0.5 }
    Transform: *16 { a: 1,0,0,0,0,1,0,0,0,0,1,0,0,-1,0,1 }
    TransformLink: *16 { a: 1,0,0,0,0,1,0,0,0,0,1,0,0,1,0,1 }
  }
  Deformer: 14, "Deformer::", "BlendShape" { }
  Deformer: 15, "SubDeformer::smile", "BlendShapeChannel" {
    DeformPercent: 0
    FullWeights: *1 { a: 100 }
  }
  Geometry: 16, "Geometry::smile", "Shape" {
    Indexes: *1 { a: 1 }
    Vertices: *3 { a: 0,0,1 }
  }
  AnimationStack: 4, "AnimStack::spin", "" { Properties70: {
    P: "LocalStart", "KTime", "Time", "",0
    P: "LocalStop", "KTime", "Time", "",46186158000
  } }
  AnimationLayer: 5, "AnimLayer::Base", "" { }
  AnimationCurveNode: 6, "AnimCurveNode::R", "" { }
  AnimationCurveNode: 8, "AnimCurveNode::DeformPercent", "" { }
  AnimationCurve: 7, "AnimCurve::", "" {
    KeyTime: *2 { a: 0,46186158000 }
    KeyValueFloat: *2 { a: 0,90 }
    KeyAttrFlags: *1 { a: 8 }
    KeyAttrDataFloat: *4 { a: 0,0,0,0 }
    KeyAttrRefCount: *1 { a: 2 }
  }
}
Connections: {
  C: "OO",1,0
  C: "OO",2,1
  C: "OO",10,0
  C: "OO",11,10
  C: "OO",12,11
  C: "OO",13,12
  C: "OO",2,13
  C: "OO",14,11
  C: "OO",15,14
  C: "OO",16,15
  C: "OO",5,4
  C: "OO",6,5
  C: "OO",8,5
  C: "OP",6,1, "Lcl Rotation"
  C: "OP",8,15, "DeformPercent"
  C: "OP",7,6, "d|Z"
  C: "OP",7,8, "d|DeformPercent"
}
"#;

pub const AVATAR: &str = r#"// Corrections.
Avatar(
    joints: {"LeftHand": "hand.L", "Spine": "spine", "Neck": None, "RightFoot": "foot.R", "Hips": "hips"},
    root: "root",
    facing: (0, 0, 1),
    ranges: {"RightLowerArm": (bend: (0, 30), spread: (0, 0)), "LeftUpperLeg": (bend: (-5, 5), twist: (-10, 10))},
    clamp: true,
)"#;

pub const GRAPH: &str = r#"// A walker, à la carte.
Graph(
    rig: "body.glb",
    clips: {"walk": (events: [(0.5, "step")], root_motion: (joint: "root"))},
    params: {"v": Damped(0, 0.1), "p": Bool(false), "n": Int(0), "at": Vec3(0, 1, 1), "go": Trigger},
    root: Slots(name: "s0", input: StateMachine(
        name: "m0",
        states: {"a": Mixer([("v", Loop("walk")), (0.5, Loop("pose"))]), "b": Once("jump")},
        transitions: [(from: "a", to: "b", when: "go || p"), (from: "b", to: "a", after_passes: 1)],
    )),
)"#;

pub const RECORDING: &str = r#"{"version": 1, "inputs": [
{"seed": 7}, {"set": ["v", [0.5]]}, {"set": ["at", [0, 1, 2]]}, {"set_undamped": ["v", 1]}, {"advance": 0.1}, "pose",
{"fire": "go"}, {"set_speed": [[0], 2]}, {"set_weight": [[0, 0, 1], 0.2]}, {"advance": 0.1}, "pose",
{"seek": [[0, 1], 0.2]}, {"restart": ["m0", 0.5]}, {"set_paused": ["m0", false]}, {"advance": 0.3}, "pose",
{"stop": ["s0", null]}, {"advance": 0.1}, "pose"
]}"#;

pub static GLB: LazyLock<Vec<u8>> = LazyLock::new(|| gltf().glb());
pub static MODEL: LazyLock<Model> = LazyLock::new(|| Model::from_bytes(&GLB).unwrap());
pub static DEF: LazyLock<GraphDef> = LazyLock::new(|| loader(&[]).load_str(GRAPH, "graph.ron").unwrap());

/// A loader that has these files, and else `body.glb`, `body.bvh` and `avatar.ron`.
pub fn loader(files: &[(&str, &[u8])]) -> Loader {
    let files: Vec<_> = files.iter().map(|(name, bytes)| (name.to_string(), bytes.to_vec())).collect();
    Loader::new().files(move |path| match files.iter().find(|(name, _)| path.ends_with(name)) {
        Some((_, bytes)) => Ok(bytes.clone()),
        None if path.ends_with("body.glb") => Ok(GLB.clone()),
        None if path.ends_with("body.bvh") => Ok(bvh().into()),
        None if path.ends_with("avatar.ron") => Ok(AVATAR.into()),
        None => Err(std::io::ErrorKind::NotFound.into()),
    })
}
