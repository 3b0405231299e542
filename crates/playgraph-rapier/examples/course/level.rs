//! The things on the course, which runs along +Z.

use playgraph::glam::{Vec3, vec3};
use playgraph_preview::Bounds;
use playgraph_rapier::rapier3d::prelude::*;

pub const RISER: f32 = 0.17;
pub const TREAD: f32 = 0.4;
/// Stairs up, and as many down.
const STAIRS: usize = 4;
const TOP_LENGTH: f32 = 1.2;
pub const STAIRS_LENGTH: f32 = 2.0 * (STAIRS - 1) as f32 * TREAD + TOP_LENGTH;
pub const STAIRS_START: f32 = 4.05;

pub const MARK: Vec3 = vec3(0.1, 0.0, 1.9);
/// The vault's clip was made for a box 0.9 m high.
pub const BOX: Bounds = Bounds { min: vec3(-0.6, 0.0, 10.95), max: vec3(0.8, 1.1, 11.45) };

/// Where the target's near side is. It swings across the course.
pub fn target(seconds: f32) -> Vec3 {
    vec3(0.1 + 0.35 * (1.5 * seconds).sin(), 1.4, 14.2)
}

/// A flight up and down again, as slabs on top of each other.
pub fn stairs(start: f32) -> Vec<Bounds> {
    let slab = |stair: f32| Bounds {
        min: vec3(-0.6, RISER * stair, start + TREAD * stair),
        max: vec3(0.8, RISER * (stair + 1.0), start + STAIRS_LENGTH - TREAD * stair),
    };
    (0..STAIRS).map(|stair| slab(stair as f32)).collect()
}

/// A floor with these blocks on it.
pub fn world(blocks: &[Bounds]) -> PhysicsWorld {
    let mut world = PhysicsWorld::new();
    for Bounds { min, max } in
        blocks.iter().chain([&Bounds { min: vec3(-30.0, -1.0, -30.0), max: vec3(30.0, 0.0, 30.0) }])
    {
        let (half, centre) = (0.5 * (max - min), min.midpoint(*max));
        let block = ColliderBuilder::cuboid(half.x, half.y, half.z).translation(centre.to_array().into());
        world.insert_collider(block, None);
    }
    // Rays find nothing before the first step.
    world.step();
    world
}

/// The ground at a point, from a ray that starts half a metre above it.
pub fn ground(world: &PhysicsWorld, point: Vec3) -> Vec3 {
    let from = point + 0.5 * Vec3::Y;
    let hit = world.cast_ray(&Ray::new(from.to_array().into(), Vector::NEG_Y), 5.0, true, QueryFilter::only_fixed());
    hit.map_or(point, |(_, drop)| from - drop * Vec3::Y)
}
