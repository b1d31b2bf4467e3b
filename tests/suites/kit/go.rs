//! docs/go.md, as it is written.

use std::{fs, process::Command};

use prompthost_tests::*;

#[test]
fn a_stock_go_component_is_built_from_the_contract_alone() {
    let tools = Outcome::of(&mut Command::new(
        root().join("tests/suites/kit/go-tools/path"),
    ))
    .exits(0);
    let (path, package) = tools.stdout.trim_end().split_once('\n').unwrap();
    let page = fs::read_to_string(root().join("docs/go.md")).unwrap();
    let blocks = page
        .split("```")
        .skip(1)
        .step_by(2)
        .map(|it| it.split_once('\n').unwrap().1);
    let [world, describe, get, commands] = Vec::from_iter(blocks).try_into().unwrap();
    let project = Project::empty();
    project.write(
        "wit/deps/prompthost/plugin.wit",
        fs::read(root().join("wit/plugin.wit")).unwrap(),
    );
    for (file, text) in [
        ("wit/world.wit", world),
        ("export_prompthost_plugin_manifest/describe.go", describe),
        ("export_prompthost_plugin_prompts/get.go", get),
    ] {
        assert_mentions(&page, &[file]);
        project.write(file, text);
    }
    let offline =
        format!("go mod edit -replace go.bytecodealliance.org/pkg={package}\ngo mod tidy");
    let script = commands.replace("go mod tidy", &offline)
        + "test -z \"$(gofmt -l export_*)\"\nGOOS=wasip1 GOARCH=wasm go vet ./export_*";
    let mut shell = Command::new("bash");
    shell.args(["-ec", &script]).current_dir(project.path(""));
    shell.env(
        "PATH",
        format!("{}:{path}", binary().parent().unwrap().display()),
    );
    shell
        .env("GOPROXY", "off")
        .env("GOCACHE", root().join("target/tools/go-cache"));
    let ran = Outcome::of(shell.env("PROMPTHOST_CACHE", project.path("cache"))).exits(0);
    assert_mentions(&ran.stdout, &["0 failed", "Say hello to Ada."]);
}
