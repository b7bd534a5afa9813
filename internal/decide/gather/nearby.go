package gather

import (
	"cmp"
	"iter"
	"slices"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
	"github.com/function-maintenance/function-maintenance/internal/lib/lookup"
	"github.com/function-maintenance/function-maintenance/internal/lib/names"
	"github.com/function-maintenance/function-maintenance/internal/model/policy"
)

// Where hundreds of policies are for one kind, to ask about each of them is too much. An instance's records are all in its
// namespace, so they are looked for there.

// maxByNamespace is the size of fleet from which one list for the whole cluster is cheaper.
const maxByNamespace = 100

// nearby is what has been read by namespace.
type nearby struct {
	// active is false while the other policies are few enough to ask about each.
	active      bool
	wholeFleet  bool
	runsPending map[string]error
	records     map[string]recordsIn
}

// recordsIn has the records of other policies in one namespace, by their keys.
type recordsIn struct {
	byKey   map[string]*cluster.Object
	pending error
}

// Expect tells how many instances will be read.
func (n *Neighbours) Expect(instances int) { n.nearby.wholeFleet = instances > maxByNamespace }

// Crowded is true where a new instance's records under other policies are looked for by namespace.
func (n *Neighbours) Crowded() bool { return len(n.all) > policy.Crowd && !n.nearby.wholeFleet }

// placeOf is empty for all namespaces. The record of a cluster-scoped instance may be in any.
func (n *Neighbours) placeOf(namespace string) string {
	if n.nearby.wholeFleet {
		return ""
	}
	return namespace
}

// readNearby finds the runs and the failures of other policies in an instance's namespace. The only error is cluster.ErrPending.
func (n *Neighbours) readNearby(namespace string) error {
	if !n.nearby.active {
		return nil
	}
	place := n.placeOf(namespace)
	return lookup.Cached(n.nearby.runsPending, place, func() error {
		inFlight, errRuns := n.reader.List(cluster.Record, place, map[string]string{v1alpha1.LabelInFlight: "true"})
		failed, errFailed := n.reader.List(cluster.Record, place, map[string]string{v1alpha1.LabelFailed: "true"})
		runs, failures := byPolicy(inFlight), byPolicy(failed)
		for _, other := range n.ofKind {
			n.noteRuns(other, slices.Values(runs[other.Name]))
			n.noteFailures(other, slices.Values(failures[other.Name]))
		}
		return cmp.Or(errRuns, errFailed)
	})
}

func byPolicy(records iter.Seq[*cluster.Object]) map[string][]*cluster.Object {
	all := map[string][]*cluster.Object{}
	for record := range records {
		name := cluster.String(record, "metadata", "labels", v1alpha1.LabelPolicy)
		all[name] = append(all[name], record)
	}
	return all
}

// RecordsBeside has, by their keys, the records of other policies that may be about an instance in a namespace.
// The only error is cluster.ErrPending.
func (n *Neighbours) RecordsBeside(namespace string) (map[string]*cluster.Object, error) {
	place := n.placeOf(namespace)
	found := lookup.Cached(n.nearby.records, place, func() recordsIn {
		objects, err := n.reader.List(cluster.Record, place, nil)
		in := recordsIn{byKey: map[string]*cluster.Object{}, pending: err}
		for record := range objects {
			if cluster.String(record, "spec", "policy") != n.Policy.Name {
				in.byKey[names.Key(record.GetNamespace(), record.GetName())] = record
			}
		}
		return in
	})
	return found.byKey, found.pending
}
