//! Work on another thread, which wakes the window when it is done.

use std::sync::mpsc::{Receiver, channel};
use std::thread;
use std::time::Duration;

use eframe::egui::Context;

/// How long a frame waits for work that an edit has started, so as to show the result at once.
pub const PATIENCE: Duration = Duration::from_millis(30);

/// Dropping it lets the work run out unheard.
pub struct Task<T> {
    receiver: Receiver<T>,
    result: Option<T>,
}

impl<T: Send + 'static> Task<T> {
    pub fn start(context: &Context, work: impl FnOnce() -> T + Send + 'static) -> Self {
        let ((sender, receiver), context) = (channel(), context.clone());
        thread::spawn(move || {
            drop(sender.send(work()));
            context.request_repaint();
        });
        Self { receiver, result: None }
    }

    /// Returns whether it has finished.
    pub fn wait(&mut self, most: Duration) -> bool {
        self.result = self.result.take().or_else(|| self.receiver.recv_timeout(most).ok());
        self.result.is_some()
    }

    /// The result of a task that has finished, which leaves its place empty.
    pub fn finish(task: &mut Option<Self>) -> Option<T> {
        task.take_if(|task| task.wait(Duration::ZERO))?.result
    }
}
