use crate::{__private::wit::types as wit, Scalar};

/// The rules for an argument, a template's variable or a setting. The host enforces them.
///
/// `#[arg(...)]` calls these methods for you. Build one by hand only in a [`Plugin`](crate::Plugin)
/// or a [`Scalar`].
///
/// ```
/// # use prompthost_sdk::{Argument, Prompt};
/// let prompt = Prompt::new("plan").argument(Argument::of::<u32>("people").min(1).default("2"));
/// ```
#[derive(Clone, Debug, PartialEq)]
#[must_use]
pub struct Argument(pub(crate) wit::Argument);

impl Argument {
    pub(crate) fn new(name: &str, kind: wit::ValueKind) -> Self {
        Self(wit::Argument {
            name: name.into(),
            title: None,
            description: None,
            presence: wit::Presence::Required,
            default: None,
            kind,
            minimum: None,
            maximum: None,
            min_length: None,
            max_length: None,
            pattern: None,
            choices: Vec::new(),
            suggestions: Vec::new(),
        })
    }

    /// A required argument of the type `T`.
    ///
    /// ```
    /// let detailed = prompthost_sdk::Argument::of::<bool>("detailed");
    /// ```
    pub fn of<T: Scalar>(name: &str) -> Self {
        T::argument(name)
    }

    crate::items::labels!("Argument::of::<String>(\"topic\")": title, description);

    /// Lets it be left out.
    ///
    /// ```
    /// let notes = prompthost_sdk::Argument::of::<String>("notes").optional();
    /// ```
    pub fn optional(mut self) -> Self {
        self.0.presence = wit::Presence::Optional;
        self
    }

    /// Keeps it out of the list until the prompt asks for it with [`Reply::ask`](crate::Reply::ask).
    ///
    /// ```
    /// let reason = prompthost_sdk::Argument::of::<String>("reason").on_demand();
    /// ```
    pub fn on_demand(mut self) -> Self {
        self.0.presence = wit::Presence::OnDemand;
        self
    }

    /// Sets the value that is used when it is absent or empty.
    ///
    /// ```
    /// let days = prompthost_sdk::Argument::of::<u32>("days").default("7");
    /// ```
    pub fn default(mut self, value: impl Into<String>) -> Self {
        if self.0.presence == wit::Presence::Required {
            self = self.optional();
        }
        self.0.default = Some(value.into());
        self
    }

    /// Sets the least number allowed.
    ///
    /// ```
    /// let people = prompthost_sdk::Argument::of::<u32>("people").min(1);
    /// ```
    pub fn min(mut self, least: impl Into<f64>) -> Self {
        self.0.minimum = Some(least.into());
        self
    }

    /// Sets the greatest number allowed.
    ///
    /// ```
    /// let share = prompthost_sdk::Argument::of::<f64>("share").max(0.5);
    /// ```
    pub fn max(mut self, greatest: impl Into<f64>) -> Self {
        self.0.maximum = Some(greatest.into());
        self
    }

    /// Sets the fewest characters allowed.
    ///
    /// ```
    /// let goal = prompthost_sdk::Argument::of::<String>("goal").min_length(10);
    /// ```
    pub fn min_length(mut self, characters: u32) -> Self {
        self.0.min_length = Some(characters);
        self
    }

    /// Sets the most characters allowed.
    ///
    /// ```
    /// let subject = prompthost_sdk::Argument::of::<String>("subject").max_length(72);
    /// ```
    pub fn max_length(mut self, characters: u32) -> Self {
        self.0.max_length = Some(characters);
        self
    }

    /// Sets a regular expression, without look-around or back-references, that must match the
    /// whole value.
    ///
    /// ```
    /// let ticket = prompthost_sdk::Argument::of::<String>("ticket").pattern("[A-Z]+-[0-9]+");
    /// ```
    pub fn pattern(mut self, pattern: impl Into<String>) -> Self {
        self.0.pattern = Some(pattern.into());
        self
    }

    /// Adds a closed choice. Once there is one, no other values are allowed.
    ///
    /// ```
    /// let unit = prompthost_sdk::Argument::of::<String>("unit")
    ///     .choice("km", Some("Kilometres"))
    ///     .choice("mi", None);
    /// ```
    pub fn choice(mut self, value: &str, title: Option<&str>) -> Self {
        self.0.choices.push(wit::Choice {
            value: value.into(),
            title: title.map(Into::into),
        });
        self
    }

    /// Adds values to offer. Others are allowed too.
    ///
    /// ```
    /// let language = prompthost_sdk::Argument::of::<String>("language").suggestions(["go", "rust"]);
    /// ```
    pub fn suggestions(mut self, values: impl IntoIterator<Item: ToString>) -> Self {
        let offer = |value| wit::Choice { value, title: None };
        self.0
            .suggestions
            .extend(values.into_iter().map(|value| offer(value.to_string())));
        self
    }
}
