//! The tenhertz server. `docs/architecture.md` is the map; one action's path runs through
//! `net`, `sessions::native`, `protocol::driver`, `hub::connection`, `engine`, `hub::router` and back.
//!
//! This library exists for the binary. To write a bot, use `tenhertz-sdk`.

mod accounts;
mod app;
mod base;
mod bots;
mod cli;
mod cluster;
mod config;
mod contest;
mod engine;
mod games;
mod http;
mod hub;
mod ladder;
mod legacy;
mod matches;
mod net;
mod protocol;
mod replay;
mod sessions;
mod starters;
mod storage;

pub use cli::main;

/// What this package's own tests and benchmarks reach into. It may change in any release.
#[doc(hidden)]
pub mod internals {
    pub use crate::{
        app::Server, base::sequential::PairedTest, config::Config, games::Games, net::Socket,
        storage::Store,
    };

    pub mod parsers {
        pub use crate::{
            bots::sandbox::is_submission as submission,
            cli::play::is_config as console_config,
            config::is_settings_file as settings,
            contest::{roster::is_importable as roster, stages::is_definition as stage},
            games::worlds::translate as rogue_cloud_world,
            http::tictactoe::state_after as tictactoe_body,
            legacy::decodes as legacy_message,
            matches::is_argument as argument,
            protocol::parse::{Request, join, request},
            replay::verifies as replay,
            storage::describe as database,
        };
    }

    pub mod load {
        pub use crate::cli::load::{BotProtocol, Gaps, MessageKind, Native, Report, Swarm};
    }

    pub mod engine {
        pub use crate::engine::{Command, Engine};
    }
}
