//! The classes of a Java source file, which decide how it is built and run.

use crate::error::{Error, Result};

/// A compact source file has its `main` in no class. `javac` makes one for it, named after the file.
pub const COMPACT_CLASS: &str = "CompactSourceFile";

/// The class after which `javac` wants the file named, and the full name of the one with `main`.
pub fn classes(source: &str) -> Result<(String, String)> {
    let words = words_of(source);
    let (mut depth, mut package, mut current) = (0, String::new(), None);
    let (mut is_public, mut public, mut with_main) = (false, None, None);
    for (at, &word) in words.iter().enumerate() {
        let next = words.get(at + 1).copied();
        match (depth, word) {
            (_, "{") => depth += 1,
            (_, "}") => depth -= 1,
            (0, "package") => package = format!("{}.", next.unwrap_or_default()),
            (0, "public") => is_public = true,
            (0, "class" | "record" | "enum" | "interface") => {
                current = next;
                public = public.or(next.filter(|_| is_public));
            }
            (0, "void") if next == Some("main") => return Ok((COMPACT_CLASS.into(), COMPACT_CLASS.into())),
            (1, "void") if next == Some("main") => with_main = with_main.or(current),
            _ => {}
        }
    }
    let main = with_main.or(public).ok_or_else(|| Error::input("found no main method in the Java source"))?;
    Ok((public.unwrap_or(main).into(), format!("{package}{main}")))
}

/// The names and braces of Java source, outside its comments and literals.
fn words_of(mut source: &str) -> Vec<&str> {
    const SKIPPED: [(&str, &str); 5] =
        [("//", "\n"), ("/*", "*/"), ("\"\"\"", "\"\"\""), ("\"", "\""), ("'", "'")];
    let in_name = |c: char| c.is_alphanumeric() || "_$.".contains(c);
    let mut words = Vec::new();
    while let Some(first) = source.chars().next() {
        if let Some((open, close)) = SKIPPED.iter().find(|(open, _)| source.starts_with(open)) {
            let mut rest = source[open.len()..].chars();
            while !rest.as_str().starts_with(close)
                && let Some(c) = rest.next()
            {
                if c == '\\' && !open.starts_with('/') {
                    rest.next();
                }
            }
            source = rest.as_str().strip_prefix(close).unwrap_or_default();
            continue;
        }
        let length = if in_name(first) {
            source.find(|c| !in_name(c)).unwrap_or(source.len())
        } else {
            first.len_utf8()
        };
        if !first.is_whitespace() {
            words.push(&source[..length]);
        }
        source = &source[length..];
    }
    words
}

#[cfg(test)]
mod tests {
    #[test]
    fn finds_javas_main_class_past_comments_and_literals() {
        let source = r#"/* public class Old { */ package my.bots; // class No
            class Helper { char c = '{'; String s = "\"{ void main"; class Inner { void main() {} } }
            class Runner { public static void main(String[] args) {} }
            public final class Named {}"#;
        assert_eq!(super::classes(source).unwrap(), ("Named".into(), "my.bots.Runner".into()));
    }
}
