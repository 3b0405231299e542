//! Descriptions of nodes in a bundle. They are compiled when it is opened, which checks them as it does a file's.

use super::{
    Choice, ChoiceOptions, ClipSource, Distance, FromStates, Interrupt, JobFactory, LayerDef, MatchDef, MatchTag,
    NodeDef, Shape, SlotsDef, StateMachineDef, Transition, WarpDef,
};
use crate::base::error::Result;
use crate::base::stored::{Reader, Stored, Writer, stored};
use crate::param::{ParamDef, Point, Value};
use crate::plan::Combine;
use crate::play::blend_space::Blend2dKind;
use crate::play::clock::Mode;
use crate::play::fade::Fade;

stored!(plain Value, Point, ParamDef, Fade, Mode, Combine, Blend2dKind, Distance, Interrupt);
stored!(enum Shape {
    0 => Clip(clip, mode),
    1 => Scrub(clip, by),
    2 => Mixer(inputs),
    3 => Direct(inputs),
    4 => Blend { position, kind, points },
    5 => Layers(layers),
    6 => Machine(machine),
    7 => Choice { choice, options, inputs },
    8 => Slots(slots),
    9 => Job { factory, inputs },
    10 => Mirror { by, fade_seconds, input },
    11 => Warp(warp),
    12 => Match(matcher),
    13 => MatchDistance { distance, by, input },
    14 => Sync { group, leads, input },
    15 => Cache { name, pose, input },
    16 => Cached(name),
    17 => Use(name),
    18 => FadeBy(seconds, input),
    19 => MatchSpeed(input),
    20 => Speed(by, input),
    21 => Named(name, input),
    22 => Prefixed(prefix, input),
});
stored!(enum Choice { 0 => Select(by), 1 => Random, 2 => Sequence, 3 => Given });
stored!(struct ChoiceOptions { fade, sync, repeat, seed });
stored!(struct LayerDef { input, weight, mask, combine });
stored!(struct SlotsDef { name, fade, mask, input });
stored!(struct WarpDef { window, target, facing, input });
stored!(struct StateMachineDef { name, start, states, transitions });
stored!(enum FromStates { 0 => One(state), 1 => Several(states), 2 => AnyExcept(states) });
stored!(struct Transition {
    from, to, when, after_passes, before_passes, at_phase, in_window, fade, fade_by, start_phase, sync, match_pose, interrupt,
    restart
});
stored!(struct MatchDef {
    name, clips, velocity, path, facing, follow, tags, weights, response, steer, fade_seconds, mirror, lock_feet
});
stored!(struct MatchTag { clips, range, when, bias });

impl Stored for NodeDef {
    fn write(&self, to: &mut Writer) {
        self.0.write(to);
    }

    fn read(from: &mut Reader) -> Result<Self> {
        from.nested(Shape::read).map(Self::from)
    }
}

/// Only graphs from files are bundled, and those name their clips.
impl Stored for ClipSource {
    fn write(&self, to: &mut Writer) {
        to.plain(self.name());
    }

    fn read(from: &mut Reader) -> Result<Self> {
        from.get().map(Self::Named)
    }
}

/// The loader stores it, as that knows the kinds of job.
impl Stored for JobFactory {
    fn write(&self, to: &mut Writer) {
        to.links.push(Box::new(self.clone()));
    }

    fn read(from: &mut Reader) -> Result<Self> {
        from.link()
    }
}
