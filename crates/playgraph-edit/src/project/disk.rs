//! Saving, and taking in what others have saved.

use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use playgraph::{Error, Result};
use playgraph_tooling::save::{self, Mode};

use super::file::{self, File, Role, failure};
use super::history::{Change, History};
use super::paths::{free_name, identity, layout_path, relative};
use super::{LAYOUT, MAIN, Project};
use crate::quoted;
use crate::schema::Type;
use crate::text::tree::parse;

/// One of the two versions of a file in conflict.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Side {
    /// The project's.
    Edited,
    /// The one that something else has saved.
    Disk,
}

/// A file's edits merged with the disk's new text. None if both changed the same lines, or the result is not RON.
fn merged(file: &File, theirs: &str) -> Option<String> {
    if !file.is_edited() {
        return Some(theirs.into());
    }
    diffy::merge(&file.saved, file.text(), theirs).ok().filter(|merged| parse(merged).is_ok())
}

/// Puts no file in its place until every one has been written beside it, so that a full disk changes none. If one
/// then cannot take its place, those that have are put back.
fn write_all(files: &[&File]) -> Result<()> {
    let Some((file, others)) = files.split_first() else { return Ok(()) };
    let mut failure_of_others = None;
    let written = save::write_with(&file.path, if file.is_on_disk { Mode::Replace } else { Mode::Create }, |draft| {
        draft.write_all(&file.encoded(file.text())).and_then(|()| draft.flush())?;
        failure_of_others = write_all(others).err();
        if failure_of_others.is_some() { Err(io::Error::other("")) } else { Ok(()) }
    });
    if written.is_err() && !others.is_empty() {
        others
            .iter()
            .filter(|other| file::read(&other.path).is_ok_and(|(text, _)| text == other.text()))
            .for_each(|other| put_back(other));
    }
    written.map_err(|error| failure_of_others.unwrap_or_else(|| failure(&file.path, "written", &error)))
}

/// If this fails too, the file has the edits, which the next refresh takes in as no change.
fn put_back(file: &File) {
    _ = if file.is_on_disk {
        save::write(&file.path, Mode::Replace, &file.encoded(&file.saved))
    } else {
        std::fs::remove_file(&file.path)
    };
}

impl Project {
    fn unsaved_files(&self) -> impl Iterator<Item = &File> {
        // A file that has been deleted under us is not saved either.
        self.files
            .iter()
            .filter(|file| file.is_edited() || !(file.is_on_disk || self.is_draft || file.text().is_empty()))
    }

    /// Whether [`save`](Self::save) has anything to write. For a draft, whether it has been edited.
    pub fn is_unsaved(&self) -> bool {
        self.unsaved_files().next().is_some()
    }

    /// The paths of its files, to be watched for [`refresh`](Self::refresh). Some may not exist.
    pub fn paths(&self) -> impl Iterator<Item = &Path> {
        self.files.iter().map(|file| file.path.as_path())
    }

    /// Takes in whatever has been saved to its files by others, as a step that can be undone. A file with edits is merged
    /// line by line. If that fails it is a [conflict](Self::conflicts), and both versions are kept.
    ///
    /// # Errors
    /// If a file is there and cannot be read as text. The others have been taken in.
    pub fn refresh(&mut self) -> Result<()> {
        let (mut texts, mut result) = (Vec::new(), Ok(()));
        for (index, file) in self.files.iter_mut().enumerate().skip(usize::from(self.is_draft)) {
            match file::read(&file.path) {
                Ok((theirs, encoding)) => {
                    (file.is_on_disk, file.encoding, file.theirs) = (true, encoding, None);
                    match (theirs != file.saved).then(|| merged(file, &theirs)) {
                        Some(Some(text)) => {
                            texts.push((index, text));
                            file.saved = theirs;
                        }
                        Some(None) => file.theirs = Some(theirs),
                        None => {}
                    }
                }
                Err(error) if error.kind() == ErrorKind::NotFound => (file.is_on_disk, file.theirs) = (false, None),
                Err(error) => result = Err(failure(&file.path, "read", &error)),
            }
        }
        self.set_texts("the change on the disk", texts);
        result
    }

    pub(super) fn set_texts(&mut self, label: &str, texts: Vec<(usize, String)>) {
        let changes = texts.into_iter().filter_map(|(file, text)| Change::make(&mut self.files, file, text));
        self.history.record(label, None, changes.collect());
        self.changed();
    }

    /// Each file in which the same lines have been changed here and on the disk, with the disk's differences from the
    /// edited version as a unified diff.
    pub fn conflicts(&self) -> impl Iterator<Item = (&Path, String)> {
        self.files.iter().filter_map(|file| {
            let diff = diffy::DiffOptions::new().set_context_len(0).create_patch(file.text(), file.theirs.as_ref()?);
            Some((file.path.as_path(), diff.to_string()))
        })
    }

    /// Ends a file's conflict by keeping one version. The other is first written beside it, and its path returned.
    ///
    /// # Errors
    /// If the file has no conflict, or that copy cannot be written. Nothing has changed then.
    pub fn resolve(&mut self, path: &Path, keep: Side) -> Result<PathBuf> {
        let found = self.index_of(path).and_then(|index| Some((index, self.files[index].theirs.clone()?)));
        let (index, theirs) = found.ok_or_else(|| Error::invalid(format!("{} has no conflict", path.display())))?;
        let file = &self.files[index];
        let copy = free_name(&file.path, "conflict");
        let other = file.encoded(if keep == Side::Disk { file.text() } else { &theirs });
        save::write(&copy, Mode::Create, &other).map_err(|error| failure(&copy, "written", &error))?;
        (self.files[index].saved, self.files[index].theirs) = (theirs.clone(), None);
        self.set_texts("taking the disk's version", Vec::from_iter((keep == Side::Disk).then_some((index, theirs))));
        Ok(copy)
    }

    /// Writes every file that has been edited, after a [`refresh`](Self::refresh). Each keeps its encoding.
    ///
    /// # Errors
    /// If it is a draft, there is a conflict, or a file cannot be written. The edits are all still here.
    pub fn save(&mut self) -> Result<()> {
        if self.is_draft {
            return Err(Error::invalid("the graph has no file yet; save it under a name"));
        }
        self.refresh()?;
        if let Some((path, _)) = self.conflicts().next() {
            return Err(Error::invalid(format!(
                "{} has been changed on the disk too; choose a version",
                path.display()
            )));
        }
        if let Some(file) =
            self.unsaved_files().find(|file| file.text().is_empty() && (!file.is_made_here || file.role == Role::Graph))
        {
            return Err(Error::invalid(format!("undoing has left {} empty; redo before saving", file.path.display())));
        }
        write_all(&Vec::from_iter(self.unsaved_files().filter(|file| !file.text().is_empty())))?;
        for file in &mut self.files {
            // Undoing has gone back to before this file was made.
            if file.text().is_empty() && file.is_edited() && file.is_on_disk {
                std::fs::remove_file(&file.path).map_err(|error| failure(&file.path, "removed", &error))?;
            }
            file.is_made_here |= !file.is_on_disk && !file.text().is_empty();
            file.is_on_disk = !file.text().is_empty() || (file.is_on_disk && !file.is_edited());
            file.saved = file.text().into();
        }
        self.journal.clear();
        Ok(())
    }

    /// Saves it under a new name. In another folder its paths are rewritten, and earlier edits can no longer be undone.
    ///
    /// # Errors
    /// If that file exists, or as for [`save`](Self::save). Nothing has changed then.
    pub fn save_as(&mut self, path: impl Into<PathBuf>) -> Result<()> {
        let path = path.into();
        let layout = Some(layout_path(&path)).filter(|_| !self.files[LAYOUT].text().is_empty());
        if let Some(taken) = [&path].into_iter().chain(&layout).find(|own| own.symlink_metadata().is_ok()) {
            return Err(Error::invalid(format!("{} exists; choose another name", taken.display())));
        }
        let before = (self.files.clone(), self.history.clone(), self.is_draft);
        let saved = self.move_to(&path).and_then(|()| self.save());
        match saved {
            Ok(()) => self.journal = super::Journal::of(&path),
            Err(_) => (self.files, self.history, self.is_draft) = before,
        }
        self.changed();
        saved
    }

    /// As [`save_as`](Self::save_as), in the place of another graph. That is kept as `NAME.replaced1`, and its layout likewise.
    ///
    /// # Errors
    /// If that graph is one of this project's files or cannot be renamed, or as for [`save`](Self::save).
    pub fn save_over(&mut self, path: &Path) -> Result<()> {
        if self.index_of(path).is_some() {
            return Err(Error::invalid(format!("{} is a part of this graph; choose another name", path.display())));
        }
        let mut moved = Vec::new();
        let set_aside =
            [path.to_owned(), layout_path(path)].into_iter().filter(|old| old.is_file()).try_for_each(|old| {
                let kept = free_name(&old, "replaced");
                std::fs::rename(&old, &kept).map_err(|error| failure(&old, "renamed", &error))?;
                moved.push((kept, old));
                Ok(())
            });
        // One that cannot go back is still there under its new name.
        set_aside
            .and_then(|()| self.save_as(path))
            .inspect_err(|_| moved.iter().for_each(|(kept, old)| _ = std::fs::rename(kept, old)))
    }

    fn move_to(&mut self, path: &Path) -> Result<()> {
        if identity(path).parent() != self.files[MAIN].identity.parent() {
            let paths =
                self.require(&crate::Place::top(MAIN))?.all().into_iter().filter(|view| matches!(view.ty, Type::Path));
            let paths = paths.filter(|view| view.text().is_some_and(|written| Path::new(written).is_relative()));
            let paths = Vec::from_iter(paths.filter_map(|view| Some((self.path_at(&view)?, view.place))));
            self.edit("", |edit| {
                paths.iter().try_for_each(|(file, place)| edit.set(place, &quoted(&relative(file, path)?)))
            })?;
            self.history = History::default();
        }
        for (index, path, role) in [(MAIN, path.to_owned(), Role::Graph), (LAYOUT, layout_path(path), Role::Layout)] {
            let mut moved = File::new(path, role, self.files[index].text().to_owned());
            moved.encoding = self.files[index].encoding;
            self.files[index] = moved;
        }
        self.is_draft = false;
        Ok(())
    }
}
