//! What `pack` leaves out, warns of and refuses.

use std::fs;

use prompthost_tests::*;

use crate::library::*;

#[test]
fn private_and_unrelated_files_are_skipped_and_listed() {
    let library = Library::of(&[
        ("keep.md", "x"),
        ("changelog.md", "---\ndescription: Write one\n---\nx"),
        ("security.md", "x"),
        ("README.zh-CN.md", "x"),
        ("docs/license.md", "x"),
        ("CONTRIBUTING.md", "x"),
        ("Cargo.toml", "not = [toml"),
        ("empty.md", "\n"),
        ("logo.png", "x"),
        ("p/system.md", "x"),
        ("p/user.md", "x"),
        (".secret.md", "SECRET"),
        (".gitignore", "*.local.md\n"),
        ("me.local.md", "SECRET"),
        ("sub/.gitignore", "!ok.local.md\n"),
        ("sub/ok.local.md", "x"),
        ("outer.md", "SECRET"),
        ("mine.md", "SECRET"),
    ]);
    library.0.write(".git/info/exclude", "mine.md\n");
    library.0.write(".gitignore", "/lib/outer.md\n");
    let report = library.report();
    assert_eq!(
        each(&report["prompts"], "name"),
        ["changelog", "keep", "p", "security", "sub.ok.local"]
    );
    for (file, reason) in [
        ("README.zh-CN.md", "repository"),
        ("CONTRIBUTING.md", "repository"),
        ("docs/license.md", "front matter"),
        ("Cargo.toml", "`prompt`"),
        ("empty.md", "empty"),
        ("logo.png", "not a prompt"),
        ("p/user.md", "fabric"),
        (".secret.md", "hidden"),
        ("me.local.md", "git"),
        ("outer.md", "git"),
        ("mine.md", "git"),
    ] {
        let skipped = item(&report["skipped"], "file", file);
        assert_mentions(skipped["message"].as_str().unwrap(), &[reason]);
    }
    assert!(!library.bytes().windows(6).any(|bytes| bytes == b"SECRET"));
    assert_mentions(
        &library.pack(&[]).stdout,
        &["me.local.md", "Packed 5 prompts"],
    );
}

#[test]
fn links_are_other_names_or_are_skipped_and_listed() {
    let library = Library::of(&[
        ("keep.md", "x"),
        ("sub/a.md", "x"),
        (".secret.md", "SECRET"),
    ]);
    library.0.write("outside.md", "SECRET");
    for (link, target) in [
        ("alias.md", "keep.md"),
        ("again", "sub"),
        ("out.md", "../outside.md"),
        ("unhide.md", ".secret.md"),
        ("broken.md", "nothing"),
        ("sub/loop", ".."),
    ] {
        symlink(target, library.0.path(&format!("lib/{link}"))).unwrap();
    }
    let report = library.report();
    assert_eq!(
        each(&report["prompts"], "name"),
        ["again.a", "alias", "keep", "sub.a"]
    );
    for (file, reason) in [
        ("out.md", "leaves"),
        ("broken.md", "broken"),
        ("unhide.md", "neither a prompt file"),
        ("sub/loop", "holds it"),
    ] {
        let skipped = item(&report["skipped"], "file", file);
        assert_mentions(skipped["message"].as_str().unwrap(), &[reason]);
    }
    assert!(!library.bytes().windows(6).any(|bytes| bytes == b"SECRET"));
}

#[test]
fn the_manifest_chooses_the_files() {
    let library = Library::of(&[
        (
            "prompthost-pack.toml",
            "include = ['./a/', '*.toml']\nexclude = ['*.draft.md']",
        ),
        ("a/one.md", "x"),
        ("a/two.Draft.md", "x"),
        ("b/three.md", "x"),
        ("b/four.toml", "prompt = 'x'"),
    ]);
    let report = library.report();
    assert_eq!(each(&report["prompts"], "name"), ["a.one", "b.four"]);
    assert_eq!(
        each(&report["skipped"], "file"),
        ["a/two.Draft.md", "b/three.md"]
    );
    for (manifest, cause) in [
        ("\nexclued = []", "exclude"),
        ("\nname = 'My Team'", "a-z"),
        ("\npositional = 2", "0 or 1"),
        ("\ninclude = ['{a']", "{a"),
    ] {
        library.write("prompthost-pack.toml", manifest);
        assert_mentions(&library.refusal(), &["prompthost-pack.toml:2", cause]);
    }
}

#[test]
fn what_does_not_carry_over_is_reported_and_fails_strict() {
    let clean = "---\ncolour: red\n---\nPay $1 per seat or $20! `x` to a@b.md, use @types/node\n```\nawk '$1' @a/b.c\n```\n";
    let library = Library::of(&[("clean.md", clean)]);
    library.pack(&["--strict"]).exits(0);
    fs::remove_file(library.0.path("out.wasm")).unwrap();
    let losses = [
        ("a.md", "x\nStatus: !`touch ran`", 2, "touch ran"),
        (
            "b.md",
            "---\nname: b\n---\nSee @../src/main.rs.",
            4,
            "@../src/main.rs",
        ),
        (
            "c.md",
            "---\nname: c\nallowed-tools: Bash(git *)\n---\nx",
            3,
            "allowed-tools",
        ),
        ("d.md", "Review PR #$1", 1, "argument-hint"),
        ("e.toml", "prompt = '''\nx\n!{touch ran}'''", 3, "not run"),
        (
            "j.md",
            "---\narguments:\n  - name: x\n---\n{{ x }}",
            2,
            "template: jinja",
        ),
        ("f.toml", "prompt = '@{/a.md}'", 1, "not read"),
        ("g.prompt.md", "Fix ${selection}", 1, "${selection}"),
        ("h/system.md", "{{input}} in {{lang}}", 1, "{{lang}}"),
        (
            "i/SKILL.md",
            "---\nname: Not Valid\ndescription: x\n---\nx",
            2,
            "lower-case",
        ),
    ];
    for (file, text, ..) in losses {
        library.write(file, text);
    }
    assert_mentions(&library.pack(&["--strict"]).exits(1).stdout, &["a.md:2"]);
    assert!(!library.0.path("out.wasm").exists());
    let report = library.report();
    assert_eq!(
        report["losses"].as_array().unwrap().len(),
        losses.len(),
        "{report}"
    );
    for (file, _, line, cause) in losses {
        let loss = item(&report["losses"], "file", file);
        assert_eq!(loss["line"], line, "{loss}");
        assert_mentions(loss["message"].as_str().unwrap(), &[cause]);
    }
    assert_eq!(text(&mut library.serve(), "a", json!({})), losses[0].1);
    assert!(!library.0.path("ran").exists() && !library.0.path("lib/ran").exists());
}

#[test]
fn every_unusable_file_is_named_and_the_old_output_is_kept() {
    let library = Library::of(&[("good.md", "x")]);
    let before = library.bytes();
    library.write("open.md", "\n---\ndescription: x\nBody");
    library.write("latin.md", b"x\ncaf\xe9");
    library.write("bad.toml", "description = 'x'\nprompt = 'open");
    library.write("base.md", "---\npositional: yes\n---\nx");
    library.write("typo.md", "---\ntemplate: jinga\n---\nx");
    assert_mentions(
        &library.pack(&[]).exits(1).stderr,
        &[
            "open.md:2",
            "never ends",
            "latin.md:2",
            "UTF-8",
            "bad.toml:2",
            "base.md:2",
            "typo.md:2",
        ],
    );
    let report = library.pack(&["--json"]).exits(1).json();
    assert_eq!(report["problems"].as_array().unwrap().len(), 5);
    assert!(report["output"].is_null());
    assert!(before == fs::read(library.0.path("out.wasm")).unwrap());
}

#[test]
fn the_wrong_folder_or_output_is_explained() {
    let library = Library::of(&[(".claude/commands/a.md", "x")]);
    assert_mentions(
        &library.pack(&["--layout", "plain"]).exits(1).stderr,
        &["no prompt files"],
    );
    let pack = |dir, output| library.0.run(&["pack", dir, "-o", output]);
    pack("lib/.claude/commands", "new/out.wasm").exits(0);
    assert_mentions(
        &pack("missing", "out.wasm").exits(2).stderr,
        &["not a folder"],
    );
    pack("lib/.claude/commands", "lib/.claude/commands/a.md").exits(2);
}
