//! Tests of the whole server, over real sockets. They are one binary, so that it is linked once.

mod harness;

mod agent;
mod bots;
#[cfg(unix)]
mod cluster;
mod contest;
mod docs;
mod faults;
mod layers;
mod legacy;
mod matches;
mod me;
mod messages;
mod minesweeper;
mod pages;
mod protocol;
mod protocol_doc;
mod replays;
mod settings;
mod shrines;
mod starters;
mod startup;
mod storage;
mod summaries;
mod tictactoe_http;
mod tls;
mod tournament;
mod watchers;
mod worlds;
