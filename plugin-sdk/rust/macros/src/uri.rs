//! `uri!` and `url!`.

use proc_macro2::TokenStream;
use quote::quote;
use syn::{
    Error, Expr, Ident, LitStr, Result, Token,
    parse::{ParseStream, Parser},
    punctuated::Punctuated,
};

fn text_and_values(input: ParseStream) -> Result<(LitStr, Punctuated<Expr, Token![,]>)> {
    let text = input.parse()?;
    if !input.is_empty() {
        input.parse::<Token![,]>()?;
    }
    Ok((text, Punctuated::parse_terminated(input)?))
}

/// An expression for a `UriBuilder` that holds the whole text.
pub fn builder(input: TokenStream) -> Result<TokenStream> {
    let (literal, values) = text_and_values.parse2(input)?;
    let refuse = |problem: &str| Error::new(literal.span(), problem);
    let (text, mut values) = (literal.value(), values.into_iter());
    let mut rest = text.as_str();
    let mut builder = quote!(::prompthost_sdk::__private::UriBuilder::start());
    while let Some((before, after)) = rest.split_once('{') {
        let (placeholder, after) = after
            .split_once('}')
            .ok_or_else(|| refuse("a `{` is never closed"))?;
        let (name, escape) = match (
            placeholder.strip_prefix('+'),
            placeholder.strip_suffix(":raw"),
        ) {
            (Some(name), _) => (name, quote!(AllButSlashes)),
            (_, Some(name)) => (name, quote!(Nothing)),
            _ => (placeholder, quote!(All)),
        };
        let value = if name.is_empty() {
            let value = values
                .next()
                .ok_or_else(|| refuse("there are more placeholders than values"))?;
            quote!(#value)
        } else {
            let mut ident: Ident = syn::parse_str(name)
                .map_err(|_| refuse("a placeholder is `{name}`, `{+name}` or `{name:raw}`, with or without the name"))?;
            // The literal's span makes the name resolve where the author wrote it.
            ident.set_span(literal.span());
            quote!(#ident)
        };
        builder.extend(quote!(.literal(#before).value(&(#value), ::prompthost_sdk::__private::Escape::#escape)));
        rest = after;
    }
    match values.next() {
        Some(extra) => Err(Error::new_spanned(extra, "this value has no placeholder")),
        None => Ok(quote!(#builder.literal(#rest))),
    }
}
