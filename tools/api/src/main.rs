//! Prints the public API in a file of rustdoc's JSON, one item to a line.

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let json = std::env::args_os().nth(1).ok_or("usage: playgraph-api RUSTDOC_JSON")?;
    // Auto traits stay in, since losing `Send` breaks callers.
    print!("{}", public_api::Builder::from_rustdoc_json(json).omit_blanket_impls(true).build()?);
    Ok(())
}
