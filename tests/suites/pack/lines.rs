//! The lines that the report points at.

use crate::library::*;

#[test]
fn an_escaped_line_break_in_toml_is_no_line_of_the_file() {
    for (prompt, line) in [(r#""a\nb\n!{ls}""#, 2), ("'''\na\nb\n!{ls}'''", 5)] {
        let library = Library::of(&[("a.toml", &format!("# A command\nprompt = {prompt}\n"))]);
        assert_eq!(library.report()["losses"][0]["line"], line, "{prompt}");
    }
}
