//! What a template's front matter declares.

use prompthost_core::{
    model::{Handling, META_DEPTH, Object, Prompt, is_shallow, text::quoted},
    uri_template::UriTemplate,
};
use prompthost_pack_format::address::values_in;

use crate::{
    argument::{Complete, Declared, Named, argument},
    front_matter::{Document, Field},
    report::{MANIFEST, Remark},
    settings::Settings,
};

/// A request whose answer completes an argument.
pub struct Request {
    pub argument: String,
    pub url: String,
    pub values: String,
}

/// Fills in the arguments, icons and meta.
pub fn read(
    document: &Document,
    listing: &mut Prompt,
    settings: &Settings,
) -> Result<Vec<Request>, Remark> {
    let mut requests = Vec::new();
    let field = |key| document.field(key).filter(|field| !field.raw().is_empty());
    listing.icons = field("icons").map_or(Ok(Vec::new()), Field::parse)?;
    if let Some(field) = field("meta") {
        listing.meta = Some(meta(field)?);
        listing.take_handling().map_err(|why| field.problem(why))?;
    }
    if let Some(field) = field("arguments") {
        for mut declared in declarations(field)? {
            let free_text = &mut listing.handling.free_text;
            if declared.free_text && std::mem::replace(free_text, declared.name.clone()).is_some() {
                return Err(field.problem("only one argument can be the `free_text`"));
            }
            let complete = declared.complete.take();
            let argument = argument(declared).map_err(|why| field.problem(why))?;
            if let Some(complete) = complete {
                let request = complete.read(argument.name.clone(), &mut listing.handling, settings);
                requests.extend(request.map_err(|why| field.problem(why))?);
            }
            listing.arguments.push(argument);
        }
    }
    Ok(requests)
}

impl Complete {
    /// The host completes from a template by itself, and needs no request.
    fn read(
        self,
        argument: String,
        handling: &mut Handling,
        settings: &Settings,
    ) -> Result<Option<Request>, String> {
        match (self.template, self.url, self.values) {
            (Some(_), None, None) if settings.embeds.is_empty() => Err(format!(
                "to complete from another plugin's template, name that plugin under `embeds` in {MANIFEST}"
            )),
            (Some(template), None, None) => {
                let parsed = UriTemplate::parse(&template).ok();
                if parsed.is_none_or(|it| it.variables().next().is_none()) {
                    return Err(format!(
                        "{} is no URI template with a variable, as \"code://{{+path}}\" is",
                        quoted(&template)
                    ));
                }
                handling.complete_from.insert(argument, template);
                Ok(None)
            }
            (None, Some(url), _) if values_in(&url) > 1 => Err(format!(
                "{} may have only one `{{}}`, for the typed text",
                quoted(&url)
            )),
            (None, Some(url), values) => {
                settings.outside.check_url(&url)?;
                let values = values.unwrap_or_default();
                Ok(Some(Request {
                    argument,
                    url,
                    values,
                }))
            }
            _ => Err("`complete` takes either `template`, or `url` with `values`".into()),
        }
    }
}

fn meta(field: &Field) -> Result<Object, Remark> {
    let too_deep = || field.problem(format!("it nests more than {META_DEPTH} deep; flatten it"));
    Some(field.parse()?).filter(is_shallow).ok_or_else(too_deep)
}

fn declarations(field: &Field) -> Result<Vec<Declared>, Remark> {
    // MCP's own shape, a list of maps with a `name` each.
    let shape = field.parse::<serde_json::Value>()?;
    if shape[0].is_object() {
        return field.parse();
    }
    let named =
        |(name, declared): (String, Option<Declared>)| declared.unwrap_or_default().named(name);
    Ok(field
        .parse::<Named<_>>()?
        .0
        .into_iter()
        .map(named)
        .collect())
}
