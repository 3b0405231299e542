//! `playgraph check`.

use std::io::Write;
use std::path::PathBuf;

use anyhow::Result;
use playgraph::{Character, Diagnostic, ErrorKind, GraphDef, Loader, MatchReport, NodeReport};
use playgraph_tooling::terminal::counted;
use serde_json::{Value, json};

use crate::loading::{for_the_command, load_graph};
use crate::output::{Output, complain};

#[derive(clap::Args)]
pub struct Args {
    /// A graph file
    graph: PathBuf,
}

pub fn main(args: &Args, loader: &Loader, out: &mut Output) -> Result<()> {
    let mut matchers = Vec::new();
    let mut graph = || {
        let def = load_graph(loader, &args.graph)?;
        matchers = motion_matchers(&def);
        Ok::<_, playgraph::Error>((def.clips().clone(), def.warnings().to_vec()))
    };
    let pack = || loader.load_pack(&args.graph).map(|clips| (clips, Vec::new()));
    // A file that lists clips and has no root can only be meant as a pack.
    let loaded = match graph() {
        Err(error) if error.kind() == ErrorKind::NoRoot => pack(),
        loaded => loaded,
    };
    let (errors, warnings) = match &loaded {
        Ok((_, warnings)) => (&[][..], &warnings[..]),
        Err(error) => (error.diagnostics(), &[][..]),
    };
    if out.json {
        let matching = Vec::from_iter(
            matchers.iter().map(|(name, own)| json!({"name": name, "left_out": own.left_out, "gaps": own.gaps})),
        );
        let report = json!({"ok": errors.is_empty(), "errors": describe(errors), "warnings": describe(warnings), "matching": matching});
        // A closed pipe must not turn a failed check into a quiet exit.
        out.json_line(&report).or_else(|error| if errors.is_empty() { Err(error) } else { Ok(()) })?;
    }
    warnings.iter().for_each(|warning| complain("warning", warning));
    let (clips, warnings) = loaded?;
    if !out.json {
        for (name, own) in &matchers {
            let (minutes, mirrors) =
                (own.frames as f64 / 3600.0, if own.has_mirrors { " and their mirror images" } else { "" });
            writeln!(
                out,
                "`{}` matches {minutes:.1} minutes{mirrors}, in {} kB",
                name.escape_debug(),
                own.bytes / 1000
            )?;
            own.left_out
                .iter()
                .try_for_each(|part| writeln!(out, "  it leaves out {}", part.replace(char::is_control, " ")))?;
            own.gaps.iter().try_for_each(|gap| writeln!(out, "  {gap}"))?;
        }
        writeln!(
            out,
            "{}: ok, with {} and {}",
            args.graph.display(),
            counted(clips.len(), "clip"),
            counted(warnings.len(), "warning")
        )?;
    }
    Ok(())
}

/// Each with its name.
fn motion_matchers(def: &GraphDef) -> Vec<(String, MatchReport)> {
    let named = |node: &NodeReport| Some((node.name.clone()?, *node.matching.clone()?));
    Character::new(def).report().nodes().filter_map(named).collect()
}

fn describe(diagnostics: &[Diagnostic]) -> Vec<Value> {
    let describe = |one: &Diagnostic| {
        let (line, column) = one.place.as_ref().map(|place| (place.line, place.column)).unzip();
        json!({"file": one.file, "line": line, "column": column, "message": for_the_command(&one.message)})
    };
    diagnostics.iter().map(describe).collect()
}
