//! The links of every Markdown page, and the flags that the pages name.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag, TagEnd};

use crate::manual::commands;
use crate::support::{Lab, repository};

/// What the tests need to know of a Markdown page.
#[derive(Default)]
struct Page {
    anchors: HashSet<String>,
    links: Vec<String>,
    /// Its code spans, and the lines of its blocks of commands.
    code: Vec<String>,
}

impl Page {
    fn parse(text: &str) -> Self {
        let (mut page, mut heading, mut is_shell) = (Self::default(), String::new(), false);
        for event in Parser::new_ext(text, Options::ENABLE_TABLES) {
            match event {
                Event::Start(Tag::Heading { .. }) => heading.clear(),
                Event::End(TagEnd::Heading(_)) => _ = page.anchors.insert(anchor(&heading)),
                Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) => {
                    page.links.push(dest_url.to_string());
                }
                Event::Html(html) | Event::InlineHtml(html) => {
                    let values = html.split("src=\"").skip(1).chain(html.split("href=\"").skip(1));
                    page.links.extend(values.map(|rest| rest.split('"').next().unwrap().to_owned()));
                }
                Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(language))) => {
                    is_shell = ["sh", "console"].contains(&&*language);
                }
                Event::End(TagEnd::CodeBlock) => is_shell = false,
                Event::Text(block) if is_shell => {
                    page.code.extend(block.replace("\\\n", " ").lines().map(String::from));
                }
                Event::Text(text) => heading.push_str(&text),
                Event::Code(code) => {
                    heading.push_str(&code);
                    page.code.push(code.to_string());
                }
                _ => {}
            }
        }
        page
    }
}

/// The anchor that GitHub gives a heading.
fn anchor(heading: &str) -> String {
    let kept = heading.chars().filter(|letter| letter.is_alphanumeric() || " -_".contains(*letter));
    kept.collect::<String>().to_lowercase().replace(' ', "-")
}

/// The repository's files with this extension, and their text.
fn files(extension: &str) -> impl Iterator<Item = (PathBuf, String)> {
    let root = repository("").canonicalize().unwrap();
    let paths =
        ignore::WalkBuilder::new(root).require_git(false).build().map(|entry| entry.unwrap().into_path());
    paths.filter(move |path| path.extension().is_some_and(|found| found == extension)).map(|path| {
        let text = std::fs::read_to_string(&path).unwrap();
        (path, text)
    })
}

fn pages() -> HashMap<PathBuf, Page> {
    files("md").map(|(path, text)| (path, Page::parse(&text))).collect()
}

/// The file that a link on this page leads to, if both the file and the heading exist.
fn target(pages: &HashMap<PathBuf, Page>, page: &Path, link: &str) -> Option<PathBuf> {
    let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
    let path = if file.is_empty() { page.into() } else { page.parent()?.join(file).canonicalize().ok()? };
    (anchor.is_empty() || pages.get(&path)?.anchors.contains(anchor)).then_some(path)
}

#[test]
fn every_link_leads_to_a_file_and_a_heading() {
    let (pages, mut broken, mut count) = (pages(), Vec::new(), 0);
    for (path, page) in &pages {
        for link in page.links.iter().filter(|link| !link.contains("://")) {
            count += 1;
            if target(&pages, path, link).is_none() {
                broken.push(format!("{}: {link}", path.display()));
            }
        }
    }
    assert!(count > 100 && broken.is_empty(), "{count} links:\n{}", broken.join("\n"));
}

#[test]
fn the_readme_lists_every_page_of_the_manual() {
    let (pages, readme) = (pages(), repository("README.md").canonicalize().unwrap());
    let listed: Vec<_> =
        pages[&readme].links.iter().filter_map(|link| target(&pages, &readme, link)).collect();
    let manual = pages.keys().filter(|path| path.starts_with(readme.with_file_name("docs")));
    let missing: Vec<_> = manual.filter(|path| !listed.contains(path)).collect();
    assert!(missing.is_empty(), "{missing:#?}");
}

#[test]
fn every_page_that_the_source_names_exists() {
    for (path, text) in files("rs") {
        for name in text.split('`').filter(|part| part.starts_with("docs/") && part.ends_with(".md")) {
            assert!(repository(name).exists(), "{}: {name}", path.display());
        }
    }
}

/// The flags that `--help` lists for each command. The referee itself is the command "".
struct Flags(HashMap<String, HashSet<String>>);

impl Flags {
    fn read() -> Self {
        let lab = Lab::new();
        let of_command = |command: String| {
            let help = lab.run(&format!("{command} --help")).out;
            // A description that runs over several lines is indented further.
            let entries = help.lines().filter(|line| line.starts_with("  -") || line.starts_with("      --"));
            let names =
                entries.flat_map(|line| line.split_whitespace().take_while(|word| word.starts_with('-')));
            let flags = names.map(|name| name.split([',', '[', '=']).next().unwrap().to_owned()).collect();
            (command, flags)
        };
        Self(commands(&lab, "").into_iter().map(of_command).collect())
    }

    /// The flags in a piece of code that are meant for the referee, but that it does not have there.
    fn unknown_in(&self, code: &str) -> Vec<String> {
        let words = shlex::split(code).unwrap_or_else(|| code.split_whitespace().map(String::from).collect());
        let commands = words.split(|word| ["|", "&&", ";", "$"].contains(&word.as_str()));
        commands.flat_map(|words| self.unknown_in_command(words)).collect()
    }

    fn unknown_in_command(&self, words: &[String]) -> Vec<String> {
        let start = words.windows(2).position(|two| two[0] == "referee" && self.0.contains_key(&two[1]));
        let words = &words[start.map_or(0, |at| at + 1)..];
        let named = [2, 1].into_iter().find_map(|length| self.0.get(&words.get(..length)?.join(" ")));
        let candidates: Vec<_> = match (named, words.first()) {
            (Some(flags), _) => vec![flags],
            (None, Some(first)) if first.starts_with("--") => self.0.values().collect(),
            // It is another program's command.
            (None, _) => return Vec::new(),
        };
        let flags =
            words.iter().filter(|word| word.starts_with("--")).map(|word| word.split('=').next().unwrap());
        flags.filter(|&flag| !candidates.iter().any(|known| known.contains(flag))).map(String::from).collect()
    }
}

#[test]
fn every_flag_in_the_manual_belongs_to_its_command() {
    let flags = Flags::read();
    assert_eq!(flags.unknown_in("referee play a 'b --own' --games 2 --seed=1 | head --lines 1"), ["--games"]);
    assert_eq!(flags.unknown_in("learn train --sandbox"), ["--sandbox"]);
    assert_eq!(flags.unknown_in("--games 2 --no-such-flag"), ["--no-such-flag"]);

    let mut unknown = Vec::new();
    for (path, page) in pages() {
        for code in &page.code {
            let found = flags.unknown_in(code).into_iter();
            unknown.extend(found.map(|flag| format!("{}: {flag} in `{code}`", path.display())));
        }
    }
    assert!(unknown.is_empty(), "{}", unknown.join("\n"));
}
