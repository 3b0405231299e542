//! Indices that cross the interface: checking the host's, and spelling a missing one.

use playgraph::{Channel, Joint, Rig};

use crate::status::{Fault, Outcome, PgStatus};

/// Stands for no joint or node.
pub const PG_NONE: u32 = 0xffff_ffff;

/// The item at an index that the host gave.
pub(crate) fn nth<T>(what: &str, items: impl IntoIterator<Item = T>, index: u32) -> Outcome<T> {
    items
        .into_iter()
        .nth(index as usize)
        .ok_or_else(|| Fault::new(PgStatus::NotFound, format!("there is no {what} {index}")))
}

pub(crate) fn joint_at(rig: &Rig, index: u32) -> Outcome<Joint> {
    nth("joint", rig.joints(), index)
}

pub(crate) fn channel_at(rig: &Rig, index: u32) -> Outcome<Channel> {
    nth("channel", rig.channels(), index)
}

pub(crate) fn index_or_none(index: Option<usize>) -> u32 {
    index.map_or(PG_NONE, |index| index as u32)
}
