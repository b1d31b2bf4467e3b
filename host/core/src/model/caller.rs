//! Who is asking.

/// The person or program behind a request.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash)]
pub enum Caller {
    /// Whoever started this process, on stdio or the command line. They could edit the config,
    /// so they may use every plugin.
    #[default]
    Local,
    /// An HTTP client of a server with no authentication. It is in no group.
    Anonymous,
    /// Someone who logged in. The name starts with how they did.
    User { name: String, groups: Vec<String> },
}

impl Caller {
    /// The name of everyone whom a proxy logs in without naming them.
    pub const PROXY: &str = "proxy";

    /// The groups are put in order, since a login that is renewed must give an equal caller.
    pub fn user(name: String, mut groups: Vec<String>) -> Self {
        groups.sort_unstable();
        groups.dedup();
        Self::User { name, groups }
    }

    pub fn name(&self) -> &str {
        match self {
            Self::Local => "local",
            Self::Anonymous => "anonymous",
            Self::User { name, .. } => name,
        }
    }

    /// Whose share of the server they use. Nobody's, for those who cannot be told apart.
    pub fn owner_name(&self) -> Option<&str> {
        Some(self.name()).filter(|name| self.is_logged_in() && *name != Self::PROXY)
    }

    pub fn owner(&self) -> Option<std::sync::Arc<str>> {
        self.owner_name().map(Into::into)
    }

    /// Whether what they are given may differ from what others are, and so is private.
    pub fn is_logged_in(&self) -> bool {
        matches!(self, Self::User { .. })
    }

    /// Whether a plugin restricted to the groups in `allow` is open to this caller.
    pub fn may_use(&self, allow: Option<&[String]>) -> bool {
        match (self, allow) {
            (Self::Local, _) | (_, None) => true,
            (Self::Anonymous, Some(_)) => false,
            (Self::User { groups, .. }, Some(allow)) => groups.iter().any(|g| allow.contains(g)),
        }
    }
}
