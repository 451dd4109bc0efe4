//! Help with writing a pipeline: `bakeoff init`.

use std::fs::File;
use std::io::Write;
use std::path::{Path, PathBuf};

use bakeoff::frame::find_name;
use bakeoff::pipeline::TableSource;
use bakeoff::{Bakeoff, Error, Resources, Result, suggestion};
use toml::Value;

use crate::flags::ReadFlags;
use crate::terminal::print;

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
    let columns = Bakeoff::new(Resources::default())?.column_names(&args.table, &reading)?;
    let names = || columns.iter().map(String::as_str);
    let target = args.target.as_deref().or(names().next_back()).unwrap_or_default();
    if find_name(target, names()).is_none() {
        let hint = suggestion(target, names());
        return Err(Error::input(format!("{} has no column `{target}`; {hint}", args.table.display())));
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
    print(&format!(
        "Wrote {}, with `{target}` as the target. Edit it, then give it to `bakeoff run`.",
        out.display()
    ))
}
