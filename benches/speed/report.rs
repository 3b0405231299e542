//! Prints an experiment as a Markdown table, and draws it as bars.

use playgraph::FrameStats;

pub struct Report {
    pub folder: Option<String>,
}

impl Report {
    pub fn frames(&self, name: &str, title: &str, rows: &[(&str, FrameStats)]) -> std::io::Result<()> {
        println!("\n| {title} | Median ms | Of the first | p95 | p99 | Deviation |\n|---|---|---|---|---|---|");
        for (label, FrameStats { median_ms, p95_ms, p99_ms, stddev_ms, .. }) in rows {
            let share = median_ms / rows[0].1.median_ms;
            println!("| {label} | {median_ms:.2} | {share:.2} | {p95_ms:.2} | {p99_ms:.2} | {stddev_ms:.2} |");
        }
        self.folder.iter().try_for_each(|folder| std::fs::write(format!("{folder}/{name}.svg"), bars(title, rows)))
    }
}

fn bars(title: &str, rows: &[(&str, FrameStats)]) -> String {
    let scale = 300.0 / rows.iter().map(|(_, stats)| stats.median_ms).fold(0.0, f64::max);
    let bars = rows.iter().enumerate().map(|(index, (label, stats))| {
        let (top, width, time) = (34 + 24 * index, stats.median_ms * scale, stats.median_ms);
        let (line, end) = (top + 13, width + 226.0);
        format!(
            "<text x='212' y='{line}' text-anchor='end'>{label}</text>\n\
             <rect x='220' y='{top}' width='{width:.1}' height='17' fill='#e8702a'/>\n\
             <text x='{end:.1}' y='{line}'>{time:.2} ms</text>\n"
        )
    });
    let (height, bars) = (42 + 24 * rows.len(), bars.collect::<String>());
    format!(
        "<svg xmlns='http://www.w3.org/2000/svg' width='600' height='{height}' font-family='sans-serif' font-size='13'>\n\
         <rect width='600' height='{height}' fill='white'/>\n<text x='10' y='20' font-weight='bold'>{title}</text>\n{bars}</svg>\n"
    )
}
