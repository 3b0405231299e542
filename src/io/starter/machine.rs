//! A starter graph's state machine.

use super::lines::{Lines, block};
use super::roles::ATTACKS;
use super::write::{Draft, GAITS};

/// How much of an attack plays before the next may begin.
const COMBO_PASSES: f64 = 0.55;

impl Draft<'_> {
    pub(super) fn machine(&mut self) -> Lines {
        let mut states = vec!["\"move\": Use(\"locomotion\"),".to_owned()];
        for (role, _) in
            self.cast.iter().filter(|(role, _)| *role != "idle" && !GAITS.iter().any(|gait| gait.0 == *role))
        {
            states.push(format!("{role:?}: {}({}),", if *role == "fall" { "Loop" } else { "Once" }, self.name(role)));
        }
        let mut groups = vec![self.damage(), self.jumping(), self.attacking()];
        if self.has("roll") {
            self.params.push("\"roll\": Buffered(0.2),".into());
            groups.push(vec![
                edge("move", "roll", "when: \"roll\", ease: Inertial"),
                edge("roll", "move", "after_passes: 1, ease: Inertial"),
            ]);
        }
        groups.retain(|group| !group.is_empty());
        let mut transitions = groups.join(&String::new());
        if transitions.is_empty() {
            transitions.push("// (from: \"move\", to: \"another state\", when: \"a parameter\", fade: 0.2),".into());
        }
        let name = vec!["name: \"body\",".to_owned()];
        block(
            "StateMachine(",
            [name, block("states: {", states, "},"), block("transitions: [", transitions, "],")].concat(),
            ")",
        )
    }

    fn damage(&mut self) -> Lines {
        let mut edges = Lines::new();
        if self.has("death") {
            self.params.push("\"dead\": Bool(false),".into());
            edges.push(edge("*", "death", "when: \"dead\", fade: 0.15"));
            edges.push(edge("death", "move", "when: \"!dead\", fade: 0.5"));
        }
        if self.has("hit") {
            self.params.push("\"hit\": Trigger,".into());
            let when = if self.has("death") { "hit && !dead" } else { "hit" };
            edges.push(edge("*", "hit", &format!("when: {when:?}, fade: 0.05, restart: true")));
            edges.push(edge("hit", "move", "after_passes: 0.8"));
        }
        edges
    }

    fn jumping(&mut self) -> Lines {
        let (mut edges, down) = (Lines::new(), if self.has("land") { "land" } else { "move" });
        if self.has("jump") {
            self.params.push("\"jump\": Buffered(0.15), // a press is remembered for this many seconds".into());
            edges.push(edge("move", "jump", "when: \"jump\", fade: 0.1"));
            edges.push(edge("jump", if self.has("fall") { "fall" } else { down }, "after_passes: 0.9, fade: 0.1"));
        }
        if self.has("fall") {
            self.params.push("\"grounded\": Bool(true), // false while in the air".into());
            edges.push(edge("move", "fall", "when: \"!grounded\""));
            edges.push(edge("fall", down, "when: \"grounded\", fade: 0.1"));
        }
        edges.extend(self.has("land").then(|| edge("land", "move", "after_passes: 0.7")));
        edges
    }

    fn attacking(&mut self) -> Lines {
        let attacks: Vec<_> = ATTACKS.into_iter().filter(|attack| self.has(attack)).collect();
        let Some(first) = attacks.first() else { return Lines::new() };
        // An early press has to last until the longest attack lets the next begin.
        let chained = self.cast.iter().filter(|(role, _)| attacks[..attacks.len() - 1].contains(role));
        let wait = chained.map(|(_, clip)| (10.0 * COMBO_PASSES * clip.seconds()).ceil() / 10.0).fold(0.2, f64::max);
        self.params.push(format!("\"attack\": Buffered({}),", wait.min(3.0)));
        let chain = format!("when: \"attack\", after_passes: {COMBO_PASSES}, fade: 0.1");
        let mut edges = vec![edge("move", first, "when: \"attack\", fade: 0.1")];
        edges.extend((attacks.len() > 1).then(|| "// Another press during an attack leads on to the next.".to_owned()));
        edges.extend(attacks.windows(2).map(|pair| edge(pair[0], pair[1], &chain)));
        edges.push(format!("(from: {attacks:?}, to: \"move\", after_passes: 0.85),"));
        edges
    }
}

fn edge(from: &str, to: &str, rest: &str) -> String {
    format!("(from: {from:?}, to: {to:?}, {rest}),")
}
