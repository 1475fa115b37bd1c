//! The few strokes with which views are written.
//!
//! Serde cannot splice bytes that were encoded earlier at the speed of a copy, and that is most of
//! the work here. Every value is written with a comma after it, which `close` takes back.
//! Tests hold the result to what serde makes of the wire types.

use serde::Serialize;

use crate::game::write_json;

/// Writes `"key":`.
#[inline]
pub(super) fn key(out: &mut Vec<u8>, key: &str) {
    out.push(b'"');
    out.extend_from_slice(key.as_bytes());
    out.extend_from_slice(b"\":");
}

/// Writes `number,`.
#[inline]
pub(super) fn element(out: &mut Vec<u8>, number: impl itoa::Integer) {
    out.extend_from_slice(itoa::Buffer::new().format(number).as_bytes());
    out.push(b',');
}

/// Writes `"name":number,`.
#[inline]
pub(super) fn number(out: &mut Vec<u8>, name: &str, number: impl itoa::Integer) {
    key(out, name);
    element(out, number);
}

/// Writes `"name":new,` unless `old` is the same.
#[inline]
pub(super) fn changed<N: itoa::Integer + PartialEq>(
    out: &mut Vec<u8>,
    name: &str,
    old: Option<N>,
    new: N,
) {
    if old != Some(new) {
        number(out, name, new);
    }
}

/// Writes `"name":value,`.
#[inline]
pub(super) fn value(out: &mut Vec<u8>, name: &str, value: &(impl Serialize + ?Sized)) {
    key(out, name);
    write_json(value, out);
    out.push(b',');
}

/// Writes `{...},`.
#[inline]
pub(super) fn object(out: &mut Vec<u8>, fields: impl FnOnce(&mut Vec<u8>)) {
    out.push(b'{');
    fields(out);
    close(out, b'}');
}

/// Writes `{...}`, with no comma after it.
#[inline]
pub(super) fn document(out: &mut Vec<u8>, fields: impl FnOnce(&mut Vec<u8>)) {
    object(out, fields);
    out.pop();
}

/// Writes `"name":[...],`.
#[inline]
pub(super) fn list(out: &mut Vec<u8>, name: &str, elements: impl FnOnce(&mut Vec<u8>)) {
    key(out, name);
    out.push(b'[');
    elements(out);
    close(out, b']');
}

/// Writes `"name":[...],` unless the list is empty.
#[inline]
pub(super) fn list_if_any(out: &mut Vec<u8>, name: &str, elements: impl FnOnce(&mut Vec<u8>)) {
    let start = out.len();
    list(out, name, elements);
    if out.ends_with(b":[],") {
        out.truncate(start);
    }
}

/// Writes `"name":{...},` unless the object is empty.
#[inline]
pub(super) fn object_if_any(out: &mut Vec<u8>, name: &str, fields: impl FnOnce(&mut Vec<u8>)) {
    let start = out.len();
    key(out, name);
    object(out, fields);
    if out.ends_with(b":{},") {
        out.truncate(start);
    }
}

#[inline]
fn close(out: &mut Vec<u8>, bracket: u8) {
    out.pop_if(|last| *last == b',');
    out.extend_from_slice(&[bracket, b',']);
}

/// A list of short texts in one buffer.
#[derive(Debug)]
pub(super) struct Pieces {
    bytes: Vec<u8>,
    /// Where each piece starts, and then where the last ends.
    edges: Vec<u32>,
}

impl Pieces {
    pub(super) fn with_capacity(pieces: usize, mean_length: usize) -> Self {
        let mut edges = Vec::with_capacity(pieces + 1);
        edges.push(0);
        Self { bytes: Vec::with_capacity(pieces * mean_length), edges }
    }

    #[inline]
    pub(super) fn push(&mut self, write: impl FnOnce(&mut Vec<u8>)) {
        write(&mut self.bytes);
        self.edges.push(self.bytes.len() as u32);
    }

    #[inline]
    pub(super) fn get(&self, index: usize) -> &[u8] {
        &self.bytes[self.edges[index] as usize..self.edges[index + 1] as usize]
    }
}
