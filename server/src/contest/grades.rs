//! A stage's standings as a spreadsheet, with a row for each person.

use super::stages::Standing;
use crate::{base::spreadsheet::inert, storage::Person};

const HEADER: [&str; 9] =
    ["id", "name", "team", "rank", "points", "mean_score", "played", "absent", "late_share"];

/// In the order of the standings. An entrant with no one on the roster gets one row, with no id.
/// A void entrant has no figures.
pub(crate) fn csv(standings: &[Standing], people: &[Person]) -> Vec<u8> {
    let mut file = csv::Writer::from_writer(Vec::new());
    file.write_record(HEADER).expect("memory takes any row");
    for standing in standings {
        let Standing { entrant, summary, late_share, .. } = standing;
        let figures = standing.rank.map_or_else(Default::default, |rank| {
            [
                rank.to_string(),
                format!("{:.4}", summary.points),
                format!("{:.2}", summary.mean_score),
                summary.played.to_string(),
                summary.absent.to_string(),
                late_share.map(|share| format!("{share:.4}")).unwrap_or_default(),
            ]
        });
        let members = people.iter().filter(|person| person.account == entrant.account);
        let mut rows: Vec<_> = members.map(|it| [&*it.id, &*it.name, it.team_or_name()]).collect();
        if rows.is_empty() {
            rows.push(["", &entrant.name, entrant.team.as_ref().unwrap_or(&entrant.name)]);
        }
        for who in rows {
            let cells = who.map(|text| inert(text).into_owned()).into_iter().chain(figures.clone());
            file.write_record(cells).expect("memory takes any row");
        }
    }
    file.into_inner().expect("memory takes any row")
}
