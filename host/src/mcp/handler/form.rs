//! A prompt's question as a form for the client to show.

use prompthost_core::model::{Argument, Choice, Question, ValueKind};
use rmcp::model::{
    BooleanSchema, ConstString, ConstTitle, CustomRequest, ElicitRequest, ElicitRequestParams,
    ElicitationCreateRequestMethod, ElicitationSchema, EnumSchema, IntegerSchema, LegacyEnumSchema,
    NumberSchema, PrimitiveSchemaDefinition as Field, ServerRequest, SingleSelectEnumSchema,
    StringFormat, StringSchema, TitledSingleSelectEnumSchema,
};
use serde_json::json;

use crate::mcp::revision::Revision;

pub fn request(question: &Question, revision: Revision) -> ElicitRequest {
    ElicitRequest::new(ElicitRequestParams::FormElicitationParams {
        meta: None,
        message: question.message.clone(),
        requested_schema: schema(&question.arguments, revision),
    })
}

/// For a legacy client, which is sent the form directly. rmcp's type always has a `mode`.
pub fn legacy_request(question: &Question, revision: Revision) -> ServerRequest {
    if revision.has_form_mode() {
        return request(question, revision).into();
    }
    let schema = schema(&question.arguments, revision);
    let params = json!({ "message": question.message, "requestedSchema": schema });
    CustomRequest::new(ElicitationCreateRequestMethod::VALUE, Some(params)).into()
}

fn schema(arguments: &[Argument], revision: Revision) -> ElicitationSchema {
    let name = |it: &Argument| it.name.clone();
    let fields = arguments.iter().map(|it| (name(it), field(it, revision)));
    let required = arguments.iter().filter(|it| it.default.is_none());
    let mut schema = ElicitationSchema::new(fields.collect());
    schema.property_order = Some(arguments.iter().map(name).collect());
    schema.with_required(required.map(name).collect())
}

fn field(argument: &Argument, revision: Revision) -> Field {
    macro_rules! described {
        ($schema:expr $(, $key:ident = $value:expr)*) => {{
            let mut schema = $schema;
            schema.title = argument.title.clone().map(Into::into);
            schema.description = argument.description.clone().map(Into::into);
            schema.default = argument.default.as_ref().and_then(|it| it.parse().ok());
            $(schema.$key = $value;)*
            schema
        }};
    }
    let choices = || argument.choices.iter();
    let title = |it: &Choice| it.title.as_ref().unwrap_or(&it.value).clone();
    let is_titled = choices().any(|it| it.title.is_some());
    match argument.kind {
        _ if is_titled && revision.has_form_mode() => {
            let options = choices().map(|it| ConstTitle::new(&it.value, title(it)));
            let schema = described!(TitledSingleSelectEnumSchema::new(options.collect()));
            Field::Enum(EnumSchema::Single(SingleSelectEnumSchema::Titled(schema)))
        }
        _ if !argument.choices.is_empty() => Field::Enum(EnumSchema::Legacy(described!(
            LegacyEnumSchema::new(choices().map(|it| it.value.clone()).collect()),
            enum_names = is_titled.then(|| choices().map(title).collect())
        ))),
        ValueKind::Text | ValueKind::Uri => Field::String(described!(
            StringSchema::new(),
            min_length = argument.min_length,
            max_length = argument.max_length,
            format = (argument.kind == ValueKind::Uri).then_some(StringFormat::Uri)
        )),
        ValueKind::Integer => Field::Integer(described!(
            IntegerSchema::new(),
            minimum = argument.minimum.map(|it| it.ceil() as i64),
            maximum = argument.maximum.map(|it| it.floor() as i64)
        )),
        ValueKind::Number => Field::Number(described!(
            NumberSchema::new(),
            minimum = argument.minimum,
            maximum = argument.maximum
        )),
        ValueKind::Boolean => Field::Boolean(described!(BooleanSchema::new())),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_arguments_rules_become_a_field_of_the_form() {
        let titled = json!({ "choices": [{ "value": "a", "title": "A" }, { "value": "b" }] });
        let one_of = json!([{ "const": "a", "title": "A" }, { "const": "b", "title": "b" }]);
        let (old, new) = (Revision::V2025_06_18, Revision::V2025_11_25);
        for (rules, revision, expected) in [
            (
                json!({ "kind": "integer", "minimum": 1.0, "default": "2", "title": "People" }),
                new,
                json!({ "type": "integer", "minimum": 1, "default": 2, "title": "People" }),
            ),
            (
                json!({ "kind": "boolean", "default": "true" }),
                new,
                json!({ "type": "boolean", "default": true }),
            ),
            (
                json!({ "kind": "uri", "maxLength": 9 }),
                new,
                json!({ "type": "string", "format": "uri", "maxLength": 9 }),
            ),
            (
                json!({ "kind": "integer", "choices": [{ "value": "1" }], "default": "1" }),
                new,
                json!({ "type": "string", "enum": ["1"], "default": "1" }),
            ),
            (
                titled.clone(),
                old,
                json!({ "type": "string", "enum": ["a", "b"], "enumNames": ["A", "b"] }),
            ),
            (titled, new, json!({ "type": "string", "oneOf": one_of })),
        ] {
            let argument = serde_json::from_value(rules).unwrap();
            assert_eq!(json!(field(&argument, revision)), expected);
        }
    }
}
