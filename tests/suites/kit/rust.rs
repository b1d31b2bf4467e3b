use std::fs;

use prompthost_tests::*;

use crate::edit;

#[test]
fn check_finds_each_planted_bug_on_its_line() {
    let project = Project::empty();
    project.run(&["new", "tracker", "--lang", "rust"]).exits(0);
    for file in ["cases.toml", "guides/triage.md", "rust/src/lib.rs"] {
        let contents = fs::read(root().join("plugins/tracker").join(file)).unwrap();
        project.write(&format!("tracker/{}", file.replace("rust/", "")), contents);
    }
    edit(
        &project.path("tracker/Cargo.toml"),
        "[dependencies]\n",
        "[dependencies]\nserde = { version = '1', features = ['derive'] }\nslugify = '0.1'\n",
    );
    let source = project.path("tracker/src/lib.rs");
    let refusal = r#"map_err(|_| Error::invalid_argument("that is no page"))?"#;
    edit(&source, refusal, "unwrap()");
    edit(&source, "next().unwrap_or_default()", "next().unwrap()");
    edit(&source, "min = 1", "min = 0");

    let mut build = project.command(&["build", "tracker"]);
    build.env("CARGO_TARGET_DIR", root().join("target/test-starter"));
    let report = Outcome::of(&mut build).exits(1).stdout;
    let text = fs::read_to_string(source).unwrap();
    for bug in ["number.unwrap()", "next().unwrap()", "hours / people"] {
        let line = text.lines().position(|it| it.contains(bug)).unwrap() + 1;
        assert_mentions(&report, &[&format!("src/lib.rs:{line}:")]);
    }
}
