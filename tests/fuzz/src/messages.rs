//! The input is one line of stdio, or the body of one POST.

use serde_json::{Value, json};

use prompthost::frame::{Frame, Incoming};

pub fn check(input: &[u8]) {
    let found = outcomes(Frame::parse(input));
    Frame::oversized(input, 1);
    let Ok(value) = serde_json::from_slice::<Value>(input) else {
        return;
    };
    // Written again, it has lost any repeated key, which is refused.
    let plain = value.to_string();
    let clean = outcomes(Frame::parse(plain.as_bytes()));
    let spaced = format!("\u{feff} {value:#}\r\n");
    assert_eq!(outcomes(Frame::parse(spaced.as_bytes())), clean);
    if value.is_object() {
        let batch = format!("[{plain}]");
        assert_eq!(outcomes(Frame::parse(batch.as_bytes())), clean);
        is_answered(&value, &clean[0]);
        assert!(found == clean || found[0]["code"].is_number() || repeats_a_key(input, &plain));
    }
}

fn repeats_a_key(input: &[u8], plain: &str) -> bool {
    let colons = |bytes: &[u8]| memchr::memchr_iter(b':', bytes).count();
    colons(input) != colons(plain.as_bytes())
}

/// A client waits for an answer with its own id, however faulty the rest was.
fn is_answered(message: &Value, outcome: &Value) {
    let id = &message["id"];
    let is_short = id.to_string().len() <= prompthost_core::model::MAX_NAME;
    if message["method"].is_string() && (id.is_i64() || id.is_string() && is_short) {
        assert_eq!(outcome["answer"], *id, "{outcome}");
    }
}

/// What the server would do with each message.
fn outcomes(frame: Frame) -> Vec<Value> {
    let refusal = |id, error: rmcp::ErrorData| {
        // It quotes at most 200 characters, of up to 8 bytes each once escaped.
        assert!(error.message.len() < 2_000, "{error:?} is long");
        assert!(!error.message.contains(char::is_control), "{error:?}");
        json!({ "answer": id, "code": error.code })
    };
    let outcome = |message| match message {
        Incoming::Request(request) => match request.accept(None) {
            Ok((_, call)) => json!({ "answer": call.id, "method": call.method }),
            Err((id, error)) => refusal(Some(id), error),
        },
        Incoming::Invalid(id, error) => refusal(id, error),
        Incoming::Cancel(id) => json!({ "cancel": id }),
        Incoming::Response(id, _) => json!({ "response": id }),
        Incoming::Ignored => Value::Null,
    };
    match frame {
        Frame::One(message) => vec![outcome(message)],
        Frame::Batch(messages) => messages.into_iter().map(outcome).collect(),
    }
}
