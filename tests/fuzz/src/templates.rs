//! The input's lines are a template, a URI, and then values for the template's variables.

use std::sync::LazyLock;

use percent_encoding::{NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use regex::Regex;

use prompthost_core::{
    model::Values,
    uri_template::{UriTemplate, normalize},
};

pub fn check(input: &str) {
    let mut lines = input.split('\n');
    let (text, uri) = (lines.next().unwrap_or(""), lines.next().unwrap_or(""));
    let Ok(template) = UriTemplate::parse(text) else {
        return;
    };
    spelling_does_not_matter(&template, uri);
    if let Some(found) = template.matches(uri) {
        for (name, value) in &found {
            assert!(template.variables().any(|known| known == name));
            assert!(decode(uri).contains(value), "{value:?} is not in the URI");
        }
    }
    let given = template.variables().zip(lines);
    let values = Values::from_iter(given.map(|(name, value)| (name.into(), value.into())));
    if values.len() == template.variables().count() {
        expansion_matches_back(text, &template, &values);
    }
}

fn spelling_does_not_matter(template: &UriTemplate, uri: &str) {
    let Some(normal) = normalize(uri) else { return };
    assert_eq!(normalize(&normal).as_ref(), Some(&normal));
    assert_eq!(decode(&normal), decode(uri));
    let escape = |c: char| match c.is_ascii() && c != ' ' {
        true => c.to_string(),
        false => utf8_percent_encode(&c.to_string(), NON_ALPHANUMERIC).to_string(),
    };
    let escaped: String = uri.chars().map(escape).collect();
    assert_eq!(template.matches(&escaped), template.matches(uri));
}

fn expansion_matches_back(text: &str, template: &UriTemplate, values: &Values) {
    static VARIABLE: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"\{[^}]*\}").unwrap());
    let expressions = Vec::from_iter(VARIABLE.find_iter(text).map(|found| found.as_str()));
    let has = |marks: &[char]| expressions.iter().any(|e| e.contains(marks));
    let values_hold = |marks: &[char]| values.iter().any(|(_, value)| value.contains(marks));

    let uri = template.expand(values);
    assert!(uri.bytes().all(|byte| byte.is_ascii_graphic()), "{uri:?}");
    // These operators let a value end the path or spell an escape.
    if has(&['+', '#']) && values_hold(&['%', '?', '#', '&']) {
        return;
    }
    // Matching does not try a second division to make a repeated variable agree with itself.
    let places: usize = expressions.iter().map(|e| e.split(',').count()).sum();
    if places > values.len() {
        return;
    }
    let Some(found) = template.matches(&uri) else {
        panic!("{text} does not match its own {uri}");
    };
    let again = template.expand(&found);
    assert_eq!(decode(&again), decode(&uri), "{text} gave {found:?}");

    // Where no value can pass for the text around it, there is only one right answer.
    let literals = decode(&VARIABLE.replace_all(text, ""));
    let lookalikes = Vec::from_iter(literals.chars().filter(|c| !"/:@?#&=;,".contains(*c)));
    if !has(&['+', '#', '.', '*', ':']) && !values_hold(&lookalikes) {
        assert_eq!(&found, values, "{text} on {uri}");
    }
}

fn decode(text: &str) -> String {
    percent_decode_str(text).decode_utf8_lossy().into_owned()
}
