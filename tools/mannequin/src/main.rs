//! Generates the demo character, `assets/mannequin.glb`, and more clips for it, `assets/action.glb`.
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

use body::Body;
use clips::{Clip, bake_actions, bake_basics};

const ASSET: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../assets/mannequin.glb");
const ACTION_ASSET: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../assets/action.glb");
const USAGE: &str = "usage: playgraph-mannequin                    write assets/mannequin.glb and assets/action.glb
       playgraph-mannequin FILE.glb           write the character with its basic clips
       playgraph-mannequin --action FILE.glb  write the character with its action clips
       playgraph-mannequin --strips DIR       draw every clip into DIR";

fn main() -> ExitCode {
    let arguments: Vec<OsString> = env::args_os().skip(1).collect();
    let is_glb = |path| Path::new(path).extension().is_some_and(|extension| extension == "glb");
    let result = match arguments.as_slice() {
        [] => write_glb(ASSET.as_ref(), bake_basics).and_then(|()| write_glb(ACTION_ASSET.as_ref(), bake_actions)),
        [flag] if flag == "--help" || flag == "-h" => {
            println!("{USAGE}");
            Ok(())
        }
        [flag, folder] if flag == "--strips" => write_strips(folder.as_ref()),
        [flag, path] if flag == "--action" && is_glb(path) => write_glb(path.as_ref(), bake_actions),
        [path] if is_glb(path) => write_glb(path.as_ref(), bake_basics),
        _ => Err(USAGE.into()),
    };
    if let Err(error) = result {
        eprintln!("{error}");
        return ExitCode::FAILURE;
    }
    ExitCode::SUCCESS
}

fn write_glb(path: &Path, bake: fn(&Body) -> Vec<Clip>) -> Result<(), Box<dyn Error>> {
    let body = Body::build();
    let bytes = glb::write(&body, &bake(&body));
    fs::write(path, &bytes).map_err(|error| format!("cannot write {}: {error}", path.display()))?;
    println!("wrote {} ({} bytes)", path.display(), bytes.len());
    Ok(())
}

fn write_strips(folder: &Path) -> Result<(), Box<dyn Error>> {
    fs::create_dir_all(folder).map_err(|error| format!("cannot create {}: {error}", folder.display()))?;
    let body = Body::build();
    let clips: Vec<_> = bake_basics(&body).into_iter().chain(bake_actions(&body)).collect();
    pictures::write_all(&body, &clips, folder)?;
    println!("wrote strips to {}", folder.display());
    Ok(())
}
