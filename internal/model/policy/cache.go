package policy

import (
	"encoding/json"
	"fmt"

	"k8s.io/utils/lru"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
)

// A Cache spares each step of each Operation from compiling the same policy again.
type Cache struct{ compiled *lru.Cache }

// NewCache returns an empty Cache.
func NewCache() *Cache { return &Cache{compiled: lru.New(256)} }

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
		c.compiled.Add(key, p)
	}
	return p, err
}
