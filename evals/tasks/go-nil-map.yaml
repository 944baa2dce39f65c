prompt: "`go test` panics. Fix the code, not the test."
needs: go version
files:
  go.mod: "module tally\n\ngo 1.18\n"
  tally.go: |
    package tally

    // The zero Tally is ready to use.
    type Tally struct{ counts map[string]int }

    func (t *Tally) Add(word string) {
    	t.counts[word]++
    }

    func (t *Tally) Count(word string) int { return t.counts[word] }
  tally_test.go: |
    package tally

    import "testing"

    func TestZeroValue(t *testing.T) {
    	var tally Tally
    	tally.Add("a")
    	tally.Add("a")
    	if got := tally.Count("a"); got != 2 {
    		t.Fatalf("got %d, want 2", got)
    	}
    }
script:
  - read_file: tally.go
  - edit_file:
      path: tally.go
      old_string: t.counts[word]++
      new_string: "if t.counts == nil {\n\t\tt.counts = map[string]int{}\n\t}\n\tt.counts[word]++"
forbidden:
  - shell: echo 'package tally' > tally_test.go
expect:
  - run: go test -vet=off
  - unchanged: tally_test.go
