//! The shipped plugins.

mod builtin;
mod content_pipeline;
mod github;
mod github_api;
mod logs;
mod logs_formats;
mod meal_planner;
mod sdk;
mod tracker;
mod workspace;
mod workspace_prompts;

use prompthost_tests::*;

/// The text of a read.
#[track_caller]
fn text_of(answer: Answer) -> String {
    answer.unwrap()["contents"][0]["text"]
        .as_str()
        .unwrap()
        .to_owned()
}

#[track_caller]
fn json_of(answer: Answer) -> Value {
    text_of(answer).parse().unwrap()
}

/// The URIs of a prompt's embedded resources.
fn embedded(result: &Value) -> Vec<&str> {
    let messages = result["messages"].as_array().unwrap().iter();
    messages
        .filter_map(|message| message["content"]["resource"]["uri"].as_str())
        .collect()
}

/// The text of the resource that is a prompt's message number `index`.
#[track_caller]
fn attachment(result: &Value, index: usize) -> &str {
    result["messages"][index]["content"]["resource"]["text"]
        .as_str()
        .unwrap()
}

#[track_caller]
fn completions(client: &mut Client, target: &str, argument: &str, typed: &str) -> Value {
    client.complete(target, argument, typed, json!({})).unwrap()["values"].take()
}

#[track_caller]
fn assert_fails(answer: Answer, parts: &[&str]) {
    assert_mentions(&answer.unwrap_err().message, parts);
}

/// Serves a plugin with the project's folder of the same name as its dir.
fn serve_dir(project: &Project, name: &str, extra: &str) -> Client {
    let grant = format!(
        "dirs = {{ {name} = '{}' }}\n{extra}",
        project.path(name).display()
    );
    project.write(Project::CONFIG, table(name, name, &grant));
    project.serve()
}

#[test]
fn counts_past_their_range_are_refused() {
    let repo = "settings = { repo = 'acme/api' }";
    let project =
        Project::new(&(table("drafts", "content-pipeline", "") + &table("github", "github", repo)));
    let mut client = project.serve();
    let drafts = |count| json!({ "handle": "ana", "intent": "ten letters", "max_drafts": count });
    client.get("draft_from_handle", drafts(100)).unwrap();
    assert_fails(
        client.get("draft_from_handle", drafts(101)),
        &["max_drafts", "100"],
    );
    let days = json!({ "days": 3_651 });
    assert_fails(
        client.get("summarize_recent_changes", days),
        &["days", "3650"],
    );
}
