// Package smallworld has no code but its tests. They visit every state of a world with two instances and one slot,
// in which the real steps upgrade one instance and roll the other back.
package smallworld
