//! Passes on the host's own threads, and the local poses that they hand over.

use playgraph::*;

use crate::common::near;
use crate::scheduling::steer;

/// The hero, with a batch job on top for every other character.
fn crowd() -> Vec<Character> {
    let reaching = r#"Graph(include: ["hero.ron"], root: TwoBoneIk(root: "upper_arm.R", mid: "forearm.R",
        tip: "hand.R", target: (-0.2, 1.1, 0.4), input: Slots(name: "gesture", input: Use("body"))))"#;
    let defs = [GraphDef::load("graphs/hero.ron"), Loader::new().load_str(reaching, "graphs/reaching.ron")];
    let defs = defs.map(Result::unwrap);
    (0..45).map(|index| Character::new(&defs[index % 2])).collect()
}

#[test]
fn hosted_pass_gives_the_schedulers_bits_and_locals_that_compose_to_them() {
    let mut ours = crowd();
    ours[20..].iter_mut().for_each(|character| character.set_pose_rate(PoseRate::Every(3)).unwrap());
    let (mut theirs, mut host, mut scheduler) = (ours.clone(), HostScheduler::new(), Scheduler::new());
    for frame in 0..30 {
        for crowd in [&mut ours, &mut theirs] {
            crowd.iter_mut().enumerate().for_each(|(index, hero)| steer(hero, index, frame));
        }
        scheduler.step_characters(&mut theirs, 0.05).unwrap();
        let mut locals = vec![Vec::new(); ours.len()];
        let mut tasks = host.begin(ours.iter_mut().zip(&mut locals).map(|(hero, out)| (hero, 0.05, out))).unwrap();
        for chunk in tasks.chunks_mut(20) {
            let record = |out: &mut &mut Vec<_>, hero: &Character, pose: Option<LocalPose>| {
                let Some(pose) = pose else { return Ok(()) };
                pose.for_each(|index, local| out.insert(index, local));
                for joint in hero.rig().joints() {
                    let [one, bulk] = [pose.get(joint).unwrap(), out[joint.index()]].map(JointMatrix::from);
                    near(one.to_cols_array(), bulk.to_cols_array(), 1e-6);
                }
                Ok(())
            };
            HostScheduler::run(chunk, record).unwrap();
        }
        for ((ours, theirs), locals) in ours.iter().zip(&theirs).zip(&locals) {
            assert_eq!((ours.pose_hash(), ours.events()), (theirs.pose_hash(), theirs.events()));
            assert_eq!(locals.len(), if theirs.was_posed() { ours.rig().joint_count() } else { 0 });
            for (joint, &local) in ours.rig().joints().zip(locals) {
                let above = ours.rig().parent(joint).map_or(JointMatrix::IDENTITY, |parent| ours.joint_matrix(parent));
                near((above * local.into()).to_cols_array(), ours.joint_matrix(joint).to_cols_array(), 1e-5);
            }
        }
    }
}

#[test]
fn hosted_pass_refuses_a_bad_dt() {
    let mut crowd = crowd();
    let tasks = crowd.iter_mut().zip([0.1, -1.0]).map(|(hero, dt)| (hero, dt, ()));
    assert!(HostScheduler::new().begin(tasks).unwrap_err().to_string().contains("`dt`"));
}

#[test]
fn a_scheduler_gives_the_same_bits_on_any_number_of_the_hosts_threads() {
    let played = |mut scheduler: Scheduler| {
        let mut all = [crowd(), crowd()].concat();
        for frame in 0..30 {
            all.iter_mut().enumerate().for_each(|(index, hero)| steer(hero, index, frame));
            scheduler.step_characters(&mut all, 0.05).unwrap();
        }
        Vec::from_iter(all.iter().map(|hero| (hero.pose_hash(), hero.checksum())))
    };
    let wanted = played(Scheduler::new());
    for threads in [0, 1, 3] {
        let (passes, counted) = std::sync::mpsc::channel();
        let scheduler = Scheduler::new().with_threads(move |work| {
            passes.send(()).unwrap();
            std::thread::scope(|scope| (0..threads).for_each(|_| drop(scope.spawn(work))));
        });
        assert!(played(scheduler) == wanted && counted.iter().count() == 30, "{threads} threads");
    }
}

#[test]
fn a_hosted_budget_that_cannot_be_met_poses_an_eighth_and_changes_no_logic() {
    let (mut hurried, mut easy, mut host) = (crowd(), crowd(), HostScheduler::new());
    let mut step = |budget| {
        host.set_budget(budget);
        let mut tasks = host.begin(hurried.iter_mut().map(|hero| (hero, 0.05, ()))).unwrap();
        HostScheduler::run(&mut tasks, |(), _, _| Ok(())).unwrap();
        host.end();
        easy.iter_mut().for_each(|hero| hero.step(0.05).unwrap());
        assert!(hurried.iter().zip(&easy).all(|(a, b)| a.checksum() == b.checksum()));
        hurried.iter().filter(|hero| hero.was_posed()).count()
    };
    let posed = Vec::from_iter((0..80).map(|_| step(Some(std::time::Duration::ZERO))));
    assert_eq!((posed[72..].iter().sum::<usize>(), step(None)), (45, 45));
}

#[test]
fn the_steps_left_to_glide_count_down_to_each_pose() {
    let mut hero = crowd().remove(0);
    hero.step(0.1).unwrap();
    hero.set_interpolation(true);
    hero.set_pose_rate(PoseRate::Every(3)).unwrap();
    let steps = (0..9).map(|_| hero.step(0.1).map(|()| (hero.was_posed(), hero.interpolation_steps_left())).unwrap());
    assert_eq!(
        Vec::from_iter(steps.skip_while(|(was_posed, _)| !was_posed).take(4)),
        [(true, 2), (false, 1), (false, 0), (true, 2)]
    );
}
