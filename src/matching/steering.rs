//! From what the game asks for to the path that is searched for, and from the clip that plays back to that path.

use glam::Vec2;

use super::spot::{wrapped, yaw_between};
use super::{AHEAD, Database, Features, Filter, INTERVAL, Moment, STANDING, Spot, Turn};

/// The seconds in which it means to be back on a capsule that it follows.
const CATCHING_UP: f32 = 0.3;
/// At full steering: the most that a clip is sped up or slowed, and by which that changes at one search.
const MOST_TEMPO: f32 = 0.15;
const TEMPO_STEP: f32 = 0.06;
/// At full steering, the most that is added to the root's velocity, as a share of its speed.
const MOST_SLIDE: f32 = 0.2;
/// How far a query's body velocity is drawn toward the wanted one. Without that, a walk's own would keep it from a run.
const URGE: f32 = 0.5;
/// The radians a second that a moving character is to be able to turn, and the least of those that steering may add.
const AGILITY: f32 = 4.0;
const LEAST_HELP: f32 = 1.5;

/// Where the game wants a character to go, in its present frame.
#[derive(Clone, Copy)]
pub(crate) enum Goal {
    Velocity(Vec2),
    /// At the times [`AHEAD`].
    Path([Vec2; 3]),
}

/// All that the game asks for.
#[derive(Clone, Copy)]
pub(crate) struct Request {
    pub goal: Goal,
    /// Zero to face along the way.
    pub facing: Vec2,
    /// The offset to what it follows.
    pub capsule: Vec2,
    /// The seconds in which a difference in velocity or in facing is to be halved.
    pub half_life: f32,
    pub filter: Filter,
}

/// What a search looks for.
#[derive(Clone, Copy)]
pub(crate) struct Wish {
    /// At the times [`AHEAD`].
    pub path: [Spot; 3],
    /// The velocity that the path has at the next search, as seen from here, and what is added to it to catch up.
    pub velocity: Vec2,
    catching_up: Vec2,
    /// What the path has been [stretched](Database::stretch) by.
    stretch: f32,
}

impl Database {
    /// The path that closes in on the goal from `velocity`. `present` is the speed of the take that is playing.
    pub fn wish(&self, request: &Request, velocity: Vec2, present: f32) -> Wish {
        // No clip would match a speed far above the fastest, and all would do equally badly.
        let fastest = self.coverage.top_speed * (1.0 + MOST_TEMPO + MOST_SLIDE);
        let (velocity, capsule) =
            (velocity.clamp_length_max(fastest), request.capsule.clamp_length_max(self.anatomy.size));
        let third = libm::exp2f(-AHEAD[0] / request.half_life);
        let left = [third, third * third, third * third * third];
        let yaw_toward = |way: Vec2| match request.facing.length_squared() > 1e-12 {
            true => Some(yaw_between(self.forward, request.facing)),
            false => (way.length() > STANDING * self.anatomy.size).then(|| yaw_between(self.forward, way)),
        };
        let stretch = |way: Vec2, yaw: f32| self.stretch(Turn::by(-yaw).level(way), present, &request.filter);
        let (places, yaws, velocity, stretch) = match request.goal {
            Goal::Velocity(goal) => {
                let goal = goal.clamp_length_max(fastest);
                let yaw = yaw_toward(goal).unwrap_or(0.0);
                let (stretch, lag) = (stretch(goal, yaw), request.half_life / std::f32::consts::LN_2);
                let to = goal * stretch;
                let from = (velocity * stretch).clamp_length_max(velocity.length().max(to.length()));
                let places = [0, 1, 2].map(|point| to * AHEAD[point] + (from - to) * ((1.0 - left[point]) * lag));
                let next = goal + (velocity - goal) * libm::exp2f(-INTERVAL as f32 / request.half_life);
                (places, [yaw; 3], next, stretch)
            }
            Goal::Path(points) => {
                let [a, b, c] = [0, 1, 2].map(|point| points[point].clamp_length_max(fastest * AHEAD[point]));
                let (ways, mut yaw) = ([b * 1.5, (c - a) * 1.5, (c - b) * 3.0], 0.0);
                let yaws = ways.map(|way| {
                    yaw += yaw_toward(way).map_or(0.0, |own| wrapped(own - yaw));
                    yaw
                });
                // That of the parabola through the first two points, half way to the next search.
                let next = (a * 4.0 - b) * 1.5 + (b - a * 2.0) * (4.5 * INTERVAL as f32);
                let is_steady = (ways[2].length() - next.length()).abs() < 0.3 * next.length();
                let stretch = if is_steady { stretch(ways[2], yaw) } else { 1.0 };
                ([a, b, c].map(|place| place * stretch), yaws, next, stretch)
            }
        };
        let spot = |point: usize| {
            let made = 1.0 - left[point];
            Spot { at: places[point] + capsule * made, yaw: yaws[point] * made }
        };
        Wish { path: [0, 1, 2].map(spot), velocity, catching_up: capsule / CATCHING_UP, stretch }
    }

    /// What to search for, to go on from a pose.
    pub fn query(&self, pose: Features, wish: &Wish) -> Features {
        pose.with_path(&wish.path, self.forward).with_velocity_toward(wish.velocity * wish.stretch, URGE)
    }

    /// The speed to play a moment at until the next search, and what to add to its root's velocity and rate of turn.
    /// `path` is its own future, `tempo` its speed so far, and `amount` how much steering is allowed.
    pub fn steer(&self, (now, path): (Moment, [[Vec2; 2]; 3]), wish: &Wish, tempo: f32, amount: f32) -> (f32, Spot) {
        let (size, [ahead, facing]) = (self.anatomy.size, path[0]);
        let wanted = wish.path[0].at.length() / wish.stretch;
        let fitting = if ahead.length() > STANDING * size { wanted / ahead.length() } else { 1.0 };
        let (usual, most) = (1.0 + (1.0 / wish.stretch - 1.0) * amount.min(1.0), MOST_TEMPO * amount.min(2.0));
        let fitting = fitting.clamp(usual.min(1.0) * (1.0 - most), usual.max(1.0) * (1.0 + most)).clamp(0.5, 1.5);
        let tempo = fitting.clamp(tempo - TEMPO_STEP, tempo + TEMPO_STEP);
        let own = self.travel(now, INTERVAL * f64::from(tempo)).scaled(1.0 / INTERVAL as f32);
        let wanted = wish.velocity + wish.catching_up;
        let slide = (wanted - own.at).clamp_length_max(amount * MOST_SLIDE * own.at.length().max(STANDING * size));
        // The less that the clips can turn, the more they are turned.
        let help = (AGILITY - self.coverage.top_turn).max(LEAST_HELP);
        let moving = (own.at.length().max(wish.velocity.length()) / (0.5 * size) + own.yaw.abs() / AGILITY).min(1.0);
        let missing = yaw_between(facing, Turn::by(wish.path[0].yaw).level(self.forward));
        let most = amount * help * moving.max(0.05);
        (tempo, Spot { at: slide, yaw: (missing / AHEAD[0]).clamp(-most, most) })
    }
}
