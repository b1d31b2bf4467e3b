//! `#[derive(Choice)]` and `#[derive(Settings)]`.

use heck::ToKebabCase;
use proc_macro2::TokenStream;
use quote::quote;
use syn::{Error, Fields, ItemEnum, ItemStruct, Result, ext::IdentExt};

use crate::{
    options::{Options, docs},
    parameter::Parameter,
};

pub fn choice(input: TokenStream) -> Result<TokenStream> {
    let item: ItemEnum = syn::parse2(input)?;
    let (mut variants, mut names, mut titles) = (Vec::new(), Vec::new(), Vec::new());
    for variant in &item.variants {
        if !matches!(variant.fields, Fields::Unit) {
            return Err(Error::new_spanned(
                &variant.fields,
                "a choice cannot hold data",
            ));
        }
        let mut options = Options::of(&variant.attrs, "choice")?.allow(&["name"], &[])?;
        variants.push(&variant.ident);
        names.push(options.take_name(variant.ident.unraw().to_string().to_kebab_case())?);
        titles.push(match docs(&variant.attrs) {
            Some(title) => quote!(::std::option::Option::Some(#title)),
            None => quote!(::std::option::Option::None),
        });
    }
    let ident = &item.ident;
    Ok(quote! {
        impl ::prompthost_sdk::Choice for #ident {
            const ALL: &'static [Self] = &[#(Self::#variants),*];

            fn as_str(&self) -> &'static str {
                match self {
                    #(Self::#variants => #names,)*
                }
            }
        }

        impl ::prompthost_sdk::Scalar for #ident {
            fn argument(name: &str) -> ::prompthost_sdk::Argument {
                ::prompthost_sdk::Argument::of::<::std::string::String>(name) #(.choice(#names, #titles))*
            }

            fn from_text(text: ::std::string::String) -> ::std::option::Option<Self> {
                match text.as_str() {
                    #(#names => ::std::option::Option::Some(Self::#variants),)*
                    _ => ::std::option::Option::None,
                }
            }
        }

        impl ::std::fmt::Display for #ident {
            fn fmt(&self, formatter: &mut ::std::fmt::Formatter<'_>) -> ::std::fmt::Result {
                formatter.pad(::prompthost_sdk::Choice::as_str(self))
            }
        }
    })
}

pub fn settings(input: TokenStream) -> Result<TokenStream> {
    let item: ItemStruct = syn::parse2(input)?;
    let (mut declarations, mut fields) = (Vec::new(), Vec::new());
    for field in &item.fields {
        let ident = field
            .ident
            .as_ref()
            .ok_or_else(|| Error::new_spanned(field, "a setting needs a name"))?;
        let Parameter {
            name,
            owned,
            rules,
            default,
            completer,
            ..
        } = Parameter::new(ident, &field.ty, &field.attrs)?;
        if let Some(completer) = completer {
            return Err(Error::new_spanned(
                completer,
                "a setting cannot be completed",
            ));
        }
        let kind = quote!(<#owned as ::prompthost_sdk::__private::Field>);
        declarations.push(quote!(#kind::declare(__plugin, #kind::rules(#name) #rules)));
        let default = match default {
            Some(text) => quote!(::std::option::Option::Some(#text)),
            None => quote!(::std::option::Option::None),
        };
        fields
            .push(quote!(#ident: ::prompthost_sdk::__private::setting(__object, #name, #default)?));
    }
    let ident = &item.ident;
    Ok(quote! {
        impl ::prompthost_sdk::Settings for #ident {
            fn declare(__plugin: ::prompthost_sdk::Description) -> ::prompthost_sdk::Description {
                #(let __plugin = #declarations;)*
                __plugin
            }

            fn from_object(__object: &::prompthost_sdk::__private::Object) -> ::prompthost_sdk::Result<Self> {
                ::std::result::Result::Ok(Self { #(#fields),* })
            }
        }
    })
}
