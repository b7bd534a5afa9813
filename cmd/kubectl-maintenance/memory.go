package main

import (
	"runtime/debug"
	"runtime/metrics"
	"time"
)

// spareBytes is how much garbage may pile up between two collections, unless that is less than the live heap.
const spareBytes = 320 << 20

// paceCollector collects seldom, because a forecast makes much garbage. That of a large fleet also keeps much,
// and three times as much garbage would not fit into a small machine. A fixed limit would stall a still larger one.
func paceCollector() {
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	for ; ; time.Sleep(time.Second) {
		metrics.Read(live)
		percent := 100 * spareBytes / max(live[0].Value.Uint64(), 1)
		debug.SetGCPercent(int(min(max(percent, 100), 300))) //nolint:gosec // At most 300.
	}
}
