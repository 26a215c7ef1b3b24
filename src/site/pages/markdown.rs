//! A game's rules, and the announcement. HTML in them stays text, and no link in them can run a script.

use pulldown_cmark::{Event, HeadingLevel, Options, Parser, Tag, TagEnd, html};

pub fn html(markdown: &str) -> String {
    let mut text = String::new();
    html::push_html(&mut text, Parser::new_ext(markdown, Options::ENABLE_TABLES).filter_map(harmless));
    text
}

fn harmless(event: Event) -> Option<Event> {
    // The page has its own title.
    let lower = |level| HeadingLevel::try_from(level as usize + 1).unwrap_or(level);
    Some(match event {
        Event::Html(text) | Event::InlineHtml(text) => Event::Text(text),
        Event::Start(Tag::Link { link_type, dest_url, title, id }) => {
            let is_web = ["https://", "http://"].iter().any(|scheme| dest_url.starts_with(scheme));
            Event::Start(Tag::Link {
                link_type,
                dest_url: if is_web { dest_url } else { "#rules".into() },
                title,
                id,
            })
        }
        // The site loads nothing from elsewhere, so an image leaves only its description.
        Event::Start(Tag::Image { .. }) | Event::End(TagEnd::Image) => return None,
        Event::Start(Tag::Heading { level, id, classes, attrs }) => {
            Event::Start(Tag::Heading { level: lower(level), id, classes, attrs })
        }
        Event::End(TagEnd::Heading(level)) => Event::End(TagEnd::Heading(lower(level))),
        other => other,
    })
}
