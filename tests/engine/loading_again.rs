//! A loader makes again only what has changed, and with lazy clips only what is asked for.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use playgraph::*;
use serde_json::json;

use crate::common::gltf::Gltf;
use crate::common::{near, refused};

const HOUR: std::time::Duration = std::time::Duration::from_secs(3600);

#[derive(Clone, Default)]
struct Disk(Arc<Mutex<HashMap<String, Vec<u8>>>>);

impl Disk {
    fn save(&self, name: &str, bytes: impl Into<Vec<u8>>) {
        self.0.lock().unwrap().insert(name.to_owned(), bytes.into());
    }

    /// A model with a buffer beside it, whose clip holds a joint at `x`. Only the buffer depends on that.
    fn save_model(&self, name: &str, x: f32) {
        let mut file = Gltf::new();
        let joint = file.node(None, json!({"name": "hips"}));
        file.keys("take", joint, "translation", &[(0.0, [x, 0.0, 0.0]), (1.0, [x, 1.0, 0.0])]);
        self.save(&format!("{name}.gltf"), file.text(&format!("{name}.bin")));
        self.save(&format!("{name}.bin"), file.bin);
    }

    fn save_graph(&self, fields: &str, of_a: &str) {
        let clips = format!(
            "'a': (file: 'a.gltf', {of_a}), 'b': (file: 'b.gltf'), 'less': (file: 'b.gltf', relative_to: Frame('a', 0))"
        );
        self.save(
            "graph.ron",
            format!("Graph(rig: 'rig.gltf', {fields} clips: {{{clips}}}, root: Loop('a'))").replace('\'', "\""),
        );
    }

    fn loader(&self) -> Loader {
        let disk = self.clone();
        Loader::new().files(move |path| {
            disk.0.lock().unwrap().get(path.to_str().unwrap()).cloned().ok_or(std::io::ErrorKind::NotFound.into())
        })
    }
}

fn x_of(def: &GraphDef, clip: &str) -> f32 {
    let mut character = Character::looping(def.clips().get(clip).unwrap());
    character.step(0.0).unwrap();
    character.joint_matrices()[0].translation().x
}

#[test]
fn a_load_shares_the_clips_whose_files_and_settings_are_as_they_were() {
    let disk = Disk::default();
    [("rig", 1.0), ("a", 2.0), ("b", 7.0)].into_iter().for_each(|(name, x)| disk.save_model(name, x));
    disk.save_graph("", "");
    let loader = disk.loader();
    let mut def = loader.load("graph.ron").unwrap();
    let mut remade = |values: [f32; 3]| {
        let old = std::mem::replace(&mut def, loader.load("graph.ron").unwrap());
        near(["a", "less", "take"].map(|clip| x_of(&def, clip)), values, 1e-5);
        assert_eq!(def.files(), disk.loader().load("graph.ron").unwrap().files());
        let is_new = |(name, clip): &(&str, &Clip)| old.clips().get(name).unwrap() != *clip;
        Vec::from_iter(def.clips().iter().filter(is_new).map(|(name, _)| name.to_owned())).join(" ")
    };
    disk.save_graph("params: {'v': Float(0)},", "");
    assert_eq!(remade([2.0, 5.0, 1.0]), "");
    disk.save_model("a", 3.0);
    assert_eq!(remade([3.0, 4.0, 1.0]), "a less");
    disk.save_model("rig", 9.0);
    assert_eq!(remade([3.0, 4.0, 9.0]), "take");
    disk.save_graph("", "events: [(0.5, 'step')]");
    assert_eq!(remade([3.0, 4.0, 9.0]), "a less");
    disk.save_graph("storage: Compact,", "events: [(0.5, 'step')]");
    assert_eq!(remade([3.0, 4.0, 9.0]), "a b less take");
    disk.0.lock().unwrap().remove("b.bin");
    refused(loader.load("graph.ron"), &["b.bin"]);
}

#[test]
fn stricter_limits_are_not_passed_by_what_was_loaded_before() {
    let (loader, mut limits) = (Loader::new(), Limits::default());
    let _kept = loader.load("graphs/hero.ron").unwrap();
    limits.clip_seconds = 0.1;
    refused(loader.limits(limits).load("graphs/hero.ron"), &["clip_seconds"]);
}

#[test]
fn a_lazy_clip_is_made_when_it_is_asked_for_and_fails_only_then() {
    let (disk, mut file) = (Disk::default(), Gltf::new());
    let joint = file.node(None, json!({"name": "hips"}));
    for (name, seconds) in [("used", 1.0), ("spare", 2.0), ("endless", 1e6)] {
        file.keys(name, joint, "translation", &[(0.0, [seconds, 0.0, 0.0]), (seconds, [0.0; 3])]);
    }
    disk.save("rig.glb", file.glb());
    disk.save("graph.ron", r#"Graph(rig: "rig.glb", root: Slots(name: "all", input: Loop("used")))"#);
    refused(disk.loader().load("graph.ron"), &["`endless`"]);
    let def = disk.loader().lazy_clips().load("graph.ron").unwrap();
    let mut character = Character::new(&def);
    character.play("all", "spare").and_then(|_| character.step(1.0)).unwrap();
    near([character.joint_matrices()[0].translation().x], [1.0], 1e-5);
    refused(character.play("all", "endless"), &["graph.ron", "`endless`", "clip_seconds"]);
    assert_eq!(Vec::from_iter(def.clips().iter().map(|(name, _)| name)), ["spare", "used"]);
}

#[test]
fn a_file_on_the_disk_is_read_again_if_it_is_new_or_its_time_has_changed() {
    let (disk, folder, loader) = (Disk::default(), tempfile::tempdir().unwrap(), Loader::new());
    let now = std::time::SystemTime::now();
    let mut kept = Vec::new();
    // Each save has the length of the one before, and the last has its time too.
    for (x, hours_ago) in [(1.0, 2), (2.0, 1), (3.0, 0), (4.0, 0)] {
        ["rig", "a", "b"].into_iter().for_each(|name| disk.save_model(name, x));
        disk.save_graph("", "");
        for (name, bytes) in &*disk.0.lock().unwrap() {
            let mut file = std::fs::File::create(folder.path().join(name)).unwrap();
            let saved = if hours_ago > 0 { now - HOUR * hours_ago } else { now + HOUR };
            std::io::Write::write_all(&mut file, bytes).and_then(|()| file.set_modified(saved)).unwrap();
        }
        kept.extend([(); 3].map(|()| loader.load(folder.path().join("graph.ron")).unwrap()));
        let [.., first, _, last] = &kept[..] else { unreachable!() };
        assert_eq!((x_of(last, "a"), last.files().len()), (x, 7));
        assert!(first.clips().get("a") == last.clips().get("a"));
    }
}
