package policy

import (
	"fmt"
	"regexp"
	"strings"

	"go.yaml.in/yaml/v3"
)

// Module is one Rego file.
type Module struct {
	Path    string
	Package string
	// Source starts at the package line.
	Source  string
	imports []string
	header  header
}

// header is the package's METADATA block.
type header struct {
	Title       string `yaml:"title"`
	Description string `yaml:"description"`
	Custom      struct {
		Settings   `yaml:",inline"`
		Parameters map[string]Schema `yaml:"parameters"`
	} `yaml:"custom"`
}

// Schema is the OpenAPI schema of a Constraint parameter.
type Schema map[string]any

// opa fmt fixes the layout of these lines, so reading them needs no full parse of the module.
var (
	packageLine  = regexp.MustCompile(`(?m)^package (\S+)`)
	importLine   = regexp.MustCompile(`\nimport data\.(lib\.\S+)`)
	parameterRef = regexp.MustCompile(`input\.parameters\.(\w+)`)
)

func parseModule(path, text string) (*Module, error) {
	text = strings.ReplaceAll(text, "\r\n", "\n")
	at := packageLine.FindStringSubmatchIndex(text)
	comment, ok := strings.CutPrefix(text, "# METADATA\n")
	if at == nil || !ok {
		return nil, fmt.Errorf("%s:1: a module starts with a METADATA block and its package", path)
	}
	module := &Module{Path: path, Package: text[at[2]:at[3]], Source: text[at[0]:]}
	for _, found := range importLine.FindAllStringSubmatch(module.Source, -1) {
		module.imports = append(module.imports, found[1])
	}
	// Gatekeeper moves libraries, but misses references to them inside calls, which then are silently undefined.
	if strings.Count(module.Source, "data.lib.") > len(module.imports) {
		return nil, fmt.Errorf("%s: refer to data.lib only in imports", path)
	}

	comment = strings.TrimSuffix(comment, module.Source)
	decoder := yaml.NewDecoder(strings.NewReader(strings.ReplaceAll("\n"+comment, "\n#", "\n")))
	decoder.KnownFields(true)
	if err := decoder.Decode(&module.header); err != nil {
		return nil, fmt.Errorf("%s: METADATA: %w", path, err)
	}
	return module, nil
}
