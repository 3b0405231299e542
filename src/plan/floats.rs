//! Running a plan for one float channel alone, so that logic can read a curve with no pose.

use smallvec::SmallVec;

use super::{Combine, Op, Plan};

/// One channel of a sum: its difference from the rest value, and the share of the sum that animates it.
#[derive(Clone, Copy, Default)]
struct Mixed {
    offset: f32,
    coverage: f32,
}

impl Mixed {
    fn add(&mut self, other: Self, weight: f32) {
        (self.offset, self.coverage) = (self.offset + other.offset * weight, self.coverage + other.coverage * weight);
    }

    fn layer(&mut self, over: Self, combine: Combine, take: f32) {
        let kept = if combine == Combine::Add { 1.0 } else { 1.0 - over.coverage * take };
        *self = Self {
            offset: self.offset * kept + over.offset * take,
            coverage: (self.coverage * kept + over.coverage * take).min(1.0),
        };
    }
}

impl Plan<'_> {
    /// A channel's difference from its rest value, as the clips give it. Jobs and the poses that fades have captured
    /// depend on the level of detail, and so do not count.
    pub fn float(&self, channel: usize) -> f32 {
        // A mirror takes each channel from its twin, so both are followed.
        let twin = self
            .ops()
            .find_map(|op| if let Op::Mirror { mirror, .. } = op { Some(mirror.twin_channel(channel)) } else { None });
        let channels = [channel, twin.unwrap_or(channel)];
        let sides = 0..1 + usize::from(channels[1] != channel);
        let (mut stack, mut kept) = (SmallVec::<[[Mixed; 2]; 16]>::new(), SmallVec::<[(u16, [Mixed; 2]); 4]>::new());
        let mut top = [Mixed::default(); 2];
        for op in self.ops() {
            match op {
                Op::Begin => stack.push(std::mem::take(&mut top)),
                Op::Clip { clip, time, weight, .. } => sides.clone().for_each(|side| {
                    let [offset, coverage] = clip.float_at(channels[side], time);
                    top[side].add(Mixed { offset, coverage }, weight);
                }),
                Op::Fold { weight } => {
                    let above = std::mem::replace(&mut top, stack.pop().unwrap_or_default());
                    sides.clone().for_each(|side| top[side].add(above[side], weight));
                }
                Op::Layer { combine, amount } => {
                    let over = std::mem::replace(&mut top, stack.pop().unwrap_or_default());
                    sides.clone().for_each(|side| top[side].layer(over[side], combine, amount.float(channels[side])));
                }
                Op::Mirror { share, .. } => {
                    let before = std::mem::take(&mut top);
                    for side in sides.clone() {
                        top[side].add(before[side], 1.0 - share);
                        top[side].add(before[sides.end - 1 - side], share);
                    }
                }
                Op::Job { inputs, .. } => (1..inputs).for_each(|_| top = stack.pop().unwrap_or_default()),
                Op::Keep { key } => kept.push((key, top)),
                Op::Recall { key, weight } => {
                    let cached =
                        kept.iter().rfind(|(own, _)| *own == key).map(|&(_, cached)| cached).unwrap_or_default();
                    sides.clone().for_each(|side| top[side].add(cached[side], weight));
                }
                Op::Release => _ = (stack.pop(), kept.pop()),
                Op::Rest { .. } | Op::Still { .. } | Op::Normalize | Op::Inertia { .. } | Op::HoldBack { .. } => {}
            }
        }
        top[0].offset
    }
}
