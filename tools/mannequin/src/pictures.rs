//! Pictures for judging the mesh and the clips by eye.

use std::path::Path;

use glam::{Vec3, Vec3Swizzles, vec3};
use playgraph_preview::{Bounds, Camera, Error, Ground, Image, Mesh, Scene};

use crate::body::{Body, MATERIALS};
use crate::clips::{Clip, KEYS_PER_SECOND, OBSTACLE};
use crate::rig::{HIPS, Pose};

const SIDE: Vec3 = vec3(-1.0, 0.1, 0.0);
const THREE_QUARTER: Vec3 = vec3(-0.65, 0.25, 1.0);
const STRIP_FRAMES: usize = 10;

/// The sides and the top of a box, as triangles of `obstacle_corners`.
const BOX_FACES: [[u32; 6]; 5] =
    [[0, 2, 3, 0, 3, 1], [4, 5, 7, 4, 7, 6], [0, 4, 6, 0, 6, 2], [1, 3, 7, 1, 7, 5], [2, 6, 7, 2, 7, 3]];

/// The clip and the time of each tile of the contact sheet.
const SHEET: [(&str, f32); 20] = [
    ("idle", 0.0),
    ("talk", 1.85),
    ("wave", 0.93),
    ("walk", 0.0),
    ("run", 0.53),
    ("walk_back", 0.5),
    ("strafe_left", 0.5),
    ("strafe_right", 0.5),
    ("crouch_idle", 0.0),
    ("crouch_walk", 0.5),
    ("jump", 0.37),
    ("fall", 0.0),
    ("land", 0.16),
    ("roll", 0.52),
    ("punch", 0.2),
    ("cross", 0.3),
    ("kick", 0.4),
    ("aim", 0.65),
    ("hit", 0.16),
    ("death", 0.9),
];

/// Writes a strip for each clip, `model.png` with the rest pose and the morphs, and the contact sheet `mannequin.png`.
pub fn write_all(body: &Body, clips: &[Clip], folder: &Path) -> Result<(), Error> {
    for clip in clips {
        strip(body, clip)?.write_png(folder.join(format!("{}.png", clip.name)))?;
    }
    model(body)?.write_png(folder.join("model.png"))?;
    let mut tiles = Vec::new();
    for (name, seconds) in SHEET {
        let clip = clips.iter().find(|clip| clip.name == name).expect("the sheet lists only clips that exist");
        let pose = &clip.poses[(seconds * KEYS_PER_SECOND).round() as usize];
        let camera = Camera::orthographic(frame(body, pose), vec3(-0.8, 0.25, 1.0));
        tiles.push(draw(body, pose, Ground::new().with_grid_spacing(0.0), &camera, [160, 240])?);
    }
    Image::sheet(&tiles, 10)?.write_png(folder.join("mannequin.png"))
}

/// Evenly spaced frames from the side, over the same frames from three-quarters. The grid moves with the ground.
fn strip(body: &Body, clip: &Clip) -> Result<Image, Error> {
    let steps = if clip.looping { STRIP_FRAMES } else { STRIP_FRAMES - 1 };
    let length = |pose| {
        let bounds = Bounds::of(body.skin(pose).0);
        bounds.max.z - bounds.min.z
    };
    let width = (clip.poses.iter().map(length).fold(1.4, f32::max) * 140.0) as u32;
    let corners = obstacle_corners();
    let obstacle = [Mesh::new(&corners, BOX_FACES.as_flattened(), Vec3::splat(0.5))];
    let props: &[Mesh] = if clip.name == "vault" { &obstacle } else { &[] };
    let mut tiles = Vec::new();
    for direction in [SIDE, THREE_QUARTER] {
        for step in 0..STRIP_FRAMES {
            let key = (step * (clip.poses.len() - 1) + steps / 2) / steps;
            let pose = &clip.poses[key];
            let ground = Ground::new().with_grid_offset(-clip.velocity.xz() * key as f32 / KEYS_PER_SECOND);
            let camera = Camera::orthographic(frame(body, pose), direction);
            tiles.push(draw_among(body, pose, props, ground, &camera, [width, 270])?);
        }
    }
    Image::sheet(&tiles, STRIP_FRAMES)
}

/// The corners of the vault's box. Bits 0, 1 and 2 of the index choose the high X, Y and Z.
fn obstacle_corners() -> [Vec3; 8] {
    std::array::from_fn(|i| vec3(OBSTACLE[i & 1].x, OBSTACLE[(i >> 1) & 1].y, OBSTACLE[i >> 2].z))
}

fn model(body: &Body) -> Result<Image, Error> {
    let rest = Pose::rest();
    let whole = Bounds::of(body.vertices.iter().map(|vertex| vertex.position));
    let face = Bounds { min: vec3(-0.15, 1.45, -0.1), max: vec3(0.15, 1.82, 0.1) };
    let mut tiles = Vec::new();
    for direction in [vec3(0.0, 0.1, 1.0), THREE_QUARTER, SIDE, vec3(0.5, 0.25, -1.0)] {
        tiles.push(draw(body, &rest, Ground::new(), &Camera::perspective(whole, direction, 20.0), [480, 480])?);
    }
    for morphs in [Vec3::ZERO, Vec3::X, Vec3::Y, Vec3::Z] {
        let camera = Camera::orthographic(face, vec3(-0.3, 0.0, 1.0));
        tiles.push(draw(body, &Pose { morphs, ..rest.clone() }, Ground::new(), &camera, [480, 480])?);
    }
    Image::sheet(&tiles, 4)
}

/// A box of fixed size that follows the body over the ground.
fn frame(body: &Body, pose: &Pose) -> Bounds {
    let bounds = Bounds::of(body.skin(pose).0);
    let center = bounds.min.midpoint(bounds.max).lerp(pose.model_position(HIPS), 0.2).with_y(0.95);
    let half = vec3(0.2, 1.02, 0.2);
    Bounds { min: center - half, max: center + half }
}

fn draw(body: &Body, pose: &Pose, ground: Ground, camera: &Camera, size: [u32; 2]) -> Result<Image, Error> {
    draw_among(body, pose, &[], ground, camera, size)
}

fn draw_among(
    body: &Body,
    pose: &Pose,
    props: &[Mesh],
    ground: Ground,
    camera: &Camera,
    [width, height]: [u32; 2],
) -> Result<Image, Error> {
    let (positions, normals) = body.skin(pose);
    let mesh = |i: usize| Mesh::new(&positions, &body.indices[i], MATERIALS[i].1).with_normals(&normals);
    Scene::new((0..MATERIALS.len()).map(mesh).chain(props.iter().copied()))
        .with_ground(Some(ground))
        .render(camera, width, height)
}
