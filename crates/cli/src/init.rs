//! Help with writing a pipeline: `bakeoff init` and `bakeoff schema`.

use std::fs::File;
use std::io::Write;
use std::path::{Path, PathBuf};

use error::{Error, Result, suggestion};
use pipeline::{Pipeline, TableSource};
use serde_json::json;
use toml::Value;

use crate::flags::ReadFlags;

#[derive(clap::Args)]
pub struct Args {
    /// The table that the pipeline is for
    table: PathBuf,
    /// The column of labels [default: the last]
    #[arg(long, value_name = "COL")]
    target: Option<String>,
    /// The file to write [default: the table's name, with .toml, in this folder]
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    #[command(flatten)]
    read: ReadFlags,
}

pub fn run(args: Args) -> Result<()> {
    let reading = args.read.reading();
    let table = table::read(&args.table, &reading)?.table;
    let target = args.target.as_deref().or(table.names().last()).unwrap_or_default();
    if frame::find_name(target, table.names()).is_none() {
        let cure = suggestion(target, table.names());
        return Err(Error::input(format!("{} has no column `{target}`; {cure}", args.table.display())));
    }
    let stem = TableSource { path: args.table.clone(), ..TableSource::default() }.name();
    let out = args.out.unwrap_or_else(|| format!("{stem}.toml").into());
    // A pipeline's paths start from its own folder.
    let is_here = out.parent().is_none_or(|folder| folder == Path::new(""));
    let path = if is_here { args.table } else { std::path::absolute(&args.table).unwrap_or(args.table) };
    let text = format!(
        include_str!("pipeline.template"),
        path = Value::from(path.to_string_lossy().as_ref()),
        target = Value::from(target),
        read = Value::try_from(&reading).map_err(Error::failed)?,
    );
    let refuse =
        |cause| Error::input(format!("cannot make {}: {cause}; name a new file with --out", out.display()));
    File::create_new(&out)
        .map_err(refuse)?
        .write_all(text.as_bytes())
        .map_err(|cause| Error::write(&out, cause))?;
    crate::print(&format!(
        "Wrote {}, with `{target}` as the target. Edit it, then give it to `bakeoff run`.",
        out.display()
    ))
}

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
