//! Finding and decoding the pictures of one model.

use std::collections::{BTreeSet, HashMap};
use std::io::Cursor;
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use image::{ImageFormat, ImageReader, RgbaImage, imageops};
use playgraph::Loader;
use playgraph_preview::{Texture, Wrap};

/// The limit on all the decoded pictures that are kept: four of 8192 by 8192 pixels.
const MOST_BYTES: usize = 1 << 30;

pub(super) struct Pictures<'a> {
    loader: &'a Loader,
    model: &'a Path,
    longest_side: u32,
    known: HashMap<(usize, [u8; 2]), Option<Arc<Texture>>>,
    bytes: usize,
    pub warnings: BTreeSet<String>,
    pub files: Vec<PathBuf>,
}

impl<'a> Pictures<'a> {
    pub fn new(loader: &'a Loader, model: &'a Path, longest_side: u32) -> Self {
        let (known, bytes, warnings, files) = Default::default();
        Self { loader, model, longest_side, known, bytes, warnings, files }
    }

    pub fn read_file(&mut self, path: PathBuf) -> Result<Vec<u8>, String> {
        let bytes = self.loader.read_bytes(&path).map_err(|error| error.to_string());
        self.files.push(path);
        bytes
    }

    /// The path that the model means. None if that is not relative, since it could name another machine.
    pub fn beside(&self, written: &str) -> Option<PathBuf> {
        let written = PathBuf::from(written.replace('\\', "/"));
        let is_relative = written.components().all(|part| !matches!(part, Component::RootDir | Component::Prefix(_)));
        is_relative.then(|| self.model.with_file_name("").join(written))
    }

    pub fn model_stem(&self) -> String {
        self.model.file_stem().unwrap_or_default().to_string_lossy().into_owned()
    }

    /// The picture of this index in the file. `name` is for a warning, and tells a format that has no signature.
    pub fn texture(
        &mut self,
        (index, name): (usize, &str),
        wraps: [Wrap; 2],
        read: impl FnOnce(&mut Self) -> Result<Vec<u8>, String>,
    ) -> Option<Arc<Texture>> {
        let key = (index, wraps.map(|wrap| wrap as u8));
        if !self.known.contains_key(&key) {
            let texture = read(self).and_then(|bytes| self.decode(&bytes, name));
            self.warnings.extend(texture.as_ref().err().map(|cause| format!("left out texture `{name:.80}`: {cause}")));
            self.known.insert(key, texture.ok().map(|texture| Arc::new(texture.with_wraps(wraps))));
        }
        self.known[&key].clone()
    }

    fn decode(&mut self, bytes: &[u8], name: &str) -> Result<Texture, String> {
        if self.bytes > MOST_BYTES {
            return Err("the model's other textures already take a gigabyte".into());
        }
        let format = image::guess_format(bytes).or_else(|_| ImageFormat::from_path(name));
        let format = format.map_err(|_| "it is not PNG, JPEG, WebP, TGA or BMP")?;
        let reader = || ImageReader::with_format(Cursor::new(bytes), format);
        // The decoder's own limit counts the file's channels, and a grey picture then grows fourfold.
        let (width, height) = reader().into_dimensions().map_err(|error| error.to_string())?;
        if u64::from(width) * u64::from(height) > MOST_BYTES as u64 / 4 {
            return Err(format!("its {width}x{height} pixels would take over a gigabyte"));
        }
        let mut picture = reader().decode().map_err(|error| error.to_string())?.into_rgba8();
        while picture.width().max(picture.height()) > self.longest_side.max(1) {
            picture = half_of(&picture);
        }
        self.bytes += picture.len();
        texture_of(picture)
    }
}

fn half_of(picture: &RgbaImage) -> RgbaImage {
    imageops::thumbnail(picture, (picture.width() / 2).max(1), (picture.height() / 2).max(1))
}

fn texture_of(picture: RgbaImage) -> Result<Texture, String> {
    let (width, height) = picture.dimensions();
    Texture::new(width, height, picture.as_chunks().0.to_vec()).map_err(|error| error.to_string())
}

/// The next level of a mipmap. None after the one of a single pixel.
pub fn halved(texture: &Texture) -> Option<Texture> {
    let [width, height] = Some(texture.size()).filter(|size| *size != [1, 1])?;
    texture_of(half_of(&RgbaImage::from_raw(width, height, texture.pixels().as_flattened().to_vec())?)).ok()
}
