//! Ranked search, in the tools and on the command line, and the names that errors suggest.

use prompthost_tests::*;

use crate::{
    echo, get,
    tools::{numbered, search},
};

/// Each has a name, a description and a text.
const PROMPTS: [[&str; 3]; 12] = [
    ["summarize-meeting", "Turns a transcript into notes.", "Do."],
    ["meeting-agenda", "Plans what to discuss.", "Do."],
    ["release-notes", "Lists what has changed.", "Do."],
    ["code-review", "Finds faults in a change.", "Do."],
    ["code-review-security", "A code review for holes.", "Do."],
    ["postmortem", "Learns from an incident.", "An outage ended."],
    ["setupKubernetes", "Makes a cluster.", "Do."],
    ["cv", "Améliore un résumé.", "Do."],
    ["zh-minutes", "把会议记录整理成摘要", "Do."],
    ["zh-audit", "审查Python代码并记下问题", "Do."],
    ["ja", "データベースの設計を手伝います", "Do."],
    ["ko-th", "보고서를 작성합니다 แปลเอกสารเป็นภาษาไทย", "Do."],
];

fn library(config: &str) -> Project {
    let project = Project::new(&format!("{config}\n[plugins.team]\nsource = 'team'"));
    for [name, description, text] in PROMPTS {
        let file = format!("---\ndescription: {description}\n---\n{text}\n");
        project.write(&format!("prompthost/team/{name}.md"), file);
    }
    project
}

fn found(client: &mut Client, query: &str) -> Vec<String> {
    let found = search(client, "list_prompts", json!({ "query": query }));
    let names = each(&found["prompts"], "name");
    names.into_iter().map(str::to_owned).collect()
}

#[test]
fn the_best_match_comes_first() {
    let project = library("");
    let mut client = project.serve();
    for (query, best) in [
        ("meeting notes", "summarize-meeting"),
        ("NOTES, meetings!", "summarize-meeting"),
        ("help me with planning our meetings", "meeting-agenda"),
        ("reviewing for a hole, urgently", "code-review-security"),
        ("code review", "code-review"),
        ("set up", "setupKubernetes"),
        ("kuber", "setupKubernetes"),
        ("mortem", "postmortem"),
        ("a trasncript", "summarize-meeting"),
        ("xode-reveiw", "code-review"),
        ("outages", "postmortem"),
        ("resume", "cv"),
        ("summarising", "summarize-meeting"),
        ("帮我写会议记录", "zh-minutes"),
        ("代码审查", "zh-audit"),
        ("ｐｙｔｈｏｎ", "zh-audit"),
        ("摘", "zh-minutes"),
        ("データベース設計", "ja"),
        ("보고서 작성", "ko-th"),
        ("เอกสาร", "ko-th"),
    ] {
        let found = found(&mut client, query);
        assert_eq!(found.first().map(String::as_str), Some(best), "{query}");
    }
    for query in ["zebra", "what is a zebra", "?!", "\u{301}", "天气"] {
        assert_eq!(found(&mut client, query), [""; 0], "{query}");
    }
    assert_eq!(found(&mut client, " ").len(), PROMPTS.len());
    assert_eq!(found(&mut echo("", "").serve(), "any"), [""; 0]);
}

#[test]
fn the_command_ranks_and_says_what_it_leaves_out() {
    let project = library("");
    let run = |words: &[&str]| project.run(&[&["search"], words].concat());
    let json = run(&["notes", "meeting", "--json"]).exits(0).json();
    assert_eq!(json["prompts"][0]["name"], "summarize-meeting");
    assert_eq!(json["total"], 3);
    let by_text = run(&["outages", "--json"]).exits(0).json();
    assert_eq!(each(&by_text["prompts"], "name"), ["postmortem"]);

    let cut = run(&["meeting notes", "--limit", "1"]).exits(0);
    assert_mentions(&cut.stdout, &["summarize-meeting", "Turns a transcript"]);
    assert!(!cut.stdout.contains("agenda"));
    assert_mentions(&cut.stderr, &["1 of 3", "--limit"]);
    assert_mentions(&run(&["zebra"]).exits(0).stderr, &["No prompt matches"]);
    let long = run(&[&"é".repeat(513)]).exits(2);
    assert_mentions(&long.stderr, &["at most 1024 bytes"]);
}

#[test]
fn a_search_follows_an_edit() {
    let project = library("");
    let mut client = project.serve();
    assert_eq!(found(&mut client, "zebra"), [""; 0]);
    project.write("prompthost/team/cv.md", "Draws zebras.");
    eventually("the edit is found", || {
        found(&mut client, "zebra") == ["cv"]
    });
}

#[test]
fn an_unknown_name_suggests_one_from_anywhere_in_a_large_catalog() {
    let mut names = numbered(3_000, |n| format!("a-task-{n}"));
    for (at, name) in ["write-postmortem", "write-tests"].into_iter().enumerate() {
        names[at] = name.into();
    }
    let project = echo("", &format!("prompts = {names}"));
    let mut client = project.serve();
    let mut error = |name| client.get(name, json!({})).unwrap_err().message;
    for (typed, meant) in [
        ("wirte-postmortm", "write-postmortem"),
        ("postmortem", "write-postmortem"),
        ("tests-write", "write-tests"),
        ("Write_Tests", "write-tests"),
        ("write-testcases", "write-tests"),
        ("a-tsak-2999", "a-task-2999"),
    ] {
        assert_mentions(&error(typed), &[&format!("did you mean \"{meant}\"?")]);
    }
    for typed in ["zebra", "", "-"] {
        assert_eq!(error(typed), format!("unknown prompt \"{typed}\""));
    }
}

#[test]
fn a_restricted_plugin_changes_neither_order_nor_suggestions() {
    let tokens = "[auth.tokens.insider]\ntoken = 'insider-0123456789abcdef'\ngroups = ['ops']\n\
                  [auth.tokens.outsider]\ntoken = 'outsider-0123456789abcdef'\n";
    // If these were counted, "apple" would be a common word, and "pear" would come first.
    let mut secrets = numbered(20, |n| format!("apple-{n}"));
    secrets[0] = "pears-merger".into();
    let vault = format!("prompts = {secrets}");
    let config = tokens.to_owned()
        + &prompthost_tests::echo("open", "prompts = ['apple-pie', 'pear-pie']", "")
        + &prompthost_tests::echo("vault", &vault, "allow = ['ops']");
    let project = Project::new(&config);
    let server = project.serve_http();
    let [insider, outsider] = ["insider", "outsider"].map(|name| {
        let token = format!("Bearer {name}-0123456789abcdef");
        server.client().with("authorization", &token)
    });
    let found = |client: &HttpClient, query: &str| {
        let call = get("list_prompts", json!({ "query": query }));
        let result = client.request("tools/call", call).unwrap();
        let found: Value =
            serde_json::from_str(result["content"][0]["text"].as_str().unwrap()).unwrap();
        each(&found["prompts"], "name").join(" ")
    };
    assert!(found(&insider, "apple pear").starts_with("pear"));
    assert_eq!(found(&outsider, "apple pear"), "apple-pie pear-pie");
    assert_eq!(found(&insider, "mergr"), "pears-merger");
    assert_eq!(found(&outsider, "mergr"), "");
    let error = |client: &HttpClient| client.get("merger", json!({})).unwrap_err().message;
    assert_mentions(&error(&insider), &["pears-merger"]);
    assert_eq!(error(&outsider), "unknown prompt \"merger\"");
}

#[test]
fn resources_are_ranked_across_pages_with_those_listed_at_run_time() {
    let mut listed = numbered(130, |n| format!("t://item/report-{n}"));
    listed[129] = "t://item/yearly-report".into();
    let settings = format!(
        "resources = ['t://other'], templates = ['t://item/{{n}}', 'u://reports/{{n}}'], \
         listed = {listed}"
    );
    let project = echo("page_size = 20", &settings);
    let mut client = project.serve();
    let mut find = |cursor: &Value| {
        let input = json!({ "query": "reports yearly", "cursor": cursor });
        search(&mut client, "list_resources", input)
    };
    let mut page = find(&Value::Null);
    assert_eq!(page["resources"][0]["uri"], "t://item/yearly-report");
    let mut seen = Vec::new();
    loop {
        let uris = each(&page["resources"], "uri").into_iter();
        seen.extend((uris.chain(each(&page["templates"], "uriTemplate"))).map(str::to_owned));
        if page["nextCursor"].is_null() {
            break;
        }
        page = find(&page["nextCursor"]);
    }
    let distinct = std::collections::BTreeSet::from_iter(&seen).len();
    assert_eq!((seen.len(), distinct), (131, 131));
    assert!(seen.contains(&"u://reports/{n}".into()));
}
