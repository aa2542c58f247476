//! Seeded property tests and outside data for adab's own tests.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{self, Command};
use std::sync::Mutex;

use proptest::test_runner::{Config, RngSeed};

/// A property test configuration that tries the same inputs on every run.
pub fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(9309), failure_persistence: None, ..Config::default() }
}

/// The root of the checkout.
pub fn workspace() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..")
}

/// A file in `../shared`, beside the checkout. Panics where it is missing.
pub fn shared(path: &str) -> PathBuf {
    let path = workspace().join("../shared").join(path);
    assert!(path.exists(), "this test needs {}", path.display());
    path
}

/// The folder that `../shared/data/NAME.tar.xz` unpacks to, under `target/`.
pub fn shared_data(name: &str) -> PathBuf {
    static UNPACKING: Mutex<()> = Mutex::new(());
    let _one_thread = UNPACKING.lock();
    let root = workspace().join("target/shared-data");
    let folder = root.join(name);
    if !folder.exists() {
        // Unpacked aside and renamed, so that no other test process sees half of it.
        let aside = root.join(format!(".{name}-{}", process::id()));
        fs::create_dir_all(&aside).expect("target/ is writable");
        let archive = shared(&format!("data/{name}.tar.xz"));
        let tar = Command::new("tar").arg("-xf").arg(archive).arg("-C").arg(&aside).status();
        assert!(tar.expect("tar is installed").success(), "cannot unpack {name}");
        let renamed = fs::rename(aside.join(name), &folder);
        assert!(renamed.is_ok() || folder.exists(), "cannot unpack {name}: {renamed:?}");
        fs::remove_dir_all(aside).expect("target/ is writable");
    }
    folder
}
