//! Derives each kernel's one-module spelling from its source, in which the items are marked one by one.

use std::path::PathBuf;
use std::{env, fs, io};

fn main() -> io::Result<()> {
    let out = PathBuf::from(env::var_os("OUT_DIR").expect("cargo sets OUT_DIR"));
    for style in ["index", "iterator"] {
        println!("cargo::rerun-if-changed=src/{style}");
        let mut modules = String::new();
        for entry in fs::read_dir(format!("src/{style}"))? {
            let path = entry?.path();
            let name = path.file_stem().unwrap_or_default().display();
            let body = fs::read_to_string(&path)?
                .replace("use autodiff_runtime::prelude::*;\n", "")
                .replace("#[autodiff]\n", "");
            modules += &format!("#[autodiff]\npub mod {name} {{\n{body}}}\n");
        }
        fs::write(out.join(format!("{style}.rs")), modules)?;
    }
    Ok(())
}
