//! The mannequin as a limp, a partial and a powered ragdoll on a floor.

use playgraph::glam::{Quat, Vec3, vec3};
use playgraph::{Character, Loader, Model, Part, RagdollDef, RagdollState};
use playgraph_rapier::rapier3d::prelude::{ColliderBuilder, PhysicsWorld, Vector};
use playgraph_rapier::{PhysicsRagdoll, Placement, RagdollSettings};

const DT: f32 = 1.0 / 60.0;
const FLOOR: f32 = 2.0;
const GET_UPS: [&str; 2] = ["get_up_back", "get_up_front"];

struct Scene {
    world: PhysicsWorld,
    model: Model,
    def: RagdollDef,
    character: Character,
    /// The same character, with no physics.
    twin: Character,
    place: Placement,
    velocity: Vec3,
}

impl Scene {
    /// A character that has played `clip` for a third of a second, away from the world's origin.
    fn new(clip: &str, speed: f32, mask: &str) -> Self {
        let text = format!(
            r#"Graph(
                rig: "mannequin.glb",
                clips: {{ "get_up_back": (file: "action.glb"), "get_up_front": (file: "action.glb") }},
                params: {{ "weight": Float(1) }},
                root: Job(kind: "ragdoll", name: "doll", args: {{ "weight": "weight", "mask": {{ {mask} }} }}, inputs: [
                    Slots(name: "slot", fade: 0.1, input: Loop("{clip}")),
                ]),
            )"#
        );
        let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../../assets/ragdoll.ron");
        let graph = Loader::new().keep_models().load_str(&text, path).unwrap();
        let (model, mut world) = (graph.model().unwrap().clone(), PhysicsWorld::new());
        world.insert_collider(ColliderBuilder::cuboid(50.0, 1.0, 50.0).translation(Vector::Y * (FLOOR - 1.0)), None);
        let (place, mut character) = (Placement::new(vec3(3.0, FLOOR, -2.0), 1.0), Character::new(&graph));
        (0..20).for_each(|_| character.step(DT).unwrap());
        let (def, velocity) = (RagdollDef::new(&model).unwrap(), Quat::from_rotation_y(place.yaw) * Vec3::Z * speed);
        Self { world, model, def, twin: character.clone(), character, place, velocity }
    }

    fn start(&mut self, strength: f32) -> PhysicsRagdoll {
        let settings = RagdollSettings::new().strength(strength).velocity(self.velocity);
        PhysicsRagdoll::new(&mut self.world, &self.def, self.character.job_state("doll").unwrap(), self.place, settings)
            .unwrap()
    }

    fn step(&mut self, ragdoll: &PhysicsRagdoll) {
        self.twin.step(DT).unwrap();
        self.character.advance(DT).unwrap();
        self.place.position += self.velocity * DT;
        let state = self.character.job_state_mut("doll").unwrap();
        ragdoll.drive(&mut self.world, state, self.place).unwrap();
        self.world.step();
        ragdoll.write(&self.world, state, self.place).unwrap();
        self.character.pose().unwrap();
    }

    /// Steps until the ragdoll lies still, and gives the seconds that this took.
    fn fall(&mut self, ragdoll: &PhysicsRagdoll, mut check: impl FnMut(&Self)) -> f32 {
        let is_down = |frame: &u16| {
            self.step(ragdoll);
            check(self);
            *frame > 30 && ragdoll.is_at_rest(&self.world)
        };
        f32::from((0..360).find(is_down).expect("it should rest within 6 s")) * DT
    }

    fn joints(&self, character: &Character) -> Vec<Vec3> {
        let (rig, hips) = (character.rig(), self.def.bodies[0].joint);
        let is_in_body = |joint: &_| std::iter::successors(Some(*joint), |&own| rig.parent(own)).any(|own| own == hips);
        rig.joints()
            .filter(is_in_body)
            .map(|joint| self.place.to_world(character.joint_matrix(joint).translation()))
            .collect()
    }

    /// How far the farthest joint is from where the animation has it.
    fn error(&self) -> f32 {
        farthest(&self.joints(&self.character), &self.joints(&self.twin))
    }

    /// The degrees by which the most overstretched knee or elbow is bent backward, and the most that one is bent sideways.
    fn hinges(&self) -> [f32; 2] {
        let limbs = [(["thigh", "shin", "foot"], Vec3::NEG_Z), (["upper_arm", "forearm", "hand"], Vec3::Z)];
        let (rig, mut worst) = (self.character.rig(), [f32::MIN; 2]);
        for ((names, forward), side) in limbs.into_iter().flat_map(|limb| [(limb, "L"), (limb, "R")]) {
            let joints = names.map(|name| rig.joint(&format!("{name}.{side}")).unwrap());
            let [top, middle, end] = joints.map(|joint| self.character.joint_matrix(joint));
            let upper = (middle.translation() - top.translation()).normalize();
            let lower = (end.translation() - middle.translation()).normalize();
            let axis = upper.cross(top.transform_vector(forward)).normalize();
            let bend = upper.cross(lower).dot(axis).atan2(upper.dot(lower));
            worst = [worst[0].max(-bend), worst[1].max(lower.dot(axis).asin().abs())];
        }
        worst.map(f32::to_degrees)
    }

    /// By how much the worst bone of a limb is shown longer or shorter than it is.
    fn stretch(&self) -> f32 {
        let changes = self.def.bodies.iter().filter_map(|body| {
            let parent = self.def.bodies[body.link?.parent].joint;
            let [shown, animated] = [&self.character, &self.twin]
                .map(|own| own.joint_matrix(parent).translation().distance(own.joint_matrix(body.joint).translation()));
            (self.twin.rig().parent(body.joint) == Some(parent)).then_some((shown - animated).abs())
        });
        changes.reduce(f32::max).unwrap()
    }

    /// How far the worst joint has come apart in the simulation.
    fn gap(&self) -> f32 {
        let links = self.world.impulse_joints().map(|(_, joint)| joint).filter(|own| !own.data.locked_axes.is_empty());
        let gaps = links.map(|joint| {
            let [first, second] = [joint.body1(), joint.body2()].map(|body| *self.world.bodies[body].position());
            (first * joint.data.local_anchor1()).distance(second * joint.data.local_anchor2())
        });
        gaps.reduce(f32::max).unwrap()
    }
}

fn farthest(these: &[Vec3], those: &[Vec3]) -> f32 {
    these.iter().zip(those).map(|(this, that)| this.distance(*that)).fold(0.0, f32::max)
}

#[test]
fn a_limp_one_comes_to_rest_in_one_piece() {
    let starts = [("idle", 0.0), ("walk", 1.5), ("run", 3.5)];
    let falls =
        starts.into_iter().flat_map(|start| [Vec3::X, Vec3::NEG_X, Vec3::Z, Vec3::NEG_Z].map(|way| (start, way)));
    let falls = falls.map(|((clip, speed), way)| {
        let mut scene = Scene::new(clip, speed, "");
        let ragdoll = scene.start(0.0);
        scene.velocity = Vec3::ZERO;
        ragdoll.push(&mut scene.world, Part::Chest, 80.0 * way, None).unwrap();
        let mut worst = Vec3::MIN;
        let seconds = scene
            .fall(&ragdoll, |scene| worst = worst.max(vec3(scene.hinges()[0], scene.hinges()[1], scene.stretch())));
        assert!(scene.gap() < 0.001, "{}", scene.gap());
        let heights = Vec::from_iter(
            scene.def.bodies.iter().map(|body| scene.character.joint_matrix(body.joint).translation().y),
        );
        println!("{clip} {way}: {seconds:.1} s; backward, sideways, stretch {worst:.4}");
        (worst, heights)
    });
    for (worst, heights) in Vec::from_iter(falls) {
        // The avatar's range is 5 degrees backward, and the solver may overshoot that on impact.
        assert!(worst.cmplt(vec3(10.0, 15.0, 0.001)).all(), "{worst}");
        assert!(heights[0] < 0.3 && heights.iter().all(|height| (0.0..0.6).contains(height)), "{heights:?}");
    }
}

#[test]
fn the_capsules_fit_the_mesh() {
    let Scene { model, def, .. } = Scene::new("idle", 0.0, "");
    let rest = model.rig().rest_matrices();
    let ends = |body: &playgraph::RagdollBody| body.capsule.map(|end| rest[body.joint.index()].transform_point(end));
    let outside = |point: Vec3| {
        let gaps = def.bodies.iter().map(|body| {
            let [from, to] = ends(body);
            let share = ((point - from).dot(to - from) / from.distance_squared(to).max(1e-9)).clamp(0.0, 1.0);
            point.distance(from.lerp(to, share)) - body.radius
        });
        gaps.fold(f32::INFINITY, f32::min)
    };
    for body in &def.bodies {
        println!("{:?} {:.3?} radius {:.3} mass {:.3}", body.part, ends(body), body.radius, body.mass);
    }
    for body in &def.bodies {
        let other = def.bodies.iter().find(|other| other.part == body.part.mirrored()).unwrap();
        assert!((0.025..0.2).contains(&body.radius) && (body.radius - other.radius).abs() < 0.005, "{body:?}");
        assert!(ends(body).iter().all(|end| end.y - body.radius > -0.005), "{body:?} is under the floor");
    }
    let gaps = Vec::from_iter(model.meshes().iter().flat_map(|mesh| mesh.positions()).map(|&point| outside(point)));
    let near = gaps.iter().filter(|gap| gap.abs() < 0.03).count() as f32 / gaps.len() as f32;
    println!("{near} of the vertices are within 3 cm of a capsule's surface");
    assert!(near > 0.8 && gaps.iter().all(|&gap| gap < 0.1));
    assert!((def.bodies.iter().map(|body| body.mass).sum::<f32>() - 1.0).abs() < 1e-5);
}

#[test]
fn a_partial_one_leaves_the_legs_animated() {
    let mut scene = Scene::new("walk", 1.5, r#""spine": 1"#);
    let ragdoll = scene.start(0.0);
    assert!(ragdoll.push(&mut scene.world, Part::LeftFoot, Vec3::X, None).unwrap_err().to_string().contains("mask"));
    for _ in 0..120 {
        scene.step(&ragdoll);
        for name in ["hips", "thigh.L", "shin.L", "foot.L", "toe.L", "thigh.R", "shin.R", "foot.R", "toe.R"] {
            let joint = scene.twin.rig().joint(name).unwrap();
            assert_eq!(scene.character.joint_matrix(joint), scene.twin.joint_matrix(joint), "{name}");
        }
        assert!(scene.gap() < 0.01);
    }
    assert!(scene.error() > 0.2, "the trunk should have slumped");
}

#[test]
fn a_powered_one_tracks_the_animation_and_recovers_from_a_push() {
    let all = [("wave", 0.0, ""), ("walk", 1.5, ""), ("walk", 1.5, r#""spine": 1"#)].map(|(clip, speed, mask)| {
        let mut scene = Scene::new(clip, speed, mask);
        let mut ragdoll = scene.start(1.0);
        let worst = |scene: &mut Scene, ragdoll: &PhysicsRagdoll, frames| {
            (0..frames).fold(0.0, |worst: f32, _| {
                scene.step(ragdoll);
                worst.max(scene.error())
            })
        };
        let tracking = worst(&mut scene, &ragdoll, 120);
        ragdoll.push(&mut scene.world, Part::Chest, 200.0 * Vec3::X, None).unwrap();
        let [pushed, recovered, limp] = [(1.0, 40), (1.0, 120), (0.0, 90)].map(|(strength, frames)| {
            ragdoll.set_strength(strength).unwrap();
            worst(&mut scene, &ragdoll, frames)
        });
        println!("{clip} {mask}: tracking {tracking}, pushed {pushed}, recovered {recovered}, limp {limp}");
        [tracking, pushed, recovered, limp]
    });
    for [tracking, pushed, recovered, limp] in all {
        assert!(tracking < 0.1 && pushed > tracking + 0.02 && recovered < 0.1 && limp > 0.2);
    }
}

#[test]
fn physics_carries_on_from_the_animation() {
    for (clip, speed) in [("idle", 0.0), ("walk", 1.5), ("run", 3.5)] {
        let mut scene = Scene::new(clip, speed, "");
        // In the air, nothing but gravity changes how it moves.
        scene.place.position.y += 1.0;
        let ragdoll = scene.start(0.0);
        ragdoll.write(&scene.world, scene.character.job_state_mut("doll").unwrap(), scene.place).unwrap();
        scene.character.step(0.0).unwrap();
        assert!(scene.error() < 1e-4, "{clip}: {}", scene.error());
        let before = scene.joints(&scene.twin);
        scene.step(&ragdoll);
        let moved = farthest(&before, &scene.joints(&scene.twin));
        println!("{clip}: {} off after a frame in which the animation moved {moved}", scene.error());
        assert!(scene.error() < 0.005 + 0.3 * moved);
    }
}

#[test]
fn it_gets_up_from_where_it_lies() {
    let chosen = [-150.0, 150.0].map(|push| {
        let mut scene = Scene::new("idle", 0.0, "");
        let ragdoll = scene.start(0.0);
        let forward = Quat::from_rotation_y(scene.place.yaw) * Vec3::Z;
        ragdoll.push(&mut scene.world, Part::Chest, push * forward, None).unwrap();
        scene.fall(&ragdoll, |_| {});
        let mut before = scene.joints(&scene.character);
        let [back, front] = GET_UPS.map(|name| scene.character.clips().get(name).unwrap().clone());
        let state = scene.character.job_state_mut("doll").unwrap();
        let clip = ragdoll.get_up(&scene.world, state, &mut scene.place, &[&back, &front]).unwrap();
        ragdoll.remove(&mut scene.world);
        assert_eq!(
            (scene.world.bodies.len(), scene.world.colliders.len(), scene.world.impulse_joints.len()),
            (0, 1, 0)
        );
        assert!((scene.place.position.y - FLOOR).abs() < 1e-4);

        scene.character.play("slot", GET_UPS[clip]).unwrap();
        scene.character.step(0.0).unwrap();
        let now = scene.joints(&scene.character);
        assert!(farthest(&before, &now) < 0.001, "{}", farthest(&before, &now));
        for frame in 0..110 {
            let faded = ((frame as f32 * DT - 0.1) / 0.6).clamp(0.0, 1.0);
            scene.character.set("weight", 1.0 - faded * faded * (3.0 - 2.0 * faded)).unwrap();
            scene.character.step(DT).unwrap();
            let now = scene.joints(&scene.character);
            assert!(farthest(&before, &now) < 0.12, "{}", farthest(&before, &now));
            before = now;
        }
        assert!(before[0].y - FLOOR > 0.85);
        clip
    });
    assert_eq!(chosen, [0, 1]);
}

#[test]
fn mistakes_are_errors() {
    let Scene { mut world, def, mut character, mut place, .. } = Scene::new("idle", 0.0, "");
    let (state, usual) = (character.job_state_mut::<RagdollState>("doll").unwrap(), RagdollSettings::default());
    let (mut short, mut flat, mut reversed) = (def.clone(), def.clone(), def.clone());
    short.bodies.pop();
    flat.bodies[3].radius = 0.0;
    reversed.bodies.reverse();
    for (def, settings, cause) in [
        (&def, usual.mass(0.0), "`mass`"),
        (&def, usual.strength(f32::NAN), "`strength`"),
        (&def, usual.velocity([f32::NAN; 3]), "`velocity`"),
        (&def, usual.friction(-1.0), "`friction`"),
        (&short, usual, "numbers of bodies"),
        (&flat, usual, "radius"),
        (&reversed, usual, "parent"),
    ] {
        let error = PhysicsRagdoll::new(&mut world, def, state, place, settings).unwrap_err();
        assert!(error.to_string().contains(cause) && world.bodies.is_empty(), "{error}");
    }
    let ragdoll = PhysicsRagdoll::new(&mut world, &def, state, place, usual).unwrap();
    assert!(ragdoll.push(&mut world, Part::LeftHand, Vec3::X, None).is_err());
    assert!(ragdoll.drive(&mut PhysicsWorld::new(), state, place).is_err());
    assert!(ragdoll.write(&world, state, Placement::new(place.position, f32::NAN)).is_err());
    assert!(ragdoll.get_up(&world, state, &mut place, &[]).is_err());
}
