package policy

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/open-policy-agent/opa/v1/ast"
)

// Program is some rules with only the libraries that they import, laid out as Gatekeeper requires.
type Program struct {
	Entry      string
	Libs       []string
	Parameters map[string]Schema
}

// Gatekeeper lets a template refer to nothing but data.lib and data.inventory. YAML block scalars cannot start with tabs.
var forTemplate = strings.NewReplacer(
	"package policy.", "package lib.policy.", "import data.policy", "import data.lib.policy",
	"package screens.", "package lib.screens.", "import data.screens", "import data.lib.screens",
	"\t", "  ",
)

// Link gathers the program for the rules.
func (c *Catalog) Link(rules []*Rule) (*Program, error) {
	roots := []string{"entry"}
	for _, rule := range rules {
		roots = append(roots, rule.module.Package)
		if screen := "screens." + rule.Family; c.modules[screen] != nil {
			roots = append(roots, screen)
		}
	}
	modules, err := c.Closure(roots...)
	if err != nil {
		return nil, err
	}
	program := &Program{Parameters: map[string]Schema{}}
	for _, module := range modules {
		maps.Copy(program.Parameters, module.header.Custom.Parameters)
		if source := forTemplate.Replace(module.Source); module.Package == "entry" {
			program.Entry = source
		} else {
			program.Libs = append(program.Libs, source)
		}
	}
	for _, module := range modules {
		for _, ref := range parameterRef.FindAllStringSubmatch(module.Source, -1) {
			if program.Parameters[ref[1]] == nil {
				return nil, fmt.Errorf("%s: parameter %s is not declared in custom.parameters", module.Path, ref[1])
			}
		}
	}
	return program, nil
}

// Closure returns the packages and all that they import, sorted.
func (c *Catalog) Closure(packages ...string) ([]*Module, error) {
	found := map[string]*Module{}
	for pending := slices.Clone(packages); len(pending) > 0; pending = pending[1:] {
		name := pending[0]
		if found[name] != nil {
			continue
		}
		module := c.modules[name]
		if module == nil {
			return nil, fmt.Errorf("there is no Rego package %s", name)
		}
		found[name] = module
		pending = append(pending, module.imports...)
	}
	return slices.SortedFunc(maps.Values(found), func(a, b *Module) int { return strings.Compare(a.Package, b.Package) }), nil
}

// constant decodes a rule whose value is a literal, so that Go and Rego share one table.
func constant[T any](c *Catalog, pkg, name string) (value T, err error) {
	module := c.modules[pkg]
	if module == nil {
		return value, fmt.Errorf("there is no Rego package %s", pkg)
	}
	parsed, err := ast.ParseModule(module.Path, module.Source)
	if err != nil {
		return value, err
	}
	for _, rule := range parsed.Rules {
		if string(rule.Head.Name) != name {
			continue
		}
		native, err := ast.JSON(rule.Head.Value.Value)
		if err != nil {
			return value, fmt.Errorf("%s: %s: %w", module.Path, name, err)
		}
		text, err := json.Marshal(native)
		if err != nil {
			return value, err
		}
		err = json.Unmarshal(text, &value)
		return value, err
	}
	return value, fmt.Errorf("%s has no rule %s", module.Path, name)
}
