//! Moving a clip from its file's rig to another, by name.

use std::collections::BTreeSet;

use super::raw::{RawClip, RawTrack, Target};
use crate::error::{Error, Result};
use crate::rig::Rig;

/// What matched by name when a clip was bound to a rig other than its file's.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct BindReport {
    /// How many of the joints and channels that the clip animates were found.
    pub matched: usize,
    /// The names of those that were not. Their tracks are left out.
    pub unmatched: Vec<String>,
}

/// The clip with `to`'s indices in place of `from`'s. It keeps its length, whatever is left out.
pub(super) fn bind(clip: &RawClip, from: &Rig, to: &Rig) -> Result<(RawClip, BindReport)> {
    let mut bound = RawClip { name: clip.name.clone(), tracks: Vec::new(), min_seconds: clip.seconds() as f32 };
    let (mut matched, mut unmatched) = (BTreeSet::new(), BTreeSet::new());
    for track in &clip.tracks {
        let (name, found) = match track.target {
            Target::Translation(joint) | Target::Rotation(joint) | Target::Scale(joint) => {
                let name = from.joint_names().name(joint);
                (name, to.joint_names().index(name).into_iter().collect())
            }
            Target::Float(channel) => {
                // With no mesh of the same name, a morph drives every mesh that has it.
                let (name, short) = (from.channel_names().name(channel), &from.raw_channels()[channel].name);
                let exact = to.channel_names().index(name);
                (name, exact.map_or_else(|| to.channels_named(short).collect(), |exact| vec![exact]))
            }
        };
        if found.is_empty() { &mut unmatched } else { &mut matched }.insert(name);
        let moved = |index| RawTrack { target: track.target.with_index(index), ..track.clone() };
        bound.tracks.extend(found.into_iter().map(moved));
    }
    match unmatched.first() {
        Some(example) if matched.is_empty() => Err(Error::invalid(format!(
            "clip `{}` animates nothing that the rig has: it names {} joints or channels, such as `{example}`",
            clip.name,
            unmatched.len()
        ))),
        _ => Ok((
            bound,
            BindReport { matched: matched.len(), unmatched: unmatched.into_iter().map(Into::into).collect() },
        )),
    }
}
