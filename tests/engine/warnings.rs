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

#[test]
fn what_would_give_a_wrong_pose_is_pointed_out() {
    let feet = |pelvis: &str, sides: [&str; 2]| {
        let foot = |side| format!("(root: 'thigh.{side}', mid: 'shin.{side}', tip: 'foot.{side}', ground: (0, 0, 0))");
        let feet = sides.map(foot).join(", ");
        format!("root: Job(kind: 'plant_feet', args: (pelvis: '{pelvis}', feet: [{feet}]), inputs: [Rest])")
    };
    let added =
        |clips: &str| format!("clips: {{{clips}}}, root: Layers([(input: Rest), (input: Once('punch'), mode: Add)])");
    let warped = |settings: &str| {
        let clips = format!("clips: {{'roll': (windows: [(0.1, 0.5, 'w')], {settings})}}");
        format!("{clips}, root: Warp(window: 'w', target: (0, 0, 1), input: Once('roll'))")
    };
    let synced = |group| {
        format!("root: Mixer([(1, Sync(group: 'legs', input: Rest)), (1, Sync(group: '{group}', input: Rest))])")
    };
    let carried_by = |joint| format!("clips: {{'roll': (root_motion: (joint: '{joint}'))}}, root: Rest");
    let looking = |inputs| {
        format!("root: Job(kind: 'look_at', args: (joints: [('head', 50)], target: (0, 1, 1)), inputs: [{inputs}])")
    };
    let layered = |weight| format!("root: Layers([(input: Rest, weight: {weight})])");
    let scrubbed = |by| format!("root: Scrub(clip: 'aim', by: {by})");
    let fading = |seconds| format!("root: Slots(name: 's', fade: {seconds}, input: Rest)");
    let cued = |at| {
        format!("clips: {{'x': (seconds: 2, cues: [(at: 0, clip: 'idle'), (at: {at}, clip: 'wave')])}}, root: Rest")
    };
    for (wrong, right, words) in [
        (feet("head", ["L", "R"]), feet("hips", ["L", "R"]), "the `pelvis` `head` is not above `thigh.L`"),
        (feet("hips", ["L", "L"]), feet("hips", ["R", "L"]), "foot `foot.L` is listed twice"),
        (added(""), added("'punch': (relative_to: Frame('idle', 0))"), "`punch` is a whole pose"),
        (warped(""), warped("root_motion: (joint: 'root')"), "`roll` travels, and has no `root_motion`"),
        (synced("leg"), synced("legs"), "has no other member"),
        (carried_by("hand.R"), carried_by("hips"), "`hand.R` is in the body's RightLowerArm"),
        (looking(""), looking("Rest"), "job `look_at` has no `inputs`"),
        (layered("50"), layered("0.5"), "50 counts as 1"),
        (scrubbed("-45"), scrubbed("1"), "-45 counts as 0"),
        (fading("200"), fading("2"), "lasts 200 seconds"),
        (cued("3"), cued("1"), "this cue never plays"),
    ] {
        let [found, none] = [wrong, right].map(|fields| {
            let text = format!("Graph(rig: 'assets/mannequin.glb', {fields})").replace('\'', "\"");
            playgraph::Loader::new().load_str(&text, "g.ron").unwrap().warnings().to_vec()
        });
        assert!(found.iter().any(|one| one.message.contains(words) && one.place.is_some()), "{words}: {found:?}");
        assert_eq!(none, [], "{words}");
    }
}

#[test]
fn an_avatar_that_crosses_its_sides_or_faces_upward_is_pointed_out() {
    let load = |avatar: &'static str, fields: &str| {
        let files =
            move |path: &std::path::Path| if path.ends_with("a.ron") { Ok(avatar.into()) } else { std::fs::read(path) };
        let text = format!(r#"Graph(rig: "assets/mannequin.glb", {fields}, root: Rest)"#);
        format!("{:?}", playgraph::Loader::new().files(files).load_str(&text, "g.ron").unwrap().warnings())
    };
    let crossed = r#"Avatar(joints: {"LeftHand": "hand.R"})"#;
    let of_clip = r#"clips: {"wave": (avatar: "a.ron", retarget: true)}"#;
    for fields in [r#"avatar: "a.ron""#, of_clip] {
        assert!(load(crossed, fields).contains("LeftHand is given as `hand.R`, which lies below RightLowerArm"));
        assert!(load("Avatar(facing: (0, 1, 0))", fields).contains("straight up"));
        assert_eq!(load(r#"Avatar(joints: {"LeftHand": "hand.L"}, facing: (0, 0, 1))"#, fields), "[]");
    }
}
