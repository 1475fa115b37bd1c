//! The people on the roster, and the accounts that are their teams.

use std::collections::HashMap;

use sqlx::{Row, any::AnyRow};

use super::{
    PasswordHashes, Result, Store,
    rows::{insert, row},
};
use crate::base::now_ms;

macro_rules! people {
    ($filter:literal) => {
        concat!(
            "SELECT p.id, p.name, p.account, a.name AS account_name, a.team
             FROM people p JOIN accounts a ON a.id = p.account ",
            $filter,
            " ORDER BY p.id"
        )
    };
}

/// Someone on the roster. Only the admin and their own team may see `id` and `name`.
#[derive(Clone, Debug)]
pub(crate) struct Person {
    /// As the roster has it, such as a student number.
    pub id: String,
    pub name: String,
    pub account: i64,
    pub account_name: String,
    /// `None` for a person who is a team alone.
    pub team: Option<String>,
}

impl Person {
    /// What the admin's files have in the column `team`.
    pub(crate) fn team_or_name(&self) -> &str {
        self.team.as_deref().unwrap_or(&self.name)
    }

    fn read(row: &AnyRow) -> Result<Self> {
        Ok(Self {
            id: row.try_get("id")?,
            name: row.try_get("name")?,
            account: row.try_get("account")?,
            account_name: row.try_get("account_name")?,
            team: row.try_get("team")?,
        })
    }
}

/// An account, without its secrets.
pub(crate) struct AccountSummary {
    pub id: i64,
    pub name: String,
    pub team: Option<String>,
    pub banned: bool,
}

/// An account to be made.
pub(crate) struct NewTeam {
    pub name: String,
    pub team: Option<String>,
    pub hashes: PasswordHashes,
}

/// A person to be added or brought up to date.
#[derive(Debug)]
pub(crate) struct Enrolment {
    pub id: String,
    pub name: String,
    /// The account's name.
    pub account: String,
}

impl Store {
    /// The whole roster, by id.
    pub(crate) async fn people(&self) -> Result<Vec<Person>> {
        sqlx::query(people!("")).fetch_all(&self.reader).await?.iter().map(Person::read).collect()
    }

    /// The people in one team, by id.
    pub(crate) async fn people_of(&self, account: i64) -> Result<Vec<Person>> {
        let query = sqlx::query(people!("WHERE p.account = $1")).bind(account);
        query.fetch_all(&self.reader).await?.iter().map(Person::read).collect()
    }

    /// Every account that has not been forgotten, by name.
    pub(crate) async fn all_accounts(&self) -> Result<Vec<AccountSummary>> {
        let query = sqlx::query_as(
            "SELECT id, name, team, banned FROM accounts WHERE forgotten = 0 ORDER BY key",
        );
        let rows: Vec<(_, _, _, i64)> = query.fetch_all(&self.reader).await?;
        let summary =
            |(id, name, team, banned)| AccountSummary { id, name, team, banned: banned != 0 };
        Ok(rows.into_iter().map(summary).collect())
    }

    /// Makes `teams`, stores `people`, and returns the whole roster. `None`, with nothing changed,
    /// if one of the new accounts' names has been taken.
    pub(crate) async fn enrol(
        &self,
        teams: &[NewTeam],
        people: &[Enrolment],
    ) -> Result<Option<Vec<Person>>> {
        let mut transaction = self.writer.begin().await?;
        let mut teams: Vec<_> = teams.iter().collect();
        // Two imports that take names in the same order cannot each wait for the other.
        teams.sort_by_key(|team| &team.name);
        let rows = teams.iter().map(|NewTeam { name, team, hashes }| {
            let (exact, folded) = (hashes.exact.as_ref(), &hashes.folded);
            row![name.to_lowercase(), name, team.as_ref(), exact, folded, 0_i64, false, now_ms()]
        });
        let into =
            "accounts (key, name, team, exact_hash, folded_hash, generation, banned, created_ms)";
        let then = "ON CONFLICT DO NOTHING RETURNING key, name, id";
        let made = insert(&mut transaction, into, rows.collect(), then).await?;
        if made.len() < teams.len() {
            return Ok(None);
        }
        let player = |account: &AnyRow| {
            let [key, name] = [0, 1].map(|column| account.try_get::<String, _>(column));
            Ok(row![key?, name?, account.try_get::<i64, _>(2)?])
        };
        let players = made.iter().map(player).collect::<Result<_>>()?;
        insert(&mut transaction, "players (key, name, account)", players, "").await?;

        let ids =
            sqlx::query_as("SELECT name, id FROM accounts").fetch_all(&mut transaction).await?;
        let ids: HashMap<String, i64> = ids.into_iter().collect();
        let rows = people.iter().map(|it| row![&it.id, &it.name, ids.get(&it.account).copied()]);
        let then =
            "ON CONFLICT (id) DO UPDATE SET name = excluded.name, account = excluded.account";
        insert(&mut transaction, "people (id, name, account)", rows.collect(), then).await?;

        // A read that failed after the commit would lose the new passwords.
        let roster = sqlx::query(people!("")).fetch_all(&mut transaction).await?;
        let roster = roster.iter().map(Person::read).collect::<Result<_>>()?;
        transaction.commit().await?;
        Ok(Some(roster))
    }
}
