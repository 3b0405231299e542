//! Server authority over UDP: a server that never poses, and two clients that show what it sends.
//!
//! All three run in this process, over loopback, and lose and delay their own packets. The second client joins late,
//! and shoots at the first one's hero, which is rolling. The server checks the shot against the pose that the client saw.

use std::collections::{BTreeMap, VecDeque};
use std::net::{SocketAddr, UdpSocket};

use playgraph::glam::Vec3;
use playgraph::{Character, GraphDef, Output, Snapshot, StateForm, apply_delta, write_delta};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

type Result<T = ()> = std::result::Result<T, Box<dyn std::error::Error>>;

const DT: f64 = 1.0 / 60.0;
/// 20 updates a second, 50 ms each way, and one packet in ten lost.
const TICKS_AN_UPDATE: u32 = 3;
const DELAY_TICKS: u32 = 3;
const LOSS: f32 = 0.1;
/// How far back both sides keep states, as bases for deltas and for checking shots.
const HISTORY_TICKS: u32 = 60;
const HEAD_RADIUS: f32 = 0.12;

/// What a client sends on every tick. It says all that it has done so far, so a lost one does not matter.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
struct Controls {
    /// The last update that it has.
    received: Option<u32>,
    speed: f32,
    rolls: u32,
    /// The tick that it was showing, and the point that it shot at in the other hero's own space.
    shot: Option<(u32, [f32; 3])>,
}

/// What the server sends. Each hero is a delta against its state at `base` or, with no base, whole.
#[derive(Serialize, Deserialize)]
struct Update {
    tick: u32,
    base: Option<u32>,
    heroes: [Vec<u8>; 2],
}

/// A socket on a bad line. A game would pack its messages more tightly than JSON does.
struct Line {
    socket: UdpSocket,
    delayed: VecDeque<(u32, SocketAddr, Vec<u8>)>,
    dice: fastrand::Rng,
}

impl Line {
    fn new(seed: u64) -> Result<Self> {
        let socket = UdpSocket::bind("127.0.0.1:0")?;
        socket.set_nonblocking(true)?;
        Ok(Self { socket, delayed: VecDeque::new(), dice: fastrand::Rng::with_seed(seed) })
    }

    fn send(&mut self, now: u32, to: SocketAddr, message: &impl Serialize) -> Result {
        if self.dice.f32() >= LOSS {
            self.delayed.push_back((now + DELAY_TICKS, to, serde_json::to_vec(message)?));
        }
        Ok(())
    }

    fn flush(&mut self, now: u32) -> Result {
        for (_, to, bytes) in self.delayed.drain(..self.delayed.partition_point(|packet| packet.0 <= now)) {
            self.socket.send_to(&bytes, to)?;
        }
        Ok(())
    }

    fn receive<T: DeserializeOwned>(&self) -> Option<(T, SocketAddr)> {
        let mut buffer = [0; 8192];
        let (length, from) = self.socket.recv_from(&mut buffer).ok()?;
        Some((serde_json::from_slice(&buffer[..length]).ok()?, from))
    }
}

fn head(hero: &Character) -> Result<Vec3> {
    Ok(hero.joint_matrix(hero.rig().joint("head")?).translation())
}

struct Server {
    line: Line,
    heroes: [Character; 2],
    /// In the order that they joined. Each steers the hero at its place.
    clients: Vec<(SocketAddr, Controls)>,
    history: BTreeMap<u32, [(Vec<u8>, Snapshot); 2]>,
    /// For each shot, whether it hit the hero as the client saw it, and whether it would have as it now is.
    shots: Vec<[bool; 2]>,
    delta_sizes: Vec<usize>,
}

impl Server {
    fn tick(&mut self, now: u32) -> Result {
        while let Some((controls, from)) = self.line.receive::<Controls>() {
            let place = self.clients.iter().position(|client| client.0 == from).unwrap_or(self.clients.len());
            self.clients.extend((place == self.clients.len()).then_some((from, Controls::default())));
            let before = std::mem::replace(&mut self.clients[place].1, controls);
            self.heroes[place].set("speed", controls.speed)?;
            if controls.rolls > before.rolls {
                self.heroes[place].fire("roll")?;
            }
            if let Some((seen, point)) = controls.shot.filter(|_| controls.shot != before.shot) {
                let hits = [seen, now - 1].map(|tick| self.is_hit(1 - place, tick, point.into()).unwrap_or(false));
                self.shots.push(hits);
            }
        }
        let mut states = [Vec::new(), Vec::new()];
        for (hero, state) in self.heroes.iter_mut().zip(&mut states) {
            hero.step(DT)?;
            hero.save_state(StateForm::Logic, state)?;
        }
        self.history.insert(now, [0, 1].map(|place| (states[place].clone(), self.heroes[place].snapshot())));
        self.history.retain(|&tick, _| tick + HISTORY_TICKS > now);

        for &(to, Controls { received, .. }) in self.clients.iter().filter(|_| now.is_multiple_of(TICKS_AN_UPDATE)) {
            let base = received.filter(|tick| self.history.contains_key(tick));
            let mut heroes = states.clone();
            for (place, (old, _)) in base.iter().flat_map(|base| self.history[base].iter().enumerate()) {
                write_delta(old, &states[place], &mut heroes[place])?;
                self.delta_sizes.push(heroes[place].len());
            }
            self.line.send(now, to, &Update { tick: now, base, heroes })?;
        }
        self.line.flush(now)
    }

    /// Poses a copy of a hero as it was, and only the joints that have hit boxes.
    fn is_hit(&self, place: usize, tick: u32, point: Vec3) -> Result<bool> {
        let mut past = self.heroes[place].clone();
        past.restore(&self.history.get(&tick).ok_or("the shot is too old")?[place].1);
        past.set_output(&Output::exposed(past.rig(), [past.rig().joint("head")?])?)?;
        past.pose()?;
        Ok(head(&past)?.distance(point) <= HEAD_RADIUS)
    }
}

struct Client {
    line: Line,
    heroes: [Character; 2],
    controls: Controls,
    /// The server's tick that its heroes show.
    showing: u32,
    states: BTreeMap<u32, [Vec<u8>; 2]>,
}

impl Client {
    fn tick(&mut self, now: u32, server: SocketAddr) -> Result {
        // Between updates the heroes go on by themselves, with the parameters that they last had.
        self.heroes.iter_mut().try_for_each(|hero| hero.advance(DT))?;
        self.showing += 1;
        while let Some((Update { tick, base, heroes }, _)) = self.line.receive() {
            let mut states = heroes.clone();
            for (place, old) in base.iter().flat_map(|base| self.states[base].iter().enumerate()) {
                apply_delta(old, &heroes[place], &mut states[place])?;
            }
            let fade = if self.controls.received.is_some() { 0.15 } else { 0.0 };
            for (hero, state) in self.heroes.iter_mut().zip(&states) {
                hero.hide_jump(fade, |hero| hero.load_state(state).map(drop))?;
            }
            self.states.insert(tick, states);
            self.states.retain(|&kept, _| kept + HISTORY_TICKS > tick);
            (self.showing, self.controls.received) = (tick, Some(tick));
        }
        self.heroes.iter_mut().try_for_each(Character::pose)?;
        self.line.send(now, server, &self.controls)?;
        self.line.flush(now)
    }
}

fn main() -> Result {
    let def = GraphDef::load("graphs/hero.ron")?;
    let heroes = || [0, 1].map(|seed| Character::with_seed(&def, seed));
    let (clients, history, shots, delta_sizes) = Default::default();
    let mut server = Server { line: Line::new(1)?, heroes: heroes(), clients, history, shots, delta_sizes };
    server.heroes.iter_mut().try_for_each(|hero| hero.set_output(&Output::NONE))?;
    let address = server.line.socket.local_addr()?;
    let client = |seed| -> Result<Client> {
        let (controls, showing, states) = Default::default();
        Ok(Client { line: Line::new(seed)?, heroes: heroes(), controls, showing, states })
    };
    let [mut early, mut late] = [client(2)?, client(3)?];

    for now in 0..600 {
        early.controls.speed = if now < 500 { 2.0 + 1.5 * (now as f32 * 0.02).sin() } else { 1.5 };
        early.controls.rolls = now.min(400) / 130;
        early.tick(now, address)?;
        if now >= 150 {
            late.controls.speed = 3.5;
            late.tick(now, address)?;
        }
        if now == 290 {
            assert!(late.heroes[0].in_state("body", "roll")?);
            late.controls.shot = Some((late.showing, head(&late.heroes[0])?.to_array()));
        }
        server.tick(now)?;
    }

    let mean = server.delta_sizes.iter().sum::<usize>() / server.delta_sizes.len();
    println!("A hero's whole state is {} bytes, and a delta {mean} on average.", server.history[&599][0].0.len());
    println!("The shot hit [as the client saw it, as it was when the shot came]: {:?}", server.shots);
    assert_eq!(server.shots, [[true, false]]);
    for client in [&early, &late] {
        for (shown, (_, snapshot)) in client.heroes.iter().zip(&server.history[&client.showing]) {
            let mut served = Character::new(&def);
            served.restore(snapshot);
            assert_eq!(shown.checksum(), served.checksum());
        }
    }
    println!("Both clients have the server's checksums.");
    Ok(())
}

#[test]
fn clients_follow_the_server_and_a_shot_hits_what_was_seen() {
    main().unwrap();
}
