//! Making a document's clips: on all threads, and only those that the loader does not have already.

use std::borrow::Cow;
use std::collections::HashSet;
use std::path::Path;

use super::clips::ClipEntry;
use super::document::Document;
use super::sources::Sources;
use crate::base::cache::{Digest, digest};
use crate::base::error::{Error, MAX_DIAGNOSTICS, Result};
use crate::base::origin::{At, Name};
use crate::base::stored::Writer;
use crate::base::threads::map_apart;
use crate::clip::{Clip, ClipSettings, RawClip, Reference};
use crate::io::named::NamedClips;
use crate::model::Model;
use crate::program::GraphBuilder;
use crate::rig::Rig;

/// Clips are made so many at a time, so that a file which is full of mistakes is given up on early.
const BATCH: usize = 256;

pub(super) struct ClipMaker<'a> {
    sources: &'a Sources<'a>,
    document: &'a Document,
    /// The document's `rig` file, and a digest of its rig and keys.
    model: &'a Model,
    of_model: Digest,
    /// The rig that the clips are for, and its digest.
    rig: &'a Rig,
    of_rig: Digest,
}

/// One clip of the document.
struct Order<'a> {
    name: Name,
    entry: &'a ClipEntry,
    is_listed: bool,
    is_made_here: bool,
    /// What an earlier load made of the same files and settings.
    known: Option<Clip>,
}

impl<'a> ClipMaker<'a> {
    pub fn new(
        sources: &'a Sources,
        document: &'a Document,
        (model, of_keys): (&'a Model, Digest),
        rig: &'a Rig,
    ) -> Self {
        let of_model = digest([&of_keys.to_le_bytes()[..], &Writer::of(model.rig()).bytes]);
        Self { sources, document, model, of_model, rig, of_rig: digest([&Writer::of(rig).bytes[..]]) }
    }

    /// Adds the listed clips and, if `all`, the rest of those in the rig's file.
    pub fn add_to(&self, builder: &mut GraphBuilder, all: bool) -> Result<()> {
        let (document, loader, defaults) = (self.document, self.sources.loader, ClipEntry::default());
        let is_taken = |name| document.clips.contains_key(name) || document.bundled.clips.contains_key(name);
        let unlisted = self.model.raw_clips().iter().filter(|raw| all && !is_taken(&raw.name));
        let name =
            |raw: &RawClip| document.rig.as_ref().map_or_else(|| At::name(&raw.name), |rig| rig.with(raw.name.clone()));
        let listed = document.clips.values().map(|(name, entry)| (name.clone(), entry, true));
        let mut entries = Vec::from_iter(listed.chain(unlisted.map(|raw| (name(raw), &defaults, false))));
        // Cues name the others.
        entries.sort_by_key(|(_, entry, _)| entry.has_cues());
        loader.files.expect(entries.len());
        builder.clips.number(self.model.clip_names().filter(|_| all));
        self.add_bundled(builder)?;
        let orders = map_apart(entries.into_iter(), |(name, entry, is_listed)| self.order(name, entry, is_listed));
        // Clips that cannot be found are reported as they are made.
        for Order { name, entry, .. } in orders.iter().filter(|order| order.known.is_none()) {
            let reference = entry.relative_to.as_ref().map(|(other, _)| self.reference(other));
            let bytes = [(name, *entry)].into_iter().chain(reference.as_ref().map(|(name, entry)| (name, &**entry)));
            let bytes =
                bytes.filter_map(|(name, entry)| self.bytes_to_make(name, entry)).fold(0, usize::saturating_add);
            loader
                .files
                .spend(bytes)
                .map_err(|error| name.locate(error.context(format_args!("clip `{}`", name.value))))?;
        }
        let own = document.clips.values().filter(|(_, entry)| entry.file.is_none());
        let cut_up = HashSet::<_>::from_iter(own.filter_map(|(_, entry)| Some(&entry.clip.as_ref()?.value)));
        let nodes = document.subgraphs.values().chain(&document.root);
        let named = loader.has_lazy_clips.then(|| (NamedClips::by(nodes), builder.clips.in_file.clone()));
        let is_lazy = |Order { name, is_listed, known, .. }: &Order| {
            !is_listed
                && known.is_none()
                && named.as_ref().is_some_and(|(named, in_file)| !named.has(&name.value, in_file))
        };
        let make = |order: &Order| {
            let make = || order.known.clone().map_or_else(|| self.make_and_keep(order), Ok);
            (!order.is_made_here && !is_lazy(order)).then(|| loader.files.item(make))
        };
        let made = orders.chunks(BATCH).flat_map(|batch| batch.iter().zip(map_apart(batch.iter(), make)));
        for (order @ Order { name, entry, is_listed, .. }, clip) in made {
            if is_lazy(order) && loader.files.item(|| self.put_off(name, builder)).is_ok() {
                continue;
            }
            let clip = clip.unwrap_or_else(|| match order.is_made_here {
                true => loader.files.item(|| entry.made_here(name, &builder.clips, &loader.files)),
                false => loader.files.item(|| self.make_and_keep(order)),
            });
            // The file has no use for a whole take that it only cuts clips from.
            let is_spare = cut_up.contains(&name.value) && !is_listed;
            if let Some(clip) = clip.as_ref().ok().filter(|_| !is_spare && builder.warnings.len() < MAX_DIAGNOSTICS) {
                builder.warnings.extend(oddities(name, entry, clip));
            }
            builder.add_clip(&name.value, clip);
            if builder.errors.len() >= MAX_DIAGNOSTICS {
                break;
            }
        }
        Ok(())
    }

    fn add_bundled(&self, builder: &mut GraphBuilder) -> Result<()> {
        let Document { bundled, bundled_model, .. } = self.document;
        if bundled_model.is_some() {
            builder.clips.in_file = bundled.in_file.clone();
        }
        bundled.clips.iter().try_for_each(|(name, clip)| {
            builder.clips.insert(name, clip.value.clone()).map_err(|_| {
                let way_out = "give the graph the bundle's rig, or make the bundle with `--for GRAPH`";
                clip.locate(Error::handle(format!("this bundle's clip `{name}` is for another rig; {way_out}")))
            })
        })
    }

    /// Finds the clip among those that the loader has, or else imports its file.
    fn order(&self, name: Name, entry: &'a ClipEntry, is_listed: bool) -> Order<'a> {
        let is_made_here = entry.is_made_here(self.document.rig.is_some() || self.document.bundled_model.is_some());
        let digest =
            (!is_made_here).then(|| self.digest(&name, entry, true, &|path| self.sources.digest(path))).flatten();
        let known = digest.and_then(|digest| self.sources.loader.cache.get(digest));
        if known.is_none() {
            drop(self.model_of(entry));
        }
        Order { name, entry, is_listed, is_made_here, known }
    }

    /// Of all that a clip is made from. None if that cannot be told. `of_file` gives the digest of a model.
    fn digest(
        &self,
        name: &Name,
        entry: &ClipEntry,
        rebased: bool,
        of_file: &dyn Fn(&Path) -> Option<Digest>,
    ) -> Option<Digest> {
        let source = entry.file.as_ref().map_or(Some(self.of_model), |file| of_file(&file.value))?;
        let avatar = entry.avatar.as_ref().map(|file| self.sources.text(&file.value));
        let reference = match entry.relative_to.as_ref().filter(|_| rebased) {
            Some((other, time)) => {
                let (other, entry) = self.reference(other);
                Some((self.digest(&other, &entry, false, of_file)?, time))
            }
            None => None,
        };
        let (settings, take) = (self.settings(name, entry, rebased).ok()?, entry.clip.as_ref().map(|take| &take.value));
        let described = format!("{:?}", (source, self.of_rig, take, settings, reference));
        Some(digest([described.as_bytes(), &avatar.transpose().ok()?.unwrap_or_default()]))
    }

    fn make_and_keep(&self, Order { name, entry, .. }: &Order) -> Result<Clip> {
        let clip = self.make(name, entry, true)?;
        if let Some(digest) = self.digest(name, entry, true, &|path| Some(self.sources.model(path).ok()?.1)) {
            self.sources.loader.cache.insert(digest, &clip);
        }
        Ok(clip)
    }

    /// Leaves a clip of the rig's file to be made when it is asked for.
    fn put_off(&self, name: &Name, builder: &mut GraphBuilder) -> Result<()> {
        let (entry, cache) = (ClipEntry::default(), self.sources.loader.cache.clone());
        let (settings, digest) = (self.settings(name, &entry, true)?, self.digest(name, &entry, true, &|_| None));
        let (model, rig, name) = (self.model.clone(), self.rig.clone(), name.clone());
        builder.clips.insert_lazy(name.value.clone(), move || {
            let clip = model.clip_for(&rig, &name.value, &settings).map_err(|error| name.locate(error))?;
            digest.into_iter().for_each(|digest| cache.insert(digest, &clip));
            Ok(clip)
        });
        Ok(())
    }

    fn model_of(&self, entry: &ClipEntry) -> Result<Model> {
        entry.file.as_ref().map_or_else(|| Ok(self.model.clone()), |file| Ok(self.sources.model(&file.value)?.0))
    }

    /// The entry that `relative_to` names, which need not be listed.
    fn reference(&self, name: &Name) -> (Name, Cow<'a, ClipEntry>) {
        match self.document.clips.get(&name.value) {
            Some((name, entry)) => (name.clone(), Cow::Borrowed(entry)),
            None => (name.clone(), Cow::Owned(ClipEntry::of_take(name))),
        }
    }

    fn bytes_to_make(&self, name: &Name, entry: &ClipEntry) -> Option<usize> {
        let (model, settings) = (self.model_of(entry).ok()?, &entry.settings);
        let has_root_motion = entry.root_motion.as_ref().unwrap_or(&self.document.root_motion).is_some();
        let keys = raw_clip(&model, name, entry)?.bytes_to_make(settings, has_root_motion, model.rig(), self.rig);
        let marks = entry.marks.len() + settings.curves.iter().map(|(_, keys)| keys.len()).sum::<usize>();
        Some(keys.saturating_add(64 * (marks + settings.meta.len())))
    }

    /// The entry's own, with the document's defaults. A reference in another clip is still to be added.
    fn settings(&self, name: &Name, entry: &ClipEntry, rebased: bool) -> Result<ClipSettings> {
        let (document, mut settings) = (self.document, entry.settings.clone().name(&name.value));
        settings.tolerance = entry.tolerance.or(document.tolerance).unwrap_or(settings.tolerance);
        settings.storage = entry.storage.or(document.storage).unwrap_or_default();
        if let Some(root_motion) = entry.root_motion.as_ref().unwrap_or(&document.root_motion) {
            self.rig.joint(&root_motion.value.joint).map_err(|error| root_motion.locate(error))?;
            settings.root_motion = Some(root_motion.value.clone());
        }
        settings.relative_to = settings.relative_to.filter(|_| rebased);
        Ok(settings)
    }

    /// A reference frame is read from its clip before that is re-based, so references cannot form a cycle.
    fn make(&self, name: &Name, entry: &ClipEntry, rebased: bool) -> Result<Clip> {
        if entry.file.is_none() && self.document.bundled_model.is_some() {
            let cause = "a bundle's clips are already converted, and cannot be cut or changed";
            return Err(name.locate(Error::invalid(format!("clip `{}` needs a `file`: {cause}", name.value))));
        }
        let file = entry.file.as_ref().map_or_else(|| name.with(()), |file| file.with(()));
        let mut model = self.model_of(entry).map_err(|error| file.locate(error))?;
        if let Some(file) = &entry.avatar {
            let applied = self.sources.with_avatar(&model, &file.value);
            model = applied.map_err(|error| file.locate(error))?;
        }
        let wanted = entry.clip.as_ref().unwrap_or(name);
        let raw = raw_clip(&model, name, entry).map_or_else(|| model.raw_clip(&wanted.value), Ok);
        let raw = raw.map_err(|error| wanted.locate(error))?;
        let mut settings = self.settings(name, entry, rebased)?;
        if let Some((other, time)) = entry.relative_to.as_ref().filter(|_| rebased) {
            let (other, entry) = self.reference(other);
            settings.relative_to = Some(Reference::Frame(self.make(&other, &entry, false)?, *time));
        }
        model.clip_for(self.rig, &raw.name, &settings).map_err(|error| name.locate(error))
    }
}

fn raw_clip<'m>(model: &'m Model, name: &Name, entry: &ClipEntry) -> Option<&'m RawClip> {
    match &entry.clip {
        Some(clip) => model.find_clip(&clip.value),
        None => model.find_clip(&name.value).or_else(|| model.only_clip()),
    }
}

fn oddities(name: &Name, entry: &ClipEntry, clip: &Clip) -> Vec<Error> {
    let clip_name = &name.value;
    let own =
        clip.warnings().iter().map(|warning| name.locate(Error::invalid(format!("clip `{clip_name}`: {warning}"))));
    let unmatched = &clip.bind_report().unmatched;
    let unmatched = unmatched.first().map(|first| {
        let count = unmatched.len();
        let unrelated = !entry.settings.retarget && count > clip.bind_report().matched;
        let hint = if unrelated { "; if both are humanoids, set `retarget: true`" } else { "" };
        name.locate(Error::invalid(format!(
            "clip `{clip_name}` animates {count} joints or channels that the rig lacks, such as `{first}`{hint}"
        )))
    });
    entry.left_out(name, clip).chain(unmatched).chain(own).collect()
}
