//! A function's parameter or a settings field, as an argument for the host.

use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use syn::{
    Attribute, Error, Expr, GenericArgument, Ident, PathArguments, Result, Type, ext::IdentExt,
    parse_quote, spanned::Spanned,
};

use crate::options::{Options, string};

const KEYS: &[&str] = &[
    "name",
    "title",
    "default",
    "min",
    "max",
    "min_length",
    "max_length",
    "pattern",
    "suggestions",
    "complete",
];

pub struct Parameter {
    pub ident: Ident,
    pub name: String,
    /// The type that is parsed, which owns what the declared one borrows.
    pub owned: Type,
    /// An expression for the default's text.
    pub default: Option<TokenStream>,
    pub completer: Option<Expr>,
    /// Builder calls on an `Argument`.
    pub rules: TokenStream,
    /// Turns the owned value into the declared type.
    lend: TokenStream,
}

impl Parameter {
    pub fn new(ident: &Ident, declared: &Type, attributes: &[Attribute]) -> Result<Self> {
        let mut options = Options::of(attributes, "arg")?.allow(KEYS, &["on_demand"])?;
        let (owned, lend) = match (declared, inside_option(declared)) {
            (Type::Reference(_), _) => (parse_quote!(::std::string::String), quote!(.as_str())),
            (_, Some(Type::Reference(_))) => (
                parse_quote!(::std::option::Option<::std::string::String>),
                quote!(.as_deref()),
            ),
            _ => (declared.clone(), quote!()),
        };
        let name = options.take_name(ident.unraw().to_string())?;
        let completer = options.take("complete");
        let default = options.take("default").map(|value| match string(&value) {
            Some(text) => quote!(::std::string::String::from(#text)),
            None => {
                let value_type = inside_option(declared).unwrap_or(declared);
                quote!(<#value_type as ::std::string::ToString>::to_string(&(#value)))
            }
        });
        let on_demand = options.0.iter().any(|(key, _)| key == "on_demand");
        if on_demand && inside_option(declared).is_none() {
            return Err(Error::new_spanned(
                declared,
                "an `on_demand` argument is absent at first; make it an `Option`",
            ));
        }
        let (calls, defaults) = (options.into_calls(attributes), default.iter());
        let rules = quote!(#calls #(.default(#defaults))*);
        Ok(Self {
            ident: ident.clone(),
            name,
            owned,
            default,
            completer,
            rules,
            lend,
        })
    }

    pub fn declaration(&self) -> TokenStream {
        let Self {
            name, owned, rules, ..
        } = self;
        quote_spanned!(owned.span()=> <#owned as ::prompthost_sdk::__private::Parameter>::declare(#name) #rules)
    }

    /// An expression that takes its value out of `values`.
    pub fn value(&self, values: &TokenStream) -> TokenStream {
        let Self {
            name, owned, lend, ..
        } = self;
        quote!(::prompthost_sdk::__private::take::<#owned>(#values, #name)? #lend)
    }
}

fn inside_option(declared: &Type) -> Option<&Type> {
    let Type::Path(path) = declared else {
        return None;
    };
    let last = path
        .path
        .segments
        .last()
        .filter(|last| last.ident == "Option")?;
    let PathArguments::AngleBracketed(generics) = &last.arguments else {
        return None;
    };
    match generics.args.first()? {
        GenericArgument::Type(inner) => Some(inner),
        _ => None,
    }
}
