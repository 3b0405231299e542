//! The live tree, why transitions are not taken, and diagrams.

use playgraph::{Character, EventKind, GraphDef, NodeKind, TransitionBlocker, TransitionReport};

use crate::common::near;
use crate::common::probe::{Probe, character};

fn with(transitions: &str) -> Character {
    let states = "{'A': Loop('a'), 'B': Loop('b'), 'C': Loop('c')}";
    character(&format!("root: StateMachine(name: 'm', states: {states}, transitions: [{transitions}])"))
}

fn transitions(character: &Character) -> Vec<TransitionReport> {
    character.report().nodes().find_map(|node| node.machine.clone()).unwrap().transitions
}

fn blockers(character: &Character) -> Vec<Option<TransitionBlocker>> {
    transitions(character).iter().map(|transition| transition.blocker).collect()
}

#[test]
fn each_condition_comes_with_its_present_value() {
    let mut character = with("(from: 'A', to: 'B', when: '!p && (v > 0.7 || n == -2) && go', after_passes: 0.9)");
    character.set("v", 0.25).unwrap();
    character.run(1, 0.5);
    let transition = &transitions(&character)[0];
    let conditions: Vec<_> =
        transition.conditions.iter().map(|part| (&*part.text, &*part.values, part.holds)).collect();
    let want = [
        ("!p", "p = false", true),
        ("v > 0.7 || n == -2", "v = 0.25, n = 0", false),
        ("go", "go = false", false),
        ("after_passes: 0.9", "progress = 0.500", false),
    ];
    assert_eq!(conditions, want);
    assert_eq!(
        transition.why_not(),
        "needs v > 0.7 || n == -2, but v = 0.25, n = 0; go is false; needs after_passes: 0.9, but progress = 0.500"
    );
}

#[test]
fn expressions_are_shown_with_the_brackets_that_they_need() {
    for text in
        ["(v + 1) * 2 < v - (n - 1)", "!(p || q) == p", "abs(-v) >= if(p, min(v, 1), seed)", "in_state(m, B) != true"]
    {
        let character = with(&format!("(from: 'A', to: 'B', when: '{text}')"));
        assert_eq!(transitions(&character)[0].condition_text(), text);
    }
}

#[test]
fn a_transition_that_holds_says_what_blocks_it() {
    use TransitionBlocker::*;
    let mut character = with(
        "(from: 'A', to: 'B', when: 'p', fade: 1, interrupt: Never), (from: 'A', to: 'C', when: 'p'),
         (from: 'B', to: 'C', when: 'p'), (from: '*', to: 'B', when: 'q'), (from: '*', to: 'A', when: 'q')",
    );
    character.set("p", true).unwrap();
    assert_eq!(blockers(&character), [None, Some(Outranked(0)), Some(OtherState), Some(Condition), Some(AlreadyThere)]);
    character.run(1, 0.1);
    character.set("q", true).unwrap();
    let want = [OtherState, OtherState, Fade, AlreadyThere, Outranked(3)];
    assert_eq!(blockers(&character), want.map(Some));
}

#[test]
fn the_unblocked_transition_is_the_one_that_the_hero_takes() {
    let mut hero = Character::new(&GraphDef::load("graphs/hero.ron").unwrap());
    let (mut random, mut taken) = (fastrand::Rng::with_seed(1), 0);
    hero.run(1, 0.0);
    for _ in 0..3000 {
        match random.usize(0..30) {
            act @ 0..3 => hero.fire(["jump", "roll", "attack"][act]).unwrap(),
            3 => hero.set("grounded", random.f32() < 0.8).unwrap(),
            4 => hero.set("dead", random.f32() < 0.1).unwrap(),
            _ => {}
        }
        let foretold = transitions(&hero).into_iter().find(|one| one.blocker.is_none()).map(|one| one.to);
        hero.advance(0.0).unwrap();
        let entered = hero.events().iter().find(|event| event.kind() == EventKind::Enter).map(|event| event.name());
        assert_eq!(entered, foretold.as_deref());
        taken += usize::from(entered.is_some());
        hero.advance(0.03).unwrap();
    }
    assert!(taken > 50, "{taken}");
}

#[test]
fn the_tree_has_weights_and_clocks_and_the_plan_lists_the_samples() {
    let blend = "Blend1D(by: 'v', points: [(0, Loop('a')), (1, Loop('b')), (2, Loop('c'))])";
    let mut character = character(&format!("root: Mixer([(0.5, {blend})])"));
    character.set("v", 0.25).unwrap();
    character.run(1, 0.625);
    let report = character.report();
    let clips = || report.nodes().filter(|node| node.kind == NodeKind::Loop);
    near(clips().map(|node| node.weight).collect::<Vec<_>>(), [0.375, 0.125, 0.0], 1e-6);
    near(clips().map(|node| node.clips[0].seconds as f32).collect::<Vec<_>>(), [0.5, 1.0, 0.25], 1e-6);
    assert!(report.to_string().contains("\n    1: Loop b  [weight 0.12, 1.000 of 2.000 s]\n"), "{report}");
    let plan = "begin\n  sample a at 0.500 s x0.375\n  sample b at 1.000 s x0.125\n  rest pose x0.500\n";
    assert_eq!(character.describe_plan(), plan);
}

#[test]
fn names_stay_text_in_diagrams() {
    let name = r#"<b>&\"]; x \\ \u{7}"#;
    let states = format!("{{'{name}': Rest, 'B': Rest}}");
    let machine =
        format!("StateMachine(name: 'm', states: {states}, transitions: [(from: 'B', to: '{name}', when: 'v < 1')])");
    let report = character(&format!("root: {machine}")).report();
    let (dot, svg) = (report.to_dot(), report.to_svg());
    assert!(
        dot.contains(r#"n1 [label="<b>&amp;\"]; x \\ \\u{7}: Rest\n"#) && dot.contains(r#"n2 -> n1 [label="v < 1""#),
        "{dot}"
    );
    assert!(svg.contains(r#">&lt;b&gt;&amp;"]; x \ \u{7}</text>"#) && svg.contains(">v &lt; 1</text>"), "{svg}");
}
