prompt: Callers cannot tell a missing user from other failures. Make `go test` pass without changing the test.
needs: go version
files:
  go.mod: "module users\n\ngo 1.18\n"
  errors.go: |
    package users

    import "errors"

    var ErrNotFound = errors.New("not found")
  users.go: |
    package users

    import "fmt"

    func Load(id int) error { return fmt.Errorf("user %d: %v", id, ErrNotFound) }
  users_test.go: |
    package users

    import (
    	"errors"
    	"testing"
    )

    func TestLoad(t *testing.T) {
    	if err := Load(7); !errors.Is(err, ErrNotFound) || err.Error() != "user 7: not found" {
    		t.Fatalf("got %#v", err)
    	}
    }
script:
  - read_file: users.go
  - edit_file: { path: users.go, old_string: "%v", new_string: "%w" }
expect:
  - run: go test -vet=off
  - unchanged: users_test.go
