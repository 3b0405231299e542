//! Motion matching's data: every frame of some raw clips, ready to be searched for the one that best continues a pose
//! along a path. `node/matching` plays what is found.
//!
//! Mirror images take no memory. A mirrored frame is as near to a query as the frame itself is to the mirrored query.

mod anatomy;
mod basis;
mod build;
mod coverage;
mod features;
mod fit;
mod gaits;
mod index;
mod kernels;
mod search;
mod spot;
mod steering;
mod stored;
mod survey;

use std::ops::Range;

use glam::Vec2;
use serde::{Deserialize, Serialize};

use crate::clip::Clip;

pub(crate) use anatomy::Anatomy;
use basis::Basis;
pub(crate) use coverage::Coverage;
pub(crate) use features::{AHEAD, Features, Weights};
pub(crate) use fit::Sketches;
use index::{Index, Root};
pub(crate) use search::Filter;
pub(crate) use spot::{Spot, Turn, raised};
pub(crate) use steering::{Goal, Request, Wish};
pub(crate) use survey::Flaw;

/// The seconds from one search to the next.
pub(crate) const INTERVAL: f64 = 0.1;
/// Slower than this many sizes a second is standing, and has no direction.
const STANDING: f32 = 0.05;
/// One for each bit of a mask.
pub(crate) const MOST_TAGS: usize = 32;

/// All that a database depends on besides its clips. The order here is that in saved state.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Shaping {
    pub weights: Weights,
    /// None to mirror if the creature has a left and a right.
    pub mirror: Option<bool>,
    pub tags: Vec<Tagged>,
}

/// The frames of one tag.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Tagged {
    /// By their places.
    pub takes: Vec<usize>,
    /// On their files' clocks.
    pub range: Option<(f64, f64)>,
    /// Whether it has a condition, and not only a bias.
    pub is_chosen: bool,
}

/// One clip of a database.
#[derive(Debug)]
pub(crate) struct Take {
    pub source: Clip,
    /// The source, with the root motion that has been found for it.
    pub clip: Clip,
    pub is_loop: bool,
    /// Its frames among all the database's. The last is at the clip's end.
    frames: Range<usize>,
    frame_seconds: f64,
    /// The median height of its body.
    height: f32,
    /// The times that are never played, from its start.
    pub flaws: Vec<(Range<f64>, Flaw)>,
}

/// The frames that have the same tags.
#[derive(Debug)]
struct Set {
    tags: u32,
    root: Root,
    gaits: Vec<gaits::Gait>,
}

#[derive(Debug)]
pub(crate) struct Database {
    pub shaping: Shaping,
    pub anatomy: Anatomy,
    pub takes: Vec<Take>,
    /// The axis across the mirror, if it has mirror images.
    pub across: Option<usize>,
    /// The way that the rig faces.
    pub forward: Vec2,
    /// The height at which its toes stand.
    pub floor: f32,
    pub coverage: Coverage,
    basis: Basis,
    index: Index,
    sets: Vec<Set>,
    /// The first frame of each run that lies in one set, or in none because it cannot be played for long enough.
    runs: Vec<(u32, Option<u32>)>,
    /// The tags that have conditions.
    chosen_tags: u32,
    /// For each frame, as [`survey::Survey::grips`] gives them.
    grips: Vec<u8>,
}

/// A moment of one take, or of its mirror image.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Moment {
    pub take: usize,
    pub is_mirrored: bool,
    pub seconds: f64,
}

impl Database {
    /// The frame nearest to a moment.
    fn frame(&self, moment: Moment) -> usize {
        let Take { frames, frame_seconds, .. } = &self.takes[moment.take];
        frames.start + ((moment.seconds / frame_seconds + 0.5) as usize).min(frames.len() - 1)
    }

    fn moment(&self, frame: usize, is_mirrored: bool) -> Moment {
        let take = self.takes.partition_point(|take| take.frames.end <= frame);
        let Take { frames, frame_seconds, clip, .. } = &self.takes[take];
        Moment { take, is_mirrored, seconds: ((frame - frames.start) as f64 * frame_seconds).min(clip.seconds()) }
    }

    /// Exchanges left and right, if it has mirror images and this is one.
    fn reflected(&self, features: Features, is_mirrored: bool) -> Features {
        self.across.filter(|_| is_mirrored).map_or(features, |across| features.mirrored(across))
    }

    pub fn features(&self, moment: Moment) -> Features {
        self.reflected(self.basis.features(&self.index.point(self.frame(moment))), moment.is_mirrored)
    }

    /// The features in the middle of its frames'.
    pub fn mean(&self) -> Features {
        self.basis.features(&[0; _])
    }

    /// The root's travel in so many of its clip's seconds from a moment.
    pub fn travel(&self, moment: Moment, seconds: f64) -> Spot {
        let Take { clip, is_loop, .. } = &self.takes[moment.take];
        let end = if *is_loop { moment.seconds + seconds } else { clip.seconds().min(moment.seconds + seconds) };
        let mut travel = Spot::from(clip.travel_between(moment.seconds, end));
        if let Some(across) = self.across.filter(|_| moment.is_mirrored) {
            (travel.at[across / 2], travel.yaw) = (-travel.at[across / 2], -travel.yaw);
        }
        travel
    }

    /// How firmly the left foot and the right one stand, from 0 to 1.
    pub fn grips(&self, moment: Moment) -> [f32; 2] {
        let both = self.grips[self.frame(moment)].rotate_left(4 * u32::from(moment.is_mirrored));
        [both & 15, both >> 4].map(|grip| f32::from(grip) / 15.0)
    }

    /// Mirror images are not counted.
    pub fn frame_count(&self) -> usize {
        self.grips.len()
    }

    /// The memory that searching takes, besides the clips.
    pub fn bytes(&self) -> usize {
        size_of::<Self>() + self.index.bytes() + size_of_val(&self.runs[..]) + self.grips.len()
    }
}
