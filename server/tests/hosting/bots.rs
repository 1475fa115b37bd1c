//! Bots that need a runtime, written to a folder and played with `tenhertz match`.

use std::{
    fs::{self, File},
    path::Path,
    process::Command,
};

use tempfile::TempDir;

use crate::{
    harness::tenhertz,
    support::{Played, match_command, play, runtimes_database},
};

const ROOT: &str = env!("CARGO_MANIFEST_DIR");
pub const SHORT_ROUND: [&str; 2] = ["--options", "round_ticks=10"];

/// A folder of bots, each in a folder of its own.
pub struct Bots(TempDir);

impl Bots {
    pub fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    pub fn write(&self, path: &str, data: impl AsRef<[u8]>) {
        let path = self.0.path().join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, data).unwrap();
    }

    pub fn read(&self, path: &str) -> String {
        fs::read_to_string(self.0.path().join(path)).unwrap()
    }

    /// It is left with no server to ask for a runtime.
    pub fn add_starter(&self, name: &str, language: &str, game: &str) {
        let folder = self.0.path().join(name);
        let new = ["new", "--lang", language, "--game", game];
        assert!(tenhertz().args(new).arg(&folder).output().unwrap().status.success());
        fs::remove_file(folder.join("tenhertz.env")).unwrap();
    }

    pub fn command(&self, game: &str) -> Command {
        let mut command = match_command(self.0.path());
        command.args([game, "--logs", "logs"]).env("TENHERTZ_DATABASE", runtimes_database());
        command
    }

    /// Plays a short round, which `name` must finish, and returns its output.
    pub fn output_of(&self, name: &str) -> String {
        let mut command = self.command("rogue");
        command.arg(format!("sandbox:{name}")).args(SHORT_ROUND).env("MARKER", "a secret");
        let Played { results, stderr } = play(&mut command);
        assert_eq!(results["bots"][0]["forfeits"], 0, "{stderr}{}", self.log(name));
        self.log(name)
    }

    pub fn log(&self, name: &str) -> String {
        self.read(&format!("logs/rogue-1-0001-{name}.log"))
    }

    /// Adds the rogue starters of the last release, as `python` and `javascript`.
    pub fn add_last_releases_starters(&self) {
        let release = Path::new(ROOT).join("server/tests/samples/release-61a0d22/starters.zip");
        zip::ZipArchive::new(File::open(release).unwrap()).unwrap().extract(&self.0).unwrap();
    }

    /// Each bot's score, wins and actions in a match. `form` names a bot, with `{}` for its folder.
    pub fn scores(&self, game: &str, form: &str, folders: &[&str], rest: &[&str]) -> Vec<[f64; 3]> {
        let named = folders.iter().map(|folder| form.replace("{}", folder));
        let Played { results, stderr } = play(self.command(game).args(named).args(rest));
        let scores = results["bots"].as_array().unwrap().iter().map(|bot| {
            assert!(bot["forfeits"] == 0 && bot["actions"] != 0, "{stderr}");
            ["mean_score", "wins", "actions"].map(|key| bot[key].as_f64().unwrap())
        });
        scores.collect()
    }

    /// Plays a short round, in which the bot `innocent` must play on while all the offenders forfeit.
    /// Each is given as its name, the text of its file `main`, and a part of its cause.
    pub fn assert_causes(&self, main: &str, offenders: &[(&str, String, &str)]) {
        let mut command = self.command("rogue");
        command.arg("sandbox:innocent").args(SHORT_ROUND);
        for (name, source, _) in offenders {
            self.write(&format!("{name}/{main}"), source);
            command.arg(format!("sandbox:{name}"));
        }
        let Played { results, stderr } = play(&mut command);

        for (index, (name, _, cause)) in offenders.iter().enumerate() {
            let said =
                stderr.lines().find(|line| line.contains(&format!("\"sandbox:{name}\" forfeits")));
            assert!(said.is_some_and(|said| said.contains(cause)), "{name}: {stderr}");
            assert_eq!(results["bots"][index + 1]["forfeits"], 1, "{name}");
        }
        let innocent = &results["bots"][0];
        assert!(innocent["forfeits"] == 0 && innocent["actions"] == 10, "{innocent}\n{stderr}");
    }
}
