//! Protocol 19.4, over real sockets.

pub mod client;
mod connecting;
mod referee;
mod rounds;
mod shapes;
