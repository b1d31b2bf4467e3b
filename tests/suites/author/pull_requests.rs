//! The manual's recipe for a library's pull requests, run as it is written.

use std::process::Command;

use prompthost_tests::*;

fn shell(project: &Project, script: &str) -> Outcome {
    let path = format!(
        "{}:{}",
        binary().parent().unwrap().display(),
        std::env::var("PATH").unwrap()
    );
    let host = project.command(&[]);
    let mut shell = Command::new("sh");
    shell
        .args(["-c", script])
        .current_dir(project.path("repo"))
        .envs(
            host.get_envs()
                .filter_map(|(name, value)| Some((name, value?))),
        )
        .envs([
            ("PATH", &*path),
            ("BASE", "main"),
            ("GIT_CONFIG_GLOBAL", "/dev/null"),
        ])
        .env("TMPDIR", project.path(""));
    Outcome::of(&mut shell)
}

#[test]
fn the_recipe_shows_a_change_and_fails_a_mistake() {
    let manual = std::fs::read_to_string(root().join("docs/check.md")).unwrap();
    let (_, section) = manual.split_once("## Checking pull requests").unwrap();
    let (_, rest) = section.split_once("```sh\n").unwrap();
    let (recipe, _) = rest.split_once("```").unwrap();

    let project = Project::empty();
    let commit = |file: &str, text: &str, branch: &str| {
        project.write(&format!("repo/{file}"), text);
        let git = "git -c user.name=Ana -c user.email=ana@example.com -c maintenance.auto=false";
        let script = format!("git init -q && {branch} && git add . && {git} commit -qm Edit");
        shell(&project, &script).exits(0);
    };
    commit("README.md", "Our prompts", "git switch -qc main");
    commit(
        "prompts/review.md",
        "Review $ARGUMENTS.\n",
        "git switch -qc first",
    );
    // The base has no library yet.
    assert_mentions(&shell(&project, recipe).exits(0).stdout, &["0 failed"]);

    shell(&project, "git branch -f main && git switch -q main").exits(0);
    commit(
        "prompts/review.md",
        "Review $ARGUMENTS.\nBe kind.\n",
        "git switch -qc topic",
    );
    assert_mentions(&shell(&project, recipe).exits(0).stdout, &["+Be kind."]);

    commit("prompts/review.md", "Review $ARGUMENT.\n", "true");
    assert_mentions(
        &shell(&project, recipe).exits(1).stdout,
        &["FAILED   placeholders", "review.md:1"],
    );
}
