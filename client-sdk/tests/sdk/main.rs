//! The SDK's tests, in one binary so that they link once.

mod client;
mod lag;
mod session;
mod skill;
