//! `tenhertz admin void` and `tenhertz admin forget`.

use serde_json::json;

use super::Client;
use crate::contest::corrections::{Forgotten, Kind, Voided};

#[derive(clap::Args)]
pub(super) struct VoidArgs {
    /// A match's id, such as m1000000007, or an account's name
    #[arg(value_name = "MATCH|ACCOUNT")]
    name: String,
    /// Why, in up to 200 characters; anyone can read it beside the results
    #[arg(long, value_name = "TEXT", required_unless_present = "undo", conflicts_with = "undo")]
    reason: Option<String>,
    /// Let the results count again
    #[arg(long)]
    undo: bool,
    /// Which is meant, if the name fits both
    #[arg(long, value_parser = ["match", "account"])]
    kind: Option<String>,
}

#[derive(clap::Args)]
pub(super) struct ForgetArgs {
    /// A person's id on the roster, or an account's name
    #[arg(value_name = "ID|ACCOUNT")]
    name: String,
    /// Which is meant, if the name fits both
    #[arg(long, value_parser = ["person", "account"])]
    kind: Option<String>,
}

pub(super) fn void(client: &Client, args: VoidArgs) -> anyhow::Result<String> {
    let VoidArgs { name, reason, undo, kind } = args;
    let order = json!({ "name": name, "kind": kind, "reason": reason, "undo": undo });
    let Voided { name, changed, recomputed, .. } = client.post("void", &order)?;
    let mut report = match (undo, changed) {
        (false, true) => format!("{name} is void"),
        (false, false) => format!("{name} was void already, and now has this reason"),
        (true, true) => format!("{name} counts again"),
        (true, false) => format!("{name} was not void"),
    };
    if recomputed.matches > 0 {
        report += &format!("\nmatches gone through to recompute ratings: {}", recomputed.matches);
    }
    if recomputed.earlier_matches > 0 {
        report += &format!(
            "\nof those, stored by an earlier release and now rated by today's rules: {}",
            recomputed.earlier_matches
        );
    }
    Ok(report)
}

pub(super) fn forget(client: &Client, args: ForgetArgs) -> anyhow::Result<String> {
    let order = json!({ "name": args.name, "kind": args.kind });
    let Forgotten { kind, people, account } = client.post("forget", &order)?;
    let Some(account) = account else {
        return Ok("forgot the person; their team keeps its account and results".into());
    };
    let who = match (kind, people) {
        (Kind::Person, _) => {
            "the person, who was the last of their team, and so its account too".into()
        }
        (_, 0) => "the account".into(),
        (_, 1) => "the account and its person".into(),
        _ => format!("the account and its {people} people"),
    };
    Ok(format!("forgot {who}\nits results stay, under the name {account}"))
}
