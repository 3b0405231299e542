//! Pictures to wrap round meshes.

use std::fmt;
use std::sync::LazyLock;

use glam::{Vec2, Vec4};

use crate::Error;

/// A picture in 8-bit RGBA, with its origin at the top left. It is filtered linearly.
#[derive(Clone, PartialEq, Eq)]
pub struct Texture {
    width: u32,
    height: u32,
    pixels: Vec<[u8; 4]>,
    wraps: [Wrap; 2],
}

/// What lies past a texture's edge.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Wrap {
    /// The texture again.
    #[default]
    Repeat,
    /// Its mirror image.
    Mirror,
    /// The pixel at the edge.
    Clamp,
}

static LINEAR_OF_SRGB: LazyLock<[f32; 256]> = LazyLock::new(|| {
    std::array::from_fn(|byte| match byte as f32 / 255.0 {
        encoded if encoded <= 0.04045 => encoded / 12.92,
        encoded => ((encoded + 0.055) / 1.055).powf(2.4),
    })
});

impl Texture {
    /// `pixels` go row by row from the top left.
    ///
    /// # Errors
    /// If there are none, or not `width` times `height`.
    pub fn new(width: u32, height: u32, pixels: Vec<[u8; 4]>) -> Result<Self, Error> {
        if pixels.is_empty() || pixels.len() as u64 != u64::from(width) * u64::from(height) {
            return Err(Error(format!("{} pixels do not make a {width}x{height} texture", pixels.len())));
        }
        Ok(Self { width, height, pixels, wraps: [Wrap::Repeat; 2] })
    }

    /// Sets what lies past its edges, across and then down.
    #[must_use]
    pub fn with_wraps(self, wraps: [Wrap; 2]) -> Self {
        Self { wraps, ..self }
    }

    /// Pixels across and down.
    pub fn size(&self) -> [u32; 2] {
        [self.width, self.height]
    }

    /// Every pixel, row by row from the top left.
    pub fn pixels(&self) -> &[[u8; 4]] {
        &self.pixels
    }

    /// What lies past its edges, across and then down.
    pub fn wraps(&self) -> [Wrap; 2] {
        self.wraps
    }

    /// The linear colour of an sRGB picture.
    pub(crate) fn color(&self, at: Vec2) -> Vec4 {
        let linear = |byte: u8| LINEAR_OF_SRGB[usize::from(byte)];
        self.filter(at, |[r, g, b, a]| Vec4::new(linear(r), linear(g), linear(b), f32::from(a) / 255.0))
    }

    /// Its numbers as they are, from 0 to 1.
    pub(crate) fn data(&self, at: Vec2) -> Vec4 {
        self.filter(at, |pixel| Vec4::from(pixel.map(f32::from)) / 255.0)
    }

    fn filter(&self, at: Vec2, decode: impl Fn([u8; 4]) -> Vec4) -> Vec4 {
        let at =
            (at * Vec2::new(self.width as f32, self.height as f32) - 0.5).clamp(Vec2::splat(-1e9), Vec2::splat(1e9));
        let (corner, share) = (at.floor(), at - at.floor());
        let pixel = |right: i64, down: i64| {
            let x = self.wraps[0].index(corner.x as i64 + right, self.width.into());
            let y = self.wraps[1].index(corner.y as i64 + down, self.height.into());
            decode(self.pixels[y * self.width as usize + x])
        };
        pixel(0, 0).lerp(pixel(1, 0), share.x).lerp(pixel(0, 1).lerp(pixel(1, 1), share.x), share.y)
    }
}

impl Wrap {
    fn index(self, index: i64, length: i64) -> usize {
        (match self {
            Self::Repeat => index.rem_euclid(length),
            Self::Mirror => index.rem_euclid(2 * length).min((-1 - index).rem_euclid(2 * length)),
            Self::Clamp => index.clamp(0, length - 1),
        }) as usize
    }
}

impl fmt::Debug for Texture {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Texture({}x{})", self.width, self.height)
    }
}
