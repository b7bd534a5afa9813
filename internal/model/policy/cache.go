package policy

import (
	"encoding/json"
	"fmt"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/lib/lookup"
)

// A Cache spares each step of each Operation from compiling the same policy again.
type Cache struct{ compiled *lookup.Recent[string, any] }

// Crowd is the number of policies above which an Operation no longer reads all of the others for itself.
const Crowd = 50

// The cache has room for a few thousand policies of the usual size. One takes a multiple of its JSON.
const cacheBytes, bytesPerByte = 32 << 20, 16

// NewCache returns an empty Cache.
func NewCache() *Cache { return &Cache{compiled: lookup.NewRecent[string, any](cacheBytes)} }

// Compile is the package's Compile, remembered.
func (c *Cache) Compile(name string, spec v1alpha1.PolicySpec) (*Policy, error) {
	encoded, err := json.Marshal(spec)
	if err != nil {
		return nil, fmt.Errorf("cannot encode policy %q: %w", name, err)
	}
	key := name + "\x00" + string(encoded)
	if hit, ok := c.compiled.Get(key); ok {
		return hit.(*Policy), nil //nolint:forcetypeassert // Nothing else is stored.
	}
	p, err := Compile(name, spec)
	if err == nil {
		c.compiled.Put(key, p, bytesPerByte*len(key))
	}
	return p, err
}
