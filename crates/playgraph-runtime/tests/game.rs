//! What a game needs works with no RON or JSON: a bundle with jobs, and saved state with a job that was added live.

use playgraph_runtime::*;

const SAMPLES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../tests/samples");

#[test]
fn a_bundle_plays_and_its_edited_character_is_saved() -> Result<()> {
    let def = GraphDef::load(format!("{SAMPLES}/bundle-v1.playgraph"))?;
    let (mut hero, mut loaded, mut bytes) = (Character::new(&def), Character::new(&def), Vec::new());
    hero.add_state("body", "gaze", LookAt::new([("head", 40.0)], "at").over(NodeDef::looping("idle")))?;
    hero.set("at", [0.0, 0.0, 1.5])?;
    hero.step(1.0)?;
    assert!(hero.root_motion().translation.z > 0.5);
    hero.fade_to("body", "gaze", 0.5)?;
    hero.step(0.1)?;
    hero.save_state(StateForm::Full, &mut bytes)?;
    assert!(loaded.load_state(&bytes)?.is_exact());
    hero.step(0.1).and_then(|()| loaded.step(0.1))?;
    assert_eq!(loaded.pose_hash(), hero.pose_hash());
    Ok(())
}

#[test]
fn a_graph_file_is_refused_with_the_way_out() {
    let error = GraphDef::load(format!("{SAMPLES}/bundle-v1.ron")).unwrap_err().to_string();
    assert!(error.contains("bundle-v1.ron") && error.contains("`playgraph bundle`"), "{error}");
}
