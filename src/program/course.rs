//! Haskell submissions to the course from which the games come. An adapter makes them bots.

use referee_bots::starters::COURSE_ADAPTERS;

/// The packages that the course allowed and GHC does not bring: their modules, their name, and Debian's.
const PACKAGES: [(&[&str], &str, &str); 4] = [
    (&["System.Random"], "random", "libghc-random-dev"),
    (&["Test.QuickCheck"], "QuickCheck", "libghc-quickcheck2-dev"),
    (&["Data.HashMap", "Data.HashSet"], "unordered-containers", "libghc-unordered-containers-dev"),
    (&["Data.Hashable"], "hashable", "libghc-hashable-dev"),
];

/// What to install, if GHC's output says that it lacks modules of the course's packages.
pub fn missing_packages(output: &str) -> Option<String> {
    let complaints: Vec<_> = output
        .lines()
        .filter(|line| line.contains("Could not find module") || line.contains("Could not load module"))
        .collect();
    let is_missing = |module: &&str| complaints.iter().any(|line| line.contains(module));
    let missing = PACKAGES.iter().filter(|(modules, ..)| modules.iter().any(is_missing));
    let advice: Vec<_> = missing
        .map(|(_, name, debian)| format!("It needs the Haskell package {name}; on Debian, install {debian}."))
        .collect();
    (!advice.is_empty()).then(|| advice.join("\n"))
}

/// The name of the module that `source` declares, and the text behind it.
pub fn module(source: &str) -> Option<(&str, &str)> {
    let header = skip_blanks(skip_blanks(source).strip_prefix("module")?);
    Some(header.split_at(header.find(|c: char| !c.is_alphanumeric() && !"_.'".contains(c))?))
}

/// The modules of the course, for a message.
pub fn modules() -> String {
    COURSE_ADAPTERS.iter().map(|adapter| adapter.module).collect::<Vec<_>>().join(" or ")
}

/// The files to compile, by name, if `source` declares one of the course's modules.
pub fn adapt(source: &str) -> Option<Vec<(String, String)>> {
    let (module, after_name) = module(source)?;
    let adapter = COURSE_ADAPTERS.iter().find(|adapter| adapter.module == module)?;

    // An export list could hide what the adapter needs. Blanking it keeps the compiler's line numbers true.
    let body = skip_export_list(after_name);
    let blanked = after_name[..after_name.len() - body.len()].replace(|c| c != '\n', " ");
    let opened = format!("{}{blanked}{body}", &source[..source.len() - after_name.len()]);
    let ours = adapter.files.iter().map(|&(name, text)| (name.into(), text.into()));
    Some(ours.chain([(format!("{module}.hs"), opened)]).collect())
}

/// Skips white space, comments, pragmas, and the lines of a preprocessor.
fn skip_blanks(mut text: &str) -> &str {
    loop {
        text = text.trim_start();
        if text.starts_with("--") || text.starts_with('#') {
            text = text.split_once('\n').map_or("", |(_, rest)| rest);
        } else if text.starts_with("{-") {
            text = skip_nested(text, "{-", "-}", |text| text);
        } else {
            return text;
        }
    }
}

fn skip_export_list(text: &str) -> &str {
    let list = skip_blanks(text);
    // `#` may be an operator in there.
    let comments = |text| if str::starts_with(text, '#') { text } else { skip_blanks(text) };
    if list.starts_with('(') { skip_nested(list, "(", ")", comments) } else { text }
}

/// Skips from the `open` at the start of `text` past the `close` that belongs to it.
fn skip_nested<'a>(mut text: &'a str, open: &str, close: &str, skip: impl Fn(&'a str) -> &'a str) -> &'a str {
    let mut depth = 0;
    while let Some(first) = text.chars().next() {
        if let Some(rest) = text.strip_prefix(open) {
            (text, depth) = (rest, depth + 1);
        } else if let Some(rest) = text.strip_prefix(close) {
            (text, depth) = (rest, depth - 1);
        } else {
            text = &text[first.len_utf8()..];
        }
        if depth == 0 {
            break;
        }
        text = skip(text);
    }
    text
}

#[cfg(test)]
mod tests {
    use super::adapt;

    #[test]
    fn opens_the_export_list_and_keeps_the_lines() {
        let source =
            "{- module Other {- é -} -}\n-- module No\nmodule Exercise_10 (\n ai, -- :)\n Game(..)) where\n";
        let (name, text) = adapt(source).unwrap().pop().unwrap();
        assert_eq!(name, "Exercise_10.hs");
        assert_eq!(text.lines().map(str::trim).collect::<Vec<_>>()[2..], ["module Exercise_10", "", "where"]);
    }

    #[test]
    fn leaves_other_modules_alone() {
        assert_eq!(adapt("-- module Exercise08 where\nmodule Main where"), None);
        assert_eq!(adapt("module Exercise08b where"), None);
    }
}
