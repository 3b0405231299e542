//! The army in a window. Escape closes it.

use std::sync::Arc;
use std::time::Instant;

use wgpu::CurrentSurfaceTexture;
use winit::application::ApplicationHandler;
use winit::event::WindowEvent;
use winit::event_loop::{ActiveEventLoop, EventLoop};
use winit::keyboard::NamedKey;
use winit::window::{Window, WindowId};

use crate::army::Army;
use crate::gpu::{Gpu, Target};
use crate::{Args, Result};

pub fn run(args: &Args) -> Result<()> {
    let way_out = "add `--frames 60 --png army.png` to draw without one";
    let events = EventLoop::new().map_err(|cause| format!("no window can be opened; {way_out}\n{cause}"))?;
    let mut app = App { args, open: None, outcome: Ok(()) };
    events.run_app(&mut app)?;
    app.outcome
}

struct App<'a> {
    args: &'a Args,
    open: Option<Open>,
    outcome: Result<()>,
}

struct Open {
    window: Arc<Window>,
    surface: wgpu::Surface<'static>,
    config: wgpu::SurfaceConfiguration,
    /// None when the surface has to be configured.
    depth: Option<wgpu::Texture>,
    gpu: Gpu,
    army: Army,
    last_frame: Instant,
    /// When the title last changed, and the frames since.
    title: (Instant, u32),
}

impl Open {
    fn new(events: &ActiveEventLoop, args: &Args) -> Result<Self> {
        let size = winit::dpi::PhysicalSize::new(args.width, args.height);
        let window =
            Arc::new(events.create_window(Window::default_attributes().with_title("army").with_inner_size(size))?);
        let display = Box::new(events.owned_display_handle());
        let instance = wgpu::Instance::new(wgpu::InstanceDescriptor::new_with_display_handle_from_env(display));
        let surface = instance.create_surface(window.clone());
        // With no driver at all, the missing adapter is the thing to report.
        let gpu = Gpu::new(&instance, surface.as_ref().ok())?;
        let surface = surface?;
        let mut config =
            surface.get_default_config(&gpu.adapter, 1, 1).ok_or("the adapter cannot draw to this window")?;
        let formats = surface.get_capabilities(&gpu.adapter).formats;
        config.format =
            formats.into_iter().find(|format| *format != format.remove_srgb_suffix()).unwrap_or(config.format);
        config.present_mode = wgpu::PresentMode::AutoVsync;
        let (army, now) = (Army::new(&gpu, args, config.format)?, Instant::now());
        window.request_redraw();
        Ok(Self { window, surface, config, depth: None, gpu, army, last_frame: now, title: (now, 0) })
    }

    fn draw(&mut self) -> Result<()> {
        let size: [u32; 2] = self.window.inner_size().into();
        if size.contains(&0) {
            return Ok(());
        }
        self.window.request_redraw();
        let depth = self.depth.take().filter(|depth| [depth.width(), depth.height()] == size).unwrap_or_else(|| {
            [self.config.width, self.config.height] = size;
            self.surface.configure(&self.gpu.device, &self.config);
            self.gpu.depth(size)
        });
        let frame = match self.surface.get_current_texture() {
            CurrentSurfaceTexture::Success(frame) | CurrentSurfaceTexture::Suboptimal(frame) => frame,
            CurrentSurfaceTexture::Lost | CurrentSurfaceTexture::Validation => {
                return Err("the window's surface was lost".into());
            }
            _ => return Ok(()),
        };
        let dt = std::mem::replace(&mut self.last_frame, Instant::now()).elapsed().as_secs_f64().min(0.1);
        let counts = self.army.frame(&self.gpu, dt, &Target::new(&frame.texture, &depth), None)?;
        self.gpu.queue.present(frame);
        self.depth = Some(depth);

        self.title.1 += 1;
        let seconds = self.title.0.elapsed().as_secs_f64();
        if seconds >= 1.0 {
            let rate = f64::from(self.title.1) / seconds;
            self.window
                .set_title(&format!("army: {rate:.0} fps, {} draw calls, {} live", counts.draw_calls, counts.live));
            self.title = (Instant::now(), 0);
        }
        Ok(())
    }
}

impl App<'_> {
    fn stop_on_error(&mut self, events: &ActiveEventLoop, outcome: Result<()>) {
        if outcome.is_err() {
            self.outcome = outcome;
            events.exit();
        }
    }
}

impl ApplicationHandler for App<'_> {
    fn resumed(&mut self, events: &ActiveEventLoop) {
        let opened = Open::new(events, self.args).map(|open| self.open = Some(open));
        self.stop_on_error(events, opened);
    }

    fn window_event(&mut self, events: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        match event {
            WindowEvent::CloseRequested => events.exit(),
            WindowEvent::KeyboardInput { event, .. } if event.logical_key == NamedKey::Escape => events.exit(),
            WindowEvent::RedrawRequested => {
                let drawn = self.open.as_mut().map_or(Ok(()), Open::draw);
                self.stop_on_error(events, drawn);
            }
            _ => {}
        }
    }

    // The surface must go before the display does.
    fn exiting(&mut self, _: &ActiveEventLoop) {
        self.open = None;
    }
}
