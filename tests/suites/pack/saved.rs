//! Files as people write and save them.

use prompthost_tests::*;

use crate::library::*;

#[test]
fn a_byte_order_mark_decides_the_encoding() {
    let text = "---\nname: s\ndescription: Résumé 总结\n---\nSort it.\n";
    let library = Library::of(&[("s/SKILL.md", text)]);
    let clean = library.bytes();
    let wide = |text: &str, order: fn(u16) -> [u8; 2]| {
        Vec::from_iter(format!("\u{feff}{text}").encode_utf16().flat_map(order))
    };
    for order in [u16::to_le_bytes, u16::to_be_bytes] {
        library.write("s/SKILL.md", wide(&text.replace('\n', "\r\n"), order));
        assert!(library.bytes() == clean);
    }
    library.write(
        "key.md",
        wide(&format!("ghp_{}", "a1".repeat(18)), u16::to_le_bytes),
    );
    assert_eq!(each(&library.report()["secrets"], "file"), ["key.md"]);
    library.write("s/SKILL.md", &wide("Plain", u16::to_le_bytes)[2..]);
    assert_mentions(
        &library.refusal(),
        &["s/SKILL.md:1", "save the file as UTF-8"],
    );
}

#[test]
fn a_served_folder_goes_without_each_bad_file_and_settles_a_duplicate() {
    let template = |body: &str| format!("---\ntemplate: jinja\narguments: [q]\n---\n{body}");
    let pointer = format!(
        "version https://git-lfs.github.com/spec/v1\noid sha256:{}\nsize 9\n",
        "0".repeat(64)
    );
    let library = Library::of(&[
        ("good.md", &template("Good {{ q }}")),
        ("go.md", "Markdown"),
        ("go.toml", "prompt = 'TOML'"),
        ("open/SKILL.md", "---\nname: open\n"),
        ("open/notes.md", "x"),
        ("space.toml", "prompt =\u{a0}'x'"),
        ("space.md", &template("{{\u{a0}q }}")),
        ("method.md", &template("{{ q.strip() }}")),
        ("picture.md", &template("{{ image('a.png') }}")),
        ("a.png", &pointer),
    ]);
    let list = library
        .0
        .run(&["list", "--json", "--plugin", "lib"])
        .exits(0);
    assert_eq!(each(&list.json()["prompts"], "name"), ["go", "good"]);
    assert_eq!(list.json()["resources"], json!([]));
    let causes = [
        "go.toml: go.md is also the prompt `go`",
        "open/SKILL.md:1: the front matter",
        "method.md:5: there is no method or imported macro `strip`; use `| trim`",
        "picture.md:5: a.png: it is a Git LFS pointer",
    ];
    assert_mentions(&list.stderr, &causes);
    assert_eq!(list.stderr.matches("no-break").count(), 2);
    assert_mentions(&library.refusal(), &causes);
    let plugin = library.0.write("p.wasm", pointer);
    assert_mentions(
        &library
            .0
            .run(&["inspect", plugin.to_str().unwrap()])
            .exits(1)
            .stderr,
        &["LFS"],
    );
}

#[test]
fn a_hint_turns_on_the_words_that_it_promises_and_no_price_or_query() {
    let cases = [
        (
            "<pr> [priority level]",
            "Review #$1 at $2, for $3.",
            "Review #A at B, for $3.",
        ),
        ("[from] [to]", "Move $0 to $1", "Move A to B"),
        (
            "<dir>",
            "```bash\nls $1/src | awk '{print $1}'\n```",
            "```bash\nls A/src | awk '{print $1}'\n```",
        ),
        (
            "<plan>",
            "Price $1: it costs $1, or $1.50, $10, $1k or $1 per seat.",
            "Price A: it costs $1, or $1.50, $10, $1k or $1 per seat.",
        ),
        (
            "<table>",
            "Query $1 with `WHERE id = $1`\n```sql\nselect $1\n```",
            "Query A with `WHERE id = $1`\n```sql\nselect $1\n```",
        ),
        (
            "<task>",
            "Do $ARGUMENTS\n```sh\necho \"$1\"\n```",
            "Do A B C\n```sh\necho \"$1\"\n```",
        ),
        ("<x>", r"$1 and \$1", "A and $1"),
        ("<x>\npositional: false", "$1", "$1\n\nA B C"),
        ("", "Review #$1", "Review #$1\n\nA B C"),
        ("\narguments: issue branch", "Fix $issue", "Fix A"),
    ];
    let library = Library::of(&[]);
    for (n, (hint, body, _)) in cases.iter().enumerate() {
        library.write(
            &format!("p{n}.md"),
            format!("---\nargument-hint: {hint}\n---\n{body}"),
        );
    }
    let client = &mut library.serve();
    for (n, (.., expected)) in cases.iter().enumerate() {
        assert_eq!(
            text(client, &format!("p{n}"), json!({ "arguments": "A B C" })),
            *expected
        );
    }
}

#[test]
fn a_description_says_what_the_prompt_does() {
    let library = Library::of(&[
        (
            "banner.md",
            "<!-- Generated. -->\n\n<!--\nBy a script\n-->\n---\ndescription: Sorts the mail.\n---\nBody",
        ),
        ("context.md", "## Your task:\n\nWrite a commit message."),
        ("fix-issue.md", "# Fix Issue\n\nFinds and mends a bug."),
        ("lone.md", "# Lone"),
        (
            "sum/system.md",
            "# IDENTITY and PURPOSE\n\nYou are an expert. Take a deep breath. You sum up a talk. Be brief.",
        ),
    ]);
    let client = &mut library.serve();
    assert_eq!(
        each(&client.list("prompts"), "description"),
        [
            "Sorts the mail.",
            "Write a commit message.",
            "Finds and mends a bug.",
            "Lone",
            "You sum up a talk."
        ]
    );
    assert_eq!(text(client, "banner", json!({})), "Body");
}

#[test]
fn a_listed_skill_keeps_the_extensions_rules() {
    let skill = |name: &str, description: &str| {
        format!("---\nname: {name}\ndescription: {description}\nlevel: 2\n---\nBody\n")
    };
    let library = Library::of(&[
        ("a/SKILL.md", &skill("a", "Posts to the #releases channel.")),
        ("b/SKILL.md", &skill("Big Name", "Use when: asked")),
        ("c/SKILL.md", &skill("c", &"é".repeat(1025))),
        ("d/SKILL.md", &skill("d", "Many files")),
    ]);
    (0..512).for_each(|n| library.write(&format!("d/{n}.txt"), ""));
    let losses = library.report()["losses"].take();
    assert_eq!(each(&losses, "file"), ["c/SKILL.md", "d/SKILL.md"]);
    let client = &mut library.serve();
    let skills = client.request("skills/list", json!({})).unwrap()["skills"].take();
    let expected = [
        ("a", "Posts to the #releases channel.".to_owned()),
        ("big-name", "Use when: asked".into()),
        ("c", "é".repeat(1023) + "…"),
    ];
    assert_eq!(skills.as_array().unwrap().len(), expected.len());
    for (skill, (name, description)) in skills.as_array().unwrap().iter().zip(expected) {
        assert_eq!(
            skill["frontmatter"],
            json!({ "name": name, "description": description, "level": 2 })
        );
        assert_eq!(
            client.read(skill["uri"].as_str().unwrap()).unwrap()["contents"][0]["text"],
            format!("---\nname: \"{name}\"\ndescription: \"{description}\"\nlevel: 2\n---\nBody\n")
        );
    }
}

#[test]
fn a_skill_with_no_instructions_says_its_description() {
    let library = Library::of(&[("s/SKILL.md", "---\nname: s\ndescription: Be brief.\n---\n")]);
    assert_eq!(text(&mut library.serve(), "s", json!({})), "Be brief.");
}
