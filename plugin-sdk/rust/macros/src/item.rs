//! `#[prompt]` and `#[resource]`. Each leaves its function as it is, and adds a type of the same
//! name through which `plugin!` finds the declaration.

use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use syn::{
    Error, FnArg, ItemFn, LitStr, Pat, Result, Token,
    ext::IdentExt,
    parse::{ParseStream, Parser},
    spanned::Spanned,
};

use crate::{options::Options, parameter::Parameter};

pub fn prompt(options: TokenStream, function: TokenStream) -> Result<TokenStream> {
    let mut options =
        syn::parse2::<Options>(options)?.allow(&["name", "title", "icon", "meta"], &[])?;
    let item = Item::parse(function)?;
    let name = options.take_name(item.name())?;
    let labels = options.into_calls(&item.function.attrs);
    let arguments = item.parameters.iter().map(Parameter::declaration);
    let call = item.call(&quote!(__arguments));
    let methods = quote! {
        fn describe(__plugin: ::prompthost_sdk::Description) -> ::prompthost_sdk::Description {
            __plugin.prompt(::prompthost_sdk::Prompt::new(#name) #labels #(.argument(#arguments))*)
        }

        fn get(
            __name: &str,
            __arguments: &mut ::prompthost_sdk::Values,
        ) -> ::std::option::Option<::prompthost_sdk::Result<::prompthost_sdk::Reply>> {
            (__name == #name).then(|| #call)
        }
    };
    Ok(item.finish(&methods, &name, false))
}

pub fn resource(options: TokenStream, function: TokenStream) -> Result<TokenStream> {
    let (literal, options) = uri_and_options.parse2(options)?;
    let keys = [
        "name",
        "title",
        "mime",
        "icon",
        "annotations",
        "meta",
        "size",
        "ttl_ms",
    ];
    let mut options = options.allow(&keys, &["public"])?;
    let item = Item::parse(function)?;
    let uri = literal.value();
    if let Some(stray) = item
        .parameters
        .iter()
        .find(|parameter| !has_variable(&uri, &parameter.name))
    {
        return Err(Error::new(
            stray.ident.span(),
            format!("\"{uri}\" has no variable `{}`", stray.name),
        ));
    }

    let name = options.take_name(item.name())?;
    let ttl = options
        .take("ttl_ms")
        .map(|ms| quote!(.ttl(::std::time::Duration::from_millis(#ms))));
    let public = options.take_flag("public").then(|| quote!(.public()));
    let labels = options.into_calls(&item.function.attrs);
    let variables = item.parameters.iter().map(Parameter::declaration);
    let (offer, matches) = if uri.contains('{') {
        (
            quote!(template(::prompthost_sdk::Template::new(#uri, #name) #labels #(.variable(#variables))*)),
            quote!(__request.template.as_deref() == ::std::option::Option::Some(#uri)),
        )
    } else {
        (
            quote!(resource(::prompthost_sdk::Resource::new(#uri, #name) #labels)),
            quote!(__request.template.is_none() && __request.uri == #uri),
        )
    };
    let call = item.call(&quote!(&mut __request.variables));
    let methods = quote! {
        fn describe(__plugin: ::prompthost_sdk::Description) -> ::prompthost_sdk::Description {
            __plugin.#offer
        }

        fn read(
            __request: &mut ::prompthost_sdk::ReadRequest,
        ) -> ::std::option::Option<::prompthost_sdk::Result<::prompthost_sdk::Reading>> {
            (#matches).then(|| {
                let __reading: ::prompthost_sdk::Reading = #call?;
                ::std::result::Result::Ok(__reading #ttl #public)
            })
        }
    };
    Ok(item.finish(&methods, &uri, true))
}

fn uri_and_options(input: ParseStream) -> Result<(LitStr, Options)> {
    let uri = input
        .parse()
        .map_err(|error| Error::new(error.span(), "expected a URI or a URI template in quotes"))?;
    if !input.is_empty() {
        input.parse::<Token![,]>()?;
    }
    Ok((uri, input.parse()?))
}

fn has_variable(template: &str, name: &str) -> bool {
    let expressions = template
        .split('{')
        .skip(1)
        .filter_map(|rest| rest.split('}').next());
    expressions
        .flat_map(|expression| {
            expression
                .trim_start_matches(['+', '#', '.', '/', ';', '?', '&'])
                .split(',')
        })
        .any(|variable| variable.split(['*', ':']).next() == Some(name))
}

struct Item {
    function: ItemFn,
    parameters: Vec<Parameter>,
}

impl Item {
    fn parse(function: TokenStream) -> Result<Self> {
        let mut function: ItemFn = syn::parse2(function)?;
        if let Some(keyword) = function.sig.asyncness {
            return Err(Error::new(
                keyword.span,
                "a plugin's functions cannot be async",
            ));
        }
        let mut parameters = Vec::new();
        for input in &mut function.sig.inputs {
            let FnArg::Typed(input) = input else {
                return Err(Error::new_spanned(
                    input,
                    "expected a free function, with no `self`",
                ));
            };
            let Pat::Ident(pattern) = &*input.pat else {
                return Err(Error::new_spanned(&input.pat, "expected a plain name"));
            };
            parameters.push(Parameter::new(&pattern.ident, &input.ty, &input.attrs)?);
            // Rust itself allows neither of these on a parameter.
            input.attrs.retain(|attribute| {
                !attribute.path().is_ident("doc") && !attribute.path().is_ident("arg")
            });
        }
        Ok(Self {
            function,
            parameters,
        })
    }

    fn name(&self) -> String {
        self.function.sig.ident.unraw().to_string()
    }

    fn call(&self, values: &TokenStream) -> TokenStream {
        let ident = &self.function.sig.ident;
        let values = self
            .parameters
            .iter()
            .map(|parameter| parameter.value(values));
        quote_spanned! {self.function.sig.output.span()=>
            ::prompthost_sdk::__private::Answer::into_answer(#ident(#(#values),*))
        }
    }

    fn finish(&self, methods: &TokenStream, target: &str, is_template: bool) -> TokenStream {
        let function = &self.function;
        let (visibility, ident) = (&function.vis, &function.sig.ident);
        let completers = self.parameters.iter().filter_map(|parameter| {
            let (name, completer) = (&parameter.name, parameter.completer.as_ref()?);
            Some(quote! {
                (#is_template, #target, #name) => ::std::option::Option::Some(
                    ::prompthost_sdk::__private::Answer::into_answer(#completer(__query)),
                ),
            })
        });
        quote! {
            #function

            #[doc(hidden)]
            #[allow(non_camel_case_types)]
            #visibility struct #ident {}

            impl ::prompthost_sdk::__private::Item for #ident {
                #methods

                fn complete(
                    __query: &::prompthost_sdk::Query,
                ) -> ::std::option::Option<::prompthost_sdk::Result<::prompthost_sdk::Completion>> {
                    match (__query.is_template, __query.target.as_str(), __query.argument.as_str()) {
                        #(#completers)*
                        _ => ::std::option::Option::None,
                    }
                }
            }
        }
    }
}
