//! Local to model space for eight characters of one rig at once, with a character in each lane.
//!
//! One character's joints wait for their parents, and fill only half of a register. Eight characters' do neither, which
//! is worth turning their poses across the lanes and the matrices back. Every number goes through the same operations
//! as in [`local_to_model`](super::local_to_model), so a character's bits do not depend on its company.

use fearless_simd::{dispatch, f32x8, prelude::*};

use super::model::{apply_scale, rotation_entries, twice_over_square};
use super::{Block, BlockSet, Hierarchy, Pose, RestPose};
use crate::math::lanes::{LANES, Quats, Row, align_stack, transpose_halves};
use crate::math::{JointMatrix, SimdLevel, prefetch};

/// A joint's turn in a depth-first walk. Its matrices stay in a *slot* for as long as its children need them.
#[derive(Clone, Copy, Debug)]
pub(super) struct Visit {
    joint: u16,
    pub slot: u16,
    parent_slot: Option<u16>,
}

/// Every joint, each before its children. A last child takes over its parent's slot, so that a body needs three or four.
pub(super) fn depth_first(hierarchy: &Hierarchy) -> Vec<Visit> {
    let (mut children, mut pending) = (vec![Vec::new(); hierarchy.len()], Vec::new());
    for joint in (0..hierarchy.len()).rev() {
        match hierarchy.parent(joint) {
            Some(parent) => children[parent].push(joint as u16),
            None => pending.push(Visit { joint: joint as u16, slot: 0, parent_slot: None }),
        }
    }
    let mut visits = Vec::with_capacity(hierarchy.len());
    while let Some(visit) = pending.pop() {
        let last_first = children[usize::from(visit.joint)].iter().enumerate();
        let parent_slot = Some(visit.slot);
        pending.extend(last_first.map(|(n, &joint)| Visit { joint, slot: visit.slot + u16::from(n > 0), parent_slot }));
        visits.push(visit);
    }
    visits
}

/// Scratch memory, in which each row has a number for each character.
#[derive(Debug, Default)]
pub(crate) struct LaneMatrices {
    /// For each joint, its rotation and [`twice_over_square`] of that.
    rotations: Vec<[Row; 5]>,
    /// For each joint, its translation and scale as the poses hold them. Only general blocks' are filled in.
    linear: Vec<[Row; 6]>,
    slots: Vec<[[Row; 4]; 3]>,
}

impl SimdLevel {
    /// Whether its registers hold eight numbers. With narrower ones the kernel has too few, and is not used.
    #[inline]
    pub(crate) fn is_wide(self) -> bool {
        #[cfg(target_arch = "x86_64")]
        return self.0.as_avx2().is_some();
        #[cfg(not(target_arch = "x86_64"))]
        false
    }
}

/// Writes every joint's model-space matrix for each pose. The rotations may have any length.
pub(crate) fn local_to_model_in_lanes(
    level: SimdLevel,
    poses: &[Pose; LANES],
    (rest, hierarchy): (&RestPose, &Hierarchy),
    scratch: &mut LaneMatrices,
    outs: [&mut [JointMatrix]; LANES],
) {
    let joints = rest.blocks().len() * LANES;
    if scratch.rotations.len() < joints {
        scratch.rotations.resize(joints, Default::default());
        scratch.linear.resize(joints, Default::default());
    }
    if scratch.slots.len() < hierarchy.slots {
        scratch.slots.resize(hierarchy.slots, Default::default());
    }
    let general = poses.iter().fold(rest.scaled, |general, pose| general.with(pose.moved));
    dispatch!(level.0, simd => {
        align_stack();
        turn_across(simd, poses, general, scratch);
        descend(simd, rest, hierarchy, general, scratch, outs);
    });
}

/// Fills the scratch memory from the poses.
#[inline(always)]
fn turn_across<S: Simd>(simd: S, poses: &[Pose; LANES], general: BlockSet, scratch: &mut LaneMatrices) {
    let count = poses[0].blocks().len();
    let mut blocks: [&[Block]; LANES] = Default::default();
    for (blocks, pose) in blocks.iter_mut().zip(poses) {
        *blocks = &pose.blocks()[..count];
    }
    let (rotations, linear) = (scratch.rotations.as_chunks_mut().0, scratch.linear.as_chunks_mut().0);
    for (index, (rotations, linear)) in (0..count).zip(rotations.iter_mut().zip(linear)) {
        for axis in 0..4 {
            turn_rows(simd, |lane| &blocks[lane][index].rotation[axis], rotations, axis);
        }
        for [x, y, z, w, twice] in rotations {
            let rotation = Quats { x: x.load(simd), y: y.load(simd), z: z.load(simd), w: w.load(simd) };
            twice.store(twice_over_square(rotation));
        }
        if general.has(index) {
            for axis in 0..3 {
                turn_rows(simd, |lane| &blocks[lane][index].translation[axis], linear, axis);
                turn_rows(simd, |lane| &blocks[lane][index].scale[axis], linear, 3 + axis);
            }
        }
    }
}

/// Turns each character's row of eight joints into each joint's row of eight characters, the one at `place`.
#[inline(always)]
fn turn_rows<'a, S: Simd, const N: usize>(
    simd: S,
    row_of: impl Fn(usize) -> &'a Row,
    joints: &mut [[Row; N]; LANES],
    place: usize,
) {
    for half in 0..2 {
        let mut pairs = [f32x8::splat(simd, 0.0); 4];
        for (lane, pair) in pairs.iter_mut().enumerate() {
            *pair = row_of(lane).load_half(simd, half).combine(row_of(lane + 4).load_half(simd, half));
        }
        for (joint, row) in transpose_halves(pairs).into_iter().enumerate() {
            joints[4 * half + joint][place].store(row);
        }
    }
}

#[inline(always)]
fn descend<S: Simd>(
    simd: S,
    rest: &RestPose,
    hierarchy: &Hierarchy,
    general: BlockSet,
    scratch: &mut LaneMatrices,
    mut outs: [&mut [JointMatrix]; LANES],
) {
    let count = hierarchy.len();
    // Cutting all to one length leaves one bounds check for a joint.
    for out in &mut outs {
        *out = &mut std::mem::take(out)[..count];
    }
    let (rotations, linear, slots) = (&scratch.rotations[..count], &scratch.linear[..count], &mut scratch.slots[..]);
    let (zero, rest) = (f32x8::splat(simd, 0.0), rest.blocks());
    for &Visit { joint, slot, parent_slot } in &hierarchy.visits {
        let joint = usize::from(joint);
        let ([x, y, z, w, twice], rest, lane) = (&rotations[joint], &rest[joint / LANES], joint % LANES);
        let rotation = Quats { x: x.load(simd), y: y.load(simd), z: z.load(simd), w: w.load(simd) };
        let mut local = rotation_entries(rotation, twice.load(simd));
        let mut translation = [zero; 3];
        for (axis, resting) in translation.iter_mut().zip(&rest.translation) {
            *axis = f32x8::splat(simd, resting.0[lane]);
        }
        if general.has(joint / LANES) {
            let mut scale = [zero; 3];
            for axis in 0..3 {
                translation[axis] += linear[joint][axis].load(simd);
                scale[axis] = f32x8::splat(simd, rest.scale[axis].0[lane]) + linear[joint][3 + axis].load(simd);
            }
            apply_scale(&mut local, scale);
        }
        let ([x, y, z], [tx, ty, tz]) = (local, translation);
        let mut rows = [[zero; 4]; 3];
        for (row, turned) in rows.iter_mut().enumerate() {
            let entries = match parent_slot {
                None => [local[row][0], local[row][1], local[row][2], translation[row]],
                Some(parent) => {
                    let Quats { x: a, y: b, z: c, w: d } = Quats::load(simd, &slots[usize::from(parent)][row]);
                    [
                        (x[0] * a + y[0] * b) + z[0] * c,
                        (x[1] * a + y[1] * b) + z[1] * c,
                        (x[2] * a + y[2] * b) + z[2] * c,
                        (tx * a + ty * b) + (tz * c + d),
                    ]
                }
            };
            slots[usize::from(slot)][row].iter_mut().zip(entries).for_each(|(kept, entry)| kept.store(entry));
            *turned = transpose_halves(entries);
        }
        write_matrices(rows, &mut outs, joint);
        // Joints mostly come in the order of their indices.
        outs.iter().for_each(|out| prefetch::line(out.as_ptr().addr() + (joint + 4) * size_of::<JointMatrix>()));
    }
}

/// Writes each character's matrix of one joint. `rows[row][lane]` has that row of characters `lane` and `lane + 4`.
/// Two rows go in one store, since stores are what this kernel waits for.
#[inline(always)]
fn write_matrices<S: Simd>(rows: [[f32x8<S>; 4]; 3], outs: &mut [&mut [JointMatrix]; LANES], joint: usize) {
    for lane in 0..4 {
        let (top, middle, bottom) = (rows[0][lane].split(), rows[1][lane].split(), rows[2][lane].split());
        let [upper @ .., last] = &mut outs[lane][joint].rows;
        top.0.combine(middle.0).store_array(bytemuck::cast_mut(upper));
        bottom.0.store_array(last);
        let [first, lower @ ..] = &mut outs[lane + 4][joint].rows;
        top.1.store_array(first);
        middle.1.combine(bottom.1).store_array(bytemuck::cast_mut(lower));
    }
}

#[cfg(test)]
mod tests {
    use glam::{Quat, Vec3};

    use super::*;
    use crate::math::Transform;
    use crate::pose::{LocalMatrices, local_to_model};

    /// A forest whose joints are numbered in no order.
    fn random_hierarchy(joints: usize, random: &mut fastrand::Rng) -> Hierarchy {
        let (mut order, mut parents) = (Vec::from_iter(0..joints), vec![None; joints]);
        random.shuffle(&mut order);
        for place in 1..joints {
            parents[order[place]] = (random.u8(0..20) > 0).then(|| order[random.usize(place.saturating_sub(9)..place)]);
        }
        Hierarchy::new(parents).unwrap()
    }

    #[test]
    fn eight_characters_get_the_bits_that_each_gets_alone() {
        let level = SimdLevel::best();
        let (mut random, mut scratch) = (fastrand::Rng::with_seed(1), LaneMatrices::default());
        for joints in [1, 7, 8, 53, 600, 9] {
            let hierarchy = random_hierarchy(joints, &mut random);
            // Zeros of both signs are among the numbers.
            let mut number = || [0.0, -0.0, 1.0, random.f32() - 0.5, random.f32() - 0.5][random.usize(0..5)];
            let mut vector = || Vec3::new(number(), number(), number());
            let resting = |joint| {
                let scale = if joint == 20 { vector() } else { Vec3::ONE };
                Transform { translation: vector(), scale, ..Transform::IDENTITY }
            };
            let rest = RestPose::new((0..joints).map(resting), [].into_iter());
            let poses = std::array::from_fn(|lane| {
                let mut pose = Pose::default();
                pose.clear(rest.layout());
                (0..joints).for_each(|joint| pose.set_rotation(joint, Quat::from_vec4(vector().extend(vector().x))));
                // Each moves another block, and most blocks are moved by none.
                pose.set_translation(&rest, 67 * lane % joints, vector());
                pose.set_scale(&rest, 67 * lane % joints, vector());
                pose
            });
            let mut together: [_; LANES] = std::array::from_fn(|_| vec![JointMatrix::IDENTITY; joints]);
            let outs = together.each_mut().map(|out| &mut out[..]);
            local_to_model_in_lanes(level, &poses, (&rest, &hierarchy), &mut scratch, outs);
            for (pose, together) in poses.iter().zip(&together) {
                for level in SimdLevel::available() {
                    let mut alone = vec![JointMatrix::IDENTITY; joints];
                    local_to_model(level, pose, &rest, &hierarchy, None, &mut LocalMatrices::default(), &mut alone);
                    let [alone, together] = [&alone, together].map(|all| bytemuck::cast_slice::<_, u32>(all));
                    assert!(alone == together, "{joints} joints, at {level}");
                }
            }
        }
    }
}
