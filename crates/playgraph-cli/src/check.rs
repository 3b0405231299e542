//! `playgraph check`.

use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::Result;
use playgraph::{Character, Diagnostic, ErrorKind, Loader, MatchReport, NodeReport};
use playgraph_tooling::terminal::counted;
use serde_json::{Value, json};

use crate::loading::load_graph;
use crate::output::{Output, complain, for_the_command, plain};

#[derive(clap::Args)]
pub struct Args {
    /// A graph file or a clip pack
    graph: PathBuf,
}

/// What a file that loads has in it.
struct Contents {
    clip_count: usize,
    warnings: Vec<Diagnostic>,
    /// Each `Match` node's name and report.
    matchers: Vec<(String, MatchReport)>,
}

pub fn main(args: &Args, loader: &Loader, out: &mut Output) -> Result<()> {
    let loaded = load(loader, &args.graph);
    let (errors, warnings, matchers) = match &loaded {
        Ok(contents) => (&[][..], &contents.warnings[..], &contents.matchers[..]),
        Err(error) => (error.diagnostics(), &[][..], &[][..]),
    };
    if out.json {
        let matching =
            matchers.iter().map(|(name, own)| json!({"name": name, "left_out": own.left_out, "gaps": own.gaps}));
        let report = json!({
            "ok": errors.is_empty(),
            "errors": describe(errors),
            "warnings": describe(warnings),
            "matching": Vec::from_iter(matching),
        });
        // A closed pipe must not turn a failed check into a quiet exit.
        out.json_line(&report).or_else(|error| if errors.is_empty() { Err(error) } else { Ok(()) })?;
    }
    warnings.iter().for_each(|warning| complain("warning", warning));
    let contents = loaded?;
    if out.json { Ok(()) } else { report(&contents, &args.graph, out) }
}

fn load(loader: &Loader, path: &Path) -> playgraph::Result<Contents> {
    let def = match load_graph(loader, path) {
        // A file that lists clips and has no root can only be meant as a pack.
        Err(error) if error.kind() == ErrorKind::NoRoot => {
            let clip_count = loader.load_pack(path)?.len();
            return Ok(Contents { clip_count, warnings: Vec::new(), matchers: Vec::new() });
        }
        def => def?,
    };
    let matcher = |node: &NodeReport| Some((node.name.clone()?, *node.matching.clone()?));
    let matchers = Character::new(&def).report().nodes().filter_map(matcher).collect();
    Ok(Contents { clip_count: def.clips().len(), warnings: def.warnings().to_vec(), matchers })
}

fn report(contents: &Contents, path: &Path, out: &mut Output) -> Result<()> {
    for (name, matcher) in &contents.matchers {
        let (minutes, kilobytes) = (matcher.frames as f64 / 3600.0, matcher.bytes / 1000);
        let mirrors = if matcher.has_mirrors { " and their mirror images" } else { "" };
        writeln!(out, "`{}` matches {minutes:.1} minutes{mirrors}, in {kilobytes} kB", plain(name))?;
        matcher.left_out.iter().try_for_each(|part| writeln!(out, "  it leaves out {}", plain(part)))?;
        matcher.gaps.iter().try_for_each(|gap| writeln!(out, "  {}", plain(gap)))?;
    }
    let (clips, warnings) = (counted(contents.clip_count, "clip"), counted(contents.warnings.len(), "warning"));
    Ok(writeln!(out, "{}: ok, with {clips} and {warnings}", path.display())?)
}

fn describe(diagnostics: &[Diagnostic]) -> Vec<Value> {
    let describe = |one: &Diagnostic| {
        let (line, column) = one.place.as_ref().map(|place| (place.line, place.column)).unzip();
        json!({"file": one.file, "line": line, "column": column, "message": for_the_command(&one.message)})
    };
    diagnostics.iter().map(describe).collect()
}
