package policydiff

// A rule names the safeguard that a field belongs to, and tells which way an edit of it goes.
type rule struct {
	// safeguard is empty where that of the rule above counts.
	safeguard string
	// judge is nil where the direction cannot be told.
	judge judge
	// whole judges a block or a list as one value, also where both sides have it.
	whole bool
	// ordered is true of a list whose order counts.
	ordered bool
	// show is for a value of which not all may be shown.
	show func(any) string
}

func (r rule) effectOf(e edit) Effect {
	switch {
	case sameValue(e.old, e.new):
		return same
	case r.judge == nil:
		return Changed
	}
	return r.judge(e)
}

// rules are by a field's path, with [] for an entry of a list or a map.
// A field without one is Changed, which is dangerous, and its text does not show.
var rules = map[string]rule{
	"spec.instances":                 {safeguard: "the choice of instances"},
	"spec.instances.apiVersion":      {},
	"spec.instances.kind":            {},
	"spec.instances.plural":          {safeguard: "the kind's name in RBAC"},
	"spec.instances.selector":        {judge: narrowerIsSafer},
	"spec.instances.where":           {judge: guard},
	"spec.instances.recordNamespace": {safeguard: "the place of the records"},
	"spec.mode":                      {safeguard: "observe mode", judge: guard},
	"spec.related[]":                 {safeguard: "a related object", judge: support},
	"spec.suspend":                   {safeguard: "the suspension", judge: guard},
	"spec.suspendWhen[]":             {safeguard: "a rule that suspends instances", judge: guard},
	"spec.suspendWhen[].only":        {judge: loophole},
	"spec.together":                  {safeguard: "separate runs for the revision and the version", judge: optOut},

	"spec.schedule.timeZone":     {safeguard: "the time zone of windows and freezes"},
	"spec.schedule.windows":      {safeguard: "the limit to windows", judge: windows, whole: true},
	"spec.schedule.always":       {safeguard: "the limit to windows", judge: optOut},
	"spec.schedule.fromInstance": {safeguard: "the instances' own windows"},
	"spec.schedule.minRemaining": {safeguard: "the time that must be left of a window", judge: longerIsSafer},
	"spec.schedule.freezes[]":    {safeguard: "a freeze", judge: freeze, whole: true},
	"spec.schedule.maxDeferral":  {safeguard: "how long a tenant can put an upgrade off"},
	"spec.schedule.notice":       {safeguard: "the notice", judge: longerIsSafer},

	"spec.revision":               {safeguard: "the maintenance of revisions"},
	"spec.revision.minimumAge":    {safeguard: "the minimum age of a revision", judge: longerIsSafer},
	"spec.revision.selector":      {safeguard: "the choice of revisions", judge: narrowerIsSafer},
	"spec.revision.pinLabel":      {safeguard: "the pinning of instances"},
	"spec.revision.adopt":         {safeguard: "the pinning of instances", judge: guard},
	"spec.revision.immediateWhen": {safeguard: "the wait for a revision's age, window and wave", judge: loophole},
	"spec.revision.exclude[]":     {safeguard: "the exclusion of a revision", judge: guard},
	"spec.revision.upTo":          {safeguard: "the cap on revisions", judge: guard},
	"spec.revision.upTo[]":        {judge: loophole},

	"spec.version":                {safeguard: "the maintenance of versions"},
	"spec.version.fieldPath":      {safeguard: "the field that is written"},
	"spec.version.object":         {safeguard: "the field that is written"},
	"spec.version.desired":        {safeguard: "the limit to the version that Git asks for", judge: guard},
	"spec.version.pattern":        {safeguard: "how versions are read"},
	"spec.version.parts":          {safeguard: "how versions are read"},
	"spec.version.step":           {safeguard: "the ban on skipping a release line", judge: safestLast("", "Major", "Minor")},
	"spec.version.stops[]":        {safeguard: "a stop on the upgrade path", judge: guard},
	"spec.version.when":           {safeguard: "the condition for an upgrade", judge: guard},
	"spec.version.onRequestOnly":  {safeguard: "the limit to upgrades on request", judge: guard},
	"spec.version.running":        {safeguard: "the check of the running version", judge: guard},
	"spec.version.repositories[]": {safeguard: "the repositories whose images are upgraded"},
	"spec.version.allow":          {safeguard: "the limit on the size of an upgrade", judge: safestLast("Major", "Minor", "Patch")},
	"spec.version.constraint":     {safeguard: "the constraint on versions", judge: constraint},
	"spec.version.exclude[]":      {safeguard: "the exclusion of a version", judge: guard},
	"spec.version.upTo":           {safeguard: "the cap on versions", judge: caps, whole: true},
	"spec.version.prereleases":    {safeguard: "the ban on prereleases", judge: optOut},
	"spec.version.minimumAge":     {safeguard: "the minimum age of a version", judge: longerIsSafer},

	"spec.version.source":                 {safeguard: "the source of versions"},
	"spec.version.source.list[]":          {safeguard: "the list of versions", judge: harmless},
	"spec.version.source.list[].released": {safeguard: "the age of a version"},
	"spec.version.source.oci.repository":  {judge: address, show: registryHost},
	"spec.version.source.oci.plainHTTP":   {safeguard: "TLS for the source of versions", judge: optOut},
	"spec.version.source.helm.url":        {judge: address, show: urlHost},
	"spec.version.source.helm.chart":      {},
	"spec.version.source.cacheFor":        {safeguard: "how long the source's answer is used", judge: harmless},

	"spec.version.endOfLife":                  {safeguard: "the warning of an end of life", judge: guard},
	"spec.version.endOfLife.url":              {show: urlHost},
	"spec.version.endOfLife.dates[]":          {judge: guard},
	"spec.version.endOfLife.warnBefore":       {judge: longerIsSafer},
	"spec.version.advisories":                 {safeguard: "the watch for advisories"},
	"spec.version.advisories.osv":             {judge: guard},
	"spec.version.advisories.osv.url":         {show: urlHost},
	"spec.version.advisories.list[]":          {safeguard: "an advisory", judge: guard},
	"spec.version.advisories.ignore[]":        {judge: loophole},
	"spec.version.advisories.ignore[].reason": {safeguard: "a remark", judge: harmless},
	"spec.version.advisories.fixWithin[]":     {safeguard: "the deadline of a security fix"},
	"spec.version.advisories.expedite.skip[]": {safeguard: "a gate before a security fix", judge: optOut},
	"spec.version.advisories.expedite.soak":   {safeguard: "the soak of a security fix", judge: soakLimit},

	"spec.requests":                {safeguard: "the rules for tenants' requests"},
	"spec.requests.disabled":       {safeguard: "the ban on tenants' requests", judge: guard},
	"spec.requests.crossAllow":     {safeguard: "the limit on the size of a tenant's upgrade", judge: optOut},
	"spec.requests.skipWaves":      {safeguard: "waves and approvals for tenants' requests", judge: optOut},
	"spec.requests.minimumLead":    {safeguard: "the lead of a tenant's request", judge: longerIsSafer},
	"spec.requests.announce":       {safeguard: "the announcement of a tenant's request", judge: longerIsSafer},
	"spec.requests.announceReason": {safeguard: "the reason of an announcement's Event", judge: harmless},
	"spec.requests.grace":          {safeguard: "the limit on a request's delay", judge: shorterIsSafer},

	"spec.backup":                      {safeguard: "the backup", judge: backup, whole: true},
	"spec.backup.reuseWithin":          {safeguard: "the freshness of the backup", judge: shorterIsSafer},
	"spec.backup.timeout":              {safeguard: "the timeout of a backup", judge: harmless},
	"spec.backup.every":                {safeguard: "the scheduled backup", judge: limit(shorterIsSafer)},
	"spec.backup.k8up.stop":            {safeguard: "the restore", judge: guard},
	"spec.backup.custom.restore":       {safeguard: "the restore", judge: guard},
	"spec.backup.velero.volumes":       {safeguard: "the backup of volumes", judge: volumes},
	"spec.backup.velero.ttl":           {safeguard: "how long a backup is kept", judge: longerIsSafer},
	"spec.backup.cloudNativePG.method": {},

	"spec.rollout.maxConcurrent":          {safeguard: "the limit on concurrent runs", judge: fewerIsSafer},
	"spec.rollout.slowStart":              {safeguard: "the slow start", judge: guard},
	"spec.rollout.haltAfter":              {safeguard: "the halt after failures", judge: fewerIsSafer},
	"spec.rollout.onSoakFailure":          {safeguard: "the rollback after a failed soak", judge: rollback},
	"spec.rollout.spread[]":               {safeguard: "a division into groups", judge: guard},
	"spec.rollout.spread[].maxConcurrent": {safeguard: "the limit on runs in a group", judge: limit(fewerIsSafer)},
	"spec.rollout.spread[].maxGroups":     {safeguard: "the limit on groups with runs", judge: limit(fewerIsSafer)},
	"spec.rollout.spread[].order":         {safeguard: "the order in a group", judge: guard},
	"spec.rollout.waves":                  {ordered: true},
	"spec.rollout.waves[]":                {safeguard: "a wave", judge: wave},
	"spec.rollout.waves[].selector":       {safeguard: "the members of a wave", judge: selection(Changed, Changed)},
	"spec.rollout.waves[].size":           {safeguard: "the limit on a wave's size", judge: limit(fewerIsSafer)},
	"spec.rollout.waves[].soak":           {safeguard: "the soak of a wave", judge: longerIsSafer},
	"spec.rollout.waves[].haltAfter":      {safeguard: "the halt after failures in a wave", judge: fewerIsSafer},
	"spec.rollout.waves[].approval":       {safeguard: "the need for an approval", judge: guard},
	"spec.rollout.waves[].approvalFor":    {safeguard: "the need for an approval", judge: approvalFor},
	"spec.rollout.approve[]":              {safeguard: "the wait for a target's approval", judge: optOut},
	"spec.rollout.approve[].by":           remark,
	"spec.rollout.approve[].reason":       remark,
	"spec.rollout.approve[].at":           remark,
	"spec.rollout.halt[]":                 {safeguard: "a halt", judge: guard},
	"spec.rollout.halt[].by":              remark,
	"spec.rollout.halt[].reason":          remark,
	"spec.rollout.halt[].at":              remark,
	"spec.rollout.resume[]":               {safeguard: "the halt of a target that has failed", judge: optOut},
	"spec.rollout.resume[].at":            {},
	"spec.rollout.resume[].by":            remark,
	"spec.rollout.resume[].reason":        remark,
	"spec.rollout.exported.halt":          {judge: byEntry},
	"spec.rollout.exported.halt[]":        {safeguard: "a halt", judge: guard},
	"spec.rollout.exported.blocked":       {judge: byEntry},
	"spec.rollout.exported.blocked[]":     {safeguard: "the block of a target on an instance", judge: guard},
	"spec.rollout.promoted.halt":          {judge: byEntry},
	"spec.rollout.promoted.halt[]":        {safeguard: "a halt", judge: guard},
	"spec.rollout.promoted.halt[].cause":  remark,
	"spec.rollout.promoted.halt[].reason": remark,
	"spec.rollout.promoted.halt[].at":     remark,

	"spec.verify.conditions":              {judge: byEntry},
	"spec.verify.conditions[]":            {safeguard: "a condition of health", judge: guard},
	"spec.verify.checks[]":                {safeguard: "a check", judge: guard},
	"spec.verify.unknownWhen[]":           {safeguard: "a state that says nothing about a release"},
	"spec.verify.composed[]":              {safeguard: "the check of a composed kind", judge: guard},
	"spec.verify.composed[].conditions[]": {},
	"spec.verify.smokeTest":               {safeguard: "the smoke test", judge: guard},
	"spec.verify.stableFor":               {safeguard: "the time that an instance must stay healthy", judge: longerIsSafer},
	"spec.verify.timeout":                 {safeguard: "the deadline of the verification"},
	"spec.verify.watchFor":                {safeguard: "the watch after a run", judge: longerIsSafer},
	"spec.verify.assumeArrival":           {safeguard: "the evidence that a change has arrived", judge: optOut},
	"spec.verify.outage":                  {safeguard: "how an outage is told from a bad release"},
	"spec.verify.outage.share":            {},
	"spec.onFailure":                      {safeguard: "the rollback after a failure", judge: rollback},
	"spec.onMinorFailure": {safeguard: "the ban on an automatic rollback across minor versions",
		judge: safestLast("Rollback", "", "Halt")},
	"spec.onMajorFailure": {safeguard: "the ban on an automatic rollback across major versions", judge: safestLast("Rollback", "Halt")},

	"spec.settings[]":           {safeguard: "the wait of a setting for the window", judge: guard},
	"spec.settings[].desired":   {safeguard: "the value that a setting gets"},
	"spec.settings[].fieldPath": {safeguard: "the field that is written"},
	"spec.settings[].running":   {safeguard: "the check of a setting's running value", judge: guard},
	"spec.settings[].oneWay":    {safeguard: "whether a setting is rolled back"},

	"spec.tasks":                 {ordered: true},
	"spec.tasks[]":               {safeguard: "a task"},
	"spec.tasks[].every":         {safeguard: "when a task is due"},
	"spec.tasks[].when":          {safeguard: "when a task is due"},
	"spec.tasks[].deadline":      {safeguard: "the deadline of a task"},
	"spec.tasks[].backup":        {safeguard: "the backup before a task", judge: guard},
	"spec.tasks[].timeout":       {safeguard: "the timeout of a task", judge: harmless},
	"spec.tasks[].set.fieldPath": {safeguard: "the field that is written"},

	"spec.preflight[]":             {safeguard: "a precheck", judge: guard},
	"spec.hooks":                   {ordered: true},
	"spec.hooks[]":                 {safeguard: "a hook", judge: guard},
	"spec.hooks[].when":            {},
	"spec.hooks[].only":            {judge: loophole},
	"spec.hooks[].timeout":         {safeguard: "the timeout of a hook", judge: harmless},
	"spec.rehearsal":               {safeguard: "the rehearsal", judge: guard},
	"spec.rehearsal.when":          {judge: loophole},
	"spec.rehearsal.validFor":      {safeguard: "the freshness of a rehearsal", judge: shorterIsSafer},
	"spec.rehearsal.keepFailedFor": {safeguard: "how long a failed copy is kept", judge: harmless},
	"spec.rehearsal.maxConcurrent": {safeguard: "the limit on copies", judge: fewerIsSafer},

	"spec.metrics":                    {safeguard: "the metrics", judge: support},
	"spec.metrics.prometheus.url":     {show: urlHost},
	"spec.metrics.prometheus.tenant":  {show: hidden},
	"spec.metrics.queries[]":          {safeguard: "a query", judge: support},
	"spec.metrics.queries[].query":    {},
	"spec.metrics.queries[].optional": {safeguard: "the need for a query's answer", judge: optOut},

	"spec.notices[]":                             {safeguard: "a notice", judge: guard},
	"spec.notices[].message":                     {safeguard: "the text of a notice", judge: harmless},
	"spec.notifications":                         {safeguard: "the notifications", judge: guard},
	"spec.notifications.receivers[]":             {safeguard: "a receiver of notifications", judge: guard},
	"spec.notifications.receivers[].format":      {},
	"spec.notifications.receivers[].news[]":      {safeguard: "a kind of notification", judge: guard},
	"spec.notifications.receivers[].selector":    {safeguard: "the reach of notifications", judge: selection(Strengthened, Weakened)},
	"spec.notifications.receivers[].digestEvery": {safeguard: "the time between two digests", judge: harmless},
	"spec.notifications.receivers[].summary":     {safeguard: "the weekly summary", judge: limit(harmless)},
	"spec.operations":                            {safeguard: "the policy's Operations", judge: support},
	"spec.operations.schedule":                   {safeguard: "how often the tick runs"},
	"spec.operations.watchLabels":                {safeguard: "the instances that are watched", judge: harmless},
	"spec.operations.watchLabels[]":              {judge: harmless},
	"spec.operations.steps":                      {ordered: true},
	"spec.operations.steps[]":                    {safeguard: "a step of your own", judge: guard},
}

var remark = rule{safeguard: "a remark", judge: harmless}
