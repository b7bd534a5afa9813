// Package functions serves all the steps as one Crossplane function. The kind
// of a step's input says which of them runs.
//
// # What another module may rely on
//
//   - The API types, in apis/v1alpha1.
//   - [New], the fields Log, Now and Observe of its [Options], and [Function.RunFunction].
//   - The package functions/holds, with which another function reads the instances and holds their upgrades.
//
// The other names of this package serve this module's CLI and tests, and may change in any release.
package functions
