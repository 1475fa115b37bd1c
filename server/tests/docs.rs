//! The manual at `/docs`, and `/llms.txt`.

use std::{
    collections::{BTreeMap, BTreeSet},
    fs,
};

use crate::harness::Server;

const FOLDER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/docs");

/// The names of the manual's pages on disk.
fn page_names() -> BTreeSet<String> {
    let files = fs::read_dir(FOLDER).unwrap().map(|file| file.unwrap().file_name());
    files.filter_map(|file| Some(file.to_str()?.strip_suffix(".md")?.to_owned())).collect()
}

/// Each text that lies between `open` and `close`.
fn between<'a>(text: &'a str, open: &'a str, close: char) -> impl Iterator<Item = &'a str> {
    text.split(open).skip(1).map(move |rest| rest.split_once(close).unwrap().0)
}

/// The links and pictures of a page, but not the text of its code samples.
fn links(html: &str) -> impl Iterator<Item = &str> {
    let tags = between(html, "<", '>');
    tags.flat_map(|tag| between(tag, " href=\"", '"').chain(between(tag, " src=\"", '"')))
}

/// Where a relative link on the page at `from` leads. `None` if it would not work under a sub-path.
fn resolve(from: &str, link: &str) -> Option<String> {
    if link.is_empty() {
        return Some(from.into());
    }
    let mut segments: Vec<_> = from.split('/').skip(1).collect();
    segments.pop();
    for segment in link.split('/') {
        match segment {
            ".." => drop(segments.pop()?),
            "." => {}
            name => segments.push(name),
        }
    }
    (!link.starts_with('/')).then(|| format!("/{}", segments.join("/")))
}

/// Follows every link of the manual from `/docs`. Returns the pages reached, and the dead links.
fn crawl(get: impl Fn(&str) -> Option<String>) -> (BTreeSet<String>, Vec<String>) {
    let (mut fetched, mut reached, mut dead) = (BTreeMap::new(), BTreeSet::new(), Vec::new());
    let mut queue = vec![("/docs".to_owned(), get("/docs").unwrap())];
    while let Some((page, html)) = queue.pop() {
        for link in links(&html).filter(|link| !link.contains(':')) {
            let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
            let anchor = percent_encoding::percent_decode_str(anchor).decode_utf8_lossy();
            let found = resolve(&page, file).and_then(|path| {
                let body = fetched.entry(path.clone()).or_insert_with(|| get(&path)).clone()?;
                (anchor.is_empty() || body.contains(&format!(" id=\"{anchor}\"")))
                    .then_some((path, body))
            });
            let Some((path, body)) = found else {
                dead.push(format!("{page}: {link}"));
                continue;
            };
            let name = path.strip_prefix("/docs/").filter(|name| !name.contains('.'));
            if name.is_some_and(|name| reached.insert(name.to_owned())) {
                queue.push((path, body));
            }
        }
    }
    (reached, dead)
}

fn fetch(server: &Server, path: &str) -> Option<String> {
    Some(server.get(path)).filter(|reply| reply.status == 200).map(|reply| reply.text())
}

#[test]
fn the_front_page_leads_to_every_page_and_no_link_anchor_or_picture_is_dead() {
    let server = Server::start(&[]);
    let (mut reached, dead) = crawl(|path| fetch(&server, path));
    assert_eq!(dead, [""; 0]);
    reached.insert("README".into());
    assert_eq!(reached, page_names());
}

#[test]
fn the_crawl_finds_each_kind_of_dead_link() {
    let server = Server::start(&[]);
    let planted = ["gone", "tictactoe#gone", "#gone", "/docs", "../../docs", "gone.png"];
    let html = planted.map(|link| match link.ends_with(".png") {
        true => format!("<img src=\"{link}\">"),
        false => format!("<a href=\"{link}\">a</a>"),
    });
    let (_, dead) = crawl(|path| {
        fetch(&server, path)
            .map(|page| if path == "/docs/rogue" { page + &html.concat() } else { page })
    });
    for link in planted {
        assert!(dead.contains(&format!("/docs/rogue: {link}")), "{link} is not in {dead:?}");
    }
}

/// The server shows these as text, so the crawl does not meet them.
#[test]
fn every_link_from_the_manual_into_the_repository_leads_to_a_file() {
    for name in page_names() {
        let source = fs::read_to_string(format!("{FOLDER}/{name}.md")).unwrap();
        for link in between(&source, "](../", ')') {
            let file = link.split('#').next().unwrap();
            assert!(fs::exists(format!("{FOLDER}/../{file}")).unwrap(), "{name}.md: ../{link}");
        }
    }
}

#[test]
fn llms_txt_lists_the_source_of_every_page() {
    let server = Server::start(&[]);
    let index = server.get("/llms.txt").text();
    assert!(index.starts_with("# tenhertz\n\n> A server") && index.contains("\n## "), "{index}");
    let mut listed = BTreeSet::from(["README".to_owned()]);
    for link in between(&index, "](", ')') {
        let file = link.strip_prefix("docs/").unwrap();
        let reply = server.get(&format!("/{link}"));
        assert_eq!(reply.headers["content-type"], "text/plain; charset=utf-8");
        assert!(reply.bytes == fs::read(format!("{FOLDER}/{file}")).unwrap(), "{link}");
        listed.insert(file.strip_suffix(".md").unwrap().into());
    }
    assert_eq!(listed, page_names());
}

#[test]
fn an_unknown_page_is_a_404_that_lists_the_real_ones() {
    let server = Server::start(&[]);
    for path in ["/docs/chess", "/docs/chess.md", "/docs/a/b/", "/docs/..%2fCargo.toml"] {
        let (reply, pages) = (server.get(path), page_names());
        let listed: Vec<_> = links(&reply.text()).filter_map(|link| resolve(path, link)).collect();
        assert_eq!(reply.status, 404, "{path}");
        assert!(pages.iter().all(|name| listed.contains(&format!("/docs/{name}"))), "{path}");
    }
    assert_eq!(server.get("/docs/../README.md").status, 404);
}

#[test]
fn every_game_has_rules_that_its_play_page_links_to() {
    let server = Server::start(&[]);
    let unknown = server.get("/play/chess");
    assert_eq!(unknown.status, 404);
    for game in server.guest("ada").welcome["games"].as_array().unwrap() {
        let game = game.as_str().unwrap();
        assert!(unknown.text().contains(&format!("href=\"../play/{game}\"")), "{game}");
        let page = server.get(&format!("/play/{game}")).text();
        assert!(page.contains(&format!("href=\"../docs/{game}\"")), "{game}");
        assert_eq!(server.get(&format!("/docs/{game}")).status, 200);
    }
}

#[test]
fn every_page_has_the_same_navigation() {
    let server = Server::start(&[]);
    let navigation = |path: &str| {
        let page = server.get(path).text();
        let nav = page.split_once("aria-label=\"Site\"").unwrap().1.split_once("</nav>").unwrap().0;
        let targets = links(nav).map(|link| resolve(path, link).unwrap());
        let labels = nav.split("</a>").map(|link| link.rsplit('>').next().unwrap().to_owned());
        targets.zip(labels).collect::<Vec<_>>()
    };
    let expected = navigation("/docs");
    assert!(expected.contains(&("/me".into(), "My bots".into())), "{expected:?}");
    let play = ["/play/rogue", "/play/tictactoe", "/play/minesweeper"];
    for path in
        ["/", "/start", "/watch", "/database/game/rogue", "/me", "/Credentials"].iter().chain(&play)
    {
        assert_eq!(navigation(path), expected, "{path}");
    }
}
