//! Matching one rig's joints and channels to another's by name, whatever their exporters have added.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use crate::rig::Rig;
use crate::rig::words::{side, unqualified};

/// For each joint of `from`, that of `to` with the same name, or else the only one with the same bare name.
pub(super) fn match_joints(from: &Rig, to: &Rig) -> Vec<Option<usize>> {
    let mut matches: Vec<Option<usize>> = from.joint_names().iter().map(|name| to.joint_names().index(name)).collect();
    let mut taken: BTreeSet<usize> = matches.iter().flatten().copied().collect();
    let bones = |rig: &Rig| rig.raw_joints().iter().filter(|joint| joint.is_bone).count();
    for guess_prefix in [false, true] {
        let mut by_key = HashMap::<String, Vec<usize>>::new();
        for (joint, key) in bare_names(to, guess_prefix).enumerate().filter(|(joint, _)| !taken.contains(joint)) {
            by_key.entry(key).or_default().push(joint);
        }
        let mut more = BTreeMap::new();
        for (joint, key) in bare_names(from, guess_prefix).enumerate().filter(|(joint, _)| matches[*joint].is_none()) {
            if let Some(&[found]) = by_key.get(&key).map(Vec::as_slice) {
                more.entry(found).or_insert(joint);
            }
        }
        // A guess has to explain most of a skeleton, or `DEF-head` would tie two unrelated ones together.
        if !guess_prefix || 4 * (more.len() + taken.len()) >= 3 * bones(from).min(bones(to)) {
            more.iter().for_each(|(&found, &joint)| matches[joint] = Some(found));
            taken.extend(more.keys());
        }
    }
    match_duplicates(from, to, &mut matches, taken);
    matches
}

/// Names without their namespace. With `guess_prefix`, also without a first word that most bones share, and without
/// the capitals and punctuation that converters change.
fn bare_names(rig: &Rig, guess_prefix: bool) -> impl Iterator<Item = String> {
    let names = || rig.joint_names().iter().map(unqualified);
    let first_word = |name: &'_ str| name.find(['_', '-', ' ']).map(|end| name[..=end].to_owned());
    let mut counts = BTreeMap::new();
    let bones: Vec<&str> = names().zip(rig.raw_joints()).filter(|(_, j)| j.is_bone).map(|(name, _)| name).collect();
    bones.iter().filter_map(|name| first_word(name)).for_each(|word| *counts.entry(word).or_insert(0) += 1);
    let shared = counts.into_iter().find(|(_, count)| 2 * count > bones.len()).map(|(word, _)| word);
    let shared = shared.filter(|word| side(&word[..word.len() - 1].to_lowercase()).is_none()).unwrap_or_default();
    names().map(move |name| {
        let mixamo = name.strip_prefix("mixamorig").map(|rest| rest.trim_start_matches(|c: char| !c.is_alphabetic()));
        let name = mixamo.unwrap_or(name);
        if !guess_prefix {
            return name.to_owned();
        }
        name.strip_prefix(&shared).unwrap_or(name).to_lowercase().replace(|c: char| !c.is_alphanumeric(), "")
    })
}

/// Matches `hand.001` to `hand`, or the reverse, where their parents match. Rigify's `spine.001` is another bone.
fn match_duplicates(from: &Rig, to: &Rig, matches: &mut [Option<usize>], taken: BTreeSet<usize>) {
    let keys = |rig| bare_names(rig, false).map(|name| without_duplicates_suffix(&name).to_owned());
    let (mut free, own_keys) = (HashMap::<_, Vec<usize>>::new(), Vec::from_iter(keys(from)));
    for (joint, key) in keys(to).enumerate().filter(|(joint, _)| !taken.contains(joint)) {
        free.entry(key).or_default().push(joint);
    }
    for (joint, parent) in from.hierarchy().parents_first() {
        let Some(all) = free.get_mut(&own_keys[joint]).filter(|_| matches[joint].is_none()) else { continue };
        let above = parent.and_then(|parent| matches[parent]);
        let fits = |&found: &usize| above.map_or(all.len() == 1, |above| to.hierarchy().parent(found) == Some(above));
        matches[joint] = all.iter().take(64).position(fits).map(|place| all.remove(place));
    }
}

/// Blender adds `.001`, Unity ` (1)`, and a rig itself `#2`.
fn without_duplicates_suffix(name: &str) -> &str {
    let numbered = name.strip_suffix(')').unwrap_or(name);
    let stem = numbered.trim_end_matches(|letter: char| letter.is_ascii_digit());
    let mark = match numbered.len() - stem.len() {
        0 => return name,
        _ if numbered.len() < name.len() => " (",
        3 => ".",
        _ => "#",
    };
    stem.strip_suffix(mark).unwrap_or(name)
}

/// Finds a rig's channels by the names that another gives its own.
pub(super) struct ChannelFinder<'a> {
    rig: &'a Rig,
    /// The morphs that have a namespace or a deformer's prefix, by their names without it.
    by_bare_name: HashMap<&'a str, Vec<usize>>,
}

/// Maya writes `blendShape1.smile`, which its converters keep.
fn without_deformer(name: &str) -> Option<&str> {
    let (deformer, morph) = unqualified(name).split_once('.')?;
    // `Blink.L` and `smile.001` have a suffix, and no prefix.
    let is_suffix = side(&morph.to_lowercase()).is_some() || morph.starts_with(|letter: char| letter.is_ascii_digit());
    (!deformer.is_empty() && !is_suffix).then_some(morph)
}

impl<'a> ChannelFinder<'a> {
    pub fn new(rig: &'a Rig) -> Self {
        let mut by_bare_name = HashMap::<_, Vec<_>>::new();
        for (index, channel) in rig.raw_channels().iter().enumerate() {
            let bare = without_deformer(&channel.name).unwrap_or(unqualified(&channel.name));
            if bare != channel.name {
                by_bare_name.entry(bare).or_default().push(index);
            }
        }
        Self { rig, by_bare_name }
    }

    /// The one with the `full` name, which includes its mesh's, or else all with the `short` one.
    pub fn find(&self, full: &str, short: &str) -> Vec<usize> {
        if let Some(exact) = self.rig.channel_names().index(full) {
            return vec![exact];
        }
        let named = |name| Vec::from_iter(self.rig.channels_named(name));
        let prefixed = |name| self.by_bare_name.get(name).cloned().unwrap_or_default();
        let (short, bare) = (unqualified(short), without_deformer(short));
        let tries = [Some(named(short)), Some(prefixed(short)), bare.map(named), bare.map(prefixed)];
        tries.into_iter().flatten().find(|found| !found.is_empty()).unwrap_or_default()
    }
}
