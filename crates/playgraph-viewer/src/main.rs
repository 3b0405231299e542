//! A window that plays and edits a graph, and follows every save.

mod app;
mod document;
mod layout;
mod play;
mod scene;
mod stage;
mod task;
mod ui;

use std::cell::Cell;
use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use clap::Parser;
use eframe::egui::ViewportBuilder;

/// Play and edit a graph or a model, in a window that follows every save.
#[derive(Parser)]
#[command(version)]
struct Args {
    /// A graph (.ron), or a glTF, GLB, VRM, FBX or BVH model; one can be dropped on the window too
    file: Option<PathBuf>,
    /// Watch a running game that calls `playgraph_attach::serve`, on this port of this machine or the usual one
    #[arg(long, value_name = "PORT", num_args = 0..=1, require_equals = true)]
    attach: Option<Option<u16>>,
    /// Draw a few frames, write the window to this PNG file, and exit
    #[arg(long, value_name = "FILE", value_parser = png_path)]
    screenshot: Option<PathBuf>,
    /// For the viewer's own tests: keep this JSON file up to date with its state and the places of its controls
    #[arg(long, hide = true, value_name = "FILE", value_parser = json_path)]
    status: Option<PathBuf>,
}

// These keep a slip such as `--screenshot hero.ron` from replacing the graph.
fn png_path(text: &str) -> Result<PathBuf, &'static str> {
    text.to_lowercase().ends_with(".png").then(|| text.into()).ok_or("it must end in `.png`")
}

fn json_path(text: &str) -> Result<PathBuf, &'static str> {
    text.to_lowercase().ends_with(".json").then(|| text.into()).ok_or("it must end in `.json`")
}

fn main() -> ExitCode {
    let (args, failure) = (Args::parse(), Cell::new(None));
    let viewport = ViewportBuilder::default().with_inner_size([1440.0, 860.0]).with_min_inner_size([900.0, 520.0]);
    let mut options = eframe::NativeOptions { viewport, dithering: false, ..Default::default() };
    // Another crate of the build may have turned GL on. The viewer does not draw with it, and so does not load its driver.
    if let eframe::egui_wgpu::WgpuSetup::CreateNew(setup) = &mut options.wgpu_options.wgpu_setup {
        setup.instance_descriptor.backends &= wgpu::Backends::PRIMARY;
    }
    let ran = eframe::run_native(
        "playgraph",
        options,
        Box::new(|context| {
            let gpu = context.wgpu_render_state.clone().ok_or("there is no GPU device")?;
            // The thread that reads a screenshot back may hold the device last. It would then unload the driver while the
            // program's exit runs the driver's handlers.
            std::mem::forget(gpu.device.clone());
            Ok(Box::new(app::App::new(&context.egui_ctx, gpu, args, &failure)))
        }),
    );
    let way_out = "It needs a display and a Vulkan, Metal or DirectX 12 driver. `playgraph render` needs neither.";
    let failure = ran.err().map(|error| format!("cannot open a window: {error}\n{way_out}")).or(failure.take());
    failure.map_or(ExitCode::SUCCESS, |message| {
        // There is nowhere left to report that this failed.
        let _ = writeln!(io::stderr(), "error: {message}");
        ExitCode::FAILURE
    })
}
