package archive

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/function-maintenance/function-maintenance/internal/edge/notify"
)

// MaxFileBytes is the largest file of events, once it is unpacked.
const MaxFileBytes = 256 << 20

// Rest is the input that holds Kubernetes objects, and no events.
type Rest struct {
	Paths []string
	// Stdin is the content of the path "-", of pipes and of packed files.
	Stdin []byte
	// Written is when the newest of them was last written. For a pipe that is now.
	Written time.Time
}

// Read takes the events out of files, directories and "-".
func Read(paths []string, stdin io.Reader) (*Archive, Rest, error) {
	r := &reader{Archive: &Archive{Tallies: map[string][]notify.Tally{}}}
	for _, path := range paths {
		var err error
		if path == "-" {
			err = r.read(path, stdin, true)
		} else if info, _ := os.Stat(path); info != nil && info.IsDir() {
			err = r.readDirectory(path)
		} else {
			err = r.readFile(path, true)
		}
		if err != nil {
			return nil, Rest{}, err
		}
	}
	return r.Archive, r.rest, nil
}

type reader struct {
	*Archive
	rest Rest
}

// readDirectory looks into files of any name, because stores name them after an event's id or time.
func (r *reader) readDirectory(path string) error {
	// The separator makes the walk enter a root that is itself a link.
	root := path + string(filepath.Separator)
	return filepath.WalkDir(root, func(file string, entry fs.DirEntry, err error) error {
		if err != nil {
			return cannotRead(file, err)
		}
		hidden := file != root && strings.HasPrefix(entry.Name(), ".")
		if hidden && entry.IsDir() {
			return filepath.SkipDir
		}
		if info, _ := os.Stat(file); hidden || info != nil && !info.Mode().IsRegular() ||
			strings.EqualFold(strings.TrimSuffix(entry.Name(), filepath.Ext(file)), "kustomization") {
			return nil
		}
		return r.readFile(file, hasExtension(strings.TrimSuffix(file, ".gz"), ".yaml", ".yml", ".json"))
	})
}

func hasExtension(path string, extensions ...string) bool {
	return slices.Contains(extensions, strings.ToLower(filepath.Ext(path)))
}

func (r *reader) readFile(path string, mayHoldObjects bool) error {
	f, err := os.Open(path) //nolint:gosec // Reading the user's files is the purpose.
	if err != nil {
		return cannotRead(path, err)
	}
	defer func() { _ = f.Close() }()
	return r.read(path, f, mayHoldObjects)
}

func (r *reader) read(path string, in io.Reader, mayHoldObjects bool) error {
	raw, err := readAll(in)
	if err != nil {
		return cannotRead(path, err)
	}
	data, err := unpack(raw)
	switch {
	case err != nil:
	case hasExtension(path, ".jsonl", ".ndjson"), holdsEvents(data):
		err = r.addAll(data)
	case !mayHoldObjects:
		r.Skipped = append(r.Skipped, path)
	default:
		r.rest.add(path, data)
	}
	if err != nil {
		return cannotRead(path, err)
	}
	return nil
}

func (r *Rest) add(path string, data []byte) {
	info, err := os.Stat(path)
	// A stream can be read only once, such as a shell's <(…).
	stream, written := path == "-" || err != nil || !info.Mode().IsRegular(), time.Now()
	if !stream {
		written = info.ModTime()
	}
	if written.After(r.Written) && len(bytes.TrimSpace(data)) > 0 {
		r.Written = written
	}
	if stream || hasExtension(path, ".gz") {
		if len(r.Stdin) > 0 {
			r.Stdin = append(r.Stdin, "\n---\n"...)
		}
		path, r.Stdin = "-", append(r.Stdin, data...)
	}
	r.Paths = append(r.Paths, path)
}

func readAll(in io.Reader) ([]byte, error) {
	data, err := io.ReadAll(io.LimitReader(in, MaxFileBytes+1))
	if len(data) > MaxFileBytes {
		return nil, fmt.Errorf("it is larger than %d MiB; split it into several files", MaxFileBytes>>20)
	}
	return data, err
}

// unpack undoes gzip and UTF-16. It drops each byte order mark, because files that were joined have one in the middle.
func unpack(data []byte) ([]byte, error) {
	if unzipped, err := gzip.NewReader(bytes.NewReader(data)); err == nil {
		if data, err = readAll(unzipped); err != nil {
			return nil, err
		}
	}
	data, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	return bytes.ReplaceAll(data, []byte("\ufeff"), nil), err
}

// holdsEvents is true of JSON that does not begin with a Kubernetes object, and of events whose first is damaged.
func holdsEvents(data []byte) bool {
	var first json.RawMessage
	if json.NewDecoder(bytes.NewReader(data)).Decode(&first) != nil {
		return bytes.Contains(data, []byte(`"specversion"`)) && bytes.Contains(data, []byte(`"`+notify.TypePrefix))
	}
	var object struct{ APIVersion, Kind any }
	return first[0] == '[' || first[0] == '{' && json.Unmarshal(first, &object) == nil && object.APIVersion == nil && object.Kind == nil
}

func (a *Archive) addAll(data []byte) error {
	for d := json.NewDecoder(bytes.NewReader(data)); ; {
		start := len(data) - len(bytes.TrimLeft(data[d.InputOffset():], " \t\r\n"))
		var value json.RawMessage
		err := d.Decode(&value)
		switch {
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			err = fmt.Errorf("the JSON that begins here is damaged (%w); mend or remove it", err)
		default:
			err = a.add(value)
		}
		if err != nil {
			return fmt.Errorf("line %d: %w", bytes.Count(data[:start], []byte("\n"))+1, err)
		}
	}
}

func cannotRead(path string, err error) error {
	if path == "-" {
		path = "standard input"
	}
	if inner, ok := errors.AsType[*fs.PathError](err); ok {
		err = inner.Err // Its text would repeat the name.
	}
	return fmt.Errorf("cannot read %s: %w", path, err)
}
