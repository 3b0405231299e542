//! Which characters of a crowd have results that are news. Without this, stepping one character alone would have the
//! crowd's lists repeat the last events and root motion of all the others.

use std::collections::HashSet;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use xxhash_rust::xxh3::Xxh3DefaultBuilder;

/// Reading changes nothing until the next step, so a list can be read twice, or by several threads.
#[derive(Default)]
pub(crate) struct Unread {
    /// The ids of the only characters that have news, if `is_partial`.
    stepped: HashSet<u32, Xxh3DefaultBuilder>,
    is_partial: bool,
    was_read: AtomicBool,
}

impl Unread {
    pub fn note_crowd_step(&mut self) {
        (self.is_partial, *self.was_read.get_mut()) = (false, false);
    }

    pub fn note_step(&mut self, character: u32) {
        if std::mem::take(self.was_read.get_mut()) {
            self.stepped.clear();
            self.is_partial = true;
        }
        if self.is_partial {
            self.stepped.insert(character);
        }
    }

    pub fn note_read(&self) {
        self.was_read.store(true, Relaxed);
    }

    pub fn has(&self, character: u32) -> bool {
        !self.is_partial || self.stepped.contains(&character)
    }
}
