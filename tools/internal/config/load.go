package config

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"

	"go.yaml.in/yaml/v3"

	"evenkeel/tools/internal/policy"
	"evenkeel/tools/internal/yamlnode"
)

// MaxBytes is the size limit of a configuration file. It is also what a ConfigMap can hold.
const MaxBytes = 1 << 20

// Load reads a configuration file.
func Load(path string, catalog *policy.Catalog) (*Config, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	text, err := io.ReadAll(io.LimitReader(file, MaxBytes+1))
	if err != nil {
		return nil, err
	}
	return Parse(path, text, catalog)
}

// Parse reads a configuration. Errors name the file and the line.
func Parse(file string, text []byte, catalog *policy.Catalog) (*Config, error) {
	if len(text) > MaxBytes {
		return nil, fmt.Errorf("%s:1: larger than the limit of 1 MiB", file)
	}
	documents, err := yamlnode.Parse(text)
	if err != nil {
		return nil, yamlnode.Explain(file, 1, text, err)
	}
	config := Default()
	if len(documents) == 0 {
		return config, nil
	}
	if len(documents) > 1 {
		return nil, fmt.Errorf("%s:%d: the configuration is one YAML document", file, documents[1].Line)
	}
	root, err := yamlnode.Plain(documents[0])
	if err != nil {
		return nil, yamlnode.Locate(file, 1, err)
	}
	// Decoding would merge the user's pools into the default ones.
	if yamlnode.Child(root, "pools") != nil {
		config.Pools = nil
	}

	decoder := yaml.NewDecoder(bytes.NewReader(text))
	decoder.KnownFields(true)
	if err := decoder.Decode(config); err != nil && !errors.Is(err, io.EOF) {
		return nil, yamlnode.Locate(file, 1, err)
	}

	check := validator{file: file, root: root}
	if err := check.config(config, catalog); err != nil {
		return nil, err
	}
	return config, errors.Join(check.problems...)
}
