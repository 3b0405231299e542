//! `playgraph check`.

use std::io::Write;
use std::path::PathBuf;

use anyhow::Result;
use playgraph::{Diagnostic, ErrorKind, Loader};
use serde_json::{Value, json};

use crate::loading::for_the_command;
use crate::output::{Output, complain};

#[derive(clap::Args)]
pub struct Args {
    /// A graph file
    graph: PathBuf,
}

pub fn main(args: &Args, loader: &Loader, out: &mut Output) -> Result<()> {
    let graph = || loader.load(&args.graph).map(|def| (def.clips().clone(), def.warnings().to_vec()));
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
        let report = json!({"ok": errors.is_empty(), "errors": describe(errors), "warnings": describe(warnings)});
        // A closed pipe must not turn a failed check into a quiet exit.
        out.json_line(&report).or_else(|error| if errors.is_empty() { Err(error) } else { Ok(()) })?;
    }
    warnings.iter().for_each(|warning| complain("warning", warning));
    let (clips, warnings) = loaded?;
    if !out.json {
        writeln!(out, "{}: ok, with {} clips and {} warnings", args.graph.display(), clips.len(), warnings.len())?;
    }
    Ok(())
}

fn describe(diagnostics: &[Diagnostic]) -> Vec<Value> {
    let describe = |one: &Diagnostic| {
        let (line, column) = one.place.as_ref().map(|place| (place.line, place.column)).unzip();
        json!({"file": one.file, "line": line, "column": column, "message": for_the_command(&one.message)})
    };
    diagnostics.iter().map(describe).collect()
}
