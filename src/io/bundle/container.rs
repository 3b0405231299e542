//! The file: a header, an index, and then the parts one after another. `docs/bundles.md` has the layout.

use std::borrow::Cow;
use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::sync::{Mutex, PoisonError};

use crate::base::cache::{Digest, digest};
use crate::base::error::{Error, Result};
use crate::base::limits::Limit;
use crate::base::stored::{Reader, Writer, ensure, stored};
use crate::io::import::files::BUNDLE_START;

const VERSION: u32 = 1;
/// They follow the start, so that a file whose line ends were converted is told from one that is merely damaged.
const LINE_ENDS: &[u8] = b"\r\n\x1a\n\0\0";
/// The start and those, the version, the index's length, and its digest.
const HEADER_BYTES: usize = 40;

/// One part of a bundle, as its index describes it.
pub(super) struct Part {
    pub kind: String,
    pub name: String,
    /// Whether a reader that does not know its kind has to refuse the file, and may not pass over it.
    pub is_needed: bool,
    /// The earlier parts that it refers to, by their places.
    pub links: Vec<usize>,
    pub length: u64,
    pub digest: Digest,
}

stored!(struct Part { kind, name, is_needed, links, length, digest });

pub(super) enum Source {
    Bytes(Box<dyn AsRef<[u8]> + Send + Sync>),
    /// With its length.
    File(Mutex<File>, u64),
}

fn damaged(how: &str) -> Error {
    Error::invalid(format!("the bundle is damaged: {how}"))
}

impl Source {
    pub fn length(&self) -> u64 {
        match self {
            Self::Bytes(bytes) => (**bytes).as_ref().len() as u64,
            Self::File(_, length) => *length,
        }
    }

    fn read(&self, start: u64, length: u64) -> Result<Cow<'_, [u8]>> {
        if start.checked_add(length).is_none_or(|end| end > self.length()) {
            return Err(damaged("it ends too soon"));
        }
        match self {
            Self::Bytes(bytes) => Ok((**bytes).as_ref()[start as usize..][..length as usize].into()),
            Self::File(file, _) => {
                let (mut file, mut bytes) =
                    (file.lock().unwrap_or_else(PoisonError::into_inner), vec![0; length as usize]);
                file.seek(SeekFrom::Start(start))
                    .and_then(|_| file.read_exact(&mut bytes))
                    .map_err(Error::unreadable)?;
                Ok(bytes.into())
            }
        }
    }
}

pub(super) struct Container {
    source: Source,
    pub parts: Vec<Part>,
    /// Where each part begins.
    starts: Vec<u64>,
}

impl Container {
    /// Reads and checks the index, which may take so much `room`.
    pub fn open(source: Source, room: Limit) -> Result<Self> {
        if source.read(0, BUNDLE_START.len() as u64).ok().as_deref() != Some(BUNDLE_START) {
            return Err(Error::invalid("this is not a bundle; `playgraph bundle` makes one from a graph file"));
        }
        let header = source.read(0, HEADER_BYTES as u64)?;
        let number = |at: usize| u32::from_le_bytes(std::array::from_fn(|byte| header[at + byte]));
        if !header[BUNDLE_START.len()..].starts_with(LINE_ENDS) {
            return Err(damaged("its line ends have been converted; have your version control treat it as binary"));
        } else if number(16) != VERSION {
            return Err(Error::invalid(format!(
                "the bundle is version {}; this playgraph reads version {VERSION}",
                number(16)
            )));
        }
        let index = source.read(HEADER_BYTES as u64, number(20).into())?;
        if digest([&index[..]]).to_le_bytes() != header[24..] {
            return Err(damaged("its index does not match its checksum"));
        }
        let (parts, mut end): (Vec<Part>, _) =
            (Reader::new(&index, Vec::new(), room).get()?, (HEADER_BYTES + index.len()) as u64);
        let starts = parts.iter().map(|part| {
            let start = end;
            end = end.saturating_add(part.length);
            start
        });
        let starts = starts.collect();
        if end != source.length() {
            return Err(damaged(&format!("it has {} bytes, and should have {end}", source.length())));
        }
        ensure(parts.iter().enumerate().all(|(place, part)| part.links.iter().all(|&link| link < place)), "its index")?;
        Ok(Self { source, parts, starts })
    }

    /// A part's bytes, once they have been found to match their checksum.
    pub fn read(&self, place: usize) -> Result<Cow<'_, [u8]>> {
        let bytes = self.source.read(self.starts[place], self.parts[place].length)?;
        let is_sound = digest([&bytes[..]]) == self.parts[place].digest;
        if is_sound { Ok(bytes) } else { Err(Error::invalid("it is damaged, and does not match its checksum")) }
    }
}

/// A file in the making.
#[derive(Default)]
pub(super) struct Draft {
    parts: Vec<Part>,
    bytes: Vec<u8>,
}

impl Draft {
    /// Returns its place.
    pub fn add(&mut self, (kind, name): (&str, &str), links: Vec<usize>, bytes: &[u8]) -> usize {
        let (kind, name, length) = (kind.to_owned(), name.to_owned(), bytes.len() as u64);
        self.parts.push(Part { kind, name, is_needed: true, links, length, digest: digest([bytes]) });
        self.bytes.extend_from_slice(bytes);
        self.parts.len() - 1
    }

    pub fn finish(self) -> Vec<u8> {
        let index = Writer::of(&self.parts).bytes;
        let (version, length) = (VERSION.to_le_bytes(), (index.len() as u32).to_le_bytes());
        [BUNDLE_START, LINE_ENDS, &version, &length, &digest([&index[..]]).to_le_bytes(), &index, &self.bytes].concat()
    }
}
