//! Other tools' prompt files, served unedited.

use prompthost_tests::*;

use crate::library::*;

#[test]
fn only_a_dialects_own_placeholders_are_replaced() {
    let others = "$1 {{args}} {{input}} ${input:x} {{ x }} {% y %}\n---\nend  \n";
    let library = Library::of(&[
        (
            "plain.md",
            &format!("---\nx: 1\n---\n\n`$ARGUMENTS` $ARGUMENTS {others}"),
        ),
        ("escaped.md", r"\$ARGUMENTS \\$ARGUMENTS \$1 \$HOME"),
        ("git/fix.toml", "prompt = 'Fix {{args}}: $ARGUMENTS'"),
        ("wisdom/system.md", "# INPUT\n{{input}} {{args}}"),
        (
            "form.prompt.md",
            "${input:a} ${input:b:Like so} ${input:a} $ARGUMENTS ${file}",
        ),
    ]);
    let client = &mut library.serve();
    let value = "it's \"$ARGUMENTS\" {{args}} ${input:b}\r\n 总结 ";
    assert_eq!(
        text(client, "plain", json!({ "arguments": value })),
        format!("\n`{value}` {value} {others}")
    );
    assert_eq!(text(client, "plain", json!({})), format!("\n``  {others}"));
    assert_eq!(
        text(client, "escaped", json!({ "arguments": "v" })),
        r"$ARGUMENTS \\v $1 \$HOME"
    );
    assert_eq!(
        text(client, "git.fix", json!({ "args": value })),
        format!("Fix {value}: $ARGUMENTS")
    );
    assert_eq!(
        text(client, "wisdom", json!({ "input": value })),
        format!("# INPUT\n{value} {{{{args}}}}")
    );
    assert_eq!(
        text(client, "form", json!({ "a": value, "b": "2" })),
        format!("{value} 2 {value} $ARGUMENTS ${{file}}")
    );
    let prompts = client.list("prompts");
    let inputs = &item(&prompts, "name", "form")["arguments"];
    assert_eq!(each(inputs, "name"), ["a", "b"]);
    assert_mentions(inputs[1]["description"].as_str().unwrap(), &["Like so"]);
    assert_mentions(
        &client.get("form", json!({ "a": "1" })).unwrap_err().message,
        &["\"b\""],
    );
}

#[test]
fn input_is_appended_where_there_is_no_placeholder() {
    let library = Library::of(&[
        ("a.md", "Text\n"),
        ("b.prompt.md", "Text"),
        ("c.toml", "prompt = 'Text'"),
        ("d/system.md", "Text\n"),
    ]);
    let client = &mut library.serve();
    for (name, input) in [
        ("a", "arguments"),
        ("b", "arguments"),
        ("c", "args"),
        ("d", "input"),
    ] {
        assert_eq!(
            text(client, name, json!({ input: "two words" })),
            "Text\n\ntwo words"
        );
    }
    assert_eq!(text(client, "a", json!({})), "Text\n");
    assert_eq!(text(client, "b", json!({})), "Text");
}

#[test]
fn words_are_replaced_only_where_declared() {
    let library = Library::of(&[
        ("prompthost-pack.toml", "positional = 1"),
        ("one.md", r"$0|$1|$2|$3|\$1|$100|$ARGUMENTS[0]"),
        ("zero.md", "---\npositional: 0\n---\n$0|$1"),
        ("never.md", "---\npositional: false\n---\n$1|$ARGUMENTS"),
        (
            "named.md",
            "---\narguments: [who, what, why]\n---\n$what|$who|$why|$whoever",
        ),
        (
            "prose.md",
            "---\narguments: file to check\n---\n$file|$ARGUMENTS",
        ),
    ]);
    let client = &mut library.serve();
    let mut render = |name| text(client, name, json!({ "arguments": "\"a $2\"  it's" }));
    assert_eq!(render("one"), "$0|a $2|it's|$3|$1|$100|a $2");
    assert_eq!(render("zero"), "a $2|it's");
    assert_eq!(render("never"), "$1|\"a $2\"  it's");
    assert_eq!(render("named"), "it's|a $2||$whoever");
    assert_eq!(render("prose"), "$file|\"a $2\"  it's");
}

#[test]
fn front_matter_need_not_be_valid_yaml() {
    let loose =
        "---\nname: 2024\ndescription: Fix: issue #12\nargument-hint: [a] [b]\nodd: {\n---\nBody";
    let library = Library::of(&[
        ("loose.md", loose),
        (
            "folded.md",
            "---\nLast edit: May\nDescription: >\n  Two\n  lines\n(a): b\ntitle: 'It''s'\n---\nBody",
        ),
        ("heading.md", "<!-- note -->\n\n## The heading\nBody"),
        ("ruled.md", "---\nProse between rules\n---\nBody"),
    ]);
    let client = &mut library.serve();
    let prompts = client.list("prompts");
    let prompt = |name| item(&prompts, "name", name);
    assert_eq!(prompt("loose")["title"], "2024");
    assert_eq!(prompt("loose")["description"], "Fix: issue #12");
    let hint = prompt("loose")["arguments"][0]["description"]
        .as_str()
        .unwrap();
    assert_mentions(hint, &["[a] [b]"]);
    assert_eq!(prompt("folded")["description"], "Two lines");
    assert_eq!(prompt("folded")["title"], "It's");
    assert_eq!(prompt("heading")["description"], "The heading");
    assert_eq!(text(client, "loose", json!({})), "Body");
    assert_eq!(
        text(client, "ruled", json!({})),
        "---\nProse between rules\n---\nBody"
    );
}

#[test]
fn the_way_a_file_was_saved_changes_no_byte() {
    let files = [
        (
            "prompthost-pack",
            ".toml",
            "name = 'team'\nexclude = ['x']\n",
        ),
        (
            "a",
            ".md",
            "---\ndescription: |\n  One\n  Two\n---\nDo $ARGUMENTS\nnow\n",
        ),
        ("bare", ".md", "# Title\nText\n"),
        ("b", ".prompt.md", "---\nname: B\n---\n${input:x}\n"),
        ("c", ".toml", "prompt = '''\nOne\n{{args}}\n'''\n"),
        ("d/system", ".md", "One\nTwo\n"),
        (
            "e/SKILL",
            ".md",
            "---\nname: e\ndescription: E\n---\nText\n",
        ),
    ];
    let saved = |extension: fn(&str) -> String, contents: fn(&str) -> String| {
        let library = Library::of(&[]);
        for (stem, end, text) in files {
            library.write(&format!("{stem}{}", extension(end)), contents(text));
        }
        library.bytes()
    };
    let clean = saved(str::to_owned, str::to_owned);
    assert!(clean == saved(str::to_uppercase, str::to_owned));
    assert!(clean == saved(str::to_owned, |text| text.replace('\n', "\r\n")));
    assert!(clean == saved(str::to_owned, |text| format!("\u{feff}{text}")));
    assert!(clean == saved(str::to_owned, |text| format!("\n \n{text}")));
    assert!(clean == saved(str::to_owned, |text| text.replace('\n', "\r")));
    assert!(clean != saved(str::to_owned, |text| text.replace("Two", "Six")));
}

#[test]
fn names_come_from_paths() {
    let library = Library::of(&[
        ("My Team/code  review.md", "x"),
        ("总结 代码.md", "x"),
        ("cafe\u{301}.md", "x"),
        ("v1.2.prompt.md", "x"),
    ]);
    assert_eq!(
        each(&library.report()["prompts"], "name"),
        ["My-Team.code-review", "café", "v1.2", "总结-代码"]
    );
    library.write("My-Team.code-review.toml", "prompt = 'x'");
    assert_mentions(
        &library.refusal(),
        &[
            "My Team/code  review.md",
            "My-Team.code-review.toml",
            "rename",
        ],
    );
}
