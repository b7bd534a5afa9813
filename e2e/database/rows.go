package database

import (
	"context"
	"crypto/rand"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// Rows are a tenant's data: the keys of a Redis, or a table of a PostgreSQL.
type Rows map[string]string

// Fill writes so many rows with random values to an empty server, and returns them.
func (s *Server) Fill(ctx context.Context, count int) (Rows, error) {
	rows := Rows{}
	for i := range count {
		rows[fmt.Sprintf("row:%d", i)] = rand.Text()
	}
	if err := s.driver.write(ctx, s.client(), rows); err != nil {
		return nil, fmt.Errorf("cannot fill the server in %s: %w", s.namespace, err)
	}
	return rows, nil
}

// Rows reads all rows from the server.
func (s *Server) Rows(ctx context.Context) (Rows, error) {
	out, err := s.driver.read(ctx, s.client())
	if err != nil {
		return nil, fmt.Errorf("cannot read the server in %s: %w", s.namespace, err)
	}
	words := strings.Fields(out)
	if len(words)%2 != 0 {
		return nil, fmt.Errorf("cannot read the server in %s: a key has no value", s.namespace)
	}
	rows := Rows{}
	for pair := range slices.Chunk(words, 2) {
		rows[pair[0]] = pair[1]
	}
	return rows, nil
}

// Differences returns the keys that are missing from other, have another value there, or are only there.
func (r Rows) Differences(other Rows) []string {
	all := Rows{}
	maps.Copy(all, r)
	maps.Copy(all, other)
	return slices.DeleteFunc(slices.Sorted(maps.Keys(all)), func(key string) bool { return r[key] == other[key] })
}
