//! Serves a packed library. `host/pack` writes the library and puts it into this component.

// Its exports have names that only a WebAssembly linker accepts.
#![cfg(target_family = "wasm")]

mod declared;
mod library;
#[cfg(feature = "jinja")]
mod template;
#[cfg(feature = "jinja")]
mod transcript;

use exports::prompthost::plugin::{
    completions::{self, Offer, Query},
    manifest::{self, Description},
    prompts::{self, Content, Message, Rendering, Reply},
    resources::{self, CacheScope, Page, Reading, Request},
    skills::{self, Skill},
};
use library::{Result, decode, failure, find};
use prompthost::plugin::{
    host::Context,
    types::{self, Contents, ErrorKind, Role},
};
use prompthost_pack_format::{Body, Entry, File, text};

wit_bindgen::generate!({
    world: "plugin-with-skills",
    path: "../../wit",
});

struct Library;

use exports::prompthost::plugin as interfaces;
prompthost_sdk::__export_functions!(Library, interfaces);
prompthost_sdk::__export_functions! {
    Library, interfaces,
    skills "list-skills" _export_list_skills_cabi(context: i32)
    skills "get-skill" _export_get_skill_cabi(context: i32, uri: *mut u8, length: usize)
}

impl manifest::Guest for Library {
    fn describe(_settings: String) -> Result<Description> {
        decode(&find(Entry::Description, "")?).map(declared::description)
    }
}

impl prompts::Guest for Library {
    #[cfg_attr(not(feature = "jinja"), expect(unused_variables))]
    fn get(context: &Context, name: String, values: Vec<(String, String)>) -> Result<Reply> {
        match decode(&find(Entry::Prompt, &name)?)? {
            Body::Text(pieces) => {
                let text = Content::Text(text::render(&pieces, &values));
                Ok(done(vec![message(Role::User, text)]))
            }
            #[cfg(feature = "jinja")]
            Body::Template {
                path,
                scheme,
                arguments,
            } => template::render(context, path, scheme, &arguments, values),
            #[cfg(not(feature = "jinja"))]
            Body::Template { .. } => Err(library::damaged()),
        }
    }
}

fn message(role: Role, content: Content) -> Message {
    Message {
        role,
        content,
        annotations: None,
        meta: None,
    }
}

fn done(messages: Vec<Message>) -> Reply {
    Reply::Done(Rendering {
        description: None,
        messages,
        meta: None,
    })
}

impl resources::Guest for Library {
    fn read(_: &Context, request: Request) -> Result<Reading> {
        let stored = find(Entry::Resource, &request.uri)?;
        let file: File = decode(&stored)?;
        let bytes = file.bytes.to_vec();
        let body = if file.is_text {
            types::Body::Text(String::from_utf8(bytes).map_err(|_| library::damaged())?)
        } else {
            types::Body::Blob(bytes)
        };
        let contents = Contents {
            uri: request.uri,
            mime_type: Some(file.mime_type.into()),
            body,
            meta: None,
        };
        Ok(Reading {
            contents: vec![contents],
            // A served folder may be packed again at any moment.
            ttl_ms: 0,
            scope: CacheScope::Public,
        })
    }

    fn list_page(_: &Context, _cursor: Option<String>) -> Result<Page> {
        Err(failure(ErrorKind::NotFound, "every resource is fixed"))
    }
}

impl completions::Guest for Library {
    /// The host completes from declared choices and suggestions, and a library knows no others.
    fn complete(_: &Context, _: Query) -> Result<Offer> {
        Ok(Offer::Candidates(Vec::new()))
    }
}

impl skills::Guest for Library {
    fn list_skills(context: &Context) -> Result<Vec<Skill>> {
        let uris: Vec<String> = decode(&find(Entry::Skills, "")?)?;
        let skill = |uri| Self::get_skill(context, uri);
        uris.into_iter().map(skill).collect()
    }

    fn get_skill(_: &Context, uri: String) -> Result<Skill> {
        decode(&find(Entry::Skill, &uri)?).map(declared::skill)
    }
}
