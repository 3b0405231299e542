//! Recording frames, and measuring the feet and the hips in them. Nothing here asks `plant_feet` what it did.

use playgraph::glam::{Vec3, Vec3Swizzles};
use playgraph::{Character, JointMatrix, Result};
use playgraph_rapier::Placement;

use crate::hero::Hero;
use crate::level::{RISER, ground};

/// A heel or a ball is planted while the clips have it this near their floor, and it is no higher above the real ground
/// or the stair that it overhangs.
const TOUCHING: f32 = 0.003;
/// How far the mannequin's heel is behind its ankle.
const HEEL: f32 = 0.06;

pub struct Frame {
    pub stage: &'static str,
    pub place: Placement,
    pub joints: Vec<JointMatrix>,
    pub floats: Vec<f32>,
    pub hips: Vec3,
    /// Each foot's heel and ball.
    pub soles: [[Contact; 2]; 2],
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Contact {
    position: Vec3,
    /// Its height above the real ground.
    gap: f32,
    /// Whether the clips have it on the floor.
    pub is_down: bool,
}

impl Frame {
    /// Poses the character, and a copy with no `plant_feet` to see what its clips do.
    pub fn pose(hero: &mut Hero, stage: &'static str) -> Result<Self> {
        let mut plain = hero.character.clone();
        plain.set("footing", 0.0)?;
        plain.pose()?;
        hero.character.pose()?;
        let (character, place) = (&hero.character, hero.place);
        let is_standing = !character.get::<bool>("airborne")? && character.get::<f32>("limp")? < 0.01;
        let mut soles = [[Contact::default(); 2]; 2];
        for (sole, side) in soles.iter_mut().zip(["L", "R"]) {
            for (contact, (joint, behind)) in sole.iter_mut().zip([("foot", HEEL), ("toe", 0.0)]) {
                let joint = character.rig().joint(&format!("{joint}.{side}"))?;
                let under = Vec3::new(0.0, -character.rig().rest_matrices()[joint.index()].translation().y, -behind);
                let at = |character: &Character| character.joint_matrix(joint).transform_point(under);
                let position = place.to_world(at(character));
                let gap = position.y - ground(&hero.world, position).y;
                *contact = Contact { position, gap, is_down: is_standing && at(&plain).y < TOUCHING };
            }
        }
        let hips = place.to_world(character.joint_matrix(character.rig().joint("hips")?).translation());
        let (joints, floats) = (character.joint_matrices().to_vec(), character.floats().to_vec());
        Ok(Self { stage, place, joints, floats, hips, soles })
    }
}

/// The worst of each measure over some frames, in metres.
#[derive(Debug, Default)]
pub struct Figures {
    /// How many times a heel or a ball was planted.
    pub plants: usize,
    /// How far one got from where it was planted.
    pub slide: f32,
    /// How far one that the clips have on the floor was under the ground.
    pub sink: f32,
    /// How far a foot that the clips have on the floor was above the ground.
    pub hover: f32,
    /// How far any was under the ground, swinging or not.
    pub stub: f32,
    /// By how much the hips' move in a frame differed from their move in the one before.
    pub jolt: f32,
    /// The largest such change for a heel or a ball.
    pub foot_jolt: f32,
}

impl Figures {
    /// Over the frames of the stages that `counts`.
    pub fn of(frames: &[Frame], counts: impl Fn(&str) -> bool) -> Self {
        let (mut worst, mut planted) = (Self::default(), [None::<Vec3>; 4]);
        for (index, frame) in frames.iter().enumerate() {
            let contacts = frame.soles.as_flattened();
            for (planted, contact) in planted.iter_mut().zip(contacts) {
                let is_planted = contact.is_down && (contact.gap < TOUCHING || (contact.gap - RISER).abs() < TOUCHING);
                worst.plants += usize::from(is_planted && planted.is_none() && counts(frame.stage));
                *planted = is_planted.then(|| planted.unwrap_or(contact.position));
            }
            if !counts(frame.stage) || index < 2 {
                continue;
            }
            let jolt = |at: &dyn Fn(&Frame) -> Vec3| {
                (at(frame) - 2.0 * at(&frames[index - 1]) + at(&frames[index - 2])).length()
            };
            worst.jolt = worst.jolt.max(jolt(&|frame| frame.hips));
            for sole in frame.soles.iter().filter(|sole| sole.iter().any(|contact| contact.is_down)) {
                worst.hover = worst.hover.max(sole[0].gap.min(sole[1].gap));
            }
            for (point, (planted, contact)) in planted.iter().zip(contacts).enumerate() {
                worst.slide = worst.slide.max(planted.map_or(0.0, |at| at.xz().distance(contact.position.xz())));
                worst.sink = worst.sink.max(if contact.is_down { -contact.gap } else { 0.0 });
                worst.stub = worst.stub.max(-contact.gap);
                worst.foot_jolt = worst.foot_jolt.max(jolt(&|frame| frame.soles.as_flattened()[point].position));
            }
        }
        worst
    }
}

impl std::fmt::Display for Figures {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        let [slide, sink, hover, stub, jolt, foot_jolt] =
            [self.slide, self.sink, self.hover, self.stub, self.jolt, self.foot_jolt]
                .map(|metres| 1000.0 * metres.abs());
        write!(
            f,
            "{:3} plants; mm: slide {slide:5.1}, sink {sink:5.1}, hover {hover:5.1}, stub {stub:5.1}, ",
            self.plants
        )?;
        write!(f, "hips' jolt {jolt:5.1}, feet's jolt {foot_jolt:5.1}")
    }
}
