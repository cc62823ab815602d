//! What the build of a dependency has left behind: where its source is, and whether that has changed.

use crate::syntax::compiler::Compiler;
use std::collections::{BTreeMap, HashMap, HashSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

/// What Cargo's record calls the run of a build script.
const SCRIPT: &str = "build_script_build";

pub struct Build {
    pub root: PathBuf,
    pub is_2015: bool,
    pub uses_runtime: bool,
    pub is_published: bool,
    library: PathBuf,
    /// Beside `libname-hash.rlib`, rustc leaves `name-hash.d`: a Makefile rule that lists the sources.
    dep_info: String,
    built: SystemTime,
}

impl Build {
    /// `None` for a procedural macro, and where the source cannot be found.
    pub fn of(library: &Path) -> Option<Build> {
        let is_library = matches!(library.extension()?.to_str()?, "rlib" | "rmeta");
        let name = name_and_hash(library).filter(|_| is_library)?;
        let record = library.with_file_name(format!("{name}.d"));
        let dep_info = fs::read_to_string(&record).ok()?;
        let (_, sources) = dep_info.lines().next()?.split_once(": ")?;
        let sources = sources.replace("\\ ", "\0");
        let first = sources.split(' ').next()?.replace('\0', " ");
        let root = find_root(Path::new(&first), library)?;
        let package = root.ancestors().find(|it| it.join("Cargo.toml").is_file());
        let manifest = package.and_then(|it| fs::read_to_string(it.join("Cargo.toml")).ok());
        let is_published = package.is_some_and(|it| it.join("Cargo.toml.orig").is_file());
        // Published crates use the word in their descriptions and features too.
        let runtime = if is_published {
            "autodiff-runtime"
        } else {
            "autodiff"
        };
        Some(Build {
            is_2015: package.is_some_and(is_2015),
            uses_runtime: manifest.is_none_or(|it| it.contains(runtime)),
            is_published,
            built: record.metadata().ok()?.modified().ok()?,
            library: library.to_owned(),
            dep_info,
            root,
        })
    }

    /// The files that were compiled, as far as their paths are absolute.
    pub fn sources(&self) -> impl Iterator<Item = PathBuf> {
        self.dep_info
            .lines()
            .filter_map(|line| Some(line.strip_suffix(".rs:")?.replace("\\ ", " ") + ".rs"))
            .map(PathBuf::from)
    }

    /// Cargo's record of the build, in `.fingerprint/package-hash/lib-name.json`.
    fn record(&self) -> Option<String> {
        let (name, hash) = name_and_hash(&self.library)?.rsplit_once('-')?;
        let folder = self
            .record_folders()
            .find(|it| it.to_string_lossy().ends_with(hash))?;
        wait_for_record(&folder);
        fs::read_to_string(folder.join(format!("lib-{name}.json"))).ok()
    }

    fn record_folders(&self) -> impl Iterator<Item = PathBuf> {
        let records = self
            .library
            .parent()
            .map(|it| it.with_file_name(".fingerprint"));
        let folders = records.and_then(|it| fs::read_dir(it).ok());
        folders.into_iter().flatten().flatten().map(|it| it.path())
    }

    /// What its features and its build script have turned on.
    pub fn cfgs(&self) -> Option<HashSet<String>> {
        let record = self.record()?;
        let (list, _) = record.split_once(r#""features":"["#)?.1.split_once(']')?;
        let features = list.split(r#"\""#).skip(1).step_by(2);
        let mut cfgs = HashSet::from_iter(features.map(|it| format!("feature={it:?}")));
        if record.contains(SCRIPT) {
            let (_, run) = self.inputs("run-").into_iter().find(|it| it.0 == SCRIPT)?;
            let folder = self
                .library
                .parent()?
                .with_file_name("build")
                .join(run.parent()?.file_name()?);
            let printed = fs::read_to_string(folder.join("output")).ok()?;
            let set = printed.lines().filter_map(|it| {
                it.strip_prefix("cargo:")?
                    .trim_start_matches(':')
                    .strip_prefix("rustc-cfg=")
            });
            cfgs.extend(set.map(|it| it.replace(" = ", "=")));
        }
        Some(cfgs)
    }

    /// The library behind each name that it has for a dependency.
    pub fn libraries(&self) -> BTreeMap<String, PathBuf> {
        let library = |(name, file): (String, PathBuf)| {
            let hash = file.parent()?.to_str()?.rsplit('-').next()?;
            let own = file.file_name()?.to_str()?.strip_prefix("lib-")?;
            let library = self
                .library
                .with_file_name(format!("lib{own}-{hash}.rmeta"));
            library.is_file().then_some((name, library))
        };
        self.inputs("lib-")
            .into_iter()
            .filter_map(library)
            .collect()
    }

    /// What it was built from, each with the file that holds its fingerprint, if that has this prefix.
    ///
    /// The record lists `[id, "name", is_public, fingerprint]`.
    fn inputs(&self, prefix: &str) -> Vec<(String, PathBuf)> {
        let record = self.record().unwrap_or_default();
        let list = record
            .split_once(r#""deps":[["#)
            .and_then(|it| it.1.split_once("]]"));
        let entries = list.iter().flat_map(|it| it.0.split("],["));
        let wanted = HashMap::<String, &str>::from_iter(entries.filter_map(|entry| {
            let fingerprint: u64 = entry.rsplit(',').next()?.parse().ok()?;
            Some((
                format!("{:016x}", fingerprint.swap_bytes()),
                entry.split('"').nth(1)?,
            ))
        }));
        let is_of_an_input = |folder: &PathBuf| {
            let package = folder
                .file_name()
                .and_then(|it| it.to_str()?.rsplit_once('-'));
            package.is_some_and(|it| wanted.values().any(|name| *name == it.0.replace('-', "_")))
        };
        (self.record_folders().filter(is_of_an_input)).for_each(|it| wait_for_record(&it));
        let folders = self.record_folders().filter(|_| !wanted.is_empty());
        let files = folders.flat_map(fs::read_dir).flatten().flatten();
        let each = files.filter_map(|file| {
            file.file_name()
                .to_str()
                .filter(|it| it.starts_with(prefix) && !it.contains('.'))?;
            let name = wanted.get(&fs::read_to_string(file.path()).ok()?)?;
            Some((name.to_string(), file.path()))
        });
        each.collect()
    }

    /// The value that `env!` had.
    pub fn variable(&self, name: &str) -> Option<String> {
        let line = format!("# env-dep:{name}=");
        let mut lines = self.dep_info.lines();
        let value = lines.find_map(|it| it.strip_prefix(&line))?;
        Some(value.replace(r"\\", r"\"))
    }

    /// Cargo does not rebuild a vendored, git or registry crate that has been edited.
    pub fn was_built_from(&self, file: &Path, source: &str) -> bool {
        let changed = file.metadata().ok().and_then(|it| last_change(&it));
        changed.is_some_and(|it| it <= self.built) || holds_checksum(&self.library, source)
    }
}

/// Cargo starts a library once the metadata of its dependencies is there, but records each only when its code is done.
fn wait_for_record(folder: &Path) {
    /// A build that was started earlier than this is taken to have been stopped.
    const LONGEST_BUILD: Duration = Duration::from_secs(120);
    let is_running = || {
        let started = folder
            .join("invoked.timestamp")
            .metadata()
            .and_then(|it| it.modified());
        started.is_ok_and(|it| it.elapsed().is_ok_and(|it| it < LONGEST_BUILD))
    };
    let is_recorded = || {
        let mut files = fs::read_dir(folder).into_iter().flatten().flatten();
        files.any(|it| {
            it.path().extension().is_some_and(|it| it == "json")
                && it.metadata().is_ok_and(|it| it.len() > 0)
        })
    };
    while !is_recorded() && is_running() {
        std::thread::sleep(Duration::from_millis(50));
    }
}

fn name_and_hash(library: &Path) -> Option<&str> {
    library.file_stem()?.to_str()?.strip_prefix("lib")
}

/// A relative path starts at the root of the workspace that was built, where Cargo runs rustc for
/// its members. For any other crate it runs elsewhere, and the same path may name another file.
fn find_root(listed: &Path, library: &Path) -> Option<PathBuf> {
    let own_root = Compiler::get()?.root.as_ref();
    let is_member = own_root.is_some_and(|it| it.is_relative());
    if listed.is_absolute() || is_member && listed.is_file() {
        return listed.canonicalize().ok();
    }
    let started_in = std::env::var_os("PWD").map(PathBuf::from);
    let starts = started_in.as_deref().into_iter().chain([library]);
    let folders = starts.flat_map(Path::ancestors);
    let is_it =
        |file: &PathBuf| fs::read_to_string(file).is_ok_and(|it| holds_checksum(library, &it));
    folders.map(|it| it.join(listed)).find(is_it)
}

/// rustc keeps the MD5 of each source file in the library's metadata.
fn holds_checksum(library: &Path, source: &str) -> bool {
    let checksum = md5::compute(source).0;
    let metadata = fs::read(library.with_extension("rmeta")).or_else(|_| fs::read(library));
    let is_it = |bytes: &[u8]| bytes[0] == checksum[0] && bytes == checksum;
    metadata.is_ok_and(|bytes| bytes.windows(checksum.len()).any(is_it))
}

/// Unlike the time of modification, this one cannot be kept through an edit.
#[cfg(unix)]
fn last_change(file: &fs::Metadata) -> Option<SystemTime> {
    use std::os::unix::fs::MetadataExt;
    let seconds = file.ctime().try_into().ok()?;
    let nanoseconds = file.ctime_nsec().try_into().ok()?;
    Some(SystemTime::UNIX_EPOCH + Duration::new(seconds, nanoseconds))
}

#[cfg(not(unix))]
fn last_change(file: &fs::Metadata) -> Option<SystemTime> {
    file.modified().ok()
}

/// A package may take its edition from its workspace.
fn is_2015(package: &Path) -> bool {
    let inherited = |folder| edition(folder, &["workspace", "package"])?;
    let Some(own) = edition(package, &["package"]) else {
        return true;
    };
    own.or_else(|| package.ancestors().find_map(inherited))
        .is_some_and(|it| it == "2015")
}

/// The `edition` in this table of the folder's manifest. It is `Some(None)` if that is inherited.
fn edition(folder: &Path, table: &[&str]) -> Option<Option<String>> {
    let text = fs::read_to_string(folder.join("Cargo.toml")).ok()?;
    let manifest = toml_edit::Document::parse(text).ok()?;
    let root = manifest.as_item();
    let table = table.iter().try_fold(root, |it, key| it.get(key))?;
    Some(table.get("edition")?.as_str().map(str::to_owned))
}
