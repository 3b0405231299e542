//! A graph from a file: set its parameters, step it, and read events, root motion and joints.

use playgraph::glam::DVec3;
use playgraph::{Character, GraphDef, Result, Trigger};

fn main() -> Result<()> {
    let def = GraphDef::load(concat!(env!("CARGO_MANIFEST_DIR"), "/graphs/hero.ron"))?;
    let (speed, roll) = (def.param::<f32>("speed")?, def.param::<Trigger>("roll")?);
    let hand = def.rig().joint("hand.R")?;

    let mut hero = Character::new(&def);
    let (mut position, mut yaw) = (DVec3::ZERO, 0.0);
    hero.set(speed, 3.5)?;
    for frame in 0..150 {
        if frame == 45 {
            hero.fire(roll)?;
        }
        hero.step(1.0 / 60.0)?;
        hero.root_motion().apply_f64(&mut position, &mut yaw);
        for event in hero.events() {
            println!("frame {frame:>3}: {} {}", event.kind().as_str(), event.name());
        }
    }
    println!("the roll took it to {position:.2}; its right hand is at {:.2}", hero.joint_matrix(hand).translation());
    Ok(())
}
