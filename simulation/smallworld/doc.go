// Package smallworld has no code but its tests. They visit every state of a world with two instances and one slot,
// in which the real steps upgrade one instance and roll the other back.
//
// Writes land in every order, and an Operation may crash after any of them. Promises 1, 3 to 9 and 15 are checked after each write,
// and from each state ticks alone must reach the right end. At most two Operations overlap, each is tried at most twice, and a tenant
// suspends at most once, just before the upgrade's write. No single search combines all of these. Caches do not lag, and the clock
// moves only when nothing is under way.
//
// A second search has two policies that race for one group of a calendar. Two ticks overlap, any write may be late or lost, and the
// lists of fleets and of records each show an earlier instant. The two must never both have a run, and one must always get one.
// That search has no watches, and its clock stands still.
package smallworld
