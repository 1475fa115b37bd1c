//! Protocol 19.4, over real sockets.

pub mod client;
mod connecting;
mod reach;
mod referee;
mod rounds;
mod shapes;
