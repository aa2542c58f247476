//! Builds the tester as a static site, in the folder given or in `target/tester-site`.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use anyhow::{Context, ensure};
use wasm_bindgen_cli_support::Bindgen;

const TARGET: &str = "wasm32-unknown-unknown";

fn main() -> anyhow::Result<()> {
    let here = Path::new(env!("CARGO_MANIFEST_DIR"));
    let out = env::args_os()
        .nth(1)
        .map_or_else(|| here.join("../../../target/tester-site"), PathBuf::from);
    let mut cargo = Command::new(env::var_os("CARGO").unwrap_or("cargo".into()));
    cargo
        .args(["build", "--lib", "--release", "--target", TARGET, "--target-dir", "target"])
        .current_dir(here);
    if let Some(rustc) = env::var_os("ADAB_WASM_RUSTC") {
        cargo.env("RUSTC", rustc);
    }
    let built = cargo.status().context("cannot run cargo")?.success();
    ensure!(
        built,
        "run `rustup target add {TARGET}`, or set ADAB_WASM_RUSTC to a rustc that has that target"
    );

    let module = here.join("target").join(TARGET).join("release/adab_engine.wasm");
    let mut bindgen = Bindgen::new();
    bindgen
        .input_path(module)
        .web(true)?
        .omit_default_module_path(false)
        .remove_name_section(true)
        .generate(&out)?;
    for file in fs::read_dir(here.join("../web"))? {
        let file = file?;
        if file.path().extension().is_some_and(|extension| extension != "ts") {
            fs::copy(file.path(), out.join(file.file_name()))?;
        }
    }
    fs::copy(here.join("engine.js"), out.join("engine.js"))?;
    println!("{}", fs::canonicalize(out)?.display());
    Ok(())
}
