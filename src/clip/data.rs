//! What an event or a window tells the game besides its name.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

/// Named numbers, flags and texts that go with an event or a window, such as a hit's damage. Cloning shares them.
///
/// ```
/// let data = playgraph::EventData::new().with("damage", 12.0).with("socket", "hand.R");
/// assert_eq!((data.number("damage"), data.text("socket")), (Some(12.0), Some("hand.R")));
/// ```
#[derive(Clone, Debug, Default, PartialEq)]
#[must_use]
pub struct EventData(Option<Arc<BTreeMap<String, EventValue>>>);

/// One entry of [`EventData`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged, expecting = "a number, `true`, `false` or text in double quotes")]
#[non_exhaustive]
pub enum EventValue {
    /// A number.
    Number(f64),
    /// `true` or `false`.
    Flag(bool),
    /// Text.
    Text(String),
}

macro_rules! converts {
    ($($variant:ident: $($type:ty),*;)*) => {
        $($(impl From<$type> for EventValue {
            fn from(value: $type) -> Self {
                Self::$variant(value.into())
            }
        })*)*
    };
}

converts!(Number: f32, f64, i32; Flag: bool; Text: &str, String;);

impl EventData {
    /// With no entries.
    pub const fn new() -> Self {
        Self(None)
    }

    /// Adds an entry, in place of any with its key.
    pub fn with(mut self, key: impl Into<String>, value: impl Into<EventValue>) -> Self {
        Arc::make_mut(self.0.get_or_insert_default()).insert(key.into(), value.into());
        self
    }

    /// The entry with this key.
    pub fn get(&self, key: &str) -> Option<&EventValue> {
        self.0.as_ref()?.get(key)
    }

    /// The entry with this key, if it is a number.
    pub fn number(&self, key: &str) -> Option<f64> {
        if let EventValue::Number(number) = self.get(key)? { Some(*number) } else { None }
    }

    /// The entry with this key, if it is a flag.
    pub fn flag(&self, key: &str) -> Option<bool> {
        if let EventValue::Flag(flag) = self.get(key)? { Some(*flag) } else { None }
    }

    /// The entry with this key, if it is text.
    pub fn text(&self, key: &str) -> Option<&str> {
        if let EventValue::Text(text) = self.get(key)? { Some(text) } else { None }
    }

    /// Every entry, in order of key.
    pub fn iter(&self) -> impl Iterator<Item = (&str, &EventValue)> {
        self.0.iter().flat_map(|entries| entries.iter()).map(|(key, value)| (&**key, value))
    }

    /// Whether it has no entries.
    pub fn is_empty(&self) -> bool {
        self.0.is_none()
    }
}
