package manifest

import (
	"fmt"
	"reflect"

	"evenkeel/tools/internal/yamlnode"
)

// Unique returns the objects with exact repeats dropped. Two different objects with one identity are an error:
// a cluster would hold whichever was applied last.
func (s *Set) Unique() ([]*Object, error) {
	seen := make(map[ID]*Object, len(s.Objects))
	unique := make([]*Object, 0, len(s.Objects))
	for _, object := range s.Objects {
		earlier := seen[object.ID()]
		switch {
		case earlier == nil:
			seen[object.ID()] = object
		case object.GetGenerateName() == object.GetName():
			object.SetName(fmt.Sprintf("%s%d", object.GetName(), len(unique)))
		case reflect.DeepEqual(earlier.written(), object.written()):
			continue
		default:
			file, line := earlier.Locate("metadata.name")
			return nil, object.Errorf("metadata.name", "a different object with this identity is at %s:%d; check each environment by itself", file, line)
		}
		unique = append(unique, object)
	}
	return unique, nil
}

// written returns the whole object, with the fields that the Reader skipped.
func (o *Object) written() any {
	node, err := o.Document.tree()
	if err != nil {
		return err
	}
	for _, step := range o.Path {
		node = yamlnode.Child(node, step)
	}
	value, err := yamlnode.Value(node, nil)
	if err != nil {
		return err
	}
	if fields, ok := value.(map[string]any); ok {
		fields["metadata"] = o.Object.Object["metadata"]
	}
	return value
}
