package plan

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"

	jsonv2 "github.com/go-json-experiment/json"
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

// asV1 reads what encoding/json writes, in about half the time. Reporting errors as that package does would cost a second pass.
var asV1 = jsonv2.JoinOptions(jsonv1.DefaultOptionsV1(), jsonv1.ReportErrorsWithLegacySemantics(false))

// Encode packs a plan as base64 of gzipped JSON.
func Encode(p *Plan) (string, error) {
	var packed bytes.Buffer
	zw := compressors.Get().(*gzip.Writer) //nolint:forcetypeassert // Nothing else is stored.
	defer compressors.Put(zw)
	zw.Reset(&packed)
	if err := errors.Join(json.NewEncoder(zw).Encode(p), zw.Close()); err != nil {
		return "", fmt.Errorf("cannot encode the plan: %w", err)
	}
	if base64.StdEncoding.EncodedLen(packed.Len()) > MaxEncodedBytes {
		return "", ErrTooLarge
	}
	return base64.StdEncoding.EncodeToString(packed.Bytes()), nil
}

// Decode undoes Encode.
func Decode(encoded string) (*Plan, error) {
	zr, err := gzip.NewReader(base64.NewDecoder(base64.StdEncoding, strings.NewReader(encoded)))
	if err != nil {
		return nil, fmt.Errorf("cannot decode the plan: %w", err)
	}
	p := &Plan{}
	if err := jsonv2.UnmarshalRead(io.LimitReader(zr, maxDecodedBytes), p, asV1); err != nil {
		return nil, fmt.Errorf("cannot decode the plan: %w", err)
	}
	for _, item := range p.Items {
		if item == nil || slices.Contains(item.Writes, nil) {
			return nil, errors.New("cannot decode the plan: an instance, or one of its writes, is null")
		}
	}
	return p, nil
}
