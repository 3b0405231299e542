//! What can go wrong while drawing or saving a picture.

use std::{fmt, io, path::PathBuf};

/// A picture could not be drawn or saved.
#[derive(Debug)]
#[non_exhaustive]
pub enum Error {
    /// The picture would be empty, or too large to hold.
    Size {
        /// Pixels across.
        width: u64,
        /// Pixels down.
        height: u64,
    },
    /// A mesh's buffers do not agree with each other.
    Mesh {
        /// Its place in [`Scene::meshes`](crate::Scene::meshes).
        index: usize,
        /// What is wrong with it.
        problem: String,
    },
    /// The PNG encoder failed.
    Encode(io::Error),
    /// The file could not be written.
    Write {
        /// The file.
        path: PathBuf,
        /// The system's reason.
        source: io::Error,
    },
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Size { width, height } => {
                write!(f, "cannot make a {width}x{height} picture; use 1 to {} pixels a side", crate::Image::MAX_SIDE)
            }
            Self::Mesh { index, problem } => write!(f, "mesh {index}: {problem}"),
            Self::Encode(source) => write!(f, "cannot encode the PNG: {source}"),
            Self::Write { path, source } => write!(f, "cannot write {}: {source}", path.display()),
        }
    }
}

impl std::error::Error for Error {}
