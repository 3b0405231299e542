//! Finding which joint is which part: arms and legs by their names or else their shape, and the rest from those.

mod fingers;
mod names;
mod shape;
mod sides;

use super::{Mapping, Parts, Stance};
use crate::rig::Part::{self, *};
use crate::rig::Rig;

use names::{Label, Word};

/// A rig's tree, with its names read.
struct Tree<'a> {
    rig: &'a Rig,
    labels: Vec<Label>,
    children: Vec<Vec<usize>>,
    depths: Vec<usize>,
}

/// `given` overrules what is found, and what is found next builds on it.
pub(super) fn detect(rig: &Rig, stance: &Stance, given: &[(Part, Option<usize>)]) -> Mapping {
    let mut found = Parts::all(None);
    let overrule = |found: &mut Mapping| {
        for &(part, joint) in given {
            found.0.iter_mut().filter(|other| **other == joint).for_each(|other| *other = None);
            found[part] = joint;
        }
    };
    for (joint, raw) in rig.raw_joints().iter().enumerate() {
        raw.part.into_iter().for_each(|part| found[part] = Some(joint));
    }
    if Part::all().all(|part| found[part].is_some() || !part.is_required()) {
        overrule(&mut found);
        return found;
    }
    let tree = Tree::new(rig);
    for right in [false, true] {
        names::limbs(&tree, right, &mut found);
    }
    overrule(&mut found);
    shape::limbs(&tree, stance, &mut found);
    overrule(&mut found);
    for right in [false, true] {
        names::limb_ends(&tree, right, &mut found);
    }
    overrule(&mut found);
    if !names::rigify_trunk(&tree, &mut found) {
        trunk(&tree, stance, &mut found);
    }
    for right in [false, true] {
        names::toes_and_collar(&tree, right, &mut found);
        fingers::find(&tree, stance, right, &mut found);
    }
    if given.iter().all(|(part, _)| *part == part.mirrored()) {
        sides::correct(rig, stance, &mut found);
    }
    overrule(&mut found);
    for part in Part::all() {
        found[part] = found[part].filter(|_| !found.0[..part as usize].contains(&found[part]));
    }
    found
}

/// The joint on the ground that carries the whole body, if there is one.
pub(super) fn root(rig: &Rig, hips: usize, is_low: impl Fn(usize) -> bool) -> Option<usize> {
    let joints = rig.raw_joints();
    let above = || rig.hierarchy().upward(hips).skip(1).filter(|&joint| is_low(joint));
    let named = |joint: &usize| Label::new(&joints[*joint].name).is(Word::Root);
    above().find(named).or_else(|| above().find(|&joint| joints[joint].is_bone))
}

/// The hips, the back and the head: what joins the legs to the arms, and what goes on upward.
fn trunk(tree: &Tree, stance: &Stance, found: &mut Mapping) -> Option<()> {
    let pair = |part: Part| tree.common(found[part]?, found[part.mirrored()]?);
    let (legs, arms) = (pair(LeftUpperLeg)?, pair(LeftUpperArm)?);
    let is = |word| move |joint: &usize| tree.labels[*joint].is(word);
    let fork = tree.common(legs, arms)?;
    // A Biped hangs its thighs from the spine, and its collar bones from the neck.
    let hips = tree.upward(fork).take(3).find(is(Word::Hips)).unwrap_or(fork);
    let limbs = [LeftUpperLeg, RightUpperLeg, LeftUpperArm, RightUpperArm].map(|part| found[part]);
    let up = stance.at(arms) - stance.at(legs);
    let leads_to_limb = |joint| limbs.iter().flatten().any(|&limb| tree.is_within(limb, joint));
    let highest_child = |&joint: &usize| {
        let free = tree.children[joint].iter().copied().filter(|&child| tree.is_plain_bone(child));
        let height = |joint: usize| (stance.at(joint) - stance.at(arms)).dot(up);
        let free = free.filter(|&child| tree.labels[child].side.is_none() && height(child) >= height(joint));
        free.filter(|&child| joint != arms || !leads_to_limb(child)).max_by(|&a, &b| height(a).total_cmp(&height(b)))
    };
    let named_head = tree
        .below(arms)
        .into_iter()
        .filter(is(Word::Head))
        .min_by_key(|&joint| (!tree.is_bone(joint), !tree.has_flesh(joint)));
    let head = named_head.or_else(|| std::iter::successors(Some(arms), highest_child).skip(1).take(2).last());
    // Where the limbs hang from controls, the back that has the skin is a chain apart.
    let skinned = (0..tree.labels.len()).filter(is(Word::Head)).find(|&joint| tree.has_flesh(joint));
    let apart = skinned
        .filter(|_| !head.is_some_and(|head| tree.has_flesh(head)))
        .and_then(|head| Some((tree.upward(head).filter(is(Word::Hips)).find(|&joint| tree.has_flesh(joint))?, head)));
    let apart = apart.filter(|&(top, _)| !tree.is_within(arms, top));
    let (hips, fork, head) = apart.map_or((hips, fork, head), |(hips, head)| (hips, hips, Some(head)));
    let path = tree.path(fork, head.unwrap_or(arms));
    let without_arms = apart.map_or(0, |_| path.len().saturating_sub(1));
    let past_arms = path.iter().position(|&joint| joint == arms).map_or(without_arms, |at| at + 1);
    let neck = path.iter().position(is(Word::Neck)).map_or(past_arms, |named| named.min(past_arms));
    let mut back = &path[..neck];
    while back.len() > 1 && is(Word::Hips)(&back[0]) {
        back = &back[1..];
    }
    found[Hips] = Some(hips);
    found[Spine] = back.first().copied();
    found[Chest] = back.get(back.len() / 2).copied().filter(|_| back.len() > 1);
    found[UpperChest] = back.last().copied().filter(|_| back.len() > 2);
    found[Neck] = path.get(neck).copied().filter(|&neck| Some(neck) != head);
    found[Head] = head;
    Some(())
}

impl<'a> Tree<'a> {
    fn new(rig: &'a Rig) -> Self {
        let (mut children, mut depths) = (vec![Vec::new(); rig.joint_count()], vec![0; rig.joint_count()]);
        for (joint, parent) in rig.hierarchy().parents_first() {
            if let Some(parent) = parent {
                children[parent].push(joint);
                depths[joint] = depths[parent] + 1;
            }
        }
        Self { rig, labels: rig.raw_joints().iter().map(|joint| Label::new(&joint.name)).collect(), children, depths }
    }

    fn upward(&self, joint: usize) -> impl Iterator<Item = usize> {
        self.rig.hierarchy().upward(joint)
    }

    fn is_within(&self, joint: usize, top: usize) -> bool {
        self.upward(joint).any(|above| above == top)
    }

    fn is_bone(&self, joint: usize) -> bool {
        self.rig.raw_joints()[joint].is_bone
    }

    /// Whether any vertex follows it. A control moves none.
    fn has_flesh(&self, joint: usize) -> bool {
        self.rig.raw_joints()[joint].flesh.is_some()
    }

    fn is_plain_bone(&self, joint: usize) -> bool {
        self.is_bone(joint) && !self.labels[joint].is_helper
    }

    /// The lowest joint that holds both.
    fn common(&self, mut a: usize, mut b: usize) -> Option<usize> {
        while a != b {
            let deeper = if self.depths[a] > self.depths[b] { &mut a } else { &mut b };
            *deeper = self.rig.hierarchy().parent(*deeper)?;
        }
        Some(a)
    }

    /// The joints after `top`, down to `joint`.
    fn path(&self, top: usize, joint: usize) -> Vec<usize> {
        let mut path: Vec<usize> = self.upward(joint).take_while(|&above| above != top).collect();
        path.reverse();
        path
    }

    /// The joint's descendants, nearest first.
    fn below(&self, joint: usize) -> Vec<usize> {
        let (mut found, mut next) = (self.children[joint].clone(), 0);
        while let Some(&joint) = found.get(next) {
            found.extend(&self.children[joint]);
            next += 1;
        }
        found
    }

    /// The one bone that continues from a joint, past any twist joints.
    fn only_child(&self, mut joint: usize) -> Option<usize> {
        loop {
            let leads_on = |&&child: &&usize| self.is_plain_bone(child) || !self.children[child].is_empty();
            let mut onward = self.children[joint].iter().filter(leads_on);
            joint = *onward.next().filter(|_| onward.next().is_none())?;
            if self.is_plain_bone(joint) {
                return Some(joint);
            }
        }
    }
}
