package lookup

import (
	"sync"

	"k8s.io/utils/lru"
)

// entryBytes is what an entry takes beside its key and its value.
const entryBytes = 160

// Recent is a cache that keeps the values used last, up to a number of bytes. It is safe for concurrent use.
type Recent[K comparable, V any] struct {
	mutex   sync.Mutex
	room    int
	entries *lru.Cache
}

type sized[V any] struct {
	value V
	bytes int
}

// NewRecent returns an empty cache with room for so many bytes.
func NewRecent[K comparable, V any](room int) *Recent[K, V] {
	r := &Recent[K, V]{room: room}
	r.entries = lru.NewWithEvictionFunc(0, func(_ lru.Key, entry any) {
		r.room += entry.(sized[V]).bytes //nolint:forcetypeassert // Nothing else is stored.
	})
	return r
}

// Get finds the value of a key.
func (r *Recent[K, V]) Get(key K) (value V, found bool) {
	stored, _ := r.entries.Get(key)
	entry, found := stored.(sized[V])
	return entry.value, found
}

// Put stores a value that takes so many bytes, with its key. The newest one stays even if it alone is too large.
func (r *Recent[K, V]) Put(key K, value V, bytes int) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	r.entries.Remove(key)
	r.entries.Add(key, sized[V]{value, bytes + entryBytes})
	for r.room -= bytes + entryBytes; r.room < 0 && r.entries.Len() > 1; {
		r.entries.RemoveOldest()
	}
}

// Remove forgets a key.
func (r *Recent[K, V]) Remove(key K) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	r.entries.Remove(key)
}
