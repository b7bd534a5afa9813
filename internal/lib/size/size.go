// Package size measures what goes into an object, so that etcd will store it.
package size

import (
	"encoding/json"
	"slices"
)

// Of is the length of a value as JSON.
func Of(value any) int {
	encoded, _ := json.Marshal(value) //nolint:errchkjson // API types always encode.
	return len(encoded)
}

// First keeps as many of a list's first entries as fit into room.
func First[T any](list []T, room int) []T {
	for i := range list {
		if room -= Of(&list[i]) + len(","); room < 0 {
			return list[:i]
		}
	}
	return list
}

// Last is First for a list whose newest entries are at its end.
func Last[T any](list []T, room int) []T {
	for i := range slices.Backward(list) {
		if room -= Of(&list[i]) + len(","); room < 0 {
			return list[i+1:]
		}
	}
	return list
}
