//! The `mcpermit` command.

fn main() -> std::process::ExitCode {
    mcpermit::run_command_line()
}
