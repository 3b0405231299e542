//! A report as DOT or SVG.

use super::text::printable;
use super::{MachineReport, NodeReport, TransitionReport};

const RUNNING: &str = "#d9ecff";
const CURRENT: &str = "#ffe2a8";
const IDLE: &str = "#f4f4f4";
const INK: &str = "#30343a";
const ARROW: &str = "#a3541b";

impl NodeReport {
    /// The tree in Graphviz's language. Each machine's transitions join its states.
    pub fn to_dot(&self) -> String {
        let mut dot = String::from("digraph playgraph {\n  rankdir=LR;\n");
        dot += "  node [shape=box, style=\"rounded,filled\", fontname=\"sans-serif\"];\n";
        dot += "  edge [fontname=\"sans-serif\", fontsize=10];\n";
        self.write_dot(&mut 0, &mut dot);
        dot + "}\n"
    }

    fn write_dot(&self, count: &mut usize, dot: &mut String) -> usize {
        let quoted = |text: &str| printable(text).replace('\\', "\\\\").replace('"', "\\\"").replace('&', "&amp;");
        let id = std::mem::replace(count, *count + 1);
        let (heading, activity) = (quoted(&self.heading()), quoted(&self.activity()));
        *dot += &format!("  n{id} [label=\"{heading}\\n{activity}\", fillcolor=\"{}\"];\n", self.colour());
        let inputs: Vec<usize> = self.inputs.iter().map(|input| input.write_dot(count, dot)).collect();
        dot.extend(inputs.iter().map(|input| format!("  n{id} -> n{input} [arrowhead=none, color=gray];\n")));
        for (machine, transition) in
            self.machine.iter().flat_map(|all| all.transitions.iter().map(move |one| (all, one)))
        {
            let Some((sources, target)) = ends(machine, transition) else { continue };
            let Some(target) = inputs.get(target) else { continue };
            let label = quoted(&arrow_text(transition));
            for source in sources.iter().filter_map(|source| source.map_or(Some(&id), |state| inputs.get(state))) {
                let style = format!("label=\"{label}\", color=\"{ARROW}\", fontcolor=\"{ARROW}\"");
                *dot += &format!("  n{source} -> n{target} [{style}];\n");
            }
        }
        id
    }

    fn colour(&self) -> &'static str {
        if self.is_running && self.weight > 0.0 { RUNNING } else { IDLE }
    }

    /// A picture of the tree, and under it each machine, with a column for each state and a row for each transition.
    pub fn to_svg(&self) -> String {
        let mut page = Page::default();
        page.tree(self, MARGIN);
        for node in self.nodes() {
            node.machine.iter().for_each(|machine| page.machine(node, machine));
        }
        let (width, height) = (page.right + MARGIN, page.y + 2 * MARGIN);
        format!(
            "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{width}\" height=\"{height}\" font-family=\"monospace\" \
             font-size=\"13\">\n<rect width=\"100%\" height=\"100%\" fill=\"white\"/>\n{}</svg>\n",
            page.shapes
        )
    }
}

/// The states that a transition leaves, where None is any, and the one that it enters. A host may have pruned the
/// report, so any of them may be missing.
fn ends(machine: &MachineReport, transition: &TransitionReport) -> Option<(Vec<Option<usize>>, usize)> {
    let index = |name: &String| machine.states.iter().position(|state| state == name);
    let named = || transition.from.iter().filter_map(index).map(Some).collect();
    Some((if transition.from_any { vec![None] } else { named() }, index(&transition.to)?))
}

fn arrow_text(transition: &TransitionReport) -> String {
    match (transition.from_any, transition.from.join(", ")) {
        (true, except) if except.is_empty() => format!("from any: {}", transition.condition_text()),
        (true, except) => format!("from any but {except}: {}", transition.condition_text()),
        (false, _) => transition.condition_text(),
    }
}

const MARGIN: usize = 16;
const ROW: usize = 28;
const INDENT: usize = 26;

#[derive(Default)]
struct Page {
    shapes: String,
    /// The middle of the last row.
    y: usize,
    right: usize,
}

/// In a monospaced font, where characters past the alphabets are twice as wide.
fn width(text: &str) -> usize {
    printable(text).chars().map(|c| if c < '\u{1100}' { 8 } else { 16 }).sum()
}

impl Page {
    fn text(&mut self, x: usize, text: &str, colour: &str) {
        self.right = self.right.max(x + width(text));
        let text = printable(text).replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;");
        self.shapes += &format!("<text x=\"{x}\" y=\"{}\" fill=\"{colour}\">{text}</text>\n", self.y + 4);
    }

    fn path(&mut self, steps: String, colour: &str) {
        self.shapes += &format!("<path d=\"{steps}\" fill=\"none\" stroke=\"{colour}\" stroke-width=\"1.5\"/>\n");
    }

    /// Returns its right edge.
    fn boxed(&mut self, x: usize, text: &str, fill: &str) -> usize {
        let (y, width) = (self.y - 11, width(text) + 16);
        self.shapes += &format!(
            "<rect x=\"{x}\" y=\"{y}\" width=\"{width}\" height=\"22\" rx=\"5\" fill=\"{fill}\" stroke=\"#98a0aa\"/>\n"
        );
        self.text(x + 8, text, INK);
        x + width
    }

    fn tree(&mut self, node: &NodeReport, x: usize) {
        self.y += ROW;
        let (y, right) = (self.y, self.boxed(x, &node.heading(), node.colour()));
        self.text(right + 10, &node.activity(), "#6b7280");
        for input in &node.inputs {
            self.path(format!("M{} {}V{}H{}", x + 10, y + 11, self.y + ROW, x + INDENT), "#b8bec6");
            self.tree(input, x + INDENT);
        }
    }

    fn machine(&mut self, node: &NodeReport, machine: &MachineReport) {
        self.y += 2 * ROW;
        self.text(MARGIN, &format!("{}, which starts in {}", node.heading(), machine.start), INK);
        self.y += ROW;
        let (mut left, mut columns) = (MARGIN, Vec::new());
        let any = machine.transitions.iter().any(|transition| transition.from_any).then_some("*");
        for state in machine.states.iter().map(String::as_str).chain(any) {
            let right = self.boxed(left, state, if machine.current.as_deref() == Some(state) { CURRENT } else { IDLE });
            columns.push((left + right) / 2);
            self.path(
                format!("M{} {}v{}", (left + right) / 2, self.y + 11, ROW * machine.transitions.len()),
                "#e1e4e8",
            );
            left = right + 12;
        }
        for transition in &machine.transitions {
            let Some((sources, target)) = ends(machine, transition) else { continue };
            self.y += ROW;
            let (y, to) = (self.y, columns[target]);
            for from in sources.iter().map(|source| columns[source.unwrap_or(machine.states.len())]) {
                self.shapes += &format!("<circle cx=\"{from}\" cy=\"{y}\" r=\"4\" fill=\"{ARROW}\"/>\n");
                let line = if from == to { "c24 -18 24 18 0 0".to_owned() } else { format!("H{to}") };
                let back = if from < to { -8 } else { 8 };
                self.path(format!("M{from} {y}{line}m{back} -5L{to} {y}l{back} 5"), ARROW);
            }
            self.text(left + 8, &arrow_text(transition), INK);
        }
    }
}
