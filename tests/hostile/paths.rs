//! Where a file's paths may lead. Everything here, inside and outside, is in one temporary folder.

use std::fs;
use std::path::PathBuf;

use playgraph::*;
use tempfile::TempDir;

use crate::common::refused;
use crate::samples;

/// `mod/` and `mod_2/`, each with a model, its buffer, a graph and an avatar file.
struct Folders(TempDir);

impl Folders {
    fn new() -> Self {
        let folders = Self(tempfile::tempdir().unwrap());
        for folder in ["mod", "mod/sub", "mod_2"].map(|name| folders.at(name)) {
            fs::create_dir(&folder).unwrap();
            fs::write(folder.join("keys.bin"), samples::gltf().bin).unwrap();
            fs::write(folder.join("body.glb"), &*samples::GLB).unwrap();
            fs::write(folder.join("graph.ron"), samples::GRAPH).unwrap();
            fs::write(folder.join("avatar.ron"), samples::AVATAR).unwrap();
        }
        folders
    }

    fn at(&self, path: &str) -> PathBuf {
        self.0.path().join(path)
    }

    fn written(&self, path: &str) -> String {
        self.at(path).to_str().unwrap().replace('\\', "/")
    }

    fn model(&self, loader: &Loader, uri: &str) -> Result<Model> {
        fs::write(self.at("mod/model.gltf"), samples::gltf().text(uri)).unwrap();
        loader.load_model(self.at("mod/model.gltf"))
    }

    /// Loads a graph in `mod/` once for each place that takes a path, naming a file of `folder` there.
    fn graphs(&self, loader: &Loader, folder: &str) -> [Result<GraphDef>; 5] {
        [
            "rig: '@/body.glb'",
            "include: ['@/graph.ron']",
            "rig: 'body.glb', avatar: '@/avatar.ron'",
            "rig: 'body.glb', clips: {'walk': (file: '@/body.glb')}",
            "rig: 'body.glb', clips: {'walk': (avatar: '@/avatar.ron')}",
        ]
        .map(|fields| {
            let text = format!("Graph({}, root: Rest)", fields.replace('\'', "\"").replace('@', folder));
            loader.load_str(&text, self.at("mod/own.ron"))
        })
    }
}

#[test]
fn a_models_uris_stay_in_its_folder() {
    let (folders, loader) = (Folders::new(), Loader::new());
    for uri in ["keys.bin", "./keys.bin", "sub/keys.bin", "sub\\keys.bin", "sub/../keys.bin", "sub%2Fkeys.bin"] {
        folders.model(&loader, uri).unwrap();
    }
    let whole = folders.written("mod_2/keys.bin");
    let ways_out =
        ["../mod_2/keys.bin", "..\\mod_2\\keys.bin", "%2e%2E%2fmod_2%5Ckeys.bin", "sub/../../mod_2/keys.bin", &whole];
    for uri in ways_out {
        refused(folders.model(&loader, uri), &["model.gltf", "outside its folder", "`Loader::buffers_anywhere`"]);
        folders.model(&loader.clone().buffers_anywhere(), uri).unwrap();
        refused(folders.model(&loader.clone().buffers_anywhere().confine_to(folders.at("mod")), uri), &["confined"]);
    }
}

#[test]
fn a_uri_with_a_scheme_a_drive_or_a_share_is_never_asked_for() {
    for uri in [
        "file:///keys.bin",
        "file:keys.bin",
        "scheme://name/keys.bin",
        "C:/keys.bin",
        "c:keys.bin",
        "C%3A%5Ckeys.bin",
        "\\\\name\\share\\keys.bin",
        "//name/keys.bin",
    ] {
        let loader = Loader::new().files(move |path| {
            // `C%3A%5Ckeys.bin` as it stands is the name of a file beside the model.
            assert!(path.parent() == Some("art".as_ref()) && !path.to_str().unwrap().contains(':'), "{path:?}");
            Ok(samples::gltf().text(uri)).and_then(|text| {
                if path.ends_with("model.gltf") { Ok(text) } else { Err(std::io::ErrorKind::NotFound.into()) }
            })
        });
        refused(loader.load_model("art/model.gltf"), &["outside its folder"]);
    }
}

#[test]
fn a_confined_graph_names_nothing_outside_the_folder() {
    let folders = Folders::new();
    let confined = Loader::new().confine_to(folders.at("mod"));
    for inside in [".", "sub", "sub/..", "../mod/sub", &folders.written("mod")] {
        folders.graphs(&confined, inside).into_iter().for_each(|result| drop(result.unwrap()));
    }
    for outside in ["../mod_2", "..\\\\mod_2", "sub/../../mod_2", &folders.written("mod_2")] {
        folders.graphs(&Loader::new(), outside).into_iter().for_each(|result| drop(result.unwrap()));
        folders.graphs(&confined, outside).into_iter().for_each(|result| refused(result, &["own.ron:1:", "confined"]));
    }
    // The answer does not tell whether such a file exists.
    folders.graphs(&confined, "../missing").into_iter().for_each(|result| refused(result, &["confined"]));
    refused(confined.load(folders.at("mod_2/graph.ron")), &["confined"]);
}

#[test]
fn an_archive_is_confined_by_the_text_of_its_paths() {
    let load = |root: &str, rig: &str| {
        let text = format!("Graph(rig: {rig:?}, root: Rest)");
        samples::loader(&[]).confine_to(root).load_str(&text, "mods/a/graph.ron")
    };
    assert_eq!(load("mods", "../b/body.glb").unwrap().files(), [PathBuf::from("mods/b/body.glb")]);
    load(".", "../../body.glb").unwrap();
    for (root, rig) in
        [("mods/a", "../b/body.glb"), ("mods/a", "../a2/body.glb"), (".", "../../../body.glb"), ("", "/body.glb")]
    {
        refused(load(root, rig), &["confined"]);
    }
}

#[cfg(unix)]
#[test]
fn links_are_followed_only_while_they_stay_inside() {
    let folders = Folders::new();
    for (link, to) in
        [("mod/out", "../mod_2"), ("mod/out.bin", "../mod_2/keys.bin"), ("mod/in", "sub"), ("alias", "mod")]
    {
        std::os::unix::fs::symlink(to, folders.at(link)).unwrap();
    }
    folders.model(&Loader::new(), "in/keys.bin").unwrap();
    Model::load(folders.at("alias/model.gltf")).unwrap();
    for uri in ["out.bin", "out/keys.bin"] {
        refused(folders.model(&Loader::new(), uri), &["link", "outside the model's folder"]);
        folders.model(&Loader::new().buffers_anywhere(), uri).unwrap();
    }
    let confined = Loader::new().confine_to(folders.at("mod"));
    folders.graphs(&confined, "in").into_iter().for_each(|result| drop(result.unwrap()));
    folders.graphs(&confined, "out").into_iter().for_each(|result| refused(result, &["link", "confined"]));
    Loader::new().confine_to(folders.at("alias")).load(folders.at("alias/graph.ron")).unwrap();
}

#[cfg(unix)]
#[test]
fn a_file_cannot_name_a_pipe_or_a_folder() {
    let folders = Folders::new();
    fs::create_dir(folders.at("mod/pipes")).unwrap();
    let pipes = ["keys.bin", "body.glb", "graph.ron", "avatar.ron"].map(|name| folders.at("mod/pipes").join(name));
    assert!(std::process::Command::new("mkfifo").args(&pipes).status().unwrap().success());
    for loader in [Loader::new(), Loader::new().buffers_anywhere(), Loader::new().confine_to(folders.at("mod"))] {
        refused(folders.model(&loader, "pipes/keys.bin"), &["not a plain file"]);
        refused(folders.model(&loader, "sub"), &["not a plain file"]);
        folders.graphs(&loader, "pipes").into_iter().for_each(|result| refused(result, &["not a plain file"]));
    }
    refused(Loader::new().confine_to(folders.at("mod")).load_model(&pipes[1]), &["not a plain file"]);
    // The host itself may.
    std::thread::scope(|scope| {
        scope.spawn(|| fs::write(&pipes[1], &*samples::GLB).unwrap());
        Model::load(&pipes[1]).unwrap();
    });
}
