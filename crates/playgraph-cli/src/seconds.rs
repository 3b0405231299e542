//! Times in arguments, which people write as decimals or as fractions.

/// Reads `0.02` or `1/60`. Whoever uses the time checks its range.
pub fn parse(text: &str) -> Result<f64, &'static str> {
    let number = |text: &str| text.trim().parse::<f64>().map_err(|_| "write a number of seconds, such as 0.02 or 1/60");
    match text.split_once('/') {
        Some((above, below)) => Ok(number(above)? / number(below)?),
        None => number(text),
    }
}
