//! The name of a room.

use std::{
    hash::{Hash, Hasher},
    sync::Arc,
};

/// It keeps the letter case that it was given, and is equal to the same name in any other case.
#[derive(Clone, Debug)]
pub struct RoomName {
    shown: Arc<str>,
    lower_case: Arc<str>,
}

impl RoomName {
    pub fn new(name: &str) -> Self {
        Self { shown: name.into(), lower_case: name.to_lowercase().into() }
    }

    pub fn as_str(&self) -> &str {
        &self.shown
    }
}

impl PartialEq for RoomName {
    fn eq(&self, other: &Self) -> bool {
        self.lower_case == other.lower_case
    }
}

impl Eq for RoomName {}

impl Hash for RoomName {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.lower_case.hash(state);
    }
}

impl std::fmt::Display for RoomName {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str(&self.shown)
    }
}
