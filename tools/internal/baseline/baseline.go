// Package baseline records findings that a team has accepted for now.
package baseline

import (
	"bytes"
	"cmp"
	"fmt"
	"os"
	"slices"

	"go.yaml.in/yaml/v3"

	"evenkeel/tools/internal/outdir"
	"evenkeel/tools/internal/policy"
	"evenkeel/tools/internal/report"
	"evenkeel/tools/internal/yamlnode"
)

const apiVersion, kind = "evenkeel/v1", "Baseline"

type file struct {
	APIVersion string  `yaml:"apiVersion"`
	Kind       string  `yaml:"kind"`
	Findings   []entry `yaml:"findings"`
}

// entry has no file, line or message, so it survives a manifest being moved or edited. Each excuses one finding.
type entry struct {
	Rule      string `yaml:"rule"`
	Kind      string `yaml:"kind"`
	Namespace string `yaml:"namespace,omitempty"`
	Name      string `yaml:"name"`
}

func entryOf(f report.Finding) entry { return entry{f.Rule, f.Kind, f.Namespace, f.Name} }

// Write records the findings that are not exempt. It replaces only an earlier baseline.
func Write(path string, findings []report.Finding) error {
	if info, err := os.Stat(path); err == nil && info.Size() > 0 {
		if _, err := read(path); err != nil {
			return fmt.Errorf("not overwriting a file that is no baseline: %w", err)
		}
	}
	content := file{APIVersion: apiVersion, Kind: kind}
	for _, finding := range findings {
		if finding.Action != policy.Exempt {
			content.Findings = append(content.Findings, entryOf(finding))
		}
	}
	slices.SortFunc(content.Findings, func(a, b entry) int {
		return cmp.Or(cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Name, b.Name), cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Rule, b.Rule))
	})
	var node yaml.Node
	if err := node.Encode(content); err != nil {
		return err
	}
	text, err := yamlnode.Print(&node)
	if err != nil {
		return err
	}
	return outdir.WriteFile(path, text)
}

// Filter returns the findings that the baseline does not excuse.
func Filter(path string, findings []report.Finding) ([]report.Finding, error) {
	entries, err := read(path)
	if err != nil {
		return nil, err
	}
	excused := map[entry]int{}
	for _, e := range entries {
		excused[e]++
	}
	return slices.DeleteFunc(slices.Clone(findings), func(finding report.Finding) bool {
		excused[entryOf(finding)]--
		return excused[entryOf(finding)] >= 0
	}), nil
}

func read(path string) ([]entry, error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	var content file
	decoder := yaml.NewDecoder(bytes.NewReader(text))
	decoder.KnownFields(true)
	if err := decoder.Decode(&content); err != nil {
		return nil, yamlnode.Locate(path, 1, err)
	}
	if content.APIVersion != apiVersion || content.Kind != kind {
		return nil, fmt.Errorf("%s:1: a baseline has apiVersion %s and kind %s", path, apiVersion, kind)
	}
	return content.Findings, nil
}
