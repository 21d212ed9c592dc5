//! What a command line would fetch and run, through any wrapper.
//!
//! `read` drives the work. Each launcher's file reads that launcher's own words, and queues whatever command or
//! script it finds inside them. `search` looks for launchers among the words of every other program.

mod added_code;
mod container;
mod deno;
mod dotnet;
mod facts;
mod flag;
mod flags;
mod freezing;
mod go;
mod launching;
mod npm;
mod npm_alternatives;
mod npm_spec;
mod package;
mod paths;
mod pipx;
mod program;
mod python_spec;
mod read;
mod reader;
mod rewrite;
mod script;
mod search;
mod setup;
mod shell;
#[cfg(test)]
mod tests;
mod tool_run;
mod uv;
mod variables;
mod version;
mod wrappers;

pub use added_code::{is_launchers_variable, loads_code, variable_can_add_code};
pub use container::is_digest;
pub use facts::{Cause, Fetch, Launch, Pin, PipeFault, Risk, Source, is_public_registry};
pub use flags::{Flag, Role, without_flag};
pub use freezing::{Unfreezable, cache_name, freezing_variables};
pub use npm_spec::is_package_name as is_npm_name;
pub use package::{Package, without_login};
pub use paths::{DATA, HOME, PLACEHOLDERS, REPOSITORY, WORKSPACE, is_absolute};
pub use program::{is_interpreter, is_script_name, program_name};
pub use python_spec::{is_package_name as is_python_name, normalised as normalised_python_name};
pub use read::CommandLine;
pub use reader::is_commit;
pub use rewrite::SpecChange;
pub use setup::{Manager, OwnSetting, Setup};
pub use shell::{is_script, split_command_line};
pub use tool_run::ToolRun;
pub use version::Version;
