//! Makes each case's call and holds the answer to what the case expects.

use anyhow::{Context, Result, anyhow, bail, ensure};
use prompthost_core::model::{
    Body, Completion, Content, Contents, ErrorKind, Message, Reading, Reply, Target, Wasm,
    text::quoted,
};

use super::{
    cases::{
        Cases, Snapshots,
        case::{Call, Case, Expected, ExpectedMessage, Owner},
    },
    failed_call::{CallResult, FailedCall},
    findings::Findings,
    fixtures::Fixtures,
    harness::Harness,
    report::Status,
    rules::{calls::RuleRun, declared::undeclared_capabilities},
    transcript::{Transcript, unified_diff},
};

enum Answer {
    Prompt(Reply),
    Resource(Reading),
    Values(Completion),
}

pub async fn run(
    cases: &Cases,
    fixtures: &Fixtures,
    wasm: &Wasm,
    harness: &Harness,
    snapshots: Snapshots,
    findings: &mut Findings,
) {
    for case in &cases.cases {
        let outcome = if case.settings.is_empty() {
            Ok(call_and_vary(cases, harness, case, findings).await)
        } else {
            call_with_own_settings(
                cases,
                fixtures,
                wasm,
                harness.validated.plugin.name(),
                case,
                findings,
            )
            .await
        };
        if let Ok(Err(failed)) = &outcome
            && failed.lacks_config()
            && case.expected.error != Some(failed.error.kind)
        {
            findings.case(&case.name, Status::Skipped, Some(failed.to_string()));
            continue;
        }
        let verdict = outcome.and_then(|outcome| {
            let transcript = verify(&case.expected, outcome)?;
            match &case.expected.snapshot {
                Some(name) => snapshots.apply(&cases.folder, name, &transcript),
                None => Ok(None),
            }
        });
        match verdict {
            Ok(note) => findings.case(&case.name, Status::Passed, note),
            Err(error) => findings.case(&case.name, Status::Failed, Some(format!("{error:#}"))),
        }
    }
}

async fn call_with_own_settings(
    cases: &Cases,
    fixtures: &Fixtures,
    wasm: &Wasm,
    name: &str,
    case: &Case,
    findings: &mut Findings,
) -> Result<CallResult<Answer>> {
    let mut settings = cases.settings.clone();
    settings.extend(case.settings.clone());
    let described = fixtures.describe(name, wasm, &settings).await?;
    let plugin = described.map_err(|failed| anyhow!(failed.explained()))?;
    let harness = Harness::new(fixtures, plugin, &settings)?;
    let outcome = call_and_vary(cases, &harness, case, findings).await;
    undeclared_capabilities(&harness, findings);
    Ok(outcome)
}

/// Makes the case's call, and if that works, tries odd values on top of its arguments.
async fn call_and_vary(
    cases: &Cases,
    harness: &Harness,
    case: &Case,
    findings: &mut Findings,
) -> CallResult<Answer> {
    let answer = call(harness, case).await?;
    RuleRun::new(harness, cases, findings).odd_case(case).await;
    Ok(answer)
}

async fn call(harness: &Harness, case: &Case) -> CallResult<Answer> {
    let arguments = case.arguments.clone();
    match &case.call {
        Call::Get(name) => harness
            .get(name, || arguments.clone())
            .await
            .map(Answer::Prompt),
        Call::Read(uri) => harness.read(uri).await.map(Answer::Resource),
        Call::Complete {
            owner,
            argument,
            typed,
        } => {
            let target = match owner {
                Owner::Prompt(name) => Target::Prompt(name),
                Owner::Template(text) => Target::Template(text),
            };
            harness
                .complete(target, argument, typed, arguments)
                .await
                .map(Answer::Values)
        }
    }
}

/// Returns the answer as text, if it is as expected.
fn verify(expected: &Expected, outcome: CallResult<Answer>) -> Result<String> {
    let transcript = match (outcome, expected.error) {
        (Ok(answer), None) => verify_answer(expected, &answer)?,
        (Ok(_), Some(kind)) => bail!("it should fail with {}, but succeeded", spelled(kind)),
        (Err(FailedCall { error, .. }), Some(kind)) if error.kind == kind => {
            format!("[{}]\n{error}\n", spelled(kind))
        }
        (Err(failed), None) => bail!(
            "it failed with {}: {}",
            spelled(failed.error.kind),
            failed.with_log()
        ),
        (Err(failed), Some(kind)) => bail!(
            "it should fail with {}, but failed with {}: {}",
            spelled(kind),
            spelled(failed.error.kind),
            failed.with_log()
        ),
    };
    verify_parts(&transcript, &expected.contains)?;
    if let Some(unwanted) = expected
        .lacks
        .iter()
        .find(|part| transcript.contains(*part))
    {
        bail!("it should not contain {}", quoted(unwanted));
    }
    Ok(transcript)
}

fn verify_answer(expected: &Expected, answer: &Answer) -> Result<String> {
    let (transcript, count, unit) = match answer {
        Answer::Prompt(reply @ Reply::Done(rendering)) => {
            ensure!(
                expected.asks.is_none(),
                "it should ask for more, but gave its messages"
            );
            if let Some(wanted) = &expected.messages {
                let count = rendering.messages.len();
                ensure!(
                    count == wanted.len(),
                    "it gave {count} messages, not {}",
                    wanted.len()
                );
                for (number, (message, wanted)) in (1..).zip(rendering.messages.iter().zip(wanted))
                {
                    verify_message(wanted, message).with_context(|| format!("message {number}"))?;
                }
            }
            (reply.transcript(), rendering.messages.len(), "messages")
        }
        Answer::Prompt(reply @ Reply::Ask(question)) => {
            let names: Vec<_> = question
                .arguments
                .iter()
                .map(|argument| argument.name.clone())
                .collect();
            let as_expected = expected.messages.is_none()
                && expected.asks.as_ref().is_some_and(|asks| {
                    asks.len() == names.len() && names.iter().all(|name| asks.contains(name))
                });
            ensure!(
                as_expected,
                "it asks for {names:?}; give them in `arguments`, or expect just that with `asks`"
            );
            (reply.transcript(), 0, "messages")
        }
        Answer::Resource(reading) => {
            let text: String = reading.contents.iter().map(text_of).collect();
            verify_text(&text, expected.text.as_deref())?;
            (reading.transcript(), reading.contents.len(), "contents")
        }
        Answer::Values(completion) => {
            if let Some(wanted) = expected
                .values
                .as_ref()
                .filter(|wanted| **wanted != completion.values)
            {
                bail!("it offered {:?}, not {wanted:?}", completion.values);
            }
            (completion.transcript(), completion.values.len(), "values")
        }
    };
    if let Some(wanted) = expected.count.filter(|wanted| *wanted != count) {
        bail!("it gave {count} {unit}, not {wanted}");
    }
    Ok(transcript)
}

fn verify_message(wanted: &ExpectedMessage, message: &Message) -> Result<()> {
    ensure!(
        wanted.role.is_none_or(|role| role == message.role),
        "it has the other role"
    );
    let (uri, text) = match &message.content {
        Content::Text(text) => (None, text.as_str()),
        Content::Resource(contents) => (Some(&contents.uri), text_of(contents)),
        Content::Link(link) => (Some(&link.uri), ""),
        Content::Image(_) | Content::Audio(_) => (None, ""),
    };
    if let Some(wanted) = wanted.uri.as_ref().filter(|wanted| uri != Some(wanted)) {
        bail!(
            "its URI is {}, not {}",
            uri.map_or("absent".into(), |uri| quoted(uri)),
            quoted(wanted)
        );
    }
    verify_text(text, wanted.text.as_deref())?;
    verify_parts(text, wanted.contains.all())
}

fn verify_text(text: &str, wanted: Option<&str>) -> Result<()> {
    match wanted {
        // The added line end makes a missing one show as a line of its own.
        Some(wanted) if wanted != text => bail!(
            "its text differs:\n{}",
            unified_diff(&format!("{wanted}\n"), &format!("{text}\n"))
        ),
        _ => Ok(()),
    }
}

fn verify_parts(text: &str, parts: &[String]) -> Result<()> {
    match parts.iter().find(|part| !text.contains(*part)) {
        Some(part) => bail!("{} is missing from {}", quoted(part), quoted(text)),
        None => Ok(()),
    }
}

fn text_of(contents: &Contents) -> &str {
    match &contents.body {
        Body::Text(text) => text,
        Body::Blob(_) => "",
    }
}

/// As a cases file spells it.
fn spelled(kind: ErrorKind) -> String {
    serde_json::json!(kind)
        .as_str()
        .unwrap_or_default()
        .to_owned()
}
