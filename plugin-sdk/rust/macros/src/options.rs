//! `key = value` lists and doc comments.

use proc_macro2::TokenStream;
use quote::quote;
use syn::{
    Attribute, Error, Expr, ExprLit, Ident, Lit, Meta, Result, Token,
    parse::{Parse, ParseStream},
};

/// Options in the order written. A flag has no value.
#[derive(Default)]
pub struct Options(pub Vec<(Ident, Option<Expr>)>);

impl Parse for Options {
    fn parse(input: ParseStream) -> Result<Self> {
        let mut options = Vec::new();
        while !input.is_empty() {
            let key = input.parse()?;
            let value = input
                .parse::<Option<Token![=]>>()?
                .map(|_| input.parse())
                .transpose()?;
            options.push((key, value));
            if !input.is_empty() {
                input.parse::<Token![,]>()?;
            }
        }
        Ok(Self(options))
    }
}

impl Options {
    /// The options of every `#[name(...)]` among `attributes`.
    pub fn of(attributes: &[Attribute], name: &str) -> Result<Self> {
        let mut options = Vec::new();
        for attribute in attributes
            .iter()
            .filter(|attribute| attribute.path().is_ident(name))
        {
            options.extend(attribute.parse_args::<Self>()?.0);
        }
        Ok(Self(options))
    }

    /// Refuses all but the `keys`, which need a value, and the `flags`, which take none.
    pub fn allow(self, keys: &[&str], flags: &[&str]) -> Result<Self> {
        for (index, (key, value)) in self.0.iter().enumerate() {
            let among = |names: &[&str]| names.iter().any(|name| key == name);
            let problem = if !among(keys) && !among(flags) {
                format!(
                    "is not an option here; use one of: {}",
                    [keys, flags].concat().join(", ")
                )
            } else if among(keys) && value.is_none() {
                format!("needs a value: `{key} = ...`")
            } else if among(flags) && value.is_some() {
                "takes no value".into()
            } else if key != "icon" && self.0[..index].iter().any(|(earlier, _)| earlier == key) {
                "is given twice".into()
            } else {
                continue;
            };
            return Err(Error::new(key.span(), format!("`{key}` {problem}")));
        }
        Ok(self)
    }

    fn remove(&mut self, name: &str) -> Option<Option<Expr>> {
        let index = self.0.iter().position(|(key, _)| key == name)?;
        Some(self.0.remove(index).1)
    }

    pub fn take(&mut self, name: &str) -> Option<Expr> {
        self.remove(name).flatten()
    }

    pub fn take_flag(&mut self, name: &str) -> bool {
        self.remove(name).is_some()
    }

    /// The `name` option, which must be a string literal, or else `default`.
    pub fn take_name(&mut self, default: String) -> Result<String> {
        let Some(name) = self.take("name") else {
            return Ok(default);
        };
        string(&name).ok_or_else(|| Error::new_spanned(name, "expected a string literal"))
    }

    /// Calls of the builder methods that are named like the remaining options, and of
    /// `description` for a doc comment.
    pub fn into_calls(self, attributes: &[Attribute]) -> TokenStream {
        let description = docs(attributes).into_iter();
        let calls = self.0.iter().map(|(key, value)| quote!(.#key(#value)));
        quote!(#(.description(#description))* #(#calls)*)
    }
}

pub fn string(expression: &Expr) -> Option<String> {
    match expression {
        Expr::Lit(ExprLit {
            lit: Lit::Str(text),
            ..
        }) => Some(text.value()),
        _ => None,
    }
}

/// A doc comment, with the lines of each paragraph joined.
pub fn docs(attributes: &[Attribute]) -> Option<String> {
    let mut text = String::new();
    for attribute in attributes
        .iter()
        .filter(|attribute| attribute.path().is_ident("doc"))
    {
        let Meta::NameValue(pair) = &attribute.meta else {
            continue;
        };
        for line in string(&pair.value)
            .unwrap_or_default()
            .split('\n')
            .map(str::trim)
        {
            if line.is_empty() {
                text += "\n\n";
            } else if !text.ends_with('\n') {
                text += if line.starts_with("- ") { "\n" } else { " " };
            }
            text += line;
        }
    }
    Some(text.trim().to_owned()).filter(|text| !text.is_empty())
}
