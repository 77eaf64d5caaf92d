package main

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"errors"
	"io/fs"
	"testing/fstest"
	"time"
)

type file struct {
	name string
	mode fs.FileMode
	data []byte
}

// tree gives every file one time, so that the same source gives the same archive.
func tree(files []file) fs.FS {
	inMemory := fstest.MapFS{}
	for _, f := range files {
		inMemory[f.name] = &fstest.MapFile{Data: f.data, Mode: f.mode, ModTime: time.Date(2000, 1, 1, 0, 0, 0, 0, time.UTC)}
	}
	return inMemory
}

func tarGzip(files ...file) ([]byte, error) {
	var out bytes.Buffer
	compressor := gzip.NewWriter(&out)
	archive := tar.NewWriter(compressor)
	err := errors.Join(archive.AddFS(tree(files)), archive.Close(), compressor.Close())
	return out.Bytes(), err
}

func zipped(files ...file) ([]byte, error) {
	var out bytes.Buffer
	archive := zip.NewWriter(&out)
	err := errors.Join(archive.AddFS(tree(files)), archive.Close())
	return out.Bytes(), err
}
