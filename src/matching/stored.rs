//! A motion matcher's data in a bundle.

use super::anatomy::{Anatomy, Humanoid};
use super::{Database, Features, Flaw, Set, Shaping, Tagged, Take, Weights};
use crate::base::error::Result;
use crate::base::limits::Limits;
use crate::base::stored::{Reader, Stored, Writer, ensure, integers, stored};
use crate::clip::Clip;
use crate::rig::Rig;

stored!(struct Weights { feet, foot_velocities, body_velocity, path, facing });
stored!(struct Shaping { weights, mirror, tags });
stored!(struct Tagged { takes, range, is_chosen });
stored!(struct Anatomy { body, feet, toes, across, humanoid, size });
stored!(struct Humanoid { forward, sockets, knees, shoulders, hands, leg });
stored!(struct Features { 0 });
stored!(struct Set { tags, root, gaits });
stored!(enum Flaw { 0 => TPose, 1 => Glitch });

impl Database {
    pub fn write(&self, to: &mut Writer) {
        self.takes.len().write(to);
        for Take { source, clip, is_loop, frames, frame_seconds, height, flaws } in &self.takes {
            source.write(to);
            (clip != source).write(to);
            if clip != source {
                clip.write_whole(to);
            }
            ((*is_loop, frames.len()), (*frame_seconds, *height)).write(to);
            flaws.write(to);
        }
        self.shaping.write(to);
        self.anatomy.write(to);
        ((self.across, self.forward), (self.floor, self.chosen_tags)).write(to);
        self.coverage.write(to);
        self.basis.write(to);
        self.index.write(to);
        self.sets.write(to);
        self.runs.write(to);
        integers::write(&self.grips, to);
    }

    pub fn read(rig: &Rig, limits: &Limits, from: &mut Reader) -> Result<Self> {
        let (mut takes, mut end) = (Vec::new(), 0_usize);
        for _ in 0..from.get::<usize>()? {
            let source: Clip = from.get()?;
            let clip = if from.get()? { Clip::read_whole(rig, limits, from)? } else { source.clone() };
            let ((is_loop, count), (frame_seconds, height)): ((_, usize), (f64, _)) = from.get()?;
            let is_same = clip.source() == source.source() && clip.seconds() == source.seconds();
            ensure(is_same && count > 0 && frame_seconds >= 0.0, "a take")?;
            let frames = end..end.saturating_add(count);
            end = frames.end;
            takes.push(Take { source, clip, is_loop, frames, frame_seconds, height, flaws: from.get()? });
        }
        let (shaping, anatomy) = from.get()?;
        let ((across, forward), (floor, chosen_tags)) = from.get()?;
        let ((coverage, basis), (index, (sets, runs))) = from.get()?;
        let grips = integers::read(from)?;
        let data = Self {
            shaping,
            anatomy,
            takes,
            across,
            forward,
            floor,
            coverage,
            basis,
            index,
            sets,
            runs,
            chosen_tags,
            grips,
        };
        data.check(rig, end).map(|()| data)
    }

    fn check(&self, rig: &Rig, frame_count: usize) -> Result<()> {
        let Anatomy { body, feet, toes, across, humanoid, size } = &self.anatomy;
        let of_humanoid = humanoid.iter().flat_map(|own| [own.sockets, own.knees, own.shoulders, own.hands]).flatten();
        let is_sound = of_humanoid.chain(*feet).chain(*toes).chain([*body]).all(|joint| joint < rig.joint_count())
            && [across, &self.across].iter().all(|axis| matches!(axis, None | Some(0 | 2)))
            && *size > 0.0
            && frame_count == self.grips.len()
            && self.runs.first().is_some_and(|run| run.0 == 0)
            && self.runs.is_sorted_by(|a, b| a.0 < b.0)
            && !self.takes.is_empty();
        ensure(is_sound, "its frames")?;
        self.index.check(frame_count, self.sets.iter().map(|set| set.root))
    }
}
