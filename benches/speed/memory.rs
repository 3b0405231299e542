//! Memory for characters and for clips.

use playgraph::*;

use crate::counting::usage;
use crate::lab::Lab;
use crate::report::Report;

pub fn run(lab: &Lab, _: &Report) -> std::io::Result<()> {
    let hero = GraphDef::load("graphs/hero.ron").unwrap();
    println!("\n| A character, besides its output | Bytes | Allocations |\n|---|---|---|");
    let defs = [
        ("two clips", lab.def(lab.two_clips())),
        ("the hero", hero.clone()),
        ("with no reserve", hero.without_reserve()),
    ];
    for (name, def) in defs {
        let (character, usage) = usage(|| Box::new(Character::new(&def)));
        let output = size_of_val(character.joint_matrices()) + size_of_val(character.floats());
        println!("| {name} | {} | {} |", usage.kept - output, usage.allocations);
    }

    println!("\n| Bytes for clips | The two | All in the file |\n|---|---|---|");
    for millimetres in [0.1, 1.0] {
        let settings = ClipSettings::new().tolerance(millimetres / 1000.0);
        let bytes = |name: &str| lab.model.clip_for(lab.model.rig(), name, &settings).unwrap().bytes();
        let two: usize = lab.clips.iter().map(|clip| bytes(clip.name())).sum();
        let all: usize = lab.model.raw_clips().iter().map(|raw| bytes(&raw.name)).sum();
        println!("| within {millimetres} mm | {two} | {all} |");
    }
    Ok(())
}
