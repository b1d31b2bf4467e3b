use proptest::{prelude::*, test_runner::RngSeed};
use serde_json::Value;

use super::{
    parse::{MAX_LENGTH, MAX_VARIABLES},
    *,
};

/// The variables as `name=value` joined by `|`.
fn matched(template: &str, uri: &str) -> Option<String> {
    let values = UriTemplate::parse(template).unwrap().matches(uri)?;
    let pairs: Vec<_> = values.iter().map(|(k, v)| format!("{k}={v}")).collect();
    Some(pairs.join("|"))
}

#[test]
fn uris_give_their_variables() {
    for (template, uri, expected) in [
        ("x://v/{v}", "x://v/a%20b", "v=a b"),
        ("x://v/{v}", "x://v/a%2520b", "v=a%20b"),
        ("x://v/{v}", "x://v/%25%32%30", "v=%20"),
        ("x://v/{v}", "x://v/a%2fb", "v=a/b"),
        ("x://v/{v}", "x://v/año 总结", "v=año 总结"),
        ("x://v/{v}", "x://v/100%", "v=100%"),
        (
            "x://v/{v}",
            "x://v/ada@example.com:1,2+3",
            "v=ada@example.com:1,2+3",
        ),
        ("x://v/{v}", "X://v/a", "v=a"),
        ("x://v/{v}", "x://v/", "v="),
        ("x://café/{v}", "x://caf%c3%a9/1", "v=1"),
        ("x://a%20b/{v}", "x://a b/1", "v=1"),
        ("x://{name}.{ext}", "x://a.tar.gz", "name=a.tar|ext=gz"),
        ("x://{name}{.ext}", "x://a.tar.gz", "name=a.tar|ext=gz"),
        ("x://{name}{.ext}", "x://a", "name=a"),
        ("x://{a}:{+b}", "x://1:2:3", "a=1|b=2:3"),
        ("x://f/{+path}", "x://f/a/b c/d?.md", "path=a/b c/d?.md"),
        ("x://{+path}/raw", "x://a/raw/b/raw", "path=a/raw/b"),
        ("x://{+path}{?rev}", "x://a/b?rev=c/d", "path=a/b|rev=c/d"),
        (
            "x://{+path}{.ext}{;v}",
            "x://a.b/c.md;v=1",
            "path=a.b/c|ext=md|v=1",
        ),
        ("x://{+path}{#line}", "x://a/b#L1", "path=a/b|line=L1"),
        (
            "x://{repo}/contents{/path*}",
            "x://r/contents/a/b/c",
            "repo=r|path=a/b/c",
        ),
        ("x://{repo}/contents{/path*}", "x://r/contents", "repo=r"),
        ("x://r{/a,b}/end", "x://r/1/end", "a=1"),
        ("x://{a,b}", "x://1,2", "a=1|b=2"),
        ("x://{list*}", "x://1,2%2C3", "list=1|list=2,3"),
        ("x://m{;a,ab}", "x://m;ab=1", "ab=1"),
        ("x://m{;a*,b}", "x://m;a=1;a=2;b", "a=1|a=2|b="),
        ("x://{id:2}/{id}", "x://%CE%B1b/αbc", "id=αbc"),
        ("x://p{?page,limit}", "x://p", ""),
        ("x://p{?page,limit}", "x://p?", ""),
        ("x://p{?page,limit}", "x://p?limit=5", "limit=5"),
        (
            "x://p{?page,limit}",
            "x://p?limit=5&page=2&",
            "page=2|limit=5",
        ),
        ("x://p{?q}", "x://p?q=a%26b=c+d", "q=a&b=c+d"),
        ("x://p{?q}", "x://p?q=1&q=1", "q=1"),
        ("x://p{?tag*,n}", "x://p?tag=a&n=1&tag=b", "tag=a|tag=b|n=1"),
        ("x://p{?a}{&b}", "x://p&b=1", "b=1"),
        ("x://p{&a}&b=?", "x://p&a=1&b=?", "a=1"),
        ("x://p{&a}&b{?c}", "x://p&a=1&b?c=2", "a=1|c=2"),
        ("x://p&a=1{&a}", "x://p&a=1&a=2", "a=2"),
        ("x://p{?a}{#f}", "x://p?a=1#top", "a=1|f=top"),
        ("x://p?v=1{&a}", "x://p?a=2&v=1", "a=2"),
        ("x://p?q={text}&n={n}", "x://p?n=1&q=a", "text=a|n=1"),
        ("x://p?q={text}&n={n}", "x://p", ""),
        ("x://p?r={from}..{to}", "x://p?r=1..2", "from=1|to=2"),
        (
            "x://p?url={+url}",
            "x://p?url=y://a?b=1&c",
            "url=y://a?b=1&c",
        ),
    ] {
        let found = matched(template, uri);
        assert_eq!(found.as_deref(), Some(expected), "{template} on {uri}");
    }
}

#[test]
fn other_uris_do_not_match() {
    for (template, uri) in [
        ("x://v/{v}", "y://v/a"),
        ("x://v/{v}", "é"),
        ("x://v/{v}", "x://v/a/b"),
        ("x://v/{v}", "x://v/a?b=1"),
        ("x://v/{v}", "x://v%2Fa"),
        ("x://v/{v}", "x://v/%FF"),
        ("x://{v}F", "x://a%2F"),
        ("x://{v:2}", "x://abc"),
        ("x://{id:2}/{id}", "x://ab/xyz"),
        ("x://{a}/{a}", "x://1/2"),
        ("x://contents{/path*}", "x://contentsa"),
        ("x://m{;a}", "x://m;ab=1"),
        ("x://m{;a*}", "x://m;a=1;b=2"),
        ("x://p{?page}", "x://p?pgae=1"),
        ("x://p{?page}", "x://p?page=1&page=2"),
        ("x://p{?page:1}", "x://p?page=12"),
        ("x://p{?page}", "x://p?page=1#top"),
        ("x://p?v=1{&a}", "x://p?a=2"),
        ("x://p?v=1{&a}", "x://p?v=2"),
    ] {
        assert_eq!(matched(template, uri), None, "{template} on {uri}");
    }
}

#[test]
fn a_refusal_names_the_cause() {
    let many = |count| (0..count).map(|n| format!("/{{v{n}}}")).collect::<String>();
    assert!(UriTemplate::parse(&many(MAX_VARIABLES)).is_ok());
    assert!(UriTemplate::parse(&"x".repeat(MAX_LENGTH)).is_ok());
    for (template, cause) in [
        ("x://{a", "never closed"),
        ("x://a}", "closes nothing"),
        ("x://{}", "not a variable name"),
        ("x://{user-id}", "{user_id}"),
        ("x://{=a}", "not a variable name"),
        ("x://{a:0}", "bad modifier"),
        ("x://{a:2*}", "bad modifier"),
        ("x://{a}{b}", "{a}/{b}"),
        ("x://{/a}{+b}", "where `a` ends"),
        ("x://p{?a}{?b}", "{&name}"),
        ("x://p{?a}/more", "to the end"),
        ("x://{a*}/{a}", "used twice"),
        ("x://%FF{a}", "not UTF-8"),
        ("x://p{?a%A9}", "not UTF-8"),
        ("x://a\n", "control character"),
        (&many(MAX_VARIABLES + 1), "128 variables"),
        (&"x".repeat(MAX_LENGTH + 1), "8192 bytes"),
    ] {
        let error = UriTemplate::parse(template).unwrap_err().to_string();
        assert!(error.contains(cause), "{template}: {error}");
    }
}

#[test]
fn names_and_literal_text_are_counted() {
    let template = UriTemplate::parse("x://caf%C3%A9/{id:2}/{id}{?q}").unwrap();
    assert_eq!(template.variables().collect::<Vec<_>>(), ["id", "q"]);
    assert_eq!(template.literal_len(), "x://cafe//".len());
}

/// A matcher that backtracks would need the fifth power of the length here, and never finish.
#[test]
fn a_near_miss_on_a_long_uri_ends() {
    let uri = format!("x://{}/!", "a-".repeat(50_000));
    assert_eq!(matched("x://{a}-{b}-{c}-{d}-{e}!", &uri), None);
}

/// Templates in which every value has one place, and whether they can do without some.
const UNAMBIGUOUS: [(&str, bool); 8] = [
    ("x://{a}/{b}/é {c}", false),
    ("x://{a}:{b}@{c}", false),
    ("x://{a,b,c}", false),
    ("x://r{/a,b}/end{/c*}", false),
    ("x://{a:2}/{a}{;b}{?c}", false),
    ("x://r{;a,b,c}", true),
    ("x://r{?a,b}{&c*}", true),
    ("x://r?fixed=1{&a,b,c}", true),
];

fn value() -> impl Strategy<Value = String> {
    let awkward = Vec::from_iter("%%%25Ff/?#&=;,.:@+ {}é总𝄞\n".chars());
    let character = prop_oneof![3 => prop::sample::select(awkward), 1 => any::<char>()];
    prop::collection::vec(character, 0..8).prop_map(String::from_iter)
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 2_000,
        rng_seed: RngSeed::Fixed(6570),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn what_is_expanded_matches_back(
        (template, optional) in prop::sample::select(&UNAMBIGUOUS[..]),
        given in [(value(), any::<bool>()), (value(), any::<bool>()), (value(), any::<bool>())],
    ) {
        let values: Values = ["a", "b", "c"]
            .into_iter()
            .zip(given)
            .filter(|(_, (_, present))| *present || !optional)
            .map(|(name, (value, _))| (name.to_owned(), value))
            .collect();
        let template = UriTemplate::parse(template).unwrap();
        prop_assert_eq!(template.matches(&template.expand(&values)), Some(values));
    }

    #[test]
    fn a_reserved_value_matches_back_unless_it_holds_an_escape(path in value()) {
        let values = vec![("path".to_owned(), path.replace('%', "% "))];
        let template = UriTemplate::parse("x://{+path}/raw").unwrap();
        prop_assert_eq!(template.matches(&template.expand(&values)), Some(values));
    }

    #[test]
    fn no_text_panics(before in value(), inside in value(), uri in value()) {
        for template in [format!("{before}{{a}}{inside}"), format!("{before}{{{inside}a}}")] {
            if let Ok(template) = UriTemplate::parse(&template) {
                let values = template.matches(&format!("{before}{uri}")).unwrap_or_default();
                prop_assert!(values.iter().all(|(name, _)| template.variables().any(|v| v == name)));
            }
        }
    }
}

/// A vector's variables, or `None` if it uses a map, which no plugin can be given.
fn vector_values(template: &UriTemplate, variables: &Value) -> Option<Values> {
    let mut values = Values::new();
    for name in template.variables() {
        let items = match &variables[name] {
            Value::Object(map) if !map.is_empty() => return None,
            Value::Null | Value::Object(_) => &[],
            Value::Array(items) => &items[..],
            single => std::slice::from_ref(single),
        };
        let text = |item: &Value| item.as_str().map_or_else(|| item.to_string(), Into::into);
        values.extend(items.iter().map(|item| (name.to_owned(), text(item))));
    }
    Some(values)
}

#[test]
#[ignore = "set URI_TEMPLATE_VECTORS to a copy of github.com/uri-templates/uritemplate-test"]
fn the_public_vectors_expand_and_match() {
    let folder = std::path::PathBuf::from(std::env::var_os("URI_TEMPLATE_VECTORS").unwrap());
    let mut outcomes = std::collections::BTreeMap::<String, usize>::new();
    for file in [
        "spec-examples",
        "spec-examples-by-section",
        "extended-tests",
    ] {
        let text = std::fs::read(folder.join(file).with_extension("json")).unwrap();
        let groups: crate::model::Object = serde_json::from_slice(&text).unwrap();
        for group in groups.values() {
            for case in group["testcases"].as_array().unwrap() {
                let outcome = check_vector(case, &group["variables"]);
                *outcomes.entry(outcome).or_default() += 1;
            }
        }
    }
    println!("{outcomes:#?}");
    assert!(outcomes["expands, and matches back to the same values"] > 100);
}

fn check_vector(case: &Value, variables: &Value) -> String {
    let text = case[0].as_str().unwrap();
    let template = match UriTemplate::parse(text) {
        Ok(template) => template,
        Err(error) => {
            assert!(text.contains("}{"), "{text}: {error}");
            return format!("refused: {text}: {error}");
        }
    };
    let Some(values) = vector_values(&template, variables) else {
        return "skipped: a map".into();
    };
    let uri = template.expand(&values);
    let accepted = case[1].as_array().cloned().unwrap_or(vec![case[1].clone()]);
    assert!(accepted.contains(&uri.as_str().into()), "{text} gave {uri}");
    let Some(found) = template.matches(&uri) else {
        panic!("{text} does not match {uri}");
    };
    if found == values {
        return "expands, and matches back to the same values".into();
    }
    // A prefix, an unexploded list or an escape under `+` loses something on the way.
    let again = template.expand(&found);
    assert_eq!(
        escapes::decode(&again).replace("%2F", "/"),
        escapes::decode(&uri).replace("%2F", "/"),
        "{text}"
    );
    "expands, and matches back to values that mean the same URI".into()
}
