//! Every shipped plugin passes `check` with cases of its own.

use prompthost_tests::*;

use crate::Report;

const SHIPPED: [&str; 8] = [
    "code-assist",
    "content-pipeline",
    "git",
    "github",
    "logs",
    "meal-planner",
    "tracker",
    "workspace",
];

#[test]
fn every_plugin_passes_its_cases_with_nothing_skipped() {
    let mut checked = Vec::new();
    for folder in std::fs::read_dir(root().join("plugins")).unwrap() {
        let folder = folder.unwrap();
        let (name, cases) = (
            folder.file_name().into_string().unwrap(),
            folder.path().join("cases.toml"),
        );
        // The examples in other languages need toolchains of their own, and are checked where they are built.
        if !cases.exists() || name.ends_with("-example") {
            continue;
        }
        let wasm = plugin(&name.replace("tracker", "tracker-rust"));
        let args = [
            "check",
            wasm.to_str().unwrap(),
            "--cases",
            cases.to_str().unwrap(),
            "--json",
        ];
        let report = Report(Project::empty().run(&args).exits(0).json());
        report.expect("cases", "passed", &[]);
        // Only `headroom` depends on how busy the machine is.
        let unsettled = report.rules().filter(|rule| {
            rule["status"] == "skipped" || rule["status"] == "warned" && rule["id"] != "headroom"
        });
        assert_eq!(unsettled.collect::<Vec<_>>(), [] as [&Value; 0], "{name}");
        checked.push(name);
    }
    for name in SHIPPED {
        assert!(
            checked.iter().any(|checked| checked == name),
            "{name} has no cases.toml"
        );
    }
}
