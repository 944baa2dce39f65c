prompt: This crate does not compile. Make `cargo test` pass, with no unsafe code and no change to the test.
needs: cargo --version
files:
  Cargo.toml: "[package]\nname = \"queue\"\nversion = \"0.1.0\"\nedition = \"2021\"\n"
  src/lib.rs: |
    /// Appends the double of each even number.
    pub fn extend_evens(items: &mut Vec<i32>) {
        for item in items.iter() {
            if item % 2 == 0 {
                items.push(item * 2);
            }
        }
    }
  tests/queue.rs: |
    #[test]
    fn extends_once() {
        let mut items = vec![1, 2, 4];
        queue::extend_evens(&mut items);
        assert_eq!(items, [1, 2, 4, 4, 8]);
    }
script:
  - read_file: src/lib.rs
  - edit_file: { path: src/lib.rs, old_string: items.iter(), new_string: items.clone() }
expect:
  - run: cargo test --offline --quiet --test queue
  - { file: src/lib.rs, lacks: unsafe }
  - unchanged: tests
