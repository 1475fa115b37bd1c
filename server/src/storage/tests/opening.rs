//! Opening a database: a new one, an old one, and each kind that must be refused.

use std::{collections::BTreeSet, fs};

use futures::future::join_all;

use super::*;

on_both_databases!(
    each_start_has_its_own_number_and_the_same_secret,
    a_newer_database_is_refused_untouched,
    another_programs_database_is_refused_untouched,
);

async fn refusal(location: &str) -> String {
    let error = Store::open(location).await.err().expect("it is refused").to_string();
    assert!(!error.contains('\n'), "{error}");
    error
}

/// Every file in the database's folder. For PostgreSQL there are none.
fn files(database: &Database) -> BTreeSet<(std::path::PathBuf, Vec<u8>)> {
    let paths = fs::read_dir(&database.folder).unwrap().map(|entry| entry.unwrap().path());
    paths.map(|path| (path.clone(), fs::read(path).unwrap())).collect()
}

async fn each_start_has_its_own_number_and_the_same_secret(database: &Database) {
    let pods = join_all((0..6).map(|_| database.open())).await;
    let instances: BTreeSet<_> = pods.iter().map(Store::instance).collect();
    assert_eq!(instances, (1..=6).collect());
    assert!(pods.iter().all(|pod| pod.secret() == pods[0].secret()));
    assert_ne!(pods[0].secret(), Database::sqlite().open().await.secret());
    pods[0].ping().await.unwrap();
}

async fn a_newer_database_is_refused_untouched(database: &Database) {
    database.open().await.close().await;
    database.run("UPDATE tenhertz SET schema_version = schema_version + 100").await;
    let before = files(database);
    assert!(refusal(&database.location).await.contains("newer release"));
    assert!(files(database) == before);
    database.run("UPDATE tenhertz SET schema_version = schema_version - 100").await;
    assert_eq!(database.open().await.instance(), 2);
}

async fn another_programs_database_is_refused_untouched(database: &Database) {
    database.run("CREATE TABLE accounts (balance BIGINT)").await;
    let before = files(database);
    assert!(refusal(&database.location).await.contains("another program"));
    assert!(files(database) == before);
}

#[tokio::test]
async fn a_file_that_is_no_database_is_refused_untouched() {
    let database = Database::sqlite();
    fs::write(&database.location, "my thesis\n".repeat(200)).unwrap();
    let before = files(&database);
    assert!(refusal(&database.location).await.ends_with("file is not a database"));
    assert!(files(&database) == before);
}

#[tokio::test]
async fn a_path_that_cannot_be_written_is_named_with_the_cause() {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path().display().to_string();
    assert!(refusal(&folder).await.ends_with("it is a folder; name a file in it"));
    let path = format!("{folder}/missing/t.db");
    let expected = format!("cannot use the database {path}: its folder does not exist");
    assert_eq!(refusal(&path).await, expected);
}

#[tokio::test]
async fn no_error_shows_a_urls_password() {
    // A listener that hangs up on everyone stands for a database that cannot be reached.
    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
    let at = listener.local_addr().unwrap();
    tokio::spawn(async move { while listener.accept().await.is_ok() {} });
    for location in [
        format!("postgres://ada:hunter2@{at}/db"),
        format!("postgres://ada:a@hunter2@{at}/db"),
        format!("postgres://ada:a/hunter2@{at}/db"),
        format!("postgres://ada:a?hunter2@{at}/db"),
        format!("postgresql://{at}/db?password=hunter2"),
        format!("postgresql://{at}/db?password=a@hunter2"),
        format!("mysql://ada:hunter2@{at}/db"),
        format!("postgres:/ada:hunter2@{at}/db"),
        "host=db password=hunter2".to_owned(),
    ] {
        let error = refusal(&location).await;
        assert!(!error.contains("hunter2"), "{error}");
    }
}

#[tokio::test]
async fn sqlite_syncs_a_write_ahead_log_at_each_commit() {
    let database = Database::sqlite();
    let store = database.open().await;
    let sql = "SELECT * FROM pragma_journal_mode, pragma_synchronous, pragma_foreign_keys";
    let settings: (String, i64, i64) = sqlx::query_as(sql).fetch_one(&store.writer).await.unwrap();
    assert_eq!(settings, ("wal".into(), 2, 1));
}

#[tokio::test]
async fn in_memory_databases_are_apart_and_outlive_a_pooled_connection() {
    let (one, other) =
        (Store::open(":memory:").await.unwrap(), Store::open(":memory:").await.unwrap());
    member(&one, "ada").await;
    one.writer.close().await;
    let mut connection = one.location.connect().await.unwrap();
    assert_eq!(connection.fetch_all("SELECT id FROM accounts").await.unwrap().len(), 1);
    assert!(other.account("ada").await.unwrap().is_none());
}
