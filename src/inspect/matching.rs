//! Why a motion matcher plays what it does, and what its clips cannot do.

use glam::{Vec2, Vec3};
use serde::{Serialize, Serializer};

use super::report::Reporter;
use crate::matching::{AHEAD, Database, Features, Flaw, Moment, raised};
use crate::math::SimdLevel;
use crate::node::{MatchParts, RecordId, Search};
use crate::param::ParamDef;

/// The frames that are listed besides the one that is playing.
const RIVALS: usize = 4;

/// A motion matcher's data and, while it runs, the search that it would make now.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct MatchReport {
    /// The frames of its clips, at 60 a second. Mirror images are not counted.
    pub frames: usize,
    /// Whether it plays those too.
    pub has_mirrors: bool,
    /// The memory that searching takes, which all its characters share.
    pub bytes: usize,
    /// The two joints that it matches as feet.
    pub feet: [String; 2],
    /// The greatest speed that its clips reach.
    pub top_speed: f32,
    /// The parameter that its `velocity` is, if it is one.
    pub velocity_param: Option<String>,
    /// The parameter that its `facing` is, if it is one.
    pub facing_param: Option<String>,
    /// The parts of clips that it never plays, and why. The wording is for people.
    pub left_out: Vec<String>,
    /// What its clips cannot do, such as "nothing turns left above 3.0 m/s". The wording is for people.
    pub gaps: Vec<String>,
    /// The path that it looks for. It is empty unless the node has started, as the next two are.
    pub wanted: Vec<PathPoint>,
    /// The path of the frame that is playing.
    pub chosen: Vec<PathPoint>,
    /// The frame that is playing, and then the best others, cheapest first.
    pub candidates: Vec<CandidateReport>,
}

/// A point of a character's future, in its present frame.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct PathPoint {
    /// How far ahead it is.
    pub seconds: f32,
    /// Where the character is then.
    pub position: [f32; 3],
    /// The way that it faces.
    pub facing: [f32; 3],
}

/// A frame that a motion matcher could play.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct CandidateReport {
    /// Its clip's name.
    pub clip: String,
    /// Its time, on its file's clock.
    pub seconds: f64,
    /// Whether it is a mirror image.
    pub is_mirrored: bool,
    /// The sum of its costs.
    pub cost: f32,
    /// What each feature costs, by its name in a graph file. Then come `penalty`, near a clip's end or in an odd
    /// gesture, and `bias`. It serialises as an object.
    #[serde(serialize_with = "as_map")]
    pub costs: Vec<(&'static str, f32)>,
}

fn as_map<S: Serializer>(costs: &[(&'static str, f32)], to: S) -> Result<S::Ok, S::Error> {
    to.collect_map(costs.iter().copied())
}

fn path(features: &Features) -> Vec<PathPoint> {
    let point = |(seconds, both): (f32, [Vec2; 2])| {
        let [position, facing] = both.map(|level| Vec3::to_array(&raised(level, 0.0)));
        PathPoint { seconds, position, facing }
    };
    AHEAD.into_iter().zip(features.path()).map(point).collect()
}

fn candidates(data: &Database, Search { now, query, filter, .. }: &Search) -> Vec<CandidateReport> {
    let mut moments = vec![*now];
    for _ in 0..RIVALS {
        let is_new = |moment| moments.iter().all(|&known| !data.is_too_near(known, moment));
        let found = data.cheapest(SimdLevel::best(), (query, filter), f32::INFINITY, &is_new);
        moments.extend(found);
    }
    let report = |moment: Moment| {
        let names = ["feet", "foot_velocities", "body_velocity", "path", "facing", "penalty", "bias"];
        let costs =
            data.costs(&data.features(moment), query).into_iter().chain([data.bias(moment, filter).unwrap_or(0.0)]);
        let (clip, costs) = (&data.takes[moment.take].clip, Vec::from_iter(names.into_iter().zip(costs)));
        let (cost, seconds) = (costs.iter().map(|(_, cost)| cost).sum(), clip.start() + moment.seconds);
        CandidateReport { clip: clip.name().to_owned(), seconds, is_mirrored: moment.is_mirrored, cost, costs }
    };
    let mut reports = Vec::from_iter(moments.into_iter().map(report));
    reports[1..].sort_by(|a, b| a.cost.total_cmp(&b.cost));
    reports
}

pub(super) fn report_match(reporter: Reporter, parts: &MatchParts, record: Option<RecordId>) -> MatchReport {
    let (data, search) = (&*parts.data, record.and_then(|id| parts.search_now(id, reporter.tree, reporter.cells)));
    let left_out = data.takes.iter().flat_map(|take| {
        take.flaws.iter().map(|(range, flaw)| {
            let what = if *flaw == Flaw::TPose { "a T-pose" } else { "a glitch" };
            let [from, to] = [range.start, range.end].map(|seconds| take.clip.start() + seconds);
            format!("{what} in `{}`, from {from:.2} to {to:.2} s", take.clip.name())
        })
    });
    let params = &reporter.tree.tables.params;
    let [velocity_param, facing_param] = parts.steered_by().map(|cell| {
        let entry =
            params.entry_at(cell?).filter(|entry| matches!(entry.def, ParamDef::Vec3(..) | ParamDef::DampedVec3(..)));
        entry.map(|entry| entry.name.to_string())
    });
    MatchReport {
        top_speed: data.coverage.top_speed,
        velocity_param,
        facing_param,
        frames: data.frame_count(),
        has_mirrors: data.across.is_some(),
        bytes: data.bytes(),
        feet: data.anatomy.feet.map(|foot| reporter.tree.tables.rig.joint_names().name(foot).to_owned()),
        left_out: left_out.collect(),
        gaps: data.coverage.gaps(parts.strafes()),
        wanted: search.iter().flat_map(|search| path(&search.query)).collect(),
        chosen: search.iter().flat_map(|search| path(&search.own)).collect(),
        candidates: search.iter().flat_map(|search| candidates(data, search)).collect(),
    }
}

impl MatchReport {
    /// The paths and the candidates, a line each.
    pub(super) fn lines(&self) -> Vec<String> {
        let path = |name: &str, path: &[PathPoint]| {
            let point = |&PathPoint { position: [x, _, z], facing, .. }: &PathPoint| {
                format!(" ({x:.2}, {z:.2}) facing {:.0}°", libm::atan2f(facing[0], facing[2]).to_degrees())
            };
            format!("{name} path:{}", Vec::from_iter(path.iter().map(point)).join(","))
        };
        let candidate = |(place, candidate): (usize, &CandidateReport)| {
            let CandidateReport { clip, seconds, cost, costs, is_mirrored } = candidate;
            let costs =
                costs.iter().filter(|(_, cost)| cost.abs() >= 0.005).map(|(name, cost)| format!("{name} {cost:.2}"));
            let (role, side) = (if place == 0 { "playing" } else { "or" }, if *is_mirrored { " mirrored" } else { "" });
            format!("{role} {clip}{side} at {seconds:.2} s, cost {cost:.2}: {}", Vec::from_iter(costs).join(", "))
        };
        let paths = [("wanted", &self.wanted), ("chosen", &self.chosen)].into_iter().filter(|(_, own)| !own.is_empty());
        paths.map(|(name, own)| path(name, own)).chain(self.candidates.iter().enumerate().map(candidate)).collect()
    }
}
