package plan

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"

	jsonv2 "github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	jsonv1 "github.com/go-json-experiment/json/v1"
)

// A plan shares a response of 4 MiB with a step's requirements.
const (
	MaxEncodedBytes = 3 << 20
	maxDecodedBytes = 64 << 20
)

// ErrTooLarge is the error of a plan that does not fit.
var ErrTooLarge = errors.New("the plan is larger than 3 MiB")

// compressors are reused, because each has a megabyte of tables: far more than a watch's plan.
var compressors = sync.Pool{New: func() any {
	zw, _ := gzip.NewWriterLevel(nil, gzip.BestSpeed) // The level is valid.
	return zw
}}

// asV1 has the format of encoding/json, which Kubernetes' types expect. Reporting errors as that package does would cost a second pass.
var asV1 = jsonv2.JoinOptions(jsonv1.DefaultOptionsV1(), jsonv1.ReportErrorsWithLegacySemantics(false),
	jsontext.EscapeForHTML(false), jsontext.EscapeForJS(false))

// Encode packs a plan as base64 of gzipped JSON.
func Encode(p *Plan) (string, error) {
	var packed bytes.Buffer
	zw := compressors.Get().(*gzip.Writer) //nolint:forcetypeassert // Nothing else is stored.
	defer compressors.Put(zw)
	zw.Reset(&packed)
	if err := errors.Join(jsonv2.MarshalWrite(zw, p, asV1), zw.Close()); err != nil {
		return "", fmt.Errorf("cannot encode the plan: %w", err)
	}
	if base64.StdEncoding.EncodedLen(packed.Len()) > MaxEncodedBytes {
		return "", ErrTooLarge
	}
	return base64.StdEncoding.EncodeToString(packed.Bytes()), nil
}

// DecodeInto reads an encoded plan into a type that has some of its fields.
func DecodeInto(encoded string, into any) error {
	zr, err := gzip.NewReader(base64.NewDecoder(base64.StdEncoding, strings.NewReader(encoded)))
	if err == nil {
		err = jsonv2.UnmarshalRead(io.LimitReader(zr, maxDecodedBytes), into, asV1)
	}
	if err != nil {
		return fmt.Errorf("cannot decode the plan: %w", err)
	}
	return nil
}

// Decode undoes Encode.
func Decode(encoded string) (*Plan, error) {
	p := &Plan{}
	if err := DecodeInto(encoded, p); err != nil {
		return nil, err
	}
	for _, item := range p.Items {
		if item == nil || slices.Contains(item.Writes, nil) {
			return nil, errors.New("cannot decode the plan: an instance, or one of its writes, is null")
		}
	}
	return p, nil
}
