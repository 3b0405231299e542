//! The kinds of job that graph files may name, and their arguments.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::de::DeserializeOwned;

use super::reader::{Reader, explain, options};
use super::syntax::{Leaf, Table};
use crate::base::error::{Error, Result, suggestion};
use crate::base::origin::At;
use crate::builtin;
use crate::def::JobFactory;
use crate::job::{AnyJob, Batched, Job, JobSetup};

/// Makes a job from the text of its arguments, in each way that the text could be meant.
type Make = dyn Fn(&[String], &mut JobSetup) -> Result<Box<dyn AnyJob>> + Send + Sync;

#[derive(Clone)]
pub(super) struct JobKinds {
    known: BTreeMap<(Role, String), Arc<Make>>,
    pub passes_unknown: bool,
}

/// Which node of a file names a kind.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Role {
    Job,
    Logic,
}

/// Stands for a job or a logic node that only the game has.
#[derive(Clone)]
struct Passing;

impl Job for Passing {}

impl Default for JobKinds {
    fn default() -> Self {
        let mut kinds = Self { known: BTreeMap::new(), passes_unknown: false };
        kinds.add("two_bone_ik", |args: builtin::TwoBoneIk, setup| args.bind(setup).map(Batched::new));
        kinds.add_boxed((Role::Job, "plant_feet"), |args: builtin::PlantFeet, setup| args.bind(setup));
        kinds.add("stride", |args: builtin::Stride, setup| args.bind(setup).map(Batched::new));
        kinds.add("ragdoll", |args: builtin::Ragdoll, setup| args.bind(setup));
        kinds.add("look_at", |args: builtin::LookAt, setup| args.bind(setup).map(Batched::new));
        kinds.add("chain_ik", |args: builtin::ChainIk, setup| args.bind(setup));
        kinds.add("twist", |args: builtin::Twist, setup| args.bind(setup));
        kinds.add("corrective", |args: builtin::Corrective, setup| args.bind(setup));
        kinds.add("spring", |args: builtin::Spring, setup| args.bind(setup));
        kinds.add("vrm", |args: builtin::Vrm, setup| args.bind(setup));
        kinds
    }
}

impl JobKinds {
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
        let make = move |spellings: &[String], setup: &mut JobSetup| {
            let attempts =
                spellings.iter().map(|text| options().from_str::<A>(text).map_err(|error| explain(&error.code)));
            let args = attempts.reduce(|first, other| first.or_else(|error| other.map_err(|_| error)));
            let args = args
                .unwrap_or_else(|| Err(Error::invalid("there are none")))
                .map_err(|error| error.context("in `args`"))?;
            make(args, setup)
        };
        self.known.insert((role, kind.to_owned()), Arc::new(make));
    }

    pub fn factory<'a>(
        &self,
        reader: &mut Reader<'a>,
        (kind, role): (Leaf<'a>, Role),
        args: Option<Leaf<'a>>,
    ) -> At<JobFactory> {
        let kind = reader.name(kind);
        let spellings = args.map_or_else(|| vec!["()".to_owned(), "{}".to_owned()], |args| spellings(reader, args));
        let (name, what) = (kind.value.clone(), if role == Role::Job { "job" } else { "logic node" });
        let known = || self.known.keys().filter(|known| known.0 == role).map(|known| &*known.1);
        let make = self.known.get(&(role, name.clone())).cloned().or_else(|| {
            // What is one or two keys away from a known kind is a slip, and no job of the game's.
            let is_slip = || {
                known()
                    .any(|known| name.len() < 40 && strsim::damerau_levenshtein(known, &name) <= 2.min(name.len() / 4))
            };
            let warning = format!(
                "no registered {what} `{name}`, so it passes its first input through{}",
                suggestion(&name, known())
            );
            (self.passes_unknown && !is_slip()).then(|| passing(warning))
        });
        let make = make.ok_or_else(|| Error::not_found(&format!("registered {what}"), &name, known()));
        let make = move |setup: &mut JobSetup| {
            make.clone()?(&spellings, setup).map_err(|error| error.context(format_args!("{what} `{name}`")))
        };
        kind.with(JobFactory { make: Arc::new(make), recipe: None })
    }
}

fn passing(warning: String) -> Arc<Make> {
    Arc::new(move |spellings, setup| {
        setup.uses_only([]);
        setup.asked.borrow_mut().warnings.push(warning.clone());
        // The real job would read the parameters that its arguments name.
        let words = spellings[0].split(|letter: char| !letter.is_alphanumeric() && letter != '_');
        words.filter(|word| setup.table.has_prefixed(setup.prefix, word)).for_each(|word| _ = setup.entry(word));
        Ok(Box::new(Passing))
    })
}

/// RON spells a struct `(name: ..)` and a map `{"name": ..}`. Arguments written as a map may be meant for either.
fn spellings<'a>(reader: &mut Reader<'a>, args: Leaf<'a>) -> Vec<String> {
    let written = args.trim().get_ron();
    if !written.starts_with('{') {
        reader.bytes += written.len();
        return vec![written.to_owned()];
    }
    let table = reader.get::<Table<Leaf>>(args).value;
    let fields = table
        .0
        .iter()
        .map(|(key, value)| format!("r#{}: {}\n,", key.trim().get_ron().trim_matches('"'), value.get_ron()));
    vec![format!("({})", fields.collect::<String>()), written.to_owned()]
}
