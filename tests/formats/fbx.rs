//! FBX's rotations, axes, units, skins and blend shapes.

use playgraph::glam::Vec3;
use playgraph::*;

use crate::support::*;

const SECOND: i64 = 46_186_158_000;
const METRES: &str = r#"P: "UnitScaleFactor", "double", "Number", "",100"#;

/// A joint `arm` with these properties, and a child `tip` one unit along Y. An empty take comes first; in the take
/// `spin`, from 2 s to 6 s, `arm` turns about Z in a straight line to `degrees`.
fn scene(settings: &str, properties: &str, degrees: f32) -> String {
    let (start, stop) = (2 * SECOND, 6 * SECOND);
    format!(
        r#"; FBX 7.4.0 project file
FBXHeaderExtension: {{
  FBXVersion: 7400
}}
GlobalSettings: {{
  Properties70: {{
    {settings}
  }}
}}
Objects: {{
  Model: 1, "Model::arm", "LimbNode" {{
    Properties70: {{
      {properties}
    }}
  }}
  Model: 2, "Model::tip", "LimbNode" {{
    Properties70: {{
      P: "Lcl Translation", "Lcl Translation", "", "A",0,1,0
    }}
  }}
  AnimationStack: 3, "AnimStack::Take 001", "" {{
  }}
  AnimationStack: 4, "AnimStack::spin", "" {{
    Properties70: {{
      P: "LocalStart", "KTime", "Time", "",{start}
      P: "LocalStop", "KTime", "Time", "",{stop}
    }}
  }}
  AnimationLayer: 5, "AnimLayer::Base", "" {{
  }}
  AnimationCurveNode: 6, "AnimCurveNode::R", "" {{
  }}
  AnimationCurve: 7, "AnimCurve::", "" {{
    KeyTime: *2 {{ a: {start},{stop} }}
    KeyValueFloat: *2 {{ a: 0,{degrees} }}
    KeyAttrFlags: *1 {{ a: 4 }}
    KeyAttrDataFloat: *4 {{ a: 0,0,0,0 }}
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

fn load(settings: &str, properties: &str, degrees: f32) -> Model {
    Model::from_bytes(scene(settings, properties, degrees).as_bytes()).unwrap()
}

fn axes(up: (u8, i8), front: (u8, i8), side: (u8, i8)) -> String {
    let line = |(name, (axis, sign)): (&str, (u8, i8))| {
        format!(
            "P: \"{name}Axis\", \"int\", \"Integer\", \"\",{axis}\nP: \"{name}AxisSign\", \"int\", \"Integer\", \"\",{sign}\n"
        )
    };
    [("Up", up), ("Front", front), ("Coord", side)].map(line).concat()
}

#[test]
fn two_euler_keys_make_two_full_turns() {
    let clip = load(METRES, "", 720.0).clip("spin").unwrap();
    assert_eq!(clip.seconds(), 4.0);
    for (seconds, tip) in [(0.5, Vec3::NEG_X), (1.0, Vec3::NEG_Y), (1.5, Vec3::X), (3.5, Vec3::X)] {
        near(at(&played(&clip, seconds), "tip"), tip, 1e-3);
    }
}

#[test]
fn pre_rotation_ignores_the_rotation_order() {
    let properties = r#"P: "RotationOrder", "enum", "", "",5
        P: "RotationActive", "bool", "", "",1
        P: "PreRotation", "Vector3D", "Vector", "",90,90,0"#;
    let model = load(METRES, properties, 90.0);
    near(rest_at(model.rig(), "tip"), Vec3::X, 1e-5);
    near(at(&played(&model.clip("spin").unwrap(), 0.0), "tip"), Vec3::X, 1e-3);
    near(at(&played(&model.clip("spin").unwrap(), 4.0), "tip"), Vec3::Z, 1e-3);
}

#[test]
fn post_rotation_is_applied_inverted() {
    let properties = r#"P: "RotationActive", "bool", "", "",1
        P: "PostRotation", "Vector3D", "Vector", "",0,0,90"#;
    near(rest_at(load(METRES, properties, 0.0).rig(), "tip"), Vec3::X, 1e-5);
}

#[test]
fn axes_and_units_become_metres_with_y_up() {
    let inches = axes((2, 1), (1, -1), (0, 1)) + r#"P: "UnitScaleFactor", "double", "Number", "",2.54"#;
    let model = load(&inches, "", 90.0);
    near(rest_at(model.rig(), "tip"), [0.0, 0.0, -0.0254], 1e-6);
    near(at(&played(&model.clip("spin").unwrap(), 4.0), "tip"), [-0.0254, 0.0, 0.0], 1e-5);
    let left_handed = load(&(axes((1, 1), (2, 1), (0, -1)) + METRES), "", 90.0);
    near(at(&played(&left_handed.clip("spin").unwrap(), 4.0), "tip"), Vec3::X, 1e-3);
}

#[test]
fn the_only_clip_of_a_file_is_not_its_empty_take() {
    let loader = Loader::new().files(|_| Ok(scene(METRES, "", 90.0).into_bytes()));
    let graph = r#"Graph(rig: "a.fbx", clips: {"x": (file: "b.fbx")}, root: Once("x"))"#;
    assert_eq!(loader.load_str(graph, "g.ron").unwrap().clips().get("x").unwrap().seconds(), 4.0);
}

#[test]
fn a_damaged_file_is_refused() {
    refused(Model::from_bytes(b"Kaydara FBX Binary  \0\x1a\0\xe8\x1c\0\0\xff\xff"), &["FBX"]);
    refused(Model::from_bytes(scene(METRES, "", 90.0).replace("a: 0,90", "a: 0").as_bytes()), &["FBX", "damaged"]);
}

/// The reference poses cover joints only, so this ties the vertices to them.
#[test]
fn skinned_meshes_stay_on_their_bones() {
    for (file, clip) in
        [("Male_Casual", "HumanArmature|Man_Run"), ("pab_arnaud", "#0"), ("max_transformed_skin_7500_binary", "#0")]
    {
        let Some(model) = shared(&format!("fbx/{file}.fbx")) else { return };
        let character = played(&model.clip(clip).unwrap(), 0.3);
        let bones = model.rig().joints().filter(|&joint| model.rig().raw_joint(joint).is_bone);
        let bones: Vec<Vec3> = bones.map(|joint| character.joint_matrix(joint).translation()).collect();
        let size = bones.iter().flat_map(|a| bones.iter().map(|b| a.distance(*b))).fold(0.0, f32::max);
        assert!(!model.meshes().is_empty() && model.meshes().iter().all(Mesh::is_skinned));
        for mesh in model.meshes() {
            for vertex in mesh.posed_positions(character.joint_matrices(), character.floats()).unwrap() {
                assert!(bones.iter().any(|bone| bone.distance(vertex) < 0.35 * size), "{file}: {vertex}");
            }
        }
    }
}

#[test]
fn blend_shapes_move_vertices() {
    let Some(model) = shared("fbx/maya_blend_shape_cube_7700_binary.fbx") else { return };
    let (mesh, joints) = (&model.meshes()[0], model.rig().rest_matrices());
    let shapes = [[0.0, 0.0], [1.0, 0.0], [0.0, 1.0]].map(|weights| mesh.posed_positions(joints, &weights).unwrap());
    assert!(shapes[0] != shapes[1] && shapes[0] != shapes[2] && shapes[1] != shapes[2]);
    assert!(shapes[0].iter().all(|corner| corner.abs().distance(Vec3::splat(0.005)) < 1e-6));
}

#[test]
fn a_cube_keeps_its_hard_edges_and_its_vertex_order() {
    let Some(model) = shared("fbx/maya_blend_shape_cube_7700_binary.fbx") else { return };
    let mesh = &model.meshes()[0];
    assert_eq!((mesh.positions().len(), mesh.tex_coords().len(), mesh.triangles().len()), (24, 24, 36));
    assert!((1..8).all(|vertex| !mesh.positions()[..vertex].contains(&mesh.positions()[vertex])));
    for corners in mesh.triangles().as_chunks::<3>().0 {
        let [a, b, c] = corners.map(|corner| mesh.positions()[corner as usize]);
        corners
            .iter()
            .for_each(|&corner| near(mesh.normals()[corner as usize], (b - a).cross(c - a).normalize(), 1e-5));
    }
}
