//! The recipe for the Python runtime: CPython, the SDK and our runner, joined by componentize-py.

use rust_embed::Embed;

use super::Workspace;

const TOOL: &str = "componentize-py==0.25.1";

const PYTHON: &str = if cfg!(windows) { "py" } else { "python3" };
const PROGRAMS: &str = if cfg!(windows) { "venv/Scripts" } else { "venv/bin" };

#[derive(Embed)]
#[folder = "resources/runtimes/python"]
struct Runner;

pub(super) fn make(workspace: &Workspace) -> anyhow::Result<Vec<u8>> {
    workspace.unpack::<Runner>("runtime")?;
    workspace.unpack::<tenhertz_sdk::sources::Python>("runtime/tenhertz")?;
    let in_venv = |program| workspace.command(workspace.path(PROGRAMS).join(program));

    workspace.run(
        "making a virtual environment",
        workspace.command(PYTHON).args(["-m", "venv", "venv"]),
        "This needs Python 3.9 or newer with its venv module, which Debian and Ubuntu keep in the \
         package python3-venv. Any computer that can reach the database will do.",
    )?;
    workspace.run(
        &format!("fetching {TOOL}"),
        in_venv("python").args(["-m", "pip", "install", "--only-binary", ":all:", TOOL]),
        "Check that this computer can reach PyPI, or the index that pip is set to use.",
    )?;
    // The tool adds the packages of the active virtual environment, so that must be ours.
    workspace.run(
        "building the runtime",
        in_venv("componentize-py")
            .env("VIRTUAL_ENV", workspace.path("venv"))
            .args(["--wit-path", "bot.wit", "--world", "bot", "componentize", "--stub-wasi"])
            .args(["--python-path", "runtime", "--output", "python.wasm", "_hosted.app"]),
        "It needs about 1 GB of free memory.",
    )?;
    workspace.read("python.wasm")
}
