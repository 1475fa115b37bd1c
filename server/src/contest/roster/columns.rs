//! Finds the columns of a roster by their headers.

use serde::Deserialize;

/// The usual headers, as [`simplified`] spells them.
const ID: &[&str] = &[
    "id",
    "studentid",
    "studentnumber",
    "studentno",
    "idnumber",
    "userid",
    "sisuserid",
    "matriculationnumber",
];
const NAME: &[&str] = &["name", "fullname", "student", "studentname", "participant"];
const FIRST_NAME: &[&str] = &["firstname", "givenname", "forename"];
const LAST_NAME: &[&str] = &["lastname", "familyname", "surname"];
const TEAM: &[&str] = &["team", "teams", "teamname", "group", "groups", "groupname"];

/// As the team's column, this makes each person a team, whatever columns the file has.
const NO_COLUMN: &str = "none";
const MOST_HEADERS_LISTED: usize = 12;

// The headers that the admin has named. No doc comment: clap would show it.
#[derive(Default, Deserialize, clap::Args)]
#[serde(deny_unknown_fields)]
pub(crate) struct Columns {
    /// The header of the column that tells people apart [default: such as "Student ID"]
    #[arg(long, value_name = "COL")]
    pub id: Option<String>,
    /// The header of people's names [default: such as "Name", or "First name" and "Last name"]
    #[arg(long, value_name = "COL")]
    pub name: Option<String>,
    /// The header of teams' names, or `none` to make each person a team [default: "Team" or "Group"]
    #[arg(long, value_name = "COL")]
    pub team: Option<String>,
}

/// Positions in a row.
pub(super) struct Positions {
    pub id: usize,
    /// One column, or those of the first and last names.
    pub name: Vec<usize>,
    pub team: Option<usize>,
}

impl Columns {
    /// Whether `cell` could be the header of a column that we read.
    pub(super) fn wants(&self, cell: &str) -> bool {
        let cell = simplified(cell);
        let mut named = [&self.id, &self.name, &self.team].into_iter().flatten();
        [ID, NAME, FIRST_NAME, LAST_NAME, TEAM].iter().any(|usual| usual.contains(&&*cell))
            || named.any(|header| simplified(header) == cell)
    }

    pub(super) fn find(&self, header: &[String]) -> Result<Positions, String> {
        let column = |flag, named: &Option<String>, usual| match named {
            None => position(header, flag, usual),
            Some(named) => match position(header, flag, &[&simplified(named)])? {
                None => Err(format!("there is no column {named:?}; {}", listing(header))),
                found => Ok(found),
            },
        };
        let missing = |what, flag| {
            format!("cannot find the column of {what}; name it with --{flag}; {}", listing(header))
        };
        let id = column("id", &self.id, ID)?;
        let id = id.ok_or_else(|| missing("ids (an email address will do)", "id"))?;
        let name = match column("name", &self.name, NAME)? {
            Some(whole) => Some(vec![whole]),
            None => [position(header, "name", FIRST_NAME)?, position(header, "name", LAST_NAME)?]
                .into_iter()
                .collect(),
        };
        let team = match self.team.as_deref() {
            Some(NO_COLUMN) => None,
            _ => column("team", &self.team, TEAM)?,
        };
        Ok(Positions { id, name: name.ok_or_else(|| missing("names", "name"))?, team })
    }
}

/// The one column that has any of the `wanted` headers.
fn position(header: &[String], flag: &str, wanted: &[&str]) -> Result<Option<usize>, String> {
    let mut found = (0..header.len()).filter(|&at| wanted.contains(&&*simplified(&header[at])));
    match (found.next(), found.next()) {
        (Some(one), Some(other)) => {
            let (one, other) = (&header[one], &header[other]);
            Err(match simplified(one) == simplified(other) {
                true => format!("two columns are called {one:?}; rename one"),
                false => {
                    format!("both {one:?} and {other:?} could be the {flag}; choose with --{flag}")
                }
            })
        }
        (only, _) => Ok(only),
    }
}

/// `studentid` for `Student ID` and `student_id`. A header such as `#` stays as it is.
fn simplified(header: &str) -> String {
    let letters = header.to_lowercase().replace(|c: char| !c.is_alphanumeric(), "");
    if letters.is_empty() { header.trim().into() } else { letters }
}

fn listing(header: &[String]) -> String {
    let listed = header.iter().filter(|cell| !cell.is_empty()).take(MOST_HEADERS_LISTED);
    let listed: Vec<_> = listed.map(|cell| format!("\"{cell:.40}\"")).collect();
    format!("the file's columns are {}", listed.join(", "))
}
