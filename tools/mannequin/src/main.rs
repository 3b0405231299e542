//! Generates the demo character, `assets/mannequin.glb`.
//!
//! `clips` describes motion as `controls`, `solve` turns those into poses of the `rig`, and `glb` writes them out
//! with the mesh from `body`.

mod body;
mod clips;
mod controls;
mod glb;
mod math;
mod pictures;
mod rig;
mod solve;
#[cfg(test)]
mod tests;

use std::{env, error::Error, ffi::OsString, fs, path::Path, process::ExitCode};

const ASSET: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../assets/mannequin.glb");
const USAGE: &str = "usage: playgraph-mannequin [FILE.glb]    write the character (default: assets/mannequin.glb)
       playgraph-mannequin --strips DIR  draw every clip into DIR";

fn main() -> ExitCode {
    let arguments: Vec<OsString> = env::args_os().skip(1).collect();
    let result = match arguments.as_slice() {
        [] => write_glb(ASSET.as_ref()),
        [flag] if flag == "--help" || flag == "-h" => {
            println!("{USAGE}");
            Ok(())
        }
        [flag, folder] if flag == "--strips" => write_strips(folder.as_ref()),
        [path] if Path::new(path).extension().is_some_and(|extension| extension == "glb") => write_glb(path.as_ref()),
        _ => Err(USAGE.into()),
    };
    if let Err(error) = result {
        eprintln!("{error}");
        return ExitCode::FAILURE;
    }
    ExitCode::SUCCESS
}

fn write_glb(path: &Path) -> Result<(), Box<dyn Error>> {
    let body = body::Body::build();
    let bytes = glb::write(&body, &clips::bake_all(&body));
    fs::write(path, &bytes).map_err(|error| format!("cannot write {}: {error}", path.display()))?;
    println!("wrote {} ({} bytes)", path.display(), bytes.len());
    Ok(())
}

fn write_strips(folder: &Path) -> Result<(), Box<dyn Error>> {
    fs::create_dir_all(folder).map_err(|error| format!("cannot create {}: {error}", folder.display()))?;
    let body = body::Body::build();
    pictures::write_all(&body, &clips::bake_all(&body), folder)?;
    println!("wrote strips to {}", folder.display());
    Ok(())
}
