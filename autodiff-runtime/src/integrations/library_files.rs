//! Recognises the source files of the libraries that take short cuts.

const LIBRARIES: [&str; 3] = ["nalgebra", "num-complex", "simba"];

/// Whether `path` is one of these files under a library's `src`.
///
/// Registries, forks and build systems each add something of their own to the name of its folder.
pub fn is_among(path: &str, files: &[&str]) -> bool {
    let parts = Vec::from_iter(path.split(['/', '\\']));
    let Some(src) = parts.iter().rposition(|part| *part == "src") else {
        return false;
    };
    let package = match &parts[..src] {
        [.., "checkouts", repository, _revision] => repository,
        [.., folder] => folder,
        [] => return false,
    };
    let is_this = |file: &&str| file.split('/').eq(parts[src + 1..].iter().copied());
    files.iter().any(is_this) && LIBRARIES.iter().any(|name| package.contains(name))
}
