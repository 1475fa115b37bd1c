//! `tenhertz sandbox`, which only the match runner starts.

use std::path::PathBuf;

use crate::bots::sandbox;

#[derive(clap::Args)]
pub(super) struct Args {
    /// As JSON
    settings: String,

    /// The folder to keep compiled code in
    cache: Option<PathBuf>,
}

pub(super) fn run(args: Args) -> anyhow::Result<()> {
    sandbox::serve(serde_json::from_str(&args.settings)?, args.cache)
}
