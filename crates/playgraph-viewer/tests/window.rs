//! Playing and watching, in the real window.

#![cfg(target_os = "linux")]

mod desk;

use std::fs;
use std::path::Path;
use std::process::Command;
use std::sync::mpsc::RecvTimeoutError;
use std::time::Duration;

use desk::{Desk, ROOT, number};
use serde_json::json;

#[test]
fn every_kind_of_control_reaches_the_character() {
    let Some(mut desk) = Desk::new() else { return };
    desk.open("");
    desk.drop_file("hero.ron").unwrap();
    desk.until_scene("/states/body", json!("move"));

    desk.drag(&desk.place("param speed", 0.3), &desk.place("param speed", 0.99));
    desk.until("the run", |status| number(&status["scene"]["clips"]["run"]) > 0.9);
    let dragged = desk.drag(&desk.place("blend 0 run", 0.5), &desk.place("blend 0 strafe_left", 0.5));
    assert_eq!(["strafe", "speed"].map(|axis| number(&dragged["numbers"][axis]) as f32), [1.2, 0.0]);
    desk.click("param dead");
    desk.until_scene("/states/body", json!("dead"));
    desk.click("param dead");
    desk.until_scene("/states/body", json!("move"));

    let paused = desk.click("pause");
    let step = paused["step"].as_u64().unwrap();
    desk.click("param roll");
    let stepped = desk.click("step");
    assert_eq!(json!([paused["paused"], stepped["step"], stepped["states"]["body"]]), json!([true, step + 1, "roll"]));
    let back = desk.xdotool("key comma");
    assert_eq!(json!([back["step"], back["states"]["body"]]), json!([step, "move"]));
    desk.xdotool("key space");
    desk.until("the roll's root motion", |status| number(&status["scene"]["position"][2]) > 2.4);
    desk.click("pause");
    let (before, rewound) = (desk.click("step"), desk.click_at("timeline", 0.01));
    assert!(number(&rewound["step"]) < number(&before["step"]) - 20.0, "{before} {rewound}");

    assert_eq!(desk.click("restart")["position"], json!([0.0, 0.0, 0.0]));
    desk.click("state body kick");
    desk.click("play wave");
    let stepped = desk.click("step");
    assert!(stepped["states"]["body"] == "kick" && number(&stepped["clips"]["wave"]) > 0.0, "{stepped}");

    let orbited = desk.drag(&desk.place("viewport", 0.3), &desk.place("viewport", 0.6));
    assert!(number(&orbited["camera"]["yaw"]) < number(&stepped["camera"]["yaw"]) - 0.5);
    let crowd = number(&desk.drag(&desk.place("crowd", 0.05), &desk.place("crowd", 0.5))["crowd"]);
    assert!((50.0..200.0).contains(&crowd), "half-way from 1 to 10,000 is 100, not {crowd}");
    desk.click("pause");
    desk.until("the profiler's figures", |status| number(&status["scene"]["crowd_ms"]) > 0.0);
}

#[test]
fn a_model_becomes_a_graph_that_follows_its_saves() {
    let Some(mut desk) = Desk::new() else { return };
    desk.open("");
    desk.click("open");
    desk.click("file mannequin.glb");
    desk.until_scene("/states/body", json!("move"));
    desk.click("param dead");
    desk.until_scene("/states/body", json!("death"));

    fs::write(desk.path("mannequin.ron"), "mine").unwrap();
    desk.click("save");
    desk.click("confirm");
    desk.place("refusal", 0.0);
    assert_eq!(fs::read_to_string(desk.path("mannequin.ron")).unwrap(), "mine");
    desk.xdotool("key ctrl+a type knight");
    desk.xdotool("key Return");
    let saved = desk.settle();
    assert!(
        saved["file"].as_str().unwrap().ends_with("knight.ron") && saved["scene"]["states"]["body"] == "death",
        "{saved}"
    );

    desk.edit("knight.ron", r#"Once("death")"#, r#"Once("wvae")"#);
    let broken = desk.until("the error", |status| status["errors"][0].is_object());
    assert!(broken["errors"][0]["place"].as_str().unwrap().contains("knight.ron:"), "{broken}");
    desk.until("the old graph to run on", |status| number(&status["scene"]["step"]) > number(&broken["scene"]["step"]));
    desk.edit("knight.ron", "wvae", "wave");
    let mended = desk.until("the new clip", |status| number(&status["scene"]["clips"]["wave"]) > 0.99);
    assert_eq!(json!([mended["errors"], mended["scene"]["states"]["body"]]), json!([[], "death"]));

    fs::copy(format!("{ROOT}/assets/mannequin.glb"), desk.path("new.glb")).unwrap();
    fs::rename(desk.path("new.glb"), desk.path("mannequin.glb")).unwrap();
    desk.until("the model's reload", |status| {
        number(&status["scene"]["reloads"]) > number(&mended["scene"]["reloads"])
    });
}

/// Rows of 400, from the middle of the window.
fn middle_pixels(path: &Path) -> Vec<[u8; 3]> {
    let mut reader = png::Decoder::new(std::io::Cursor::new(fs::read(path).unwrap())).read_info().unwrap();
    let mut bytes = vec![0; reader.output_buffer_size().unwrap()];
    assert_eq!(reader.next_frame(&mut bytes).unwrap().width, 1440);
    bytes.as_chunks::<3>().0.chunks(1440).skip(250).take(350).flat_map(|row| &row[450..850]).copied().collect()
}

/// How many of those are far brighter than the floor.
fn bright_pixels(path: &Path) -> usize {
    middle_pixels(path).iter().filter(|pixel| pixel.iter().any(|channel| *channel > 130)).count()
}

#[test]
fn a_screenshot_shows_the_character_and_a_bad_file_fails() {
    let Some(desk) = Desk::new() else { return };
    assert!(desk.viewer("hero.ron --screenshot hero.png").status().unwrap().success());
    let missing = desk.viewer("nobody.glb --screenshot nobody.png").output().unwrap();
    assert_eq!(missing.status.code(), Some(1));
    assert!(String::from_utf8_lossy(&missing.stderr).contains("nobody.glb"));
    let [hero, nobody] = ["hero.png", "nobody.png"].map(|name| bright_pixels(&desk.path(name)));
    assert!(hero > 8000 && nobody < 4000, "{hero} {nobody}");
}

#[test]
fn a_texture_shows_the_right_way_up_with_its_holes() {
    let Some(desk) = Desk::new() else { return };
    fs::write(desk.path("card.gltf"), include_str!("../../playgraph-tooling/tests/card.gltf")).unwrap();
    assert!(desk.viewer("card.gltf --screenshot card.png").status().unwrap().success());
    let pixels = middle_pixels(&desk.path("card.png"));
    let mean_place = |channel: usize| {
        let is_pure = |pixel: &[u8; 3]| pixel[channel] > 100 && pixel.iter().filter(|own| **own < 40).count() == 2;
        let found = Vec::from_iter((0..pixels.len()).filter(|&at| is_pure(&pixels[at])));
        assert!(found.len() > 2000, "{} of channel {channel}", found.len());
        [found.iter().map(|at| at % 400).sum::<usize>(), found.iter().map(|at| at / 400).sum()]
            .map(|sum| sum / found.len())
    };
    let [red, green, blue] = [0, 1, 2].map(mean_place);
    assert!(red[0] + 50 < green[0] && red[1] + 50 < blue[1], "{red:?} {green:?} {blue:?}");
    // A quarter is over 10,000 pixels. Filtering mixes some of the white one into the edges of the others.
    assert!(
        pixels.iter().filter(|pixel| pixel.iter().all(|channel| *channel > 150)).count() < 1500,
        "the white quarter is clear"
    );
}

#[test]
fn a_bundle_plays_and_is_not_edited() {
    let Some(mut desk) = Desk::new() else { return };
    desk.open(&format!("{ROOT}/tests/samples/bundle-v1.playgraph"));
    desk.until("the character", |status| number(&status["scene"]["step"]) > 0.0);
    for tab in ["tab Body", "tab Clips", "tab Graph"] {
        desk.xdotool(&format!("mousemove {}", desk.place(tab, 0.5)));
        desk.place(&format!("{tab}: A bundle cannot be edited. Open the .ron graph that it was made from."), 0.5);
    }
    desk.click("tab Graph");
    let status = desk.settle();
    assert_eq!(json!([status["tab"], status["text"], status["errors"]]), json!(["Play", null, []]));
}

#[test]
fn a_graph_that_includes_a_bundle_says_what_cannot_be_edited() {
    let Some(mut desk) = Desk::new() else { return };
    fs::copy(format!("{ROOT}/tests/samples/bundle-v1.playgraph"), desk.path("base.playgraph")).unwrap();
    fs::write(desk.path("top.ron"), r#"Graph(include: ["base.playgraph"], params: {"mine": Float(0)})"#).unwrap();
    desk.open("top.ron");
    desk.until("the character", |status| number(&status["scene"]["step"]) > 0.0);
    for (tab, notice) in [("tab Graph", "bundled nodes"), ("tab Clips", "bundled clip")] {
        desk.click(tab);
        desk.until(notice, |status| status["controls"][notice].is_array());
    }
}

#[test]
fn the_keys_drive_and_the_picture_has_handles() {
    let Some(mut desk) = Desk::new() else { return };
    let reach = r#"TwoBoneIk(root: "upper_arm.L", mid: "forearm.L", tip: "hand.L", target: "cup", pole: (0.6, 1, -0.4), input: Use("body"))"#;
    fs::write(
        desk.path("reach.ron"),
        format!(r#"Graph(include: ["hero.ron"], params: {{"cup": Vec3(0.3, 1.2, 0.3)}}, root: {reach})"#),
    )
    .unwrap();
    desk.open("reach.ron");
    assert!(number(&desk.drag_by("target cup", [0, -60])["points"]["cup"][1]) > 1.35);
    desk.drag_by("target pole", [0, -60]);
    assert!(!desk.text().contains("(0.6, 1, -0.4)") && desk.text().contains("pole: (0.5"));
    assert!(number(&desk.drag_by("morph body.smile", [80, 0])["floats"][0]) > 0.9);

    let speeds = ["keydown w", "keydown shift", "keyup w keyup shift"]
        .map(|keys| number(&desk.xdotool(keys)["numbers"]["speed"]));
    assert_eq!(speeds, [1.5, 3.5, 0.0]);
    desk.xdotool("key 2");
    desk.until("a roll", |status| number(&status["scene"]["position"][2]) > 2.4);
}

#[test]
fn a_games_character_is_picked_watched_and_rewound() {
    let Some(mut desk) = Desk::new() else { return };
    let (mut server, def) =
        (playgraph_attach::Server::listen(0).unwrap(), playgraph::GraphDef::load(desk.path("hero.ron")).unwrap());
    let (port, (orders, kills)) = (server.port(), std::sync::mpsc::channel::<()>());
    std::thread::spawn(move || {
        let mut heroes = [0; 2].map(|_| playgraph::Character::new(&def));
        // It ends with the test.
        while let order @ (Ok(()) | Err(RecvTimeoutError::Timeout)) = kills.recv_timeout(Duration::from_millis(16)) {
            order.into_iter().for_each(|()| heroes[1].set("dead", true).unwrap());
            heroes.iter_mut().for_each(|hero| hero.step(1.0 / 60.0).unwrap());
            server.serve(1.0 / 60.0, ["ann", "bob"].into_iter().zip(&heroes));
        }
    });
    desk.open(&format!("--attach={port}"));
    desk.click("character bob");
    desk.until("some of bob's past", |status| {
        status["game"]["picked"] == "bob" && number(&status["game"]["step"]) > 30.0
    });
    orders.send(()).unwrap();
    desk.until("his death", |status| status["game"]["states"]["body"] == "dead");
    desk.click_at("timeline", 0.01);
    assert_eq!(desk.settle()["game"]["states"]["body"], "move");
    desk.click("restart");
    assert_eq!(desk.settle()["game"]["states"]["body"], "dead");
}

#[test]
fn with_no_display_it_says_what_to_use() {
    let mut viewer = Command::new(env!("CARGO_BIN_EXE_playgraph-viewer"));
    let output =
        viewer.env_remove("DISPLAY").env_remove("WAYLAND_DISPLAY").env_remove("WAYLAND_SOCKET").output().unwrap();
    assert_eq!(output.status.code(), Some(1));
    assert!(String::from_utf8_lossy(&output.stderr).contains("playgraph render"));
}
