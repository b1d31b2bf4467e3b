//! The sandbox, the grants, the merge rules and the commands that query them.

mod arguments;
#[cfg(unix)]
mod cache;
mod commands;
mod dirs;
mod embeds;
mod first_start;
mod grant_limits;
mod http;
mod limits;
mod lists;
mod loading;
mod merging;
mod reads;
mod sizes;
mod spellings;
#[cfg(windows)]
mod windows;

use prompthost_tests::*;

const INVALID_PARAMS: i64 = -32602;
const INTERNAL_ERROR: i64 = -32603;
const NOT_FOUND: i64 = -32002;

fn serve(tables: &[String]) -> (Client, Project) {
    let project = Project::new(&tables.concat());
    (project.serve(), project)
}

/// What `echo` says that it was asked, in a prompt or a read.
#[track_caller]
fn echoed(answer: Answer) -> Value {
    let result = answer.unwrap();
    let text = result["contents"][0]["text"]
        .as_str()
        .unwrap_or_else(|| first_text(&result));
    text.parse().unwrap()
}

#[track_caller]
fn assert_fails(answer: Answer, code: i64, parts: &[&str]) -> String {
    let error = answer.unwrap_err();
    assert_eq!(error.code, code, "{error:?}");
    assert_mentions(&error.message, parts);
    error.message
}
