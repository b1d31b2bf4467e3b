//! The built-in library.

use prompthost_tests::*;

use crate::library::text;

#[test]
fn the_built_in_copy_is_what_pack_makes() {
    let (project, source) = (Project::empty(), root().join("plugins/code-assist"));
    project
        .run(&[
            "pack",
            source.to_str().unwrap(),
            "--strict",
            "-o",
            "out.wasm",
        ])
        .exits(0);
    let digest =
        |plugin| project.run(&["inspect", plugin, "--json"]).exits(0).json()["sha256"].take();
    assert!(digest("out.wasm").is_string());
    let fix = "run: plugins/build code-assist";
    assert_eq!(digest("builtin:code-assist"), digest("out.wasm"), "{fix}");
}

#[test]
fn it_is_served_without_a_config() {
    let project = Project::empty();
    let client = &mut project.serve();
    let code = "  let fence = \"```\";";
    let analysis = text(
        client,
        "analyze-code",
        json!({ "language": "rust", "code": code }),
    );
    assert_mentions(
        &analysis,
        &["improvements", &format!("``````rust\n{code}\n``````")],
    );
    assert_mentions(
        &text(client, "analyze-code", json!({ "language": "go" })),
        &["go code"],
    );
    assert_eq!(
        client.get("analyze-code", json!({})).unwrap_err().code,
        -32602
    );
    let languages = client.complete("analyze-code", "language", "py", json!({}));
    assert_eq!(languages.unwrap()["values"][0], "python");

    let summary = text(client, "总结代码", json!({}));
    assert_mentions(
        &summary,
        &["用途", "逻辑", "库", "改进", "示例代码", "```javascript"],
    );
    let summary = text(
        client,
        "总结代码",
        json!({ "code": "x = 1", "language": "python" }),
    );
    assert!(
        summary.ends_with("```python\nx = 1\n```") && !summary.contains("示例"),
        "{summary}"
    );

    let tests = text(client, "生成测试的提示词模板", json!({}));
    assert_mentions(
        &tests,
        &["Jest", "正常", "边界", "错误", "输入验证", "示例代码"],
    );
    let given =
        json!({ "function_name": "add", "function_code": "a + b", "test_framework": "pytest" });
    let tests = text(client, "生成测试的提示词模板", given);
    assert_mentions(&tests, &["pytest", "add", "a + b"]);
    assert!(!tests.contains("示例"), "{tests}");
}
