//! Finds the server to manage: from flags and variables, or else from the folder's settings file.

use std::path::PathBuf;

use tenhertz_sdk::ServerUrl;

use super::{Client, files::Source};
use crate::config::{Config, Settings};

#[derive(clap::Args)]
pub(super) struct Target {
    /// The server, or its admin link [default: as in tenhertz.toml, or http://127.0.0.1:29080]
    #[arg(long, global = true, env = "TENHERTZ_URL", hide_env_values = true)]
    url: Option<String>,

    /// The token at the end of the server's admin link [default: as in tenhertz.toml]
    #[arg(long, global = true, env = "TENHERTZ_ADMIN_TOKEN", value_name = "TOKEN")]
    #[arg(hide_env_values = true)]
    admin_token: Option<String>,

    /// The server's settings file [default: tenhertz.toml, if it exists]
    #[arg(long, global = true, env = "TENHERTZ_CONFIG", value_name = "FILE")]
    config: Option<PathBuf>,
}

impl Target {
    pub(super) fn client(&self) -> anyhow::Result<Client> {
        let (url, token) = (self.url.as_deref(), self.admin_token.as_deref());
        let has_link = url.is_some_and(|url| url.contains("#token="));
        let is_complete = has_link || url.is_some() && token.is_some();
        match if is_complete { None } else { self.settings()? } {
            None => Client::new(url.unwrap_or(ServerUrl::DEFAULT), token),
            Some(config) => Client::new(
                url.unwrap_or(&from_this_machine(&config.listen)),
                token.or(config.admin_token().as_deref()),
            ),
        }
    }

    /// A `database` that is named, or else a server that is, or else the folder's database.
    pub(super) fn backup_source(&self, database: Option<String>) -> anyhow::Result<Source> {
        Ok(match database {
            Some(database) => Source::File(database),
            None if self.url.is_some() || self.admin_token.is_some() => {
                Source::Server(self.client()?)
            }
            None => Source::File(self.settings()?.unwrap_or(Config::from_flags([])?).database),
        })
    }

    fn settings(&self) -> anyhow::Result<Option<Config>> {
        Settings::of_folder(self.config.as_deref())
    }
}

/// The URL of a server that listens on `listen`, which may stand for every address.
fn from_this_machine(listen: &str) -> String {
    match listen.rsplit_once(':') {
        Some(("0.0.0.0", port)) => format!("http://127.0.0.1:{port}"),
        Some(("[::]", port)) => format!("http://[::1]:{port}"),
        _ => format!("http://{listen}"),
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_server_on_every_address_is_reached_on_this_machines_own() {
        let urls = ["0.0.0.0:80", "[::]:80", "10.0.0.0:80"].map(super::from_this_machine);
        assert_eq!(urls, ["http://127.0.0.1:80", "http://[::1]:80", "http://10.0.0.0:80"]);
    }
}
