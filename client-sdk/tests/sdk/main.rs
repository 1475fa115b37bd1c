//! The SDK's tests, in one binary so that they link once.

mod client;
mod lag;
mod memory;
mod rounds;
mod session;
mod skill;
