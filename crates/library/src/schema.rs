//! The JSON schema of pipeline files.

use pipeline::Pipeline;
use serde_json::json;

/// The pipeline's schema, with the learners' own in the places that it leaves open.
pub fn schema() -> String {
    let mut generator = schemars::SchemaGenerator::default();
    let preprocess = generator.subschema_for::<learn::preprocess::Preprocess>().to_value();
    let tuning = generator.subschema_for::<learn::compose::tune::Tuning>().to_value();
    let mut families =
        <learn::LearnerSettings as schemars::JsonSchema>::json_schema(&mut generator).to_value();
    let mut schema = generator.into_root_schema_for::<Pipeline>().to_value();
    let own = json!({
        "name": {"type": "string"},
        "description": {"type": "string"},
        "like": {"type": "string", "description": "The model whose settings these start from."},
        "preprocess": preprocess,
        "tune": tuning,
        "tasks": {"type": "array", "items": {"type": "string"}},
    });
    let mut forms = families["oneOf"].as_array_mut().map(std::mem::take).unwrap_or_default();
    for form in &mut forms {
        own.as_object()
            .into_iter()
            .flatten()
            .for_each(|(key, value)| form["properties"][key] = value.clone());
        form["required"] = json!(["name"]);
    }
    let train = &mut schema["$defs"]["Train"]["properties"];
    train["preprocess"] = preprocess;
    train["model"]["items"] = json!({ "anyOf": forms });
    format!("{schema:#}")
}
