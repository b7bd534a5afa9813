package cli

// This file has the long help of the commands whose corner cases the manual leaves to --help.

const hotfixHelp = `Hotfix applies a one-off Operation that rolls out a fix now. It passes the gates of --skip, and obeys all others.
With -o it prints the Operation for Git instead. Add -f with the policy to print it without a cluster.

--dry-run lists an instance that needs a person first, such as one with an invalid window, as left out.
A request that covers no instance is stored all the same. The command warns of that, and with --wait it fails.
If someone puts the old version back after a hotfix, the request counts that instance as failed and reverted.

With --unchanged, the hotfix covers only the instances for which the revision changes nothing.
  - It skips windows, the rest, the notice, the rehearsal, the backup, waves, the canary, approvals and slowStart.
  - It skips hooks, also in a rollback, because a drain outside the window would be a disruption.
  - Freezes, suspensions, health, prechecks, groups and minimumAge apply, unless --skip names them.
    So does upTo, unless --skip names Waves. Halts, the budget and the runs of other policies always apply.
  - It does not notice a later edit of what else a Composition reads, such as an EnvironmentConfig, a Secret or
    the status of a composed resource. Nor does it notice a new package of a Function.
  - A value of pinLabel is turned into the revision's name, because that value may come to mean another revision.
  - One request lists at most 5,000 instances. The lists of all open requests share 384 KiB on the fleet, which is
    enough for 5,000 keys of 60 characters. For a larger fleet, take one part at a time with -l.
  - Apply a large request from a file with kubectl create or kubectl apply --server-side. A plain apply copies it
    into an annotation, which holds only 256 KiB.`

const askHelp = `Request annotates the instance, and prints the answer from its record. It needs rights in one namespace only:
to get and patch the instance, and to read the records.

--at takes now, next-window or a time, such as 22:00, "tomorrow 10pm", "Sat 22:00", "in 2h" or "2027-01-05 22:00".
A time in a freeze, or more than 6 months ahead, is refused. A freeze that begins soon after the time stops the runs
that have not made their change by then. The answer tells of that only once the freeze has begun.

Without --version, the request covers the upgrades, settings and tasks that are due when it is first seen.
  - They run one after another. Settings get the values that they have when their run starts.
  - To cover more, withdraw the request and ask again.
  - Until the time, the schedule leaves alone what the request covers. But a task keeps its deadline, and the policy's
    maxDeferral still bounds the wait of an upgrade. The answer then has the earlier date.
  - next-window passes the notice period and a calendar's rest.
  - If the record is lost before the request would have lapsed, the request covers what is due then.
    For next-window, that holds within two days of its date.

With --version, the version must be in the source, be higher than the present one, and pass the policy's allow,
constraint and exclude. A version without a suffix means the instance's own variant. minimumAge does not apply.
The policy's own upgrades of the instance wait until the request is over.

An instance has one pending request at a time, and one for a version goes first. Repeating the command leaves a
pending request as it is, except that a time such as "in 2h" counts anew. After --withdraw, a run that has made its
change goes on. If the annotations are in Git, remove them there too.

The answer usually comes within seconds. It takes a minute where the policy has no watches, or where the date depends
on other instances. In a large fleet that is idle, it can take 10 minutes.

Exit codes:
  0  The request stands, and the command says when each run starts at the earliest. A run may still wait for a slot.
     Or nothing is due, and the request is not made or is taken back.
  1  The request is refused, and is taken back. The one that it replaced is put back, and is judged as a new one.
     Or something stands in the way of a run, such as a halt, ill health or an earlier wave. The request then stands.
     That run starts if the obstacle ends in time, and the other runs go on.
  2  There is no answer yet. The request stands.`

const promoteHelp = `Promote makes a patch for the other cluster's policy, with caps for what has soaked and halts for what is bad.
With --check it writes nothing. It then exits with 0 if the files are current, with 1 if one is behind, and with 2
after any error.

With --dir it edits POLICY` + patchSuffix + ` in that directory.
  - A file in which nothing changes is not written. Other fields, comments and the layout stay.
    The comments of a lifted halt go with it.
  - What has soaked replaces the cap of its release line or Composition, even a cap that a person has set.
    To hold a target back, halt or exclude it.
  - Where nothing has soaked, the cap stays. A new file then has no cap there, which holds those instances.
    So does a cap that matches no revision in the other cluster.
  - A halt without a cause is a person's, and is never lifted. For the others, see
    kubectl explain maintenancepolicy.spec.rollout.promoted.halt.cause.
  - If a policy is invalid, or its fleet or its records cannot be read, the halts that are known are added.
    None is lifted, no cap moves, and the command fails. The other policies are still promoted.
  - If --all finds a file whose policy is gone, the file stays and the command fails.

Without --dir it knows no earlier patch. It prints only the present halts and caps, and fails if there are none.
So prefer --dir to redirecting the output.

With --xrd it prints a patch for the XRD's defaultCompositionRevisionSelector. Without --xrd, it only names that
selector on standard error.
  - The label is the policy's pinLabel, or else crossplane.io/composition-hash. Other labels of the selector stay.
  - The value is that of the highest revision that has soaked, and is neither halted nor excluded. If a later revision
    that is not proven has the same value, an earlier value is used.
  - Crossplane gives the selector only to a new composite that has no revision or selector of its own, and from there
    to its claim. One selector serves all Compositions of an XRD, so they need a pinLabel with the same values.
  - The command fails if no revision has soaked, if the XRD has defaultCompositionUpdatePolicy: Manual, or if the
    policy could not move a new instance on. With -f, the files must have the XRD and the CompositionRevisions.
  - kustomize matches a patch by its apiVersion. That is v1 for a legacy XRD and v2 for any other, or with -f the one
    in your file.`

const exportHelp = `Export writes the live versions and revision pins as kustomize Components. With these in Git, dropping an ignore
rule or creating an instance anew does not downgrade it.

With --dir, each policy gets up to two Components. List their directories under components in a kustomization.yaml.
  POLICY-versions  patches the instances with their versions and pins. It is not written if there are none.
  POLICY-halts     patches the policy's spec.rollout.exported with its halted and blocked targets.
                   A halt of the whole policy from the CLI is not exported.

A Component sets only those fields, with JSON patches, and kubectl apply -f refuses it. Before each JSON patch comes
a merge patch without values, which creates the parents that Git lacks. Export leaves out a version that is on a
related object, and that of a policy with version.desired. It warns of instances that are in a run or have failed.

A cluster that is made anew has only the newest revision of each Composition, so a pin to another one is refused.
POLICY-versions then stays as it was, and the halts and the other policies are still exported.
Give --pins=all if you back up the CompositionRevisions, or --pins=none to leave the pins out.
An exported pin is good only until the Composition changes, and --check fails from then on. A revision's name is a
hash of the Composition's spec, labels and annotations, so a new cluster must get the Composition in the same way.
A pin by pinLabel needs only that label.

--check also finds a pin that leads to no revision, and the Components of a policy that is gone. It finds plain
POLICY-versions.yaml or POLICY-halts.yaml files too, which are not safe to apply. --dir removes such a file if it
wrote that file, and a Component replaces it.

--co-own covers the version and the revision pin. It refuses a version that is inside a list, is on another object,
or is neither text nor a whole number. Such a version must stay in Git, and so must the field that stops a service.

If kustomize build fails with:
  no resource matches       The kustomization lacks an instance, or has it under another name, namespace or API version.
                            Export by namespace if your instances live in several places. Set namespace or namePrefix
                            in a base, because kustomize applies Components before them. If you have deleted an
                            instance from Git, delete its two patches too.
  testing value ... failed  The version is inside a list, and Git has another entry in that place. Give the list the
                            same order in Git as in the cluster.
  doc is missing path       The version is inside a list, and Git lacks one of its parents in the entry. Add it.`

const diffHelp = `Diff compares the files with the cluster, or with the files of --base. It changes nothing.
It exits with 0 if there is no difference, and with 1 if there is one. A new revision that changes no instance is no
difference. It exits with 2 after any error, or if the effect on some instance is unknown. All else is still shown.

It compares policies, calendars, requests, Compositions, Functions, EnvironmentConfigs and XRDs, and warns of other
kinds. Instances come from the cluster or --base, never from -f. -o json has every instance and every field.

Policies and calendars:
  - Removed and Weakened mean that a safeguard goes, or lets more through. Changed means that the direction cannot be
    told, as with an edited expression. These are dangerous. Added, Strengthened and Harmless are not.
  - A new request, such as a hotfix, is dangerous unless it cancels one. The forecast includes it.
  - It is dangerous if an instance would start within 10 minutes, leave the policy, or not be maintained until a
    person acts. Joining the policy, a wait for an approval, and another target, wave or date are not.
  - 60m and 1h, a default that is written out, or the layout of an expression are no difference. A new policy is
    compared with the safe defaults. The repair of an invalid policy is compared as it is written.
  - A policy is forecast under its calendars. Another policy for the same kind, or in the same groups, shows if its
    instances are affected.
  - If a source of versions or advisories cannot be asked, the effect is unknown. The safeguards still show.
  - A calendar's selector that selects less is Weakened. An order that only gains names is Strengthened.
    To find orders that contradict each other, run validate --against-cluster.
  - An edit of a policy's labels shows if it changes the policy's calendars. The labels of Flux, Argo CD and Helm
    count as kept. A dump for --base must have the calendars. If the cluster's ticks read none, no date moves.

Compositions:
  - A rendering has all that Crossplane gives a pipeline, and includes pinned instances. It is repeated until the
    output settles, up to 10 times. An instance takes three runs of its pipeline, or four if it changes.
  - Composites may be nested 10 deep. Each is rendered with the spec that its owner gives it, and its resources are
    named parent/child. A composed claim that changes is not followed, so preview its composite by hand.
  - An instance with a claim goes by the claim's name.
  - Restarts means a change of a pod template, of the chart, values or patches of a Helm release, of the source of an
    Argo CD Application, or of the image or resources of a CloudNativePG Cluster.
  - Each move also changes the composite's revision name, its generation and the annotation last-write.
    A Composition that copies one of them into a pod template restarts its instances with every revision.
  - Of an XRD, it previews the schema's defaults and removed fields, connectionSecretKeys and enforcedCompositionRef.
    It leaves out the fields that only new instances use. An instance that asks for none of the changed
    EnvironmentConfigs is unchanged, even if it is paused or not Synced.
  - A default that you write out counts as a change. Lists are compared by position. What follows from a new
    resource's status is not shown. Nor is a resource that is dropped only while another is not ready.
  - The name of a new revision differs from the one shown if your tool adds labels or annotations.
  - --parallel and --rate are limited because the same pods serve production. After 12 timeouts in a row, a function
    is asked no more.

The function of --function must listen on loopback, because the requests hold Secrets and are not encrypted.
It is the new side, together with whatever else the files change. But with only a Composition or --revision beside it,
it renders both sides, and the cluster's function is not called.

If the effect is unknown:
  you lack the right to ...           Add that right.
  has no ready pod, did not answer,   Mend the function, or raise --timeout.
    cannot be reached
  returned a fatal result             Read the function's words. Crossplane would fail in the same way.
  two renderings ... differ,          Have the function keep a random value or a time that it has once written.
    does not settle
  it is paused, it is not Synced,     Let Crossplane reconcile the instance, and try again.
    renders something else

Secrets:
  - The values of Secrets, credentials and connection details are hidden, and their keys show. Any field that holds
    such a value is hidden too, also escaped or in base64. So is any text with a name such as password or token.
  - Of a value that is a file or a URL, each long line counts by itself, and so does each word that looks generated.
  - A harmless field can be hidden that way. If a Secret has the user postgres, the image postgres:16 does not show.
  - A source gets a Secret only if a policy in force sends that Secret to the same host, port and scheme.
    Secrets among the files of -f are not used. The key of Crossplane's certificate stays in memory.
  - Of an address, only the host shows. Of a template, such as a Job's, only the paths of the edited fields show.
    The error for an invalid expression may quote a part of it.
  - In Markdown, text from policies and instances is in code spans. A comment has at most 64,000 bytes, and says
    what it leaves out.`
