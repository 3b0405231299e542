//! The real window on a virtual X display, worked with real clicks. It needs `Xvfb`, `xdotool` and a Vulkan driver.

#![cfg(target_os = "linux")]

use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use serde_json::{Value, json};
use x11rb::connection::Connection;
use x11rb::protocol::Event;
use x11rb::protocol::xproto::{self, ClientMessageEvent, ConnectionExt, EventMask, PropMode, SelectionNotifyEvent};
use x11rb::wrapper::ConnectionExt as _;

const ROOT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../..");
/// Only a hang takes this long.
const PATIENCE: Duration = Duration::from_secs(90);

struct Process(Child);

impl Drop for Process {
    fn drop(&mut self) {
        drop((self.0.kill(), self.0.wait()));
    }
}

/// A display of its own, and a folder with the mannequin and the hero.
struct Desk {
    viewer: Option<Process>,
    _server: Process,
    display: String,
    folder: tempfile::TempDir,
}

impl Desk {
    fn new() -> Option<Self> {
        let has = |program| Command::new(program).arg("-help").output().is_ok();
        let has_driver = fs::read_dir("/usr/share/vulkan/icd.d").is_ok_and(|mut drivers| drivers.next().is_some());
        if !(has("Xvfb") && has("xdotool") && has_driver) {
            assert!(std::env::var_os("CI").is_none(), "Xvfb, xdotool or a Vulkan driver is missing");
            // The test runner hides what `eprintln!` prints for a test that passes.
            writeln!(std::io::stderr(), "skipped: Xvfb, xdotool or a Vulkan driver is missing").ok();
            return None;
        }
        let mut server = Command::new("Xvfb");
        server.args("-displayfd 1 -screen 0 1440x860x24 -nolisten tcp -noreset".split(' '));
        let mut server = Process(server.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap());
        let number =
            BufReader::new(server.0.stdout.take().unwrap()).lines().next().expect("Xvfb did not start").unwrap();
        let folder = tempfile::tempdir().unwrap();
        fs::copy(format!("{ROOT}/assets/mannequin.glb"), folder.path().join("mannequin.glb")).unwrap();
        let hero = fs::read_to_string(format!("{ROOT}/graphs/hero.ron")).unwrap();
        fs::write(folder.path().join("hero.ron"), hero.replace("../assets/", "")).unwrap();
        Some(Self { viewer: None, _server: server, display: format!(":{number}"), folder })
    }

    fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    fn command(&self, program: &str, args: &str) -> Command {
        let mut command = Command::new(program);
        command.current_dir(&self.folder).env("DISPLAY", &self.display).env_remove("WAYLAND_DISPLAY");
        command.env("WINIT_X11_SCALE_FACTOR", "1").args(args.split_whitespace());
        command
    }

    fn viewer(&self, args: &str) -> Command {
        self.command(env!("CARGO_BIN_EXE_playgraph-viewer"), args)
    }

    fn open(&mut self, file: &str) {
        self.viewer = Some(Process(self.viewer(&format!("{file} --status status.json")).spawn().unwrap()));
        self.until("the window", |_| true);
        // There is no window manager to give it the keyboard.
        self.xdotool("search --sync --onlyvisible --name playgraph windowfocus --sync");
    }

    fn until(&self, what: &str, holds: impl Fn(&Value) -> bool) -> Value {
        let start = Instant::now();
        loop {
            let status = fs::read(self.path("status.json")).map(|bytes| serde_json::from_slice(&bytes).unwrap());
            match status {
                Ok(status) if holds(&status) => return status,
                status => assert!(start.elapsed() < PATIENCE, "gave up waiting for {what}: {status:?}"),
            }
            std::thread::sleep(Duration::from_millis(10));
        }
    }

    fn until_scene(&self, pointer: &str, value: Value) -> Value {
        let what = format!("{pointer} to be {value}");
        self.until(&what, |status| status["scene"].pointer(pointer) == Some(&value))["scene"].take()
    }

    /// Returns the scene once the window has had the frames to take it in.
    fn xdotool(&self, args: &str) -> Value {
        assert!(self.command("xdotool", args).status().unwrap().success(), "xdotool {args}");
        let frame = self.until("a frame", |_| true)["frame"].as_u64().unwrap();
        self.until("more frames", |status| status["frame"].as_u64().unwrap() >= frame + 3)["scene"].take()
    }

    /// The point that is this share of the way across a control.
    fn place(&self, control: &str, across: f64) -> String {
        let status = self.until(control, |status| status["controls"][control].is_array());
        let [left, top, right, bottom] = [0, 1, 2, 3].map(|side| status["controls"][control][side].as_f64().unwrap());
        format!("{} {}", (left + across * (right - left)).round(), ((top + bottom) / 2.0).round())
    }

    fn click_at(&self, control: &str, across: f64) -> Value {
        self.xdotool(&format!("mousemove {} click 1", self.place(control, across)))
    }

    fn click(&self, control: &str) -> Value {
        self.click_at(control, 0.5)
    }

    fn drag(&self, from: &str, to: &str) -> Value {
        self.xdotool(&format!("mousemove {from} mousedown 1"));
        self.xdotool(&format!("mousemove {to}"));
        self.xdotool("mouseup 1")
    }

    /// Drops a file on the window as a file manager does, by the XDND protocol.
    fn drop_file(&self, file: &str) -> Result<(), Box<dyn std::error::Error>> {
        let (x, screen) = x11rb::connect(Some(&self.display))?;
        let (root, source, target) =
            (x.setup().roots[screen].root, x.generate_id()?, x.get_input_focus()?.reply()?.focus);
        x.create_window(0, source, root, 0, 0, 1, 1, 0, xproto::WindowClass::INPUT_ONLY, 0, &Default::default())?;
        let atom = |name: &str| x.intern_atom(false, name.as_bytes()).unwrap().reply().unwrap().atom;
        let send = |name, data: [u32; 5]| {
            x.send_event(false, target, EventMask::NO_EVENT, ClientMessageEvent::new(32, target, atom(name), data))?
                .check()
        };
        x.set_selection_owner(source, atom("XdndSelection"), x11rb::CURRENT_TIME)?;
        send("XdndEnter", [source, 5 << 24, atom("text/uri-list"), 0, 0])?;
        send("XdndPosition", [source, 0, 400 << 16 | 400, 0, atom("XdndActionCopy")])?;
        let start = Instant::now();
        let asked = loop {
            match x.poll_for_event()? {
                Some(Event::SelectionRequest(asked)) => break asked,
                _ => assert!(start.elapsed() < PATIENCE, "the window did not ask for the file"),
            }
            std::thread::sleep(Duration::from_millis(10));
        };
        let xproto::SelectionRequestEvent { time, requestor, selection, target, property, .. } = asked;
        let uri = format!("file://{}\r\n", self.path(file).display());
        x.change_property8(PropMode::REPLACE, requestor, property, target, uri.as_bytes())?;
        let response_type = xproto::SELECTION_NOTIFY_EVENT;
        let given = SelectionNotifyEvent { response_type, sequence: 0, time, requestor, selection, target, property };
        x.send_event(false, requestor, EventMask::NO_EVENT, given)?;
        send("XdndDrop", [source, 0, 0, 0, 0])?;
        // The source has to outlive the drop, since the window answers it.
        self.until("the dropped file", |status| status["file"].as_str().is_some_and(|open| open.ends_with(file)));
        Ok(())
    }

    fn edit(&self, file: &str, old: &str, new: &str) {
        let text = fs::read_to_string(self.path(file)).unwrap();
        assert!(text.contains(old), "{text}");
        fs::write(self.path(file), text.replace(old, new)).unwrap();
    }
}

fn number(value: &Value) -> f64 {
    value.as_f64().unwrap_or_default()
}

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
    assert_eq!(desk.until_scene("/reloads", json!(1))["states"]["body"], "death");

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

/// How many pixels in the middle of the window are far brighter than the floor.
fn bright_pixels(path: &Path) -> usize {
    let mut reader = png::Decoder::new(std::io::Cursor::new(fs::read(path).unwrap())).read_info().unwrap();
    let mut bytes = vec![0; reader.output_buffer_size().unwrap()];
    assert_eq!(reader.next_frame(&mut bytes).unwrap().width, 1440);
    let rows = bytes.as_chunks::<3>().0.chunks(1440).skip(250).take(350);
    rows.flat_map(|row| &row[450..850]).filter(|pixel| pixel.iter().any(|channel| *channel > 130)).count()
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
fn with_no_display_it_says_what_to_use() {
    let mut viewer = Command::new(env!("CARGO_BIN_EXE_playgraph-viewer"));
    let output =
        viewer.env_remove("DISPLAY").env_remove("WAYLAND_DISPLAY").env_remove("WAYLAND_SOCKET").output().unwrap();
    assert_eq!(output.status.code(), Some(1));
    assert!(String::from_utf8_lossy(&output.stderr).contains("playgraph render"));
}
