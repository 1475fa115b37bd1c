//! The `tenhertz` command.

fn main() -> std::process::ExitCode {
    tenhertz::main()
}
