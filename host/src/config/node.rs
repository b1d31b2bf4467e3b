//! Typed access to TOML values that remember their key and line.

use std::{cell::OnceCell, ops::RangeInclusive, path::Path, str::FromStr, time::Duration};

use bytesize::ByteSize;
use prompthost_core::model::text::{closest, mistyped, quoted};
use toml::{
    Spanned,
    de::{DeTable, DeValue},
};

use super::{error::ConfigError, keys::Key};

pub type Result<T> = std::result::Result<T, ConfigError>;

/// A file that is valid TOML.
pub struct Document<'a> {
    path: &'a Path,
    text: &'a str,
    root: DeValue<'a>,
    /// Found once, so that a thousand errors do not each count lines from the top.
    line_breaks: OnceCell<Vec<usize>>,
}

impl<'a> Document<'a> {
    pub fn parse(path: &'a Path, text: &'a str) -> Result<Self> {
        let mut document = Self {
            path,
            text,
            root: DeValue::Table(DeTable::new()),
            line_breaks: OnceCell::new(),
        };
        match DeTable::parse(text) {
            Ok(table) => document.root = DeValue::Table(table.into_inner()),
            Err(error) => return Err(document.syntax_error(&error)),
        }
        Ok(document)
    }

    pub fn root(&self) -> Node<'_> {
        Node {
            document: self,
            key: String::new(),
            offset: 0,
            value: &self.root,
        }
    }

    fn line(&self, offset: usize) -> usize {
        let find = || memchr::memchr_iter(b'\n', self.text.as_bytes()).collect();
        let breaks = self.line_breaks.get_or_init(find);
        breaks.partition_point(|at| *at < offset) + 1
    }

    fn syntax_error(&self, error: &toml::de::Error) -> ConfigError {
        let line = error.span().map(|span| self.line(span.start));
        let text = line.and_then(|line| self.text.lines().nth(line - 1));
        let text = text.unwrap_or_default();
        let fix = if error.message().contains("duplicate") {
            "give each key and each plugin's name only once"
        } else if let Some(fix) = mistyped(text) {
            fix
        } else if text.contains('\\') {
            "put text that holds a backslash in 'single quotes'"
        } else {
            "write each line as [table] or key = \"value\""
        };
        let cause = format!("this is not valid TOML: {}", error.message());
        ConfigError::new(cause, fix).in_file(self.path, line)
    }
}

/// One value of a [`Document`].
pub struct Node<'a> {
    document: &'a Document<'a>,
    /// Dotted, from the root.
    key: String,
    offset: usize,
    pub value: &'a DeValue<'a>,
}

impl<'a> Node<'a> {
    /// Where relative paths start.
    pub fn folder(&self) -> &'a Path {
        self.document.path.parent().unwrap_or(Path::new("/"))
    }

    /// Such as `prompthost.toml:7`.
    pub fn file_and_line(&self) -> String {
        format!(
            "{}:{}",
            self.document.path.display(),
            self.document.line(self.offset)
        )
    }

    pub fn place(&self, error: ConfigError) -> ConfigError {
        error.in_file(self.document.path, Some(self.document.line(self.offset)))
    }

    /// An error whose cause starts with this value's key.
    pub fn error(&self, predicate: impl AsRef<str>, fix: impl Into<String>) -> ConfigError {
        let cause = format!("`{}` {}", self.key, predicate.as_ref());
        self.place(ConfigError::new(cause, fix))
    }

    fn wrong_type(&self, wanted: &str, example: &str) -> ConfigError {
        let found = match self.value {
            DeValue::String(_) => "text",
            DeValue::Integer(_) => "a whole number",
            DeValue::Float(_) => "a fraction",
            DeValue::Boolean(_) => "true or false",
            DeValue::Datetime(_) => "a date",
            DeValue::Array(_) => "a list",
            DeValue::Table(_) => "a table",
        };
        self.error(format!("must be {wanted}, not {found}"), example)
    }

    fn child(&self, name: &Spanned<impl AsRef<str>>, value: &'a Spanned<DeValue<'a>>) -> Self {
        let dot = if self.key.is_empty() { "" } else { "." };
        Self {
            document: self.document,
            key: format!("{}{dot}{}", self.key, name.get_ref().as_ref()),
            offset: name.span().start,
            value: value.get_ref(),
        }
    }

    /// The keys and values of a table, in the file's order.
    pub fn entries(&self) -> Result<Vec<(&'a str, Self)>> {
        let Some(table) = self.value.as_table() else {
            let example = format!("write [{}] with keys under it", self.key);
            return Err(self.wrong_type("a table", &example));
        };
        let entries = table.iter();
        Ok(entries
            .map(|(name, value)| (name.get_ref().as_ref(), self.child(name, value)))
            .collect())
    }

    /// Checks that this is a table with no keys but the `known` ones.
    pub fn only(&self, keys: &[Key]) -> Result<()> {
        let known = Vec::from_iter(keys.iter().map(|key| key.name));
        let entries = self.entries()?;
        let Some((name, node)) = entries.iter().find(|(name, _)| !known.contains(name)) else {
            return Ok(());
        };
        Err(node.error("is an unknown key", suggest(name, &known)))
    }

    pub fn get(&self, name: &str) -> Option<Self> {
        let (name, value) = self.value.as_table()?.get_key_value(name)?;
        Some(self.child(name, value))
    }

    /// Reads the key `name` of this table, if it is there.
    pub fn read<T>(&self, name: &str, read: impl FnOnce(&Self) -> Result<T>) -> Result<Option<T>> {
        self.get(name).as_ref().map(read).transpose()
    }

    /// Like [`Self::read`], with a default for a key that is left out.
    pub fn read_or<T>(
        &self,
        name: &str,
        read: impl FnOnce(&Self) -> Result<T>,
        default: T,
    ) -> Result<T> {
        Ok(self.read(name, read)?.unwrap_or(default))
    }

    pub fn require(&self, name: &str, example: &str) -> Result<Self> {
        let missing = || {
            self.error(
                format!("has no `{name}`"),
                format!("add {name} = {example}"),
            )
        };
        self.get(name).ok_or_else(missing)
    }

    /// Reads each item of a list.
    pub fn list<T>(&self, read: impl Fn(&Self) -> Result<T>) -> Result<Vec<T>> {
        let Some(items) = self.value.as_array() else {
            let example = match self.value {
                DeValue::Table(_) => format!("write [[{}]], with double brackets", self.key),
                _ => "put it in brackets, as in [\"a\", \"b\"]".to_owned(),
            };
            return Err(self.wrong_type("a list", &example));
        };
        let item = |item: &'a Spanned<DeValue<'a>>| Self {
            document: self.document,
            key: self.key.clone(),
            offset: item.span().start,
            value: item.get_ref(),
        };
        items.iter().map(|value| read(&item(value))).collect()
    }

    pub fn flag(&self) -> Result<bool> {
        let wrong = || self.wrong_type("true or false", "write true or false, without quotes");
        self.value.as_bool().ok_or_else(wrong)
    }

    pub fn text(&self) -> Result<String> {
        let wrong = || self.wrong_type("text", "put one value in quotes");
        self.value.as_str().map(Into::into).ok_or_else(wrong)
    }

    pub fn texts(&self) -> Result<Vec<String>> {
        self.list(Self::text)
    }

    /// Text with each `${VAR}` replaced; `$${` is a literal `${`. Only for keys that stay in the host.
    pub fn expanded(&self) -> Result<String> {
        let text = self.text()?;
        let mut expanded = String::new();
        let mut rest = text.as_str();
        while let Some((before, after)) = rest.split_once("${") {
            expanded.push_str(before);
            if before.ends_with('$') {
                expanded.push('{');
                rest = after;
                continue;
            }
            let Some((name, after)) = after.split_once('}').filter(|(name, _)| is_variable(name))
            else {
                let fix = "write ${NAME} with letters, digits and `_`, or $${ for a literal ${";
                return Err(self.error("has a malformed variable", fix));
            };
            expanded.push_str(&self.variable(name)?);
            rest = after;
        }
        Ok(expanded + rest)
    }

    /// An empty variable is refused too: it would turn `${DIR}/` into the root folder.
    fn variable(&self, name: &str) -> Result<String> {
        let state = match std::env::var(name) {
            Ok(value) if !value.is_empty() => {
                crate::variables::remember(name, &value);
                return Ok(value);
            }
            Ok(_) => "is empty",
            Err(std::env::VarError::NotPresent) => "is not set",
            Err(std::env::VarError::NotUnicode(_)) => "is not UTF-8",
        };
        Err(self.error(
            format!("needs the variable {name}, which {state}"),
            format!("set {name} where prompthost is started, such as in the MCP client's \"env\""),
        ))
    }

    pub fn integer(&self) -> Result<i64> {
        let wrong = || self.wrong_type("a whole number", "write digits, without quotes");
        let integer = self.value.as_integer().ok_or_else(wrong)?;
        i64::from_str_radix(integer.as_str(), integer.radix())
            .map_err(|_| self.error("does not fit in 64 bits", "use a smaller number"))
    }

    /// A whole number from 1 to a thousand million.
    pub fn count(&self) -> Result<u32> {
        let count = u32::try_from(self.integer()?).unwrap_or(0);
        self.within(count, 1..=1_000_000_000, u32::to_string)
    }

    pub fn duration(&self, range: RangeInclusive<Duration>) -> Result<Duration> {
        let text = self.value.as_str().unwrap_or_default().trim();
        let duration = humantime::parse_duration(text).map_err(|_| {
            let fix = "write a number and a unit in quotes, as in \"10s\" or \"500ms\"";
            self.error("is not a length of time", fix)
        })?;
        self.within(duration, range, |d| {
            humantime::format_duration(*d).to_string()
        })
    }

    /// A number of bytes, with or without a unit.
    pub fn size(&self, range: RangeInclusive<usize>) -> Result<usize> {
        let bytes = match self.value {
            DeValue::Integer(_) => usize::try_from(self.integer()?).unwrap_or(0),
            value => {
                let parsed = value.as_str().unwrap_or_default().trim().parse();
                let ByteSize(bytes) = parsed.map_err(|_| {
                    let fix = "write a number and a unit in quotes, as in \"64MiB\"";
                    self.error("is not a size", fix)
                })?;
                usize::try_from(bytes).unwrap_or(usize::MAX)
            }
        };
        self.within(bytes, range, |bytes| ByteSize(*bytes as u64).to_string())
    }

    fn within<T: Ord>(
        &self,
        value: T,
        range: RangeInclusive<T>,
        show: fn(&T) -> String,
    ) -> Result<T> {
        if range.contains(&value) {
            return Ok(value);
        }
        let (min, max) = (show(range.start()), show(range.end()));
        Err(self.error(
            "is out of range",
            format!("use a value from {min} to {max}"),
        ))
    }

    /// The value of the one of `names` that is given here, in any letter case.
    pub fn choice<T: FromStr>(&self, names: &[&str]) -> Result<T> {
        let text = self.text()?;
        let found = names.iter().find(|name| name.eq_ignore_ascii_case(&text));
        found.and_then(|name| name.parse().ok()).ok_or_else(|| {
            let fix = format!("use one of {}", names.join(", "));
            self.error(format!("cannot be {}", quoted(&text)), fix)
        })
    }

    /// An `http` or `https` URL with no credentials or fragment, and the text that it came from.
    pub fn url(&self) -> Result<(url::Url, String)> {
        const FIX: &str = "write it whole, as in \"https://api.example.com/v1/\"";
        let text = self.expanded()?;
        let url = url::Url::parse(&text)
            .map_err(|error| self.error(format!("is not a URL: {error}"), FIX))?;
        if !matches!(url.scheme(), "http" | "https") {
            return Err(self.error("must start with https:// or http://", FIX));
        }
        if !url.username().is_empty() || url.password().is_some() {
            let fix = "remove them; a grant sends credentials through `headers`";
            return Err(self.error("holds a user name or password", fix));
        }
        if url.fragment().is_some() {
            return Err(self.error("has a fragment", "remove the `#` and what follows it"));
        }
        Ok((url, text))
    }
}

fn suggest(typed: &str, known: &[&str]) -> String {
    match closest(typed, known.iter().copied()) {
        Some(meant) => format!("did you mean `{meant}`?"),
        None => format!("the keys here are {}", known.join(", ")),
    }
}

fn is_variable(name: &str) -> bool {
    !name.is_empty() && name.bytes().all(|b| b.is_ascii_alphanumeric() || b == b'_')
}
