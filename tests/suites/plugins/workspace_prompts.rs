//! The prompts of the plugin `workspace`.

use super::{
    workspace::{serve, shop},
    *,
};

#[test]
fn doc_generator_is_bounded_in_bytes_and_names_what_it_leaves_out() {
    let project = Project::empty();
    for (path, kib) in [
        ("big/a.rs", 200),
        ("big/b.rs", 57),
        ("big/c.rs", 56),
        ("big/a_test.rs", 65),
        ("big/c_test.rs", 64),
        ("huge/a.rs", 257),
    ] {
        project.write(&format!("workspace/{path}"), "x".repeat(kib << 10));
    }
    for number in 0..102 {
        project.write(&format!("workspace/many/{number:03}.rs"), "");
    }
    let mut client = serve(&project);
    let mut document = |path, detailed| {
        client.get(
            "doc-generator",
            json!({ "module_path": path, "detailed": detailed }),
        )
    };
    let big = document("big", true).unwrap();
    assert_eq!(
        embedded(&big),
        ["code://big/a.rs", "code://big/c.rs", "code://big/c_test.rs"]
    );
    assert_mentions(
        first_text(&big),
        &[
            "Only 2 of the 3 source files",
            "left out: big/b.rs.",
            "left out: big/a_test.rs.",
        ],
    );
    assert_mentions(
        first_text(&document("many", false).unwrap()),
        &["many/099.rs and 2 more."],
    );
    assert_fails(document("huge", false), &["larger than 256 KiB; name one"]);
    assert_eq!(
        embedded(&document("huge/a.rs", false).unwrap()),
        ["code://huge/a.rs"]
    );
}

#[test]
fn generate_readme_embeds_the_tree_and_the_manifests() {
    let project = shop();
    let readme = serve(&project).get("generate-readme", json!({})).unwrap();
    let manifests = [
        "dependencies://Cargo.toml",
        "dependencies://tools/pyproject.toml",
        "dependencies://web/package.json",
    ];
    assert_eq!(embedded(&readme)[1..], manifests);
    let tree = attachment(&readme, 1);
    assert_mentions(
        tree,
        &[
            "./\n  Cargo.toml\n",
            "  src/\n    cart.rs\n    pay/\n      card.rs\n",
        ],
    );
    assert!(
        !["target", "private", ".env", "dist"]
            .iter()
            .any(|hidden| tree.contains(hidden)),
        "{tree}"
    );
}

#[test]
fn code_review_embeds_the_file_and_checks_what_its_focus_says() {
    let project = shop();
    let mut client = serve(&project);
    let general = client
        .get("code-review", json!({ "file_path": "./src/cart.rs" }))
        .unwrap();
    assert_mentions(first_text(&general), &["general", "correctness"]);
    assert_eq!(
        (embedded(&general), attachment(&general, 1)),
        (vec!["code://src/cart.rs"], "pub fn total() {}\n")
    );

    let arguments = json!({ "file_path": "src/pay/card.rs", "focus": "security", "project_context": "Takes {cards}." });
    let security = client.get("code-review", arguments).unwrap();
    let checks = [
        "SQL injection",
        "XSS",
        "hard-coded credentials",
        "insecure dependencies",
        "Takes {cards}.",
    ];
    assert_mentions(first_text(&security), &checks);
    assert_eq!(
        embedded(&security),
        ["code://src/pay/card.rs", "dependencies://Cargo.toml"]
    );
    assert_fails(
        client.get("code-review", json!({ "file_path": "src" })),
        &["is a folder"],
    );
}

#[test]
fn reviews_a_file_of_this_repository() {
    let project = Project::new(&table(
        "workspace",
        "workspace",
        &format!("dirs = {{ workspace = '{}' }}", root().display()),
    ));
    let mut client = project.serve();
    let review = client
        .get(
            "code-review",
            json!({ "file_path": "tests/suites/plugins/workspace.rs" }),
        )
        .unwrap();
    assert_eq!(attachment(&review, 1), include_str!("workspace.rs"));
    assert_fails(
        client.read("code://target/plugins/workspace.wasm"),
        &["git-ignored"],
    );
}

#[test]
fn doc_generator_adds_tests_and_dependencies_when_detailed() {
    let project = shop();
    let mut client = serve(&project);
    let mut document = |arguments| client.get("doc-generator", arguments).unwrap();
    let plain = document(json!({ "module_path": "src/cart.rs" }));
    assert_mentions(first_text(&plain), &["markdown"]);
    assert_eq!(embedded(&plain), ["code://src/cart.rs"]);

    let detailed =
        document(json!({ "module_path": "src/cart.rs", "format": "html", "detailed": "true" }));
    assert_mentions(first_text(&detailed), &["html"]);
    assert_eq!(
        embedded(&detailed),
        [
            "code://src/cart.rs",
            "code://tests/cart.rs",
            "dependencies://Cargo.toml"
        ]
    );

    let folder = document(json!({ "module_path": "src/pay/", "format": "pdf", "detailed": true }));
    let files = [
        "code://src/pay/card.rs",
        "code://src/pay/mod.rs",
        "code://src/pay/card_test.rs",
        "dependencies://Cargo.toml",
    ];
    assert_eq!(embedded(&folder), files);
}
