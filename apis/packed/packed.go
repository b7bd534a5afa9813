// Package packed writes a value as one string: base64 of gzipped JSON.
// Crossplane holds each field of an object several times over, at about a hundred bytes each, and a string only once.
package packed

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"errors"
	"io"
	"strings"
	"sync"

	jsonv2 "github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	jsonv1 "github.com/go-json-experiment/json/v1"
)

// Compressors and decompressors are reused, because their tables are far larger than most values.
var (
	compressors = sync.Pool{New: func() any {
		zw, _ := gzip.NewWriterLevel(nil, gzip.BestSpeed) // The level is valid.
		return zw
	}}
	decompressors = sync.Pool{New: func() any { return &gzip.Reader{} }}
)

// asV1 has the format of encoding/json, which Kubernetes' types expect. Reporting errors as that package does would cost a second pass.
var asV1 = jsonv2.JoinOptions(jsonv1.DefaultOptionsV1(), jsonv1.ReportErrorsWithLegacySemantics(false),
	jsontext.EscapeForHTML(false), jsontext.EscapeForJS(false))

// Encode packs any value that JSON can hold.
func Encode(value any) (string, error) {
	var compressed bytes.Buffer
	zw := compressors.Get().(*gzip.Writer) //nolint:forcetypeassert // Nothing else is stored.
	defer compressors.Put(zw)
	zw.Reset(&compressed)
	if err := errors.Join(jsonv2.MarshalWrite(zw, value, asV1), zw.Close()); err != nil {
		return "", err
	}
	return base64.StdEncoding.EncodeToString(compressed.Bytes()), nil
}

// Decode undoes Encode. It fails on more than maxBytes of JSON.
func Decode(encoded string, maxBytes int64, into any) error {
	zr := decompressors.Get().(*gzip.Reader) //nolint:forcetypeassert // Nothing else is stored.
	defer decompressors.Put(zr)
	compressed, err := base64.StdEncoding.DecodeString(strings.TrimSpace(encoded))
	if err != nil {
		return err
	}
	if err := zr.Reset(bytes.NewReader(compressed)); err != nil {
		return err
	}
	return jsonv2.UnmarshalRead(io.LimitReader(zr, maxBytes), into, asV1)
}
