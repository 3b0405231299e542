//! The kinds of job that graph files may name, and their arguments.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::de::DeserializeOwned;

use super::args::Arg;
#[cfg(not(bundles_only))]
use super::text::ArgsText;
use crate::base::error::{Error, Result, suggestion};
use crate::base::stored::stored;
use crate::builtin::Recipe;
use crate::def::{JobFactory, JobOrigin};
use crate::job::{AnyJob, Job, JobSetup};

/// A job as a file names it.
pub(super) struct NamedJob {
    pub role: Role,
    pub kind: String,
    pub args: Args,
}

pub(super) enum Args {
    #[cfg(not(bundles_only))]
    Text(ArgsText),
    /// From a bundle.
    Parsed(Arg),
}

impl Args {
    fn get<A: DeserializeOwned>(&self) -> Result<A> {
        match self {
            #[cfg(not(bundles_only))]
            Self::Text(text) => text.get(),
            Self::Parsed(arg) => A::deserialize(arg).map_err(|error| Error::invalid(error.to_string())),
        }
    }

    /// Text in which the names of any parameters that it mentions stand as words.
    fn words(&self) -> String {
        match self {
            #[cfg(not(bundles_only))]
            Self::Text(text) => text.as_written().to_owned(),
            Self::Parsed(arg) => arg.texts().join(" "),
        }
    }
}

type Make = dyn Fn(&Args, &mut JobSetup) -> Result<Box<dyn AnyJob>> + Send + Sync;

#[derive(Clone)]
pub(super) struct JobKinds {
    known: BTreeMap<(Role, String), Arc<Make>>,
    /// The known kinds that are still the engine's own.
    builtin: Vec<&'static str>,
    pub passes_unknown: bool,
}

/// Which node of a file names a kind.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Role {
    Job,
    Logic,
}

stored!(enum Role { 0 => Job, 1 => Logic });

/// Stands for a job or a logic node that only the game has.
#[derive(Clone)]
struct Passing;

impl Job for Passing {}

impl Default for JobKinds {
    fn default() -> Self {
        let mut kinds = Self { known: BTreeMap::new(), builtin: Vec::new(), passes_unknown: false };
        kinds.add_builtin("two_bone_ik", Recipe::TwoBoneIk);
        kinds.add_builtin("plant_feet", Recipe::PlantFeet);
        kinds.add_builtin("stride", Recipe::Stride);
        kinds.add_builtin("ragdoll", Recipe::Ragdoll);
        kinds.add_builtin("look_at", Recipe::LookAt);
        kinds.add_builtin("chain_ik", Recipe::ChainIk);
        kinds.add_builtin("twist", Recipe::Twist);
        kinds.add_builtin("corrective", Recipe::Corrective);
        kinds.add_builtin("spring", Recipe::Spring);
        kinds.add_builtin("vrm", Recipe::Vrm);
        kinds
    }
}

impl JobKinds {
    fn add_builtin<A: DeserializeOwned + 'static>(&mut self, kind: &'static str, recipe: fn(A) -> Recipe) {
        self.add_boxed((Role::Job, kind), move |args, setup| recipe(args).bind(setup));
        self.builtin.push(kind);
    }

    pub fn add<A: DeserializeOwned, J: AnyJob>(
        &mut self,
        kind: &str,
        make: impl Fn(A, &mut JobSetup) -> Result<J> + Send + Sync + 'static,
    ) {
        self.add_boxed((Role::Job, kind), move |args, setup| Ok(Box::new(make(args, setup)?)));
    }

    pub fn add_boxed<A: DeserializeOwned>(
        &mut self,
        (role, kind): (Role, &str),
        make: impl Fn(A, &mut JobSetup) -> Result<Box<dyn AnyJob>> + Send + Sync + 'static,
    ) {
        let make = move |args: &Args, setup: &mut JobSetup| {
            make(args.get().map_err(|error| error.context("in `args`"))?, setup)
        };
        self.known.insert((role, kind.to_owned()), Arc::new(make));
        self.builtin.retain(|&own| (role, kind) != (Role::Job, own));
    }

    pub fn factory(&self, job: NamedJob) -> JobFactory {
        let (role, job) = (job.role, Arc::new(job));
        let (name, what) = (job.kind.clone(), if role == Role::Job { "job" } else { "logic node" });
        let known = || self.known.keys().filter(|known| known.0 == role).map(|known| &*known.1);
        let make = self.known.get(&(role, name.clone())).cloned().or_else(|| {
            // What is one or two keys away from a known kind is a slip, and no job of the game's.
            let is_slip = || {
                let written = name.to_lowercase();
                known().any(|known| {
                    name.len() < 40 && strsim::damerau_levenshtein(known, &written) <= 2.min(name.len() / 4)
                })
            };
            let warning = format!(
                "no registered {what} `{name}`, so it passes its first input through{}",
                suggestion(&name, known())
            );
            (self.passes_unknown && !is_slip()).then(|| passing(warning))
        });
        let make = make.ok_or_else(|| Error::not_found(&format!("registered {what}"), &name, known()));
        let origin = JobOrigin::Named(job.clone());
        let builtin_kind = self.builtin.iter().copied().find(|&own| role == Role::Job && own == name);
        let make = move |setup: &mut JobSetup| {
            make.clone()?(&job.args, setup).map_err(|error| error.context(format_args!("{what} `{name}`")))
        };
        JobFactory { make: Arc::new(make), origin, builtin_kind }
    }
}

fn passing(warning: String) -> Arc<Make> {
    Arc::new(move |args, setup| {
        setup.uses_only([]);
        setup.asked.borrow_mut().warnings.push(warning.clone());
        // The real job would read the parameters that its arguments name.
        let words = args.words();
        let words = words.split(|letter: char| !letter.is_alphanumeric() && letter != '_');
        words.filter(|word| setup.table.has_prefixed(setup.prefix, word)).for_each(|word| _ = setup.entry(word));
        Ok(Box::new(Passing))
    })
}
