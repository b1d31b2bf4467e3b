//! Codex. It shows no prompts, so its model uses the tools.

use serde_json::json;

use super::{
    native::{Commands, Format, Names, Native, Place, SHARED_SKILLS, Syntax},
    setup::{Entry, Setup, Variables, folder_in_or},
};

/// It cuts the middle out of a longer result, by default from as little as 12 KB. This is room for
/// about 400 KB, more than the longest prompt files in public libraries.
const OUTPUT_TOKENS: u32 = 100_000;

/// It has no commands but skills, and ignores `disable-model-invocation`.
const NATIVE: Native = Native {
    skills: &SHARED_SKILLS,
    own_skills: &[],
    commands: Some(&Commands {
        place: Place {
            user: || Some(folder_in_or("CODEX_HOME", ".codex")?.join("skills")),
            project: ".codex/skills",
        },
        format: Format::Skill(Some((
            "agents/openai.yaml",
            "policy:\n  allow_implicit_invocation: false\n",
        ))),
        syntax: Syntax::WITHOUT_DOLLARS,
        names: Names::Skill,
    }),
};

pub const SETUP: Setup = Setup {
    id: "codex",
    title: "Codex",
    program: "codex",
    usual_file: "~/.codex/config.toml",
    file: || Some(folder_in_or("CODEX_HOME", ".codex")?.join("config.toml")),
    servers: "mcp_servers",
    variables: Variables::Listed,
    entry: |entry| {
        let (mut spelled, key, variables) = match entry {
            Entry::Local(local) => {
                let needed = Some(&local.needed).filter(|it| !it.is_empty());
                (local.plain()?, "env_vars", json!(needed))
            }
            Entry::Remote(remote) => (
                json!({ "url": remote.url }),
                "bearer_token_env_var",
                json!(remote.token_variable),
            ),
        };
        if !variables.is_null() {
            spelled[key] = variables;
        }
        let whole = json!({ "output_token_limit": OUTPUT_TOKENS });
        spelled["tools"] = json!({ "get_prompt": whole, "read_resource": whole });
        Ok(spelled)
    },
    native: Some(NATIVE),
    ..Setup::USUAL
};
