//! Write prompthost plugins in Rust. A function's signature is its declaration: the host
//! validates, fills in and completes the arguments from it.
//!
//! ```
//! use prompthost_sdk::prelude::*;
//!
//! #[derive(Choice)]
//! enum Tone {
//!     Friendly,
//!     Formal,
//! }
//!
//! /// Greet someone.
//! #[prompt]
//! fn greet(
//!     /// Whom to greet.
//!     name: &str,
//!     #[arg(default = Tone::Friendly)] tone: Tone,
//! ) -> Messages {
//!     Messages::user(format!("Greet {name}.")).embed(uri!("guide://{tone}"))
//! }
//!
//! /// How to write in a tone.
//! #[resource("guide://{tone}", mime = "text/plain")]
//! fn guide(tone: Tone) -> String {
//!     format!("Keep it {tone}.")
//! }
//!
//! plugin!(greet, guide);
//!
//! # fn main() {
//! // The functions stay plain Rust, so `cargo test` runs them natively.
//! assert_eq!(greet("Ana", Tone::Formal).embeds(), ["guide://formal"]);
//! # }
//! ```
//!
//! Every call runs in a fresh instance, so nothing survives in a global. Reach the outside
//! through [`fs`], [`git`], [`http`], [`clock`] and [`log`]: `std::fs`, `SystemTime::now` and `println!`
//! do not work on `wasm32-unknown-unknown`.

#![deny(missing_docs)]

mod argument;
pub mod clock;
mod completion;
mod description;
mod error;
pub mod fs;
pub mod git;
#[cfg(any(target_family = "wasm", test))]
mod heap;
pub mod http;
mod items;
pub mod log;
mod messages;
mod plugin;
mod reading;
mod settings;
mod sys;
#[cfg(not(target_family = "wasm"))]
pub mod testing;
mod uri;
mod values;

#[doc(hidden)]
pub mod __private;

pub use argument::Argument;
pub use completion::{Completion, Query};
pub use description::{Description, Want};
pub use error::{Error, ErrorKind, Result};
pub use items::{Annotations, Icon, Prompt, Resource, Role, Template};
pub use messages::{Content, Messages, Reply};
pub use plugin::Plugin;
pub use reading::{Contents, Page, ReadRequest, Reading};
pub use serde_json::{Value as Json, json};
pub use settings::Settings;
pub use uri::{Uri, Url, public_uri};
pub use values::{Choice, Scalar, Values};

/// Declares a function as a prompt.
///
/// Its doc comment is the description, and its parameters are the arguments. It returns a
/// `String`, [`Messages`] or [`Reply`], alone or in a [`Result`].
///
/// | option | meaning |
/// |---|---|
/// | `name` | the prompt's name; the function's by default |
/// | `title`, `icon`, `meta` | see [`Prompt`] |
///
/// A parameter is any [`Scalar`] or `&str`; inside an `Option` it may be left out. Its doc
/// comment describes it, and `#[arg(...)]` takes:
///
/// | option | meaning |
/// |---|---|
/// | `name` | the argument's name; the parameter's by default |
/// | `default` | the value when none is given |
/// | `title`, `min`, `max`, `min_length`, `max_length`, `pattern`, `suggestions` | see [`Argument`] |
/// | `on_demand` | not listed, but asked for with [`Reply::ask`] |
/// | `complete` | a function from [`&Query`](Query) to `Vec<String>` or [`Completion`], alone or in a [`Result`] |
///
/// ```
/// # use prompthost_sdk::prelude::*;
/// /// Explain a topic.
/// #[prompt(name = "explain-topic", title = "Explain")]
/// fn explain(
///     #[arg(max_length = 80, complete = topics)] topic: &str,
///     #[arg(default = 100, min = 10)] words: u32,
/// ) -> String {
///     format!("Explain {topic} in {words} words.")
/// }
///
/// fn topics(_: &Query) -> Vec<String> {
///     vec!["ownership".into(), "lifetimes".into()]
/// }
///
/// assert_eq!(explain("traits", 50), "Explain traits in 50 words.");
/// ```
pub use prompthost_sdk_macros::prompt;

/// Declares a function as a resource or, if its URI has variables, as an RFC 6570 template.
///
/// Parameters are the template's variables, declared as for a [`prompt`]; a `Vec` takes the
/// items of an exploded variable. It returns a `String`, `Vec<u8>`, [`Json`], [`Contents`] or
/// [`Reading`], alone or in a [`Result`].
///
/// | option | meaning |
/// |---|---|
/// | `name` | a short identifier; the function's name by default |
/// | `title`, `mime`, `icon`, `annotations`, `meta`, `size` | see [`Resource`] and [`Template`] |
/// | `ttl_ms` | for how many milliseconds a read may be reused |
/// | `public` | every caller may reuse it, not only the one who asked |
///
/// ```
/// # use prompthost_sdk::prelude::*;
/// /// A times table.
/// #[resource("table://{n}{?rows}", mime = "application/json", ttl_ms = 60_000, public)]
/// fn table(n: u16, #[arg(default = 10)] rows: u16) -> Json {
///     (1..=rows).map(|row| u32::from(row) * u32::from(n)).collect()
/// }
///
/// assert_eq!(table(7, 2), json!([7, 14]));
/// ```
pub use prompthost_sdk_macros::resource;

/// Makes the crate a plugin that serves the given [`prompt`] and [`resource`] functions.
///
/// | option | meaning |
/// |---|---|
/// | `name`, `description` | by default the package's, like the version |
/// | `settings` | a type that derives [`Settings`](macro@Settings) |
/// | `wants` | an expression that gives [`Want`]s; it may load the settings |
/// | `list` | a function from `Option<String>`, the cursor, to a [`Page`] of resources |
///
/// ```
/// # use prompthost_sdk::prelude::*;
/// /// A note.
/// #[resource("note://{name}")]
/// fn note(name: &str) -> Result<String> {
///     fs::read_to_string(format!("/notes/{name}"))
/// }
///
/// plugin!(note, wants = [Want::dir("notes", "To serve your notes.")]);
/// # fn main() {}
/// ```
pub use prompthost_sdk_macros::plugin;

/// Makes an enum an argument with closed choices, and implements `Display` for it.
///
/// A variant is spelled in kebab-case unless `#[choice(name = "...")]` says otherwise, and its
/// doc comment is its title.
///
/// ```
/// # use prompthost_sdk::prelude::*;
/// #[derive(Choice)]
/// enum Language {
///     /// Objective-C
///     ObjectiveC,
///     #[choice(name = "c++")]
///     Cpp,
/// }
///
/// assert_eq!(format!("{} {}", Language::ObjectiveC, Language::Cpp), "objective-c c++");
/// ```
pub use prompthost_sdk_macros::Choice;

/// Makes a struct the plugin's [`Settings`](trait@Settings).
///
/// Fields are declared like the arguments of a [`prompt`]. A `Vec` is a list, and [`Json`] is
/// anything.
///
/// ```
/// # use prompthost_sdk::prelude::*;
/// #[derive(Settings)]
/// struct Config {
///     /// How many items to show.
///     #[arg(default = 20, max = 100)]
///     limit: u32,
///     /// Labels to leave out.
///     skip: Vec<String>,
/// }
///
/// prompthost_sdk::testing::settings(json!({ "skip": ["wip"] }));
/// let config = Config::load().unwrap();
/// assert_eq!((config.limit, config.skip), (20, vec!["wip".to_owned()]));
/// ```
pub use prompthost_sdk_macros::Settings;

/// Builds a resource's URI, as a `String`, with every value percent-encoded.
///
/// `{name}` takes a variable in scope and `{}` the next argument. `{+name}` keeps slashes, and
/// `{name:raw}` escapes nothing.
///
/// ```
/// # use prompthost_sdk::prelude::*;
/// let path = "src/a b.rs";
/// assert_eq!(uri!("code://{+path}?q={}", "x&y"), "code://src/a%20b.rs?q=x%26y");
/// assert_eq!(uri!("name://{path}"), "name://src%2Fa%20b.rs");
/// ```
pub use prompthost_sdk_macros::uri;

/// Builds a [`Url`] for [`http`], with the placeholders of [`uri!`].
///
/// No encoding keeps a server from reading `..` as the parent, so a request fails if such a
/// value went into the path.
///
/// ```
/// # use prompthost_sdk::prelude::*;
/// let (base, user) = ("https://example.com/v1", "a/b");
/// assert_eq!(url!("{base:raw}/users/{user}").to_string(), "https://example.com/v1/users/a%2Fb");
/// let refused = http::get(url!("{base:raw}/users/{}", "..")).unwrap_err();
/// assert_eq!(refused.kind(), ErrorKind::InvalidArgument);
/// ```
pub use prompthost_sdk_macros::url;

/// Everything that a plugin usually needs.
///
/// ```
/// use prompthost_sdk::prelude::*;
///
/// assert_eq!(Messages::user("Hello").len(), 1);
/// ```
pub mod prelude {
    pub use crate::{
        Annotations, Choice, Completion, Content, Contents, Error, ErrorKind, Icon, Json, Messages,
        Page, Query, Reading, Reply, Resource, Result, Role, Settings, Uri, Url, Want, clock, fs,
        git, http, json, log, plugin, prompt, public_uri, resource, uri, url,
    };
}
