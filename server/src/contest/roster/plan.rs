//! Compares a roster with what is stored, and decides which accounts to make and whom to move.

use std::collections::{BTreeSet, HashMap, HashSet};

use super::read::{Entry, Roster};
use crate::{
    accounts::NameChooser,
    base::random_bytes,
    storage::{AccountSummary, Enrolment, Person},
};

#[derive(Debug)]
pub(super) struct Plan {
    /// Each one's name, and its team's.
    pub new_accounts: Vec<(String, Option<String>)>,
    /// Everyone in the file.
    pub people: Vec<Enrolment>,
    pub report: Vec<String>,
}

impl Plan {
    pub(super) fn new(
        roster: &Roster,
        stored: &[Person],
        accounts: &[AccountSummary],
    ) -> Result<Self, String> {
        let before: HashMap<_, _> = stored.iter().map(|person| (&*person.id, person)).collect();
        check_ids(roster, &before)?;
        let own_account = |entry: &Entry| {
            let person = before.get(&*entry.id).filter(|person| person.team.is_none());
            person.map(|person| person.account_name.clone())
        };

        let mut names = NameChooser::avoiding(accounts.iter().map(|account| &*account.name));
        // A team is found by the name that an earlier roster gave it, and never by an account's.
        let mut teams: HashMap<_, _> = (accounts.iter())
            .filter_map(|it| Some((it.team.as_ref()?.to_lowercase(), it.name.clone())))
            .collect();
        let alone =
            roster.entries.iter().filter(|it| it.team.is_none() && own_account(it).is_none());
        let mut neutral: Vec<_> = alone.map(|_| names.neutral()).collect();
        // In the roster's order, the numbers would show who is who.
        neutral.sort_by_cached_key(|_| random_bytes::<8>());
        let mut new_accounts: Vec<_> = neutral.iter().map(|name| (name.clone(), None)).collect();

        let mut people = Vec::new();
        for entry in &roster.entries {
            let account = match &entry.team {
                None => own_account(entry).or_else(|| neutral.pop()).expect("each has a name"),
                Some(team) => (teams.entry(team.to_lowercase()))
                    .or_insert_with(|| {
                        let name = names.for_team(team);
                        new_accounts.push((name.clone(), Some(team.clone())));
                        name
                    })
                    .clone(),
            };
            people.push(Enrolment { id: entry.id.clone(), name: entry.name.clone(), account });
        }

        let mut report = vec![summary(roster, &people)];
        report.extend(changes(&people, before));
        report.push(format!("accounts made: {}; no password was reset", new_accounts.len()));
        Ok(Self { new_accounts, people, report })
    }
}

/// A spreadsheet that has dropped the leading zeros of the ids would enrol everyone a second time.
fn check_ids(roster: &Roster, before: &HashMap<&str, &Person>) -> Result<(), String> {
    let loosely = |id: &str| id.trim_start_matches('0').to_lowercase();
    let known: HashMap<_, _> =
        before.values().map(|it| ((loosely(&it.id), &it.name), it)).collect();
    for Entry { row, id, name, .. } in &roster.entries {
        if let Some(person) = known.get(&(loosely(id), name))
            && !before.contains_key(&**id)
        {
            return Err(format!(
                "row {row}: {name} is on the roster as {}, and here as {id}; \
                 write the id in the same way, and format its column as text",
                person.id
            ));
        }
    }
    Ok(())
}

fn summary(roster: &Roster, people: &[Enrolment]) -> String {
    let teams: HashSet<_> = people.iter().map(|person| &person.account).collect();
    let alone = roster.entries.iter().filter(|entry| entry.team.is_none()).count();
    let (columns, people, teams) = (&roster.columns, people.len(), teams.len());
    format!(
        "read {columns}\npeople: {people}; teams: {teams}; people who are a team alone: {alone}"
    )
}

/// A line for each difference. The first import has only a count, since everyone is new.
fn changes(people: &[Enrolment], mut before: HashMap<&str, &Person>) -> Vec<String> {
    if before.is_empty() {
        return vec![format!("people added: {}", people.len())];
    }
    let (mut lines, mut emptied) = (Vec::new(), BTreeSet::new());
    for Enrolment { id, name, account } in people {
        let Some(old) = before.remove(&**id) else {
            lines.push(format!("added {name} ({id}) to {account}"));
            continue;
        };
        if old.name != *name {
            lines.push(format!("renamed {} ({id}) to {name}", old.name));
        }
        if old.account_name != *account {
            lines.push(format!("moved {name} ({id}) from {} to {account}", old.account_name));
            emptied.insert(&old.account_name);
        }
    }
    if lines.is_empty() {
        lines.push("no one was added or moved".into());
    }
    let kept = before.values().map(|person| &person.account_name);
    for account in people.iter().map(|person| &person.account).chain(kept) {
        emptied.remove(account);
    }
    lines.extend(emptied.iter().map(|account| {
        format!("no one is left in {account}; its password works until you ban it")
    }));
    if !before.is_empty() {
        lines.push(format!("people who are not in this file, and stay: {}", before.len()));
    }
    lines
}
