// Package simulation runs the real steps under Crossplane's worst behaviour, one
// seed at a time, and checks the product's promises after every write. It has only tests.
//
// # The storm
//
// Each seed has three to seven instances. Operations overlap, apply in random order, stop part-way, and land up to 100 seconds late.
// They are retried after an error or a crash, as the same field manager. Caches lag by up to 10 seconds, each kind on its own.
// Watch events are lost, days pass without a tick, and the clock jumps. Instances are deleted and recreated, and backups fail and vanish.
// Tenants, GitOps and operators edit objects during runs. The source drops versions and lists them again. Policies are invalid for a while.
// Tenants scale to zero, autoscale, hang on finalizers, fail their prechecks, and have quotas that refuse Jobs or copies.
// Once in a seed, the fleet or a record may be deleted, all may be restored under new UIDs, or the policy may be renamed.
//
// Each service has a truth of its own, which the oracle compares with what a user reads. A service may stay Ready through a restart,
// report no generation, arrive late or never, crash hours later, respell the version, stick after a revert, or be reverted by Git.
//
// Then the faults stop. Ticks must end each run by its deadline, and bring each instance to a new version, unless its data stays bad or
// its writes stay rejected. The test acts as a person only by the commands that messages offer, and each must help within three ticks.
// advice_test.go has that person, and the few cases in which it knows better.
//
// # Features
//
// Each seed draws each feature of features_test.go without regard to the others, and shapes_test.go says what they mean.
// A run prints how often the rarest pair met. From 10,000 seeds on, that must be in one seed of a hundred.
// Seeds with calendars add one or two policies for other kinds. Each start and each write is held against the calendars that its
// Operation could see, by the oracles of the calendar, the groups, the order and the rest.
//
// # The weeks
//
// One seed in 25 has a reliable Crossplane, a good release every 14 or 24 hours, and tenants who never stop making trouble.
// oracle_progress_test.go bounds how long the others wait for a fix, how long a fleet may be silent, and how often work is repeated.
// oracle_calendar_progress_test.go has what calendars add to those bounds.
//
// # Forecasts
//
// These seeds have the same features, but no faults and no calendars. A forecast of five days is made at some point of a rollout.
// It goes by past runs where the records have them, and is otherwise told the durations. Then a tick is played for each minute in
// which one would write, with every watch. Without windows, a start counts as foreseen if it is within an hour.
//
// # What only ordinary tests cover
//
//   - Crash loops, timed requests for a version, removed resources, and rejected records or Events.
//   - Taking turns in a rest, the exceptions to it, and an instance that has lost a window.
//   - Forecasts of more than 200 instances, which leave out ticks.
package simulation
