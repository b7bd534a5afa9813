package simulation_test

import (
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"path/filepath"

	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
)

var traceTo = flag.String("trace", "", "Put each seed's writes into a file in this folder, so that two commits can be compared with diff")

// traceWrites notes all that an attempt wants to write, whether or not it lands.
func (w *world) traceWrites(op *operation, writes []*cluster.Object) {
	if *traceTo == "" {
		return
	}
	for _, write := range writes {
		w.written = fmt.Appendf(w.written, "%s %s\n", op.name, must(json.Marshal(write.Object)))
	}
}

func (w *world) saveWrites(seed uint64) error {
	if *traceTo == "" || w == nil {
		return nil
	}
	return os.WriteFile(filepath.Join(*traceTo, fmt.Sprintf("%05d", seed)), w.written, 0o600)
}
