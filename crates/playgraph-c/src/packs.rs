//! Clip packs: loading them, and what they have.

use std::ffi::c_char;

use playgraph::{Clip, ClipSet};

use crate::graph::{PgClip, PgCounts, PgGraph, clip_at};
use crate::handles::{self, Object};
use crate::indices::nth;
use crate::loader::PgLoader;
use crate::names::lasting;
use crate::status::{PgStatus, call};
use crate::windows::note_windows;

/// Clips that are loaded apart from a graph, to be played in slots.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct PgPack {
    /// 0 for none.
    pub id: u32,
}

impl Object for ClipSet {
    const KIND: &str = "pack";
}

/// Says which of the joints and channels that a clip animates its rig lacks, if any.
fn mismatch(clip: &Clip) -> Option<String> {
    let report = clip.bind_report();
    let (example, lacking) = (report.unmatched.first()?, report.unmatched.len());
    Some(format!(
        "the rig lacks {lacking} of the {} things that it animates, such as `{example}`",
        lacking + report.matched
    ))
}

fn warnings(pack: &ClipSet) -> impl Iterator<Item = String> {
    pack.iter().flat_map(|(name, clip)| {
        let own = mismatch(clip).into_iter().chain(clip.warnings().iter().cloned());
        own.map(move |warning| format!("clip `{name}`: {warning}"))
    })
}

/// Reads a clip pack, or a bundle's clips, for a graph's rig. A pack that fits the rig badly loads with warnings.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pg_pack_load(
    loader: PgLoader,
    path: *const c_char,
    graph: PgGraph,
    pack: *mut PgPack,
) -> PgStatus {
    call(|| {
        let pack = output!(pack);
        let clips = loader.get()?.load_pack_for(text!(path), graph.get()?.def.rig())?;
        note_windows(&clips);
        pack.write(PgPack { id: handles::add(clips) });
        Ok(())
    })
}

/// Unloads a pack. A clip that is playing stays until it has faded out.
#[unsafe(no_mangle)]
pub extern "C" fn pg_pack_destroy(pack: PgPack) -> PgStatus {
    call(|| handles::remove::<ClipSet>(pack.id))
}

/// Counts a pack's clips and warnings. The other counts are 0.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pg_pack_counts(pack: PgPack, counts: *mut PgCounts) -> PgStatus {
    call(|| {
        let pack = handles::get::<ClipSet>(pack.id)?;
        let (clips, warnings) = (pack.len() as u32, warnings(&pack).count() as u32);
        output!(counts).write(PgCounts { clips, warnings, ..PgCounts::default() });
        Ok(())
    })
}

/// Describes one of a pack's clips. They are in order of name.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pg_pack_clip(pack: PgPack, index: u32, clip: *mut PgClip) -> PgStatus {
    call(|| {
        output!(clip).write(clip_at(&*handles::get::<ClipSet>(pack.id)?, index)?);
        Ok(())
    })
}

/// Gives one of the things that are odd about a pack's clips, such as joints that the rig lacks.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pg_pack_warning(pack: PgPack, index: u32, warning: *mut *const c_char) -> PgStatus {
    call(|| {
        let pack = handles::get::<ClipSet>(pack.id)?;
        output!(warning).write(lasting(&nth("warning", warnings(&pack), index)?));
        Ok(())
    })
}
