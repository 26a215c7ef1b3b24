//! Zip and tar.gz archives, which may come from anybody.

use std::cell::Cell;
use std::collections::HashSet;
use std::fs::{self, File};
use std::io::{self, Cursor, Read, Seek, Write};
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Component, Path, PathBuf};

use bytesize::ByteSize;
use flate2::read::MultiGzDecoder;
use zip::write::SimpleFileOptions;

use super::{MAX_BYTES, MAX_FILES, clutter};
use crate::error::{Context, Error, Result};
use crate::text;

pub const EXTENSIONS: [(&str, Format); 3] =
    [(".zip", Format::Zip), (".tar.gz", Format::TarGz), (".tgz", Format::TarGz)];
const DEEPEST_PATH: usize = 32;
/// Clutter is not unpacked, but it has to be read past. With it, an archive may have so many times its limits.
const ROOM_FOR_CLUTTER: usize = 8;
/// More than the headers of one member of a tar file, with a long name and extended attributes.
const TAR_HEADER_BYTES: u64 = 1 << 20;
const DAMAGED: &str = "the archive cannot be read; make it again";

#[derive(Clone, Copy)]
pub enum Format {
    Zip,
    TarGz,
}

/// What an archive may hold once it is unpacked.
#[derive(Clone, Copy)]
pub struct Room {
    pub files: usize,
    pub bytes: u64,
}

impl Room {
    pub const OF_A_BOT: Self = Self { files: MAX_FILES, bytes: MAX_BYTES };

    fn require(self, files: usize, bytes: u64, times: usize) -> Result<()> {
        if files <= self.files * times && bytes <= self.bytes * times as u64 {
            return Ok(());
        }
        Err(Error::input(format!(
            "the archive has more than {} files or {} once unpacked; leave out build output and data that \
             the bot does not read",
            self.files,
            ByteSize(self.bytes)
        )))
    }
}

/// A file's name without an archive's extension, and the format that the extension stands for.
pub fn split_name(name: &str) -> Option<(&str, Format)> {
    EXTENSIONS.into_iter().find_map(|(extension, format)| {
        let (stem, end) = name.split_at_checked(name.len().checked_sub(extension.len())?)?;
        end.eq_ignore_ascii_case(extension).then_some((stem, format))
    })
}

pub fn format_of(path: &Path) -> Option<Format> {
    split_name(&path.file_name()?.to_string_lossy()).map(|(_, format)| format)
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Kind {
    File,
    Folder,
    /// A link, a pipe or a device.
    Special,
}

#[derive(Clone)]
struct Member {
    path: PathBuf,
    kind: Kind,
    bytes: u64,
}

impl Member {
    fn new(name: &str, kind: Kind, bytes: u64) -> Result<Self> {
        // Older tools for Windows write their own separator.
        let written = PathBuf::from(name.replace('\\', "/"));
        let path: PathBuf = written.components().filter(|part| *part != Component::CurDir).collect();
        let is_inside = path.components().all(|part| matches!(part, Component::Normal(_)));
        if !is_inside || name.get(1..3).is_some_and(|drive| [":/", ":\\"].contains(&drive)) {
            return Err(refusal(name, "points outside the archive; pack the project from inside its folder"));
        } else if path.components().count() > DEEPEST_PATH {
            return Err(refusal(name, &format!("is more than {DEEPEST_PATH} folders deep")));
        }
        Ok(Self { path, kind: if name.ends_with('\\') { Kind::Folder } else { kind }, bytes })
    }
}

fn refusal(name: &str, why: &str) -> Error {
    Error::input(format!("the path {} {why}", text::plain(&text::quoted(name))))
}

/// An archive that is known to stay within its folder and its room.
pub struct Archive<R> {
    bytes: R,
    format: Format,
    /// The paths of its files, without clutter.
    files: HashSet<PathBuf>,
}

impl<R: Read + Seek> Archive<R> {
    /// Reads only the names and the sizes.
    pub fn check(mut bytes: R, format: Format, room: Room) -> Result<Self> {
        let (mut members, mut total) = (Vec::new(), 0u64);
        each_member(&mut bytes, format, &mut |member, _| {
            total = total.saturating_add(member.bytes);
            members.push(member);
            room.require(members.len(), total, ROOM_FOR_CLUTTER)
        })?;
        let marks = members.iter().filter(|member| member.path.ends_with(clutter::ENVIRONMENT_MARK));
        let environments: HashSet<_> =
            marks.filter_map(|mark| Some(mark.path.parent()?.to_owned())).collect();
        let is_clutter = |path: &Path| {
            path.file_name().is_some_and(|name| clutter::has_name(name) || environments.contains(path))
        };
        members.retain(|member| member.kind != Kind::Folder && !member.path.ancestors().any(is_clutter));
        room.require(members.len(), members.iter().map(|member| member.bytes).sum(), 1)?;

        let mut files = HashSet::new();
        for Member { path, kind, .. } in members {
            if kind == Kind::Special {
                let why = "is a link or a special file; put a plain file in its place";
                return Err(refusal(&path.to_string_lossy(), why));
            } else if let Some(twice) = files.replace(path) {
                return Err(refusal(&twice.to_string_lossy(), "is in the archive twice"));
            }
        }
        if files.is_empty() {
            return Err(Error::input("the archive has no files"));
        }
        Ok(Self { bytes, format, files })
    }

    /// Into an empty folder. Every file is made executable, since Windows and browsers do not say which are.
    pub fn unpack(mut self, folder: &Path) -> Result<()> {
        each_member(&mut self.bytes, self.format, &mut |member, content| {
            if member.kind != Kind::File || !self.files.contains(&member.path) {
                return Ok(());
            }
            let path = folder.join(&member.path);
            let copied = fs::create_dir_all(path.parent().unwrap_or(folder))
                .and_then(|()| File::options().write(true).create_new(true).mode(0o755).open(&path))
                .and_then(|mut file| io::copy(&mut content.take(member.bytes + 1), &mut file));
            let name = text::plain(&text::quoted(&member.path.to_string_lossy()));
            match copied.context(format_args!("cannot unpack {name}"))? == member.bytes {
                true => Ok(()),
                false => Err(Error::input(format!(
                    "{DAMAGED}: {name} does not have the size that the archive gives for it"
                ))),
            }
        })
    }
}

type Visitor<'a> = &'a mut dyn FnMut(Member, &mut dyn Read) -> Result<()>;

fn each_member(bytes: &mut (impl Read + Seek), format: Format, visit: Visitor) -> Result<()> {
    bytes.rewind().context(DAMAGED)?;
    match format {
        Format::Zip => each_in_zip(bytes, visit),
        Format::TarGz => each_in_tar(MultiGzDecoder::new(bytes), visit),
    }
}

fn each_in_zip(bytes: impl Read + Seek, visit: Visitor) -> Result<()> {
    let mut archive = zip::ZipArchive::new(bytes).context(DAMAGED)?;
    for index in 0..archive.len() {
        let mut file = archive.by_index(index).context(DAMAGED)?;
        let kind = match () {
            () if file.is_symlink() => Kind::Special,
            () if file.is_dir() => Kind::Folder,
            () => Kind::File,
        };
        // macOS and Linux write UTF-8 without always saying so.
        let name = match str::from_utf8(file.name_raw()) {
            Ok(name) => name.to_owned(),
            Err(_) => file.name().context(DAMAGED)?.into_owned(),
        };
        visit(Member::new(&name, kind, file.size())?, &mut file)?;
    }
    Ok(())
}

fn each_in_tar(bytes: impl Read, visit: Visitor) -> Result<()> {
    // The library holds a long name in memory, however long it is.
    let allowance = Cell::new(TAR_HEADER_BYTES);
    let mut archive = tar::Archive::new(Rationed { bytes, allowance: &allowance });
    for entry in archive.entries().context(DAMAGED)? {
        let mut entry = entry.context(DAMAGED)?;
        allowance.set(entry.size().saturating_add(TAR_HEADER_BYTES));
        let kind = match entry.header().entry_type() {
            tar::EntryType::Regular => Kind::File,
            // `git archive` begins with a global header, which is no file.
            tar::EntryType::Directory | tar::EntryType::XGlobalHeader => Kind::Folder,
            _ => Kind::Special,
        };
        let member = Member::new(&String::from_utf8_lossy(&entry.path_bytes()), kind, entry.size())?;
        visit(member, &mut entry)?;
    }
    Ok(())
}

/// Fails once more has been read than was last allowed.
struct Rationed<'a, R> {
    bytes: R,
    allowance: &'a Cell<u64>,
}

impl<R: Read> Read for Rationed<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let read = self.bytes.read(buffer)?;
        let left = self.allowance.get().checked_sub(read as u64);
        self.allowance.set(left.ok_or_else(|| io::Error::other("a header is too long"))?);
        Ok(read)
    }
}

/// A zip of these files, each given by its path and its content. The same files give the same bytes.
pub fn zip<N: AsRef<str>, B: AsRef<[u8]>>(
    files: impl IntoIterator<Item = Result<(N, B)>>,
) -> Result<Vec<u8>> {
    let (mut writer, cannot) = (zip::ZipWriter::new(Cursor::new(Vec::new())), "cannot write a zip");
    for file in files {
        let (name, content) = file?;
        writer.start_file(name.as_ref(), SimpleFileOptions::default()).system(cannot)?;
        writer.write_all(content.as_ref()).system(cannot)?;
    }
    Ok(writer.finish().system(cannot)?.into_inner())
}
