package report

import (
	"cmp"
	"io"
	"net/url"
	"path/filepath"
	"slices"
	"strings"

	"evenkeel/tools/internal/policy"
)

type sarifLog struct {
	Schema  string     `json:"$schema"`
	Version string     `json:"version"`
	Runs    []sarifRun `json:"runs"`
}

type sarifRun struct {
	Tool struct {
		Driver struct {
			Name    string      `json:"name"`
			Version string      `json:"version"`
			Rules   []sarifRule `json:"rules"`
		} `json:"driver"`
	} `json:"tool"`
	Results []sarifResult `json:"results"`
}

type sarifText struct {
	Text string `json:"text"`
}

type sarifRule struct {
	ID    string    `json:"id"`
	Short sarifText `json:"shortDescription,omitzero"`
	Full  sarifText `json:"fullDescription,omitzero"`
	Help  sarifText `json:"help,omitzero"`
}

type sarifResult struct {
	RuleID       string              `json:"ruleId"`
	Level        string              `json:"level"`
	Message      sarifText           `json:"message"`
	Locations    []sarifLocation     `json:"locations"`
	Suppressions []map[string]string `json:"suppressions,omitempty"`
}

type sarifLocation struct {
	Physical struct {
		Artifact struct {
			URI string `json:"uri"`
		} `json:"artifactLocation"`
		Region struct {
			StartLine int `json:"startLine"`
		} `json:"region"`
	} `json:"physicalLocation,omitzero"`
	Logical []map[string]string `json:"logicalLocations"`
}

var (
	sarifLevels = map[policy.Action]string{policy.Deny: "error", policy.Warn: "warning"}
	// In a SARIF message, brackets make a link and braces a placeholder.
	sarifMessage = strings.NewReplacer("[", `\[`, "]", `\]`, "{", "{{", "}", "}}")
)

func writeSARIF(out io.Writer, r *Report) error {
	run := sarifRun{Results: []sarifResult{}}
	driver := &run.Tool.Driver
	driver.Name, driver.Version, driver.Rules = "evenkeel", r.Version, []sarifRule{}
	for _, f := range r.Findings {
		if !slices.ContainsFunc(driver.Rules, func(rule sarifRule) bool { return rule.ID == f.Rule }) {
			described := sarifRule{ID: f.Rule}
			if rule := r.Catalog.Rule(f.Rule); rule != nil {
				described = sarifRule{f.Rule, sarifText{rule.Title}, sarifText{rule.Description}, sarifText{rule.Fix}}
			}
			driver.Rules = append(driver.Rules, described)
		}
		location := sarifLocation{Logical: []map[string]string{{"fullyQualifiedName": Visible(f.object())}}}
		if f.File != "" {
			location.Physical.Artifact.URI, location.Physical.Region.StartLine = fileURI(f.File), f.Line
		}
		result := sarifResult{
			RuleID: f.Rule, Level: cmp.Or(sarifLevels[f.Action], "note"),
			Message: sarifText{sarifMessage.Replace(Visible(f.Message))}, Locations: []sarifLocation{location},
		}
		if f.Action == policy.Exempt {
			result.Suppressions = []map[string]string{{"kind": "external"}}
		}
		run.Results = append(run.Results, result)
	}
	return encodeJSON(out, sarifLog{"https://json.schemastore.org/sarif-2.1.0.json", "2.1.0", []sarifRun{run}})
}

func fileURI(path string) string {
	uri := url.URL{Path: filepath.ToSlash(path)}
	if filepath.IsAbs(path) {
		uri.Scheme, uri.Path = "file", "/"+strings.TrimPrefix(uri.Path, "/")
	}
	return uri.String()
}
