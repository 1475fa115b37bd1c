//! The tenhertz server.

mod accounts;
mod storage;
