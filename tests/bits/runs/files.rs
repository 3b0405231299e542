//! The files that the runs load: the project's own, and small ones made here.

use std::fmt::Write;
use std::io::ErrorKind;

use playgraph::Loader;
use serde_json::json;

use super::gltf::Gltf;

pub fn loader() -> Loader {
    Loader::new().files(|path| match path.file_name().and_then(|name| name.to_str()) {
        Some("mannequin.glb") => Ok(include_bytes!("../../../assets/mannequin.glb").to_vec()),
        Some("hero.ron") => Ok(include_bytes!("../../../graphs/hero.ron").to_vec()),
        Some("state-v1.ron") => Ok(include_bytes!("../../samples/state-v1.ron").to_vec()),
        Some("avatar.vrm") => Ok(super::vrm::version_1().glb()),
        Some("veer.glb") => Ok(veer_glb()),
        Some("stride.bvh") => Ok(stride_bvh("Zrotation Xrotation Yrotation").into_bytes()),
        _ => Err(ErrorKind::NotFound.into()),
    })
}

/// From -1 to 1 and back, once in `period` ticks.
pub fn wave(tick: usize, period: usize) -> f32 {
    (4.0 * (tick % period) as f32 / period as f32 - 2.0).abs() - 1.0
}

/// What the mannequin lacks: a node given as a matrix, uneven scale, uneven keys, steps, a fast turn and a spline.
pub fn arm_glb(spline: &str) -> Vec<u8> {
    let mut gltf = Gltf::new();
    let matrix = [0.0, 1.2, 1.6, 0.0, -0.7, 0.0, 0.0, 0.0, 0.0, -0.8, 0.6, 0.0, 0.1, 0.2, 0.3, 1.0];
    let top = gltf.node(None, json!({"name": "top", "matrix": matrix}));
    let arm =
        gltf.node(Some(top), json!({"name": "arm", "translation": [0.3, 0.1, 0], "rotation": [0.1, 0.7, 0.1, 0.7]}));
    let hand = gltf.node(Some(arm), json!({"name": "hand", "translation": [0, 0.4, 0.1], "scale": [1.1, 0.9, 1.3]}));
    let face = gltf.face(Some(hand), &["open"]);
    let turns = [(0.0, [0.0, 0.0, 0.0, 1.0]), (0.13, [0.5, -0.5, 0.7, 0.1]), (0.9, [-0.1, 0.7, 0.5, -0.5])];
    gltf.keys("bend", arm, "rotation", &turns);
    gltf.keys("bend", hand, "scale", &[(0.0, [1.0, 1.0, 1.0]), (0.7, [0.3, 1.7, 1.1])]);
    gltf.keys("bend", hand, "translation", &[(0.0, [0.0, 0.4, 0.1]), (0.41, [0.2, 0.3, 0.0])])["interpolation"] =
        "STEP".into();
    gltf.keys("bend", face, "weights", &[(0.1, [0.0]), (0.77, [0.9])]);
    // Each key of a spline is a tangent, a value and a tangent.
    let keys =
        [[0.0; 4], [0.1, 0.1, 0.7, 0.7], [0.9, -0.4, 0.3, 0.2], [-0.6, 0.8, 0.1, 0.0], [0.7, 0.5, 0.1, 0.5], [0.0; 4]];
    let keys = if spline == "CUBICSPLINE" { keys.to_vec() } else { vec![keys[1], keys[4]] };
    let output = gltf.floats(4, keys.as_flattened());
    gltf.channel("bend", hand, "rotation", &[0.0, 0.9], output)["interpolation"] = spline.into();
    gltf.glb()
}

/// The mannequin's `root`, rising and turning as it goes.
fn veer_glb() -> Vec<u8> {
    let mut gltf = Gltf::new();
    let root = gltf.node(None, json!({"name": "root"}));
    gltf.keys("veer", root, "translation", &[(0.0, [0.0; 3]), (0.3, [0.1, 0.05, 0.5]), (0.7, [0.6, 0.2, 0.9])]);
    gltf.keys("veer", root, "rotation", &[(0.0, [0.0, 0.0, 0.0, 1.0]), (0.7, [0.0, 0.6, 0.0, 0.8])]);
    gltf.glb()
}

/// A humanoid in centimetres, of another build than the mannequin. It sways and turns above legs that creep forward.
pub fn stride_bvh(order: &str) -> String {
    let chain = |joints: &[(String, [i32; 3])], inside: &str| {
        joints.iter().rev().fold(inside.to_owned(), |inside, (name, [x, y, z])| {
            format!("JOINT {name}\n{{\nOFFSET {x} {y} {z}\nCHANNELS 3 {order}\n{inside}}}\n")
        })
    };
    let end = |x: i32, y: i32, z: i32| format!("End Site\n{{\nOFFSET {x} {y} {z}\n}}\n");
    let (mut legs, mut arms) = (String::new(), String::new());
    for (side, x) in [("Left", 1), ("Right", -1)] {
        let sided = |(name, offset): (&str, [i32; 3])| (format!("{side}{name}"), offset);
        let leg = [("UpLeg", [11 * x, -4, 0]), ("Leg", [0, -47, 2]), ("Foot", [0, -38, -2]), ("ToeBase", [0, -6, 13])];
        let arm = [("Arm", [19 * x, 16, 0]), ("ForeArm", [24 * x, -9, -1]), ("Hand", [27 * x, -10, 1])];
        legs += &chain(&leg.map(sided), &end(0, 0, 6));
        arms += &chain(&arm.map(sided), &end(9 * x, -3, 0));
    }
    let head = chain(&[("Neck".into(), [0, 21, 0]), ("Head".into(), [0, 9, 1])], &end(0, 18, 0));
    let back = chain(&[("Spine".into(), [0, 12, 0]), ("Spine1".into(), [0, 17, 0])], &(head + &arms));
    let mut text = format!(
        "HIERARCHY\nROOT Hips\n{{\nOFFSET 0 0 0\nCHANNELS 6 Xposition Yposition Zposition {order}\n{legs}{back}}}\n\
         MOTION\nFrames: 31\nFrame Time: 0.0333333\n"
    );
    for frame in 0..31 {
        let time = frame as f32;
        write!(text, "{} {} {} 0.5 1 {}", 0.1 * time, 95.0 + 0.3 * wave(frame, 15), 0.2 * time, 0.4 * time).unwrap();
        for channel in 0..18 * 3 {
            let degrees = if channel < 8 * 3 { 0.5 } else { 25.0 };
            write!(text, " {}", degrees * wave(frame + 7 * channel, 30)).unwrap();
        }
        text.push('\n');
    }
    text
}

/// Inches with +Z up, a pivot, right angles before and after the rotation, and a spline through Euler angles.
#[cfg(feature = "fbx")]
pub fn arm_fbx(order: u8) -> String {
    format!(
        r#"; FBX 7.4.0 project file
FBXHeaderExtension: {{
  FBXVersion: 7400
}}
GlobalSettings: {{
  Properties70: {{
    P: "UpAxis", "int", "Integer", "",2
    P: "FrontAxis", "int", "Integer", "",1
    P: "FrontAxisSign", "int", "Integer", "",-1
    P: "UnitScaleFactor", "double", "Number", "",2.54
  }}
}}
Objects: {{
  Model: 1, "Model::arm", "LimbNode" {{
    Properties70: {{
      P: "RotationOrder", "enum", "", "",{order}
      P: "RotationActive", "bool", "", "",1
      P: "PreRotation", "Vector3D", "Vector", "",90,90,0
      P: "RotationPivot", "Vector3D", "Vector", "",1.5,0.25,3
      P: "Lcl Rotation", "Lcl Rotation", "", "A",17,-33,0
    }}
  }}
  Model: 2, "Model::hand", "LimbNode" {{
    Properties70: {{
      P: "RotationActive", "bool", "", "",1
      P: "PreRotation", "Vector3D", "Vector", "",0,90,0
      P: "PostRotation", "Vector3D", "Vector", "",0,0,90
      P: "Lcl Rotation", "Lcl Rotation", "", "A",90,0,90
      P: "Lcl Translation", "Lcl Translation", "", "A",0,11,0
    }}
  }}
  AnimationStack: 4, "AnimStack::spin", "" {{
  }}
  AnimationLayer: 5, "AnimLayer::Base", "" {{
  }}
  AnimationCurveNode: 6, "AnimCurveNode::R", "" {{
    Properties70: {{
      P: "d|X", "Number", "", "A",17
      P: "d|Y", "Number", "", "A",-33
    }}
  }}
  AnimationCurve: 7, "AnimCurve::", "" {{
    KeyTime: *2 {{ a: 0,46186158000 }}
    KeyValueFloat: *2 {{ a: 0,290 }}
    KeyAttrFlags: *1 {{ a: 1032 }}
    KeyAttrDataFloat: *4 {{ a: 0,0,218434821,0 }}
    KeyAttrRefCount: *1 {{ a: 2 }}
  }}
}}
Connections: {{
  C: "OO",1,0
  C: "OO",2,1
  C: "OO",5,4
  C: "OO",6,5
  C: "OP",6,1, "Lcl Rotation"
  C: "OP",7,6, "d|Z"
}}
"#
    )
}
