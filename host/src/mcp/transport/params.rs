//! Reads a request's parameters into the type that rmcp has for its method.
//!
//! rmcp's own parser tries each type in turn, which is slow, and takes a request with a faulty
//! parameter for one with an unknown method.

use std::{collections::BTreeMap, fmt, sync::LazyLock};

use memchr::memmem::Finder;
use prompthost_core::model::{
    Object,
    text::{escape_line, shortened},
};
use rmcp::{ErrorData, model::*};
use serde::{
    Deserialize, Deserializer,
    de::{DeserializeOwned, Error as _, MapAccess, Visitor},
};
use serde_json::{Value, json, value::RawValue};

use crate::mcp::{
    handler::unknown_method,
    input::{as_arguments, describe, loose_text},
};

/// A request, and the name of its method. It is boxed because it is large, and moved often.
pub type Parsed = Result<(&'static str, Box<ClientRequest>), ErrorData>;

/// Any JSON-RPC message, with the parts that could be of the wrong type left unparsed.
#[derive(Deserialize)]
pub struct Envelope<'a, P> {
    #[serde(borrow)]
    pub jsonrpc: Option<&'a RawValue>,
    #[serde(borrow, default, deserialize_with = "even_if_null")]
    pub id: Option<&'a RawValue>,
    #[serde(borrow)]
    pub method: Option<&'a RawValue>,
    params: Option<P>,
    #[serde(borrow, default, deserialize_with = "even_if_null")]
    pub result: Option<&'a RawValue>,
    #[serde(borrow)]
    pub error: Option<&'a RawValue>,
}

impl<'a, P> Envelope<'a, P> {
    pub fn split(self) -> (Envelope<'a, ()>, Option<P>) {
        let Self {
            jsonrpc,
            id,
            method,
            params,
            result,
            error,
        } = self;
        (
            Envelope {
                jsonrpc,
                id,
                method,
                params: None,
                result,
                error,
            },
            params,
        )
    }
}

fn even_if_null<'de, D: Deserializer<'de>>(input: D) -> Result<Option<&'de RawValue>, D::Error> {
    Deserialize::deserialize(input).map(Some)
}

/// Reads a well-formed request in one pass, by taking the first `"method"` in it to be its own.
pub fn parse_with_envelope(
    message: &str,
) -> Option<(Envelope<'_, ()>, (RequestMetaObject, Parsed))> {
    static KEY: LazyLock<Finder> = LazyLock::new(|| Finder::new(r#""method""#));
    let after = &message[KEY.find(message.as_bytes())? + KEY.needle().len()..];
    let method = after.split('"').nth(1)?;
    let mut reader = Reader {
        message: Some(message),
        ..Reader::default()
    };
    let request = reader.read(method).ok()?;
    let is_right = |it: &Envelope<()>| {
        it.method
            .is_some_and(|it| it.get().trim_matches('"') == method)
    };
    Some((
        reader.envelope.filter(is_right)?,
        (reader.meta.unwrap_or_default(), Ok(request)),
    ))
}

/// Takes loose shapes too, and names the parameter at fault. `_meta` is read even if the rest is
/// faulty, since it says which revision's error to give.
pub fn parse(method: &str, params: &str) -> (RequestMetaObject, Parsed) {
    let mut reader = Reader {
        params,
        ..Reader::default()
    };
    let parsed = reader.read(method);
    (reader.meta.unwrap_or_default(), parsed)
}

/// Is given either a whole message or only its parameters.
#[derive(Default)]
struct Reader<'a> {
    message: Option<&'a str>,
    params: &'a str,
    envelope: Option<Envelope<'a, ()>>,
    meta: Option<RequestMetaObject>,
}

impl Reader<'_> {
    /// Every method that rmcp knows is here. The handler decides which of them are served.
    fn read(&mut self, method: &str) -> Parsed {
        macro_rules! by_method {
            ($($name:ident => $request:expr,)+) => {
                match method {
                    $($name::VALUE => Ok(($name::VALUE, Box::new($request.into()))),)+
                    _ => self.fields().and(Err(unknown_method(method))),
                }
            };
        }
        by_method! {
            GetPromptRequestMethod => GetPromptRequest::new(self.typed(&["name"])?),
            ReadResourceRequestMethod => ReadResourceRequest::new(self.typed(&["uri"])?),
            CompleteRequestMethod => CompleteRequest::new(self.typed(&["ref", "argument"])?),
            CallToolRequestMethod => CallToolRequest::new(self.typed(&["name"])?),
            ListPromptsRequestMethod => ListPromptsRequest::with_param(self.typed(&[])?),
            ListResourcesRequestMethod => ListResourcesRequest::with_param(self.typed(&[])?),
            ListResourceTemplatesRequestMethod =>
                ListResourceTemplatesRequest::with_param(self.typed(&[])?),
            ListToolsRequestMethod => ListToolsRequest::with_param(self.typed(&[])?),
            ListSkillsRequestMethod => ListSkillsRequest::with_param(self.typed(&[])?),
            GetSkillRequestMethod => GetSkillRequest::new(self.typed(&["uri"])?),
            SubscribeRequestMethod => Request::<SubscribeRequestMethod, _>::new(self.typed(&["uri"])?),
            UnsubscribeRequestMethod => Request::<UnsubscribeRequestMethod, _>::new(self.typed(&["uri"])?),
            SubscriptionsListenRequestMethod =>
                SubscriptionsListenRequest::new(self.typed(&["notifications"])?),
            InitializeResultMethod => InitializeRequest::new(self.handshake()?),
            DiscoverRequestMethod => self.fields().map(|_| DiscoverRequest::default())?,
            PingRequestMethod => self.fields().map(|_| PingRequest::default())?,
            SetLevelRequestMethod =>
                Request::<SetLevelRequestMethod, _>::new(self.unserved(method)?),
            GetTaskMethod => GetTaskRequest::new(self.unserved(method)?),
            UpdateTaskMethod => UpdateTaskRequest::new(self.unserved(method)?),
            CancelTaskMethod => CancelTaskRequest::new(self.unserved(method)?),
            ReadResourceDirectoryRequestMethod =>
                ReadResourceDirectoryRequest::new(self.unserved(method)?),
        }
    }

    fn typed<P>(&mut self, required: &[&str]) -> Result<P, ErrorData>
    where
        P: DeserializeOwned + RequestParamsMeta,
    {
        if let Some(Ok(envelope)) = self.message.map(serde_json::from_str::<Envelope<P>>)
            && let (envelope, Some(mut params)) = envelope.split()
        {
            (self.envelope, self.meta) = (Some(envelope), params.meta_mut().take());
            return Ok(params);
        }
        let mut fields = self.fields()?;
        tighten(&mut fields);
        from_fields(fields, required)
    }

    /// For a method that has no handler, which a client should hear before any fault of its own.
    fn unserved<P: DeserializeOwned + RequestParamsMeta>(
        &mut self,
        method: &str,
    ) -> Result<P, ErrorData> {
        self.typed(&[]).map_err(|_| unknown_method(method))
    }

    /// Keeps only what this server uses, so that a fault in the rest does not turn a client away.
    fn handshake(&mut self) -> Result<InitializeRequestParams, ErrorData> {
        let mut fields = self.fields()?;
        if let Value::Object(offered) = fields.entry("capabilities").or_insert(json!({})) {
            offered.retain(|name, _| name == "elicitation");
        }
        let info = fields.entry("clientInfo").or_insert(json!({ "name": "" }));
        *info = json!({ "name": info["name"], "version": "" });
        from_fields(fields, &["protocolVersion"])
    }

    /// The parameters that are not null, apart from `_meta`.
    fn fields(&mut self) -> Result<Object, ErrorData> {
        let invalid =
            |cause| ErrorData::invalid_params(format!("`params` is invalid: {cause}"), None);
        if !self.params.starts_with('{') {
            return Err(invalid("it must be a JSON object".to_owned()));
        }
        let fields = serde_json::Deserializer::from_str(self.params).deserialize_map(UniqueKeys);
        let mut fields = fields.map_err(|error| invalid(describe(&error)))?;
        let meta = fields.remove("_meta");
        self.meta = meta.and_then(|meta| serde_json::from_str(meta.get()).ok());
        let given = fields.into_iter().filter(|(_, raw)| raw.get() != "null");
        given
            .map(|(name, raw)| match serde_json::from_str(raw.get()) {
                Ok(value) => Ok((name, value)),
                Err(error) => Err(invalid_parameter(&name, &error)),
            })
            .collect()
    }
}

/// Turns the loose shapes that real clients send into those of the specification.
fn tighten(fields: &mut Object) {
    if let Some(given) = fields.get_mut("arguments")
        && !given.is_object()
        && let Some(arguments) = as_arguments(given.clone())
    {
        *given = arguments.into();
    }
    if let Some(Value::Object(argument)) = fields.get_mut("argument") {
        let value = argument.entry("value").or_insert(Value::Null);
        if let Ok(text) = loose_text(&*value) {
            *value = text.into();
        }
    }
    let context = fields.get_mut("context");
    if let Some(Value::Object(known)) = context.and_then(|it| it.get_mut("arguments")) {
        for value in known.values_mut() {
            *value = loose_text(value.take()).unwrap_or_default().into();
        }
    }
}

fn from_fields<P: DeserializeOwned>(fields: Object, required: &[&str]) -> Result<P, ErrorData> {
    let missing = required.iter().find(|name| !fields.contains_key(**name));
    serde_path_to_error::deserialize(Value::Object(fields)).map_err(|error| {
        match (error.path().iter().next(), missing) {
            (Some(name), _) => invalid_parameter(&name.to_string(), error.inner()),
            (None, Some(name)) => {
                ErrorData::invalid_params(format!("the parameter `{name}` is missing"), None)
            }
            (None, None) => invalid_parameter("params", error.inner()),
        }
    })
}

fn invalid_parameter(name: &str, error: &serde_json::Error) -> ErrorData {
    let (name, cause) = (
        escape_line(&shortened(name, 50)).into_owned(),
        describe(error),
    );
    ErrorData::invalid_params(format!("the parameter `{name}` is invalid: {cause}"), None)
}

/// A proxy might go by the first of two equal keys, and this server by the second.
struct UniqueKeys;

impl<'de> Visitor<'de> for UniqueKeys {
    type Value = BTreeMap<String, &'de RawValue>;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a JSON object")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Self::Value, A::Error> {
        let mut fields = BTreeMap::new();
        while let Some((name, value)) = map.next_entry::<String, _>()? {
            if fields.insert(name.clone(), value).is_some() {
                return Err(A::Error::custom(format!("duplicate field `{name}`")));
            }
        }
        Ok(fields)
    }
}
