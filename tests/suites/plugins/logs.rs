//! The plugin `logs`.

use std::{
    process::Command,
    time::{SystemTime, UNIX_EPOCH},
};

use super::*;

/// The time so many minutes ago, such as `2026-01-31T09:00:00`.
pub fn ago(minutes: i64) -> String {
    let now = SystemTime::now()
        .duration_since(UNIX_EPOCH)
        .unwrap()
        .as_secs();
    let time = now as i64 - minutes * 60;
    let (mut year, mut month, mut day) = (1970, 1, 1 + time / 86_400);
    loop {
        let february = if year % 4 == 0 { 29 } else { 28 };
        let length = [31, february, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31][month - 1];
        if day <= length {
            let (hour, minute, second) = (time / 3600 % 24, time / 60 % 60, time % 60);
            return format!("{year}-{month:02}-{day:02}T{hour:02}:{minute:02}:{second:02}");
        }
        (year, month, day) = (year + month / 12, month % 12 + 1, day - length);
    }
}

fn json_line(minutes: i64, level: &str, message: &str) -> String {
    format!(
        "{}\n",
        json!({ "timestamp": ago(minutes) + "Z", "level": level, "message": message })
    )
}

/// In the last hour: five fine entries, a warning, three errors and a critical one.
fn service() -> Project {
    let project = Project::empty();
    let api = [
        json_line(3000, "error", "days ago"),
        json_line(200, "error", "this morning"),
        json_line(30, "error", "timeout for user 17"),
        json_line(10, "error", "timeout for user 4"),
        json_line(9, "info", "served").repeat(5),
    ];
    project.write("logs/api.jsonl", api.concat());
    let worker = format!(
        "\u{feff}{} ERROR timeout for user 250\r\n    at fetch (job.js:7)\r\n\r\n\
         \x1b[2m{}\x1b[0m \x1b[33mWARN\x1b[0m slow disk\r{} [critical] out of memory",
        ago(20),
        ago(5),
        ago(2).replace('T', " "),
    );
    project.write("logs/jobs/worker.log", worker);
    project
}

pub fn serve(project: &Project, extra: &str) -> Client {
    serve_dir(project, "logs", extra)
}

pub fn groups(errors: &Value) -> Vec<String> {
    let groups = errors["groups"].as_array().unwrap().iter();
    groups
        .map(|group| format!("{} {}", group["count"], group["message"].as_str().unwrap()))
        .collect()
}

#[test]
fn groups_repeated_errors_by_timeframe_and_severity() {
    let project = service();
    let mut client = serve(&project, "");
    let mut found = |query| groups(&json_of(client.read(&format!("logs://errors{query}"))));
    assert_eq!(found(""), ["3 timeout for user 4", "1 out of memory"]);
    assert_eq!(found("?severity=critical"), ["1 out of memory"]);
    assert_eq!(
        found("?severity=warning&timeframe=last-day"),
        [
            "3 timeout for user 4",
            "1 out of memory",
            "1 this morning",
            "1 slow disk"
        ]
    );
    assert_fails(
        client.read("logs://errors?timeframe=last-year"),
        &["last-hour", "last-day"],
    );
}

#[test]
fn takes_a_window_by_dates() {
    let project = service();
    let log = "2025-06-09T23:59:59Z ERROR before\n2025-06-10T00:00:00Z ERROR early\n\
               2025-06-10T23:59:59Z ERROR late\n2025-06-11T00:00:00Z ERROR after\n";
    project.write("logs/june.log", log);
    let mut client = serve(&project, "");
    let mut found = |query| groups(&json_of(client.read(&format!("logs://errors?{query}"))));
    assert_eq!(
        found("since=2025-06-10&until=2025-06-10"),
        ["1 late", "1 early"]
    );
    assert_eq!(
        found("timeframe=last-day&until=2025-06-10"),
        ["1 late", "1 early"]
    );
    assert_eq!(found("until=2025-06-10T00:00"), ["1 before"]);
    assert_eq!(
        found("since=2025-06-11T01:59:59%2B02:00&until=2025-06-11"),
        ["1 after", "1 late"]
    );
    assert_eq!(
        found("since=2025-06-11&severity=critical"),
        ["1 out of memory"]
    );

    let day = json!({ "since": "2025-06-10 00:00+02:00", "until": "2025-06-10" });
    let analysis = client.get("analyze-errors", day).unwrap();
    assert_mentions(
        first_text(&analysis),
        &["until 2025-06-10", "describe the present"],
    );
    for (index, uri) in (1..).zip(embedded(&analysis)) {
        assert_eq!(attachment(&analysis, index), text_of(client.read(uri)));
    }

    let mut east = serve(&project, "settings = { utc_offset = '+02:00' }");
    let errors = json_of(east.read("logs://errors?since=2025-06-10&until=2025-06-10"));
    assert_eq!(groups(&errors), ["1 early", "1 before"]);
    assert_eq!(
        [&errors["since"], &errors["until"]],
        ["2025-06-09T22:00:00Z", "2025-06-10T22:00:00Z"]
    );
}

#[test]
fn refuses_a_window_that_is_unclear_or_empty() {
    let project = service();
    let mut client = serve(&project, "");
    for (query, cause) in [
        ("since=01/02/2025", "\"since\" must be a date such as"),
        ("until=2025-02-30", "\"until\" must be a date such as"),
        ("since=2025-06-10T09:00%20IST", "must be a date such as"),
        (
            "since=2025-06-11&until=2025-06-10",
            "must be before \"until\"",
        ),
        ("since=2999-01-01", "must be before now"),
    ] {
        assert_fails(client.read(&format!("logs://errors?{query}")), &[cause]);
    }
}

#[test]
fn computes_the_error_rate() {
    let project = service();
    let expected = json!({
        "last_hour": { "entries": 10, "warnings": 1, "errors": 4, "critical": 1, "error_rate_percent": 40.0 },
        "last_day": { "entries": 11, "warnings": 1, "errors": 5, "critical": 1, "error_rate_percent": 45.455 },
        "notes": [],
    });
    assert_eq!(
        json_of(serve(&project, "").read("metrics://error-rate")),
        expected
    );
}

#[test]
fn alerts_follow_the_settings() {
    let project = service();
    let alerts =
        |settings| json_of(serve(&project, settings).read("alerts://active"))["alerts"].take();
    assert_eq!(
        each(&alerts(""), "name"),
        ["critical_per_hour", "error_rate_percent"]
    );
    assert_eq!(
        alerts(
            "settings = { critical_per_hour = 2, errors_per_hour = 4, error_rate_percent = 40.5 }"
        ),
        json!([{ "name": "errors_per_hour", "value": 4, "threshold": 4 }])
    );
}

#[test]
fn analyze_errors_embeds_all_three_as_they_read() {
    let project = service();
    let mut client = serve(&project, "");
    let analysis = client
        .get("analyze-errors", json!({ "timeframe": "last-hour" }))
        .unwrap();
    let uris = embedded(&analysis);
    assert_eq!(
        uris,
        [
            "logs://errors?timeframe=last-hour&severity=error",
            "metrics://error-rate",
            "alerts://active"
        ]
    );
    for (index, uri) in (1..).zip(uris) {
        assert_eq!(attachment(&analysis, index), text_of(client.read(uri)));
    }
    assert_mentions(attachment(&analysis, 1), &["timeout for user 4"]);
}

#[test]
fn reads_rotated_logs_and_names_those_that_it_cannot_read() {
    let project = Project::empty();
    let rotated = project.write("logs/app.log.1", json_line(5, "error", "zipped"));
    Outcome::of(Command::new("gzip").arg(rotated)).exits(0);
    project.write("logs/broken.gz", "not gzip at all");
    project.write(
        "logs/local.log",
        format!("{} ERROR east of UTC\n", ago(-110)),
    );
    project.write("logs/plain.log", "ERROR with no time\n");

    let errors = json_of(serve(&project, "").read("logs://errors"));
    assert_eq!(groups(&errors), ["1 zipped"]);
    let notes = [
        "broken.gz",
        "local.log: 1 entries lie in the future",
        "utc_offset",
        "plain.log: no line has a timestamp",
    ];
    assert_mentions(&errors["notes"].to_string(), &notes);

    let errors =
        json_of(serve(&project, "settings = { utc_offset = '+02:00' }").read("logs://errors"));
    assert_eq!(groups(&errors), ["1 zipped", "1 east of UTC"]);
}

#[test]
fn streams_a_log_larger_than_its_memory_in_any_order() {
    let project = Project::empty();
    let old = json_line(5000, "error", &"old ".repeat(100)).repeat(12_000);
    let long = format!("{} ERROR {}\n", ago(2), "é".repeat(1 << 20));
    project.write(
        "logs/app.log",
        [&*old, &json_line(1, "error", "hidden between"), &long, &old].concat(),
    );
    let errors = json_of(serve(&project, "limits = { memory = '8MiB' }").read("logs://errors"));
    assert_eq!(
        groups(&errors),
        ["1 hidden between".into(), format!("1 {}…", "é".repeat(250))]
    );
}

#[test]
fn says_when_there_are_too_many_different_errors() {
    let project = Project::empty();
    let time = ago(1);
    let word = |number: u32| {
        number
            .to_string()
            .bytes()
            .map(|digit| char::from(digit + 49))
            .collect::<String>()
    };
    project.write(
        "logs/app.log",
        (0..10_001)
            .map(|number| format!("{time} ERROR {}\n", word(number)))
            .collect::<String>(),
    );
    let errors = json_of(serve(&project, "").read("logs://errors"));
    assert_eq!(
        (groups(&errors).len(), &errors["total"]),
        (100, &json!(10_001))
    );
    assert_mentions(
        &errors["notes"].to_string(),
        &["9901 more entries", "first 10000 different"],
    );
}

#[test]
fn without_its_dir_it_names_the_grant() {
    let project = Project::new(&table("logs", "logs", ""));
    let mut client = project.serve();
    assert_fails(
        client.get("analyze-errors", json!({ "timeframe": "last-day" })),
        &["\"logs\" is not granted"],
    );
    assert_fails(client.read("alerts://active"), &["\"logs\" is not granted"]);
}

#[test]
fn it_reads_the_first_mib_of_a_line_and_keeps_500_bytes_of_a_message() {
    let project = Project::empty();
    let padded = |message: &str, bytes: usize| {
        let line = json_line(1, "error", message);
        format!("{{{}{}", " ".repeat(bytes + 1 - line.len()), &line[1..])
    };
    let lines = [
        padded("whole", 1 << 20),
        // Only its opening brace and spaces are read.
        padded("lost", (1 << 20) + 100),
        json_line(1, "error", &"x".repeat(500)),
        json_line(1, "error", &"y".repeat(501)),
    ];
    project.write("logs/app.jsonl", lines.concat());
    let mut found = groups(&json_of(serve(&project, "").read("logs://errors")));
    found.sort();
    let (whole, cut) = ("x".repeat(500), "y".repeat(500));
    assert_eq!(
        found,
        ["1 whole".into(), format!("1 {whole}"), format!("1 {cut}…")]
    );
}

#[test]
fn an_answer_holds_twenty_notes() {
    let project = Project::empty();
    for number in 0..22 {
        project.write(&format!("logs/{number}.log"), "no time here\n");
    }
    let notes = json_of(serve(&project, "").read("logs://errors"))["notes"].take();
    assert_eq!(
        notes[20],
        "There are 2 more notes, on 2 lines that are not counted."
    );
}

#[test]
fn a_timestamp_starts_in_the_first_64_bytes() {
    let project = Project::empty();
    let line = |indent: usize, text| format!("{}{} ERROR {text}\n", " ".repeat(indent), ago(1));
    project.write("logs/app.log", line(63, "near") + &line(64, "far"));
    let errors = json_of(serve(&project, "").read("logs://errors"));
    assert_eq!(groups(&errors), ["1 near"]);
}
