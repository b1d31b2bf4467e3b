//! Serves a packed library. `host/pack` writes the library and appends it to this component.

// Its exports have names that only a WebAssembly linker accepts.
#![cfg(target_family = "wasm")]

#[cfg(feature = "jinja")]
mod address;
mod declared;
#[cfg(feature = "project")]
mod git;
mod library;
#[cfg(feature = "full")]
mod outside;
#[cfg(feature = "project")]
mod project;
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
    inline: "
        package prompthost:runtime;
        world runtime {
            include prompthost:plugin/plugin-with-skills@1.0.0;
            import prompthost:plugin/folders@1.0.0;
            import prompthost:plugin/library@1.0.0;
        }
    ",
    generate_all,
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
    fn describe(settings: String) -> Result<Description> {
        decode(&find(Entry::Description, "")?).map(|it| declared::description(it, &settings))
    }
}

impl prompts::Guest for Library {
    #[cfg_attr(not(feature = "jinja"), expect(unused_variables))]
    fn get(context: &Context, name: String, values: Vec<(String, String)>) -> Result<Reply> {
        match decode(&find(Entry::Prompt, &name)?)? {
            Body::Text(pieces) => {
                #[cfg(feature = "project")]
                if let Some(messages) = project::render(&pieces, &values) {
                    return Ok(done(messages));
                }
                let text = Content::Text(text::render(&pieces, &values));
                Ok(done(vec![message(Role::User, text)]))
            }
            #[cfg(feature = "jinja")]
            Body::Template {
                path,
                scheme,
                arguments,
                ..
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
    /// The host completes from choices, suggestions and other plugins' templates by itself.
    #[cfg_attr(not(feature = "full"), expect(unused_variables))]
    fn complete(context: &Context, query: Query) -> Result<Offer> {
        #[cfg(feature = "full")]
        if let completions::Target::Prompt(name) = &query.target
            && let Body::Template { completers, .. } = decode(&find(Entry::Prompt, name)?)?
            && let Some(completer) = completers.iter().find(|it| it.argument == query.argument)
        {
            return outside::complete(completer, query.typed, &context.settings())
                .map_err(library::from_sdk);
        }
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
