//! From the text that the host hands over to Rust's types.

use crate::{__private::wit::types::ValueKind, Argument, Error, Result, Uri};

/// A prompt's arguments or a template's variables: valid, and with defaults filled in.
///
/// ```
/// # use prompthost_sdk::Values;
/// let values = Values::from_iter([("city", "Lima")]);
/// assert_eq!(values.get("city"), Some("Lima"));
/// ```
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Values(pub(crate) Vec<(String, String)>);

impl Values {
    /// The first value with this name.
    ///
    /// ```
    /// assert_eq!(prompthost_sdk::Values::default().get("city"), None);
    /// ```
    pub fn get(&self, name: &str) -> Option<&str> {
        self.iter()
            .find(|(key, _)| *key == name)
            .map(|(_, value)| value)
    }

    /// Each name and value, in order. An exploded variable comes once for each item.
    ///
    /// ```
    /// let values = prompthost_sdk::Values::from_iter([("tag", "a"), ("tag", "b")]);
    /// assert_eq!(values.iter().last(), Some(("tag", "b")));
    /// ```
    pub fn iter(&self) -> impl Iterator<Item = (&str, &str)> {
        self.0
            .iter()
            .map(|(name, value)| (name.as_str(), value.as_str()))
    }

    pub(crate) fn take(&mut self, name: &str) -> Option<String> {
        let index = self.0.iter().position(|(key, _)| key == name)?;
        Some(self.0.remove(index).1)
    }
}

impl<N: Into<String>, V: Into<String>> FromIterator<(N, V)> for Values {
    fn from_iter<I: IntoIterator<Item = (N, V)>>(pairs: I) -> Self {
        Self(
            pairs
                .into_iter()
                .map(|(name, value)| (name.into(), value.into()))
                .collect(),
        )
    }
}

/// A type that an argument, a variable or a setting can have: `String`, an integer, `f64`,
/// `bool`, [`Uri`], an enum that derives [`Choice`](macro@crate::Choice), or one of your own.
///
/// ```
/// use prompthost_sdk::{Argument, Scalar};
///
/// struct Sha(String);
///
/// impl Scalar for Sha {
///     fn argument(name: &str) -> Argument {
///         Argument::of::<String>(name).pattern("[0-9a-f]{7,40}")
///     }
///
///     fn from_text(text: String) -> Option<Self> {
///         Some(Self(text))
///     }
/// }
/// ```
pub trait Scalar: Sized {
    /// A required argument with the rules that every value of this type obeys.
    fn argument(name: &str) -> Argument;

    /// Reads a value, or gives `None` if it is not one.
    fn from_text(text: String) -> Option<Self>;
}

/// An enum whose variants are an argument's closed choices. Derive it.
///
/// ```
/// # use prompthost_sdk::prelude::*;
/// #[derive(Choice)]
/// enum Period {
///     LastHour,
///     LastDay,
/// }
///
/// let names: Vec<_> = Period::ALL.iter().map(Period::as_str).collect();
/// assert_eq!(names, ["last-hour", "last-day"]);
/// ```
pub trait Choice: Scalar + 'static {
    /// Every variant, in declared order.
    const ALL: &'static [Self];

    /// The variant as users spell it.
    fn as_str(&self) -> &'static str;
}

impl Scalar for String {
    fn argument(name: &str) -> Argument {
        Argument::new(name, ValueKind::Text)
    }

    fn from_text(text: String) -> Option<Self> {
        Some(text)
    }
}

impl Scalar for Uri {
    fn argument(name: &str) -> Argument {
        Argument::new(name, ValueKind::Uri)
    }

    fn from_text(text: String) -> Option<Self> {
        Some(text.into())
    }
}

macro_rules! parsed {
    ($($($type:ty),+ => $kind:ident $(.$bound:ident($value:expr))*;)+) => {$(
        parsed!(@each [$($type),+] |name| Argument::new(name, ValueKind::$kind)$(.$bound($value))*);
    )+};
    (@each [$($type:ty),+] $argument:expr) => {$(
        impl Scalar for $type {
            fn argument(name: &str) -> Argument {
                ($argument)(name)
            }

            fn from_text(text: String) -> Option<Self> {
                text.parse().ok()
            }
        }
    )+};
}

parsed! {
    bool => Boolean;
    f32, f64 => Number;
    i64 => Integer;
    u64 => Integer.min(0);
    // A guest's `usize` has 32 bits.
    usize => Integer.min(0).max(u32::MAX);
    i8, i16, i32, u8, u16, u32 => Integer.min(Self::MIN).max(Self::MAX);
}

/// A [`Scalar`], alone or in an `Option` or `Vec`.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be an argument",
    note = "use text, a number, `bool`, `Uri`, an enum that derives `Choice`, or an `Option` of one"
)]
#[doc(hidden)]
pub trait Parameter: Sized {
    const IS_LIST: bool = false;

    fn declare(name: &str) -> Argument;

    fn from_texts(name: &str, texts: impl Iterator<Item = String>) -> Result<Self>;
}

impl<T: Scalar> Parameter for T {
    fn declare(name: &str) -> Argument {
        T::argument(name)
    }

    fn from_texts(name: &str, texts: impl Iterator<Item = String>) -> Result<Self> {
        Option::from_texts(name, texts)?.ok_or_else(|| refusal(name, "is missing"))
    }
}

impl<T: Scalar> Parameter for Option<T> {
    fn declare(name: &str) -> Argument {
        T::argument(name).optional()
    }

    fn from_texts(name: &str, mut texts: impl Iterator<Item = String>) -> Result<Self> {
        texts.next().map(|text| parse(name, text)).transpose()
    }
}

impl<T: Scalar> Parameter for Vec<T> {
    const IS_LIST: bool = true;

    fn declare(name: &str) -> Argument {
        T::argument(name).optional()
    }

    fn from_texts(name: &str, texts: impl Iterator<Item = String>) -> Result<Self> {
        texts.map(|text| parse(name, text)).collect()
    }
}

fn parse<T: Scalar>(name: &str, text: String) -> Result<T> {
    T::from_text(text).ok_or_else(|| refusal(name, "has a value that is not allowed"))
}

fn refusal(name: &str, cause: &str) -> Error {
    Error::invalid_argument(format!("\"{name}\" {cause}"))
}
