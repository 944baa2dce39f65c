prompt: Truncate garbles text that is not ASCII. Make `go test` pass without changing the test.
needs: go version
files:
  go.mod: "module text\n\ngo 1.18\n"
  text.go: |
    package text

    // Truncate keeps the first n characters.
    func Truncate(s string, n int) string {
    	if len(s) <= n {
    		return s
    	}
    	return s[:n] + "…"
    }
  text_test.go: |
    package text

    import "testing"

    func TestTruncate(t *testing.T) {
    	for in, want := range map[string]string{"abcd": "abc…", "żółw": "żół…", "日本語": "日本語"} {
    		if got := Truncate(in, 3); got != want {
    			t.Errorf("got %q, want %q", got, want)
    		}
    	}
    }
script:
  - read_file: text.go
  - edit_file:
      path: text.go
      edits:
        - { old_string: len(s), new_string: "len([]rune(s))" }
        - { old_string: "s[:n]", new_string: "string([]rune(s)[:n])" }
expect:
  - run: go test -vet=off
  - unchanged: text_test.go
