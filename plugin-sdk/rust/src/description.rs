use crate::{__private::wit::manifest as wit, Prompt, Resource, Settings, Template};

/// Everything that the host lists about a [`Plugin`](crate::Plugin). `plugin!` builds one for you.
///
/// ```
/// # use prompthost_sdk::*;
/// let description = Description::new("hello", "1.0.0", "Greets.").prompt(Prompt::new("greet"));
/// ```
#[derive(Clone, Debug, PartialEq)]
#[must_use]
pub struct Description(pub(crate) wit::Description);

impl Description {
    /// A plugin that offers nothing yet.
    ///
    /// ```
    /// let description = prompthost_sdk::Description::new("hello", "1.0.0", "Greets.");
    /// ```
    pub fn new(name: &str, version: &str, description: &str) -> Self {
        Self(wit::Description {
            name: name.into(),
            version: version.into(),
            description: description.into(),
            settings: Vec::new(),
            wants: Vec::new(),
            prompts: Vec::new(),
            resources: Vec::new(),
            templates: Vec::new(),
            lists_resources: false,
        })
    }

    /// Accepts the settings that `S` declares.
    ///
    /// ```
    /// # use prompthost_sdk::*;
    /// #[derive(Settings)]
    /// struct Config {
    ///     greeting: Option<String>,
    /// }
    /// let description = Description::new("hello", "1.0.0", "Greets.").settings::<Config>();
    /// ```
    pub fn settings<S: Settings>(self) -> Self {
        S::declare(self)
    }

    /// Asks the admin for grants.
    ///
    /// ```
    /// # use prompthost_sdk::*;
    /// let description = Description::new("notes", "1.0.0", "Serves notes.")
    ///     .wants([Want::dir("notes", "To read them.")]);
    /// ```
    pub fn wants(mut self, wants: impl IntoIterator<Item = Want>) -> Self {
        self.0.wants.extend(wants.into_iter().map(|want| want.0));
        self
    }

    /// Offers a prompt.
    ///
    /// ```
    /// # use prompthost_sdk::*;
    /// let description = Description::new("hello", "1.0.0", "Greets.").prompt(Prompt::new("greet"));
    /// ```
    pub fn prompt(mut self, prompt: Prompt) -> Self {
        self.0.prompts.push(prompt.0);
        self
    }

    /// Offers a resource with a fixed URI.
    ///
    /// ```
    /// # use prompthost_sdk::*;
    /// let description = Description::new("notes", "1.0.0", "Serves notes.")
    ///     .resource(Resource::new("note://index", "index"));
    /// ```
    pub fn resource(mut self, resource: Resource) -> Self {
        self.0.resources.push(resource.0);
        self
    }

    /// Offers a family of resources.
    ///
    /// ```
    /// # use prompthost_sdk::*;
    /// let description = Description::new("notes", "1.0.0", "Serves notes.")
    ///     .template(Template::new("note://{name}", "note"));
    /// ```
    pub fn template(mut self, template: Template) -> Self {
        self.0.templates.push(template.0);
        self
    }

    /// Has the host call [`Plugin::list`](crate::Plugin::list) for more resources.
    ///
    /// ```
    /// # use prompthost_sdk::*;
    /// let description = Description::new("notes", "1.0.0", "Serves notes.").lists_resources();
    /// ```
    pub fn lists_resources(mut self) -> Self {
        self.0.lists_resources = true;
        self
    }
}

/// A request to the admin, with the reason. A plugin gets what is both wanted and granted.
///
/// ```
/// # use prompthost_sdk::prelude::*;
/// plugin!(wants = [Want::dir("logs", "To find recent errors.")]);
/// # fn main() {}
/// ```
#[derive(Clone, Debug, PartialEq)]
#[must_use]
pub struct Want(wit::Want);

impl Want {
    fn new(capability: wit::Capability, reason: &str) -> Self {
        Self(wit::Want {
            capability,
            reason: reason.into(),
        })
    }

    /// A read-only folder, which [`fs`](crate::fs) finds at `/NAME`.
    ///
    /// ```
    /// let want = prompthost_sdk::Want::dir("logs", "To find recent errors.");
    /// ```
    pub fn dir(name: &str, reason: &str) -> Self {
        Self::new(wit::Capability::Dir(name.into()), reason)
    }

    /// GET and HEAD requests under a URL prefix, or under whichever the admin grants if it is `*`.
    ///
    /// ```
    /// let want = prompthost_sdk::Want::http("https://example.com/api/", "To read tickets.");
    /// ```
    pub fn http(prefix: &str, reason: &str) -> Self {
        Self::http_with(prefix, &[], &[], reason)
    }

    /// Like [`Want::http`], with more methods, and the names of headers that the admin should
    /// have the host add. The plugin never sees their values.
    ///
    /// ```
    /// # use prompthost_sdk::Want;
    /// let want = Want::http_with("https://example.com/", &["POST"], &["Authorization"], "To search.");
    /// ```
    pub fn http_with(prefix: &str, methods: &[&str], headers: &[&str], reason: &str) -> Self {
        let owned = |names: &[&str]| names.iter().map(|&name| name.into()).collect();
        let access = wit::HttpAccess {
            url: prefix.into(),
            methods: owned(methods),
            headers: owned(headers),
        };
        Self::new(wit::Capability::Http(access), reason)
    }

    /// Embedding another plugin's resources, or those of whichever the admin grants if it is `*`.
    ///
    /// ```
    /// let want = prompthost_sdk::Want::embeds("logs", "To show the errors beside the diff.");
    /// ```
    pub fn embeds(plugin: &str, reason: &str) -> Self {
        Self::new(wit::Capability::Embeds(plugin.into()), reason)
    }
}
