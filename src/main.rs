fn main() -> std::process::ExitCode {
    playground::cli::main()
}
