//! Finding the nearest of many points: trees of boxes, eight to a branch, whose leaves hold a byte for each number.

use smallvec::SmallVec;

use super::basis::{Point, bounds};
use super::features::WIDTH;
use super::kernels::{Branch, Kernels, LEAF, Leaf, Portable};
use crate::base::error::Result;
use crate::base::stored::{ensure, integers, stored};
use crate::base::threads;
use crate::math::{SimdLevel, prefetch};

/// A branch's index or, with this bit, a leaf's.
const IS_LEAF: u32 = 1 << 31;
const NOTHING: u32 = u32::MAX;

/// Dividing so many points takes far longer than starting a thread.
const WORTH_A_THREAD: usize = 20_000;

/// A box is opened only if its nearest corner beats the best so far by a sixteenth. Points seldom lie near that corner,
/// so this saves much of the work and hardly ever loses the best one.
const OPTIMISM: i32 = 16;

#[derive(Debug, Default)]
pub(super) struct Index {
    branches: Vec<Branch>,
    /// What each branch's boxes hold.
    children: Vec<[u32; 8]>,
    leaves: Vec<Leaf>,
    /// The frame in each leaf's places, and each frame's place among all those.
    frames: Vec<[u32; LEAF]>,
    places: Vec<u32>,
}

/// A set of frames that is searched as a whole or not at all.
#[derive(Clone, Copy, Debug)]
pub(super) struct Root(u32);

/// A frame and its point, while the trees are built.
pub(super) type Item = (u32, Point);

stored!(struct Index { branches by integers, children by integers, leaves by integers, frames by integers, places by integers });
stored!(struct Root { 0 });

impl Index {
    /// Checks one that has been read from a bundle. No box may lie in two places, or a search could go on for ever.
    pub fn check(&self, frame_count: usize, roots: impl Iterator<Item = Root>) -> Result<()> {
        let Self { branches, children, leaves, frames, places } = self;
        let mut is_held = [vec![false; branches.len()], vec![false; leaves.len()]];
        let below = children.as_flattened().iter().copied().filter(|&node| node != NOTHING);
        let is_forest = roots.map(|root| root.0).chain(below).all(|node| {
            let is_held = is_held[usize::from(node & IS_LEAF != 0)].get_mut((node & !IS_LEAF) as usize);
            is_held.is_some_and(|is_held| !std::mem::replace(is_held, true))
        });
        let is_sound = (children.len(), frames.len(), places.len()) == (branches.len(), leaves.len(), frame_count)
            && frames.as_flattened().iter().all(|&frame| (frame as usize) < frame_count)
            && places.iter().all(|&place| (place as usize) < leaves.len() * LEAF);
        ensure(is_forest && is_sound, "its index")
    }

    pub fn for_frames(count: usize) -> Self {
        Self { places: vec![0; count], ..Self::default() }
    }

    /// Adds a tree of at least one item.
    pub fn add(&mut self, items: &mut [Item]) -> Root {
        Root(self.subtree(items))
    }

    fn subtree(&mut self, items: &mut [Item]) -> u32 {
        if items.len() <= LEAF {
            items.sort_unstable_by_key(|(frame, _)| *frame);
            let leaf = self.leaves.len();
            for (place, (frame, _)) in items.iter().enumerate() {
                self.places[*frame as usize] = (leaf * LEAF + place) as u32;
            }
            // Spare places repeat the last item.
            let item = |place: usize| &items[place.min(items.len() - 1)];
            self.leaves.push(Leaf::new(std::array::from_fn(|place| &item(place).1)));
            self.frames.push(std::array::from_fn(|place| item(place).0));
            return leaf as u32 | IS_LEAF;
        }
        let (branch, mut each) = (self.branches.len(), LEAF);
        while 8 * each < items.len() {
            each *= 8;
        }
        divide(items, each);
        self.branches.push(Branch::new(items.chunks(each).map(|part| bounds(part.iter().map(|(_, point)| point)))));
        self.children.push([NOTHING; 8]);
        for (place, part) in items.chunks_mut(each).enumerate() {
            self.children[branch][place] = self.subtree(part);
        }
        branch as u32
    }

    pub fn shrink_to_fit(&mut self) {
        self.branches.shrink_to_fit();
        self.children.shrink_to_fit();
        self.leaves.shrink_to_fit();
        self.frames.shrink_to_fit();
    }

    pub fn bytes(&self) -> usize {
        let Self { branches, children, leaves, frames, places } = self;
        let trees = size_of_val(&branches[..]) + size_of_val(&children[..]) + size_of_val(&leaves[..]);
        trees + size_of_val(&frames[..]) + size_of_val(&places[..])
    }

    /// A frame's point, as its leaf has rounded it.
    pub fn point(&self, frame: usize) -> Point {
        let place = self.places[frame] as usize;
        self.leaves[place / LEAF].point(place % LEAF)
    }

    /// The nearest frame that `accepts` lets through, with its squared distance, if that is below `limit`.
    pub fn nearest(
        &self,
        level: SimdLevel,
        (root, query): (Root, &Point),
        limit: i32,
        accepts: &dyn Fn(u32) -> bool,
    ) -> Option<(u32, i32)> {
        #[cfg(target_arch = "x86_64")]
        if let Some(avx2) = level.0.as_avx2() {
            return fearless_simd::Simd::vectorize(
                avx2,
                #[inline(always)]
                || self.descend(avx2, root, query, limit, accepts),
            );
        }
        _ = level;
        self.descend(Portable, root, query, limit, accepts)
    }

    /// A large index lies far out in memory, and a box waits a while before it is opened.
    #[inline(always)]
    fn prefetch(&self, node: u32) {
        let index = (node & !IS_LEAF) as usize;
        match node & IS_LEAF {
            0 => prefetch::lines(&self.branches[index..=index]),
            _ => prefetch::lines(&self.leaves[index..=index]),
        }
    }

    #[inline(always)]
    fn descend(
        &self,
        kernels: impl Kernels,
        root: Root,
        query: &Point,
        mut limit: i32,
        accepts: &dyn Fn(u32) -> bool,
    ) -> Option<(u32, i32)> {
        // The boxes still to open, each with its distance. Each branch's nearest is on top.
        let (mut pending, mut best) = (SmallVec::<[(i32, u32); 64]>::new(), None);
        pending.push((0, root.0));
        while let Some((distance, node)) = pending.pop() {
            let worth_opening = limit - limit / OPTIMISM;
            if distance >= worth_opening {
                continue;
            }
            let index = (node & !IS_LEAF) as usize;
            if node & IS_LEAF != 0 {
                let (distances, nearer) = kernels.to_points(&self.leaves[index], query, limit);
                for place in places(nearer) {
                    if distances[place] < limit && accepts(self.frames[index][place]) {
                        (best, limit) = (Some(self.frames[index][place]), distances[place]);
                    }
                }
                continue;
            }
            let (distances, nearer) = kernels.to_boxes(&self.branches[index], query, worth_opening);
            let first = pending.len();
            for place in places(nearer).filter(|&place| self.children[index][place] != NOTHING) {
                let (entry, mut at) = ((distances[place], self.children[index][place]), pending.len());
                self.prefetch(entry.1);
                pending.push(entry);
                while at > first && pending[at - 1].0 < entry.0 {
                    pending.swap(at - 1, at);
                    at -= 1;
                }
            }
        }
        best.map(|frame| (frame, limit))
    }
}

/// The places of the bits that are set.
#[inline(always)]
fn places(mut bits: u32) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let place = (bits != 0).then(|| bits.trailing_zeros() as usize);
        bits &= bits.wrapping_sub(1);
        place
    })
}

/// Orders items so that each run of `each` lies close together, by halving them along their widest spread.
fn divide(items: &mut [Item], each: usize) {
    if items.len() <= each {
        return;
    }
    let (mut sums, mut squares) = ([0_i64; WIDTH], [0_i64; WIDTH]);
    // A sample tells the spread of many well enough. It goes by frame, since their order is the standard library's.
    let (spacing, mut count) = (if items.len() < 2048 { 1 } else { 16 }, 0);
    for (_, point) in items.iter().filter(|(frame, _)| frame & (spacing - 1) == 0) {
        count += 1;
        for (axis, number) in point.map(i32::from).into_iter().enumerate() {
            (sums[axis], squares[axis]) = (sums[axis] + i64::from(number), squares[axis] + i64::from(number * number));
        }
    }
    let spread = |&axis: &usize| i128::from(squares[axis]) * count - i128::from(sums[axis]).pow(2);
    let (axis, half) = ((0..WIDTH).max_by_key(spread).unwrap_or(0), items.len().div_ceil(each) / 2 * each);
    // No two keys are equal, so the halves do not depend on how the standard library selects.
    items.select_nth_unstable_by_key(half, |(frame, point)| (point[axis], *frame));
    let (low, high) = items.split_at_mut(half);
    if low.len() > WORTH_A_THREAD {
        threads::map_apart([low, high].into_iter(), |half| divide(half, each));
    } else {
        divide(low, each);
        divide(high, each);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_level_finds_the_same_frame_and_it_is_as_good_as_the_nearest() {
        let mut dice = fastrand::Rng::with_seed(3);
        // Like features, they spread far along a few axes and little along the rest.
        let mut point =
            || -> Point { std::array::from_fn(|axis| dice.i16(-5000..5000) / (1 + axis * axis / 4) as i16) };
        let (mut items, mut index) = (Vec::from_iter((0..5003).map(|frame| (frame, point()))), Index::for_frames(5003));
        let (points, root) = (items.clone(), index.add(&mut items));
        let distance = |a: &Point, b: &Point| a.iter().zip(b).map(|(a, b)| i32::from(a - b).pow(2)).sum::<i32>();
        for query in (0..200).map(|_| point()) {
            let search = |level| index.nearest(level, (root, &query), i32::MAX, &|frame| frame % 7 != 0).unwrap();
            let (frame, found) = search(SimdLevel::best());
            assert!(SimdLevel::available().into_iter().all(|level| search(level) == (frame, found)));
            assert_eq!(found, distance(&index.point(frame as usize), &query));
            let best =
                points.iter().filter(|(frame, _)| frame % 7 != 0).map(|(_, own)| distance(own, &query)).min().unwrap();
            assert!(frame % 7 != 0 && distance(&points[frame as usize].1, &query) <= best + best / 20);
        }
    }
}
