//! Calls a server's routes, as its admin or as a player.

use std::{io::Read, time::Duration};

use anyhow::{Context, anyhow, bail};
use percent_encoding::percent_decode_str;
use serde::de::DeserializeOwned;
use serde_json::Value;
use tenhertz_sdk::ServerUrl;
use ureq::{
    Agent, Body,
    http::{Response, StatusCode},
};

use crate::cli::serve::admin_link;

const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);

/// A backup's first byte comes only once the whole database has been copied.
const ANSWER_TIMEOUT: Duration = Duration::from_secs(600);

/// What differs between the admin's calls and a player's.
struct Role {
    /// The start of every path.
    routes: &'static str,
    /// Where the user has given the server's address.
    url_setting: &'static str,
    /// What follows the server's own words if a body is too large.
    too_large_advice: &'static str,
}

const ADMIN: Role = Role {
    routes: "/api/admin",
    url_setting: "--url",
    too_large_advice: "; start the server with a larger --max-body-bytes",
};
const PLAYER: Role = Role { routes: "/api", url_setting: "TENHERTZ_URL", too_large_advice: "" };

/// A server's address, and a token for it.
pub(super) struct Client {
    pub(super) base: ServerUrl,
    pub(super) token: String,
    role: Role,
    agent: Agent,
}

impl Client {
    /// `url` may be the server's address, a bot's URL, or the admin's link with its token.
    pub(super) fn new(url: &str, token: Option<&str>) -> anyhow::Result<Self> {
        let (url, linked) = url.split_once("#token=").unwrap_or((url, ""));
        let linked = percent_decode_str(linked).decode_utf8_lossy();
        let token =
            [token.unwrap_or_default(), &linked].map(str::trim).into_iter().find(|t| !t.is_empty());
        let token = token.context(
            "run this in the folder of the server's tenhertz.toml, or give the admin token with \
             --admin-token or TENHERTZ_ADMIN_TOKEN; it ends the link that the server prints",
        )?;
        let url = url.trim().trim_end_matches('/');
        // Without a token after it, `/admin` may be the sub-path of the whole server.
        let admin_page = url.strip_suffix("/admin").filter(|_| !linked.is_empty());
        let base: ServerUrl = admin_page.or(url.strip_suffix("/watch")).unwrap_or(url).parse()?;
        Ok(Self::of(base, token.into(), ADMIN))
    }

    /// It has no token until it has signed in.
    pub(super) fn for_player(base: ServerUrl) -> Self {
        Self::of(base, String::new(), PLAYER)
    }

    fn of(base: ServerUrl, token: String, role: Role) -> Self {
        let config = base
            .http_config()
            .http_status_as_error(false)
            .max_redirects(0)
            .timeout_connect(Some(CONNECT_TIMEOUT))
            .timeout_recv_response(Some(ANSWER_TIMEOUT));
        let agent = config.build().into();
        Self { base, token, role, agent }
    }

    pub(super) fn admin_link(&self) -> String {
        admin_link(format_args!("{}/admin", self.base), &self.token)
    }

    pub(super) fn get<T: DeserializeOwned>(&self, action: &str) -> anyhow::Result<T> {
        self.json(self.download(action, [])?)
    }

    pub(super) fn post<T: DeserializeOwned>(
        &self,
        action: &str,
        body: &Value,
    ) -> anyhow::Result<T> {
        let request =
            self.agent.post(self.url(action)).header("authorization", self.authorization());
        self.json(self.body(request.send_json(body))?)
    }

    /// Posts a file as it is.
    pub(super) fn upload<'q, T: DeserializeOwned>(
        &self,
        action: &str,
        query: impl IntoIterator<Item = (&'q str, &'q str)>,
        file: &[u8],
    ) -> anyhow::Result<T> {
        let request =
            self.agent.post(self.url(action)).header("authorization", self.authorization());
        self.json(self.body(request.query_pairs(query).send(file))?)
    }

    pub(super) fn download<'q>(
        &self,
        action: &str,
        query: impl IntoIterator<Item = (&'q str, &'q str)>,
    ) -> anyhow::Result<Box<dyn Read>> {
        let request =
            self.agent.get(self.url(action)).header("authorization", self.authorization());
        self.body(request.query_pairs(query).call())
    }

    fn authorization(&self) -> String {
        format!("Bearer {}", self.token)
    }

    fn url(&self, action: &str) -> String {
        self.base.http(&format!("{}/{action}", self.role.routes))
    }

    fn body(&self, response: Result<Response<Body>, ureq::Error>) -> anyhow::Result<Box<dyn Read>> {
        let Role { url_setting, too_large_advice, .. } = self.role;
        let mut response = response.map_err(|error| match self.base.certificate_error(&error) {
            Some(explained) => anyhow!(explained),
            None => {
                anyhow!(
                    "cannot reach {}: {error}; start the server, or check {url_setting}",
                    self.base
                )
            }
        })?;
        let status = response.status();
        if status.is_success() {
            return Ok(Box::new(response.into_body().into_reader()));
        }
        let refusal = response.body_mut().read_json::<Value>().unwrap_or_default();
        let advice = match status {
            StatusCode::PAYLOAD_TOO_LARGE => too_large_advice,
            _ => "",
        };
        match refusal["message"].as_str() {
            Some(message) => bail!("{}{advice}", message.replace(char::is_control, " ")),
            None if status == StatusCode::PAYLOAD_TOO_LARGE => {
                bail!(
                    "a proxy in front of {} refused this as too large; raise its limit",
                    self.base
                )
            }
            None => bail!("{} answered {status}; check {url_setting}", self.base),
        }
    }

    pub(super) fn json<T: DeserializeOwned>(&self, body: impl Read) -> anyhow::Result<T> {
        let Self { base, role: Role { url_setting, .. }, .. } = self;
        serde_json::from_reader(std::io::BufReader::new(body))
            .map_err(|_| anyhow!("{base} does not answer as tenhertz does; check {url_setting}"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn takes_any_url_that_an_organiser_has_to_hand() {
        for url in ["host:1/x", "http://host:1/x/", "ws://host:1/x/api/client"] {
            assert_eq!(Client::new(url, Some("t")).unwrap().base.to_string(), "http://host:1/x");
        }
        for link in ["https://host/watch#token=a%20b", "https://host/admin#token=a%20b"] {
            let client = Client::new(link, None).unwrap();
            assert_eq!(
                (&*client.base.to_string(), &*client.authorization()),
                ("https://host", "Bearer a b")
            );
        }
    }
}
