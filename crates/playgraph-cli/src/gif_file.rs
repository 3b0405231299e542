//! Writing pictures as an animated GIF.

use std::io::Write;

use anyhow::Result;
use color_quant::NeuQuant;
use playgraph::rayon::prelude::*;
use playgraph_preview::Image;

/// One palette for the whole GIF, so that still parts do not flicker.
pub fn palette(samples: &[Image]) -> NeuQuant {
    let pixels = samples.iter().flat_map(Image::pixels).flat_map(|&[r, g, b]| [r, g, b, 255]);
    NeuQuant::new(3, 256, &pixels.collect::<Vec<_>>())
}

pub fn write_gif(
    file: &mut dyn Write,
    batches: impl Iterator<Item = Result<Vec<Image>>>,
    palette: &NeuQuant,
    size: [u32; 2],
    seconds_each: f64,
) -> Result<()> {
    let [width, height] = size.map(|side| side as u16);
    let mut encoder = gif::Encoder::new(file, width, height, &palette.color_map_rgb())?;
    encoder.set_repeat(gif::Repeat::Infinite)?;
    // Rounding each picture's end, and not its length, keeps the whole in time.
    let (hundredths, mut index) = (|index: f64| (index * seconds_each * 100.0).round(), 0.0);
    for batch in batches {
        for image in batch? {
            let pixels = image.pixels().par_iter().map(|&[r, g, b]| palette.index_of(&[r, g, b, 255]) as u8);
            let mut frame = gif::Frame::from_indexed_pixels(width, height, pixels.collect::<Vec<_>>(), None);
            frame.delay = ((hundredths(index + 1.0) - hundredths(index)) as u16).max(2);
            encoder.write_frame(&frame)?;
            index += 1.0;
        }
    }
    Ok(encoder.into_inner()?.flush()?)
}
