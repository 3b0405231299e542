//! A graph put together in code: an idle and talk controller, under slots for gestures.

use playgraph::{Character, GraphDef, Model, NodeDef, ParamDef, Result, SlotsDef, StateMachineDef, Transition};

fn main() -> Result<()> {
    let model = Model::load(concat!(env!("CARGO_MANIFEST_DIR"), "/assets/mannequin.glb"))?;
    let body = StateMachineDef::new("body")
        .state("idle", NodeDef::looping("idle"))
        .state("talk", NodeDef::looping("talk").speed(1.2))
        .transition(Transition::new("idle", "talk").when("talking").fade(0.3))
        .transition(Transition::new("talk", "idle").when("!talking"));
    let def = GraphDef::builder(model.rig())
        .clips_of(&model)
        .param("talking", ParamDef::Bool(false))
        .mask("right_arm", [("shoulder.R", 1.0)])
        .build(SlotsDef::new("gesture", body).fade(0.25).mask("right_arm"))?;

    let mut talker = Character::new(&def);
    talker.set("talking", true)?;
    talker.play("gesture", "wave")?;
    for frame in 0..150 {
        talker.step(1.0 / 60.0)?;
        for event in talker.events() {
            println!("frame {frame:>3}: {} {}", event.kind().as_str(), event.name());
        }
    }
    Ok(())
}
