//! Entering a state at the frame that best fits the pose that is being left.

use std::sync::Arc;

use super::Rule;
use crate::base::error::Result;
use crate::matching::Sketches;
use crate::node::{Kind, NodeIndex, RecordId, State, Tables, Tree, state_of};
use crate::play::clock::Mode;
use crate::play::playback::Playback;
use crate::play::sync::{ClipPose, Phase};

impl Tables {
    /// The frames at which a state can start. A motion matcher in it has its own.
    pub(in crate::node) fn sketches(&self, state: NodeIndex) -> Result<Arc<Sketches>> {
        let (mut pending, mut clips) = (vec![state], Vec::new());
        while let Some(node) = pending.pop() {
            let inputs = &self[node].inputs[..];
            match &self[node].kind {
                Kind::Clip(own) => clips.push((&own.clip, own.mode != Mode::Once)),
                Kind::Match(_) => {}
                Kind::Layers(_) | Kind::Job(_) => pending.extend(inputs.first()),
                Kind::Machine(machine) => pending.extend(inputs.get(machine.table.start)),
                _ => pending.extend(inputs.iter().rev()),
            }
        }
        Sketches::new(&self.rig, &clips).map(Arc::new)
    }
}

impl Tree<'_> {
    /// The pose of the clip that leads a node, through the mirrors between them.
    fn leading_pose(self, id: RecordId) -> Option<ClipPose> {
        let (playing, mut mirror) = (self.leading_clip(id)?, None);
        let above = self.tables[self.run[id].node].parent;
        for node in self.tables.upward(self.run[playing].node).take_while(|&node| Some(node) != above) {
            if let Kind::Mirror(own) = &self.tables[node].kind
                && matches!(self.run.find(node).map(|id| &self.run[id].state), Some(State::Mirror(state)) if state.shows_image())
            {
                mirror = mirror.xor(Some(own.mirror.clone()));
            }
        }
        let clock = &state_of!(&self.run[playing].state, Clip).clock;
        Some(ClipPose {
            clip: self.clip(playing).clone(),
            seconds: clock.time,
            is_loop: clock.mode == Mode::Loop,
            mirror,
        })
    }
}

impl Rule {
    /// Where its target starts, if it has `match_pose` and the `source` plays a clip.
    pub(super) fn fitting_phase(&self, source: RecordId, tree: Tree) -> Option<Phase> {
        let (sketches, pose) = (self.sketches.as_ref()?, tree.leading_pose(source)?);
        let at = |(clip, seconds)| Playback::start(clip, Mode::Loop, 1.0, &Phase::default(), Some(seconds)).phase(clip);
        let phase = sketches.nearest(&pose).map(at).unwrap_or_default();
        Some(Phase { pose: Some(pose), ..phase })
    }
}
