//! Tests of the whole server, over real sockets. They are one binary, so that it is linked once.

#[allow(dead_code, unused_imports)]
mod harness;

mod legacy;
mod matches;
mod starters;
