//! Links between the pages. All are relative, so that they work behind a proxy under a sub-path.

use std::fmt::Display;

use crate::{net::HttpError, storage::Window};

const PAGE_SIZE: u32 = 50;

/// A page costs in proportion to the rows that it skips. An export has no such limit.
const LAST_PAGE: u32 = 2000;

/// The links at the top of every page: a path from the site's root, and a label.
const NAVIGATION: [(&str, &str); 7] = [
    ("start", "Start"),
    ("docs", "Docs"),
    ("watch", "Watch"),
    ("database", "Leaderboard"),
    ("#play", "Play"),
    ("me", "My bots"),
    ("Credentials", "Create account"),
];

/// Makes links that lead from one page, and stay in its season.
#[derive(Clone)]
pub(crate) struct Links<'a> {
    /// The way up to `/`.
    pub(crate) root: String,
    /// The first segment of the page's path, such as `database`.
    section: String,
    /// The season being shown, unless it is the server's own.
    pub(super) season: Option<&'a str>,
    current_season: &'a str,
}

impl<'a> Links<'a> {
    pub(crate) fn from(path: &str, current_season: &'a str) -> Self {
        let depth = path.matches('/').count().saturating_sub(1);
        let root = if depth == 0 { "./".to_owned() } else { "../".repeat(depth) };
        let section = path.split('/').nth(1).unwrap_or_default().to_owned();
        Self { root, section, season: None, current_season }
    }

    pub(super) fn in_season(&self, season: &'a str) -> Self {
        Self {
            season: Some(season).filter(|season| *season != self.current_season),
            ..self.clone()
        }
    }

    /// Where each link of the navigation leads, its label, and whether this page is beneath it.
    pub(crate) fn navigation(&self) -> [(String, &'static str, bool); NAVIGATION.len()] {
        NAVIGATION.map(|(path, label)| {
            let href = if path == "database" { self.overview() } else { self.root.clone() + path };
            (href, label, path == self.section)
        })
    }

    pub(crate) fn overview(&self) -> String {
        self.to("", &[])
    }

    /// `view` is empty, or starts with a slash.
    pub(crate) fn game(&self, game: &str, view: &str) -> String {
        self.to(format_args!("/game/{game}{view}"), &[])
    }

    /// The same for one variant or rule set or, with `None`, for the usual one.
    pub(crate) fn ladder(&self, game: &str, view: &str, variant: Option<&str>) -> String {
        self.to(format_args!("/game/{game}{view}"), variant.map(|it| ("variant", it)).as_slice())
    }

    pub(crate) fn player(&self, id: impl Display) -> String {
        self.to(format_args!("/player/{id}"), &[])
    }

    pub(crate) fn result(&self, number: impl Display) -> String {
        format!("{}database/match/m{number}", self.root)
    }

    /// A stage's name has only characters that are safe in a path.
    pub(crate) fn stage(&self, name: &str) -> String {
        format!("{}database/stage/{name}", self.root)
    }

    /// A page beneath `/database`.
    pub(super) fn to(&self, path: impl Display, params: &[(&str, &str)]) -> String {
        let season = self.season.map(|season| ("season", season));
        let params: Vec<_> = params.iter().copied().chain(season).collect();
        let query = serde_urlencoded::to_string(params).expect("pairs of text make a query");
        format!("{}database{path}{}{query}", self.root, if query.is_empty() { "" } else { "?" })
    }

    /// The page `here` in each of `seasons`, and in the server's own.
    pub(super) fn seasons(
        &self,
        mut seasons: Vec<String>,
        here: impl Fn(&Links) -> String,
    ) -> Vec<Choice> {
        let shown = self.season.unwrap_or(self.current_season);
        seasons.push(self.current_season.to_owned());
        seasons.sort();
        seasons.dedup();
        let choice =
            |season: &String| Choice::new(season, here(&self.in_season(season)), season == shown);
        seasons.iter().map(choice).collect()
    }
}

/// One of a row of links, such as a tab.
pub(super) struct Choice {
    pub(super) label: String,
    pub(super) href: String,
    pub(super) current: bool,
}

impl Choice {
    pub(super) fn new(label: &str, href: String, current: bool) -> Self {
        Self { label: label.to_owned(), href, current }
    }
}

/// One page of a long list.
pub(crate) struct Pager {
    pub(crate) page: u32,
    /// Rows on earlier pages.
    pub(crate) skipped: usize,
    pub(crate) previous: Option<String>,
    pub(crate) next: Option<String>,
    /// The first page, if this one lies past the end of the list.
    pub(crate) past_end: Option<String>,
}

impl Pager {
    pub(crate) fn at(page: Option<u32>) -> Result<Self, HttpError> {
        let page = page.unwrap_or(1);
        if !(1..=LAST_PAGE).contains(&page) {
            return Err(HttpError::bad_request(format!("page must be from 1 to {LAST_PAGE}")));
        }
        let skipped = ((page - 1) * PAGE_SIZE) as usize;
        Ok(Self { page, skipped, previous: None, next: None, past_end: None })
    }

    /// One row more than is shown, which tells whether there is a next page without a count.
    pub(crate) fn window(&self) -> Window {
        Window { limit: PAGE_SIZE + 1, offset: self.skipped as u32 }
    }

    /// Cuts what [`Self::window`] fetched down to the page, and links to its neighbours.
    pub(crate) fn fit<T>(&mut self, mut rows: Vec<T>, first_page: &str) -> Vec<T> {
        let joint = if first_page.contains('?') { '&' } else { '?' };
        let link = |page| format!("{first_page}{joint}page={page}");
        let has_more = rows.len() > PAGE_SIZE as usize && self.page < LAST_PAGE;
        self.past_end = (self.page > 1 && rows.is_empty()).then(|| first_page.to_owned());
        self.previous = (self.page > 1 && !rows.is_empty()).then(|| link(self.page - 1));
        self.next = has_more.then(|| link(self.page + 1));
        rows.truncate(PAGE_SIZE as usize);
        rows
    }
}
