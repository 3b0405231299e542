//! What joint names say. One vocabulary serves every convention, and the tree settles what it leaves open.

use super::Tree;
use crate::retarget::Mapping;
use crate::rig::Part::{self, *};
use crate::rig::words::{side, unqualified, words};

#[derive(Clone, Copy)]
pub(super) enum Word {
    Root,
    Hips,
    Neck,
    Head,
    Thigh,
    Shin,
    /// The shin to Mixamo, and the thigh to others.
    Leg,
    Foot,
    Toes,
    Collar,
    UpperArm,
    Forearm,
    Hand,
}

impl Word {
    fn spellings(self) -> &'static [&'static str] {
        match self {
            Self::Root => &["root", "rootmotion", "reference", "trajectory"],
            Self::Hips => &["hips", "hip", "pelvis"],
            Self::Neck => &["neck", "necklower"],
            Self::Head => &["head"],
            Self::Thigh => &["thigh", "upleg", "upperleg", "legupper", "femur"],
            Self::Shin => &["shin", "calf", "lowerleg", "lowleg", "leglower", "knee", "tibia"],
            Self::Leg => &["leg"],
            Self::Foot => &["foot", "ankle"],
            Self::Toes => &["toe", "toes", "toebase", "ball"],
            Self::Collar => &["clavicle", "collar", "shoulder"],
            Self::UpperArm => &["arm", "armupper", "shldr", "humerus"],
            Self::Forearm => &["forearm", "lowerarm", "lowarm", "armlower", "elbow", "radius"],
            Self::Hand => &["hand", "wrist", "palm"],
        }
    }
}

/// A name, read.
pub(super) struct Label {
    /// Its words run together, without sides, numbers and filler.
    stem: String,
    /// True for the right.
    pub side: Option<bool>,
    /// A twist joint, an IK control or an end marker.
    pub is_helper: bool,
    number: Option<String>,
}

impl Label {
    pub fn new(name: &str) -> Self {
        const FILLER: [&str; 9] = ["def", "bend", "joint", "jnt", "bone", "bind", "bn", "jt", "m"];
        const HELPERS: [&str; 20] = [
            "twist",
            "roll",
            "ik",
            "fk",
            "pole",
            "target",
            "ctrl",
            "control",
            "mch",
            "org",
            "tweak",
            "end",
            "nub",
            "tip",
            "top",
            "helper",
            "socket",
            "share",
            "corrective",
            "assimp",
        ];
        let words = words(unqualified(name));
        let is_number = |word: &&String| word.starts_with(char::is_numeric);
        let counts = |word: &&String| side(word).is_none() && !is_number(word) && !FILLER.contains(&word.as_str());
        Self {
            stem: words.iter().filter(counts).map(String::as_str).collect(),
            side: words.iter().find_map(|word| side(word)),
            is_helper: words.iter().any(|word| HELPERS.contains(&word.as_str())),
            number: words.iter().rfind(is_number).cloned(),
        }
    }

    /// Only the end counts, since a name may start with anything: `Character1_`, `CC_Base_`, `Bip01 `.
    pub fn is(&self, word: Word) -> bool {
        !self.is_helper && word.spellings().iter().any(|spelling| self.stem.ends_with(spelling))
    }

    /// Which finger it is part of, counted from the thumb.
    fn finger(&self) -> Option<usize> {
        const FINGERS: [(&str, usize); 7] =
            [("thumb", 0), ("pinky", 4), ("little", 4), ("small", 4), ("index", 1), ("mid", 2), ("ring", 3)];
        let named = FINGERS.iter().find(|(name, _)| self.stem.contains(name)).map(|&(_, finger)| finger);
        // A Biped's are `Finger0`, `Finger01`, `Finger02`, `Finger1` and so on.
        let numbered = || self.number.as_ref().filter(|_| self.stem.ends_with("finger"))?.get(..1)?.parse().ok();
        let in_palm = self.stem.contains("carpal") || self.stem.contains("inhand") || self.stem.contains("palm");
        named.or_else(numbered).filter(|&finger| finger < 5 && !self.is_helper && (finger == 0 || !in_palm))
    }
}

/// The joints of one side with a name, likeliest first.
fn named(tree: &Tree, right: bool, word: Word) -> Vec<usize> {
    let fits = |&joint: &usize| tree.labels[joint].side == Some(right) && tree.labels[joint].is(word);
    let mut found: Vec<usize> = (0..tree.labels.len()).filter(fits).collect();
    let joints = tree.rig.raw_joints();
    found.sort_by_key(|&joint| (!joints[joint].is_bone, joints[joint].bind.is_none(), tree.depths[joint]));
    found
}

/// Knees and elbows have the least doubtful names, so each limb is found from its middle.
pub(super) fn limbs(tree: &Tree, right: bool, found: &mut Mapping) {
    let label = |joint: usize| &tree.labels[joint];
    let legs = named(tree, right, Word::Leg).into_iter().filter(|&joint| !label(joint).is(Word::Thigh));
    let knees: Vec<usize> = named(tree, right, Word::Shin).into_iter().chain(legs).collect();
    let elbows = named(tree, right, Word::Forearm);
    for (part, word, middles) in [(LeftUpperLeg, Word::Thigh, knees), (LeftUpperArm, Word::UpperArm, elbows)] {
        let upper = |middle: usize| {
            let above = || tree.upward(middle).skip(1).take(6).filter(|&joint| !label(joint).is_helper);
            let above = || above().take_while(|&joint| label(joint).side == Some(right));
            let nearest = above().find(|&joint| label(joint).is(word)).or_else(|| above().next())?;
            // Rigify cuts a limb into segments of one name.
            above().skip_while(|&j| j != nearest).take_while(|&j| label(j).stem == label(nearest).stem).last()
        };
        if let Some((upper, middle)) = middles.into_iter().find_map(|middle| Some((upper(middle)?, middle))) {
            (found[part.on(right)], found[part.on(right).plus(1)]) = (Some(upper), Some(middle));
        }
    }
}

/// Hands and feet, which need not be children of their limbs.
pub(super) fn limb_ends(tree: &Tree, right: bool, found: &mut Mapping) {
    for (part, word) in [(LeftLowerLeg.on(right), Word::Foot), (LeftLowerArm.on(right), Word::Hand)] {
        let Some(middle) = found[part] else { continue };
        // Several palms side by side are the bones of a hand that has no joint of its own.
        let alone =
            |&joint: &usize| !tree.labels[joint].stem.ends_with("palm") || tree.only_child(middle) == Some(joint);
        let child = || tree.below(middle).into_iter().filter(alone).find(|&joint| tree.labels[joint].is(word));
        let loose = || named(tree, right, word).into_iter().filter(alone).find(|&joint| tree.is_bone(joint));
        found[part.plus(1)] = found[part.plus(1)].or_else(child).or_else(|| tree.only_child(middle)).or_else(loose);
    }
}

/// Rigify numbers the whole trunk `spine` to `spine.006`, and its exports often lose the links between limbs and trunk.
pub(super) fn rigify_trunk(tree: &Tree, found: &mut Mapping) -> bool {
    let find = |number: Option<&str>| {
        let fits = |label: &Label| label.stem == "spine" && label.number.as_deref() == number;
        tree.labels.iter().position(fits)
    };
    let joints = [None, Some("001"), Some("002"), Some("003"), Some("004"), Some("006")].map(find);
    let complete = joints.iter().all(Option::is_some);
    if complete {
        found.0[..joints.len()].copy_from_slice(&joints);
    }
    complete
}

/// Toes, collar bones and fingers.
pub(super) fn extremities(tree: &Tree, right: bool, found: &mut Mapping) {
    let part = |part: Part| part.on(right);
    if let Some(foot) = found[part(LeftFoot)] {
        let toes = tree.below(foot).into_iter().find(|&joint| tree.labels[joint].is(Word::Toes));
        found[part(LeftToes)] = toes.or_else(|| tree.only_child(foot));
    }
    if let (Some(arm), Some(other)) = (found[part(LeftUpperArm)], found[LeftUpperArm.on(!right)]) {
        let mut above = tree.common(arm, other).map_or_else(Vec::new, |fork| tree.path(fork, arm));
        above.retain(|&joint| joint != arm && tree.is_plain_bone(joint));
        let by_name = named(tree, right, Word::Collar).into_iter().find(|&joint| !tree.is_within(joint, arm));
        found[part(LeftShoulder)] = by_name.or(above.first().copied());
    }
    let Some(wrist) = found[part(LeftHand)].or(found[part(LeftLowerArm)]) else { return };
    let below = tree.below(wrist);
    for finger in 0..5 {
        let own = |joint: &usize| tree.labels[*joint].finger() == Some(finger);
        let next = |&joint: &usize| tree.children[joint].iter().copied().find(own);
        let first = below.iter().copied().filter(own).find(|joint| next(joint).is_some());
        let chain: Vec<usize> = std::iter::successors(first, next).take(3).collect();
        // A short thumb lacks the joint in the palm, and a short finger the last.
        let skipped = if finger == 0 { 3 - chain.len() } else { 0 };
        for (knuckle, joint) in chain.into_iter().enumerate() {
            found[part(LeftThumbProximal).plus(3 * finger + skipped + knuckle)] = Some(joint);
        }
    }
}
