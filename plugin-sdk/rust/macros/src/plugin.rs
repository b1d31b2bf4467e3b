//! `plugin!`.

use proc_macro2::TokenStream;
use quote::quote;
use syn::{
    Path, Result, Token,
    parse::{ParseStream, Parser},
};

use crate::options::Options;

fn items_and_options(input: ParseStream) -> Result<(Vec<Path>, Options)> {
    let mut items = Vec::new();
    while !input.is_empty() && !input.peek2(Token![=]) {
        items.push(input.parse()?);
        if !input.is_empty() {
            input.parse::<Token![,]>()?;
        }
    }
    Ok((items, input.parse()?))
}

pub fn expand(input: TokenStream) -> Result<TokenStream> {
    let (items, options) = items_and_options.parse2(input)?;
    let mut options = options.allow(&["name", "description", "settings", "wants", "list"], &[])?;
    let mut or_package = |key, variable| match options.take(key) {
        Some(value) => quote!(#value),
        None => quote!(::std::env!(#variable)),
    };
    let name = or_package("name", "CARGO_PKG_NAME");
    let description = or_package("description", "CARGO_PKG_DESCRIPTION");
    let settings = options
        .take("settings")
        .map(|settings| quote!(.settings::<#settings>()));
    let wants = options.take("wants").map(|wants| quote!(.wants(#wants)));
    let list = options.take("list");
    let lists = list.as_ref().map(|_| quote!(.lists_resources()));
    let list = list.map(|list| {
        quote! {
            fn list(
                __cursor: ::std::option::Option<::std::string::String>,
            ) -> ::prompthost_sdk::Result<::prompthost_sdk::Page> {
                ::prompthost_sdk::__private::Answer::into_answer(#list(__cursor))
            }
        }
    });
    let items: Vec<_> = items
        .iter()
        .map(|item| quote!(<#item as ::prompthost_sdk::__private::Item>))
        .collect();

    Ok(quote! {
        const _: () = {
            struct __Plugin;

            impl ::prompthost_sdk::Plugin for __Plugin {
                fn describe() -> ::prompthost_sdk::Result<::prompthost_sdk::Description> {
                    let __plugin =
                        ::prompthost_sdk::Description::new(#name, ::std::env!("CARGO_PKG_VERSION"), #description)
                            #settings #wants #lists;
                    #(let __plugin = #items::describe(__plugin);)*
                    ::std::result::Result::Ok(__plugin)
                }

                fn get(
                    __name: &str,
                    mut __arguments: ::prompthost_sdk::Values,
                ) -> ::prompthost_sdk::Result<::prompthost_sdk::Reply> {
                    ::std::option::Option::None
                        #(.or_else(|| #items::get(__name, &mut __arguments)))*
                        .unwrap_or_else(|| ::prompthost_sdk::__private::unknown(__name))
                }

                fn read(
                    mut __request: ::prompthost_sdk::ReadRequest,
                ) -> ::prompthost_sdk::Result<::prompthost_sdk::Reading> {
                    ::std::option::Option::None
                        #(.or_else(|| #items::read(&mut __request)))*
                        .unwrap_or_else(|| ::prompthost_sdk::__private::unknown(&__request.uri))
                }

                fn complete(
                    __query: &::prompthost_sdk::Query,
                ) -> ::prompthost_sdk::Result<::prompthost_sdk::Completion> {
                    ::std::option::Option::None
                        #(.or_else(|| #items::complete(__query)))*
                        .unwrap_or_else(|| ::std::result::Result::Ok(::std::vec::Vec::new().into()))
                }

                #list
            }

            ::prompthost_sdk::export!(__Plugin);
        };
    })
}
