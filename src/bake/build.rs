//! Sampling clips into a map, and measuring what that cost in accuracy.

use std::collections::HashSet;
use std::sync::Arc;

use glam::Vec3;
use half::f16;

use super::{BakedClip, BakedFrame, BakedMap, Description, MapKind, MapLayout, description, fingerprint};
use crate::base::error::{Error, Result, check_range};
use crate::clip::{Clip, Sampler};
use crate::skin::{Aabb, MeshSet, SkinMethod, SkinnedVertices, Skinner};

/// How clips are baked.
#[derive(Clone, Debug, PartialEq)]
#[must_use]
pub struct BakeSettings {
    kind: MapKind,
    frames_per_second: f64,
    max_texture_size: u32,
    closed: Vec<String>,
}

impl Default for BakeSettings {
    /// For a vertex map.
    fn default() -> Self {
        Self::new(MapKind::default())
    }
}

impl BakeSettings {
    /// 30 frames a second, in a texture of at most 8192 by 8192.
    pub fn new(kind: MapKind) -> Self {
        Self { kind, frames_per_second: 30.0, max_texture_size: 8192, closed: Vec::new() }
    }

    /// Sets the least frame rate, from 0.01 to 1000. The rate that the clips were keyed at is the one to start from.
    pub fn frames_per_second(self, frames_per_second: f64) -> Self {
        Self { frames_per_second, ..self }
    }

    /// Sets the most texels across or down, from 1 to 65,536. WebGPU promises 8192, and WebGL2 2048.
    pub fn max_texture_size(self, texels: u32) -> Self {
        Self { max_texture_size: texels, ..self }
    }

    /// For a loop that was authored without repeating its first frame at its end: adds that frame. It does nothing
    /// to a clip that is seamless already.
    pub fn close_loop(mut self, clip: impl Into<String>) -> Self {
        self.closed.push(clip.into());
        self
    }

    fn check(&self, set: &MeshSet, clips: &[Clip]) -> Result<()> {
        check_range("the frame rate", self.frames_per_second, 0.01..=1000.0)?;
        check_range("the texture size", self.max_texture_size.into(), 1.0..=65536.0)?;
        if set.vertex_count() == 0 || clips.is_empty() {
            return Err(Error::invalid(format!(
                "there is no {} to bake",
                if clips.is_empty() { "clip" } else { "mesh" }
            )));
        }
        let mut names = HashSet::new();
        if let Some(clip) = clips.iter().find(|clip| !names.insert(clip.name())) {
            return Err(Error::invalid(format!("two of the clips to bake are named `{}`", clip.name())));
        }
        if let Some(name) = self.closed.iter().find(|name| !names.contains(name.as_str())) {
            return Err(Error::not_found("clip", name, clips.iter().map(Clip::name)).context("closing a loop"));
        }
        let widest = clips.iter().map(Clip::rig).max_by_key(|rig| rig.channel_count());
        widest.map_or(Ok(()), |rig| clips.iter().try_for_each(|clip| clip.check_fits(rig)))
    }
}

pub(super) fn columns(kind: MapKind, set: &MeshSet) -> usize {
    match kind {
        MapKind::Vertices => 2 * set.vertex_count(),
        MapKind::Joints => set.pose_len_as(SkinMethod::Linear),
    }
}

impl BakedMap {
    /// Bakes clips of the meshes' rig into one map, on the current rayon pool, and measures the error of each.
    ///
    /// # Errors
    /// If there is no clip or no mesh, two clips share a name, they are for different rigs, a setting is out of
    /// range, or the map would be past a limit.
    pub fn bake(set: &MeshSet, clips: &[Clip], settings: &BakeSettings) -> Result<Self> {
        settings.check(set, clips)?;
        let skinners: Vec<_> = set.meshes().iter().map(|mesh| Skinner::new(mesh, set.settings())).collect();
        let mut lives = clips.iter().map(|clip| Live::new(set, &skinners, clip)).collect::<Result<Vec<_>>>()?;
        let (mut baked, mut frames) = (Vec::new(), 0usize);
        for live in &mut lives {
            let clip = live.plan(settings, frames as u32)?;
            frames = frames.saturating_add(clip.frames as usize);
            baked.push(clip);
        }
        let (kind, layout) = (
            settings.kind,
            MapLayout::fit(settings.kind, columns(settings.kind, set), frames, settings.max_texture_size)?,
        );
        let bounds = in_order(lives.iter_mut().zip(&baked), |(live, clip)| live.bounds(clip))?;
        let bounds = bounds.into_iter().fold(Aabb::EMPTY, Aabb::union);

        let frame_bytes = layout.frame_texels() * kind.texel_bytes();
        let mut texels = vec![0; frame_bytes * layout.frames_per_layer as usize * layout.layers as usize];
        let mut rest = texels.as_mut_slice();
        let shares: Vec<_> =
            baked.iter().filter_map(|clip| rest.split_off_mut(..clip.frames as usize * frame_bytes)).collect();
        in_order(lives.iter_mut().zip(&baked).zip(shares), |((live, clip), out)| live.write(kind, clip, bounds, out))?;

        let description = Description {
            version: description::VERSION,
            kind,
            layout,
            bounds_min: bounds.min.into(),
            bounds_max: bounds.max.into(),
            clips: baked.clone(),
            parts: set.parts().to_vec(),
            fingerprint: fingerprint(set),
        };
        let mut map = Self::assemble(description, texels);
        in_order(lives.iter_mut().zip(&mut baked), |(live, clip)| live.measure(&map, clip))?;
        Arc::get_mut(&mut map.0).expect("the map has not been shared yet").description.clips = baked;
        Ok(map)
    }
}

/// Of several errors, the first clip's, whichever thread met it first.
fn in_order<T: Send, R: Send>(
    items: impl Iterator<Item = T>,
    work: impl Fn(T) -> Result<R> + Send + Sync,
) -> Result<Vec<R>> {
    crate::base::threads::map(items, work).into_iter().collect()
}

fn furthest(a: &[Vec3], b: &[Vec3]) -> f32 {
    a.iter().zip(b).map(|(a, b)| a.distance(*b)).fold(0.0, f32::max)
}

/// One clip, posed and skinned as a near character would be.
struct Live<'a> {
    set: &'a MeshSet,
    skinners: &'a [Skinner],
    clip: &'a Clip,
    sampler: Sampler<'a>,
    /// The steps from the clip's start to its end.
    steps: u32,
}

impl<'a> Live<'a> {
    fn new(set: &'a MeshSet, skinners: &'a [Skinner], clip: &'a Clip) -> Result<Self> {
        Ok(Self { set, skinners, clip, sampler: Sampler::for_every_frame(clip)?, steps: 0 })
    }

    fn seconds(&self, frame: f64) -> f64 {
        self.clip.seconds() * frame / f64::from(self.steps.max(1))
    }

    /// Positions and normals.
    fn vertices(&mut self, frame: f64) -> Result<[Vec<Vec3>; 2]> {
        let (seconds, count) = (self.seconds(frame), self.set.vertex_count());
        let (joints, floats) = self.sampler.at(seconds);
        let (mut positions, mut normals) = (vec![Vec3::ZERO; count], vec![Vec3::ZERO; count]);
        for (skinner, part) in self.skinners.iter().zip(self.set.parts()) {
            let out = SkinnedVertices::new(&mut positions[part.vertices.clone()])
                .normals(&mut normals[part.vertices.clone()]);
            skinner
                .skin(joints, floats, out)
                .map_err(|error| error.context(format_args!("clip `{}`", self.clip.name())))?;
        }
        // Distances are squared, and must stay finite.
        if !positions.iter().all(|position| position.abs().cmplt(Vec3::splat(1e18)).all()) {
            let name = self.clip.name();
            return Err(Error::invalid(format!("clip `{name}` throws a vertex out of range at {} s", seconds as f32)));
        }
        Ok([positions, normals])
    }

    fn plan(&mut self, settings: &BakeSettings, first_frame: u32) -> Result<BakedClip> {
        let seconds = self.clip.seconds();
        // A length that was stored as `f32` must not gain a frame from its rounding.
        self.steps =
            if seconds > 0.0 { (seconds * settings.frames_per_second - 1e-3).ceil().max(1.0) as u32 } else { 0 };
        let frames_per_second =
            if seconds > 0.0 { f64::from(self.steps) / seconds } else { settings.frames_per_second };
        let ([first, _], [last, _]) = (self.vertices(0.0)?, self.vertices(self.steps.into())?);
        let size = first.iter().copied().fold(Aabb::EMPTY, Aabb::with).half_size().max_element() * 2.0;
        // The import tolerance can part the ends of a true loop by this much.
        let seamless = furthest(&first, &last) <= 2e-4 * size;
        let closing = !seamless && settings.closed.iter().any(|name| name == self.clip.name());
        Ok(BakedClip {
            name: self.clip.name().to_owned(),
            first_frame,
            frames: self.steps + 1 + u32::from(closing),
            frames_per_second,
            seconds,
            loop_seconds: if closing { seconds + 1.0 / frames_per_second } else { seconds },
            seamless: seamless || closing,
            error_at_frames: 0.0,
            error_between_frames: 0.0,
        })
    }

    fn bounds(&mut self, clip: &BakedClip) -> Result<Aabb> {
        let mut bounds = Aabb::EMPTY;
        for frame in 0..clip.frames.min(self.steps + 1) {
            bounds = self.vertices(frame.into())?[0].iter().copied().fold(bounds, Aabb::with);
        }
        Ok(bounds)
    }

    fn write(&mut self, kind: MapKind, clip: &BakedClip, bounds: Aabb, out: &mut [u8]) -> Result<()> {
        let (center, half_size) = (bounds.center(), bounds.half_size().max(Vec3::splat(f32::MIN_POSITIVE)));
        for (frame, out) in (0..).zip(out.chunks_exact_mut(out.len() / clip.frames as usize)) {
            let frame = if clip.seamless && frame + 1 == clip.frames { 0.0 } else { f64::from(frame) };
            if kind == MapKind::Vertices {
                let [positions, normals] = self.vertices(frame)?;
                let relative =
                    positions.into_iter().map(|at| ((at - center) / half_size).clamp(Vec3::NEG_ONE, Vec3::ONE));
                let normals = normals.into_iter().map(|normal| if normal.is_finite() { normal } else { Vec3::ZERO });
                let numbers = relative.chain(normals).flat_map(|vector| [vector.x, vector.y, vector.z, 1.0]);
                numbers.zip(out.as_chunks_mut().0).for_each(|(number, out)| *out = f16::from_f32(number).to_le_bytes());
            } else {
                let (seconds, mut pose) = (self.seconds(frame), vec![[0.0; 4]; columns(kind, self.set)]);
                let (joints, floats) = self.sampler.at(seconds);
                self.set.write_pose_as(SkinMethod::Linear, joints, floats, &mut pose)?;
                pose.as_flattened()
                    .iter()
                    .zip(out.as_chunks_mut().0)
                    .for_each(|(number, out)| *out = number.to_le_bytes());
            }
        }
        Ok(())
    }

    /// Plays the finished map back against the live clip.
    fn measure(&mut self, map: &BakedMap, clip: &mut BakedClip) -> Result<()> {
        for half in 0..=2 * self.steps {
            let frame = BakedFrame::new(clip.first_frame + half / 2, (half % 2) as f32 * 0.5);
            let [live, _] = self.vertices(f64::from(half) * 0.5)?;
            let worst = if half % 2 == 0 { &mut clip.error_at_frames } else { &mut clip.error_between_frames };
            *worst = worst.max(furthest(&live, &map.play(self.set, &frame.into())));
        }
        Ok(())
    }
}
