//! A game with no window, in which ten heroes run, roll and fight. Watch it with `playgraph-viewer graphs/hero.ron --attach`.

use std::time::Duration;

use playgraph::{Character, Graph, GraphDef};

const DT: f64 = 1.0 / 60.0;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let (def, mut crowd) = (GraphDef::load("graphs/hero.ron")?, Graph::new());
    (0..10).for_each(|seed| _ = crowd.insert(Character::with_seed(&def, seed)));
    for frame in 0.. {
        for (index, hero) in crowd.characters_mut().iter_mut().enumerate() {
            hero.set("speed", 0.4 * index as f32)?;
            if frame % (100 + 20 * index) == 0 {
                hero.fire(if frame % 3 == 0 { "roll" } else { "attack" })?;
            }
        }
        crowd.step(DT)?;
        playgraph_attach::serve(DT, crowd.characters().iter().enumerate())?;
        std::thread::sleep(Duration::from_secs_f64(DT));
    }
    Ok(())
}
