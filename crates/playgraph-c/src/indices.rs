//! Indices that cross the interface: checking the host's, and spelling a missing one.

use playgraph::{Channel, Joint, Rig};

use crate::status::{Fault, Outcome, PG_STATUS_NOT_FOUND};

/// Stands for no joint or node.
pub const PG_NONE: u32 = 0xffff_ffff;

/// The item at an index that the host gave.
pub(crate) fn nth<T>(what: &str, items: impl IntoIterator<Item = T>, index: u32) -> Outcome<T> {
    let mut items = items.into_iter();
    let (least, most) = items.size_hint();
    items.nth(index as usize).ok_or_else(|| missing(what, index, most.filter(|&most| most == least)))
}

#[cold]
fn missing(what: &str, index: u32, count: Option<usize>) -> Fault {
    let message = match count {
        _ if index == PG_NONE => format!("the index of the {what} is `PG_NONE`, or -1"),
        Some(0) => format!("there is no {what} {index}, or any other"),
        Some(count) => format!("there is no {what} {index}; the last is {}", count - 1),
        None => format!("there is no {what} {index}"),
    };
    Fault::new(PG_STATUS_NOT_FOUND, message)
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
