//! The trait behind every plugin, and its tie to the WIT's exports.

use std::marker::PhantomData;

use crate::{
    __private::{
        bindings::prompthost::plugin::host::Context,
        unknown,
        wit::{completions, manifest, prompts, resources, types::Failure},
    },
    Completion, Description, Error, Page, Query, ReadRequest, Reading, Reply, Result, Values,
    sys::{self, Call},
};

/// A plugin whose catalog is computed, say from its settings. Others use `plugin!`, which
/// implements this for them.
///
/// ```
/// use prompthost_sdk::{Description, Plugin, Prompt, Reply, Result, Values, export};
///
/// struct Translate;
///
/// impl Plugin for Translate {
///     fn describe() -> Result<Description> {
///         let prompts = ["french", "hindi"].map(Prompt::new);
///         let description = Description::new("translate", "1.0.0", "Translates.");
///         Ok(prompts.into_iter().fold(description, Description::prompt))
///     }
///
///     fn get(language: &str, _: Values) -> Result<Reply> {
///         Ok(format!("Translate the last message into {language}.").into())
///     }
/// }
///
/// export!(Translate);
/// # fn main() {}
/// ```
pub trait Plugin {
    /// Says what the plugin offers. It runs with no grants and must succeed with empty settings,
    /// and the host caches its answer.
    fn describe() -> Result<Description>;

    /// Renders one of the described prompts.
    fn get(name: &str, _arguments: Values) -> Result<Reply> {
        unknown(name)
    }

    /// Reads one of the described resources, or a URI that matches a described template.
    fn read(request: ReadRequest) -> Result<Reading> {
        unknown(&request.uri)
    }

    /// Lists resources that come and go, if [`Description::lists_resources`] says so.
    fn list(_cursor: Option<String>) -> Result<Page> {
        Ok(Page::new([]))
    }

    /// Completes an argument that has no closed choices.
    fn complete(_query: &Query) -> Result<Completion> {
        Ok(Vec::new().into())
    }
}

/// Makes the crate a plugin that is served by a type that implements [`Plugin`].
///
/// ```
/// use prompthost_sdk::{Description, Plugin, Result, export};
///
/// struct Empty;
///
/// impl Plugin for Empty {
///     fn describe() -> Result<Description> {
///         Ok(Description::new("empty", "1.0.0", "Offers nothing."))
///     }
/// }
///
/// export!(Empty);
/// # fn main() {}
/// ```
#[macro_export]
macro_rules! export {
    ($plugin:ty) => {
        const _: () = {
            type Exported = $crate::__private::Exports<$plugin>;

            #[cfg(target_family = "wasm")]
            const _: () = {
                use $crate::__private::bindings::exports::prompthost::plugin as interfaces;
                $crate::__export_functions!(Exported, interfaces);
            };

            // Keeps the plugin's code from counting as unused in a native build.
            #[cfg(not(target_family = "wasm"))]
            let _ = <Exported>::NATIVE;
        };
    };
}

/// Exports the functions of the world `plugin`, or those listed, from wit-bindgen's `$interfaces`.
///
/// wit-bindgen's own macro adds a function that frees each answer. An instance ends with its one
/// call, so running those, and looking them up for every instance, would be wasted.
#[doc(hidden)]
#[macro_export]
macro_rules! __export_functions {
    ($guest:ty, $interfaces:ident) => {
        $crate::__export_functions! {
            $guest, $interfaces,
            manifest "describe" _export_describe_cabi(a: *mut u8, b: usize)
            prompts "get" _export_get_cabi(a: i32, b: *mut u8, c: usize, d: *mut u8, e: usize)
            resources "read" _export_read_cabi(
                a: i32, b: *mut u8, c: usize, d: i32, e: *mut u8, f: usize, g: *mut u8, h: usize
            )
            resources "list-page" _export_list_page_cabi(a: i32, b: i32, c: *mut u8, d: usize)
            completions "complete" _export_complete_cabi(
                a: i32, b: i32, c: *mut u8, d: usize, e: *mut u8, f: usize, g: *mut u8, h: usize,
                i: *mut u8, j: usize
            )
        }
    };
    (
        $guest:ty, $interfaces:ident,
        $($interface:ident $name:literal $function:ident($($argument:ident: $type:ty),+))+
    ) => {$(
        const _: () = {
            #[unsafe(export_name = concat!("prompthost:plugin/", stringify!($interface), "@1.0.0#", $name))]
            unsafe extern "C" fn export($($argument: $type),+) -> *mut u8 {
                // SAFETY: the host passes what the contract's canonical ABI says.
                unsafe { $interfaces::$interface::$function::<$guest>($($argument),+) }
            }
        };
    )+};
}

#[doc(hidden)]
pub struct Exports<P>(PhantomData<P>);

#[doc(hidden)]
impl<P: Plugin> Exports<P> {
    pub const NATIVE: () = ();
}

fn serve<T>(call: Call<'_>, answer: impl FnOnce() -> Result<T>) -> Result<T, Failure> {
    sys::during(call, answer).map_err(Error::into_failure)
}

impl<P: Plugin> manifest::Guest for Exports<P> {
    fn describe(settings: String) -> Result<manifest::Description, Failure> {
        serve(Call::Describe(&settings), || Ok(P::describe()?.0))
    }
}

impl<P: Plugin> prompts::Guest for Exports<P> {
    fn get(
        context: &Context,
        name: String,
        arguments: Vec<(String, String)>,
    ) -> Result<prompts::Reply, Failure> {
        serve(Call::Serve(context), || {
            Ok(P::get(&name, Values(arguments))?.0)
        })
    }
}

impl<P: Plugin> resources::Guest for Exports<P> {
    fn read(context: &Context, request: resources::Request) -> Result<resources::Reading, Failure> {
        let resources::Request {
            uri,
            template,
            variables,
        } = request;
        let request = ReadRequest {
            uri: uri.clone(),
            template,
            variables: Values(variables),
        };
        let mut reading = serve(Call::Serve(context), || P::read(request))?.0;
        for contents in reading
            .contents
            .iter_mut()
            .filter(|contents| contents.uri.is_empty())
        {
            contents.uri.clone_from(&uri);
        }
        Ok(reading)
    }

    fn list_page(context: &Context, cursor: Option<String>) -> Result<resources::Page, Failure> {
        serve(Call::Serve(context), || Ok(P::list(cursor)?.0))
    }
}

impl<P: Plugin> completions::Guest for Exports<P> {
    fn complete(
        context: &Context,
        query: completions::Query,
    ) -> Result<completions::Offer, Failure> {
        let (target, is_template) = match query.target {
            completions::Target::Prompt(name) => (name, false),
            completions::Target::Template(text) => (text, true),
        };
        let query = Query {
            target,
            is_template,
            argument: query.argument,
            typed: query.typed,
            context: Values(query.known),
        };
        serve(Call::Serve(context), || Ok(P::complete(&query)?.0))
    }
}
