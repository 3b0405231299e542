//! Signs of life during long work. They show only where standard error is a terminal, and vanish when dropped.

use std::time::Duration;

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

/// For work of a known length.
pub fn bar(doing: &'static str, length: u64) -> ProgressBar {
    styled(ProgressBar::new(length), doing, "{msg} {bar:30} {pos}/{len}, {eta} left")
}

/// For work that cannot say how far it has got.
pub fn spinner(doing: &'static str) -> ProgressBar {
    let spinner = styled(ProgressBar::new_spinner(), doing, "{spinner} {msg}, {elapsed}");
    spinner.enable_steady_tick(Duration::from_millis(100));
    spinner
}

fn styled(bar: ProgressBar, doing: &'static str, template: &str) -> ProgressBar {
    let style = ProgressStyle::with_template(template).unwrap_or_else(|_| ProgressStyle::default_bar());
    bar.with_style(style).with_message(doing).with_finish(ProgressFinish::AndClear)
}
