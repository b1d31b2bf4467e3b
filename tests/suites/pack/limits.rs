//! Each limit, from just past it.

use std::fs;

use prompthost_tests::*;

use crate::library::*;

const SKILL: (&str, &str) = ("s/SKILL.md", "---\nname: s\ndescription: S\n---\nx");

/// A file of zeros that takes no room.
fn sparse(library: &Library, path: &str, size: u64) {
    let file = fs::File::create(library.0.path(&format!("lib/{path}"))).unwrap();
    file.set_len(size).unwrap();
}

#[test]
fn the_size_of_a_file() {
    let library = Library::of(&[SKILL]);
    sparse(&library, "unrelated.bin", 1 << 30);
    sparse(&library, "s/big.bin", 16 << 20);
    assert_mentions(
        &library.pack(&[]).exits(0).stdout,
        &["s/big.bin", "limits.output"],
    );
    sparse(&library, "s/big.bin", (16 << 20) + 1);
    assert_mentions(&library.refusal(), &["s/big.bin", "16 MiB", "exclude"]);
}

#[test]
fn the_size_of_a_library() {
    let library = Library::of(&[SKILL]);
    (0..20).for_each(|n| sparse(&library, &format!("s/{n}.bin"), 10 << 20));
    assert_mentions(&library.refusal(), &["200 MiB"]);
}

#[test]
fn the_number_of_files() {
    // Each link names all 447 files again, which is quicker than writing 200,000.
    let library = Library::of(&[]);
    for n in 0..447 {
        library.write(&format!("real/{n}.txt"), "");
        symlink("real", library.0.path(&format!("lib/{n}"))).unwrap();
    }
    assert_mentions(&library.refusal(), &["more than 200000 files"]);
}

#[test]
fn the_depth_of_folders() {
    let library = Library::of(&[(&format!("{}a.md", "d/".repeat(64)), "x")]);
    library.pack(&[]).exits(0);
    library.write(&format!("{}a.md", "d/".repeat(65)), "x");
    assert_mentions(&library.refusal(), &["64 folders deep"]);
}

#[test]
fn the_depth_and_number_of_partials() {
    let include = |n: usize| format!("{{% include '_{n}.md' %}}");
    let library = Library::of(&[("_17.md", "end")]);
    (1..17).for_each(|n| library.write(&format!("_{n}.md"), include(n + 1)));
    let write = |body: String| library.write("t.md", format!("---\ntemplate: jinja\n---\n{body}"));
    write(include(1));
    assert_mentions(&library.refusal(), &["16 deep"]);
    write(include(17).repeat(1001));
    assert_mentions(&library.refusal(), &["1000 partials"]);
    write(include(2) + &include(17).repeat(984));
    assert_eq!(
        text(&mut library.serve(), "t", json!({})),
        "end".repeat(985)
    );
}

#[test]
fn the_length_of_a_description_taken_from_the_first_line() {
    let (whole, long) = ("é".repeat(200), "é".repeat(201));
    let library = Library::of(&[("a.md", &whole), ("b.md", &long)]);
    assert_eq!(
        each(&library.serve().list("prompts"), "description"),
        [&whole, &format!("{whole}…")]
    );
}
