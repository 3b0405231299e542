//! Loading state into a graph that has changed since it was saved, by way of its [sketch](super::sketch).

use super::finder::Finder;
use super::reading::{Against, read_nodes};
use super::sketch::Sketch;
use super::{Allowance, Blocks, Staged};
use crate::base::coder::{Coder, Reader};
use crate::base::error::Result;
use crate::base::form::StateForm;
use crate::clip::Clip;
use crate::job::SavedJob;
use crate::node::migration::{Succession, migrate};
use crate::node::{Instance, Loss, LossKind, NodeIndex, Tables};
use crate::param::ParamValues;

/// Fills `new`, which has not been stepped, from state that was saved with other tables. Returns what had no place.
pub(crate) fn carry_over(
    (sketch, mut blocks): (Reader, Blocks),
    (new, new_tables): (&mut Instance, &Tables),
    finder: Finder,
    allowance: &mut Allowance,
) -> Result<Vec<Loss>> {
    let (sketch, tables) = Sketch::read(sketch, new_tables, allowance)?;
    let (mut staged, mut old, is_same_rig) = (Staged::default(), Instance::new(&tables, false), blocks.poses.is_some());
    ParamValues::load(&tables.params, true, &mut staged.cells, &mut blocks.params);
    blocks.params.finish()?;
    read_nodes(Against { tables: &tables, finder, sketch: Some(&sketch) }, blocks.nodes, blocks.poses, &mut staged)?;
    old.assign(&tables, &staged, blocks.seed);
    let mut losses = carry_jobs(blocks.jobs, (&sketch, &tables), (new, new_tables))?;

    let play_clip = |clip: &Clip| {
        let (name, _) = sketch.clips.iter().find(|(_, stand_in)| *stand_in == clip)?;
        finder.present_clip(name.borrowed())
    };
    losses.extend(migrate((&mut old, &tables), (new, new_tables), Succession { is_same_rig, clip: &play_clip }));
    // The events for what has gone would otherwise hand the host a stand-in.
    for event in &mut new.events[staged.events.len()..] {
        let present = |clip: Clip| play_clip(&clip).or_else(|| finder.own.clips.find(clip.name()).cloned());
        event.clip = event.clip.take().and_then(present);
    }
    Ok(losses)
}

/// Loads each saved job into the new job node of the same name.
fn carry_jobs(
    mut reader: Reader,
    (sketch, old_tables): (&Sketch, &Tables),
    (new, tables): (&mut Instance, &Tables),
) -> Result<Vec<Loss>> {
    let (mut losses, mut next) = (Vec::new(), 0);
    while reader.has_more() {
        let saved = SavedJob::read(&mut reader);
        reader.require(std::mem::replace(&mut next, saved.node + 1) <= saved.node, "jobs are out of order");
        let name = sketch.node(NodeIndex(saved.node as u16)).and_then(|node| old_tables[node].name.as_deref());
        let key = name.and_then(|name| tables.names.get(name)).map(|node| node.job_key());
        let cause = match key.and_then(|key| Some((key, tables.prototype(key)?))) {
            Some(job) => new.jobs.stage(job, saved, StateForm::Full, false).err().map(|error| error.to_string()),
            None if saved.bytes.is_empty() => None,
            None if name.is_some() => Some("the graph has no job of that name".to_owned()),
            None => Some("only a node with a name can be found again".to_owned()),
        };
        let job = name.map_or("a job".to_owned(), |name| format!("job `{name}`"));
        losses.extend(cause.map(|cause| Loss::new(LossKind::Job, name, format!("{job} starts afresh: {cause}"))));
    }
    new.jobs.commit(StateForm::Full);
    reader.finish().map(|()| losses)
}
