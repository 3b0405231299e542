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
            Self::Root => &["root", "rootmotion", "reference", "trajectory", "全ての親"],
            Self::Hips => &["hips", "hip", "pelvis"],
            Self::Neck => &["neck", "necklower", "首"],
            Self::Head => &["head", "頭"],
            Self::Thigh => &["thigh", "upleg", "upperleg", "legupper", "femur", "太もも", "大腿"],
            Self::Shin => &["shin", "calf", "lowerleg", "lowleg", "leglower", "knee", "tibia", "ひざ", "膝", "すね"],
            Self::Leg => &["leg"],
            Self::Foot => &["foot", "ankle", "足首"],
            Self::Toes => &["toe", "toes", "toebase", "ball", "つま先", "爪先"],
            Self::Collar => &["clavicle", "collar", "shoulder", "肩"],
            Self::UpperArm => &["arm", "armupper", "shldr", "humerus", "腕"],
            Self::Forearm => &["forearm", "lowerarm", "lowarm", "armlower", "elbow", "radius", "ひじ", "肘", "前腕"],
            Self::Hand => &["hand", "wrist", "palm", "手首"],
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
    /// A Biped's fingers are `Finger0`, `Finger01`, `Finger02`, `Finger1` and so on. This is the first digit.
    biped_finger: Option<usize>,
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
            is_helper: words.iter().any(|word| HELPERS.contains(&word.as_str()) || word.contains('捩')),
            biped_finger: name.rsplit_once("Finger").and_then(|(_, number)| number.get(..1)?.parse().ok()),
            number: words.iter().rfind(is_number).cloned(),
        }
    }

    /// Only the end counts, since a name may start with anything: `Character1_`, `CC_Base_`, `Bip01 `.
    pub fn is(&self, word: Word) -> bool {
        !self.is_helper && word.spellings().iter().any(|spelling| self.stem.ends_with(spelling))
    }

    /// Which finger it is part of, counted from the thumb.
    pub fn finger(&self) -> Option<usize> {
        const FINGERS: [&[&str]; 5] = [
            &["thumb", "親指"],
            &["index", "pointer", "forefinger", "人指", "人差"],
            &["mid", "中指"],
            &["ring", "薬指"],
            &["pinky", "pinkie", "little", "small", "小指"],
        ];
        let named = FINGERS.iter().position(|names| names.iter().any(|name| self.stem.contains(name)));
        let numbered = self.biped_finger.filter(|_| self.stem.ends_with("finger"));
        let in_palm = ["carpal", "inhand", "palm", "root"].iter().any(|word| self.stem.contains(word));
        named.or(numbered).filter(|&finger| finger < 5 && !self.is_helper && (finger == 0 || !in_palm))
    }

    pub fn is_some_finger(&self) -> bool {
        self.stem.contains("finger") || self.stem.contains('指')
    }

    pub fn is_of_a_foot(&self) -> bool {
        self.stem.contains("toe") || self.stem.contains("foot")
    }
}

/// The joints of one side with a name, likeliest first.
fn named(tree: &Tree, right: bool, word: Word) -> Vec<usize> {
    let fits = |&joint: &usize| tree.labels[joint].side == Some(right) && tree.labels[joint].is(word);
    let mut found: Vec<usize> = (0..tree.labels.len()).filter(fits).collect();
    let joints = tree.rig.raw_joints();
    found.sort_by_key(|&joint| {
        (!joints[joint].is_bone, !tree.has_flesh(joint), joints[joint].bind.is_none(), tree.depths[joint])
    });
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
        (0..tree.labels.len()).filter(|&joint| fits(&tree.labels[joint])).min_by_key(|&joint| !tree.has_flesh(joint))
    };
    let joints = [None, Some("001"), Some("002"), Some("003"), Some("004"), Some("006")].map(find);
    let complete = joints.iter().all(Option::is_some);
    if complete {
        found.0[..joints.len()].copy_from_slice(&joints);
    }
    complete
}

pub(super) fn toes_and_collar(tree: &Tree, right: bool, found: &mut Mapping) {
    let part = |part: Part| part.on(right);
    if let Some(foot) = found[part(LeftFoot)] {
        let toes = tree.below(foot).into_iter().find(|&joint| tree.labels[joint].is(Word::Toes));
        found[part(LeftToes)] = toes.or_else(|| tree.only_child(foot));
    }
    if let (Some(arm), Some(other)) = (found[part(LeftUpperArm)], found[LeftUpperArm.on(!right)]) {
        let mut above = tree.common(arm, other).map_or_else(Vec::new, |fork| tree.path(fork, arm));
        above.retain(|&joint| joint != arm && tree.is_plain_bone(joint));
        // A shirt has a collar too, which carries no arm. Rigify's collar bone carries none either, but has the skin.
        let named = named(tree, right, Word::Collar).into_iter().filter(|&joint| !tree.is_within(joint, arm));
        let is_shirt = |joint: usize| !above.contains(&joint) && tree.labels[joint].stem.ends_with("collar");
        let by_name = named.min_by_key(|&joint| {
            let (is_apart, is_collar) = (!above.contains(&joint), tree.labels[joint].stem.ends_with("collar"));
            (is_shirt(joint), is_apart && !tree.has_flesh(joint), is_apart, is_collar)
        });
        found[part(LeftShoulder)] = by_name.filter(|&joint| !is_shirt(joint)).or(above.first().copied()).or(by_name);
    }
}
