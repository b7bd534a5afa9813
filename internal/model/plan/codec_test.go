package plan_test

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"io"
	"slices"
	"testing"

	"github.com/function-maintenance/function-maintenance/internal/model/plan"
)

// FuzzDecode gives the plan's reader any JSON, and any text. What it takes must survive another step.
func FuzzDecode(f *testing.F) {
	f.Add(`{"mode": "Tick", "now": "2027-03-01T12:00:00Z", "fleet": {"status": {"slots": [{"id": "a", "uid": "u"}]}}, "instances": [
		{"name": "a", "uid": "u", "granted": "Upgrade", "status": {"run": {"phase": "Applying"}}, "writes": [{"apiVersion": "v1", "kind": "A"}]}]}`)
	f.Add(`{"instances": [null]}`)
	f.Add(`{"instances": [{"writes": [null], "record": {"requests": {"a": null}}}]}`)
	f.Fuzz(func(t *testing.T, input string) {
		_, _ = plan.Decode(input)
		var packed bytes.Buffer
		zw, _ := gzip.NewWriterLevel(&packed, gzip.NoCompression)
		if _, err := io.WriteString(zw, input); err != nil || zw.Close() != nil {
			t.Fatal("cannot pack the input")
		}
		p, err := plan.Decode(base64.StdEncoding.EncodeToString(packed.Bytes()))
		if err != nil {
			return
		}
		for _, item := range p.Items {
			if slices.Contains(item.Writes, nil) {
				t.Fatal("a write is nil")
			}
		}
		p.AddForeignHolds([]plan.ForeignHold{{Instance: "*"}})
		encoded, err := plan.Encode(p)
		if err != nil {
			return
		}
		again, err := plan.Decode(encoded)
		if err != nil || plan.Fingerprint(again) != plan.Fingerprint(p) {
			t.Fatalf("the plan changes on its way to the next step: %v", err)
		}
	})
}
