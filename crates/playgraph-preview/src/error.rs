//! What can go wrong while drawing or saving a picture.

use std::fmt;

/// A picture could not be drawn or saved. It prints what was wrong, with the system's reason where there is one.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error(pub(crate) String);

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for Error {}
