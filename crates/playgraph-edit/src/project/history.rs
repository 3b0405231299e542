//! Undo and redo.

use super::file::File;

/// The part of one file that differs from before.
#[derive(Clone, Debug)]
pub struct Change {
    file: usize,
    at: usize,
    removed: String,
    inserted: String,
}

impl Change {
    /// Gives a file another text. None if it has that one.
    pub fn make(files: &mut [File], file: usize, new: String) -> Option<Self> {
        let old = Some(files[file].text()).filter(|old| **old != new)?;
        let shared = |pairs: &mut dyn Iterator<Item = (char, char)>| {
            pairs.take_while(|(a, b)| a == b).map(|(a, _)| a.len_utf8()).sum()
        };
        let at: usize = shared(&mut old.chars().zip(new.chars()));
        let tail: usize = shared(&mut old[at..].chars().rev().zip(new[at..].chars().rev()));
        let change =
            Self { file, at, removed: old[at..old.len() - tail].into(), inserted: new[at..new.len() - tail].into() };
        files[file].set_text(new);
        Some(change)
    }
}

/// Takes changes back, and returns the changes that would take that back.
pub fn revert(files: &mut [File], changes: Vec<Change>) -> Vec<Change> {
    let mut texts = Vec::from_iter(files.iter().map(|file| file.text().to_owned()));
    let inverses = Vec::from_iter(changes.into_iter().rev().map(|Change { file, at, removed, inserted }| {
        texts[file].replace_range(at..at + inserted.len(), &removed);
        Change { file, at, removed: inserted, inserted: removed }
    }));
    for (file, text) in files.iter_mut().zip(texts).filter(|(file, text)| file.text() != text) {
        file.set_text(text);
    }
    inverses
}

#[derive(Clone, Debug)]
struct Step {
    label: String,
    changes: Vec<Change>,
}

#[derive(Clone, Debug, Default)]
pub struct History {
    done: Vec<Step>,
    undone: Vec<Step>,
    /// The last step's gesture, while more can be added to that step.
    gesture: Option<u64>,
}

impl History {
    /// Changes of the same gesture as the last are undone with them.
    pub fn record(&mut self, label: &str, gesture: Option<u64>, changes: Vec<Change>) {
        if changes.is_empty() {
            return;
        }
        self.undone.clear();
        match self.done.last_mut().filter(|_| gesture.is_some() && gesture == self.gesture) {
            Some(last) => last.changes.extend(changes),
            None => self.done.push(Step { label: label.into(), changes }),
        }
        self.gesture = gesture;
    }

    /// Makes all that has been done one step.
    pub fn join(&mut self, label: &str) {
        let changes = self.done.drain(..).flat_map(|step| step.changes).collect();
        self.record(label, None, changes);
    }

    pub fn labels(&self) -> [Option<&str>; 2] {
        [&self.done, &self.undone].map(|steps| Some(steps.last()?.label.as_str()))
    }

    /// Returns whether there was a step to take.
    pub fn travel(&mut self, files: &mut [File], is_undo: bool) -> bool {
        let (from, to) = if is_undo { (&mut self.done, &mut self.undone) } else { (&mut self.undone, &mut self.done) };
        let Some(Step { label, changes }) = from.pop() else { return false };
        to.push(Step { label, changes: revert(files, changes) });
        self.gesture = None;
        true
    }
}
