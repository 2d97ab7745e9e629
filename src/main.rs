fn main() -> std::process::ExitCode {
    playground::main()
}
