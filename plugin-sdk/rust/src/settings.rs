use crate::{
    __private::{Object, Parameter, wit::manifest as wit},
    Argument, Description, Error, Json, Result, sys,
};

/// The admin's settings for the plugin. Derive it, and name the type in `plugin!`.
///
/// ```
/// # use prompthost_sdk::prelude::*;
/// #[derive(Settings)]
/// struct Config {
///     /// Whose style to follow.
///     team: String,
/// }
///
/// /// Review in the team's style.
/// #[prompt]
/// fn review() -> Result<String> {
///     Ok(format!("Review this as {} would.", Config::load()?.team))
/// }
///
/// plugin!(review, settings = Config);
/// # fn main() {}
/// ```
pub trait Settings: Sized {
    /// Reads the settings.
    ///
    /// While the plugin is being described they are not validated yet and may be empty, so
    /// there it must cope with an error. In any other call the host has checked them.
    fn load() -> Result<Self> {
        Self::from_object(&serde_json::from_str(&sys::settings())?)
    }

    #[doc(hidden)]
    fn declare(description: Description) -> Description;

    #[doc(hidden)]
    fn from_object(object: &Object) -> Result<Self>;
}

/// A type that a field of the settings can have.
#[doc(hidden)]
pub trait Field: Sized {
    fn rules(name: &str) -> Argument;

    fn declare(description: Description, rules: Argument) -> Description;

    fn from_json(name: &str, value: Option<&Json>, default: Option<String>) -> Result<Self>;
}

impl<P: Parameter> Field for P {
    fn rules(name: &str) -> Argument {
        P::declare(name)
    }

    fn declare(description: Description, rules: Argument) -> Description {
        add(
            description,
            rules,
            if P::IS_LIST {
                wit::Shape::Multiple
            } else {
                wit::Shape::Single
            },
        )
    }

    fn from_json(name: &str, value: Option<&Json>, default: Option<String>) -> Result<Self> {
        let text = |value: &Json| value.as_str().map_or_else(|| value.to_string(), Into::into);
        match (value, default) {
            (Some(Json::Array(items)), _) if P::IS_LIST => {
                P::from_texts(name, items.iter().map(text))
            }
            (Some(value), _) => P::from_texts(name, std::iter::once(text(value))),
            (None, Some(list)) if P::IS_LIST => Self::from_json(name, Some(&list.parse()?), None),
            (None, default) => P::from_texts(name, default.into_iter()),
        }
    }
}

impl Field for Json {
    fn rules(name: &str) -> Argument {
        Argument::of::<String>(name).optional()
    }

    fn declare(description: Description, rules: Argument) -> Description {
        add(description, rules, wit::Shape::Any)
    }

    fn from_json(_: &str, value: Option<&Json>, default: Option<String>) -> Result<Self> {
        match (value, default) {
            (None, Some(default)) => Ok(default.parse()?),
            (value, _) => Ok(value.cloned().unwrap_or_default()),
        }
    }
}

fn add(mut description: Description, rules: Argument, shape: wit::Shape) -> Description {
    description.0.settings.push(wit::Setting {
        rules: rules.0,
        shape,
    });
    description
}

#[doc(hidden)]
pub fn setting<F: Field>(object: &Object, name: &str, default: Option<String>) -> Result<F> {
    let value = object.get(name).filter(|value| !value.is_null());
    F::from_json(name, value, default)
        .map_err(|error| Error::denied(format!("the setting {error}; fix the plugin's `settings`")))
}
