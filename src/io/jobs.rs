//! The kinds of job that graph files may name, and their arguments.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::de::DeserializeOwned;

use super::reader::{Reader, explain, options};
use super::syntax::{Leaf, Table};
use crate::base::error::{Error, Result};
use crate::base::origin::At;
use crate::builtin;
use crate::def::JobFactory;
use crate::job::{AnyJob, Batched, JobSetup};

/// Makes a job from the text of its arguments, in each way that the text could be meant.
type Make = dyn Fn(&[String], &mut JobSetup) -> Result<Box<dyn AnyJob>> + Send + Sync;

#[derive(Clone)]
pub(super) struct JobKinds(BTreeMap<String, Arc<Make>>);

impl Default for JobKinds {
    fn default() -> Self {
        let mut kinds = Self(BTreeMap::new());
        kinds.add("two_bone_ik", |args: builtin::TwoBoneIk, setup| args.bind(setup).map(Batched::new));
        kinds.add("plant_feet", |args: builtin::PlantFeet, setup| args.bind(setup).map(Batched::new));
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
        let make = move |spellings: &[String], setup: &mut JobSetup| {
            let attempts =
                spellings.iter().map(|text| options().from_str::<A>(text).map_err(|error| explain(&error.code)));
            let args = attempts.reduce(|first, other| first.or_else(|error| other.map_err(|_| error)));
            let args = args
                .unwrap_or_else(|| Err(Error::invalid("there are none")))
                .map_err(|error| error.context("in `args`"))?;
            Ok(Box::new(make(args, setup)?) as Box<dyn AnyJob>)
        };
        self.0.insert(kind.to_owned(), Arc::new(make));
    }

    pub fn factory<'a>(&self, reader: &mut Reader<'a>, kind: Leaf<'a>, args: Option<Leaf<'a>>) -> At<JobFactory> {
        let kind = reader.name(kind);
        let spellings = args.map_or_else(|| vec!["()".to_owned(), "{}".to_owned()], |args| spellings(reader, args));
        let make = self.0.get(&kind.value).cloned();
        let make =
            make.ok_or_else(|| Error::not_found("registered job", &kind.value, self.0.keys().map(String::as_str)));
        let name = kind.value.clone();
        let make = move |setup: &mut JobSetup| {
            make.clone()?(&spellings, setup).map_err(|error| error.context(format_args!("job `{name}`")))
        };
        kind.with(JobFactory { make: Arc::new(make), recipe: None })
    }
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
