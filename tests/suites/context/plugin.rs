//! The built-in `git`, beyond its own cases.

use super::*;

#[test]
fn a_large_change_is_cut_by_file_and_says_what_it_left_out() {
    let developer = Developer::started();
    developer.sh("repo", "seq 2000000 >a.lock; head -c 9000000 /dev/zero | tr '\\0' x >a.min; seq 9 >z.txt; echo c >>b.txt; git add .");
    let text = all_text(
        &developer
            .serve("repo")
            .get("commit-message", json!({}))
            .unwrap(),
    );
    assert_mentions(
        &text,
        &[
            "+c\n",
            "+9\n[The diff is too large, so it leaves out \"a.lock\", \"a.min\".]",
        ],
    );
    assert!(text.len() < 2_000);
}

#[test]
fn it_says_when_there_is_nothing_to_describe() {
    let developer = Developer::new();
    let mut client = developer.serve("repo");
    let mut get = |name| all_text(&client.get(name, json!({})).unwrap());
    assert_mentions(&get("commit-message"), &["nothing to commit"]);
    assert_mentions(&get("review-changes"), &["no changes to review"]);
    developer.sh("repo", "echo a >a; git add a");
    assert_mentions(&get("commit-message"), &["this is the first commit", "+a"]);
    developer.sh("repo", "git commit -qm First; echo b >>a");
    assert_mentions(&get("commit-message"), &["Nothing is staged", "+b"]);
    assert_mentions(&get("pr-description"), &["no commits that main lacks"]);
    developer.sh("repo", "echo x >.env; git add .env");
    assert_mentions(&get("commit-message"), &["1 changed file is withheld"]);
}

#[test]
fn it_is_served_only_where_a_config_names_it() {
    let listed = Project::empty().run(&["list"]).exits(0).stdout;
    assert!(
        listed.contains("analyze-code")
            && !listed.contains("commit-message")
            && !listed.contains("code-review")
    );
}
