//! The part of a bundle that describes its graph: the jobs, and then all that its file had besides clips.

use std::collections::BTreeMap;

use crate::base::error::Result;
use crate::base::limits::Limits;
use crate::base::origin::Name;
use crate::base::stored::{Link, Reader, Writer, stored};
use crate::builtin::Recipe;
use crate::def::{NodeDef, Shape};
use crate::io::args::Arg;
use crate::io::expansion::{Extent, check_written_out};
use crate::io::jobs::{Args, JobKinds, NamedJob, Role};
use crate::io::named::NamedClips;
use crate::param::{ParamDef, Value};
use crate::program::{GraphBuilder, GraphDef};

pub(super) enum StoredJob {
    BuiltIn(Vec<u8>),
    Named(Role, String, Arg),
}

stored!(enum StoredJob { 0 => BuiltIn(recipe), 1 => Named(role, kind, args) });

pub(in crate::io) struct Description {
    pub params: Vec<(Name, ParamDef)>,
    pub goals: Vec<(String, Value)>,
    pub masks: Vec<(String, Vec<(Name, f32)>)>,
    pub subgraphs: BTreeMap<String, NodeDef>,
    pub root: NodeDef,
}

stored!(struct Description { params, goals, masks, subgraphs, root });

/// The sizes of a description's trees of nodes.
pub(in crate::io) struct Extents {
    pub root: Extent,
    pub subgraphs: BTreeMap<String, Extent>,
}

impl Description {
    pub(super) fn read_whole(kinds: &JobKinds, limits: &Limits, from: &mut Reader) -> Result<(Self, Extents)> {
        from.takes_any_number = true;
        let factory = |job| match job {
            StoredJob::BuiltIn(recipe) => Recipe::factory_from(&recipe),
            StoredJob::Named(role, kind, args) => Ok(kinds.factory(NamedJob { role, kind, args: Args::Parsed(args) })),
        };
        let jobs: Vec<StoredJob> = from.get()?;
        let job_bytes = Vec::from_iter(jobs.iter().map(|job| Writer::of(job).bytes.len()));
        from.give(jobs.into_iter().map(|job| Ok(Box::new(factory(job)?) as Link)).collect::<Result<_>>()?);
        let read: Self = from.get()?;
        // The jobs are met in the order in which they were written.
        let mut job_bytes = job_bytes.into_iter();
        let mut extent = |node: &NodeDef| {
            let Writer { bytes, links } = Writer::of(node);
            let uses = node.shapes().filter_map(|shape| match shape {
                Shape::Use(name) => Some(name.value.clone()),
                _ => None,
            });
            Extent { bytes: bytes.len() + job_bytes.by_ref().take(links.len()).sum::<usize>(), uses: uses.collect() }
        };
        let subgraphs = read.subgraphs.iter().map(|(name, node)| (name.clone(), extent(node))).collect();
        let extents = Extents { root: extent(&read.root), subgraphs };
        check_written_out(&extents.root, &extents.subgraphs, limits).map(|()| (read, extents))
    }

    pub(super) fn named_clips(&self) -> NamedClips {
        NamedClips::by(self.subgraphs.values().chain([&self.root]))
    }

    pub(super) fn build(self, builder: GraphBuilder) -> Result<GraphDef> {
        let Self { params, goals, masks, subgraphs, root } = self;
        GraphBuilder { params, goals, masks, subgraphs, ..builder }.build(root)
    }
}
