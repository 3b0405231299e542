//! Timing frames, and saving the last, with no window.

use std::fs::File;
use std::io::BufWriter;
use std::path::Path;
use std::time::Instant;

use serde_json::json;
use wgpu::BufferUsages;

use crate::army::{Army, Counts};
use crate::gpu::{Gpu, Target};
use crate::{Args, Result};

const FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rgba8UnormSrgb;
/// Frames before those that are timed, in which buffers grow and the driver compiles.
const WARM_UP: u32 = 2;

pub fn run(args: &Args) -> Result<()> {
    let gpu = Gpu::new(
        &wgpu::Instance::new(
            wgpu::InstanceDescriptor {
                backends: wgpu::Backends::PRIMARY,
                ..wgpu::InstanceDescriptor::new_without_display_handle()
            }
            .with_env(),
        ),
        None,
    )?;
    let mut army = Army::new(&gpu, args, FORMAT)?;
    let (size, frames) = ([args.width, args.height], args.frames.unwrap_or(60));
    let color = gpu.texture(size, FORMAT, wgpu::TextureUsages::COPY_SRC);
    let target = Target::new(&color, &gpu.depth(size));
    let queries = wgpu::QuerySetDescriptor { label: None, ty: wgpu::QueryType::Timestamp, count: 2 };
    let timer =
        gpu.device.features().contains(wgpu::Features::TIMESTAMP_QUERY).then(|| gpu.device.create_query_set(&queries));

    let [mut step_ms, mut cpu_ms, mut gpu_ms, mut frame_ms] = [(); 4].map(|()| Vec::new());
    let (mut last, mut draw_calls) = (Counts::default(), 0);
    for frame in 0..WARM_UP + frames {
        let start = Instant::now();
        last = army.frame(&gpu, 1.0 / 60.0, &target, timer.as_ref())?;
        let submitted = start.elapsed().as_secs_f64() * 1e3;
        gpu.device.poll(wgpu::PollType::wait_indefinitely())?;
        let finished = start.elapsed().as_secs_f64() * 1e3;
        if frame >= WARM_UP {
            draw_calls = draw_calls.max(last.draw_calls);
            step_ms.push(last.step_ms);
            cpu_ms.push(submitted);
            frame_ms.push(finished);
            gpu_ms.push(timer.as_ref().map_or(Ok(finished - submitted), |timer| pass_ms(&gpu, timer))?);
        }
    }
    if let Some(path) = &args.png {
        save(&gpu, &color, path).map_err(|cause| format!("{}: cannot be written: {cause}", path.display()))?;
    }

    let paced_ms = paced(&gpu, &mut army, &target, frames)?;
    let [step_ms, cpu_ms, gpu_ms, frame_ms, paced_ms] =
        [step_ms, cpu_ms, gpu_ms, frame_ms, paced_ms].map(|mut times| {
            times.sort_by(f64::total_cmp);
            [0.5, 0.99].map(|rank| (times[(times.len() as f64 * rank) as usize] * 1e3).round() / 1e3)
        });
    let (adapter, Counts { drawn, live, triangles, .. }) = (gpu.adapter.get_info().name, last);
    if args.json {
        let figures = json!({
            "adapter": adapter, "width": args.width, "height": args.height, "frames": frames,
            "threads": playgraph::rayon::current_num_threads(),
            "characters": args.characters, "drawn": drawn, "live": live, "triangles": triangles, "draw_calls": draw_calls,
            "cpu_ms": cpu_ms[0], "gpu_ms": gpu_ms[0], "frame_ms": frame_ms[0], "frame_p99_ms": frame_ms[1],
            "step_ms": step_ms[0], "overlapped_ms": paced_ms[0], "overlapped_p99_ms": paced_ms[1],
            "gpu_timer": if timer.is_some() { "timestamps" } else { "wall clock" },
        });
        println!("{figures}");
    } else {
        println!("{} characters ({drawn} drawn, {live} live), {triangles} triangles, on {adapter}", args.characters);
        println!(
            "draw_calls {draw_calls}; median CPU {} ms, GPU {} ms, whole frame {} ms",
            cpu_ms[0], gpu_ms[0], frame_ms[0]
        );
    }
    Ok(())
}

/// The times between frames when, as in a window, the processor works on one while the GPU draws the one before.
fn paced(gpu: &Gpu, army: &mut Army, target: &Target, frames: u32) -> Result<Vec<f64>> {
    let (mut times, mut before) = (Vec::new(), gpu.queue.submit([]));
    for _ in 0..WARM_UP + frames {
        let start = Instant::now();
        army.frame(gpu, 1.0 / 60.0, target, None)?;
        let submission_index = Some(std::mem::replace(&mut before, gpu.queue.submit([])));
        gpu.device.poll(wgpu::PollType::Wait { submission_index, timeout: None })?;
        times.push(start.elapsed().as_secs_f64() * 1e3);
    }
    Ok(times.split_off(WARM_UP as usize))
}

/// Runs `copy` into a buffer of this size, and waits for its bytes.
fn read(gpu: &Gpu, size: u64, copy: impl FnOnce(&mut wgpu::CommandEncoder, &wgpu::Buffer)) -> Result<Vec<u8>> {
    let usage = BufferUsages::COPY_DST | BufferUsages::MAP_READ;
    let buffer =
        gpu.device.create_buffer(&wgpu::BufferDescriptor { label: None, size, usage, mapped_at_creation: false });
    let mut encoder = gpu.device.create_command_encoder(&Default::default());
    copy(&mut encoder, &buffer);
    gpu.queue.submit([encoder.finish()]);
    buffer.map_async(wgpu::MapMode::Read, .., drop);
    gpu.device.poll(wgpu::PollType::wait_indefinitely())?;
    Ok(buffer.get_mapped_range(..)?.to_vec())
}

fn pass_ms(gpu: &Gpu, timer: &wgpu::QuerySet) -> Result<f64> {
    let usage = BufferUsages::QUERY_RESOLVE | BufferUsages::COPY_SRC;
    let resolved =
        gpu.device.create_buffer(&wgpu::BufferDescriptor { label: None, size: 16, usage, mapped_at_creation: false });
    let bytes = read(gpu, 16, |encoder, out| {
        encoder.resolve_query_set(timer, 0..2, &resolved, 0);
        encoder.copy_buffer_to_buffer(&resolved, 0, out, 0, 16);
    })?;
    let [start, end]: [u64; 2] = bytemuck::pod_read_unaligned(&bytes);
    Ok(end.saturating_sub(start) as f64 * f64::from(gpu.queue.get_timestamp_period()) / 1e6)
}

fn save(gpu: &Gpu, color: &wgpu::Texture, path: &Path) -> Result<()> {
    let (width, height) = (color.width(), color.height());
    let stride = (4 * width).next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT);
    let bytes = read(gpu, u64::from(stride * height), |encoder, buffer| {
        let layout = wgpu::TexelCopyBufferLayout { bytes_per_row: Some(stride), ..Default::default() };
        encoder.copy_texture_to_buffer(
            color.as_image_copy(),
            wgpu::TexelCopyBufferInfo { buffer, layout },
            color.size(),
        );
    })?;
    let pixels = bytes.chunks(stride as usize).flat_map(|row| row.chunks(4).take(width as usize));
    let mut encoder = png::Encoder::new(BufWriter::new(File::create(path)?), width, height);
    encoder.set_color(png::ColorType::Rgb);
    let mut writer = encoder.write_header()?;
    writer.write_image_data(&pixels.flat_map(|pixel| &pixel[..3]).copied().collect::<Vec<u8>>())?;
    Ok(writer.finish()?)
}
