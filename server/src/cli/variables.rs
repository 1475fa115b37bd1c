//! Notices `TENHERTZ_` variables that nothing reads, which are most likely mistyped.

use std::collections::BTreeSet;

use clap::{Command, CommandFactory};
use tracing::warn;

use crate::base::near;

/// The SDKs read these.
const OF_BOTS: [&str; 8] = [
    "TENHERTZ_URL",
    "TENHERTZ_NAME",
    "TENHERTZ_PASSWORD",
    "TENHERTZ_TOKEN",
    "TENHERTZ_BOT",
    "TENHERTZ_CODE",
    "TENHERTZ_ROOM",
    "TENHERTZ_OPTIONS",
];

pub(super) fn warn_of_unknown() {
    let mut known = BTreeSet::from(OF_BOTS.map(String::from));
    add_variables(&super::Command::command(), &mut known);
    for (name, value) in std::env::vars_os() {
        let (name, value) = (name.to_string_lossy(), value.to_string_lossy());
        if name.starts_with("TENHERTZ_") && !known.contains(&*name) && !is_kubernetes(&name, &value)
        {
            warn!("{}", near::unknown("setting", &name, &known));
        }
    }
}

fn add_variables(command: &Command, known: &mut BTreeSet<String>) {
    let names = command.get_arguments().filter_map(|flag| flag.get_env()?.to_str());
    known.extend(names.map(String::from));
    command.get_subcommands().for_each(|command| add_variables(command, known));
}

/// For a service called `tenhertz` or `tenhertz-db`, Kubernetes sets such variables as
/// `TENHERTZ_SERVICE_HOST`, `TENHERTZ_DB_PORT=tcp://…` and `TENHERTZ_PORT_80_TCP_ADDR`.
fn is_kubernetes(name: &str, value: &str) -> bool {
    let after_port = name.split_once("_PORT_").map_or("", |(_, rest)| rest);
    name.ends_with("_SERVICE_HOST")
        || name.contains("_SERVICE_PORT")
        || name.ends_with("_PORT") && value.contains("://")
        || after_port.starts_with(|c: char| c.is_ascii_digit())
}
