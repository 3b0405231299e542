//! Writing files, whole or not at all.

use std::fs::File;
use std::io::{self, Write};
use std::path::Path;

use eframe::egui::ColorImage;
use tempfile::NamedTempFile;

pub fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    // A link stays a link, and what it points to is replaced.
    let path = path.canonicalize().unwrap_or_else(|_| path.to_owned());
    if path.exists() && !path.is_file() {
        return Err(io::Error::other("it is not a plain file"));
    }
    Ok(draft(&path, bytes)?.persist(path).map(drop)?)
}

/// Fails if there is a file of that name.
pub fn create(path: &Path, bytes: &[u8]) -> io::Result<()> {
    Ok(draft(path, bytes)?.persist_noclobber(path).map(drop)?)
}

fn draft(path: &Path, bytes: &[u8]) -> io::Result<NamedTempFile> {
    let folder = path.parent().unwrap_or(Path::new("."));
    let mut file = tempfile::Builder::new().prefix(".playgraph-").make_in(folder, |path| File::create_new(path))?;
    file.write_all(bytes).map(|()| file)
}

pub fn png(path: &Path, image: &ColorImage) -> io::Result<()> {
    let pixels: Vec<_> = image.pixels().iter().map(|pixel| [pixel.r(), pixel.g(), pixel.b()]).collect();
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, image.width() as u32, image.height() as u32);
    encoder.set_color(png::ColorType::Rgb);
    let mut writer = encoder.write_header()?;
    writer.write_image_data(pixels.as_flattened())?;
    writer.finish()?;
    replace(path, &bytes)
}
