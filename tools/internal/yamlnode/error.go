package yamlnode

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
)

// Error is bad input at a line of a file.
type Error struct {
	File  string
	Line  int
	Cause string
}

func (e *Error) Error() string { return fmt.Sprintf("%s:%d: %s", e.File, e.Line, e.Cause) }

// Errorf returns an error at the node's line, for Locate to complete.
func Errorf(node *yaml.Node, format string, args ...any) error {
	return &Error{Line: node.Line, Cause: fmt.Sprintf(format, args...)}
}

var (
	libraryError = regexp.MustCompile(`^(?:yaml: )?(?:unmarshal errors:\s+)?(?:line (\d+): )?(.*)`)
	unknownField = regexp.MustCompile(`^field (.*) not found in type .*`)
	wrongType    = regexp.MustCompile("^cannot unmarshal !!(\\w+)(?: `(.*)`)? into (\\S+)$")
)

// reword puts the library's decoding errors, which name Go types, in the file's own terms.
func reword(cause string) string {
	parts := wrongType.FindStringSubmatch(cause)
	if parts == nil {
		return unknownField.ReplaceAllString(cause, `unknown key "$1"`)
	}
	found := cmp.Or(map[string]string{"seq": "a list", "map": "a mapping"}[parts[1]], strconv.Quote(parts[2]))
	expected := "a mapping"
	switch goType := parts[3]; {
	case strings.HasPrefix(goType, "[]"):
		expected = "a list"
	case strings.HasPrefix(goType, "int"):
		expected = "a whole number"
	case goType == "bool":
		expected = "true or false"
	case goType == "string" || goType == "policy.Action":
		expected = "a single value"
	}
	return fmt.Sprintf("expected %s, found %s", expected, found)
}

// Locate places an error from this package or the YAML library in a file, whose text was parsed from firstLine on.
func Locate(file string, firstLine int, err error) *Error {
	located := Error{Line: 1}
	if own, ok := errors.AsType[*Error](err); ok {
		located = *own
	} else {
		parts := libraryError.FindStringSubmatch(err.Error())
		located.Cause = reword(parts[2])
		if line, err := strconv.Atoi(parts[1]); err == nil {
			located.Line = line
		}
	}
	located.File = file
	located.Line += firstLine - 1
	return &located
}
