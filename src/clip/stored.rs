//! A clip in a bundle, and the checks after which sampling it cannot go out of bounds.

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use super::bytes::{ByteBlock, ByteFrames, PADDING};
use super::compact::Compact;
use super::frames::{Exact, Frames, Sparse, Stream};
use super::marks::Mark;
use super::raw::{Curve, Interpolation, Target};
use super::shorts::ShortFrames;
use super::{BindReport, Clip, ClipSettings, Data, EventData, EventValue, Marks, MotionTrack, Travel, Window, cues};
use crate::base::cache::shared;
use crate::base::error::Result;
use crate::base::limits::Limits;
use crate::base::stored::{Reader, Stored, Writer, ensure, ensure_numbers, floats, integers, stored};
use crate::math::INSTANT;
use crate::math::lanes::{LANES, Row};
use crate::rig::Rig;

shared!(Clip);
stored!(enum Target { 0 => Translation(joint), 1 => Rotation(joint), 2 => Scale(joint), 3 => Float(channel) });
stored!(enum Interpolation { 0 => Step, 1 => Linear, 2 => CubicSpline });
stored!(enum EventValue { 0 => Number(number), 1 => Flag(flag), 2 => Text(text) });
stored!(struct Mark { time, name, data });
stored!(struct Window { from, to, name, data });
stored!(struct BindReport { matched, unmatched });
stored!(struct Travel { translation, yaw });
stored!(struct Curve { is_rotation, interpolation, times by integers, values by floats, tangents by floats } where Curve::check);
stored!(struct MotionTrack { joint, path, pivot });
stored!(struct Row { 0 });
stored!(struct Exact { blocks, frames by floats });
stored!(struct ByteFrames { blocks by integers, straight, frame_bytes, bytes by integers });
stored!(struct ShortFrames { blocks, straight, frames by integers });
stored!(struct Stream { row, lane, level, first });
stored!(struct Sparse { target, curve, rest });
stored!(struct Frames {
    grid, still, exact, shorts, rounded, odd, constant_rows, streams, rows by floats, cells by floats, sparse; ..Frames::default()
});
stored! { as
    EventData => Vec<(String, EventValue)>:
        |data| data.iter().map(|(key, value)| (key.to_owned(), value.clone())).collect(),
        |all| all.into_iter().fold(EventData::new(), |data, (key, value)| data.with(key, value));
}

/// A clip that another refers to is stored by itself.
impl Stored for Clip {
    fn write(&self, to: &mut Writer) {
        to.links.push(Box::new(self.clone()));
    }

    fn read(from: &mut Reader) -> Result<Self> {
        from.link()
    }
}

impl Clip {
    /// Its warnings are for its author, and are left out.
    pub(crate) fn write_whole(&self, to: &mut Writer) {
        let Data {
            name,
            start,
            length,
            sync,
            weight,
            stall,
            error,
            meta,
            report,
            marks,
            frames,
            motion,
            cues,
            carried,
            ..
        } = &*self.0;
        name.write(to);
        ([*start, *length, *stall], (*sync, [*weight, *error])).write(to);
        meta.write(to);
        report.write(to);
        marks.events.write(to);
        marks.markers.write(to);
        marks.windows.write(to);
        marks.repeat.write(to);
        frames.write(to);
        frames.compact.is_some().write(to);
        frames.compact.iter().for_each(|compact| compact.write_whole(to));
        motion.write(to);
        cues.to_vec().write(to);
        carried.write(to);
    }

    pub(crate) fn read_whole(rig: &Rig, limits: &Limits, from: &mut Reader) -> Result<Self> {
        from.spend(rig.posed_bytes())?;
        let (name, [start, length, stall]): (_, [f64; 3]) = from.get()?;
        let (sync, [weight, error]): (_, [f32; 2]) = from.get()?;
        let is_timed = start >= 0.0 && stall >= 0.0 && (length == 0.0 || length >= 5.0 * INSTANT);
        ensure(is_timed && (0.0..=1.0).contains(&weight), "its length or weight")?;
        limits.check_seconds(length)?;
        let (meta, report) = from.get()?;
        let marks = read_marks(length, from)?;
        let mut frames = Frames { layout: rig.rest().layout(), ..from.get()? };
        if from.get()? {
            frames.compact = Some(Box::new(Compact::read_whole(frames.grid.frames(), from)?));
        }
        frames.check(rig, length)?;
        frames.moved = frames.find_moved();
        let (motion, (cues, carried)): (Option<MotionTrack>, (Vec<_>, Option<_>)) = from.get()?;
        let is_path = |motion: &MotionTrack| motion.joint < rig.joint_count() && !motion.path.is_rotation;
        ensure(motion.as_ref().is_none_or(is_path), "its root motion")?;
        cues::check_stored(&cues, rig)?;
        let (rig, cues, ground_velocity, warnings) = (rig.clone(), cues.into(), OnceLock::new(), Vec::new());
        Ok(Self(Arc::new(Data {
            name,
            rig,
            start,
            length,
            frames,
            cues,
            carried,
            ground_velocity,
            marks,
            motion,
            sync,
            weight,
            meta,
            report,
            warnings,
            is_absolute: false,
            stall,
            error,
        })))
    }
}

/// They go through the same checks and sorting as an author's.
fn read_marks(length: f64, from: &mut Reader) -> Result<Marks> {
    let [events, markers]: [Vec<Mark>; 2] = from.get()?;
    let (windows, repeat): (Vec<Window>, Option<u8>) = from.get()?;
    let repeated = repeat.map(|place| windows.get(usize::from(place)).map(|window| window.name.to_string()));
    ensure(repeated != Some(None), "the window that it repeats")?;
    let settings = ClipSettings {
        repeat: repeated.flatten(),
        events: events.into_iter().map(|Mark { time, name, data }| (time, name.to_string(), data)).collect(),
        markers: markers.into_iter().map(|Mark { time, name, .. }| (time, name.to_string())).collect(),
        windows: windows
            .into_iter()
            .map(|Window { from, to, name, data }| (from, to, name.to_string(), data))
            .collect(),
        ..ClipSettings::new()
    };
    Marks::new(&settings, 0.0, length)
}

impl Curve {
    fn check(&self) -> Result<()> {
        let tangents = if self.interpolation == Interpolation::CubicSpline { self.times.len() } else { 0 };
        let is_sound = !self.times.is_empty()
            && self.times.iter().all(|time| time.abs() < 1e40)
            && self.times.is_sorted()
            && (self.values.len(), self.tangents.len()) == (self.times.len(), tangents);
        ensure(is_sound, "a curve")
    }
}

impl Frames {
    fn check(&self, rig: &Rig, length: f64) -> Result<()> {
        let Self { layout, grid, still, exact, shorts, rounded, compact, .. } = self;
        let is_still = still.blocks.len() == layout.blocks && compact.is_none() && self.streams.is_empty();
        ensure(is_still || (length > 0.0 && grid.has_length()), "its frames' times")?;
        let has_all = |blocks: &[u16], all: usize| grid.frames().checked_mul(blocks.len()) == Some(all);
        let has_frames = has_all(&exact.blocks, exact.frames.len()) && has_all(&shorts.blocks, shorts.frames.len());
        ensure(has_frames && still.frames.len() == still.blocks.len(), "its rotations")?;
        rounded.check(grid.frames())?;
        let plain = [&still.blocks, &exact.blocks, &shorts.blocks].into_iter().flatten().copied();
        let plain = plain.chain(compact.iter().flat_map(|compact| compact.blocks())).map(u32::from);
        let mut blocks = Vec::from_iter(plain.chain(rounded.blocks.iter().map(|own| own.block)));
        blocks.sort_unstable();
        ensure(blocks.into_iter().eq(0..layout.blocks as u32), "which joints it turns")?;

        let is_still =
            Vec::from_iter((0..layout.blocks as u16).map(|block| still.blocks.binary_search(&block).is_ok()));
        let is_whole = |(intervals, own): &(Range<usize>, Exact)| {
            let moving = (0..layout.blocks as u16).filter(|&block| !is_still[usize::from(block)]);
            intervals.end < grid.frames()
                && own.frames.len() as u64 == (intervals.len() as u64 + 1) * own.blocks.len() as u64
                && !own.blocks.is_empty()
                && moving.eq(own.blocks.iter().copied())
        };
        ensure(self.odd.iter().all(is_whole), "its odd frames")?;

        let others =
            Vec::from_iter(compact.iter().flat_map(|compact| compact.cells()).map(|cell| (cell / LANES) as u32));
        let constant = self.constant_rows.iter().map(|(row, _)| *row);
        let mut rows = constant.clone().chain(self.streams.iter().map(|own| own.row)).chain(others.iter().copied());
        let has_frames = |Stream { lane, level, first, .. }: &Stream| {
            let all = if lane.is_some() { self.cells.len() } else { self.rows.len() };
            *level < 8 && all.checked_sub(*first).is_some_and(|left| left as u64 > (grid.frames() as u64 - 1) << level)
        };
        let has_target = |Sparse { target, curve, .. }: &Sparse| {
            let is_there = match *target {
                Target::Float(channel) => channel < rig.channel_count(),
                _ => target.joint().is_some_and(|joint| joint < rig.joint_count()),
            };
            is_there && curve.is_rotation == target.is_rotation()
        };
        // Each is visited by every sample, so there may be no more than a pose has room for.
        let are_few = self.streams.len() + self.sparse.len() + others.len() <= LANES * layout.rows();
        let is_sound = rows.all(|row| layout.mixes_linearly(row as usize))
            && constant.is_sorted_by(|a, b| a < b)
            && self.streams.iter().all(has_frames)
            && self.sparse.iter().all(has_target);
        ensure(is_sound && are_few, "its translations, scales or floats")
    }
}

impl ByteFrames {
    fn check(&self, frames: usize) -> Result<()> {
        let is_inside = |block: &ByteBlock| block.shuffles.as_flattened().iter().all(|&byte| byte < 16);
        let has_bytes = self.blocks.is_empty()
            || frames as u64 * u64::from(self.frame_bytes) + PADDING as u64 == self.bytes.len() as u64;
        ensure(has_bytes && self.straight <= self.blocks.len() && self.blocks.iter().all(is_inside), "its rotations")?;
        // A step is multiplied by up to 2³¹.
        let scaled = |block: &ByteBlock| [block.middle, block.step.map(|row| Row(row.0.map(|step| step * 1e10)))];
        self.blocks.iter().try_for_each(|block| ensure_numbers(&scaled(block)))
    }
}
