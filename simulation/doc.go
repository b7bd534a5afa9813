// Package simulation runs the real steps under Crossplane's worst behaviour, one
// seed at a time, and checks the product's promises after every write. It has only tests.
package simulation
