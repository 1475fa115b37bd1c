//! Tests of the whole server, over real sockets. They are one binary, so that it is linked once.

#[allow(dead_code, unused_imports)]
mod harness;

mod agent;
#[cfg(unix)]
mod cluster;
mod bots;
mod faults;
mod legacy;
mod matches;
mod pages;
mod protocol;
mod starters;
mod startup;
mod storage;
mod tournament;
mod watchers;
mod worlds;
