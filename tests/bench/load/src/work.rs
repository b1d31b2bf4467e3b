//! What is asked of a server, and what its answer must be.

use std::io::Write;

use serde_json::Value;

pub const LEGACY: &str = "2025-11-25";
pub const MODERN: &str = "2026-07-28";
pub const LISTED_PROMPTS: usize = 1_000;

/// Ids start here, so that all have ten digits. Each request's arguments hold its id.
pub const FIRST_ID: u64 = 7_000_000_000;

pub const INITIALIZE: &str = r#"{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-11-25","capabilities":{},"clientInfo":{"name":"bench","version":"1"}}}"#;
pub const INITIALIZED: &str = r#"{"jsonrpc":"2.0","method":"notifications/initialized"}"#;
pub const ENVELOPE: &str = r#""_meta":{"io.modelcontextprotocol/protocolVersion":"2026-07-28","io.modelcontextprotocol/clientCapabilities":{},"io.modelcontextprotocol/clientInfo":{"name":"bench","version":"1"}}"#;

#[derive(Clone, Copy, PartialEq)]
pub enum Work {
    Review,
    Plan,
    Read,
    Complete,
    List,
    /// The example plugins' prompt.
    Greet,
    /// Each in turn of this many Markdown prompts.
    Packed(u64),
}

/// Work in the terms of one server.
#[derive(Clone)]
pub struct Job {
    pub work: Work,
    pub revision: &'static str,
    /// What the server puts before a prompt's name.
    pub prefix: String,
    /// What comes before the number in a recipe's URI.
    pub recipes: &'static str,
}

impl Job {
    pub fn method(&self) -> &'static str {
        match self.work {
            Work::Read => "resources/read",
            Work::Complete => "completion/complete",
            Work::List => "prompts/list",
            _ => "prompts/get",
        }
    }

    /// The prompt or resource that request `id` is about.
    pub fn subject(&self, id: u64) -> String {
        let prefix = &self.prefix;
        match self.work {
            Work::Review | Work::Complete => format!("{prefix}review"),
            Work::Plan => format!("{prefix}plan"),
            Work::Greet => format!("{prefix}greet"),
            Work::Packed(count) => format!("{prefix}prompt-{}", id % count),
            Work::Read => format!("{}{id}", self.recipes),
            Work::List => String::new(),
        }
    }

    pub fn write_request(&self, id: u64, out: &mut Vec<u8>) -> std::io::Result<()> {
        let (method, subject) = (self.method(), self.subject(id));
        write!(
            out,
            r#"{{"jsonrpc":"2.0","id":{id},"method":"{method}","params":{{"#
        )?;
        match self.work {
            Work::Review | Work::Plan => write!(
                out,
                r#""name":"{subject}","arguments":{{"code":"fn total(items: &[u64]) -> u64 {{\n    items.iter().sum::<u64>() + {id}\n}}","language":"rust"}}"#
            ),
            Work::Greet => write!(out, r#""name":"{subject}","arguments":{{"name":"{id}"}}"#),
            Work::Packed(_) => write!(
                out,
                r#""name":"{subject}","arguments":{{"arguments":"{id}"}}"#
            ),
            Work::Read => write!(out, r#""uri":"{subject}""#),
            Work::Complete => write!(
                out,
                r#""ref":{{"type":"ref/prompt","name":"{subject}"}},"argument":{{"name":"language","value":"{id}"}}"#
            ),
            Work::List => Ok(()),
        }?;
        if self.revision == MODERN {
            let comma = if self.work == Work::List { "" } else { "," };
            write!(out, "{comma}{ENVELOPE}")?;
        }
        out.write_all(b"}}")
    }

    /// Whether two right answers differ only where their ids appear.
    pub fn is_uniform(&self) -> bool {
        !matches!(self.work, Work::Packed(_))
    }

    pub fn accepts(&self, id: u64, result: &Value) -> bool {
        let messages = items(&result["messages"]);
        let text = result["messages"][0]["content"]["text"]
            .as_str()
            .unwrap_or_default();
        match self.work {
            Work::Review => messages.len() == 1 && text == review(id),
            Work::Plan => {
                messages.len() == 22
                    && text == review(id)
                    && (0..)
                        .zip(&messages[1..])
                        .all(|(number, message)| is_recipe(&message["content"]["resource"], number))
            }
            Work::Read => matches!(items(&result["contents"]), [only] if is_recipe(only, id)),
            Work::Complete => {
                let values = items(&result["completion"]["values"]);
                values.len() == 10
                    && (0..)
                        .zip(values)
                        .all(|(number, value)| *value == format!("{id}-{number}"))
            }
            Work::List => {
                let prompts = items(&result["prompts"]);
                prompts.len() == LISTED_PROMPTS
                    && prompts.iter().enumerate().all(|(number, prompt)| {
                        prompt["name"] == format!("{}{}", self.prefix, listed_name(number))
                            && prompt["arguments"][0]["name"] == "text"
                    })
            }
            Work::Greet => text.contains(&id.to_string()),
            Work::Packed(count) => text.trim_end() == packed_body(id % count, &id.to_string()),
        }
    }
}

/// Padded, so that sorted order is the order of the numbers.
pub fn listed_name(number: usize) -> String {
    format!("prompt_{number:04}")
}

/// About a kilobyte of Markdown.
pub fn packed_body(number: u64, input: &str) -> String {
    let advice = "- Say what is wrong, why it matters and how to mend it.\n".repeat(18);
    format!("# Checklist {number}\n\n{advice}\nApply it to {input}")
}

fn review(id: u64) -> String {
    format!(
        "Review this rust code:\nfn total(items: &[u64]) -> u64 {{\n    items.iter().sum::<u64>() + {id}\n}}"
    )
}

fn is_recipe(resource: &Value, number: u64) -> bool {
    resource["uri"] == format!("recipe://it/{number}")
        && resource["text"] == format!("{number:.<512}")
}

fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}
