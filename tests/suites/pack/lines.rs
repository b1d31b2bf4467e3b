//! The lines that the report points at.

use prompthost_tests::*;

use crate::library::*;

#[test]
fn an_escaped_line_break_in_toml_is_no_line_of_the_file() {
    for (prompt, line) in [(r#""a\nb\n!{ls}""#, 2), ("'''\na\nb\n!{ls}'''", 5)] {
        let library = Library::of(&[("a.toml", &format!("# A command\nprompt = {prompt}\n"))]);
        assert_eq!(library.report()["losses"][0]["line"], line, "{prompt}");
    }
}

#[test]
fn an_import_under_a_name_that_is_none() {
    let library = Library::of(&[("_m.md", "{% macro hi() %}Hi{% endmacro %}")]);
    let import = |name: &str| {
        let body = format!("{{% import '_m.md' as {name} %}}{{{{ m.hi() }}}}");
        library.write("t.md", format!("---\ntemplate: jinja\n---\n{body}"));
    };
    for name in ["my-macros", "m % n", "'m'", "1", "none", "m()"] {
        import(name);
        assert_mentions(&library.refusal(), &["t.md:4", "one name after `as`"]);
    }
    for name in ["m", "m with context"] {
        import(name);
        assert_eq!(text(&mut library.serve(), "t", json!({})), "Hi");
    }
}
