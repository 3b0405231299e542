//! Warnings about graphs that are valid, and probably not what was meant.

use playgraph::GraphDef;

use crate::common::probe::try_def;

fn warnings(fields: &str, containing: &str) -> Vec<String> {
    let all = try_def(fields).unwrap().warnings().iter().map(ToString::to_string).collect::<Vec<_>>();
    all.into_iter().filter(|warning| warning.contains(containing)).collect()
}

fn of_machine(transitions: &str, containing: &str) -> Vec<String> {
    let states = "{'A': Rest, 'B': Rest, 'C': Rest}";
    warnings(&format!("root: StateMachine(name: 'm', states: {states},\ntransitions: [{transitions}])"), containing)
}

#[test]
fn our_own_graphs_have_none() {
    for file in std::fs::read_dir("graphs").unwrap() {
        assert_eq!(GraphDef::load(file.unwrap().path()).unwrap().warnings(), []);
    }
}

#[test]
fn a_state_that_only_an_unreachable_one_leads_to_is_unreachable() {
    let found = of_machine("(from: 'B', to: 'C', when: 'p'), (from: 'C', to: 'A', when: 'q')", "no transition leads");
    let want = |column, state| {
        format!("test.ron:3:{column}: no transition leads from the start of machine `m` to state `{state}`")
    };
    assert_eq!(found, [want(51, "B"), want(62, "C")]);
    assert_eq!(of_machine("(from: '*', to: 'B', when: 'p'), (from: 'B', to: 'C', when: 'q')", "leads"), [""; 0]);
    assert_eq!(of_machine("", "leads"), [""; 0]);
}

#[test]
fn a_parameter_that_only_a_job_reads_is_used() {
    let ik = "TwoBoneIk(root: 'spine', mid: 'arm', tip: 'finger', target: (0, 1, 0), weight: 'v', input: Rest)";
    let found = warnings(&format!("root: Speed(by: 'n', input: {ik})"), "nothing reads");
    let names: Vec<_> = found.iter().map(|warning| warning.split('`').nth(1).unwrap()).collect();
    assert_eq!(names, ["p", "q", "go", "hit", "soon"]);
}

#[test]
fn a_transition_is_shadowed_only_if_an_earlier_one_always_holds_with_it() {
    for (first, second, shadowed) in [
        ("from: 'A', when: 'v > 1'", "from: 'A', when: 'v > 3'", true),
        ("from: 'A', when: 'v > 3'", "from: 'A', when: 'v > 1'", false),
        ("from: 'A', when: 'v > 1'", "from: 'A', when: 'v >= 1'", false),
        ("from: 'A', when: 'p || q'", "from: 'A', when: 'go && q', after_passes: 1", true),
        ("from: 'A', when: 'p', after_passes: 1", "from: 'A', when: 'p'", false),
        ("from: '*', when: 'go'", "from: 'A', when: 'go'", true),
        ("from: '*', when: 'go'", "from: ['A', 'B'], when: 'go'", false),
        ("from: 'A', when: 'p'", "from: '*', when: 'p'", false),
    ] {
        let found = of_machine(&format!("(to: 'B', {first}), (to: 'C', {second})"), "to `C` is never taken");
        assert_eq!(found.len(), usize::from(shadowed), "{first}; {second}");
    }
}

#[test]
fn a_ring_is_reported_with_values_that_drive_it() {
    let ring = |there: &str, back: &str| {
        of_machine(&format!("(from: 'A', to: 'B', {there}), (from: 'B', to: 'A', {back})"), "ring")
    };
    let want = "test.ron:4:31: transitions from `A` to `B` to `A` hold in a ring while v = 0.375, and never settle";
    assert_eq!(ring("when: 'v > 0.25'", "when: 'v < 0.5'"), [want]);
    assert_eq!(ring("when: 'v > 0.5'", "when: 'v <= 0.5'"), [""; 0]);
    assert_eq!(ring("when: 'n > 1'", "when: 'n < 2'"), [""; 0]);
    assert_eq!(ring("when: 'p'", "when: '!p'"), [""; 0]);
    assert_eq!(ring("when: 'go'", "when: 'go'"), [""; 0]);
    assert_eq!(ring("when: 'p'", "after_passes: 1"), [""; 0]);
    assert_eq!(of_machine("(from: '*', to: 'C', when: 'p'), (from: 'C', to: 'A', when: 'v > 0')", "ring").len(), 1);
}

#[test]
fn a_loop_that_travels_meets_itself_only_with_root_motion() {
    let load = |settings: &str| {
        let text =
            format!(r#"Graph(rig: "../assets/mannequin.glb", clips: {{"roll": ({settings})}}, root: Loop("roll"))"#);
        playgraph::Loader::new().load_str(&text, "graphs/g.ron").unwrap().warnings().to_vec()
    };
    assert!(
        load("")[0].to_string().contains("graphs/g.ron:1:71: the ends of loop `roll` do not meet"),
        "{:?}",
        load("")
    );
    assert_eq!(load(r#"root_motion: (joint: "root")"#), []);
}
