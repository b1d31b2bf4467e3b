//! The components that are committed under host/builtin.

use std::{fs, path::Path, process::Command};

use prompthost_tests::*;

fn check(checkout: &Path) -> Outcome {
    Outcome::of(Command::new(checkout.join("plugins/build")).arg("--check"))
}

#[test]
fn are_as_new_as_their_source() {
    check(root()).exits(0);
}

/// As much of the checkout as one built-in plugin depends on.
fn copy_of_checkout() -> Project {
    let copy = Project::empty();
    for path in [
        "Cargo.lock",
        "wit",
        "plugin-sdk",
        "plugins/build",
        "tests/tools.sh",
        "plugins/meal-planner",
        "host/builtin",
    ] {
        let to = copy.path(path);
        fs::create_dir_all(to.parent().unwrap()).unwrap();
        Outcome::of(Command::new("cp").arg("-R").arg(root().join(path)).arg(to)).exits(0);
    }
    check(&copy.path("")).exits(0);
    copy
}

#[test]
fn go_stale_when_their_source_changes() {
    let copy = copy_of_checkout();
    copy.write("plugins/meal-planner/src/shopping.rs", "// changed");
    let stale = check(&copy.path("")).exits(1);
    assert_mentions(
        &stale.stderr,
        &["meal-planner.wasm is older", "plugins/build meal-planner"],
    );
}

#[test]
fn may_not_be_replaced() {
    let copy = copy_of_checkout();
    copy.write("host/builtin/meal-planner.wasm", "junk");
    let refused = check(&copy.path("")).exits(1);
    assert_mentions(
        &refused.stderr,
        &["meal-planner.wasm is not the file that was built"],
    );
}

#[test]
fn go_stale_when_one_of_their_own_crates_is_updated() {
    let copy = copy_of_checkout();
    let update = |name: &str| {
        let lock = fs::read_to_string(copy.path("Cargo.lock")).unwrap();
        let entry = format!("name = \"{name}\"\nversion = \"");
        assert!(lock.contains(&entry));
        copy.write("Cargo.lock", lock.replace(&entry, &format!("{entry}9")));
    };
    update("tokio");
    check(&copy.path("")).exits(0);
    update("serde_json");
    assert_mentions(
        &check(&copy.path("")).exits(1).stderr,
        &["meal-planner.wasm", "Cargo.lock"],
    );
}
