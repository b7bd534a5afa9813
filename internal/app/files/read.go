package files

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

const (
	// MaxFileBytes is the largest file or standard input.
	MaxFileBytes = 64 << 20
	// MaxDepth is the deepest nesting of mappings and lists.
	MaxDepth = 200
	// MaxAliasValues is the most values that aliases may add to one file.
	MaxAliasValues = 1_000_000

	stdinName = "standard input"
)

var errTooLarge = fmt.Errorf("it is larger than %d MiB; split it into several files", MaxFileBytes>>20)

// A Document is one object and the place it came from.
type Document struct {
	// Source reads like "fleet.yaml, document 3".
	Source string
	// File is the path that ReadDocuments opened. It is empty for standard input.
	File string
	// Object must go through Resolve before it is used as unstructured content.
	Object map[string]any
	// repeat tells of a key that appears twice. Object has the later value.
	repeat error
}

// ReadDocuments returns the objects in files, in directories, and in stdin for the path
// "-". A directory is read recursively in the order of its names: the files that
// end in .yaml, .yml or .json, leaving out hidden entries and linked directories.
func ReadDocuments(paths []string, stdin io.Reader) ([]Document, error) {
	return refuseRepeats(readDocuments(paths, stdin, func(Warning) {}))
}

func readDocuments(paths []string, stdin io.Reader, warn func(Warning)) ([]Document, error) {
	var all []Document
	for _, path := range paths {
		files, err := filesAt(path, warn)
		if err != nil {
			return nil, err
		}
		for _, file := range files {
			documents, err := readFile(file, stdin)
			if err != nil {
				return nil, err
			}
			all = append(all, documents...)
		}
	}
	return all, nil
}

func filesAt(path string, warn func(Warning)) ([]string, error) {
	if path == "-" || !isDirectory(path) {
		return []string{path}, nil
	}
	var files []string
	// The separator makes the walk enter a root that is itself a link.
	root := path + string(filepath.Separator)
	err := filepath.WalkDir(root, func(file string, entry fs.DirEntry, err error) error {
		hidden := file != root && strings.HasPrefix(entry.Name(), ".")
		switch {
		case err != nil:
			return cannotRead(file, err)
		case hidden && entry.IsDir():
			return filepath.SkipDir
		case strings.EqualFold(strings.TrimSuffix(entry.Name(), filepath.Ext(file)), "kustomization"):
			// It is no object of a cluster, and need not have a kind.
			warn(Warning{file, "it is left out, so its patches, its namespace and its other resources do not count",
				"to have them count, pipe the output of kubectl kustomize into -f -"})
			return nil
		case !hidden && entry.Type() == fs.ModeSymlink && isDirectory(file):
			warn(Warning{file, "it is left out, because it is a link to a directory", "to read it, name it with -f"})
			return nil
		case hidden || !slices.Contains([]string{".yaml", ".yml", ".json"}, strings.ToLower(filepath.Ext(file))):
			return nil
		}
		info, err := os.Stat(file)
		if err != nil {
			return cannotRead(file, err)
		}
		if info.Mode().IsRegular() {
			files = append(files, file)
		}
		return nil
	})
	if err == nil && len(files) == 0 {
		err = cannotRead(path, errors.New("the directory has no .yaml, .yml or .json file"))
	}
	return files, err
}

// isDirectory is false of a path that cannot be read, because opening it reports that.
func isDirectory(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

func readFile(path string, stdin io.Reader) ([]Document, error) {
	if path == "-" {
		if stdin == nil {
			return nil, cannotRead(stdinName, errors.New("there is none; name a file"))
		}
		return readAll(stdinName, stdin)
	}
	f, err := os.Open(path) //nolint:gosec // Reading the user's files is the purpose.
	if err != nil {
		return nil, cannotRead(path, err)
	}
	defer func() { _ = f.Close() }()
	if info, err := f.Stat(); err == nil && info.Size() > MaxFileBytes {
		return nil, cannotRead(path, errTooLarge)
	}
	documents, err := readAll(path, f)
	for i := range documents {
		documents[i].File = path
	}
	return documents, err
}

func readAll(name string, r io.Reader) ([]Document, error) {
	data, err := io.ReadAll(io.LimitReader(r, MaxFileBytes+1))
	if err != nil {
		return nil, cannotRead(name, err)
	}
	return parse(name, data)
}

func cannotRead(name string, err error) error {
	if path := (*fs.PathError)(nil); errors.As(err, &path) {
		err = path.Err // Its text would repeat the name.
	}
	return fmt.Errorf("cannot read %s: %w", name, err)
}
