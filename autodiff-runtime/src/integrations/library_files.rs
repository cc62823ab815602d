//! Recognises the source files of the libraries that take short cuts.

const LIBRARIES: [&str; 3] = ["nalgebra", "num-complex", "simba"];

/// Whether `path` is one of these files under a library's `src`.
///
/// Registries, forks and build systems each add something of their own to the name of its folder.
pub fn is_among(path: &str, files: &[&str]) -> bool {
    // Libraries ask in their inner loops, so the usual answer comes early and without allocating.
    files.iter().any(|file| {
        let mut parts = path.rsplit(['/', '\\']);
        let mut tail = file.rsplit('/').chain(["src"]);
        tail.all(|part| parts.next() == Some(part)) && is_library(parts)
    })
}

/// `folders` go from a package's own outwards. A git checkout is `checkouts/REPOSITORY/REVISION`.
fn is_library<'a>(mut folders: impl Iterator<Item = &'a str>) -> bool {
    match [folders.next(), folders.next(), folders.next()] {
        [_, Some(package), Some("checkouts")] | [Some(package), ..] => {
            LIBRARIES.iter().any(|name| package.contains(name))
        }
        _ => false,
    }
}
