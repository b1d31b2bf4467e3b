//! What a template can reach outside its library: the project, the network, settings and the date.

use std::{cell::Cell, time::Duration};

use minijinja::{Environment, Value, value::Rest};
use prompthost_pack_format::{Completer, address, git_line::GitLine};
use prompthost_sdk::{Error, Json, Result, Url, clock, http};

use crate::{
    address::{fill, texts},
    exports::prompthost::plugin::completions::{Offer, Ranking},
    git, project,
};

const ANSWER_BYTES: usize = 4 << 20;

thread_local! {
    /// Why a function failed. minijinja's own errors have no kinds such as "not found".
    pub static FAILURE: Cell<Option<Error>> = const { Cell::new(None) };
}

/// `settings` is a JSON object.
pub fn add_to(environment: &mut Environment, settings: &str) {
    let settings = &*Box::leak(Box::new(parse(settings)));
    environment.add_global("settings", value(settings.clone()));
    environment.add_function("fetch", move |url: &str, values: Rest<Value>| {
        kept(get(url, &texts(&values), settings, "*/*").map(|it| it.text()))
    });
    environment.add_function("fetch_json", move |url: &str, values: Rest<Value>| {
        kept(get_json(url, &texts(&values), settings).map(value))
    });
    environment.add_function("git", |arguments: &str, values: Rest<Value>| {
        let line = GitLine::parse(arguments, &texts(&values));
        let refused =
            || Error::invalid_argument(format!("the values do not fit `git {arguments}`"));
        kept(line.ok_or_else(refused).and_then(git::print))
    });
    environment.add_function("read_file", |path: &str| {
        kept(project::read(path).map_err(|error| error.context(format_args!("{path:?}"))))
    });
    environment.add_function("now", || kept(time(0)));
    environment.add_function("today", |days: Option<i32>| {
        kept(time(days.unwrap_or(0)).map(|it| it[.."2026-01-31".len()].to_owned()))
    });
}

pub fn parse(settings: &str) -> Json {
    serde_json::from_str(settings).unwrap_or_default()
}

fn kept<T>(result: Result<T>) -> Result<T, minijinja::Error> {
    result.map_err(|error| {
        FAILURE.set(Some(error));
        minijinja::ErrorKind::InvalidOperation.into()
    })
}

fn time(days: i32) -> Result<String> {
    /// The formatter knows only the years from 1970 to 9999.
    const DAYS: i32 = 10_000;
    if !(-DAYS..=DAYS).contains(&days) {
        return Err(Error::invalid_argument(format!(
            "`today` goes at most {DAYS} days either way"
        )));
    }
    let (now, shift) = (clock::now(), Duration::from_hours(24) * days.unsigned_abs());
    let time = if days < 0 {
        now.checked_sub(shift)
    } else {
        now.checked_add(shift)
    };
    Ok(humantime::format_rfc3339_seconds(time.unwrap_or(std::time::UNIX_EPOCH)).to_string())
}

pub fn url(written: &str, values: &[String], settings: &Json) -> Result<Url> {
    let Some((name, rest)) = address::split_setting(written) else {
        return Ok(fill("", written, values).url());
    };
    let start = settings[name]
        .as_str()
        .ok_or_else(|| Error::denied(format!("the setting \"{name}\" is not set")))?;
    Ok(fill(start.trim_end_matches('/'), rest, values).url())
}

fn get(
    written: &str,
    values: &[String],
    settings: &Json,
    media_type: &str,
) -> Result<http::Response> {
    let request = http::Request::get(url(written, values, settings)?).header("accept", media_type);
    let response = request
        .header("user-agent", "prompthost")
        .limit(ANSWER_BYTES)
        .send()?
        .success()?;
    if response.is_cut {
        return Err(Error::unavailable(format!(
            "the backend's answer is over {} MiB",
            ANSWER_BYTES >> 20
        )));
    }
    Ok(response)
}

fn get_json(written: &str, values: &[String], settings: &Json) -> Result<Json> {
    get(written, values, settings, "application/json")?.json()
}

fn value(json: Json) -> Value {
    match json {
        // It prints as nothing, like a key that is absent.
        Json::Null => Value::UNDEFINED,
        Json::Bool(truth) => truth.into(),
        Json::Number(number) => {
            (number.as_i128().map(Value::from)).unwrap_or_else(|| number.as_f64().into())
        }
        Json::String(text) => text.into(),
        Json::Array(items) => Vec::from_iter(items.into_iter().map(value)).into(),
        Json::Object(members) => {
            Value::from_pairs(members.into_iter().map(|(key, it)| (key, value(it))))
        }
    }
}

pub fn complete(completer: &Completer, typed: String, settings: &str) -> Result<Offer> {
    let answer = get_json(completer.url, &[typed], &parse(settings))?;
    let mut values = Vec::new();
    gather(&answer, completer.values, &mut values);
    // A backend that is told what was typed has done the matching.
    Ok(match address::values_in(completer.url) {
        0 => Offer::Candidates(values),
        _ => Offer::Ranked(Ranking {
            values,
            total: None,
            has_more: false,
        }),
    })
}

/// Follows the keys of `path`, through every item of each list on the way.
fn gather(json: &Json, path: &str, values: &mut Vec<String>) {
    let (key, rest) = path.split_once('.').unwrap_or((path, ""));
    match json {
        Json::Array(items) => items.iter().for_each(|item| gather(item, path, values)),
        Json::Object(_) if !path.is_empty() => gather(&json[key], rest, values),
        Json::String(text) if path.is_empty() => values.push(text.clone()),
        Json::Number(number) if path.is_empty() => values.push(number.to_string()),
        _ => {}
    }
}
