//! A starter graph that matches motion among some clips.

use super::library::Library;
use super::lines::{block, quoted};
use super::write::{file, first_fields};
use crate::base::error::{Error, Result};
use crate::clip::RawClip;

pub(super) fn graph(library: &Library, rig: (&str, Option<f32>), clips: &[RawClip]) -> Result<String> {
    let names = Vec::from_iter(clips.iter().filter(|clip| !clip.tracks.is_empty()).map(|clip| &clip.name));
    if names.is_empty() {
        return Err(Error::invalid("there are no clips to match; give some files of them, or a folder"));
    }
    let entry =
        |name: &&String| Some(format!("{}: ({}),", quoted(name), library.borrowed.get(*name)?.settings.join(", ")));
    let mut node = vec!["name: \"move\",".to_owned(), "velocity: \"velocity\",".to_owned()];
    node.extend(block("clips: [", names.iter().map(|name| format!("{},", quoted(name))).collect(), "],"));
    node.push("// Any of these may play at any time. Keep a crouch or a limp for when it is wanted with a tag:".into());
    node.push("// tags: [(clips: [\"Crouching\"], when: \"crouch\")],".into());

    let mut body = first_fields(&library.model, rig);
    body.extend(block("clips: {", names.iter().filter_map(entry).collect(), "},"));
    body.push("// The velocity is in the character's own frame. In the viewer, W, A, S and D set it.".into());
    body.push("params: { \"velocity\": Vec3(0, 0, 0) },".into());
    body.extend(block("root: Match(", node, "),"));
    Ok(file(body))
}
