//! Turns a page of the manual into HTML whose links work on the server as they do on GitHub.

use std::collections::HashMap;

use pulldown_cmark::{
    Alignment, CowStr, Event, HeadingLevel, LinkType, Options, Parser, Tag, TagEnd, html,
};

pub(super) struct Document {
    pub title: String,
    /// The anchor and the text of each `##` heading.
    pub sections: Vec<(String, String)>,
    pub html: String,
}

/// The text of the first heading, with which a page begins.
pub(super) fn title(source: &str) -> String {
    heading_text(Parser::new(source))
}

/// `folder` is the way from the page to the manual's files, with a final slash.
pub(super) fn render(source: &str, folder: &str) -> Document {
    let events: Vec<_> = Parser::new_ext(source, Options::ENABLE_TABLES).collect();
    let (mut anchors, mut sections) = (Anchors::default(), Vec::new());
    let mut is_link_kept = true;
    let mut rewritten = Vec::new();
    for (index, mut event) in events.iter().cloned().enumerate() {
        match &mut event {
            Event::Start(Tag::Heading { level, id, .. }) => {
                let text = heading_text(events[index..].iter().cloned());
                let anchor = anchors.add(&text);
                *id = Some(anchor.clone().into());
                sections.extend((*level == HeadingLevel::H2).then_some((anchor, text)));
            }
            Event::Start(Tag::Link { link_type, dest_url, .. }) => {
                // The server does not have the rest of the repository, so only the text is left.
                is_link_kept = !dest_url.starts_with("../");
                if !is_link_kept {
                    continue;
                } else if *link_type != LinkType::Email {
                    *dest_url = address(dest_url, folder);
                }
            }
            Event::End(TagEnd::Link) if !is_link_kept => continue,
            Event::Start(Tag::Image { dest_url, .. }) => *dest_url = address(dest_url, folder),
            // An alignment would be written as an inline style, which our pages' policy forbids.
            Event::Start(Tag::Table(alignments)) => alignments.fill(Alignment::None),
            _ => {}
        }
        rewritten.push(event);
    }
    let mut html = String::new();
    html::push_html(&mut html, rewritten.into_iter());
    Document { title: title(source), sections, html }
}

fn heading_text<'a>(events: impl Iterator<Item = Event<'a>>) -> String {
    let heading = events.take_while(|event| !matches!(event, Event::End(TagEnd::Heading(_))));
    let texts = heading.filter_map(|event| match event {
        Event::Text(text) | Event::Code(text) => Some(text.into_string()),
        _ => None,
    });
    texts.collect()
}

/// Where a link leads on the server: `rogue.md#items` becomes `{folder}rogue#items`.
fn address(link: &str, folder: &str) -> CowStr<'static> {
    let (file, anchor) = link.split_at(link.find('#').unwrap_or(link.len()));
    if file.is_empty() || file.contains(':') {
        return link.to_owned().into();
    }
    format!("{folder}{}{anchor}", file.strip_suffix(".md").unwrap_or(file)).into()
}

/// Names a page's headings as GitHub does. It counts how often each name has been used.
#[derive(Default)]
struct Anchors(HashMap<String, usize>);

impl Anchors {
    fn add(&mut self, heading: &str) -> String {
        let mut name = heading.to_lowercase().replace(' ', "-");
        name.retain(|c| c.is_alphanumeric() || "-_".contains(c));
        match *self.0.entry(name.clone()).and_modify(|uses| *uses += 1).or_default() {
            0 => name,
            repeats => format!("{name}-{repeats}"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn headings_get_githubs_anchors() {
        let page =
            "# The `act` page\n## Protocol 19.4\n## `--max_load`, 3×3 & más\n## Protocol 19.4";
        let Document { title, sections, html } = render(page, "");
        let anchors: Vec<_> = sections.iter().map(|(anchor, _)| anchor).collect();
        assert_eq!(anchors, ["protocol-194", "--max_load-33--más", "protocol-194-1"]);
        assert_eq!(title, "The act page");
        assert!(html.starts_with(r#"<h1 id="the-act-page">"#), "{html}");
    }

    #[test]
    fn links_lead_to_the_servers_pages_or_become_text() {
        for (markdown, html) in [
            ("[a](rogue.md#items)", r#"<a href="../docs/rogue#items">a</a>"#),
            ("[a](#items)", r##"<a href="#items">a</a>"##),
            ("[a](https://example.org/a.md)", r#"<a href="https://example.org/a.md">a</a>"#),
            ("[`a`](../map.txt) [b](b.md)", r#"<code>a</code> <a href="../docs/b">b</a>"#),
            ("![a](cost.svg)", r#"<img src="../docs/cost.svg" alt="a" />"#),
        ] {
            assert_eq!(render(markdown, "../docs/").html, format!("<p>{html}</p>\n"));
        }
    }

    #[test]
    fn a_table_has_no_inline_style() {
        let html = render("| a |\n| --: |\n| 1 |", "").html;
        assert!(html.contains("<td>1</td>"), "{html}");
    }
}
