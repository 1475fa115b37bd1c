//! Sends a large file a piece at a time, such as a backup of the database.

use std::{error::Error, path::Path};

use bytes::{Bytes, BytesMut};
use tokio::{io::AsyncReadExt, sync::mpsc};
use warp::{
    http::{StatusCode, header},
    reply::{Reply, Response, with_header},
};

use crate::{http::App, net::HttpError, storage};

const PIECE_BYTES: usize = 64 << 10;

/// Takes a download's pieces. An error breaks the download off, so that it cannot pass for whole.
pub(super) type Pieces = mpsc::Sender<Result<Bytes, Box<dyn Error + Send + Sync>>>;

/// A response whose body is whatever goes into the sender, which closes if the client leaves.
pub(super) fn attachment(file_name: &str, content_type: &str) -> (Pieces, Response) {
    let (pieces, mut receiver) = mpsc::channel(1);
    let body = warp::reply::stream(futures::stream::poll_fn(move |cx| receiver.poll_recv(cx)));
    let disposition = format!("attachment; filename=\"{file_name}\"");
    let typed = with_header(body, header::CONTENT_TYPE, content_type);
    (pieces, with_header(typed, header::CONTENT_DISPOSITION, disposition).into_response())
}

pub(super) async fn backup(app: &App) -> Result<Response, HttpError> {
    let Some(database) = app.store.file() else {
        return Err(HttpError::bad_request(
            "only a SQLite file is backed up here; use pg_dump for PostgreSQL",
        ));
    };
    let (mut file, length) = snapshot(database)
        .await
        .map_err(|error| HttpError::new(StatusCode::SERVICE_UNAVAILABLE, format!("{error:#}")))?;
    tracing::info!(bytes = length, "the admin took a backup");
    let (pieces, response) = attachment("tenhertz-backup.db", "application/vnd.sqlite3");
    tokio::spawn(async move {
        loop {
            let mut piece = BytesMut::with_capacity(PIECE_BYTES);
            let piece = match file.read_buf(&mut piece).await {
                Ok(0) => break,
                read => read.map(|_| piece.freeze()).map_err(Into::into),
            };
            if pieces.send(piece).await.is_err() {
                break;
            }
        }
    });
    Ok(with_header(response, header::CONTENT_LENGTH, length).into_response())
}

/// A copy of the database in a file that no longer has a name, and its length.
async fn snapshot(database: &Path) -> anyhow::Result<(tokio::fs::File, u64)> {
    // In a container, the database's folder may be the only one that can be written.
    let copy = storage::scratch_file_beside(database)?;
    storage::backup(&database.to_string_lossy(), copy.path()).await?;
    let file = tokio::fs::File::from_std(copy.into_file());
    let length = file.metadata().await?.len();
    Ok((file, length))
}
