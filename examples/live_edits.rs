//! Editing a running character: a mixer goes over its walk, and a whole controller fades in under that.

use playgraph::{Character, GraphDef, Model, NodeDef, Result};

fn main() -> Result<()> {
    let model = Model::load(concat!(env!("CARGO_MANIFEST_DIR"), "/assets/mannequin.glb"))?;
    let talker = GraphDef::load(concat!(env!("CARGO_MANIFEST_DIR"), "/graphs/talker.ron"))?;
    let mut character = Character::looping(&model.clip("walk")?);
    character.step(0.4)?;

    let mixer = character.add(NodeDef::empty_mixer())?;
    let walk = character.set_root(mixer)?;
    let controller = character.add_graph(&talker, "")?;
    character.connect(mixer, walk, 1.0)?;
    character.connect(mixer, controller, 0.0)?;
    character.set("talking", true)?;

    for share in [0.25, 0.5, 0.75, 1.0] {
        character.set_weight(walk, 1.0 - share)?;
        character.set_weight(controller, share)?;
        character.step(0.1)?;
        let showing = character.clip_weights().map(|showing| format!("{} {:.2}", showing.clip.name(), showing.weight));
        println!("{}", showing.collect::<Vec<_>>().join(", "));
    }

    character.remove(walk)?;
    if let Err(error) = character.set_weight(walk, 1.0) {
        println!("a wrong edit changes nothing: {error}");
    }
    Ok(())
}
