//! What a grant hides is in no answer of git's.

use super::*;

const FORMS: [&str; 14] = [
    "status",
    "status -sb",
    "diff",
    "diff --stat",
    "diff --staged",
    "diff --staged --name-status",
    "diff HEAD --numstat",
    "diff HEAD~1 HEAD",
    "diff HEAD~1...HEAD --name-only",
    "diff HEAD -- .",
    "show",
    "show --stat",
    "show HEAD~1",
    "log",
];

/// Every hidden file has `SECRET` in it or in its name.
#[track_caller]
fn assert_no_secret(lines: &[String]) {
    for line in lines {
        assert!(
            !line.contains("SECRET") && !line.contains(".env") && !line.contains("!`"),
            "{line}"
        );
    }
}

#[test]
fn dotfiles_ignored_files_and_excluded_ones_are_only_counted() {
    let developer = Developer::started();
    developer.grant("dirs.project = { current = true, git = true, exclude = ['vault/', '*.pem'] }");
    developer.sh(
        "repo",
        r"echo '*.local' >.gitignore; mkdir vault src/.hidden
          change() { for it in .env vault/SECRET src/.hidden/SECRET src/KEY.PEM SECRET.local $'src/.\xff'; do echo SECRET$1 >>$it; done; echo shown$1 >>b.txt; }
          change 1; git add -f .; git commit -qm One
          change 2; git commit -qam Two
          change 3; git add -u; change 4; echo SECRET >.SECRET",
    );
    let lines = developer.lines("repo", &FORMS);
    assert_no_secret(&lines);
    assert_mentions(&lines[0], &["b.txt", "[7 changed files are withheld"]);
    for line in &lines[2..13] {
        assert_mentions(line, &["b.txt", "[6 changed files are withheld"]);
    }
    let asked = [
        "diff -- .env",
        "log --oneline -- .env",
        "diff HEAD -- vault src/.hidden",
    ];
    assert_eq!(developer.lines("repo", &asked), ["", "", ""]);

    developer.grant("dirs.project = { current = true, git = true, dotfiles = true }");
    let shown = &developer.lines("repo", &["diff"])[0];
    assert_mentions(shown, &["a/.env", "[1 changed file is withheld"]);
}

#[test]
fn a_rename_or_a_merge_shows_nothing_of_a_hidden_side() {
    let developer = Developer::started();
    developer.sh(
        "repo",
        "git config diff.renames copies
         (seq 100 130; echo SECRET) >.env; git add .env; git commit -qm Env
         git switch -qc side; echo SECRET2 >>.env; git commit -qam Side
         git switch -q main; echo c >>b.txt; git commit -qam Main
         git merge -q --no-commit side; git mv .env open; seq 100 130 >open; git commit -qam Merge
         git mv src/a.txt .SECRET",
    );
    let lines = developer.lines("repo", &FORMS);
    assert_no_secret(&lines);
    assert_mentions(&lines[4], &["deleted file", "[1 changed file is withheld"]);
    assert_mentions(&lines[7], &["new file", "+130"]);
}

#[test]
fn a_folder_below_the_top_shows_only_itself_and_its_own_history() {
    let developer = Developer::started();
    developer.grant("dirs.project = { path = '../repo/src', git = true }");
    developer.sh(
        "repo",
        "echo SECRET >SECRET; mkdir src2; echo SECRET >src2/a; git add .; git commit -qm 'Only SECRET'; git tag outside
         for n in 1 2; do echo $n | tee -a SECRET >>src/a.txt; git commit -qam Both; done
         echo SECRET | tee -a SECRET >>src2/a; git add .; echo x | tee -a SECRET >>src/a.txt",
    );
    let lines = developer.lines("", &FORMS);
    assert_no_secret(&lines);
    assert_mentions(&lines[1], &[" M a.txt", "[2 changed files are withheld"]);
    assert_eq!(
        developer.lines("", &["log --format=%s"]),
        ["Both\nBoth\nFirst"]
    );
    let refused = developer.lines("", &["show outside", "diff -- ../SECRET", "diff -- /etc"]);
    assert_mentions(&refused[0], &["changes nothing in the folder"]);
    refused[1..]
        .iter()
        .for_each(|it| assert_mentions(it, &["is not a path within the folder"]));
}

#[test]
fn a_revision_is_only_ever_a_commit_and_a_path_no_pattern() {
    let developer = Developer::started();
    let blob = developer.sh(
        "repo",
        "echo SECRET >.env; git add .env; git commit -qm Env; git rev-parse HEAD:.env",
    );
    developer.0.write(
        "lib/show.md",
        "---\ntemplate: jinja\narguments: [it, path]\n---\n{{ git('show {}', it) if it else git('diff HEAD~1 -- {}', path) }}",
    );
    let mut client = developer.serve("repo");
    for revision in [
        "HEAD:.env",
        ":.env",
        blob.trim(),
        "HEAD^{tree}",
        "--output=ran",
        "^HEAD",
        "HEAD~1..HEAD",
        "HEAD^{/Env}",
        "@{u}",
        "a\0b",
    ] {
        for error in [
            client.get("show", json!({ "it": revision })).unwrap_err(),
            client
                .get("review-changes", json!({ "base": revision }))
                .unwrap_err(),
        ] {
            assert_mentions(&error.message, &["is no commit"]);
        }
    }
    for path in ["*", ".e*", ":(glob)**", ":/", ":!b.txt", "./.env", ".env/"] {
        assert_eq!(
            all_text(&client.get("show", json!({ "path": path })).unwrap()),
            "",
            "{path}"
        );
    }
    assert!(!developer.path("repo/ran").exists());
}

#[test]
fn a_repository_cannot_move_its_files_elsewhere() {
    let developer = Developer::started();
    developer.0.write("private/b.txt", "SECRET");
    developer.sh(
        "repo",
        "git config core.worktree ../../private; git diff | grep -q SECRET",
    );
    assert_eq!(developer.lines("repo", &["diff"]), [""]);
}
