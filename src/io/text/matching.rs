//! A file's `Match` node to its description.

use super::reader::Reader;
use super::syntax::{Leaf, Tag};
use crate::base::error::Error;
use crate::base::origin::At;
use crate::def::{ClipSource, MatchDef, MatchTag};
use crate::param::Point;

impl<'a> Reader<'a> {
    pub fn point(&mut self, leaf: Option<Leaf<'a>>) -> Option<At<Point>> {
        let point = self.get::<Option<Point>>(leaf?);
        Some(point.with(point.value.clone()?))
    }

    fn clip_sources(&mut self, names: &[Leaf<'a>]) -> Vec<ClipSource> {
        names.iter().map(|name| ClipSource::Named(self.name(name))).collect()
    }

    /// With the defaults for all else.
    pub fn match_def(
        &mut self,
        name: Leaf<'a>,
        clips: &[Leaf<'a>],
        path: Option<&[Leaf<'a>]>,
        tags: &[Tag<'a>],
    ) -> MatchDef {
        let name = self.name(name);
        if path.is_some_and(|path| path.len() != 3) {
            self.fail(
                &name,
                Error::invalid("a `path` is three points: in a third of a second, in two thirds, and in one"),
            );
        }
        let path = path
            .and_then(|path| Vec::from_iter(path.iter().filter_map(|point| self.point(Some(point)))).try_into().ok());
        let tag = |tag: &Tag<'a>| MatchTag {
            clips: self.clip_sources(&tag.clips),
            range: tag.range.map(|range| self.get(range)),
            when: tag.when.map(|when| self.name(when)),
            bias: tag.bias.map(|bias| self.value(bias)),
        };
        let tags = tags.iter().map(tag).collect();
        MatchDef { name, clips: self.clip_sources(clips), path, tags, ..MatchDef::new("", [""; 0]) }
    }
}
