//! A window that plays and edits a graph, and follows every save.

mod app;
mod args;
mod document;
mod layout;
mod play;
mod scene;
mod stage;
mod task;
mod ui;

use std::cell::Cell;
use std::io::{self, Write};
use std::process::ExitCode;

use clap::Parser;
use eframe::egui::ViewportBuilder;

use args::Args;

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
