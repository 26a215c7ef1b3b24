//! Scripts that import a file beside them which is not among their own, and so not in their digest.

use std::path::{Path, PathBuf};

use super::language::folder_advice;
use super::path_argument;
use crate::text;

/// A sentence on the first such file, with what to do about it. It goes by the look of a line, so it
/// serves only for warnings.
pub fn stray_import(own_files: &[PathBuf]) -> Option<String> {
    own_files.iter().find_map(|script| {
        let imported = imports(script)?.into_iter().find(|file| !own_files.contains(file))?;
        let (name, advice) = (imported.file_name()?.display(), folder_advice(script));
        let script = path_argument(script);
        Some(text::plain(&format!("{script} imports {name}, which is not among its own files. {advice}")))
    })
}

fn imports(script: &Path) -> Option<Vec<PathBuf>> {
    let extension = script.extension().filter(|&extension| extension == "py" || extension == "js")?;
    let source = text::read_file(script).ok()?;
    let is_import =
        |line: &&str| line.starts_with("import ") || line.starts_with("from ") || line.contains("require(");
    let lines = source.lines().map(str::trim_start).filter(is_import);
    let words = lines.flat_map(|line| line.split(|c: char| !c.is_alphanumeric() && !"_-".contains(c)));
    let files = words
        .filter(|word| !word.is_empty())
        .map(|word| script.with_file_name(word).with_extension(extension));
    Some(files.filter(|file| file.is_file()).collect())
}
