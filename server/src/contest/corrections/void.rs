//! Makes a match or an account void, or restores it, and recomputes the ratings.

use serde::{Deserialize, Serialize};
use tracing::info;

use super::{CorrectionError, Corrections, Kind, LONGEST_NAME, line};
use crate::{
    base::{match_number, near},
    storage::{Recomputed, Voidable},
};

const LONGEST_REASON: usize = 200;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct VoidOrder {
    /// A match's id, or an account's name.
    name: String,
    kind: Option<Kind>,
    reason: Option<String>,
    #[serde(default)]
    undo: bool,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Voided {
    pub name: String,
    pub kind: Kind,
    /// `false` if it was void already, or with `undo` if it was not.
    pub changed: bool,
    pub recomputed: Recomputed,
}

impl Corrections {
    pub(crate) async fn void(&self, order: VoidOrder) -> Result<Voided, CorrectionError> {
        let reason = match (&order.reason, order.undo) {
            (Some(reason), false) => Some(line("the reason", reason, LONGEST_REASON)?),
            (None, true) => None,
            _ => return Err(CorrectionError::Invalid("give either a reason or undo".into())),
        };
        let typed = line("the name", &order.name, LONGEST_NAME)?;
        let (name, what) = self.find_voidable(typed, order.kind).await?;
        let before = self.store.set_void(what, reason).await?;
        match reason {
            Some(reason) => info!(name, reason, "the admin made results void"),
            None => info!(name, "the admin restored void results"),
        }
        let recomputed = self.store.recompute_ladders(None).await.map_err(|error| {
            CorrectionError::Unfinished("the ratings are not recomputed yet", error)
        })?;
        let kind = if matches!(what, Voidable::Match(_)) { Kind::Match } else { Kind::Account };
        Ok(Voided { name, kind, changed: before.is_some() == order.undo, recomputed })
    }

    async fn find_voidable(
        &self,
        typed: &str,
        kind: Option<Kind>,
    ) -> Result<(String, Voidable), CorrectionError> {
        if kind == Some(Kind::Person) {
            return Err(CorrectionError::Invalid("the kind must be match or account".into()));
        }
        let number = match_number(typed).filter(|_| kind != Some(Kind::Account));
        let found = match number {
            Some(number) => self.store.find_match(number).await?.map(|_| number),
            None => None,
        };
        match (found, self.account(typed, kind).await?) {
            (Some(_), Some(_)) => Err(CorrectionError::Ambiguous("a match", "match")),
            (Some(number), None) => Ok((format!("m{number}"), Voidable::Match(number))),
            (None, Some(account)) => Ok((account.name, Voidable::Account(account.id))),
            (None, None) => {
                let matches = self.store.matches_near(number.unwrap_or(i64::MAX)).await?;
                let accounts = self.store.all_accounts().await?.into_iter().map(|it| it.name);
                let known = accounts.chain(matches.iter().map(|number| format!("m{number}")));
                Err(CorrectionError::Unknown(near::unknown(
                    "finished match or account",
                    typed,
                    known,
                )))
            }
        }
    }
}
