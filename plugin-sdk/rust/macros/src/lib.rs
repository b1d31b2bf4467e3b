//! The macros of `prompthost-sdk`, which documents them.

mod derive;
mod item;
mod options;
mod parameter;
mod plugin;
mod uri;

use proc_macro::TokenStream;

fn finish(output: syn::Result<proc_macro2::TokenStream>) -> TokenStream {
    output.unwrap_or_else(syn::Error::into_compile_error).into()
}

#[proc_macro_attribute]
pub fn prompt(options: TokenStream, function: TokenStream) -> TokenStream {
    finish(item::prompt(options.into(), function.into()))
}

#[proc_macro_attribute]
pub fn resource(options: TokenStream, function: TokenStream) -> TokenStream {
    finish(item::resource(options.into(), function.into()))
}

#[proc_macro]
pub fn plugin(input: TokenStream) -> TokenStream {
    finish(plugin::expand(input.into()))
}

#[proc_macro_derive(Choice, attributes(choice))]
pub fn choice(input: TokenStream) -> TokenStream {
    finish(derive::choice(input.into()))
}

#[proc_macro_derive(Settings, attributes(arg))]
pub fn settings(input: TokenStream) -> TokenStream {
    finish(derive::settings(input.into()))
}

#[proc_macro]
pub fn uri(input: TokenStream) -> TokenStream {
    finish(uri::builder(input.into()).map(|builder| quote::quote!(#builder.uri())))
}

#[proc_macro]
pub fn url(input: TokenStream) -> TokenStream {
    finish(uri::builder(input.into()).map(|builder| quote::quote!(#builder.url())))
}
