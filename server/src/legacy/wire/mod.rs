//! The messages of protocol 19.4, named and shaped as Rogue Cloud's Java client reads them.
//!
//! That client drops a whole message for one field it does not know, so these types never gain one.

mod client;
mod frame;
mod server;
mod ui;

use std::{fmt, marker::PhantomData, sync::Arc};

use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::value::RawValue;
use tenhertz_shared::rogue::Pos;

pub(super) use self::{client::*, frame::*, server::*, ui::*};

/// The only `clientVersion` there is a server for.
pub(crate) const VERSION: &str = "19.4";

/// A tile of the world.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Position {
    pub x: i32,
    pub y: i32,
}

impl From<Pos> for Position {
    fn from(Pos { x, y }: Pos) -> Self {
        Self { x, y }
    }
}

/// A `T` that has been written as JSON once, so that many messages can copy the bytes.
pub(super) struct Encoded<T>(Arc<RawValue>, PhantomData<T>);

impl<T: Serialize> Encoded<T> {
    pub fn new(value: &T) -> Self {
        let json = serde_json::value::to_raw_value(value).expect("wire types have a JSON form");
        Self(json.into(), PhantomData)
    }
}

impl<T> Clone for Encoded<T> {
    fn clone(&self) -> Self {
        Self(self.0.clone(), PhantomData)
    }
}

impl<T> fmt::Debug for Encoded<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.0.get())
    }
}

impl<T> Serialize for Encoded<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.0.serialize(serializer)
    }
}

impl<'de, T: Serialize + Deserialize<'de>> Deserialize<'de> for Encoded<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        T::deserialize(deserializer).map(|value| Self::new(&value))
    }
}
