//! Asking whether a clip's window is open.

use std::collections::BTreeSet;
use std::ffi::c_char;
use std::sync::{PoisonError, RwLock};

use playgraph::{Character, ClipSet};

use crate::crowd::PgCharacter;
use crate::status::{Fault, Outcome, PG_STATUS_NOT_FOUND, PgStatus, call};
use crate::wording::known;

/// The windows of every pack that has been loaded, and of every graph that has been added to a character. A character
/// may play those without their being among its graph's clips, so they are no misspellings.
static OTHER_WINDOWS: RwLock<BTreeSet<String>> = RwLock::new(BTreeSet::new());

fn windows(clips: &ClipSet) -> impl Iterator<Item = &str> {
    clips.iter().flat_map(|(_, clip)| clip.windows()).map(|window| window.name)
}

pub(crate) fn note_windows(clips: &ClipSet) {
    OTHER_WINDOWS.write().unwrap_or_else(PoisonError::into_inner).extend(windows(clips).map(str::to_owned));
}

fn check_window(character: &Character, name: &str) -> Outcome {
    if windows(character.clips()).any(|own| own == name)
        || OTHER_WINDOWS.read().unwrap_or_else(PoisonError::into_inner).contains(name)
    {
        return Ok(());
    }
    Err(Fault::new(PG_STATUS_NOT_FOUND, format!("no window `{name}`; {}", known(windows(character.clips())))))
}

/// Says whether any clip has a window of this name open. A name that is not in the character's graph, a loaded pack or
/// a graph that has been added to a character is `PG_STATUS_NOT_FOUND`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pg_in_window(character: PgCharacter, name: *const c_char, is_open: *mut bool) -> PgStatus {
    call(|| {
        character.read(|character| {
            let (name, is_open) = (text!(name), output!(is_open));
            let found = character.in_window(name);
            if !found {
                check_window(character, name)?;
            }
            is_open.write(found);
            Ok(())
        })
    })
}
