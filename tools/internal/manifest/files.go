package manifest

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// MaxFileBytes is the size limit of a file or of stdin.
const MaxFileBytes = 1 << 30

var extensions = []string{".yaml", ".yml", ".json", ".jsonl", ".ndjson"}

// source loads the documents of one file.
type source func() ([]*Document, error)

type finder struct {
	sources []source
	skipped int
}

func (f *finder) add(path string, stdin io.Reader) error {
	if path == "-" {
		documents, err := readStream("<stdin>", stdin)
		f.sources = append(f.sources, func() ([]*Document, error) { return documents, nil })
		return err
	}
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return fmt.Errorf("%s: %w", path, errors.Unwrap(err))
	case info.IsDir():
		return f.walk(path)
	case isKustomization(info.Name()):
		return f.kustomize([]string{filepath.Dir(path)})
	}
	f.sources = append(f.sources, func() ([]*Document, error) { return readFile(path) })
	return nil
}

func (f *finder) walk(root string) error {
	var kustomizations []string
	// The separator makes WalkDir follow a root that is a symbolic link.
	root += string(filepath.Separator)
	err := filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		extension := strings.ToLower(filepath.Ext(path))
		switch {
		case err != nil:
			return err
		case entry.IsDir() && path != root && strings.HasPrefix(entry.Name(), "."):
			return fs.SkipDir
		case entry.IsDir() && kustomizationIn(path) != "":
			kustomizations = append(kustomizations, path)
			return fs.SkipDir
		case entry.IsDir():
		case !slices.Contains(extensions, extension) || strings.HasPrefix(entry.Name(), "._"):
			f.skipped++
		default:
			f.sources = append(f.sources, func() ([]*Document, error) { return readFound(path, extension) })
		}
		return nil
	})
	if err != nil {
		return err
	}
	return f.kustomize(kustomizations)
}

// readFound reads a file that nobody named. Other tools' JSON may have comments, so it is not parsed at all.
func readFound(path, extension string) ([]*Document, error) {
	documents, err := readFile(path)
	isManifest := slices.ContainsFunc(documents, func(d *Document) bool { return bytes.Contains(d.Text, []byte("apiVersion")) })
	if extension == ".json" && !isManifest {
		return nil, err
	}
	return documents, err
}

func readFile(path string) ([]*Document, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	if info, err := file.Stat(); err == nil && info.Size() > MaxFileBytes {
		return nil, tooLarge(path)
	}
	return readStream(path, file)
}

func readStream(name string, stream io.Reader) ([]*Document, error) {
	raw, err := io.ReadAll(io.LimitReader(stream, MaxFileBytes+1))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	if len(raw) > MaxFileBytes {
		return nil, tooLarge(name)
	}
	return split(name, raw)
}

func tooLarge(name string) error {
	return fmt.Errorf("%s:1: larger than the limit of 1 GiB for a file", name)
}
