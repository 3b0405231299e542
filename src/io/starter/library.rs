//! Clips from other files than the character's: how each reaches its rig, and what it is called.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use super::lines::quoted;
use crate::base::error::{Error, Result};
use crate::clip::{ClipSettings, RawClip};
use crate::model::Model;
use crate::rig::words::unqualified;
use crate::rig::{Part, Rig};

/// Where a clip comes from that is not one of the character's own as it stands.
pub(super) struct Borrowed {
    /// The settings that find and convert it.
    pub settings: Vec<String>,
    pub is_retargeted: bool,
    /// The time on its file's clock at which its keys begin.
    pub start: f64,
}

/// The character with the clips of other files among its own.
pub(super) struct Library {
    pub model: Model,
    pub borrowed: BTreeMap<String, Borrowed>,
    pub warnings: Vec<String>,
}

/// Whether two humanoids' limbs have the same names and axes, so that a clip of one fits the other as it is.
fn share_a_skeleton(own: &Rig, other: &Rig) -> bool {
    let bone = |rig: &Rig, part: Part| {
        let joint = &rig.raw_joints()[rig.body()?.joint(part)?];
        Some((unqualified(&joint.name).to_lowercase(), joint.rest.translation.normalize_or_zero()))
    };
    let agrees = |part: Part| match (bone(own, part), bone(other, part)) {
        (Some(own), Some(other)) => own.0 == other.0 && own.1.dot(other.1) > 0.98,
        (own, other) => own.is_none() && other.is_none(),
    };
    Part::all()
        .filter(|part| part.is_limb())
        .flat_map(|part| [part, part.plus(1)])
        .filter(|part| part.parent().is_some_and(Part::is_limb))
        .all(agrees)
}

impl Library {
    /// `others` have the paths that the graph will name them by.
    pub fn new(model: &Model, others: &[(&Model, String)]) -> Result<Self> {
        let (mut clips, mut borrowed, mut warnings) = (model.raw_clips().to_vec(), BTreeMap::new(), Vec::new());
        let mut names = BTreeSet::from_iter(model.clip_names().map(str::to_owned));
        let mut found = 0;
        for own in clips.iter_mut().filter(|own| own.end_of_leading_pose().or(own.late_first_key()).is_some()) {
            if let Ok((keys, Some((start, end)))) = convert(model, (model, own), &own.name, false) {
                let settings =
                    vec![format!("clip: {}", quoted(&own.name)), format!("range: ({start}, {})", end as f32)];
                borrowed.insert(own.name.clone(), Borrowed { settings, is_retargeted: false, start });
                *own = keys;
            }
        }
        for (other, path) in others {
            let is_retargeted =
                model.rig().body().is_some() && other.avatar().is_ok() && !share_a_skeleton(model.rig(), other.rig());
            let takes = Vec::from_iter(other.raw_clips().iter().filter(|take| !take.tracks.is_empty()));
            let stem = Path::new(path).file_stem().unwrap_or_default().to_string_lossy();
            warnings.extend(takes.is_empty().then(|| format!("{path} has no clips")));
            for take in &takes {
                // A file of one take is named for it, and the take mostly `mixamo.com` or `Take 001`.
                let wanted = if takes.len() == 1 { &*stem } else { &*take.name };
                let others =
                    (1..).map(
                        |number| {
                            if number == 1 { format!("{stem} {}", take.name) } else { format!("{wanted} {number}") }
                        },
                    );
                let name = [wanted.to_owned()]
                    .into_iter()
                    .chain(others)
                    .find(|name| !names.contains(name))
                    .unwrap_or_default();
                match convert(model, (other, take), &name, is_retargeted) {
                    Ok((keys, range)) => {
                        let mut settings = vec![format!("file: {}", quoted(path))];
                        settings.extend((takes.len() > 1).then(|| format!("clip: {}", quoted(&take.name))));
                        settings.extend(is_retargeted.then(|| "retarget: true".to_owned()));
                        settings.extend(range.map(|(start, end)| format!("range: ({start}, {})", end as f32)));
                        let start = range.map_or(0.0, |(start, _)| start);
                        borrowed.insert(name.clone(), Borrowed { settings, is_retargeted, start });
                        clips.push(keys);
                        names.insert(name);
                        found += 1;
                    }
                    Err(error) => warnings.push(format!("{path} is left out: {error}")),
                }
            }
        }
        match warnings.first().filter(|_| found == 0) {
            Some(first) => {
                Err(Error::invalid(format!("none of the other files has a clip that fits the model: {first}")))
            }
            None => Ok(Self { model: model.with_clips(clips)?, borrowed, warnings }),
        }
    }
}

/// A take's keys on the character's rig, and the range that leaves out a leading T-pose or a late start.
fn convert(
    model: &Model,
    (other, take): (&Model, &RawClip),
    name: &str,
    retargets: bool,
) -> Result<(RawClip, Option<(f64, f64)>)> {
    let start = take.end_of_leading_pose().or(take.late_first_key());
    let range = start.map(|start| ((start * 1e4).ceil() / 1e4, take.seconds())).filter(|(start, end)| start < end);
    let settings = ClipSettings { range, ..ClipSettings::new().name(name).retarget(retargets) };
    Ok((other.clip_for(model.rig(), &take.name, &settings)?.to_raw(model.limits())?, range))
}
