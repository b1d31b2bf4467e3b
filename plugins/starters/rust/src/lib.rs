use prompthost_sdk::prelude::*;

/// Greet someone.
#[prompt]
fn greet(#[arg(title = "Whom to greet", complete = names)] name: &str) -> String {
    format!("Say hello to {name}.")
}

/// A greeting for someone.
#[resource("{{NAME}}://greetings/{name}", mime = "text/plain")]
fn greeting(#[arg(complete = names)] name: &str) -> String {
    format!("Hello, {name}!")
}

fn names(_: &Query) -> Vec<String> {
    vec!["Ada".into(), "Alan".into(), "Grace".into()]
}

plugin!(greet, greeting);

#[test]
fn greet_names_the_person() {
    assert_eq!(greet("Ada"), "Say hello to Ada.");
}
