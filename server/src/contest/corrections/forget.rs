//! Erases a person or an account. Nothing here logs a name.
//!
//! Free text is cleaned first, since that needs the names. Until the rows that hold the names are
//! changed, the order can be repeated. After that, nothing that is left to do needs them.

use serde::{Deserialize, Serialize};
use tenhertz_shared::wire::ErrorCode;
use tracing::{info, warn};

use super::{CorrectionError, Corrections, Kind, LONGEST_NAME, line};
use crate::{
    base::{Redactor, near},
    cluster::PlayerFilter,
    replay,
    storage::{Person, Rewritten, StoreError, neutral_name},
};

/// A shorter id is left in free text, where the `8` of "Pizza at 8" is no one's id.
const SHORTEST_REDACTED_ID: usize = 4;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct ForgetOrder {
    /// A person's id, or an account's name.
    name: String,
    kind: Option<Kind>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Forgotten {
    /// What the order named.
    pub kind: Kind,
    /// How many were taken off the roster.
    pub people: usize,
    /// What the account is called now, if one was forgotten. A team's goes with its last person.
    pub account: Option<String>,
}

/// Who is to be erased.
struct Subject {
    kind: Kind,
    people: Vec<Person>,
    account: Option<i64>,
}

impl Corrections {
    pub(crate) async fn forget(&self, order: ForgetOrder) -> Result<Forgotten, CorrectionError> {
        let typed = line("the name", &order.name, LONGEST_NAME)?;
        let subject = self.find_subject(typed, order.kind).await?;
        if let Some(account) = subject.account {
            self.services.accounts.set_banned(account, true).await?;
            let reason = ErrorCode::Banned.because("the organiser has erased this account");
            self.services.fanout().remove(PlayerFilter::Account(account), reason).await;
        }
        self.store.redact(&self.redactor(&subject).await?).await?;
        match subject.account {
            Some(account) => self.store.forget_account(account).await?,
            None => self.store.forget_person(&subject.people[0].id).await?,
        }
        let (people, account) = (subject.people.len(), subject.account.map(neutral_name));
        info!(people, has_account = account.is_some(), "the admin had someone forgotten");
        self.finish_erasing().await.map_err(|error| {
            CorrectionError::Unfinished("replays or the database's file still hold the name", error)
        })?;
        Ok(Forgotten { kind: subject.kind, people, account })
    }

    async fn find_subject(
        &self,
        typed: &str,
        kind: Option<Kind>,
    ) -> Result<Subject, CorrectionError> {
        if kind == Some(Kind::Match) {
            return Err(CorrectionError::Invalid("the kind must be person or account".into()));
        }
        let roster = self.store.people().await?;
        let team =
            |account| Vec::from_iter(roster.iter().filter(|it| it.account == account).cloned());
        let person = roster.iter().find(|it| it.id == typed && kind != Some(Kind::Account));
        match (person, self.account(typed, kind).await?) {
            (Some(_), Some(_)) => Err(CorrectionError::Ambiguous("a person's id", "person")),
            (Some(person), None) => Ok(Subject {
                kind: Kind::Person,
                people: vec![person.clone()],
                account: (team(person.account).len() == 1).then_some(person.account),
            }),
            (None, Some(account)) => Ok(Subject {
                kind: Kind::Account,
                people: team(account.id),
                account: Some(account.id),
            }),
            (None, None) => {
                let accounts = self.store.all_accounts().await?.into_iter().map(|it| it.name);
                let known = accounts.chain(roster.iter().map(|person| person.id.clone()));
                Err(CorrectionError::Unknown(near::unknown("person's id or account", typed, known)))
            }
        }
    }

    /// Replaces all that the subject is called, and spares all that anyone else is called.
    async fn redactor(&self, subject: &Subject) -> Result<Redactor, StoreError> {
        let (mut theirs, mut others) = (Vec::new(), Vec::new());
        for account in self.store.all_accounts().await? {
            let names = if subject.account == Some(account.id) { &mut theirs } else { &mut others };
            names.extend([account.name].into_iter().chain(account.team));
        }
        for Person { id, name, .. } in self.store.people().await? {
            let is_theirs = subject.people.iter().any(|person| person.id == id);
            let id = Some(id).filter(|id| id.chars().count() >= SHORTEST_REDACTED_ID);
            if is_theirs { &mut theirs } else { &mut others }.extend([name].into_iter().chain(id));
        }
        if let Some(account) = subject.account {
            theirs.extend(self.store.players_of(account).await?.into_iter().map(|bot| bot.name));
        }
        let replacement = subject.account.map_or("forgotten".into(), neutral_name);
        Ok(Redactor::new(theirs, replacement).sparing(others))
    }

    /// Rewrites the finished replays that are waiting, and then wipes what they were before.
    pub(super) async fn finish_erasing(&self) -> Result<(), StoreError> {
        let _one_at_a_time = self.erasing.lock().await;
        while let Some(rewrite) = self.store.next_rewrite().await? {
            let (file, forgotten) = self.store.read_to_rewrite(&rewrite).await?;
            let room = rewrite.room.clone();
            let renaming = tokio::task::spawn_blocking(move || {
                let new_name =
                    |account| forgotten.contains(&account).then(|| neutral_name(account));
                replay::rename(&file[..], new_name, room.as_deref())
            });
            let outcome = match renaming.await {
                Ok(Ok(chunks)) => chunks.map_or(Rewritten::Unchanged, Rewritten::Chunks),
                Ok(Err(_)) => Rewritten::Unreadable,
                Err(error) => return Err(StoreError::Rejected(error.to_string())),
            };
            let is_unreadable = matches!(outcome, Rewritten::Unreadable);
            if self.store.finish_rewrite(&rewrite, outcome).await? && is_unreadable {
                warn!(number = rewrite.number, "a replay could not be read, and was deleted");
            }
        }
        self.store.drop_stale_rewrites().await?;
        self.store.wipe_unused_space().await
    }
}
