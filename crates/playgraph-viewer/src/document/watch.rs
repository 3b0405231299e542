//! Noticing that a file has been saved.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};
use std::thread;
use std::time::{Duration, SystemTime};

use eframe::egui::Context;

const INTERVAL: Duration = Duration::from_millis(50);

/// A file's time and length. None while it is missing.
pub type Stamp = Option<(SystemTime, u64)>;

pub fn stamp(path: &Path) -> Stamp {
    path.metadata().ok().and_then(|metadata| Some((metadata.modified().ok()?, metadata.len())))
}

#[derive(Default)]
struct State {
    files: BTreeMap<PathBuf, Stamp>,
    has_changed: bool,
}

/// Its thread ends once every clone has been dropped.
#[derive(Clone)]
pub struct Watch(Arc<Mutex<State>>);

impl Watch {
    pub fn new(context: &Context) -> Self {
        let (state, context) = (Arc::default(), context.clone());
        let watched = Arc::downgrade(&state);
        thread::spawn(move || poll(&watched, &context));
        Self(state)
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Call it before reading the file, so that a save in between is not missed.
    pub fn add(&self, path: &Path) {
        self.state().files.entry(path.to_owned()).or_insert_with(|| stamp(path));
    }

    pub fn take_change(&self) -> bool {
        std::mem::take(&mut self.state().has_changed)
    }
}

fn poll(state: &Weak<Mutex<State>>, context: &Context) {
    let mut last = BTreeMap::new();
    while let Some(watch) = state.upgrade().map(Watch) {
        let known = watch.state().files.clone();
        let now = BTreeMap::from_iter(known.keys().map(|path| (path.clone(), stamp(path))));
        // A file that is still changing is still being written.
        if now != known && now == last {
            let mut state = watch.state();
            state.files.extend(now.clone());
            state.has_changed = true;
            context.request_repaint();
        }
        last = now;
        drop(watch);
        thread::sleep(INTERVAL);
    }
}
