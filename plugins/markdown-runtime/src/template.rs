//! Renders a Jinja prompt. `host/pack/src/template/check.rs` lists the same functions.

use std::{mem::ManuallyDrop, sync::Arc};

use minijinja::{
    Environment, Error, Value,
    value::{Kwargs, Rest, ValueOrKwargs, from_args},
};
use prompthost_pack_format::{
    Entry, File, Type,
    jinja::{bundled_path, environment, file_uri},
};

use crate::{
    address,
    exports::prompthost::plugin::prompts::{Content, Embed, Media, Question, Reply},
    library::{self, decode, failure, find},
    prompthost::plugin::{
        host::Context,
        types::{ErrorKind, ResourceInfo, Role},
    },
    transcript::{self, Writer},
};

/// What the functions that add to the transcript print: nothing.
type Silent = Result<&'static str, Error>;

pub fn render(
    context: &Context,
    path: &str,
    scheme: &str,
    arguments: &[(&str, Type)],
    values: Vec<(String, String)>,
) -> library::Result<Reply> {
    let rendered = environment().and_then(|environment| {
        // The instance ends with this call, so freeing all its filters would be wasted work.
        let mut environment = ManuallyDrop::new(environment);
        configure(&mut environment, context, scheme.into());
        #[cfg(feature = "full")]
        crate::outside::add_to(&mut environment, &context.settings());
        // An absent argument must be undefined even if a function has its name.
        for (name, _) in arguments {
            environment.remove_global(name);
        }
        let variables = Value::from_pairs(values.into_iter().map(|(name, text)| {
            let declared = arguments.iter().find(|(declared, _)| *declared == name);
            (
                name,
                typed(declared.map_or(Type::Text, |(_, kind)| *kind), text),
            )
        }));
        let template = environment.get_template(path)?;
        template.render_captured_to(variables, Writer).map(drop)
    });
    // What follows a question may well fail without the answer.
    if let Some(question) = transcript::with(|transcript| transcript.question()) {
        return Ok(question);
    }
    #[cfg(feature = "full")]
    if let Some(cause) = crate::outside::FAILURE.take() {
        return Err(library::from_sdk(cause));
    }
    rendered.map_err(|error| failure(ErrorKind::Internal, error.to_string()))?;
    Ok(transcript::with(|transcript| transcript.finish()))
}

/// The host has already checked the text against its kind.
fn typed(kind: Type, text: String) -> Value {
    match kind {
        Type::Text => text.into(),
        Type::Boolean => (text == "true").into(),
        Type::Number => (text.parse::<i64>().map(Value::from))
            .or_else(|_| text.parse::<f64>().map(Value::from))
            .unwrap_or_else(|_| text.into()),
    }
}

fn configure(environment: &mut Environment, context: &Context, scheme: Arc<str>) {
    environment.set_loader(|path| {
        let stored = find(Entry::Template, path.trim_start_matches("./")).ok();
        Ok(stored.and_then(|stored| decode::<String>(&stored).ok()))
    });
    environment.set_formatter(|out, state, value| {
        // Booleans print as the user typed them, not as Python spells them.
        let plain = bool::try_from(value.clone()).ok();
        let plain = plain.map(|truth| Value::from(truth.to_string()));
        let value = plain.as_ref().unwrap_or(value);
        transcript::protect(|| minijinja::escape_formatter(out, state, value))
    });
    environment.add_function("user", || start(Role::User));
    environment.add_function("assistant", || start(Role::Assistant));
    environment.add_function("ask", ask);

    let files = Files(scheme);
    let own = files.clone();
    environment.add_function("embed", move |to: &str, rest: Rest<ValueOrKwargs>| {
        let (to, options) = filled(to, &rest.into_values())?;
        own.embed(&to, options)
    });
    let own = files.clone();
    environment.add_function("link", move |to: &str, rest: Rest<ValueOrKwargs>| {
        let (to, options) = filled(to, &rest.into_values())?;
        own.link(&to, options)
    });
    let own = files.clone();
    environment.add_function("image", move |to: &str| add(Content::Image(own.media(to)?)));
    let own = files.clone();
    environment.add_function("audio", move |to: &str| add(Content::Audio(own.media(to)?)));
    // SAFETY: the handle is live until `render` returns, the environment is not used after that,
    // and this copy never drops it.
    let context = ManuallyDrop::new(unsafe { Context::from_handle(context.handle()) });
    environment.add_function("uri", move |to: &str| context.public_uri(&files.uri(to)));
}

/// A target with the values that follow it escaped into it, and the options after those.
fn filled(target: &str, rest: &[Value]) -> Result<(String, Kwargs), Error> {
    let (values, options): (&[Value], Kwargs) = from_args(rest)?;
    Ok(match values {
        [] => (target.into(), options),
        _ => (
            address::fill("", target, &address::texts(values)).uri(),
            options,
        ),
    })
}

fn start(role: Role) -> Silent {
    transcript::with(|transcript| transcript.start(role));
    Ok("")
}

fn add(content: Content) -> Silent {
    transcript::with(|transcript| transcript.add(content));
    Ok("")
}

fn ask(message: String, Rest(arguments): Rest<String>) -> Silent {
    transcript::with(|transcript| transcript.ask(Question { message, arguments }));
    Ok("")
}

/// The bundled files, by their scheme.
#[derive(Clone)]
struct Files(Arc<str>);

impl Files {
    fn uri(&self, target: &str) -> String {
        bundled_path(target).map_or_else(|| target.into(), |path| file_uri(&self.0, path))
    }

    fn embed(&self, target: &str, options: Kwargs) -> Silent {
        let optional = options.get::<Option<bool>>("optional")?.unwrap_or(false);
        options.assert_all_used()?;
        let uri = self.uri(target);
        add(Content::Embed(Embed { uri, optional }))
    }

    fn link(&self, target: &str, options: Kwargs) -> Silent {
        let text = |key| options.get::<Option<String>>(key);
        let mut link = ResourceInfo {
            uri: self.uri(target),
            name: text("name")?.unwrap_or_else(|| target.into()),
            title: text("title")?,
            description: text("description")?,
            mime_type: text("mime_type")?,
            size: None,
            icons: Vec::new(),
            annotations: None,
            meta: None,
        };
        options.assert_all_used()?;
        if bundled_path(target).is_some() {
            let file = self.media(target)?;
            link.size = Some(file.data.len() as u64);
            link.mime_type.get_or_insert(file.mime_type);
        }
        add(Content::Link(link))
    }

    fn media(&self, target: &str) -> Result<Media, Error> {
        let read = find(Entry::Resource, &self.uri(target)).and_then(|stored| {
            decode(&stored).map(|file: File| Media {
                data: file.bytes.to_vec(),
                mime_type: file.mime_type.into(),
            })
        });
        read.map_err(|failed| Error::new(minijinja::ErrorKind::InvalidOperation, failed.message))
    }
}
