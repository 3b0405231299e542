//! The real window on a virtual X display, worked with real clicks. It needs `Xvfb`, `xdotool` and a Vulkan driver.

#![allow(dead_code, reason = "each program of tests uses a part")]

use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use serde_json::Value;
use x11rb::connection::Connection;
use x11rb::protocol::Event;
use x11rb::protocol::xproto::{self, ClientMessageEvent, ConnectionExt, EventMask, PropMode, SelectionNotifyEvent};
use x11rb::wrapper::ConnectionExt as _;

pub const ROOT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../..");
/// Only a hang takes this long.
const PATIENCE: Duration = Duration::from_secs(90);

/// Pixels in one of the window's points. A software driver spends nearly all of a frame on filling them.
const SCALE: f64 = 0.5;

struct Process(Child);

impl Drop for Process {
    fn drop(&mut self) {
        drop((self.0.kill(), self.0.wait()));
    }
}

/// A display of its own, and a folder with the mannequin and the hero.
pub struct Desk {
    viewer: Option<Process>,
    _server: Process,
    display: String,
    folder: tempfile::TempDir,
}

impl Desk {
    pub fn new() -> Option<Self> {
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

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn command(&self, program: &str, args: &str) -> Command {
        let mut command = Command::new(program);
        command.current_dir(&self.folder).env("DISPLAY", &self.display).env_remove("WAYLAND_DISPLAY");
        command
            .env("XDG_RUNTIME_DIR", self.folder.path())
            .env("WINIT_X11_SCALE_FACTOR", "1")
            .args(args.split_whitespace());
        command
    }

    pub fn viewer(&self, args: &str) -> Command {
        self.command(env!("CARGO_BIN_EXE_playgraph-viewer"), args)
    }

    pub fn open(&mut self, file: &str) {
        let mut viewer = self.viewer(&format!("{file} --status status.json"));
        self.viewer = Some(Process(viewer.env("WINIT_X11_SCALE_FACTOR", SCALE.to_string()).spawn().unwrap()));
        self.until("the window", |_| true);
        // There is no window manager to give it the keyboard.
        self.xdotool("search --sync --onlyvisible --name playgraph windowfocus --sync");
    }

    pub fn until(&self, what: &str, holds: impl Fn(&Value) -> bool) -> Value {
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

    pub fn until_scene(&self, pointer: &str, value: Value) -> Value {
        let what = format!("{pointer} to be {value}");
        self.until(&what, |status| status["scene"].pointer(pointer) == Some(&value))["scene"].take()
    }

    /// Returns the scene once the window has had the frames to take it in.
    pub fn xdotool(&self, args: &str) -> Value {
        assert!(self.command("xdotool", args).status().unwrap().success(), "xdotool {args}");
        self.settle()["scene"].take()
    }

    /// Returns the status once the window has drawn a few frames, and has nothing left to load.
    pub fn settle(&self) -> Value {
        let frame = self.until("a frame", |_| true)["frame"].as_u64().unwrap();
        self.until("more frames", |status| status["frame"].as_u64().unwrap() >= frame + 3 && status["busy"] == false)
    }

    /// The point that is this share of the way across a control.
    pub fn place(&self, control: &str, across: f64) -> String {
        let is_there = |status: &Value| status["controls"][control].is_array();
        // A dialog that has only just come takes a frame or two to find its place.
        if !is_there(&self.until("a frame", |_| true)) {
            self.until(control, is_there);
            self.settle();
        }
        let status = self.until(control, is_there);
        let [left, top, right, bottom] =
            [0, 1, 2, 3].map(|side| SCALE * status["controls"][control][side].as_f64().unwrap());
        format!("{} {}", (left + across * (right - left)).round(), ((top + bottom) / 2.0).round())
    }

    pub fn click_at(&self, control: &str, across: f64) -> Value {
        self.xdotool(&format!("mousemove {} click 1", self.place(control, across)))
    }

    pub fn click(&self, control: &str) -> Value {
        self.click_at(control, 0.5)
    }

    pub fn drag(&self, from: &str, to: &str) -> Value {
        self.xdotool(&format!("mousemove {from} mousedown 1"));
        self.xdotool(&format!("mousemove {to}"));
        self.xdotool("mouseup 1")
    }

    /// Drops a file or a folder on the window as a file manager does, by the XDND protocol.
    pub fn drop_file(&self, file: &str) -> Result<(), Box<dyn std::error::Error>> {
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
        x.flush()?;
        while !matches!(x.poll_for_event()?, Some(Event::ClientMessage(answer)) if answer.type_ == atom("XdndFinished"))
        {
            assert!(start.elapsed() < PATIENCE, "the window did not take the file");
            std::thread::sleep(Duration::from_millis(10));
        }
        self.settle();
        Ok(())
    }

    /// As the button of a title bar does.
    pub fn ask_to_close(&self) -> Result<(), Box<dyn std::error::Error>> {
        let (x, _) = x11rb::connect(Some(&self.display))?;
        let window = x.get_input_focus()?.reply()?.focus;
        let atom = |name: &str| x.intern_atom(false, name.as_bytes()).unwrap().reply().unwrap().atom;
        let request = ClientMessageEvent::new(32, window, atom("WM_PROTOCOLS"), [atom("WM_DELETE_WINDOW"), 0, 0, 0, 0]);
        Ok(x.send_event(false, window, EventMask::NO_EVENT, request)?.check()?)
    }

    /// Clicks a control that ends the viewer, and checks that it ends well.
    pub fn leave_by(&mut self, control: &str) {
        let click = format!("mousemove {} click 1", self.place(control, 0.5));
        assert!(self.command("xdotool", &click).status().unwrap().success());
        let (mut viewer, start) = (self.viewer.take().unwrap(), Instant::now());
        while viewer.0.try_wait().unwrap().is_none() {
            assert!(start.elapsed() < PATIENCE, "the viewer did not end");
            std::thread::sleep(Duration::from_millis(10));
        }
        assert!(viewer.0.wait().unwrap().success());
    }

    pub fn read(&self, file: &str) -> String {
        fs::read_to_string(self.path(file)).unwrap()
    }

    /// The graph file's text, with its unsaved edits.
    pub fn text(&self) -> String {
        self.settle()["text"].as_str().unwrap().to_owned()
    }

    pub fn clicks(&self, controls: &[&str]) {
        controls.iter().for_each(|control| drop(self.click(control)));
    }

    /// Types over what a field has, and stays in it.
    pub fn type_in(&self, field: &str, text: &str) {
        self.click(field);
        assert!(self.command("xdotool", "type").arg(text).status().unwrap().success());
        self.settle();
    }

    /// By so many points to the right, and down.
    pub fn drag_by(&self, control: &str, points: [i32; 2]) -> Value {
        let [right, down] = points.map(|points| (SCALE * f64::from(points)) as i32);
        let from = self.place(control, 0.5);
        let [x, y] = [0, 1].map(|axis| from.split(' ').nth(axis).unwrap().parse::<i32>().unwrap());
        self.drag(&from, &format!("{} {}", x + right, y + down))
    }

    /// Ends the viewer as a crash does.
    pub fn kill(&mut self) {
        self.viewer = None;
        fs::remove_file(self.path("status.json")).unwrap();
    }

    pub fn edit(&self, file: &str, old: &str, new: &str) {
        let text = fs::read_to_string(self.path(file)).unwrap();
        assert!(text.contains(old), "{text}");
        fs::write(self.path(file), text.replace(old, new)).unwrap();
    }
}

pub fn number(value: &Value) -> f64 {
    value.as_f64().unwrap_or_default()
}
