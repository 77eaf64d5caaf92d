// Package policy reads the Rego sources: the rules, their METADATA and the libraries that they import.
package policy

import (
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"
)

// Settings is the custom part of a rule's METADATA. docs/adding-a-rule.md describes each key.
type Settings struct {
	Family    string `yaml:"family"`
	Action    Action `yaml:"action"`
	Fix       string `yaml:"fix"`
	Example   string `yaml:"example"`
	Blocks    bool   `yaml:"blocks"`
	Audit     Kinds  `yaml:"audit"`
	Admission struct {
		Always      Kinds `yaml:"always"`
		PDBWrites   Kinds `yaml:"pdbWrites"`
		OtherWrites Kinds `yaml:"otherWrites"`
	} `yaml:"admission"`
	Reads                  Kinds `yaml:"reads"`
	Related                bool  `yaml:"related"`
	WithAnnotationMutators bool  `yaml:"withAnnotationMutators"`
}

// Rule is one folder of rego/policy.
type Rule struct {
	ID          string
	Title       string
	Description string
	Settings
	module *Module
}

// Catalog is every rule and library.
type Catalog struct {
	// Rules is sorted by ID.
	Rules   []*Rule
	modules map[string]*Module
}

// Load reads a tree laid out like the rego folder.
func Load(sources fs.FS) (*Catalog, error) {
	catalog := &Catalog{modules: map[string]*Module{}}
	err := fs.WalkDir(sources, ".", func(name string, _ fs.DirEntry, err error) error {
		if err != nil || path.Ext(name) != ".rego" || strings.HasSuffix(name, "_test.rego") {
			return err
		}
		text, err := fs.ReadFile(sources, name)
		if err != nil {
			return err
		}
		module, err := parseModule(name, string(text))
		if err != nil {
			return err
		}
		return catalog.add(module)
	})
	return catalog, err
}

func (c *Catalog) add(module *Module) error {
	if other := c.modules[module.Package]; other != nil {
		return fmt.Errorf("%s: package %s is also in %s", module.Path, module.Package, other.Path)
	}
	c.modules[module.Package] = module
	id, isRule := strings.CutPrefix(path.Dir(module.Path), "policy/")
	if !isRule {
		return nil
	}
	rule := &Rule{
		ID:          id,
		Title:       module.header.Title,
		Description: strings.Join(strings.Fields(module.header.Description), " "),
		Settings:    module.header.Custom.Settings,
		module:      module,
	}
	if rule.Family == "" {
		rule.Family, _, _ = strings.Cut(id, "-")
	}
	if want := "policy." + strings.ReplaceAll(id, "-", "_"); module.Package != want {
		return fmt.Errorf("%s: the package of this folder is %s", module.Path, want)
	}
	if rule.Title == "" || rule.Description == "" || rule.Fix == "" || !slices.Contains(Actions, rule.Action) {
		return fmt.Errorf("%s: METADATA needs a title, a description, custom.fix and a valid custom.action", module.Path)
	}
	c.Rules = append(c.Rules, rule)
	return nil
}

// Rule returns the rule with this ID, or nil.
func (c *Catalog) Rule(id string) *Rule {
	for _, rule := range c.Rules {
		if rule.ID == id {
			return rule
		}
	}
	return nil
}

// IDs lists the rules' IDs.
func (c *Catalog) IDs() []string {
	ids := make([]string, len(c.Rules))
	for i, rule := range c.Rules {
		ids[i] = rule.ID
	}
	return ids
}

// Families groups rules by family. Each family is one ConstraintTemplate.
func Families(rules []*Rule) (names []string, members map[string][]*Rule) {
	members = map[string][]*Rule{}
	for _, rule := range rules {
		members[rule.Family] = append(members[rule.Family], rule)
	}
	return slices.Sorted(maps.Keys(members)), members
}
