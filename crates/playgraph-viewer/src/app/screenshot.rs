//! `--screenshot`: a few frames, then a picture.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{Receiver, channel};

use eframe::egui::{ColorImage, Context, ScreenshotCallback, ViewportCommand};
use playgraph_tooling::save;

/// Panels take a few frames to settle on their sizes.
const FRAMES: u32 = 6;
/// Each of those frames takes this long, whatever the clock says, so that the picture is always the same.
pub const FRAME_SECONDS: f64 = 0.25;

pub struct Screenshot {
    path: PathBuf,
    frames: u32,
    written: Option<Receiver<Result<(), String>>>,
}

impl Screenshot {
    pub fn new(path: PathBuf) -> Self {
        Self { path, frames: 0, written: None }
    }

    /// Counts a frame, and says how it went once the file is written.
    pub fn frame(&mut self, context: &Context) -> Option<Result<(), String>> {
        self.frames += 1;
        context.request_repaint();
        if self.frames == FRAMES {
            let (path, (sender, written)) = (self.path.clone(), channel());
            self.written = Some(written);
            context.send_viewport_cmd(ViewportCommand::Screenshot(ScreenshotCallback::new(move |image| {
                let saved = write_png(&path, &image);
                drop(sender.send(saved.map_err(|error| format!("cannot write {}: {error}", path.display()))));
            })));
        }
        self.written.as_ref()?.try_recv().ok()
    }
}

fn write_png(path: &Path, image: &ColorImage) -> io::Result<()> {
    let pixels: Vec<_> = image.pixels().iter().map(|pixel| [pixel.r(), pixel.g(), pixel.b()]).collect();
    save::write_with(path, save::Mode::Replace, |file| {
        let mut encoder = png::Encoder::new(file, image.width() as u32, image.height() as u32);
        encoder.set_color(png::ColorType::Rgb);
        let mut writer = encoder.write_header()?;
        writer.write_image_data(pixels.as_flattened())?;
        Ok(writer.finish()?)
    })
}
