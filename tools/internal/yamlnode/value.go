package yamlnode

import (
	"math"
	"reflect"
	"strconv"

	"go.yaml.in/yaml/v3"
)

// kubectl reads YAML 1.1, where these words are booleans too.
var oldBooleans = map[string]bool{
	"y": true, "Y": true, "yes": true, "Yes": true, "YES": true, "on": true, "On": true, "ON": true,
	"n": false, "N": false, "no": false, "No": false, "NO": false, "off": false, "Off": false, "OFF": false,
}

// Value converts a Plain tree to what the API server would see: JSON values, without null fields.
// Lists and mappings at the keys in skip are left out.
func Value(node *yaml.Node, skip map[string]bool) (any, error) {
	switch node.Kind {
	case yaml.DocumentNode:
		return Value(node.Content[0], skip)
	case yaml.MappingNode:
		return mapping(node, skip)
	case yaml.SequenceNode:
		list := make([]any, len(node.Content))
		for i, item := range node.Content {
			var err error
			if list[i], err = Value(item, skip); err != nil {
				return nil, err
			}
		}
		return list, nil
	default:
		return scalar(node)
	}
}

func mapping(node *yaml.Node, skip map[string]bool) (map[string]any, error) {
	fields := make(map[string]any, len(node.Content)/2)
	for i := 0; i < len(node.Content); i += 2 {
		key, child := node.Content[i], node.Content[i+1]
		if child.Kind != yaml.ScalarNode && skip[key.Value] {
			continue
		}
		value, err := Value(child, skip)
		if err != nil {
			return nil, err
		}
		if earlier, repeated := fields[key.Value]; repeated && !reflect.DeepEqual(earlier, value) {
			return nil, Errorf(key, "the key %q is set twice, to different values", key.Value)
		}
		if value != nil {
			fields[key.Value] = value
		}
	}
	return fields, nil
}

func scalar(node *yaml.Node) (any, error) {
	switch node.Tag {
	case "!!null":
		return nil, nil
	case "!!bool":
		return node.Value != "" && node.Value[0]|0x20 == 't', nil
	case "!!int", "!!float":
		if whole, err := strconv.ParseInt(node.Value, 0, 64); err == nil {
			return whole, nil
		}
		var number float64
		if err := node.Decode(&number); err != nil || math.IsInf(number, 0) || math.IsNaN(number) {
			return nil, Errorf(node, "%q is not a number that JSON can hold", node.Value)
		}
		if number == math.Trunc(number) && math.Abs(number) < 1<<53 {
			return int64(number), nil
		}
		return number, nil
	}
	if value, isBoolean := oldBooleans[node.Value]; isBoolean && node.Style == 0 {
		return value, nil
	}
	return node.Value, nil
}
