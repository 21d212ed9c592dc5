//! `explain` and `schema`.

use clap::{Args, ValueEnum};

use super::output::{self, Exit};
use crate::error::{Error, Result};
use crate::ops::check::ConfigFile;
use crate::profile::{Descriptor, schema_of};
use crate::secrets::label;
use crate::settings::SettingsFile;

use crate::{report, rules};

#[derive(Args)]
pub struct ExplainArgs {
    /// The rule's ID, as a finding shows it
    rule: Option<String>,
    /// Print every rule as one Markdown page
    #[arg(long, conflicts_with = "rule")]
    markdown: bool,
}

pub fn explain(args: &ExplainArgs) -> Result<Exit> {
    match args.rule.as_deref().map(|id| rules::find(id).ok_or(id)) {
        None if args.markdown => output::print(&report::rule_manual()),
        None => output::table(
            &rules::ALL
                .iter()
                .map(|rule| [rule.id.to_owned(), rule.summary.to_owned()])
                .collect::<Vec<_>>(),
        ),
        Some(Ok(rule)) => output::print(&report::explanation(rule)),
        Some(Err(id)) => {
            return Err(Error::Unsuitable(format!(
                "there is no rule `{}`; {}",
                label(id),
                rules::advice_for_unknown(id)
            )));
        }
    }
    Ok(Exit::Success)
}

#[derive(Clone, Copy, ValueEnum)]
pub enum SchemaName {
    Descriptor,
    Settings,
    /// mcpermit.toml
    Config,
}

pub fn schema(name: SchemaName) -> Exit {
    output::print(&match name {
        SchemaName::Descriptor => schema_of::<Descriptor>(),
        SchemaName::Settings => schema_of::<SettingsFile<'_>>(),
        SchemaName::Config => schema_of::<ConfigFile>(),
    });
    Exit::Success
}
