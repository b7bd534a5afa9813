package testkit

import (
	"encoding/json"
	"errors"
	"maps"

	utiljson "k8s.io/apimachinery/pkg/util/json"

	"github.com/function-maintenance/function-maintenance/apis/packed"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
)

// Unpacked is an object with all that it says in plain text. A search for what must not be in a record would miss its packed past.
func Unpacked(o *cluster.Object) map[string]any {
	status, _ := o.Object["status"].(map[string]any)
	encoded, _ := status["packed"].(string)
	if encoded == "" {
		return o.Object
	}
	var raw json.RawMessage
	var past map[string]any
	if err := errors.Join(packed.Decode(encoded, 4<<20, &raw), utiljson.Unmarshal(raw, &past)); err != nil {
		panic(err)
	}
	plain, status := maps.Clone(o.Object), maps.Clone(status)
	delete(status, "packed")
	maps.Copy(status, past)
	plain["status"] = status
	return plain
}
