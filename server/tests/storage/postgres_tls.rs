//! TLS to a real PostgreSQL: what is verified, and what an operator is told to change.

use std::{
    env, fs,
    io::{BufRead, BufReader},
    path::{Path, PathBuf},
    process::{Command, Stdio},
};

use crate::harness::tenhertz;

const NEW_KEY: &str = "-newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes";

/// PostgreSQL's folder, which holds its `cert.pem` and `key.pem`.
fn folder() -> PathBuf {
    Path::new(&env::var("POSTGRES_CTL").unwrap()).parent().unwrap().into()
}

fn openssl(words: &str) {
    let output = Command::new("openssl").current_dir(folder()).args(words.split(' ')).output();
    assert!(output.as_ref().unwrap().status.success(), "{output:?}");
}

/// Starts a server with `url`, and stops it. Returns whether it started, and all that it logged.
fn start(url: &str) -> (bool, String) {
    let mut command = tenhertz();
    command.current_dir(folder()).env("RUST_LOG", "trace").env("PGPASSFILE", "pgpass");
    command.args(["--listen", "127.0.0.1:0", "--house-bots", "0", "--database", url]);
    let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let has_started = BufReader::new(child.stdout.take().unwrap()).lines().next().is_some();
    child.kill().unwrap();
    (has_started, String::from_utf8(child.wait_with_output().unwrap().stderr).unwrap())
}

fn psql(sql: &str) {
    let url = env::var("POSTGRES_URL").unwrap();
    assert!(Command::new("psql").args(["-Xqc", sql, &url]).status().unwrap().success());
}

/// Has PostgreSQL serve the certificate in `file`.
fn serve(file: &str) {
    fs::write(folder().join("cert.pem"), fs::read(folder().join(file)).unwrap()).unwrap();
    let restart = Command::new(env::var("POSTGRES_CTL").unwrap()).arg("restart").status();
    assert!(restart.unwrap().success());
}

/// Puts PostgreSQL's own certificate back.
struct Restore;

impl Drop for Restore {
    fn drop(&mut self) {
        serve("self-signed.pem");
    }
}

#[test]
#[ignore = "needs PostgreSQL: run .ci/suites/postgres"]
fn certificates_are_checked_as_psql_checks_them() {
    psql("CREATE DATABASE tls");
    let url = env::var("POSTGRES_URL").unwrap().replace("/postgres", "/tls");
    let starts = |query: &str| {
        let (has_started, log) = start(&format!("{url}?{query}"));
        assert!(has_started, "{query}: {log}");
    };
    let refused = |query: &str, remedy: &str| {
        let (has_started, log) = start(&format!("{url}?{query}"));
        assert!(!has_started && log.contains(remedy), "{query}: {log}");
    };
    fs::copy(folder().join("cert.pem"), folder().join("self-signed.pem")).unwrap();
    let _restore = Restore;
    starts("sslmode=require");
    refused("ssl_mode=verify-full", "no parameter ssl_mode");
    refused("sslmode=verify-ca&sslrootcert=self-signed.pem", "basicConstraints=CA:FALSE");

    let extensions = "-addext basicConstraints=CA:FALSE -addext subjectAltName=DNS:localhost";
    openssl(&format!("req -x509 -key key.pem -subj /CN=localhost {extensions} -out mended.pem"));
    serve("mended.pem");
    starts("host=localhost&sslmode=verify-full&sslrootcert=mended.pem");

    for name in ["ca", "other"] {
        openssl(&format!(
            "req -x509 {NEW_KEY} -subj /CN={name} -keyout {name}.key -out {name}.pem"
        ));
    }
    openssl("req -new -key key.pem -subj /CN=localhost -out request.pem");
    fs::write(folder().join("names"), "subjectAltName=DNS:localhost").unwrap();
    let sign = "x509 -req -in request.pem -CA ca.pem -CAkey ca.key -CAcreateserial";
    openssl(&format!("{sign} -extfile names -out signed.pem"));
    serve("signed.pem");
    starts("sslmode=require&sslrootcert=ca.pem");
    starts("host=localhost&sslmode=verify-full&sslrootcert=ca.pem");
    refused("sslmode=require&sslrootcert=other.pem", "set sslrootcert to the authority");
    refused("sslmode=verify-full&sslrootcert=ca.pem", "must be in the certificate's");

    // Since 3.2, OpenSSL makes a version 1 certificate only when it is told to.
    let help = Command::new("openssl").args(["req", "-help"]).output().unwrap();
    if String::from_utf8_lossy(&[help.stdout, help.stderr].concat()).contains("-x509v1") {
        openssl("req -x509v1 -config /dev/null -key key.pem -subj /CN=localhost -out old.pem");
    } else {
        openssl(&format!("{sign} -out old.pem"));
    }
    serve("old.pem");
    refused("sslmode=prefer", "X.509 version 1");
}

#[test]
#[ignore = "needs PostgreSQL: run .ci/suites/postgres"]
fn no_secret_is_logged_at_any_level() {
    psql("CREATE DATABASE secrets");
    let url = env::var("POSTGRES_URL").unwrap().replace("/postgres", "/secrets");
    let (has_started, log) = start(&format!("{url}?sslpassword=key-Secret"));
    assert!(has_started && log.contains("sslpassword") && !log.contains("Secret"), "{log}");

    let address = url.split(['@', '/']).nth(3).unwrap();
    let mut private = fs::File::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut private, 0o600);
    private.create(true).write(true).open(folder().join("pgpass")).unwrap();
    fs::write(folder().join("pgpass"), "a-misplaced-Secret\n").unwrap();
    let (has_started, log) = start(&format!("postgres://tenhertz@{address}/secrets"));
    assert!(!has_started && !log.contains("Secret"), "{log}");
}

#[test]
#[ignore = "needs PostgreSQL: run .ci/suites/postgres"]
fn a_role_that_does_not_own_the_database_is_told_so() {
    psql("CREATE DATABASE borrowed");
    psql("CREATE ROLE visitor LOGIN PASSWORD 'pass'");
    let url = env::var("POSTGRES_URL").unwrap().replace("/postgres", "/borrowed");
    let (has_started, log) = start(&format!("{url}?user=visitor&password=pass"));
    assert!(!has_started && log.contains("must own the database"), "{log}");
}
