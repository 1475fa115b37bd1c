//! `tenhertz admin roster` and `accounts`, and the file of logins.

use std::fs;

use super::{admin::admin, *};

const CLASS: &str = "Student ID;Name;Team\r\n007;Zoë Doe;Owls\r\n008;@Bo;=Foxes\r\n";

fn import(server: &Server, roster: &str, output: &str) -> Result<String, String> {
    fs::write(server.folder().join("class.csv"), roster).unwrap();
    admin(server, &["roster", "class.csv", "-o", output])
}

fn rows(server: &Server, file: &str) -> Vec<Vec<String>> {
    let text = fs::read_to_string(server.folder().join(file)).unwrap();
    text.lines().map(|line| line.split(',').map(String::from).collect()).collect()
}

#[test]
fn the_logins_sign_teams_in_and_outlast_a_second_import() {
    let server = Server::start(&["--registration", "closed"]);
    import(&server, CLASS, "logins.csv").unwrap();
    let first = rows(&server, "logins.csv");
    assert_eq!(first[0], ["id", "name", "team", "account", "password"]);
    assert_eq!(first[1][..4], ["007", "Zoë Doe", "Owls", "owls"]);
    assert_eq!(first[2][..4], ["008", "'@Bo", "'=Foxes", "foxes"]);
    server.connect().hello(json!({ "name": "owls", "password": first[1][4] }));

    let said = import(&server, &CLASS.replace("=Foxes", "Elks"), "logins.csv").unwrap();
    assert!(said.contains("moved @Bo (008) from foxes to elks"), "{said}");
    let second = rows(&server, "logins.csv");
    assert_eq!((&second[1], &rows(&server, "logins.csv.1.bak")), (&first[1], &first));
    server.connect().hello(json!({ "name": "elks", "password": second[2][4] }));

    assert!(import(&server, CLASS, "other.csv").unwrap().contains("left empty there: 2"));
    assert_eq!(rows(&server, "other.csv")[1][4], "");
    assert_eq!(
        admin(&server, &["accounts"]).unwrap().lines().collect::<Vec<_>>(),
        [
            "ACCOUNT  STATE   TEAM    PEOPLE",
            "elks     active  Elks",
            "foxes    active  =Foxes  @Bo (008)",
            "owls     active  Owls    Zoë Doe (007)",
        ]
    );
    let log = server.log();
    assert!(
        log.contains("imported a roster") && !log.contains("Doe") && !log.contains(&first[1][4])
    );
}

#[test]
fn an_import_that_is_faulty_or_could_lose_a_file_changes_nothing() {
    let server = Server::start(&["--max-body-bytes", "256"]);
    for (roster, output, cause) in [
        (CLASS, "missing/logins.csv", "cannot write in missing"),
        (CLASS, "class.csv", "is not a file of logins"),
        (CLASS, ".", "is not a file of logins"),
        (&format!("{CLASS}007;Cy;Owls"), "logins.csv", "row 4: the id 007 is also on row 2"),
        (&CLASS.repeat(9), "logins.csv", "a larger --max-body-bytes"),
    ] {
        let error = import(&server, roster, output).unwrap_err();
        assert!(error.contains(cause), "{error}");
    }
    assert!(!server.folder().join("logins.csv").exists());
    assert_eq!(server.as_admin("GET", "accounts", "").json(), json!({ "accounts": [] }));
}

#[test]
fn the_route_takes_a_files_bytes_and_answers_with_the_logins() {
    let server = Server::start(&[]);
    let answer = server.as_admin("POST", "roster?id=Email", "Name,Email\nAda,a@b\n").json();
    let password = answer["logins"][0]["password"].as_str().unwrap();
    let csv = format!("id,name,team,account,password\na@b,Ada,Ada,player-1,{password}\n");
    assert_eq!(answer["csv"], csv);
    let people = json!([{ "id": "a@b", "name": "Ada" }]);
    assert_eq!(
        server.as_admin("GET", "accounts", "").json()["accounts"],
        json!([{ "name": "player-1", "team": null, "banned": false, "people": people }])
    );
}
