//! Gets a prompt, asking the user for whatever further arguments it wants.

use std::time::Duration;

use base64::{Engine, engine::general_purpose::URL_SAFE_NO_PAD};
use prompthost_core::model::{
    Error, ErrorKind, Object, Question, Rendering, Reply, Result, text::quoted,
};
use rmcp::model::{
    ElicitResult, ElicitationAction, GetPromptRequestParams, InputRequest, InputRequiredResult,
    InputResponses,
};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use tokio::time::{Instant, timeout_at};

use super::{context::Handler, form};
use crate::mcp::{input::parse_nested, outgoing::to_json};

/// How long a legacy client's user has to fill in a form.
const FORM_TIME: Duration = Duration::from_mins(10);
/// The key of our one entry in `inputRequests`.
const FORM_KEY: &str = "arguments";

pub enum Answer {
    Done(Rendering),
    /// For a modern client to come back from.
    InputRequired(InputRequiredResult),
}

/// A modern client's `requestState`. It needs no signature: it holds only what the client could
/// as well pass as arguments, and is validated as they are. So any replica can take the retry.
#[derive(Default, Serialize, Deserialize)]
struct Progress {
    rounds: u8,
    answers: Object,
}

/// Whether a modern client that comes back with answers sends the first arguments again.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum OnRetry {
    Resent,
    Lost,
}

/// `request` has the catalog's name for the prompt.
pub async fn get(
    handler: &Handler,
    request: GetPromptRequestParams,
    on_retry: OnRetry,
) -> Result<Answer> {
    let (name, mut arguments) = (request.name, request.arguments.unwrap_or_default());
    let mut progress = Progress::resume(request.request_state, request.input_responses, &name)?;
    let (has_forms, revision) = (handler.client.has_forms, handler.client.revision);
    if on_retry == OnRetry::Lost {
        progress.answers.append(&mut arguments);
    }
    // Only a legacy client's call goes round again, so only it pays for a copy of the arguments.
    let session = handler.session.as_ref();
    let session = session.filter(|_| has_forms && !revision.is_modern());
    loop {
        let mut given = match session {
            Some(_) => arguments.clone(),
            None => std::mem::take(&mut arguments),
        };
        given.extend(progress.answers.clone());
        // The catalog is not kept across the wait below, so a reload meanwhile takes effect.
        let reply = handler
            .catalog()
            .await
            .get(&handler.caller, &name, given)
            .await;
        let question = match reply? {
            Reply::Done(rendering) => return Ok(Answer::Done(rendering)),
            Reply::Ask(question) => question,
        };
        if progress.rounds >= Question::MAX_ROUNDS {
            let message = format!(
                "prompt {} still asks for {} after {} rounds of questions",
                quoted(&name),
                names(&question),
                Question::MAX_ROUNDS,
            );
            return Err(Error::new(ErrorKind::Limit, message));
        }
        progress.rounds += 1;
        if has_forms && revision.is_modern() {
            let form = InputRequest::Elicitation(form::request(&question, revision));
            let state = URL_SAFE_NO_PAD.encode(to_json(&progress));
            let forms = [(FORM_KEY.to_owned(), form)].into();
            return Ok(Answer::InputRequired(InputRequiredResult::new(
                Some(forms),
                Some(state),
            )));
        }
        let result = match session {
            Some(session) => {
                let form = form::legacy_request(&question, revision);
                Box::pin(in_time(Instant::now(), session.ask(form))).await?
            }
            None => None,
        };
        match result {
            Some(result) => progress.add(result, &name)?,
            None => return Err(unanswered(&name, &question)),
        }
    }
}

/// Dropping the exchange tells the client to close its form.
async fn in_time(
    asked: Instant,
    exchange: impl Future<Output = Result<Option<Value>>>,
) -> Result<Option<Value>> {
    let outcome = timeout_at(asked + FORM_TIME, exchange).await;
    outcome.unwrap_or(Ok(None))
}

impl Progress {
    fn resume(
        state: Option<String>,
        responses: Option<InputResponses>,
        prompt: &str,
    ) -> Result<Self> {
        let mut progress = match state {
            None => Self::default(),
            Some(state) => URL_SAFE_NO_PAD
                .decode(state)
                .ok()
                .and_then(|json| parse_nested(&json))
                .ok_or_else(|| {
                    Error::invalid("`requestState` is damaged; get the prompt again without it")
                })?,
        };
        if let Some(result) = responses.and_then(|mut all| all.remove(FORM_KEY)) {
            progress.add(result, prompt)?;
        }
        Ok(progress)
    }

    /// Takes the answers from an `ElicitResult`.
    fn add(&mut self, result: Value, prompt: &str) -> Result<()> {
        use ElicitationAction::{Accept, Cancel, Decline};
        match serde_json::from_value(result).map(|it: ElicitResult| (it.action, it.content)) {
            Ok((Accept, Some(Value::Object(answers)))) => self.answers.extend(answers),
            Ok((Accept, None)) => {}
            Ok((Decline | Cancel, _)) => {
                let prompt = quoted(prompt);
                let message = format!("the user declined to answer prompt {prompt}'s question");
                return Err(Error::invalid(message));
            }
            _ => {
                return Err(Error::invalid(
                    "the response to a form needs an `action`, and an object as `content`",
                ));
            }
        }
        Ok(())
    }
}

fn names(question: &Question) -> String {
    let names = question.arguments.iter().map(|it| quoted(&it.name));
    names.collect::<Vec<_>>().join(", ")
}

fn unanswered(prompt: &str, question: &Question) -> Error {
    Error::invalid(format!(
        "prompt {} asks: {}\nGet it again and pass {} with its arguments.",
        quoted(prompt),
        question.message,
        names(question),
    ))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[tokio::test]
    async fn a_form_is_given_up_after_ten_minutes() {
        let asked = |seconds| Instant::now() - Duration::from_secs(seconds);
        let filled_in = async |milliseconds| {
            tokio::time::sleep(Duration::from_millis(milliseconds)).await;
            Ok(Some(json!({})))
        };
        assert!(in_time(asked(590), filled_in(5)).await.unwrap().is_some());
        assert!(
            in_time(asked(600), filled_in(1_000))
                .await
                .unwrap()
                .is_none()
        );
    }
}
