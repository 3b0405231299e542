//! Where in a graph file a part of a description was written.

use std::fmt;
use std::sync::Arc;

use crate::base::error::{Error, Place};

pub(crate) struct Source {
    pub name: String,
    pub text: String,
}

#[derive(Clone)]
pub(crate) struct Origin {
    pub source: Arc<Source>,
    /// In bytes.
    pub offset: usize,
}

impl Origin {
    pub fn locate(&self, error: Error) -> Error {
        let before = &self.source.text[..self.offset];
        let column = before.chars().rev().take_while(|&character| character != '\n').count() + 1;
        error.located(&self.source.name, Some(Place { line: before.matches('\n').count() + 1, column }))
    }
}

impl fmt::Debug for Origin {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}+{}", self.source.name, self.offset)
    }
}

/// A value, with its place if it came from a file.
#[derive(Clone, Debug, Default)]
pub(crate) struct At<T> {
    pub value: T,
    pub origin: Option<Origin>,
}

pub(crate) type Name = At<String>;

impl<T> At<T> {
    pub fn new(value: T) -> Self {
        Self { value, origin: None }
    }

    /// Another value at the same place.
    pub fn with<U>(&self, value: U) -> At<U> {
        At { value, origin: self.origin.clone() }
    }

    pub fn locate(&self, error: Error) -> Error {
        match &self.origin {
            Some(origin) => origin.locate(error),
            None => error,
        }
    }
}

impl Name {
    pub fn name(name: impl Into<String>) -> Self {
        Self::new(name.into())
    }
}
