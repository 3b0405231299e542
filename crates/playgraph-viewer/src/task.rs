//! Work on another thread, which wakes the window when it is done.

use std::sync::mpsc::{Receiver, channel};
use std::thread;

use eframe::egui::Context;

/// Dropping it lets the work run out unheard.
pub struct Task<T>(Receiver<T>);

impl<T: Send + 'static> Task<T> {
    pub fn start(context: &Context, work: impl FnOnce() -> T + Send + 'static) -> Self {
        let ((sender, result), context) = (channel(), context.clone());
        thread::spawn(move || {
            drop(sender.send(work()));
            context.request_repaint();
        });
        Self(result)
    }

    /// The result of a task that has finished, which leaves its place empty.
    pub fn finish(task: &mut Option<Self>) -> Option<T> {
        task.as_ref()?.0.try_recv().ok().inspect(|_| *task = None)
    }
}
