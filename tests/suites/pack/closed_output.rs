//! Commands whose reader has gone, as in `prompthost add x | head -0`.

use prompthost_tests::*;

use crate::library::*;

fn unread(library: &Library, args: &[&str]) -> Outcome {
    let (_, writer) = std::io::pipe().unwrap();
    Outcome::of(library.0.command(args).stdout(writer))
}

#[test]
fn a_failure_stays_a_failure() {
    let library = Library::of(&[("a.md", "Run !`ls`.")]);
    unread(&library, &["pack", "lib", "-o", "out.wasm", "--strict"]).exits(1);
    unread(&library, &["pack", "lib", "-o", "out.wasm"]).exits(0);
}

#[test]
fn the_work_is_still_done() {
    let library = Library::of(&[("a.md", "One")]);
    let served = || library.0.run(&["get", "a", "--json"]).exits(0).json();
    library.pack(&[]).exits(0);
    unread(&library, &["add", "out.wasm"]).exits(0);
    assert_eq!(first_text(&served()), "One");

    library.write("a.md", "Two");
    library.pack(&[]).exits(0);
    unread(&library, &["update", "out", "--yes"]).exits(0);
    assert_eq!(first_text(&served()), "Two");
}
