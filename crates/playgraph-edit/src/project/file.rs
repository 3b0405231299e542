//! One text file: what the disk has, and what it has been edited to.

use std::io;
use std::path::{Path, PathBuf};

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};
use playgraph::{Error, Limits};
use playgraph_tooling::file::read_bounded;

use super::paths::identity;
use crate::schema::{self, Type};
use crate::text::tree::{Fault, Value, parse};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Graph,
    Avatar,
    /// Where nodes sit on the canvas.
    Layout,
}

#[derive(Clone, Debug)]
pub struct File {
    /// As the library's loader spells it.
    pub path: PathBuf,
    /// A path that is the same for every spelling of the file.
    pub identity: PathBuf,
    pub role: Role,
    /// With its byte order mark. It is empty for a file that is still to be made.
    text: String,
    tree: Result<Value, Fault>,
    /// What the disk had when the two last agreed.
    pub saved: String,
    pub encoding: &'static Encoding,
    pub is_on_disk: bool,
    /// Whether this project put it there, and so may take it away again.
    pub is_made_here: bool,
    /// What the disk has, while that cannot be merged.
    pub theirs: Option<String>,
}

pub fn read(path: &Path) -> io::Result<(String, &'static Encoding)> {
    let bytes = read_bounded(path, Limits::default().text_bytes)?;
    let encoding = Encoding::for_bom(&bytes).map_or(UTF_8, |(encoding, _)| encoding);
    let text = encoding.decode_without_bom_handling_and_without_replacement(&bytes);
    Ok((
        text.ok_or_else(|| io::Error::other("it is not UTF-8 text, or UTF-16 with a byte order mark"))?.into(),
        encoding,
    ))
}

pub fn failure(path: &Path, cannot: &str, error: &io::Error) -> Error {
    Error::invalid(format!("{}: cannot be {cannot}: {error}", path.display()))
}

impl File {
    /// A file that is not on the disk.
    pub fn new(path: PathBuf, role: Role, text: String) -> Self {
        let (identity, tree, saved) = (identity(&path), parse(&text), text.clone());
        Self {
            path,
            identity,
            role,
            text,
            tree,
            saved,
            encoding: UTF_8,
            is_on_disk: false,
            is_made_here: false,
            theirs: None,
        }
    }

    /// Only a graph has to exist.
    pub fn open(path: PathBuf, role: Role) -> Result<Self, Error> {
        match read(&path) {
            Ok((text, encoding)) => Ok(Self { encoding, is_on_disk: true, ..Self::new(path, role, text) }),
            Err(error) if error.kind() == io::ErrorKind::NotFound && role != Role::Graph => {
                Ok(Self::new(path, role, String::new()))
            }
            Err(error) => Err(failure(&path, "read", &error)),
        }
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    pub fn set_text(&mut self, text: String) {
        (self.tree, self.text) = (parse(&text), text);
    }

    pub fn tree(&self) -> Result<&Value, Error> {
        self.tree.as_ref().map_err(|&(offset, fault)| {
            let before = &self.text[..offset];
            let (line, column) =
                (before.split('\n').count(), before.chars().rev().take_while(|letter| *letter != '\n').count() + 1);
            Error::invalid(format!("{}:{line}:{column}: {fault}; mend that in a text editor", self.path.display()))
        })
    }

    /// Lines and columns are from 1, and count as the library's do.
    pub fn offset_of(&self, line: usize, column: usize) -> Option<usize> {
        let text = self.text.trim_start_matches('\u{feff}');
        let ends = text.match_indices(['\r', '\n']).map(|(at, _)| at).filter(|&at| !text[at..].starts_with("\r\n"));
        let start = [0].into_iter().chain(ends.map(|end| end + 1)).nth(line.checked_sub(1)?)?;
        Some(self.text.len() - text.len() + start + text[start..].char_indices().nth(column.checked_sub(1)?)?.0)
    }

    pub fn ty(&self) -> Type {
        match self.role {
            Role::Graph => schema::GRAPH,
            Role::Avatar => schema::AVATAR,
            Role::Layout => schema::LAYOUT,
        }
    }

    pub fn is_edited(&self) -> bool {
        self.text != self.saved
    }

    pub fn encoded(&self, text: &str) -> Vec<u8> {
        // Text from before another program chose UTF-16 has no byte order mark.
        let units = || [0xfeff].into_iter().chain(text.trim_start_matches('\u{feff}').encode_utf16());
        match self.encoding {
            own if own == UTF_16LE => units().flat_map(u16::to_le_bytes).collect(),
            own if own == UTF_16BE => units().flat_map(u16::to_be_bytes).collect(),
            _ => text.into(),
        }
    }
}
