//! Makes a match or an account void, so that its results count nowhere, or restores it.

use super::{Result, Store, ladders};
use crate::base::now_ms;

/// SQL that is true of a row of `results` unless it is void.
macro_rules! not_void {
    () => {
        "number NOT IN (SELECT number FROM matches WHERE void_reason IS NOT NULL)
         AND COALESCE(player, 0) NOT IN (SELECT id FROM players
            WHERE account IN (SELECT id FROM accounts WHERE void_reason IS NOT NULL))"
    };
}
pub(super) use not_void;

/// What can be made void.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Voidable {
    Match(i64),
    Account(i64),
}

impl Store {
    /// Sets the reason, or with `None` takes it away. Returns the reason that there was before.
    ///
    /// Ratings and totals follow only with [`Self::recompute_ladders`].
    pub(crate) async fn set_void(
        &self,
        what: Voidable,
        reason: Option<&str>,
    ) -> Result<Option<String>> {
        let (id, read, write, correct) = match what {
            Voidable::Match(number) => (
                number,
                "SELECT void_reason FROM matches WHERE number = $1",
                "UPDATE matches SET void_reason = $2 WHERE number = $1",
                "UPDATE ladders SET corrections = corrections + 1, worked_ms = $2
                 WHERE (game, season, variant) IN
                    (SELECT game, season, variant FROM matches WHERE number = $1)",
            ),
            Voidable::Account(id) => (
                id,
                "SELECT void_reason FROM accounts WHERE id = $1",
                "UPDATE accounts SET void_reason = $2 WHERE id = $1",
                "UPDATE ladders SET corrections = corrections + 1, worked_ms = $2
                 WHERE (game, season, variant) IN (SELECT m.game, m.season, m.variant
                    FROM players p JOIN results r ON r.player = p.id
                    JOIN matches m ON m.number = r.number WHERE p.account = $1)",
            ),
        };
        let mut transaction = self.writer.for_bulk().begin().await?;
        ladders::lock_all(&mut transaction).await?;
        let before: Option<String> =
            sqlx::query_scalar(read).bind(id).fetch_one(&mut transaction).await?;
        sqlx::query(write).bind(id).bind(reason).execute(&mut transaction).await?;
        if before.is_some() != reason.is_some() {
            let now = now_ms().cast_signed();
            sqlx::query(correct).bind(id).bind(now).execute(&mut transaction).await?;
        }
        transaction.commit().await?;
        Ok(before)
    }

    /// The numbers of the few matches on either side of `number`.
    pub(crate) async fn matches_near(&self, number: i64) -> Result<Vec<i64>> {
        let query = sqlx::query_scalar(
            "SELECT * FROM
                (SELECT number FROM matches WHERE number < $1 ORDER BY number DESC LIMIT 3) AS lower
             UNION ALL SELECT * FROM
                (SELECT number FROM matches WHERE number > $1 ORDER BY number LIMIT 3) AS higher",
        );
        Ok(query.bind(number).fetch_all(&self.reader).await?)
    }
}
