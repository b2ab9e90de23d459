//! The JSON Schema of machine files, generated from the types that read them.

use std::borrow::Cow;

use schemars::generate::SchemaSettings;
use schemars::transform::{RecursiveTransform, RestrictFormats};
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde_json::{Value as Json, json};

use super::{FORMAT, File, Formula, Names, Node, Step};

/// The JSON Schema (draft 7) of machines, variants and libraries, with which text editors complete and check them.
pub fn schema() -> Json {
    // A text editor would fill a default in.
    let drop_null_default = |schema: &mut Schema| {
        if schema.get("default").is_some_and(Json::is_null) {
            schema.remove("default");
        }
    };
    let settings = SchemaSettings::draft07()
        .with_transform(RestrictFormats::default())
        .with_transform(RecursiveTransform(drop_null_default));
    let mut schema = settings.into_generator().into_root_schema_for::<File>().to_value();
    schema["title"] = json!("botchart machine");
    schema["properties"]["format"]["const"] = json!(FORMAT);
    schema["definitions"]["Variable"]["properties"]["type"]["examples"] =
        json!(["bool", "int", "float", "vec3", "entity", "text"]);
    schema["anyOf"] = json!([
        { "required": ["root"] },
        { "required": ["base"] },
        { "required": ["kind"], "properties": { "kind": { "const": "library" } } },
    ]);
    schema
}

impl JsonSchema for Formula {
    fn schema_name() -> Cow<'static, str> {
        "Formula".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({ "type": ["number", "string", "boolean"] })
    }
}

impl JsonSchema for Names {
    fn schema_name() -> Cow<'static, str> {
        "Names".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({ "type": ["string", "array"], "items": { "type": "string" } })
    }
}

impl JsonSchema for Step {
    fn schema_name() -> Cow<'static, str> {
        "Step".into()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        json_schema!({ "anyOf": [{ "type": "string" }, generator.subschema_for::<Node>()] })
    }
}
