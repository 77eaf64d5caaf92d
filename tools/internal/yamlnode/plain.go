package yamlnode

import "go.yaml.in/yaml/v3"

const (
	// MaxDepth is the deepest nesting accepted. The largest CRDs reach about 60.
	MaxDepth = 200
	// Aliases may add this many nodes, plus aliasGrowth for each node that is written out.
	aliasAllowance = 10_000
	aliasGrowth    = 50
)

// Plain returns the tree with aliases and merge keys written out, so that each node has one place.
// It refuses a tree that is too deep, that aliases blow up, or that has a collection as a key.
func Plain(node *yaml.Node) (*yaml.Node, error) {
	var found survey
	if err := found.visit(node, 0); err != nil || !found.shared {
		return node, err
	}
	budget := aliasAllowance + aliasGrowth*found.nodes
	return expand(node, node, 0, &budget)
}

type survey struct {
	nodes  int
	shared bool
}

func (s *survey) visit(node *yaml.Node, depth int) error {
	if depth > MaxDepth {
		return tooDeep(node)
	}
	s.nodes++
	s.shared = s.shared || node.Kind == yaml.AliasNode || node.Tag == "!!merge"
	for i, child := range node.Content {
		if node.Kind == yaml.MappingNode && i%2 == 0 && child.Kind&(yaml.MappingNode|yaml.SequenceNode) != 0 {
			return Errorf(child, "a key must be a string")
		}
		if err := s.visit(child, depth+1); err != nil {
			return err
		}
	}
	return nil
}

func tooDeep(node *yaml.Node) error {
	return Errorf(node, "nested deeper than the limit of %d levels", MaxDepth)
}

// expand copies a node. at is the outermost alias being expanded, which errors point to.
func expand(node, at *yaml.Node, depth int, budget *int) (*yaml.Node, error) {
	if node.Kind == yaml.AliasNode {
		if at.Kind != yaml.AliasNode {
			at = node
		}
		node = node.Alias
	}
	if *budget--; *budget < 0 {
		return nil, Errorf(at, "aliases expand the document past the limit of %d times its size", aliasGrowth)
	}
	if depth > MaxDepth {
		return nil, tooDeep(at)
	}
	copied := *node
	copied.Anchor, copied.Content = "", make([]*yaml.Node, len(node.Content))
	for i, child := range node.Content {
		var err error
		if copied.Content[i], err = expand(child, at, depth+1, budget); err != nil {
			return nil, err
		}
	}
	if copied.Kind == yaml.MappingNode {
		return &copied, mergeKeys(&copied)
	}
	return &copied, nil
}

func mergeKeys(mapping *yaml.Node) error {
	taken := map[string]bool{}
	for i := 0; i < len(mapping.Content); i += 2 {
		taken[mapping.Content[i].Value] = true
	}
	var merged []*yaml.Node
	for i := 0; i < len(mapping.Content); i += 2 {
		key, value := mapping.Content[i], mapping.Content[i+1]
		if key.Tag != "!!merge" {
			merged = append(merged, key, value)
			continue
		}
		sources := []*yaml.Node{value}
		if value.Kind == yaml.SequenceNode {
			sources = value.Content
		}
		for _, source := range sources {
			if source.Kind != yaml.MappingNode {
				return Errorf(key, "<< merges only mappings")
			}
			for j := 0; j < len(source.Content); j += 2 {
				if name := source.Content[j].Value; !taken[name] {
					taken[name] = true
					merged = append(merged, source.Content[j], source.Content[j+1])
				}
			}
		}
	}
	mapping.Content = merged
	return nil
}
