//! What the plugin `logs` makes of each format, and what it says when it cannot be sure.

use super::{logs::*, *};

/// The errors of one day in a log.
fn errors_in(log: &str, settings: &str) -> Value {
    let project = Project::empty();
    project.write("logs/app.log", log.replace("TIME", "2025-06-10T09:00:00Z"));
    let mut client = serve(&project, &format!("settings = {{ {settings} }}"));
    json_of(client.read("logs://errors?since=2025-06-10&until=2025-06-10"))
}

fn notes(errors: &Value) -> Vec<&str> {
    let notes = errors["notes"].as_array().unwrap().iter();
    notes.map(|note| note.as_str().unwrap()).collect()
}

fn docker(text: &str) -> String {
    json!({ "log": text, "stream": "stderr", "time": "TIME" }).to_string() + "\n"
}

#[test]
fn finds_the_level_wherever_a_format_puts_it() {
    let time = ago(5);
    let klog = format!("E{}{} {}.000000", &time[5..7], &time[8..10], &time[11..]);
    let lines = [
        &docker("TIME ERROR db down\n"),
        &docker("{\"level\":\"error\",\"msg\":\"db down\"}\n"),
        "TIME stderr F ERROR db down",
        &format!("{klog}       1 sync.go:12] db down"),
        &format!("TIME node kubelet: {klog} 1 sync.go:12] db down"),
        r#"{"t":{"$date":"TIME"},"s":"E","c":"NETWORK","msg":"db down"}"#,
        r#"{"log":{"level":"error"},"@timestamp":"TIME","message":"db down"}"#,
        r#"TIME api-1 {"level":50,"msg":"db down"}"#,
        r#"{"time":"TIME","level":"error ","msg":"db down"}"#,
        "\x1b[2mTIME\x1b[0m\t\x1b[31merror\x1b[0m\tdb down",
    ];
    let project = Project::empty();
    project.write(
        "logs/app.log",
        lines.join("\n").replace("TIME", &(time + "Z")),
    );
    let errors = json_of(serve(&project, "").read("logs://errors"));
    assert_eq!(groups(&errors), ["10 db down"]);
    assert_eq!(errors["notes"], json!([]));
}

#[test]
fn a_line_that_a_runtime_split_is_one_entry() {
    let log = [
        &docker(&format!("INFO {}", "x".repeat(16_379))),
        &docker("FATAL is only a word here\n"),
        "TIME stdout P INFO the next word is\n",
        "TIME stderr F ERROR db down\n",
        "TIME stdout F FATAL\n",
    ];
    let errors = errors_in(&log.concat(), "");
    assert_eq!(groups(&errors), ["1 db down"]);
    assert_eq!(errors["counts"]["entries"], 3);
}

#[test]
fn a_5xx_in_an_access_log_is_an_error() {
    let line = |(target, status)| {
        format!("::1 - - [10/Jun/2025:09:00:00 +0000] \"GET {target} HTTP/1.1\" {status} 500\n")
    };
    let requests = [
        ("/cart/1?key=secret", 500),
        ("/cart/2", 500),
        ("/cart/2", 503),
        ("/ERROR", 404),
        ("/", 200),
    ];
    let errors = errors_in(&requests.map(line).concat(), "");
    assert_eq!(
        groups(&errors),
        ["2 GET /cart/2 returned 500", "1 GET /cart/2 returned 503"]
    );
    assert_eq!(errors["counts"]["error_rate_percent"], 60.0);
    assert_eq!(errors["notes"], json!([]));
}

#[test]
fn a_status_tells_groups_apart_and_an_id_does_not() {
    let log = "TIME ERROR order 401 returned 401\nTIME ERROR order 503 returned 401\n\
               TIME ERROR order 7 returned 503\n";
    assert_eq!(
        groups(&errors_in(log, "")),
        ["2 order 503 returned 401", "1 order 7 returned 503"]
    );
}

#[test]
fn a_number_is_a_level_only_on_a_known_scale() {
    let log = r#"{"reqId":"a1","level":1,"time":"TIME","message":"scan done"}
{"reqId":"a2","level":3,"time":"TIME","message":"db down"}"#;
    let unset = errors_in(log, "");
    assert_eq!(unset["counts"]["entries"], 0);
    assert_mentions(
        notes(&unset)[0],
        &[
            "app.log: 2 lines whose level is a number",
            "`numeric_levels`",
            "scan done",
        ],
    );
    let nextcloud = errors_in(log, "numeric_levels = 'nextcloud'");
    assert_eq!(groups(&nextcloud), ["1 db down"]);
    assert_eq!(nextcloud["notes"], json!([]));
    let syslog = errors_in(log, "numeric_levels = 'syslog'");
    assert_eq!(each(&syslog["groups"], "severity"), ["critical", "error"]);
}

#[test]
fn a_zone_is_never_guessed() {
    let log = "2025-06-10 11:00:00 CEST ERROR west\n2025-06-10 14:30:00 IST FATAL east\n\
               2025-06-11 02:00:00 IST INFO maybe that day\n2025-06-13 02:00:00 IST INFO later\n";
    let unset = errors_in(log, "");
    assert_eq!(groups(&unset), ["1 west"]);
    assert_eq!(unset["counts"]["entries"], 1);
    assert_mentions(
        notes(&unset)[0],
        &["2 lines whose time zone", "`zones`", "IST"],
    );
    for settings in ["zones = ['IST=+05:30']", "utc_offset = '+05:30'"] {
        let errors = errors_in(log, settings);
        assert_eq!(
            each(&errors["groups"], "last_seen"),
            ["2025-06-10T09:00:00Z"; 2]
        );
        assert_eq!(errors["notes"], json!([]));
    }
}

#[test]
fn a_line_in_doubt_is_in_a_note_and_in_no_count() {
    let log = "2025-06-01T09:00:00Z too old to matter\nTIME INFO ready\nTIME Alert sent\n\
               {\"time\":\"TIME\",\"level\":\"audit\"}\n10/06/2025 09:00 ERROR db down\n\
               TIME INFO ready\nKeyError: 'id'\n";
    let errors = errors_in(log, "");
    assert_eq!(
        errors["counts"],
        json!({ "entries": 2, "warnings": 0, "errors": 0, "critical": 0, "error_rate_percent": 0.0 })
    );
    assert_eq!(
        notes(&errors),
        [
            "app.log: 1 exception outside any warning or error is not counted. The first: KeyError: 'id'",
            "app.log: 2 lines with no known level are not counted. The first: 2025-06-10T09:00:00Z Alert sent",
            "app.log: 1 line with a level but no readable time is not counted. The first: 10/06/2025 09:00 ERROR db down",
        ]
    );
}

#[test]
fn each_resource_notes_the_doubts_of_its_own_period() {
    let project = Project::empty();
    project.write(
        "logs/app.log",
        format!("{} hello\n{} hello\n", ago(200), ago(5)),
    );
    let mut client = serve(&project, "");
    let analysis = client.get("analyze-errors", json!({})).unwrap();
    for (index, count) in [(1, "1 line "), (2, "2 lines "), (3, "1 line ")] {
        let text = text_of(client.read(embedded(&analysis)[index - 1]));
        assert_mentions(&text, &[count]);
        assert_eq!(attachment(&analysis, index), text);
    }
}

fn each_line_after(prefix: &str, trace: &str) -> String {
    let lines = ["ERROR failed"].into_iter().chain(trace.lines());
    lines.map(|line| format!("{prefix} {line}\n")).collect()
}

#[test]
fn a_traces_exception_is_kept_and_tells_groups_apart() {
    let python = |exception: &str| {
        format!(
            "Traceback (most recent call last):\n  File \"a.py\", line 1\n    \
             except OSError as error:\n{exception}\n"
        )
    };
    let traces = [
        python("shop.DoesNotExist: no cart"),
        python("KeyError: 'id'")
            + "\nDuring handling of the above exception, another exception occurred:\n\n"
            + &python("db.OperationalError: FATAL: no role"),
        "java.io.IOException: write\n\tat A.b(A.java:1)\nCaused by: a.Full: disk\n\t... 3 more\n"
            .into(),
        "TypeError: x is null\n    at main (app.js:7)\n".into(),
    ];
    let in_each_format: [fn(&str) -> String; 5] = [
        |trace| format!("TIME ERROR failed\n{trace}"),
        |trace| {
            format!("ERROR failed\n{trace}")
                .split_inclusive('\n')
                .map(docker)
                .collect()
        },
        |trace| each_line_after("TIME stderr F", trace),
        |trace| each_line_after("TIME web app[7]:", trace),
        |trace| {
            let entry =
                json!({ "time": "TIME", "level": "error", "msg": "failed", "exc_info": trace });
            format!("{entry}\n")
        },
    ];
    let log: String = (in_each_format.iter())
        .flat_map(|format| traces.iter().map(|trace| format(trace)))
        .collect();
    let errors = errors_in(&log, "");
    assert_eq!(groups(&errors), ["5 failed"; 4]);
    assert_eq!(
        each(&errors["groups"], "exception"),
        [
            "TypeError: x is null",
            "db.OperationalError: FATAL: no role (caused by KeyError: 'id')",
            "java.io.IOException: write (caused by a.Full: disk)",
            "shop.DoesNotExist: no cart",
        ]
    );
    assert_eq!(errors["notes"], json!([]));
}
