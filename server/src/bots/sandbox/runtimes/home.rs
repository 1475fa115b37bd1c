//! Finds the runtime for `tenhertz match … sandbox:PATH`.

use std::{
    fs,
    io::{self, Write},
    path::Path,
    sync::Arc,
    time::Duration,
};

use anyhow::{Context, anyhow, ensure};
use serde::Deserialize;
use tenhertz_sdk::{ServerUrl, Session};

use crate::{
    bots::sandbox::{Language, Runtime, cache_folder},
    storage::{self, RuntimeSummary},
};

/// Several times the size of any runtime that we make.
const BYTES_MAX: u64 = 128 << 20;
const LIST_TIMEOUT: Duration = Duration::from_secs(10);
const DOWNLOAD_TIMEOUT: Duration = Duration::from_secs(600);

/// The runtime with that `hash`, or else the newest of the `language`.
///
/// It comes from the server that the bot at the path `bot` would connect to. If no server is named,
/// or it cannot give one, it comes from `database`, or else from an earlier download.
pub(crate) fn for_home(
    language: Language,
    hash: Option<&str>,
    bot: &Path,
    database: &str,
) -> anyhow::Result<Arc<Runtime>> {
    let hash = hash.map(str::to_ascii_lowercase);
    ensure!(hash.as_deref().is_none_or(is_hash), "a runtime's hash is 64 hexadecimal digits");
    let wanted = Wanted { language, hash };
    let server_fault = match server_of(bot)?.map(|url| wanted.on_server(&url)) {
        Some(Ok(runtime)) => return Ok(Arc::new(runtime)),
        Some(Err(fault)) => Some(fault),
        None => None,
    };
    let Some(runtime) = wanted.in_database(database)?.or_else(|| wanted.in_cache()) else {
        let why = server_fault.map_or("TENHERTZ_URL is not set".into(), |it| format!("{it:#}"));
        let advice = match wanted.hash {
            Some(_) => "Set TENHERTZ_URL to the server that played the match".into(),
            None => format!(
                "Set TENHERTZ_URL to a server that hosts bots, or make a runtime here with \
                 `tenhertz runtimes install {language}`"
            ),
        };
        return Err(anyhow!("there is no {wanted} on this computer, and {why}. {advice}"));
    };
    if let Some(fault) = server_fault {
        _ = writeln!(
            io::stderr(),
            "note: using a {language} runtime from this computer: {fault:#}"
        );
    }
    Ok(Arc::new(runtime))
}

fn server_of(bot: &Path) -> anyhow::Result<Option<ServerUrl>> {
    let folder = if bot.is_dir() { bot } else { bot.parent().unwrap_or(bot) };
    Ok(Session::named_url(folder)?.map(|url| url.parse()).transpose()?)
}

/// A hash becomes part of a path and of a URL, so it must be nothing else.
fn is_hash(text: &str) -> bool {
    text.len() == 64 && text.bytes().all(|byte| byte.is_ascii_hexdigit())
}

struct Wanted {
    language: Language,
    hash: Option<String>,
}

impl Wanted {
    fn on_server(&self, url: &ServerUrl) -> anyhow::Result<Runtime> {
        #[derive(Deserialize)]
        struct List {
            runtimes: Vec<RuntimeSummary>,
        }
        let list = get(url, "/api/runtimes", LIST_TIMEOUT)?;
        let list: List = serde_json::from_slice(&list)
            .map_err(|_| anyhow!("{url} is not a tenhertz server that hosts bots"))?;
        let mut runtimes = list.runtimes.into_iter();
        let found = runtimes.find(|it| self.is(&it.language, &it.hash) && is_hash(&it.hash));
        let hash = found.with_context(|| format!("{url} has no {self}"))?.hash;

        let exact = Self { language: self.language, hash: Some(hash.clone()) };
        if let Some(runtime) = exact.in_cache() {
            return Ok(runtime);
        }
        _ = writeln!(io::stderr(), "fetching the {} runtime from {url}", self.language);
        let runtime = Runtime::new(get(url, &format!("/api/runtimes/{hash}"), DOWNLOAD_TIMEOUT)?);
        ensure!(runtime.hash == hash, "the runtime from {url} does not match its hash");
        // Without a cache, the only loss is that it is fetched again.
        _ = self.save(&runtime);
        Ok(runtime)
    }

    fn in_database(&self, database: &str) -> anyhow::Result<Option<Runtime>> {
        let language = self.language.to_string();
        let read = storage::read_runtime(database, &language, self.hash.as_deref());
        let tokio = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
        Ok(tokio.block_on(read)?.map(Runtime::new))
    }

    /// The newest download that fits, unless it is damaged.
    fn in_cache(&self) -> Option<Runtime> {
        let files = cache_folder()?.join("runtimes").read_dir().ok()?.flatten();
        let fitting = files.filter_map(|file| {
            let name = file.file_name();
            let (language, hash) = name.to_str()?.strip_suffix(".wasm")?.split_once('-')?;
            let saved = file.metadata().ok()?.modified().ok()?;
            self.is(language, hash).then(|| (saved, hash.to_owned(), file.path()))
        });
        let (_, hash, path) = fitting.max()?;
        Some(Runtime::new(fs::read(path).ok()?)).filter(|runtime| runtime.hash == hash)
    }

    fn save(&self, runtime: &Runtime) -> anyhow::Result<()> {
        let folder = cache_folder().context("there is no cache folder")?.join("runtimes");
        fs::create_dir_all(&folder)?;
        let path = folder.join(format!("{}-{}.wasm", self.language, runtime.hash));
        let mut file = storage::scratch_file_beside(&path)?;
        file.write_all(&runtime.data)?;
        file.persist(path)?;
        Ok(())
    }

    fn is(&self, language: &str, hash: &str) -> bool {
        language == self.language.to_string() && self.hash.as_ref().is_none_or(|it| it == hash)
    }
}

impl std::fmt::Display for Wanted {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{} runtime", self.language)?;
        self.hash.iter().try_for_each(|hash| write!(f, " {hash}"))
    }
}

fn get(url: &ServerUrl, path: &str, timeout: Duration) -> anyhow::Result<Vec<u8>> {
    let agent = url.http_config().timeout_global(Some(timeout)).build().new_agent();
    let response = agent.get(url.http(path)).call();
    let body =
        response.and_then(|it| it.into_body().into_with_config().limit(BYTES_MAX).read_to_vec());
    body.map_err(|error| match url.certificate_error(&error) {
        Some(error) => error.into(),
        None => anyhow!("{} cannot be fetched ({error})", url.http(path)),
    })
}
