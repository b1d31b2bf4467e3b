//! Files that nest deeply: what `pack` accepts is served, and the rest is refused with its line.

use prompthost_tests::*;

use crate::library::*;

fn template(body: &str) -> Library {
    let file = format!("---\ntemplate: jinja\narguments: [x]\n---\n{body}");
    Library::of(&[("t.md", &file)])
}

/// From the folder, so that the server's own threads compile it too.
fn rendered(body: &str) -> String {
    let library = template(body);
    let mut client = Client::spawn(library.0.command(&["serve", "lib"])).initialized();
    text(&mut client, "t", json!({ "x": "a" }))
}

#[test]
fn a_chain_of_operators() {
    let chain = |link: &str, length| format!("{{{{ x{} }}}}", link.repeat(length));
    let list = format!("{{{{ [{}] | length }}}}", "x ~ x, ".repeat(600));
    assert_eq!(
        rendered(&(chain(" ~ x", 512) + &chain("|upper", 512) + &list)),
        "a".repeat(513) + "A600"
    );
    let grouped = format!("{{{{ [x{0}, x]{0} }}}}", " ~ x".repeat(256));
    let negated = format!("{{{{ {}x }}}}", "not ".repeat(50_000));
    let unpacked = format!("{{% for {}", "(".repeat(50_000));
    let links = [" ~ x", "|upper", " or x", ".a", "()", "[0]", " if x else x"];
    let chains = links.map(|link| chain(link, 513));
    for body in chains.into_iter().chain([grouped, negated, unpacked]) {
        assert_mentions(&template(&body).refusal(), &["t.md:5", "512 operators"]);
    }
}

#[test]
fn the_branches_of_an_if() {
    let branches = |count| {
        let elifs = "{% elif not x %}".repeat(count);
        format!("{{% if not x %}}{elifs}{{% else %}}last{{% endif %}}")
    };
    assert_eq!(rendered(&branches(256).repeat(2)), "lastlast");
    for count in [257, 50_000] {
        let refusal = template(&branches(count)).refusal();
        assert_mentions(&refusal, &["t.md:5", "256 `elif`"]);
    }
}

fn nested(levels: usize) -> String {
    format!("{}1{}", "{a: ".repeat(levels), "}".repeat(levels))
}

#[test]
fn the_depth_of_meta() {
    let file = |levels| format!("---\ntemplate: jinja\nmeta: {}\n---\nx", nested(levels));
    let library = Library::of(&[("t.md", &file(32))]);
    assert_eq!(text(&mut library.serve(), "t", json!({})), "x");
    library.write("t.md", file(33));
    assert_mentions(&library.refusal(), &["t.md:3", "32 deep"]);
}

#[test]
fn a_skill_that_nests_too_deeply_does_not_hide_the_others() {
    let skill = |name, levels| {
        format!(
            "---\nname: {name}\ndescription: S\nmore: {}\n---\nx",
            nested(levels)
        )
    };
    let library = Library::of(&[
        ("a/SKILL.md", &skill("a", 31)),
        ("b/SKILL.md", &skill("b", 32)),
    ]);
    assert_mentions(&library.pack(&[]).stdout, &["b/SKILL.md", "32 deep"]);
    let listed = library.serve().request("skills/list", json!({})).unwrap();
    assert_eq!(each(&listed["skills"], "uri"), ["skill://a/SKILL.md"]);
}
