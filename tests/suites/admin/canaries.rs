//! What `update --canary`, `promote` and `remove --canary` do to the config.

use super::{repository::Repository, *};

/// A project whose plugin `team` is pinned to a file that says "Hello, one."
fn installed() -> (Project, String) {
    let project = Project::empty();
    let pin = pack(&project, "team.wasm", "Hello, one.");
    project.run(&["add", "team.wasm"]).exits(0);
    (project, pin)
}

fn start(project: &Project, words: &[&str]) -> Outcome {
    project.run(&[&["update", "team", "--canary", "early", "--yes"], words].concat())
}

/// The pins of the plugin's own version and of its canary, which must all load.
fn pins(report: Outcome) -> Vec<String> {
    let report = report.exits(0).json();
    Vec::from_iter(
        each(&report["plugins"], "pin")
            .into_iter()
            .map(String::from),
    )
}

fn validate(project: &Project) -> Outcome {
    project.run(&["validate", "--json"])
}

#[test]
fn it_is_reviewed_and_pinned_and_can_be_dropped_or_promoted() {
    let (project, old) = installed();
    let before = config(&project);
    let new = pack(&project, "v2.wasm", "Hello, two.");
    let unasked = project.run(&["update", "team", "--canary", "early", "--source", "v2.wasm"]);
    assert_mentions(&unasked.exits(1).stderr, &["--yes"]);
    assert_eq!(config(&project), before);

    let started = start(&project, &["--source", "v2.wasm", "--canary", "qa"]).exits(0);
    assert_mentions(
        &started.stdout,
        &["+Hello, two.", "prompthost promote team"],
    );
    assert!(config(&project).starts_with(&before));
    assert_mentions(
        &config(&project),
        &["\n[plugins.team.canary]\nallow = [\"early\", \"qa\"]"],
    );
    assert_eq!(pins(validate(&project)), [&*old, &*new]);
    assert_greets(&project, "Hello, one.");
    assert_mentions(
        &project.run(&["history", "team"]).exits(0).stdout,
        &["v2.wasm (canary)"],
    );

    project.run(&["remove", "team", "--canary"]).exits(0);
    assert_eq!(config(&project), before);

    start(&project, &["--source", "v2.wasm"]).exits(0);
    let promoted = project.run(&["promote", "team"]).exits(0);
    assert_mentions(&promoted.stdout, &[&format!("update team --to {old}")]);
    assert_eq!(
        config(&project),
        before.replace(&old, &new).replace("team.wasm", "v2.wasm")
    );
    assert_greets(&project, "Hello, two.");
    project.run(&["update", "team", "--to", &old]).exits(0);
    assert_greets(&project, "Hello, one.");
}

#[test]
fn a_file_that_was_overwritten_goes_on_serving_its_old_bytes_to_the_rest() {
    let (project, old) = installed();
    let before = config(&project);
    let new = pack(&project, "team.wasm", "Hello, two.");
    start(&project, &[]).exits(0);
    assert_eq!(pins(validate(&project)), [&*old, &*new]);
    assert_greets(&project, "Hello, one.");
    project.run(&["promote", "team"]).exits(0);
    assert_eq!(config(&project), before.replace(&old, &new));
}

#[test]
fn it_follows_a_branch_of_its_own() {
    let (repository, old) = Repository::greeting();
    repository
        .run(&["add", &repository.url(), "--name", "team"])
        .exits(0);
    repository.git("checkout -b next");
    repository.greet("Two");
    let start = ["update", "team", "--canary", "early", "--yes"];
    repository
        .run(&[&start[..], &["--ref", "next"]].concat())
        .exits(0);
    let new = repository.greet("Three");
    repository.run(&start).exits(0);
    assert_eq!(pins(repository.run(&["validate", "--json"])), [old, new]);
    repository.run(&["promote", "team"]).exits(0);
    repository.assert_greets("Three");
}

#[test]
fn one_written_by_hand_is_promoted_with_its_names_and_the_admins_comments() {
    for canary in [
        "[plugins.team.canary]\nsource = '../v2'\nallow = ['early']\n",
        "canary = { source = '../v2', allow = ['early'] }\n",
        "canary.source = '../v2'\ncanary.allow = ['early']\n",
    ] {
        let own = "[plugins.team]\nsource = '../v1' # ours\nlayout = 'auto'\nrename.hi = 'greet'\n";
        let project = Project::new(&format!("{own}{canary}").replace('\n', "\r\n"));
        for version in ["v1", "v2", "v3"] {
            project.write(&format!("{version}/commands/hi.md"), version);
        }
        project.run(&["promote", "team"]).exits(0);
        assert_greets(&project, "v2");
        assert_mentions(&config(&project), &["source = '../v2' # ours\r\n"]);

        project.write(Project::CONFIG, format!("{own}{canary}"));
        start(&project, &["--source", "v3"]).exits(0);
        assert_greets(&project, "v1");
        project.run(&["promote", "team"]).exits(0);
        assert_greets(&project, "v3");
    }
}

#[test]
fn what_would_do_nothing_or_harm_is_refused() {
    let (project, _) = installed();
    for words in [&["promote", "team"][..], &["remove", "team", "--canary"]] {
        assert_mentions(
            &project.run(words).exits(2).stderr,
            &["has no canary", "--canary GROUP"],
        );
    }
    assert_mentions(
        &start(&project, &[]).exits(1).stderr,
        &["everyone gets this version"],
    );

    pack(&project, "v2.wasm", "Hello, two.");
    start(&project, &["--source", "v2.wasm"]).exits(0);
    flip_a_byte(&project.path("v2.wasm"));
    let before = config(&project);
    assert_mentions(
        &project.run(&["promote", "team"]).exits(1).stderr,
        &["is not promoted", "pinned to"],
    );
    assert_eq!(config(&project), before);
}
