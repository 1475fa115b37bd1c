//! The limits on a guest's memories and tables. Each is for all of them together.

use wasmtime::{ResourceLimiter, Result};

pub(crate) const MEMORY_BYTES: usize = 64 << 20;
const TABLE_ELEMENTS: usize = 200_000;
/// An interpreter has an instance for each of its libraries.
const INSTANCES: usize = 200;
const TABLES: usize = 50;
const MEMORIES: usize = 8;

#[derive(Default)]
pub(crate) struct MemoryLimiter {
    bytes: usize,
    elements: usize,
    /// Whether the guest has asked for too much memory in this decision. It may carry on, or fail
    /// in a way of its own.
    pub has_refused: bool,
}

/// Adds `more` to `used`, unless that would pass `limit`.
fn take(used: &mut usize, more: usize, limit: usize) -> bool {
    let fits = more <= limit - *used;
    *used += if fits { more } else { 0 };
    fits
}

impl ResourceLimiter for MemoryLimiter {
    fn memory_growing(&mut self, now: usize, wanted: usize, max: Option<usize>) -> Result<bool> {
        let is_possible = max.is_none_or(|max| wanted <= max);
        let is_allowed = is_possible && take(&mut self.bytes, wanted - now, MEMORY_BYTES);
        self.has_refused |= !is_allowed;
        Ok(is_allowed)
    }

    fn table_growing(&mut self, now: usize, wanted: usize, max: Option<usize>) -> Result<bool> {
        let is_possible = max.is_none_or(|max| wanted <= max);
        Ok(is_possible && take(&mut self.elements, wanted - now, TABLE_ELEMENTS))
    }

    fn instances(&self) -> usize {
        INSTANCES
    }

    fn tables(&self) -> usize {
        TABLES
    }

    fn memories(&self) -> usize {
        MEMORIES
    }
}
