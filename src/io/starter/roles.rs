//! Which clip plays which role, going by names such as `Armature|Man_Walk`, `Jog_Fwd_Loop` and `Running_A`.

use crate::clip::RawClip;
use crate::rig::words::{unqualified, words};

/// The roles that were filled, in the order that a graph lists them.
pub(super) type Cast<'a> = Vec<(&'static str, &'a RawClip)>;

pub(super) const ATTACKS: [&str; 3] = ["attack_1", "attack_2", "attack_3"];

/// Words that do not make a clip a special case.
const PLAIN: &str = "a anim animation cycle forward forwards fwd in inplace loop melee neutral place";
const IDLE: &str = "idle idling breathing survey stand";
const WALK: &str = "walk walking";
const RUN: &str = "run running jog jogging gallop";
const GAIT: &str = "strafe strafing walk walking run running jog jogging";
const BACK: &str = "back backward backwards bwd";
const JUMP: &str = "jump jumping";
const ATTACK: &str = "attack slash chop slice swing punch jab cross stab kick bite";
/// Words that rule a clip out of plain standing and moving.
const SPECIAL: &str = "aim attack climb crawl crouch crouching death end hit jump lie pose shoot sit sitting start \
                       stop swim to turn up wall";
const SIDEWAYS: &str = "left right back backward backwards bwd strafe";

/// A role, and the ways to find it, best first. A way is groups of words: a name needs one word from every group.
struct Rule {
    role: &'static str,
    ways: &'static [&'static [&'static str]],
    never: &'static [&'static str],
}

const RULES: [Rule; 16] = [
    Rule { role: "idle", ways: &[&[IDLE]], never: &[SPECIAL, "fall falling"] },
    Rule { role: "walk", ways: &[&[WALK]], never: &[SPECIAL, SIDEWAYS] },
    Rule { role: "run", ways: &[&["jog jogging"], &[RUN], &["sprint"]], never: &[SPECIAL, SIDEWAYS] },
    Rule { role: "sprint", ways: &[&["sprint sprinting"]], never: &[SPECIAL, SIDEWAYS] },
    Rule { role: "back", ways: &[&[GAIT, BACK]], never: &[SPECIAL, "left right"] },
    Rule { role: "left", ways: &[&[GAIT, "left"]], never: &[SPECIAL, BACK] },
    Rule { role: "right", ways: &[&[GAIT, "right"]], never: &[SPECIAL, BACK] },
    Rule { role: "jump", ways: &[&[JUMP, "start takeoff"], &[JUMP]], never: &["idle land landing loop attack"] },
    Rule { role: "fall", ways: &[&["fall falling"], &[JUMP, "idle loop"]], never: &["to death land landing"] },
    Rule { role: "land", ways: &[&["land landing"]], never: &[] },
    Rule { role: "roll", ways: &[&["roll dodge dash", "rm"], &["roll dodge dash"]], never: &[SIDEWAYS] },
    Rule { role: ATTACKS[0], ways: &[&[ATTACK]], never: &["block enter exit idle rm"] },
    Rule { role: ATTACKS[1], ways: &[&[ATTACK]], never: &["block enter exit idle rm"] },
    Rule { role: ATTACKS[2], ways: &[&[ATTACK]], never: &["block enter exit idle rm"] },
    Rule { role: "hit", ways: &[&["hit hurt damage flinch"]], never: &["block"] },
    Rule { role: "death", ways: &[&["death die dying dead"]], never: &["pose"] },
];

pub(super) fn cast(clips: &[RawClip]) -> Cast<'_> {
    let playable = clips.iter().filter(|clip| !clip.tracks.is_empty());
    let mut free: Vec<_> = playable.map(|clip| (clip, words(unqualified(&clip.name)))).collect();
    let (mut cast, mut first_attack) = (Cast::new(), Vec::new());
    for rule in &RULES {
        let find = |way: &&[&str]| {
            let ranked = free.iter().enumerate().filter_map(|(index, (_, name))| {
                // A combo keeps to one weapon, whose name comes first.
                let kinship = name.iter().zip(&first_attack).take_while(|(a, b)| a == b).count();
                let kinship = if ATTACKS.contains(&rule.role) { kinship.min(2) } else { 0 };
                Some((usize::MAX - kinship, rank(name, way, rule.never)?, index))
            });
            ranked.min().map(|(.., index)| index)
        };
        if let Some(index) = rule.ways.iter().find_map(find) {
            let (clip, name) = free.remove(index);
            if rule.role == ATTACKS[0] {
                first_attack = name;
            }
            cast.push((rule.role, clip));
        }
    }
    without_strays(cast)
}

/// Leaves out the roles that make no sense without another.
fn without_strays(mut cast: Cast) -> Cast {
    let roles: Vec<_> = cast.iter().map(|(role, _)| *role).collect();
    let has = |role| roles.contains(&role);
    let moves = has("walk") || has("run");
    cast.retain(|(role, _)| match *role {
        "back" => has("idle") && moves,
        "left" | "right" => has("idle") && moves && has("left") && has("right") && has("back"),
        "land" => (has("idle") || moves) && (has("jump") || has("fall")),
        _ => has("idle") || moves,
    });
    cast
}

/// How poorly a name fits, if it does: its words beyond those wanted, then how late a synonym it uses.
fn rank(name: &[String], groups: &[&str], never: &[&str]) -> Option<(usize, usize)> {
    let holds = |list: &str, word: &str| list.split(' ').any(|known| known == word);
    if name.iter().any(|word| never.iter().any(|list| holds(list, word))) {
        return None;
    }
    let synonyms = groups.iter().map(|group| group.split(' ').position(|known| name.iter().any(|word| word == known)));
    let is_extra = |word: &&String| {
        !word.starts_with(char::is_numeric) && !holds(PLAIN, word) && !groups.iter().any(|group| holds(group, word))
    };
    Some((name.iter().filter(is_extra).count(), synonyms.sum::<Option<usize>>()?))
}
