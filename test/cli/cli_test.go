// Package cli runs the built binary through the cases in testdata, which pin stdout, stderr and the exit code.
package cli

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/stretchr/testify/require"
)

var update = flag.Bool("update", false, "rewrite the expected output in the cases")

// root is the checkout, and bin the folder of the binary under test.
var root, bin string

func TestMain(m *testing.M) {
	if err := run(m); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

// run installs the binary far from the checkout, as a user would.
func run(m *testing.M) (err error) {
	if root, err = filepath.Abs("../.."); err != nil {
		return err
	}
	if bin, err = os.MkdirTemp("", "evenkeel-cli-"); err != nil {
		return err
	}
	defer os.RemoveAll(bin)
	install := exec.CommandContext(context.Background(), "go", "install", "./tools/evenkeel")
	install.Dir, install.Env, install.Stderr = root, append(os.Environ(), "GOBIN="+bin), os.Stderr
	if err := install.Run(); err != nil {
		return err
	}
	if m.Run() != 0 {
		return errors.New("the tests failed")
	}
	return nil
}

// trackSources opens every source of the binary, which is how `go test` learns that its cached result depends on them.
func trackSources(t *testing.T) {
	t.Helper()
	for _, folder := range []string{"tools", "rego", "templates", "constraints", "mutations", "examples"} {
		require.NoError(t, filepath.WalkDir(filepath.Join(root, folder), func(path string, _ fs.DirEntry, err error) error {
			_, statErr := os.Stat(path)
			return errors.Join(err, statErr)
		}))
	}
}

func TestCases(t *testing.T) {
	trackSources(t)
	testscript.Run(t, testscript.Params{
		Dir: "testdata", UpdateScripts: *update, RequireExplicitExec: true,
		Setup: func(env *testscript.Env) error {
			env.Setenv("PATH", bin+string(os.PathListSeparator)+env.Getenv("PATH"))
			env.Setenv("ROOT", root)
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"exits": exits},
	})
}

// exits CODE ARGS... runs evenkeel and requires the exit code.
func exits(ts *testscript.TestScript, _ bool, args []string) {
	code := 0
	if err := ts.Exec("evenkeel", args[1:]...); err != nil {
		exit, ok := errors.AsType[*exec.ExitError](err)
		if !ok {
			ts.Fatalf("%v", err)
		}
		code = exit.ExitCode()
	}
	if strconv.Itoa(code) != args[0] {
		ts.Fatalf("exit code %d, want %s", code, args[0])
	}
}
