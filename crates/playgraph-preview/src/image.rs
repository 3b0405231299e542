//! Finished pictures: tiling them and saving them.

use std::{fmt, fs, path::Path};

use crate::Error;

/// A picture in 8-bit sRGB.
#[derive(Clone, PartialEq, Eq)]
pub struct Image {
    width: u32,
    height: u32,
    pub(crate) pixels: Vec<[u8; 3]>,
}

impl Image {
    /// The most pixels across or down.
    pub const MAX_SIDE: u32 = 16_384;

    pub(crate) fn blank(width: u64, height: u64) -> Result<Self, Error> {
        if ![width, height].iter().all(|side| (1..=Self::MAX_SIDE.into()).contains(side)) {
            let most = Self::MAX_SIDE;
            return Err(Error(format!("cannot make a {width}x{height} picture; use 1 to {most} pixels a side")));
        }
        Ok(Self { width: width as u32, height: height as u32, pixels: vec![[255; 3]; (width * height) as usize] })
    }

    /// Lays `tiles` out in reading order on white, in cells the size of the largest. One row makes a strip.
    ///
    /// # Errors
    /// If there are no tiles or no columns, or if a side would be over [`Image::MAX_SIDE`].
    pub fn sheet(tiles: &[Image], columns: usize) -> Result<Self, Error> {
        let cell_width = tiles.iter().map(|tile| tile.width as usize).max().unwrap_or(0);
        let cell_height = tiles.iter().map(|tile| tile.height as usize).max().unwrap_or(0);
        let columns = columns.min(tiles.len());
        let rows = tiles.len().div_ceil(columns.max(1));
        let mut sheet = Self::blank(columns as u64 * cell_width as u64, rows as u64 * cell_height as u64)?;
        for (index, tile) in tiles.iter().enumerate() {
            let (left, top) = (index % columns * cell_width, index / columns * cell_height);
            for (y, row) in tile.pixels.chunks(tile.width as usize).enumerate() {
                sheet.pixels[(top + y) * sheet.width as usize + left..][..row.len()].copy_from_slice(row);
            }
        }
        Ok(sheet)
    }

    /// Pixels across.
    pub fn width(&self) -> u32 {
        self.width
    }

    /// Pixels down.
    pub fn height(&self) -> u32 {
        self.height
    }

    /// Every pixel, row by row from the top left.
    pub fn pixels(&self) -> &[[u8; 3]] {
        &self.pixels
    }

    /// The bytes of a PNG file.
    ///
    /// # Errors
    /// If the encoder fails.
    pub fn to_png(&self) -> Result<Vec<u8>, Error> {
        let mut bytes = Vec::new();
        let mut encoder = png::Encoder::new(&mut bytes, self.width, self.height);
        encoder.set_color(png::ColorType::Rgb);
        encoder.set_compression(png::Compression::High);
        let written = encoder.write_header().and_then(|mut writer| {
            writer.write_image_data(self.pixels.as_flattened())?;
            writer.finish()
        });
        written.map_err(|error| Error(format!("cannot encode the PNG: {error}")))?;
        Ok(bytes)
    }

    /// Writes a PNG file, replacing any that is there.
    ///
    /// # Errors
    /// If the encoder fails, or the file cannot be written. Part of it may have been.
    pub fn write_png(&self, path: impl AsRef<Path>) -> Result<(), Error> {
        let path = path.as_ref();
        fs::write(path, self.to_png()?).map_err(|error| Error(format!("cannot write {}: {error}", path.display())))
    }
}

impl fmt::Debug for Image {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Image({}x{})", self.width, self.height)
    }
}
