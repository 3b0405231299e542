//! Drawing a run, from a camera that follows the hips.

use std::fs::File;
use std::io::{BufWriter, Write};

use color_quant::NeuQuant;
use playgraph::Model;
use playgraph::glam::{BVec3, Mat4, Vec3, vec3};
use playgraph_preview::{Bounds, Camera, Ground, Image, Mesh, Scene};

use crate::Outcome;
use crate::hero::DT;
use crate::level::{self, BOX, MARK};
use crate::measure::Frame;

const GIF_SIZE: [u16; 2] = [400, 260];
const FRAMES_A_PICTURE: usize = 4;
/// A box's triangles. A corner's three bits say which of its coordinates are the highest.
const FACES: [u32; 36] =
    [0, 4, 6, 0, 6, 2, 1, 3, 7, 1, 7, 5, 0, 1, 5, 0, 5, 4, 2, 6, 7, 2, 7, 3, 0, 2, 3, 0, 3, 1, 4, 5, 7, 4, 7, 6];

fn around(centre: Vec3, half: Vec3) -> Bounds {
    Bounds { min: centre - half, max: centre + half }
}

/// Each thing on the course, with its colour.
fn props(seconds: f32) -> Vec<(Bounds, Vec3)> {
    let (target, stone, red) = (level::target(seconds) + 0.1 * Vec3::Z, vec3(0.42, 0.47, 0.56), vec3(0.8, 0.08, 0.06));
    let others = [
        (BOX, vec3(0.55, 0.36, 0.18)),
        (around(MARK, vec3(0.28, 0.002, 0.28)), vec3(0.1, 0.55, 0.2)),
        (around(target, vec3(0.14, 0.18, 0.1)), red),
        (around(target + 1.5 * Vec3::Y, vec3(0.01, 1.5, 0.01)), stone),
    ];
    level::stairs(level::STAIRS_START).into_iter().map(|slab| (slab, stone)).chain(others).collect()
}

fn draw(model: &Model, frames: &[Frame], index: usize, [width, height]: [u16; 2]) -> Outcome<Image> {
    let frame = &frames[index];
    let posed = model.meshes().iter().map(|mesh| mesh.posed_positions(&frame.joints, &frame.floats));
    let posed = posed.collect::<Result<Vec<_>, _>>()?;
    let corners = |Bounds { min, max }| -> [Vec3; 8] {
        std::array::from_fn(|bits| Vec3::select(BVec3::new(bits & 1 != 0, bits & 2 != 0, bits & 4 != 0), max, min))
    };
    let props = Vec::from_iter(props((index + 1) as f32 * DT).into_iter().map(|(own, color)| (corners(own), color)));
    let place = Mat4::from_translation(frame.place.position) * Mat4::from_rotation_y(frame.place.yaw);
    let body = model.meshes().iter().zip(&posed).map(|(mesh, positions)| {
        Mesh::new(positions, mesh.triangles(), Vec3::from_slice(&mesh.color())).with_transform(place)
    });
    let scene = Scene::new(body.chain(props.iter().map(|(corners, color)| Mesh::new(corners, &FACES, *color))));
    let near = &frames[index.saturating_sub(30)..frames.len().min(index + 30)];
    let centre = near.iter().map(|frame| frame.hips).sum::<Vec3>() / near.len() as f32;
    let view = around(centre.with_y(centre.y.max(0.8)), vec3(0.3, 1.0, 0.8));
    let camera = Camera::perspective(view, vec3(-1.0, 0.2, 0.25), 25.0);
    let scene = scene.with_ground(Some(Ground::new().with_grid_spacing(0.0))).with_supersampling(2);
    Ok(scene.render(&camera, width.into(), height.into())?)
}

/// A sheet of 24 pictures from one stage.
pub fn write_strip(model: &Model, frames: &[Frame], stage: &str, path: &str) -> Outcome<()> {
    let own = Vec::from_iter((0..frames.len()).filter(|&index| frames[index].stage == stage));
    let pictures = own.chunks(own.len().div_ceil(24).max(1)).map(|chunk| draw(model, frames, chunk[0], [300, 300]));
    Ok(Image::sheet(&pictures.collect::<Outcome<Vec<_>>>()?, 6)?.write_png(path)?)
}

pub fn write_gif(model: &Model, frames: &[Frame], path: &str) -> Outcome<()> {
    const UNCHANGED: u8 = 63;
    let mut file = BufWriter::new(File::create(path)?);
    let pictures = (0..frames.len()).step_by(FRAMES_A_PICTURE).map(|index| draw(model, frames, index, GIF_SIZE));
    let pictures = pictures.collect::<Outcome<Vec<_>>>()?;
    let samples = pictures.iter().step_by(10).flat_map(Image::pixels).flat_map(|&[r, g, b]| [r, g, b, 255]);
    let palette = NeuQuant::new(1, UNCHANGED.into(), &Vec::from_iter(samples));
    let [width, height] = GIF_SIZE;
    let mut encoder = gif::Encoder::new(&mut file, width, height, &palette.color_map_rgb())?;
    encoder.set_repeat(gif::Repeat::Infinite)?;
    let hundredths = |picture: usize| ((picture * FRAMES_A_PICTURE) as f32 * DT * 100.0).round() as u16;
    let mut shown = vec![UNCHANGED; pictures[0].pixels().len()];
    for (index, picture) in pictures.iter().enumerate() {
        let pixels = picture.pixels().iter().zip(&mut shown).map(|(&[r, g, b], shown)| {
            let color = palette.index_of(&[r, g, b, 255]) as u8;
            if std::mem::replace(shown, color) == color { UNCHANGED } else { color }
        });
        let mut frame = gif::Frame::from_indexed_pixels(width, height, Vec::from_iter(pixels), Some(UNCHANGED));
        (frame.delay, frame.dispose) = (hundredths(index + 1) - hundredths(index), gif::DisposalMethod::Keep);
        encoder.write_frame(&frame)?;
    }
    Ok(encoder.into_inner()?.flush()?)
}
