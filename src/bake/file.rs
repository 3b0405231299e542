//! A map as one KTX2 file, with its description as JSON among the key/value data.

use std::path::Path;

use ktx2::{Format, Header, Index, KeyValueDataIterator, LevelIndex, dfd};
use serde::Deserialize;

use super::description::VERSION;
use super::{BakedClip, BakedMap, Description, MapKind};
use crate::base::error::{Error, Result};
use crate::base::limits::{self, Limit};
use crate::base::save::replace;
use crate::io::import::files::{Files, NamedBy};

/// Baking refuses a vertex this far out.
const FAR: f32 = 1e18;
const TWO: u16 = half::f16::from_f32_const(2.0).to_bits();
const KEY: &str = "playgraph.bake";

fn format(kind: MapKind) -> Format {
    match kind {
        MapKind::Vertices => Format::R16G16B16A16_SFLOAT,
        MapKind::Joints => Format::R32G32B32A32_SFLOAT,
    }
}

impl BakedMap {
    /// The description that goes into its file, as JSON.
    pub fn description_json(&self) -> String {
        serde_json::to_string(&self.0.description).expect("a description has only string keys")
    }

    /// The bytes of its KTX2 file. The same inputs give the same bytes.
    pub fn to_ktx2(&self) -> Vec<u8> {
        [&self.preamble(), self.texels()].concat()
    }

    /// Writes its KTX2 file. The file is replaced in one step, so a reader sees the old map or the new one, whole.
    ///
    /// # Errors
    /// If it cannot be written. Any old file is then as it was.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        replace(path.as_ref(), &[&self.preamble(), self.texels()])
    }

    /// Reads a file that [`save`](Self::save) wrote.
    ///
    /// # Errors
    /// If it cannot be read, or as for [`from_ktx2`](Self::from_ktx2).
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        let bytes = Files::default().read(path.as_ref(), NamedBy::Host, Limit::ceiling(limits::BAKED_FILE_BYTES))?;
        Self::from_ktx2(&bytes).map_err(|error| error.located(&path.as_ref().display().to_string(), None))
    }

    /// Reads the bytes of such a file.
    ///
    /// # Errors
    /// If they are not a baked map, are damaged, or have a version that this build does not know.
    pub fn from_ktx2(bytes: &[u8]) -> Result<Self> {
        #[derive(Deserialize)]
        struct Versioned {
            version: u32,
        }
        let (header, pairs, texels) = sections(bytes).ok_or_else(|| Error::invalid("this is not a whole KTX2 file"))?;
        let Some((_, json)) = KeyValueDataIterator::new(pairs).find(|(key, _)| *key == KEY) else {
            return Err(Error::invalid(format!("this texture is not a baked map: it has no `{KEY}` description")));
        };
        let json = json.strip_suffix(&[0]).unwrap_or(json);
        let damaged = |cause| Error::invalid(format!("the map's description is damaged: {cause}"));
        let Versioned { version } = serde_json::from_slice(json).map_err(damaged)?;
        if version != VERSION {
            return Err(Error::invalid(format!(
                "the map has version {version}, and this build reads {VERSION}; bake it again"
            )));
        }
        let description: Description = serde_json::from_slice(json).map_err(damaged)?;
        description.check(&header, texels.len())?;
        check_texels(description.kind, texels)?;
        Ok(Self::assemble(description, texels.to_vec()))
    }

    /// Everything before the texels.
    fn preamble(&self) -> Vec<u8> {
        let (format, layout) = (format(self.kind()), self.layout());
        let (basic, type_size) = dfd::Basic::from_format(format).expect("both formats are plain ones");
        let block = dfd::Block::Basic(basic).to_vec();
        let descriptor = [&(block.len() as u32 + 4).to_le_bytes()[..], &block].concat();
        let mut pairs = Vec::new();
        // The format wants keys in order.
        for (key, value) in [("KTXwriter", "playgraph"), (KEY, &self.description_json())] {
            let pair = format!("{key}\0{value}\0");
            pairs.extend((pair.len() as u32).to_le_bytes().into_iter().chain(pair.bytes()));
            pairs.resize(pairs.len().next_multiple_of(4), 0);
        }
        let descriptor_at = Header::LENGTH + LevelIndex::LENGTH;
        let pairs_at = descriptor_at + descriptor.len();
        let texels_at = (pairs_at + pairs.len()).next_multiple_of(self.kind().texel_bytes());
        let header = Header {
            format: Some(format),
            type_size,
            pixel_width: layout.width,
            pixel_height: layout.height,
            pixel_depth: 0,
            layer_count: layout.layers,
            face_count: 1,
            level_count: 1,
            supercompression_scheme: None,
            index: Index {
                dfd_byte_offset: descriptor_at as u32,
                dfd_byte_length: descriptor.len() as u32,
                kvd_byte_offset: pairs_at as u32,
                kvd_byte_length: pairs.len() as u32,
                sgd_byte_offset: 0,
                sgd_byte_length: 0,
            },
        };
        let length = self.texels().len() as u64;
        let level = LevelIndex { byte_offset: texels_at as u64, byte_length: length, uncompressed_byte_length: length };
        let mut bytes = [&header.as_bytes()[..], &level.as_bytes(), &descriptor, &pairs].concat();
        bytes.resize(texels_at, 0);
        bytes
    }
}

/// The header, the key/value data and the texels. `ktx2::Reader` would also parse the format descriptor, which is
/// not needed, and panics on a damaged one.
fn sections(bytes: &[u8]) -> Option<(Header, &[u8], &[u8])> {
    let (header, rest) = bytes.split_first_chunk()?;
    let (header, level) = (Header::from_bytes(header).ok()?, LevelIndex::from_bytes(rest.first_chunk()?));
    let section = |at: u64, length: u64| bytes.get(usize::try_from(at).ok()?..)?.get(..usize::try_from(length).ok()?);
    let pairs = section(header.index.kvd_byte_offset.into(), header.index.kvd_byte_length.into())?;
    Some((header, pairs, section(level.byte_offset, level.byte_length)?))
}

fn check_texels(kind: MapKind, texels: &[u8]) -> Result<()> {
    let are_sound = match kind {
        // Without their signs, floats are in the order of their bits.
        MapKind::Vertices => texels.as_chunks().0.iter().all(|&half| u16::from_le_bytes(half) << 1 <= TWO << 1),
        MapKind::Joints => texels.as_chunks().0.iter().all(|&single| f32::from_le_bytes(single).abs() <= FAR),
    };
    if are_sound { Ok(()) } else { Err(Error::invalid("the map is damaged: a texel is out of range")) }
}

impl Description {
    fn check(&self, header: &Header, bytes: usize) -> Result<()> {
        let (layout, texel) = (self.layout, self.kind.texel_bytes());
        if header.supercompression_scheme.is_some() || header.format != Some(format(self.kind)) {
            return Err(Error::invalid("the map has been compressed or converted; it must stay as it was baked"));
        }
        let size = [header.pixel_width, header.pixel_height, header.layer_count.max(1)];
        if size != [layout.width, layout.height, layout.layers]
            || !bytes.is_multiple_of(texel)
            || !layout.holds(bytes / texel)
        {
            return Err(Error::invalid("the map's texture does not have the size that its description gives"));
        }
        if !self.bounds_min.iter().zip(self.bounds_max).all(|(min, max)| -FAR <= *min && *min <= max && max <= FAR) {
            return Err(Error::invalid("the map's bounds are not a box"));
        }
        let sound = |clip: &&BakedClip| {
            let inside = clip.first_frame.checked_add(clip.frames).is_some_and(|end| end <= layout.frames);
            inside
                && clip.frames > 0
                && clip.frames_per_second > 0.0
                && (0.0..=clip.loop_seconds).contains(&clip.seconds)
        };
        match self.clips.iter().find(|clip| !sound(clip)) {
            Some(clip) => Err(Error::invalid(format!("baked clip `{}` has frames or times out of range", clip.name))),
            None => Ok(()),
        }
    }
}
