//! Inserts many rows with one statement, since a round trip for each would limit the result rate.

use std::fmt::Write;

use serde::{Serialize, de::DeserializeOwned};
use serde_json::json;
use sqlx::{AssertSqlSafe, any::AnyRow};

use super::{Connection, Result, StoreError};

/// Keeps a statement far below both databases' limits on parameters.
const ROWS_PER_STATEMENT: usize = 500;

/// One value of a row.
pub(super) enum Cell {
    Null,
    Integer(i64),
    Real(f64),
    Text(String),
    Bytes(Vec<u8>),
}

/// A row of [`Cell`]s, from values of mixed types.
macro_rules! row {
    ($($value:expr),+ $(,)?) => { vec![$($crate::storage::rows::Cell::from($value)),+] };
}
pub(super) use row;

macro_rules! cell_from {
    ($($source:ty => $variant:ident),+) => {$(
        impl From<$source> for Cell {
            fn from(value: $source) -> Self {
                Self::$variant(value.into())
            }
        }
    )+};
}
cell_from!(i64 => Integer, u32 => Integer, bool => Integer, f64 => Real);
cell_from!(String => Text, &String => Text, &str => Text, Vec<u8> => Bytes, &[u8] => Bytes);

/// Neither database has unsigned integers, so the bits are kept as they are.
impl From<u64> for Cell {
    fn from(value: u64) -> Self {
        Self::Integer(value.cast_signed())
    }
}

impl<T: Into<Cell>> From<Option<T>> for Cell {
    fn from(value: Option<T>) -> Self {
        value.map_or(Self::Null, Into::into)
    }
}

/// The database keeps an enum's variant as its name in JSON.
pub(super) fn word(variant: impl Serialize) -> String {
    json!(variant).as_str().expect("a variant is a string").into()
}

pub(super) fn from_word<T: DeserializeOwned>(word: String) -> Result<T> {
    serde_json::from_value(word.into()).map_err(|error| StoreError::Rejected(error.to_string()))
}

/// Runs `INSERT INTO {into} VALUES {rows} {then}`, in the order given, and gathers what it returns.
/// `into` and `then` are SQL, and must hold nothing from outside the program.
pub(super) async fn insert(
    connection: &mut Connection,
    into: &str,
    rows: Vec<Vec<Cell>>,
    then: &str,
) -> Result<Vec<AnyRow>> {
    with_values(connection, &format!("INSERT INTO {into}"), rows, then).await
}

/// The same for any statement of the form `{first} VALUES {rows} {then}`.
pub(super) async fn with_values(
    connection: &mut Connection,
    first: &str,
    mut rows: Vec<Vec<Cell>>,
    then: &str,
) -> Result<Vec<AnyRow>> {
    // SQLite looks numbered parameters up one by one, in quadratic time.
    let numbered = connection.is_postgres();
    let mut returned = Vec::new();
    while !rows.is_empty() {
        let batch: Vec<_> = rows.drain(..rows.len().min(ROWS_PER_STATEMENT)).collect();
        let sql = format!("{first} VALUES {} {then}", placeholders(&batch, numbered));
        // Each shape is another statement, and would only push useful ones out of the cache.
        let mut query = sqlx::query(AssertSqlSafe(sql)).persistent(false);
        for cell in batch.into_iter().flatten() {
            query = match cell {
                Cell::Null => query,
                Cell::Integer(value) => query.bind(value),
                Cell::Real(value) => query.bind(value),
                Cell::Text(value) => query.bind(value),
                Cell::Bytes(value) => query.bind(value),
            };
        }
        returned.extend(query.fetch_all(&mut *connection).await?);
    }
    Ok(returned)
}

/// What goes between the brackets of `IN ()`. PostgreSQL takes no empty list, so it has a null.
pub(super) fn number_list(numbers: impl IntoIterator<Item = i64>) -> String {
    numbers.into_iter().fold("NULL".into(), |mut list, number| {
        _ = write!(list, ",{number}");
        list
    })
}

/// Nulls are written out, because PostgreSQL wants even a null parameter to have the right type.
fn placeholders(rows: &[Vec<Cell>], numbered: bool) -> String {
    let mut sql = String::new();
    let mut count = 0;
    for row in rows {
        sql.push_str(if sql.is_empty() { "(" } else { ",(" });
        for cell in row {
            match cell {
                Cell::Null => sql.push_str("NULL,"),
                _ if numbered => {
                    count += 1;
                    _ = write!(sql, "${count},");
                }
                _ => sql.push_str("?,"),
            }
        }
        sql.pop();
        sql.push(')');
    }
    sql
}
