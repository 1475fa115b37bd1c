//! What the organiser has said to everyone.

use serde::Serialize;

use super::{Result, Store};
use crate::base::now_ms;

#[derive(Clone, Debug, Serialize)]
pub(crate) struct Announcement {
    pub id: i64,
    pub text: String,
    pub said_ms: i64,
}

impl Store {
    pub(crate) async fn announce(&self, text: &str) -> Result<()> {
        let query = sqlx::query("INSERT INTO announcements (text, said_ms) VALUES ($1, $2)");
        query.bind(text).bind(now_ms().cast_signed()).execute(&self.writer).await?;
        Ok(())
    }

    /// The newest `limit`, the newest first.
    pub(crate) async fn announcements(&self, limit: u32) -> Result<Vec<Announcement>> {
        let query =
            sqlx::query_as("SELECT id, text, said_ms FROM announcements ORDER BY id DESC LIMIT $1");
        let rows = query.bind(i64::from(limit)).fetch_all(&self.lookup).await?;
        Ok(rows.into_iter().map(|(id, text, said_ms)| Announcement { id, text, said_ms }).collect())
    }
}
