package yamlnode

import (
	"bytes"
	"maps"
	"reflect"
	"slices"

	"go.yaml.in/yaml/v3"
)

// Edit makes in a Plain tree the changes that turn before into after, and touches nothing else.
func Edit(node *yaml.Node, before, after any) error {
	if reflect.DeepEqual(before, after) {
		return nil
	}
	if len(node.Content) == 0 && node.Kind != yaml.ScalarNode {
		node.Style = 0 // What is added to {} or [] reads better as a block.
	}
	switch after := after.(type) {
	case map[string]any:
		if before, ok := before.(map[string]any); ok && node.Kind == yaml.MappingNode {
			return editMapping(node, before, after)
		}
	case []any:
		if before, ok := before.([]any); ok && len(before) <= len(after) && len(before) == len(node.Content) {
			return editSequence(node, before, after)
		}
	}
	head, line := node.HeadComment, node.LineComment
	if err := node.Encode(after); err != nil {
		return err
	}
	node.HeadComment = head
	if node.Kind == yaml.ScalarNode {
		node.LineComment = line
	} else if head == "" {
		node.HeadComment = line
	}
	return nil
}

func editMapping(node *yaml.Node, before, after map[string]any) error {
	for i := len(node.Content) - 2; i >= 0; i -= 2 {
		if key := node.Content[i].Value; before[key] != nil && after[key] == nil {
			node.Content = slices.Delete(node.Content, i, i+2)
		}
	}
	for _, key := range slices.Sorted(maps.Keys(after)) {
		if reflect.DeepEqual(before[key], after[key]) {
			continue
		}
		child := Child(node, key)
		if child == nil {
			child = &yaml.Node{}
			node.Content = append(node.Content, &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Value: key}, child)
		}
		if err := Edit(child, before[key], after[key]); err != nil {
			return err
		}
	}
	return nil
}

func editSequence(node *yaml.Node, before, after []any) error {
	for i, item := range after {
		var old any
		if i < len(before) {
			old = before[i]
		} else {
			node.Content = append(node.Content, &yaml.Node{})
		}
		if err := Edit(node.Content[i], old, item); err != nil {
			return err
		}
	}
	return nil
}

// Print writes the tree as YAML, indented as its source was.
func Print(node *yaml.Node) ([]byte, error) {
	var out bytes.Buffer
	encoder := yaml.NewEncoder(&out)
	encoder.SetIndent(2)
	if !indentsLists(node) {
		encoder.CompactSeqIndent()
	}
	if err := encoder.Encode(node); err != nil {
		return nil, err
	}
	err := encoder.Close()
	return out.Bytes(), err
}

// indentsLists reports whether some list's dashes stand to the right of its key.
func indentsLists(node *yaml.Node) bool {
	for i, child := range node.Content {
		isBlockList := child.Kind == yaml.SequenceNode && child.Style == 0 && child.Line > 0
		if node.Kind == yaml.MappingNode && isBlockList && child.Line > node.Content[i-1].Line {
			return child.Column > node.Content[i-1].Column
		}
		if indentsLists(child) {
			return true
		}
	}
	return false
}
