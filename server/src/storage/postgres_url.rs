//! Makes a PostgreSQL URL mean to us what it means to `psql`, and explains TLS faults.
//!
//! Left to itself, sqlx ignores a parameter that it does not know, such as a mistyped `sslmode`,
//! and logs its value. It also ignores `sslrootcert` unless the mode begins with `verify`.

use sqlx::any::AnyConnectOptions;
use tracing::warn;

use super::OpenError;

/// The parameters that sqlx acts on, besides `options[NAME]`.
const SUPPORTED: &str = "host hostaddr port dbname user password application_name options \
    sslmode ssl-mode sslrootcert ssl-root-cert ssl-ca sslcert ssl-cert sslkey ssl-key \
    statement-cache-capacity";

/// The rest of libpq's. Hosting providers put some of these in the URLs that they hand out.
const IGNORED: &str = "passfile require_auth channel_binding connect_timeout client_encoding \
    fallback_application_name keepalives keepalives_idle keepalives_interval keepalives_count \
    tcp_user_timeout replication gssencmode sslnegotiation sslcompression sslkeylogfile \
    sslpassword sslcertmode sslcrl sslcrldir sslsni requirepeer ssl_min_protocol_version \
    ssl_max_protocol_version min_protocol_version max_protocol_version krbsrvname gsslib \
    gssdelegation service target_session_attrs load_balance_hosts";

/// Checks and rewrites the parameters of the URL. `variable` reads the environment.
pub(super) fn follow_libpq(
    options: &mut AnyConnectOptions,
    variable: impl Fn(&str) -> Option<String>,
) -> Result<(), OpenError> {
    let (mut mode, mut root) = (variable("PGSSLMODE"), variable("PGSSLROOTCERT"));
    let url = &options.database_url;
    // What looks like a name may be the rest of a password that has a `?` or `&` in it. If that
    // password is in the user's part of the URL, the `@` that should have ended it comes later.
    let mut may_be_secret = url.query().into_iter().chain(url.fragment()).any(|s| s.contains('@'));
    let mut kept = Vec::new();
    for (name, value) in url.query_pairs().into_owned() {
        let is_in = |list: &str| list.split(' ').any(|known| known == name);
        match (name.as_str(), value.as_str()) {
            ("sslmode" | "ssl-mode", _) => mode = Some(value),
            ("ssl", "true") | ("requiressl", "1") => mode = Some("require".into()),
            ("requiressl", _) => {}
            ("sslrootcert" | "ssl-root-cert" | "ssl-ca", _) => root = Some(value),
            _ if is_in(SUPPORTED) || name.starts_with("options[") => {
                kept.push((name.clone(), value))
            }
            _ if is_in(IGNORED) => warn!("the database URL's parameter {name} is ignored"),
            _ => return Err(unknown_parameter(&name, may_be_secret)),
        }
        may_be_secret |= name.ends_with("password");
    }
    let mut mode = mode.map(|mode| mode.to_lowercase());
    if root.take_if(|root| root == "system").is_some() {
        mode = Some("verify-full".into());
    } else if root.is_some() && mode.as_deref() == Some("require") {
        mode = Some("verify-ca".into());
    }
    kept.extend(mode.map(|mode| ("sslmode".into(), mode)));
    kept.extend(root.map(|root| ("sslrootcert".into(), root)));
    options.database_url.query_pairs_mut().clear().extend_pairs(kept);
    Ok(())
}

fn unknown_parameter(name: &str, may_be_secret: bool) -> OpenError {
    let is_a_word = name.chars().all(|c| c.is_ascii_alphabetic() || "_-".contains(c));
    OpenError(if is_a_word && !may_be_secret {
        format!(
            "bad database URL: it has no parameter {name}; for TLS, use sslmode and sslrootcert"
        )
    } else {
        "bad database URL: it has an unknown parameter; write / ? # & in a password as \
         %2F %3F %23 %26"
            .into()
    })
}

/// What to change, for a `cause` in the words of rustls or PostgreSQL.
pub(super) fn with_remedy(cause: String) -> String {
    let remedies = [
        (
            "UnsupportedCertVersion",
            "PostgreSQL's certificate is X.509 version 1; sign it again with a subjectAltName, \
             which makes it version 3",
        ),
        (
            "CaUsedAsEndEntity",
            "PostgreSQL's certificate is marked as an authority's; make it again with \
             `-addext basicConstraints=CA:FALSE -addext subjectAltName=DNS:HOST`",
        ),
        ("not valid for name", "the URL's host must be in the certificate's subjectAltName"),
        ("UnknownIssuer", "set sslrootcert to the authority that signed PostgreSQL's certificate"),
        ("BadSignature", "set sslrootcert to the authority that signed PostgreSQL's certificate"),
        ("permission denied for schema", "the role must own the database"),
    ];
    match remedies.iter().find(|(words, _)| cause.contains(words)) {
        Some((_, remedy)) => format!("{cause}; {remedy}"),
        None => cause,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn rewritten(query: &str, environment: &[(&str, &str)]) -> Result<String, String> {
        let mut options = format!("postgres://ada@localhost/games?{query}").parse().unwrap();
        let variable = |name: &str| Some(environment.iter().find(|(n, _)| *n == name)?.1.into());
        follow_libpq(&mut options, variable).map_err(|error| error.to_string())?;
        Ok(options.database_url.query().unwrap().into())
    }

    #[test]
    fn a_named_authority_is_checked() {
        let verified = Ok("sslmode=verify-ca&sslrootcert=ca.pem".into());
        assert_eq!(rewritten("sslrootcert=ca.pem&sslmode=require", &[]), verified);
        assert_eq!(rewritten("ssl=true", &[("PGSSLROOTCERT", "ca.pem")]), verified);
        assert_eq!(rewritten("ssl-ca=ca.pem", &[("PGSSLMODE", "REQUIRE")]), verified);
        assert_eq!(rewritten("sslrootcert=system", &[]).unwrap(), "sslmode=verify-full");
        assert_eq!(rewritten("sslmode=require", &[]).unwrap(), "sslmode=require");
    }

    #[test]
    fn only_a_parameter_that_psql_would_refuse_is_refused_and_no_secret_is_shown() {
        assert_eq!(rewritten("connect_timeout=5&port=6&sslpassword=x", &[]).unwrap(), "port=6");
        assert!(rewritten("ssl_mode=verify-full", &[]).unwrap_err().contains("parameter ssl_mode"));
        // All but the first are what is left of `ada:…?QUERY` when the password has a `?`.
        for query in ["password=top&secret", "secret@db", "secret&x@db", "secret=@db", "secret#@db"]
        {
            assert!(!rewritten(query, &[]).unwrap_err().contains("secret"), "{query}");
        }
    }
}
