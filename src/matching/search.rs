//! Choosing a frame: which may be played, what each costs, and when leaving the present one is worth it.

use super::features::GROUPS;
use super::{Database, Features, MOST_TAGS, Moment, STANDING};
use crate::math::SimdLevel;

/// A frame takes over only if it costs less than this share of what playing on does, less the margin. That keeps the
/// choice from dithering.
const WORTH_A_JUMP: f32 = 0.85;
const JUMP_MARGIN: f32 = 0.2;
/// There is no search while steering can make up for what the take misses the first two points of the path by: these
/// shares of their distances, and these radians, or half as many while it stands. An actor soon has to turn at the edge of
/// the stage, and there is time enough to leave the take when that draws near.
const ON_COURSE: [f32; 2] = [0.25, 0.4];
const FACING_WELL: [f32; 2] = [0.3, 0.6];
/// There is no jump to a frame this many seconds behind the present one, or ahead of it, which would stutter. Nor is
/// there one to its mirror image, or a single step would be played for ever.
const TOO_NEAR: [f64; 2] = [1.2, 0.2];

/// What the tags' expressions come to.
#[derive(Clone, Copy, Default)]
pub(crate) struct Filter {
    /// The tags whose conditions hold.
    pub holding: u32,
    pub biases: [f32; MOST_TAGS],
}

impl Filter {
    fn bias(&self, mut tags: u32) -> f32 {
        let mut sum = 0.0;
        while tags != 0 {
            sum += self.biases[tags.trailing_zeros() as usize];
            tags &= tags - 1;
        }
        sum
    }
}

impl Database {
    /// None for a frame that is never searched.
    pub(super) fn tags_at(&self, frame: usize) -> Option<u32> {
        self.runs[self.runs.partition_point(|&(first, _)| first as usize <= frame) - 1].1
    }

    /// Tells by its tags whether a frame may be played. If that would leave none, all may.
    pub(super) fn allowed(&self, filter: &Filter) -> impl Fn(u32) -> bool + Copy + use<> {
        let (holding, chosen) = (filter.holding, self.chosen_tags);
        let is_chosen = move |tags: u32| if holding == 0 { tags & chosen == 0 } else { tags & holding != 0 };
        let has_any = self.sets.iter().any(|set| is_chosen(set.tags));
        move |tags| !has_any || is_chosen(tags)
    }

    /// What a moment's tags add to its cost. None if it may not be played.
    pub fn bias(&self, moment: Moment, filter: &Filter) -> Option<f32> {
        self.tags_at(self.frame(moment)).filter(|&tags| self.allowed(filter)(tags)).map(|tags| filter.bias(tags))
    }

    /// A frame's cost for each group of features.
    pub fn costs(&self, frame: &Features, query: &Features) -> [f32; GROUPS.len()] {
        let [frame, query] = [frame, query].map(|features| features.scaled(&self.basis.scales));
        GROUPS.map(|group| frame.squared_distance(&query, group))
    }

    /// Whether a jump from one moment to another would hardly be one.
    pub fn is_too_near(&self, from: Moment, to: Moment) -> bool {
        let (take, ahead) = (&self.takes[from.take], to.seconds - from.seconds);
        let laps = if take.is_loop { [0.0, -take.clip.seconds(), take.clip.seconds()] } else { [0.0; 3] };
        from.take == to.take
            && (from.is_mirrored == to.is_mirrored || !take.is_loop)
            && laps.iter().any(|lap| (-TOO_NEAR[0]..=TOO_NEAR[1]).contains(&(ahead + lap)))
    }

    /// The cheapest frame that `accepts` lets through, if it costs less than `limit`.
    pub fn cheapest(
        &self,
        level: SimdLevel,
        (query, filter): (&Features, &Filter),
        mut limit: f32,
        accepts: &dyn Fn(Moment) -> bool,
    ) -> Option<Moment> {
        let (allowed, unit, mut best) = (self.allowed(filter), self.basis.cost_unit(), None);
        for is_mirrored in [false, true].into_iter().take(1 + usize::from(self.across.is_some())) {
            let point = self.basis.query(&self.reflected(*query, is_mirrored));
            let accepts = |frame: u32| accepts(self.moment(frame as usize, is_mirrored));
            for set in self.sets.iter().filter(|set| allowed(set.tags)) {
                let bias = filter.bias(set.tags);
                let nearest = self.index.nearest(level, (set.root, &point), ((limit - bias) * unit) as i32, &accepts);
                if let Some((frame, distance)) = nearest {
                    limit = distance as f32 / unit + bias;
                    best = Some(self.moment(frame as usize, is_mirrored));
                }
            }
        }
        best
    }

    /// The cheapest frame of all.
    pub fn best(&self, level: SimdLevel, search: (&Features, &Filter)) -> Moment {
        self.cheapest(level, search, f32::INFINITY, &|_| true).unwrap_or_default()
    }

    /// Where to jump to from a moment that has these features, or None to play on.
    pub fn next(
        &self,
        level: SimdLevel,
        (now, own): (Moment, &Features),
        search: (&Features, &Filter),
    ) -> Option<Moment> {
        let jump = |limit| self.cheapest(level, search, limit, &|to| !self.is_too_near(now, to));
        let (query, filter) = search;
        let Some(bias) = self.bias(now, filter) else {
            return jump(f32::INFINITY).or_else(|| Some(self.best(level, search)));
        };
        let is_favoured = bias <= filter.biases.iter().map(|bias| bias.min(0.0)).sum();
        let is_on_course = |point: usize| {
            let ([at, facing], [wanted_at, wanted_facing]) = (own.path()[point], query.path()[point]);
            let standing = STANDING * self.anatomy.size;
            let (distance, share) = if at.length() > standing { (at.length(), 1.0) } else { (standing, 0.5) };
            at.distance(wanted_at) <= ON_COURSE[point] * distance
                && facing.distance(wanted_facing) <= FACING_WELL[point] * share
        };
        let limit = self.costs(own, query).iter().sum::<f32>() * WORTH_A_JUMP - JUMP_MARGIN + bias;
        if is_favoured && (limit <= bias || (own.penalty() < 0.5 && (0..2).all(is_on_course))) {
            None
        } else {
            jump(limit)
        }
    }
}
