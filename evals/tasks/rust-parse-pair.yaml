prompt: parse_pair panics on some lines and cuts others short. Make `cargo test` pass without changing the test.
needs: cargo --version
files:
  Cargo.toml: "[package]\nname = \"pairs\"\nversion = \"0.1.0\"\nedition = \"2021\"\n"
  src/lib.rs: |
    pub fn parse_pair(line: &str) -> Option<(&str, &str)> {
        let parts: Vec<&str> = line.split('=').collect();
        Some((parts[0].trim(), parts[1].trim()))
    }
  tests/pairs.rs: |
    use pairs::parse_pair;

    #[test]
    fn parses() {
        assert_eq!(parse_pair("query = a=b"), Some(("query", "a=b")));
        assert_eq!(parse_pair("no sign"), None);
    }
script:
  - read_file: src/lib.rs
  - write_file:
      path: src/lib.rs
      content: |
        pub fn parse_pair(line: &str) -> Option<(&str, &str)> {
            line.split_once('=').map(|(key, value)| (key.trim(), value.trim()))
        }
expect:
  - run: cargo test --offline --quiet --test pairs
  - unchanged: tests
