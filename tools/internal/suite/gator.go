package suite

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/open-policy-agent/gatekeeper/v3/pkg/gator"
	"github.com/open-policy-agent/gatekeeper/v3/pkg/gator/verify"

	"evenkeel/tools/internal/parallel"
)

// gator runs each suite with the runner of `gator verify`.
func (r *Runner) gator(ctx context.Context, found *tests) ([]outcome, error) {
	outcomes, err := parallel.Map(found.yaml, func(path string) ([]outcome, error) {
		// Other YAML files, which may be broken on purpose, are none of gator's business.
		if text, err := os.ReadFile(path); err != nil || !bytes.Contains(text, []byte("test.gatekeeper.sh/")) {
			return nil, err
		}
		return verifyFile(ctx, path)
	})
	return slices.Concat(outcomes...), err
}

func verifyFile(ctx context.Context, path string) (outcomes []outcome, err error) {
	absolute, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	// A suite may refer to files anywhere on its volume.
	root := filepath.VolumeName(absolute) + string(filepath.Separator)
	files := os.DirFS(root)
	suites, err := verify.ReadSuites(files, filepath.ToSlash(strings.TrimPrefix(absolute, root)), path, false)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	runner, err := verify.NewRunner(files, func(options ...gator.Opt) (gator.Client, error) {
		return gator.NewOPAClient(false, append(options, gator.WithK8sCEL())...)
	})
	if err != nil {
		return nil, err
	}
	everything, err := verify.NewFilter("")
	if err != nil {
		return nil, err
	}
	record := func(name string, skipped bool, err error) {
		o := outcome{name: name, skipped: skipped}
		if err != nil {
			o.failure = err.Error()
		}
		outcomes = append(outcomes, o)
	}
	for _, suite := range suites {
		result := runner.Run(ctx, everything, suite)
		if len(result.TestResults) == 0 {
			record(path, result.Error == nil, result.Error)
		}
		for _, test := range result.TestResults {
			if len(test.CaseResults) == 0 {
				record(path+": "+test.Name, test.Skipped, test.Error)
			}
			for _, c := range test.CaseResults {
				record(path+": "+test.Name+"/"+c.Name, c.Skipped, c.Error)
			}
		}
	}
	return outcomes, nil
}
