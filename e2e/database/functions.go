package database

import (
	"context"
	"fmt"
)

// A Function is the Lua body of a tenant's stored Redis function. Each returns 42 where it works.
type Function string

// Tenants' functions, of which two depend on something that a real release changed.
const (
	// Portable works on every version.
	Portable Function = `return 42`
	// UsesGetfenv works on 7.2.8. A security fix in 7.2.11 removed getfenv.
	UsesGetfenv Function = `return getfenv(1).math.max(42, 0)`
	// UsesLaxBitcount works on 7.2. For a key that does not exist, 7.4 began to refuse a range that has no end.
	UsesLaxBitcount Function = `return 42 + redis.call('BITCOUNT', 'visits:tomorrow', 0)`
)

// StoreFunction stores a Redis function under the name "total", and saves it with the data.
func (s *Server) StoreFunction(ctx context.Context, f Function) error {
	library := fmt.Sprintf("#!lua name=tenant\nredis.register_function('total', function() %s end)", f)
	if _, err := s.Query(ctx, "FUNCTION", "LOAD", "REPLACE", library); err != nil {
		return err
	}
	_, err := s.Query(ctx, "SAVE")
	return err
}
