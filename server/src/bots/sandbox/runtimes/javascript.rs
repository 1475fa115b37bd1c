//! The recipe for the JavaScript runtime: SpiderMonkey and our runner, joined by componentize-js.

use rust_embed::Embed;

use super::Workspace;

const NPM: &str = if cfg!(windows) { "npm.cmd" } else { "npm" };
const NEEDS: &str = "This needs npm, and Node.js 20.19, 22.12 or newer.";

#[derive(Embed)]
#[folder = "resources/runtimes/javascript"]
struct Runner;

/// The runtime keeps a copy of the SDK, for a `bot.js` that is submitted alone.
#[derive(Embed)]
#[folder = "resources/starters/javascript"]
struct Starter;

pub(super) fn make(workspace: &Workspace) -> anyhow::Result<Vec<u8>> {
    workspace.unpack::<Runner>(".")?;
    workspace.unpack::<Starter>("starter")?;
    // The lock file pins every package, and none of them needs a script to install it.
    workspace.run(
        "fetching componentize-js",
        workspace.command(NPM).args(["ci", "--ignore-scripts", "--no-audit", "--no-fund"]),
        &format!("{NEEDS} Check that npm can reach its registry."),
    )?;
    workspace.run(
        "building the runtime",
        workspace.command("node").arg("make.js"),
        &format!("{NEEDS} Any computer that can reach the database will do."),
    )?;
    workspace.read("javascript.wasm")
}
