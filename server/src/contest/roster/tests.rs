//! Reading files as spreadsheets save them, and importing them into real databases.

use std::net::{IpAddr, Ipv4Addr};

use proptest::{prelude::*, test_runner::RngSeed};

use super::*;
use crate::{
    accounts::Policy,
    storage::tests::{Database, on_both_databases},
};

on_both_databases!(
    importing_again_adds_and_moves_people_and_resets_no_password,
    a_person_alone_has_an_account_that_says_nothing_of_them,
    a_name_that_is_taken_during_an_import_changes_nothing,
);

const HERE: IpAddr = IpAddr::V4(Ipv4Addr::LOCALHOST);
const CLEAN: &str = "Student ID,Name,Team\n007,\"Doe, Zoë\",Owls\n008,李明,=Foxes\n";

/// Each person as `id|name|team`.
fn read(file: impl AsRef<[u8]>, columns: &Columns) -> Result<Vec<String>, String> {
    let line = |it: read::Entry| format!("{}|{}|{}", it.id, it.name, it.team.unwrap_or_default());
    Ok(Roster::read(file.as_ref(), columns)?.entries.into_iter().map(line).collect())
}

#[test]
fn a_file_as_a_spreadsheet_saves_it_reads_like_a_clean_one() {
    let utf16 = "\u{feff}ID\tName\tGroup\r\n007\tDoe, Zoë\tOwls\r\n008\t李明\t=Foxes\r\n";
    let utf16: Vec<_> = utf16.encode_utf16().flat_map(u16::to_le_bytes).collect();
    let texts = [
        CLEAN,
        "\u{feff}sep=;\r\nteam;student_id;NAME\r\nOwls;007;Doe, Zoë\r\n=Foxes;008;李明",
        "Name,Games 101,,\n,,,\n,ID,Name,Team\n\n, 007 ,\"Doe,\nZoe\u{308}\",Owls\u{a0}\n,,,\n\
         ,ID,Name,Team\n,008,李明\u{200b},=Foxes,,\n",
        "id,name,team,account,password\n=\"007\",\"Doe, Zoë\",Owls,owls,x\n008,李明,'=Foxes,foxes\n",
        "ID number;First name;Surname;Groups\n007;Doe,;Zoë;Owls\n008;;李明;=Foxes\n",
    ];
    for file in texts.map(str::as_bytes).into_iter().chain([&*utf16]) {
        let people = read(file, &Columns::default());
        assert_eq!(people.unwrap(), ["007|Doe, Zoë|Owls", "008|李明|=Foxes"]);
    }
    let latin = read(b"ID,Name\n1,Ren\xe9e M\xfcller\n", &Columns::default());
    assert_eq!(latin.unwrap(), ["1|Renée Müller|"]);
}

#[test]
fn columns_can_be_named() {
    let file = "#;Wer;Team;Group\n1;Ada;Owls;Monday\n";
    let named = |team: &str| {
        read(
            file,
            &Columns { id: Some("#".into()), name: Some("wer".into()), team: Some(team.into()) },
        )
    };
    assert_eq!(named("GROUP").unwrap(), ["1|Ada|Monday"]);
    assert_eq!(named("none").unwrap(), ["1|Ada|"]);
    let error =
        r##"there is no column "Side"; the file's columns are "#", "Wer", "Team", "Group""##;
    assert_eq!(named("Side").unwrap_err(), error);
}

#[test]
fn a_faulty_file_is_refused_with_its_row_and_cause() {
    let crowd = (0..2001).fold("ID,Name\n".to_owned(), |file, id| format!("{file}{id},Ada\n"));
    for (file, cause) in [
        ("ID,Name\n\n1,Ada\n\n\n1,Bo\n", "row 6: the id 1 is also on row 3"),
        ("ID,Name\n1,Ada\n,Bo\n", "row 3: the id is empty"),
        ("ID,Name\n1\n", "row 2: the name is empty"),
        ("ID,Name\n1,Doe, Ada\n", "row 2: there are more cells"),
        ("ID,Name,Note\n1,Ada,\"late\n2,Bo,\n", "row 2: a quotation mark is opened"),
        ("ID,Name\n1.2E+11,Ada\n", "row 2: a spreadsheet has rounded the id"),
        ("ID,Name\n1,\u{1b}[2J\n", r#"row 2: the name "\u{1b}[2J" holds a character"#),
        (&format!("ID,Name\n1,{}", "a".repeat(201)), "row 2: the name is longer than 200"),
        ("ID,Name,Team,Group\n1,Ada,a,b\n", r#"both "Team" and "Group" could be the team"#),
        ("ID,Name,name\n1,Ada,Bo\n", r#"two columns are called "Name""#),
        ("Name,Email\nAda,a@b\n", "cannot find the column of ids"),
        ("ID,Surname\n1,Doe\n", "cannot find the column of names"),
        ("ID,Name\n,\n", "there is no one"),
        (" \n", "the file is empty"),
        ("PK\x03\x04", "this is a workbook"),
        (&crowd, "a file may list at most 2000"),
        (&" ".repeat(2 << 20), "a roster may be at most 1024 KiB"),
    ] {
        let error = read(file, &Columns::default()).unwrap_err();
        assert!(error.starts_with(cause), "{error}");
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

    #[test]
    fn no_text_causes_a_panic(rows in "[a0é,;'=\"\t\r\n\u{feff} ]{0,40}") {
        is_importable(format!("ID,Name,Team\n{rows}").as_bytes());
        is_importable(rows.as_bytes());
    }
}

struct Course {
    store: Store,
    accounts: Accounts,
}

impl Course {
    async fn on(database: &Database) -> Self {
        let store = database.open().await;
        Self { accounts: Accounts::new(store.clone(), Policy::default()), store }
    }

    async fn import(&self, file: &str) -> Result<Imported, ImportError> {
        import(&self.store, &self.accounts, file.as_bytes(), &Columns::default()).await
    }

    /// Makes the account if there is none.
    async fn admits(&self, name: &str, password: &str) -> bool {
        self.accounts.check_or_register(name, password, None, HERE).await.is_ok()
    }
}

async fn importing_again_adds_and_moves_people_and_resets_no_password(database: &Database) {
    let course = Course::on(database).await;
    assert!(course.admits("Owls", "a stranger's").await);
    let first = course.import(&format!("{CLEAN}009,Cy,OWLS\n")).await.unwrap().logins;
    assert_eq!(
        first.iter().map(|it| &it.account).collect::<Vec<_>>(),
        ["owls-2", "foxes", "owls-2"]
    );

    let second =
        course.import("ID,Name,Team\n007,Zoë,owls\n008,李明,Owls\n010,Di,Elks").await.unwrap();
    assert_eq!(
        second.report[1..],
        [
            "renamed Doe, Zoë (007) to Zoë",
            "moved 李明 (008) from foxes to owls-2",
            "added Di (010) to elks",
            "no one is left in foxes; its password works until you ban it",
            "people who are not in this file, and stay: 1",
            "accounts made: 1; no password was reset",
        ]
    );
    let has_password = second.logins.iter().map(|login| login.password.is_some());
    assert_eq!(has_password.collect::<Vec<_>>(), [false, false, false, true]);
    let password = first[0].password.as_ref().unwrap();
    assert!(course.admits("owls-2", password).await);
    assert!(course.accounts.sign_in_legacy("owls-2", password, false, HERE).await.is_ok());
    assert!(course.admits("owls", "a stranger's").await);

    let error = course.import("ID,Name,Team\n011,Ed,Yaks\n7,Zoë,Owls").await.err().unwrap();
    assert!(error.to_string().starts_with("row 3: Zoë is on the roster as 007"), "{error}");
    let people = course.store.people().await.unwrap();
    assert_eq!((people.len(), course.store.all_accounts().await.unwrap().len()), (4, 4));
    assert_eq!(course.store.people_of(people[0].account).await.unwrap().len(), 3);
}

async fn a_person_alone_has_an_account_that_says_nothing_of_them(database: &Database) {
    let course = Course::on(database).await;
    let first = course.import("ID,Name,Team\n7,Ada,\n8,Bo,bo\n").await.unwrap().logins;
    assert_eq!([&first[0].team, &first[1].team], ["Ada", "Bo"]);
    let again = course.import(&logins_csv(&first)).await.unwrap();
    assert_eq!(again.report[1], "no one was added or moved");
    let accounts = course.store.all_accounts().await.unwrap();
    let accounts: Vec<_> = accounts.iter().map(|it| (&*it.name, it.team.as_deref())).collect();
    assert_eq!(accounts, [("player-1", None), ("player-2", None)]);
}

async fn a_name_that_is_taken_during_an_import_changes_nothing(database: &Database) {
    let course = Course::on(database).await;
    let plan = Plan::new(&Roster::read(CLEAN.as_bytes(), &Columns::default()).unwrap(), &[], &[]);
    let (plan, (_, hashes)) = (plan.unwrap(), course.accounts.new_password().await);
    let team = |(name, team)| NewTeam { name, team, hashes: hashes.clone() };
    let teams: Vec<_> = plan.new_accounts.into_iter().map(team).collect();
    assert!(course.admits("Owls", "a stranger's").await);
    assert!(course.store.enrol(&teams, &plan.people).await.unwrap().is_none());
    assert_eq!(course.store.all_accounts().await.unwrap().len(), 1);
    assert!(course.store.people().await.unwrap().is_empty());
}
