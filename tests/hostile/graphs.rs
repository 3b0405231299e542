//! Random graph files for the sample body, with every kind of node, and now and then an odd number.

use crate::dice::{Dice, Rng};
use crate::samples::BODY;

pub const CLIPS: [&str; 5] = ["walk", "jump", "pose", "x", "y"];
pub const STATES: [&str; 4] = ["a", "b", "c", "d"];
const NUMBERS: [&str; 9] = ["v", "w", "n", "f", "at.y", "seed", "slow.x", "curve(blend)", "window_weight(w)"];

pub fn graph(dice: &mut Rng) -> String {
    let mut writer = Writer { dice, names: [0; 3] };
    let clips = ["walk", "jump", "x", "y"].map(|name| format!("'{name}': ({})", writer.clip(name))).join(",\n");
    let (goal, time, share) = (writer.value(), writer.seconds(), writer.share());
    let (start, scale) =
        (writer.number(), writer.maybe(8, |w| format!("scale: {:?},", w.dice.mostly(2, &[0.01, 2.0]))));
    let (subgraph, root) = (writer.leaf(), writer.node(4));
    format!(
        "Graph(rig: 'body.glb', {scale} curves: {{'blend': {start}}}, clips: {{{clips},
            'go': (clip: 'walk', root_motion: (joint: 'root'), windows: [(0.1, 0.3, 'w')])}},
        params: {{'v': Damped({start}, {time}), 'w': Float(1), 'n': Int(0), 'p': Bool(false), 'at': Vec3(0, 1, 1),
            'slow': DampedVec3({start}, 1, 0, {time}),
            'go': Trigger, 'soon': Buffered({time}), 'f': Follow({goal}, {time})}},
        masks: {{'upper': {{'spine': {share}, 'blend': 1}}}}, subgraphs: {{'part': {subgraph}}},
        root: {root})"
    )
    .replace('\'', "\"")
}

/// An expression that is a number, or else a condition.
pub fn expression(dice: &mut Rng, is_number: bool, depth: u32) -> String {
    let (choice, sign) = (dice.u8(..if depth == 0 { 2 } else { 6 }), dice.usize(..4));
    let (name, flag) = (dice.pick(&NUMBERS), dice.pick(&["p", "!p", "true", "in_window(w)"]));
    let function = dice.pick(&["abs", "sqrt", "sin", "degrees"]);
    let literal = dice.mostly(12, &[0.0, 0.5, 1.0, 2.0]).clamp(-1e30, 1e30);
    let mut part = |is_number| expression(dice, is_number, depth.saturating_sub(1));
    match (is_number, choice) {
        (true, 0) => name.to_owned(),
        (true, 1) => format!("{literal:?}"),
        (true, 2 | 3) => format!("({} {} {})", part(true), ["+", "-", "*", "/"][sign], part(true)),
        (true, 4) => format!("if({}, {}, {function}({}))", part(false), part(true), part(true)),
        (true, _) if sign == 0 => format!("atan2({}, length(normalize(at * {}) + slow))", part(true), part(true)),
        (true, _) => format!("clamp({}, {}, {})", part(true), part(true), part(true)),
        (false, 0 | 1) => flag.to_owned(),
        (false, 2 | 3) => format!("{} {} {}", part(true), ["<", ">=", "==", "!="][sign], part(true)),
        (false, _) => format!("({} {} {})", part(false), ["&&", "||"][sign % 2], part(false)),
    }
}

struct Writer<'a> {
    dice: &'a mut Rng,
    /// How many machines, slots and other nodes have been named.
    names: [usize; 3],
}

impl Writer<'_> {
    fn usual(&mut self, usual: &[f64]) -> String {
        format!("{:?}", self.dice.mostly(50, usual))
    }

    fn number(&mut self) -> String {
        format!("{:?}", self.dice.mostly(8, &[0.0, 0.3, 1.0, 1.0, 2.0, -1.0]).clamp(-1e30, 1e30))
    }

    fn seconds(&mut self) -> String {
        self.usual(&[0.0, 1e-6, 0.05, 0.2, 0.5, 3.0])
    }

    fn share(&mut self) -> String {
        self.usual(&[0.0, 0.25, 0.5, 1.0])
    }

    fn value(&mut self) -> String {
        if self.dice.bool() { self.number() } else { format!("'{}'", expression(self.dice, true, 2)) }
    }

    fn point(&mut self) -> String {
        match self.dice.u8(..5) {
            0 | 1 => "'at'".into(),
            2 => format!("'slow * {}'", expression(self.dice, true, 1)),
            _ => format!("({})", self.several(3, 3, |w, _| w.number())),
        }
    }

    fn maybe(&mut self, rarity: u32, write: impl FnOnce(&mut Self) -> String) -> String {
        if self.dice.one_in(rarity) { write(self) } else { String::new() }
    }

    fn option(&mut self, rarity: u32, spellings: &[&str]) -> String {
        self.maybe(rarity, |w| format!("{}, ", w.dice.pick(spellings)))
    }

    fn several(&mut self, least: usize, most: usize, write: impl Fn(&mut Self, usize) -> String) -> String {
        (0..self.dice.usize(least..=most)).map(|index| write(self, index)).collect::<Vec<_>>().join(", ")
    }

    fn name(&mut self, kind: usize) -> String {
        self.names[kind] += 1;
        format!("name: '{}{}'", ["m", "s", "n"][kind], self.names[kind] - 1)
    }

    fn fade(&mut self) -> String {
        let seconds =
            if self.dice.one_in(5) { format!("'{}'", expression(self.dice, true, 1)) } else { self.seconds() };
        format!("fade: {seconds}, {}", self.option(2, &["ease: Smooth", "ease: Inertial"]))
    }

    fn clip(&mut self, name: &str) -> String {
        let source = match name {
            "x" => {
                self.dice.pick(&["clip: 'walk',", "clip: 'jump',", "clip: 'walk', retarget: true, lock_feet: true,"])
            }
            "y" => self.dice.pick(&["clip: 'jump',", "file: 'body.bvh',", "file: 'body.bvh', retarget: true,"]),
            _ => "",
        };
        [
            source.to_owned(),
            format!("events: [{}],", self.several(0, 3, |w, _| format!("({}, 'e')", w.seconds()))),
            self.option(
                3,
                &[
                    "windows: [(0, 0.1, 'w'), (0.1, 1, 'w2')]",
                    "windows: [(0.15, 0.06, 'w')]",
                    "windows: [(0.05, 0.06, 'w', {'n': 1})], repeat: 'w'",
                ],
            ),
            self.option(3, &["markers: [(0, 'left'), (0.1, 'right')]", "markers: [(0.02, 'right'), (0.15, 'left')]"]),
            self.option(5, &["range: (0, 0.2)", "range: (0.1, 0.1)", "range: (0.1, 0.10002)"]),
            self.option(
                3,
                &[
                    "root_motion: (joint: 'root')",
                    "root_motion: (joint: 'hips', vertical: true)",
                    "root_motion: (joint: 'root', start: Travel, heading: 90, floor: 0.1)",
                ],
            ),
            self.option(10, &["seamless: true", "footsteps: true"]),
            self.option(6, &["relative_to: FirstFrame", "relative_to: Frame('jump', 0.3)"]),
            self.option(8, &["mirror: true", "sync: false", "tolerance: 0", "tolerance: 1"]),
            self.option(3, &["storage: Compact"]),
            self.maybe(4, |w| format!("weight: {}, curves: {{'blend': [(0, {}), (1, 1)]}}", w.share(), w.number())),
        ]
        .concat()
    }

    fn leaf(&mut self) -> String {
        let (clip, way) =
            (self.dice.pick(&CLIPS), self.dice.pick(&["Loop", "Loop", "Once", "PingPong", "Scrub", "Rest"]));
        match way {
            "Rest" => way.into(),
            "Scrub" => format!("Scrub(clip: '{clip}', by: {})", self.value()),
            _ => format!("{way}('{clip}')"),
        }
    }

    fn node(&mut self, depth: u32) -> String {
        let Some(depth) = depth.checked_sub(1) else { return self.leaf() };
        let plain = |w: &mut Self| w.several(1, 3, |w, _| w.node(depth));
        let weighted = |w: &mut Self| w.several(1, 3, |w, _| format!("({}, {})", w.value(), w.node(depth)));
        match self.dice.u8(..27) {
            0 => "Use('part')".into(),
            1 | 2 => format!("Speed(by: {}, input: {})", self.value(), self.node(depth)),
            3 => format!("Named({}, input: Mixer([{}]))", self.name(2), weighted(self)),
            4 => format!("Named({}, input: Direct([{}]))", self.name(2), weighted(self)),
            5 => format!("Mirror(by: 'p', fade: {}, input: {})", self.seconds(), self.node(depth)),
            6 => {
                let points = self.several(1, 3, |w, at| format!("({}, {})", w.usual(&[at as f64]), w.node(depth)));
                format!("Blend1D(by: {}, {}points: [{points}])", self.value(), self.option(8, &["match_speed: true"]))
            }
            7 => {
                let point = |w: &mut Self, at: usize| {
                    let (x, y) = [(0.0, 1.0), (1.0, -1.0), (-1.0, -1.0), (0.0, 0.0)][at];
                    format!("(({}, {}), {})", w.usual(&[x]), w.usual(&[y]), w.node(depth / 2))
                };
                let kind = self.dice.pick(&["SimpleDirectional", "FreeformDirectional", "FreeformCartesian"]);
                format!("Blend2D(x: {}, y: 'v', kind: {kind}, points: [{}])", self.value(), self.several(3, 4, point))
            }
            8 | 9 => {
                let layer = |w: &mut Self, _| {
                    let how = w.option(2, &["mask: 'upper'"]) + &w.option(2, &["mode: Add", "space: Model"]);
                    format!("({how}weight: {}, input: {})", w.value(), w.node(depth))
                };
                format!("Named({}, input: Layers([{}]))", self.name(2), self.several(1, 3, layer))
            }
            10 => format!(
                "Select(by: {}, {}{}inputs: [{}])",
                self.value(),
                self.fade(),
                self.option(2, &["sync: true"]),
                plain(self)
            ),
            11 => format!("Random({}{}inputs: [{}])", self.fade(), self.option(2, &["repeat: true"]), weighted(self)),
            12 => format!("Sequence({}{}inputs: [{}])", self.fade(), self.option(2, &["repeat: true"]), plain(self)),
            13 | 14 => format!(
                "Slots({}, {}{}input: {})",
                self.name(1),
                self.fade(),
                self.option(2, &["mask: 'upper'"]),
                self.node(depth)
            ),
            15..18 => {
                let (name, count) = (self.name(0), self.dice.usize(1..=3));
                let states = self.several(count, count, |w, at| format!("'{}': {}", STATES[at], w.node(depth)));
                let transitions = self.several(0, 4, |w, _| w.transition(&STATES[..count]));
                format!("StateMachine({name}, states: {{{states}}}, transitions: [{transitions}])")
            }
            18 | 19 => format!("Job({}, inputs: [{}])", self.job(), self.node(depth)),
            20 => {
                let (target, facing) = (self.point(), self.point());
                let input = format!("Mixer([(1, {}), ({}, Loop('go'))])", self.node(depth), self.value());
                format!("Warp(window: 'w', target: {target}, facing: {facing}, input: {input})")
            }
            21 => {
                format!("MatchDistance(clip: 'go', {}: {})", self.dice.pick(&["travelled", "remaining"]), self.value())
            }
            22 | 23 => format!("Sync(group: 'g', {}input: {})", self.option(3, &["leads: true"]), self.node(depth)),
            24 => {
                let (pose, weight, other) = (self.node(depth), self.value(), self.node(depth));
                format!("Cache(name: 'c', pose: {pose}, input: Mixer([({weight}, Cached('c')), (1, {other})]))")
            }
            25 => {
                let (a, b, c) = (self.point(), self.point(), self.point());
                let goal = self.dice.pick(&[format!("velocity: {a}, facing: {b}"), format!("path: [{a}, {b}, {c}]")]);
                let tag = format!("(clips: ['go'], range: (0, {}), when: 'p', bias: {})", self.seconds(), self.value());
                let numbers = format!("response: {}, steer: {}, fade: {}", self.value(), self.value(), self.seconds());
                let (name, weight) = (self.name(2), self.usual(&[0.0, 3.0]));
                format!(
                    "Match({name}, clips: ['go'], {goal}, follow: {c}, tags: [{tag}], {numbers}, weights: (path: {weight}))"
                )
            }
            _ => self.leaf(),
        }
    }

    fn transition(&mut self, states: &[&str]) -> String {
        let from = if self.dice.one_in(4) { "*" } else { self.dice.pick(states) };
        let condition = match self.dice.u8(..6) {
            0 => format!("when: '{}'", expression(self.dice, false, 2)),
            1 | 2 => format!("when: '{}'", self.dice.pick(&["go", "soon", "soon && p", "in_state(m0, a)"])),
            3 => format!("at_phase: {}", self.share()),
            4 => format!("after_passes: {}", self.seconds()),
            _ => format!("before_passes: {}, when: 'p'", self.usual(&[0.5, 2.0])),
        };
        let start = self.option(2, &["sync: true", "start_phase: 1", "start_phase: 'v'", "match_pose: true"]);
        let how = self.option(2, &["restart: true", "interrupt: Never", "interrupt: SourceThenTarget"]);
        format!("(from: '{from}', to: '{}', {start}{how}{}{condition})", self.dice.pick(states), self.fade())
    }

    fn job(&mut self) -> String {
        let top = self.dice.pick(&[2, 5, 8, 11, 14]);
        let [root, mid, tip] = [0, 1, 2].map(|below| BODY[top + below].0);
        let (a, b, share, weight, size) =
            (self.point(), self.point(), self.share(), self.value(), self.usual(&[2.0, 40.0]));
        let (kind, args) = self.dice.pick(&[
            ("two_bone_ik", format!("root: '{root}', mid: '{mid}', tip: '{tip}', target: {a}, pole: {b}, soft: {share}, weight: {weight}")),
            ("two_bone_ik", format!("root: '{root}', mid: '{mid}', tip: '{tip}', target: {a}, rotation: {b}")),
            ("chain_ik", format!("root: '{root}', tip: '{tip}', target: {a}, weight: {weight}")),
            ("look_at", format!("joints: [('{mid}', {size}), ('{tip}', 30)], target: {a}, weight: {weight}")),
            ("spring", format!("root: '{root}', tip: '{tip}', frequency: {size}, damping: {share}, force: {a}, velocity: {b}")),
            ("two_bone_ik", format!("root: '{root}', mid: '{mid}', tip: '{tip}', target: Joint('spine', (0, {size}, 0))")),
            ("stride", format!("pelvis: 'hips', legs: [('{root}', '{mid}', '{tip}')], scale: {weight}, turn: {size}, along: {a}")),
            ("ragdoll", format!("weight: {weight}, mask: {{'{root}': {share}}}")),
            ("plant_feet", format!("pelvis: 'hips', smoothing: {share}, lock: true, position: {b}, yaw: {weight}, feet: [(root: 'thigh.L', mid: 'shin.L', tip: 'foot.L', ground: {a}, toe_ground: {b})]")),
            ("twist", format!("source: '{tip}', joints: [('{mid}', {share})]")),
            ("corrective", format!("joint: '{mid}', channel: 'blend', degrees: ({share}, {size})")),
            ("plant_feet", format!("pelvis: 'hips', max_offset: {size}, feet: [(root: 'thigh.L', mid: 'shin.L', tip: 'foot.L', ground: {a}, normal: {b})]")),
        ]);
        format!("kind: '{kind}', args: ({args})")
    }
}
