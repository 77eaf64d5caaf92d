package manifest

import (
	"bytes"
	"encoding/json"
	"slices"

	"go.yaml.in/yaml/v3"

	"evenkeel/tools/internal/resource"
	"evenkeel/tools/internal/yamlnode"
)

// Change is an object and what it became.
type Change struct {
	Before *Object
	After  *resource.Object
}

// Rewrite returns the document with the changes made, keeping its comments and key order.
func (d *Document) Rewrite(changes []Change) ([]byte, error) {
	root, err := d.Parse()
	if err != nil {
		return nil, err
	}
	for _, change := range changes {
		node := top(root)
		for _, step := range change.Before.Path {
			node = yamlnode.Child(node, step)
		}
		if err := yamlnode.Edit(node, change.Before.Object.Object, change.After.Object); err != nil {
			return nil, change.Before.Errorf("", "%v", err)
		}
	}
	if d.JSON {
		return printJSON(root, bytes.Contains(bytes.TrimSpace(d.Text), []byte("\n")))
	}
	text, err := yamlnode.Print(root)
	if isMarker(d.Text) {
		text = append([]byte("---\n"), text...)
	}
	if bytes.Contains(d.Text, []byte("\r\n")) {
		text = bytes.ReplaceAll(text, []byte("\n"), []byte("\r\n"))
	}
	return text, err
}

func printJSON(root *yaml.Node, indent bool) ([]byte, error) {
	text := append(yamlnode.AppendJSON(nil, root), '\n')
	if !indent {
		return text, nil
	}
	var indented bytes.Buffer
	err := json.Indent(&indented, text, "", "  ")
	return indented.Bytes(), err
}

// Join writes documents as one stream, with texts[i] in place of documents[i].
// Files that hold no Kubernetes object are left out, since kubectl would refuse them.
func Join(documents []*Document, texts [][]byte) []byte {
	hasObjects := map[string]bool{}
	for _, document := range documents {
		hasObjects[document.File] = hasObjects[document.File] || document.objects > 0
	}
	onlyJSON := !slices.ContainsFunc(documents, func(d *Document) bool { return !d.JSON && hasObjects[d.File] })
	var stream []byte
	for i, document := range documents {
		if !hasObjects[document.File] {
			continue
		}
		if len(stream) > 0 && !bytes.HasSuffix(stream, []byte("\n")) {
			stream = append(stream, '\n')
		}
		if !onlyJSON && (len(stream) > 0 || document.JSON) && !isMarker(texts[i]) {
			stream = append(stream, "---\n"...)
		}
		stream = append(stream, texts[i]...)
	}
	return stream
}

func top(root *yaml.Node) *yaml.Node {
	if root.Kind == yaml.DocumentNode {
		return root.Content[0]
	}
	return root
}
