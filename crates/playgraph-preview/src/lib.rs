//! Pictures of posed meshes, drawn without a GPU.
//!
//! Space is right-handed with +Y up, front faces wind counter-clockwise and colours are linear RGB, all as in glTF.
//!
//! ```
//! use playgraph_preview::glam::Vec3;
//! use playgraph_preview::{Camera, Image, Mesh, Scene};
//!
//! let positions = [Vec3::NEG_X, Vec3::X, Vec3::Y];
//! let scene = Scene::new([Mesh::new(&positions, &[0, 1, 2], Vec3::new(0.9, 0.3, 0.1))]);
//!
//! let front = scene.render(&Camera::orthographic(scene.bounds(), Vec3::Z), 64, 64)?;
//! let above = scene.render(&Camera::perspective(scene.bounds(), Vec3::ONE, 30.0), 64, 64)?;
//! let png = Image::sheet(&[front, above], 2)?.to_png()?;
//! # assert!(png.starts_with(b"\x89PNG"));
//! # Ok::<(), playgraph_preview::Error>(())
//! ```

#![forbid(unsafe_code)]

mod camera;
mod error;
mod ground;
mod image;
mod mesh;
mod raster;
mod scene;
mod shade;
mod surface;
mod texture;

pub use glam;

pub use camera::{Bounds, Camera};
pub use error::Error;
pub use ground::Ground;
pub use image::Image;
pub use mesh::Mesh;
pub use scene::Scene;

// These serve the command and the viewer of the same release, and are no part of the API.
#[doc(hidden)]
pub use surface::{Alpha, Surface};
#[doc(hidden)]
pub use texture::{Texture, Wrap};
