//! A folder works wherever a plugin does.

use std::fs;

use prompthost_tests::*;

use crate::library::*;

#[test]
fn a_folder_is_served_as_its_pack_would_be() {
    let library = Library::of(&[("hello.md", "Hello $ARGUMENTS")]);
    let digest = library.report()["output"]["sha256"].take();
    let config = format!("[plugins.team]\nsource = '../lib'\nsha256 = {digest}\n");
    library.0.write(Project::CONFIG, config);
    let arguments = json!({ "arguments": "you all" });
    assert_eq!(
        text(&mut library.0.serve(), "hello", arguments),
        "Hello you all"
    );
}

#[test]
fn the_folders_place_and_the_order_of_its_files_change_no_byte() {
    let files =
        Vec::from_iter((0..300).map(|n| (format!("d{}/p{n}.md", n % 7), format!("Text {n}"))));
    let (first, second) = (Library::of(&[]), Library::of(&[]));
    files
        .iter()
        .for_each(|(path, text)| first.write(path, text));
    files
        .iter()
        .rev()
        .for_each(|(path, text)| second.write(path, text));
    fs::rename(second.0.path("lib"), second.0.path("other name")).unwrap();
    second
        .0
        .run(&["pack", "other name/", "-o", "b.wasm"])
        .exits(0);
    assert!(first.bytes() == fs::read(second.0.path("b.wasm")).unwrap());

    let client = &mut first.serve();
    for n in 0..300 {
        assert_eq!(
            text(client, &format!("d{}.p{n}", n % 7), json!({})),
            format!("Text {n}")
        );
    }
}

#[test]
fn a_library_may_be_larger_than_the_memory_limit() {
    let library = Library::of(&[("small.md", "Small")]);
    library.write("large.md", "x".repeat(3 << 20));
    library.pack(&[]).exits(0);
    let config = "[plugins.team]\nsource = '../out.wasm'\nlimits = { memory = '1MiB' }\n";
    library.0.write(Project::CONFIG, config);
    assert_eq!(text(&mut library.0.serve(), "small", json!({})), "Small");
}

#[test]
fn a_served_folder_follows_its_files_and_survives_a_bad_one() {
    let library = Library::of(&[("hello.md", "Old")]);
    let client = &mut Client::spawn(library.0.command(&["serve", "lib"])).initialized();
    assert_eq!(text(client, "hello", json!({})), "Old");
    library.write("hello.md", "New");
    library.write("more/added.md", "Added");
    eventually("the new file is served", || {
        client.get("more.added", json!({})).is_ok()
    });
    assert_eq!(text(client, "hello", json!({})), "New");

    library.write("bad.md", "---\nname: x\n");
    client.logged("bad.md:1");
    library.write("hello.md", "Newer");
    eventually("edits are still served", || {
        text(client, "hello", json!({})) == "Newer"
    });
}

#[test]
fn check_and_diff_take_folders() {
    let library = Library::of(&[
        ("hello.md", "Hello $ARGUMENTS"),
        (
            "pdf/SKILL.md",
            "---\nname: pdf\ndescription: Read PDFs\n---\nRead it",
        ),
    ]);
    library.pack(&[]).exits(0);
    library.0.run(&["check", "lib"]).exits(0);
    library.0.run(&["check", "builtin:code-assist"]).exits(0);
    library.0.run(&["diff", "out.wasm", "lib"]).exits(0);
    library.write("hello.md", "Goodbye $ARGUMENTS");
    let diff = library.0.run(&["diff", "out.wasm", "lib"]).exits(1);
    assert_mentions(&diff.stdout, &["hello", "Goodbye"]);
}
