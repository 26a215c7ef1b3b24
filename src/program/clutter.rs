//! What operating systems, editors and tools leave in a project, and is no part of it.

use std::ffi::OsStr;
use std::path::Path;

/// Files and folders, in lower case.
pub const NAMES: [&str; 15] = [
    "__macosx",
    "__pycache__",
    "desktop.ini",
    "thumbs.db",
    ".ds_store",
    ".git",
    ".hg",
    ".idea",
    ".ipynb_checkpoints",
    ".mypy_cache",
    ".pytest_cache",
    ".ruff_cache",
    ".svn",
    ".venv",
    ".vscode",
];
/// A folder with this file is a virtual environment, whatever its name.
pub const ENVIRONMENT_MARK: &str = "pyvenv.cfg";

pub fn has_name(name: &OsStr) -> bool {
    let name = name.to_string_lossy().to_lowercase();
    // macOS keeps a file's attributes in `._FILE`.
    NAMES.contains(&name.as_str()) || name.starts_with("._")
}

/// For a file or a folder on the disk.
pub fn is_clutter(path: &Path) -> bool {
    path.file_name().is_some_and(has_name) || path.join(ENVIRONMENT_MARK).is_file()
}
