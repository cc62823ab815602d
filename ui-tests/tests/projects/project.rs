//! A scratch project that depends on the runtime.
use std::path::{Path, PathBuf};
use std::process::Command;

pub struct Project {
    pub folder: PathBuf,
}

fn workspace() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap()
}

/// A manifest that ends in its list of dependencies.
pub fn manifest(name: &str, edition: u16) -> String {
    let runtime = workspace().join("autodiff-runtime");
    format!(
        "[package]\nname = '{name}'\nversion = '0.1.0'\nedition = '{edition}'\n[dependencies]\nautodiff-runtime.path = {runtime:?}\n"
    )
}

impl Project {
    /// `more` continues the manifest.
    pub fn new(name: &str, edition: u16, more: &str) -> Project {
        let folder = workspace().join("target/projects").join(name);
        let _ = std::fs::remove_dir_all(&folder);
        let lock = std::fs::read_to_string(workspace().join("Cargo.lock")).unwrap();
        let project = Project { folder };
        project
            .file(
                "Cargo.toml",
                &format!("{}{more}\n[workspace]\n", manifest(name, edition)),
            )
            .file("Cargo.lock", &lock);
        project
    }

    pub fn file(&self, path: &str, text: &str) -> &Project {
        let path = self.folder.join(path);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, text).unwrap();
        self
    }

    /// Runs a program in the project, and gives all that it prints as `Ok` or `Err`.
    pub fn command(&self, program: &str, arguments: &[&str]) -> Result<String, String> {
        let mut command = Command::new(program);
        // The random programs have built the same dependencies there.
        command
            .env(
                "CARGO_TARGET_DIR",
                workspace().join("target/campaign/build"),
            )
            .env("CARGO_INCREMENTAL", "0");
        let output = command
            .args(arguments)
            .current_dir(&self.folder)
            .output()
            .unwrap();
        let text = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
        if output.status.success() {
            Ok(text)
        } else {
            Err(text)
        }
    }

    pub fn cargo(&self, arguments: &[&str]) -> Result<String, String> {
        self.command(env!("CARGO"), arguments)
    }

    /// The project's own assertions must hold.
    #[track_caller]
    pub fn assert_runs(&self, arguments: &[&str]) {
        if let Err(text) = self.cargo(&[&["run", "--quiet"], arguments].concat()) {
            panic!("{text}");
        }
    }
}
