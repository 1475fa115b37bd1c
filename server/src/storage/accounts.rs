//! The rows behind accounts, their players and their tokens. `crate::accounts` holds the rules.

use sqlx::{Row, any::AnyRow};

use super::{Result, Store};
use crate::base::now_ms;

/// Each sign-in by password makes a token. A player keeps only its newest ones, and as many again
/// of browsers' tokens, whose selectors start with `s`.
const TOKENS_PER_PLAYER: i64 = 32;

/// A password's argon2 hashes, as PHC strings.
#[derive(Clone)]
pub(crate) struct PasswordHashes {
    /// Of the password as typed. An account made over protocol 19.4 has none.
    pub(crate) exact: Option<String>,
    /// Of the password trimmed and in lower case.
    pub(crate) folded: String,
}

/// A registered name.
#[derive(Clone)]
pub(crate) struct Account {
    /// From 1.
    pub(crate) id: i64,
    /// In the letter case it was registered with.
    pub(crate) name: String,
    pub(crate) hashes: PasswordHashes,
    /// A token is good only while this is what it was when the token was made.
    pub(crate) generation: i64,
    pub(crate) banned: bool,
}

impl Account {
    fn read(row: &AnyRow) -> Result<Self> {
        Ok(Self {
            id: row.try_get("id")?,
            name: row.try_get("name")?,
            hashes: PasswordHashes {
                exact: row.try_get("exact_hash")?,
                folded: row.try_get("folded_hash")?,
            },
            generation: row.try_get("generation")?,
            banned: row.try_get::<i64, _>("banned")? != 0,
        })
    }
}

/// Something that can be ranked.
#[derive(Clone, Debug)]
pub(crate) struct RankedPlayer {
    pub(crate) id: i64,
    /// `ada`, `ada/bot` or `house/simple`.
    pub(crate) name: String,
    /// A house bot has none.
    pub(crate) account: Option<i64>,
}

impl RankedPlayer {
    pub(super) fn read(row: &AnyRow) -> Result<Self> {
        let account = row.try_get("account")?;
        Ok(Self { id: row.try_get("id")?, name: row.try_get("name")?, account })
    }
}

/// What is kept of a token.
pub(crate) struct StoredToken {
    pub(crate) digest: String,
    pub(crate) player: RankedPlayer,
    /// Whether a reset or a ban has come since it was made.
    pub(crate) ended: bool,
    pub(crate) banned: bool,
}

impl Store {
    /// The account called `name`, in any letter case.
    pub(crate) async fn account(&self, name: &str) -> Result<Option<Account>> {
        let query = sqlx::query("SELECT * FROM accounts WHERE key = $1").bind(name.to_lowercase());
        query.fetch_optional(&self.lookup).await?.as_ref().map(Account::read).transpose()
    }

    /// Makes an account, with itself as its first player. `None` if the name is taken.
    pub(crate) async fn create_account(
        &self,
        name: &str,
        hashes: &PasswordHashes,
    ) -> Result<Option<Account>> {
        let mut transaction = self.writer.begin().await?;
        let row = sqlx::query(
            "INSERT INTO accounts (key, name, exact_hash, folded_hash, generation, banned, created_ms)
             VALUES ($1, $2, $3, $4, 0, 0, $5) ON CONFLICT DO NOTHING RETURNING *",
        )
        .bind(name.to_lowercase())
        .bind(name)
        .bind(hashes.exact.clone())
        .bind(&hashes.folded)
        .bind(now_ms().cast_signed())
        .fetch_optional(&mut transaction)
        .await?;
        let Some(account) = row.as_ref().map(Account::read).transpose()? else { return Ok(None) };
        sqlx::query(
            "INSERT INTO players (key, name, account) SELECT key, name, id FROM accounts WHERE id = $1",
        )
        .bind(account.id)
        .execute(&mut transaction)
        .await?;
        transaction.commit().await?;
        Ok(Some(account))
    }

    /// Replaces an account's password, and ends its tokens.
    pub(crate) async fn set_password(&self, account: i64, hashes: &PasswordHashes) -> Result<()> {
        sqlx::query(
            "UPDATE accounts SET exact_hash = $2, folded_hash = $3, generation = generation + 1
             WHERE id = $1",
        )
        .bind(account)
        .bind(hashes.exact.clone())
        .bind(&hashes.folded)
        .execute(&self.writer)
        .await?;
        Ok(())
    }

    /// Bans an account, which ends its tokens for good, or lets it in again.
    pub(crate) async fn set_banned(&self, account: i64, banned: bool) -> Result<()> {
        sqlx::query("UPDATE accounts SET banned = $2, generation = generation + $2 WHERE id = $1")
            .bind(account)
            .bind(i64::from(banned))
            .execute(&self.writer)
            .await?;
        Ok(())
    }

    /// Keeps a token for the account's player called `name`, and adds that player if it is new.
    /// `None`, with nothing changed, if that would give the account more than `most_bots` bots,
    /// or if the account has just been forgotten.
    pub(crate) async fn add_token(
        &self,
        account: &Account,
        name: &str,
        most_bots: u32,
        (selector, digest): (&str, &str),
    ) -> Result<Option<RankedPlayer>> {
        let mut transaction = self.writer.begin().await?;
        // Locks the account, so that two pods cannot both add its last bot.
        let lock =
            sqlx::query("UPDATE accounts SET banned = banned WHERE id = $1 AND forgotten = 0");
        if lock.bind(account.id).execute(&mut transaction).await?.rows_affected() == 0 {
            return Ok(None);
        }
        let key = name.to_lowercase();
        let row = sqlx::query(
            "INSERT INTO players (key, name, account) SELECT $1, $2, $3
             WHERE (SELECT COUNT(*) FROM players WHERE account = $3 AND key <> $1) <= $4
                OR EXISTS (SELECT 1 FROM players WHERE key = $1)
             ON CONFLICT (key) DO UPDATE SET name = players.name RETURNING id, name, account",
        )
        .bind(key)
        .bind(name)
        .bind(account.id)
        .bind(i64::from(most_bots))
        .fetch_optional(&mut transaction)
        .await?;
        let Some(player) = row.as_ref().map(RankedPlayer::read).transpose()? else {
            return Ok(None);
        };

        sqlx::query(
            "INSERT INTO tokens (selector, digest, player, generation) VALUES ($1, $2, $3, $4)",
        )
        .bind(selector)
        .bind(digest)
        .bind(player.id)
        .bind(account.generation)
        .execute(&mut transaction)
        .await?;
        sqlx::query(
            "WITH alike AS (SELECT id FROM tokens
                WHERE player = $1 AND (selector LIKE 's%') = ($3 LIKE 's%'))
             DELETE FROM tokens WHERE id IN (SELECT id FROM alike)
                AND id <= (SELECT id FROM alike ORDER BY id DESC LIMIT 1 OFFSET $2)",
        )
        .bind(player.id)
        .bind(TOKENS_PER_PLAYER)
        .bind(selector)
        .execute(&mut transaction)
        .await?;
        transaction.commit().await?;
        Ok(Some(player))
    }

    pub(crate) async fn delete_token(&self, selector: &str) -> Result<()> {
        let query = sqlx::query("DELETE FROM tokens WHERE selector = $1").bind(selector);
        query.execute(&self.writer).await?;
        Ok(())
    }

    /// The token filed under `selector`.
    pub(crate) async fn token(&self, selector: &str) -> Result<Option<StoredToken>> {
        let query = sqlx::query(
            "SELECT t.digest, p.id, p.name, p.account, a.banned, a.generation - t.generation AS age
             FROM tokens t JOIN players p ON p.id = t.player JOIN accounts a ON a.id = p.account
             WHERE t.selector = $1",
        );
        let Some(row) = query.bind(selector).fetch_optional(&self.lookup).await? else {
            return Ok(None);
        };
        Ok(Some(StoredToken {
            digest: row.try_get("digest")?,
            player: RankedPlayer::read(&row)?,
            ended: row.try_get::<i64, _>("age")? != 0,
            banned: row.try_get::<i64, _>("banned")? != 0,
        }))
    }
}
