//! The library's one error type, and the located messages that it is made of.

use std::fmt;

/// A result whose error is [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// What went wrong, for code that handles some failures and passes on the rest.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// A file could not be read.
    Io,
    /// Nothing has the name that was asked for.
    NotFound,
    /// A file, a description or an argument does not make sense.
    Invalid,
    /// The input is past one of the limits in `docs/limits.md`.
    Limit,
    /// A handle is stale, or belongs to another rig, character or graph.
    Handle,
    /// A file that was loaded as a graph lists clips and has no `root`, which makes it a clip pack.
    NoRoot,
    /// A background load was cancelled.
    Cancelled,
    /// A job panicked, and has been switched off.
    JobPanicked,
}

/// A position in a text file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub struct Place {
    /// The line, counted from 1.
    pub line: usize,
    /// The character in the line, counted from 1.
    pub column: usize,
}

/// One error or warning. It prints as `file:line:column: message`, with the parts that are known.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Diagnostic {
    /// The cause and, where there is one, the way out.
    pub message: String,
    /// The file that it is about.
    pub file: Option<String>,
    /// Where in the file.
    pub place: Option<Place>,
}

impl Diagnostic {
    pub(crate) fn new(message: impl Into<String>) -> Self {
        Self { message: message.into(), file: None, place: None }
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (&self.file, &self.place) {
            (Some(file), Some(place)) => write!(f, "{file}:{}:{}: ", place.line, place.column)?,
            (Some(file), None) => write!(f, "{file}: ")?,
            (None, _) => {}
        }
        f.write_str(&self.message)
    }
}

/// Why a call failed. Loading a graph gathers every problem that it finds into one error, printed one to a line.
#[derive(Clone, PartialEq, Eq)]
pub struct Error(Box<(ErrorKind, Vec<Diagnostic>)>);

impl Error {
    #[cold]
    pub(crate) fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        Self(Box::new((kind, vec![Diagnostic::new(message)])))
    }

    /// An error of kind [`Invalid`](ErrorKind::Invalid), as when a job refuses its arguments.
    pub fn invalid(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::Invalid, message)
    }

    pub(crate) fn limit(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::Limit, message)
    }

    pub(crate) fn handle(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::Handle, message)
    }

    pub(crate) fn unreadable(error: std::io::Error) -> Self {
        Self::new(ErrorKind::Io, format!("cannot be read: {error}"))
    }

    /// "no `what` `name`", with the nearest of the `known` names.
    pub(crate) fn not_found<'a>(what: &str, name: &str, known: impl IntoIterator<Item = &'a str>) -> Self {
        Self::new(ErrorKind::NotFound, format!("no {what} `{name}`{}", suggestion(name, known)))
    }

    /// One error for all of these, without repeats, of the first one's kind.
    pub(crate) fn gather(errors: impl IntoIterator<Item = Error>) -> Result<()> {
        let mut errors = errors.into_iter();
        let Some(mut all) = errors.next() else { return Ok(()) };
        for diagnostic in errors.flat_map(|error| error.0.1) {
            if all.0.1.len() < MAX_DIAGNOSTICS && !all.0.1.contains(&diagnostic) {
                all.0.1.push(diagnostic);
            }
        }
        Err(all)
    }

    /// Puts `context: ` before each message.
    pub(crate) fn context(mut self, context: impl fmt::Display) -> Self {
        for diagnostic in &mut self.0.1 {
            diagnostic.message = format!("{context}: {}", diagnostic.message);
        }
        self
    }

    /// Points the messages at a file. One that already has a place keeps it; one that is about another file as a
    /// whole names that file in its text.
    pub(crate) fn located(mut self, file: &str, place: Option<Place>) -> Self {
        for diagnostic in self.0.1.iter_mut().filter(|diagnostic| diagnostic.place.is_none()) {
            *diagnostic = Diagnostic { message: diagnostic.to_string(), file: Some(file.to_owned()), place };
        }
        self
    }

    /// The kind of the first problem.
    pub fn kind(&self) -> ErrorKind {
        self.0.0
    }

    /// Every problem, in the order found. There is at least one.
    pub fn diagnostics(&self) -> &[Diagnostic] {
        &self.0.1
    }
}

/// The most problems that one error lists.
pub(crate) const MAX_DIAGNOSTICS: usize = 100;

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (index, diagnostic) in self.diagnostics().iter().enumerate() {
            write!(f, "{}{diagnostic}", if index == 0 { "" } else { "\n" })?;
        }
        Ok(())
    }
}

// `main` returning an error and `unwrap` both print with `Debug`, and both are read by people.
impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for Error {}

/// The tail of a message about a wrong name: the nearest known name or, if none is near, the first few.
pub(crate) fn suggestion<'a>(name: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    suggestion_among(name, known, 8)
}

/// As [`suggestion`], listing up to `listed` names.
pub(crate) fn suggestion_among<'a>(name: &str, known: impl IntoIterator<Item = &'a str>, listed: usize) -> String {
    let fold = |text: &str| text.chars().take(80).collect::<String>().to_lowercase();
    let (wanted, mut known) = (fold(name), known.into_iter().collect::<Vec<_>>());
    known.dedup();
    let likeness = |candidate: &str| {
        let candidate = fold(candidate);
        let edits = strsim::normalized_damerau_levenshtein(&wanted, &candidate);
        // `Walk` for `Armature|Walk` is far by edits, and almost surely what was meant.
        if wanted.len() >= 3 && candidate.contains(&wanted) { 0.6 + 0.4 * edits } else { edits }
    };
    // Comparing two names takes the product of their lengths, and a file may hold very many.
    let mut effort = 0;
    let affordable = known.iter().take_while(|candidate| {
        effort += (wanted.len() + 4) * (candidate.len().min(80) + 4);
        effort < 2_000_000
    });
    let scored = affordable.map(|candidate| (likeness(candidate), *candidate));
    match scored.reduce(|best, next| if next.0 > best.0 { next } else { best }) {
        None => "; there are none".to_owned(),
        Some((score, nearest)) if score >= 0.5 => format!("; did you mean `{nearest}`?"),
        Some(_) => {
            let more = known.len().saturating_sub(listed);
            let tail = if more > 0 { format!(" and {more} more") } else { String::new() };
            format!("; known: `{}`{tail}", known[..known.len() - more].join("`, `"))
        }
    }
}

/// Refuses a number that is not finite or lies outside `range`.
pub(crate) fn check_range(what: &str, value: f64, range: std::ops::RangeInclusive<f64>) -> Result<()> {
    if value.is_finite() && range.contains(&value) {
        return Ok(());
    }
    let wanted = match (range.start().is_finite(), range.end().is_finite()) {
        (true, true) => format!("from {} to {}", range.start(), range.end()),
        (true, false) => format!("{} or more, and finite", range.start()),
        (false, _) => "finite".to_owned(),
    };
    Err(Error::invalid(format!("{what} is {}; it must be {wanted}", value as f32)))
}
