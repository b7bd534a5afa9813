//go:build unix

package functions_test

import (
	"bytes"
	"context"
	"encoding/gob"
	"errors"
	"flag"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"syscall"
	"testing"
	"time"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"
	"google.golang.org/protobuf/proto"
	utiljson "k8s.io/apimachinery/pkg/util/json"
	"sigs.k8s.io/yaml"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/functions"
	"github.com/function-maintenance/function-maintenance/internal/app/runner"
	"github.com/function-maintenance/function-maintenance/internal/decide/report"
	"github.com/function-maintenance/function-maintenance/internal/edge/pipeline"
	"github.com/function-maintenance/function-maintenance/internal/edge/wire"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
	"github.com/function-maintenance/function-maintenance/internal/lib/text"
	"github.com/function-maintenance/function-maintenance/internal/model/policy"
)

// This file uses no helper of its package, so that it can be copied into another commit for a comparison.

var keepCalls = flag.String("keep-calls", "", "Where BenchmarkFullPass keeps what it replays, for later runs of the same code")

const (
	fullPassSize = 5000

	benchmarkPolicy = `
apiVersion: maintenance.fn.crossplane.io/v1alpha1
kind: MaintenancePolicy
metadata: {name: redis}
spec:
  instances: {apiVersion: db.example.org/v1, kind: Redis}
  schedule: {always: true}
  version: {fieldPath: spec.version, running: instance.status.version, source: {list: [{version: %s}]}}
  backup: {none: {}}
  verify: {stableFor: 0s}
`
	benchmarkRollout = `
  preflight: [{name: disk, expression: "instance.spec.used < 98"}]
  rollout:
    maxConcurrent: 50
    waves: [{name: canary, size: 1%, soak: 0s}, {name: early, size: 25%, soak: 1d}, {name: rest}]
    spread: [{name: pair, by: instance.spec.pair, order: "instance.spec.role == 'replica' ? 0 : 1"}]
`
)

// BenchmarkFullPass reports the function's processor time for one tick over 5,000 instances, garbage collection included.
// It replays the calls of that tick, as the server reads and answers them, so the work of Crossplane and of gRPC is left out.
func BenchmarkFullPass(b *testing.B) {
	b.Run("up-to-date", func(b *testing.B) {
		fullPassOf(b, fmt.Sprintf(benchmarkPolicy, "7.2.8"), func(s v1alpha1.FleetStatus) bool {
			return s.Counts.UpToDate == fullPassSize
		}).replay(b)
	})
	b.Run("mid-rollout", func(b *testing.B) {
		// The first wave is through and the second has runs in flight. The others wait for a slot, a group, a precheck or their wave.
		fullPassOf(b, fmt.Sprintf(benchmarkPolicy, "7.2.10")+benchmarkRollout, func(s v1alpha1.FleetStatus) bool {
			return s.Counts.UpToDate >= 40 && s.Counts.InFlight >= 40 && s.Reasons[v1alpha1.ReasonPreflightFailed] > 0
		}).replay(b)
	})
}

// A fullPass is the calls of one tick, as Crossplane sends them.
type fullPass struct {
	Now   time.Time
	Calls [][]byte
}

// fullPassOf records the first tick that writes nothing to a fleet in the wanted state.
func fullPassOf(b *testing.B, manifest string, wanted func(v1alpha1.FleetStatus) bool) (pass fullPass) {
	f, kept := &fullPassFleet{b: b}, filepath.Join(*keepCalls, path.Base(b.Name()))
	if stored, err := os.ReadFile(kept); *keepCalls != "" && err == nil {
		f.check(gob.NewDecoder(bytes.NewReader(stored)).Decode(&pass))
		return pass
	}
	defer debug.SetGCPercent(debug.SetGCPercent(600)) // Building the fleet is not measured, and is faster so.
	f.populate(manifest)
	f.tickUntil(wanted)
	f.tick(f)
	pass = fullPass{Now: f.now, Calls: f.calls}
	if *keepCalls != "" {
		var encoded bytes.Buffer
		f.check(gob.NewEncoder(&encoded).Encode(pass))
		f.check(os.WriteFile(kept, encoded.Bytes(), 0o600))
	}
	return pass
}

type fullPassFleet struct {
	*functions.Function
	b      *testing.B
	store  *runner.Store
	policy *policy.Policy
	now    time.Time
	// restarts counts the instances that have taken their change.
	restarts int
	calls    [][]byte
}

func (f *fullPassFleet) check(err error) {
	if err != nil {
		f.b.Fatal(err)
	}
}

func (f *fullPassFleet) populate(manifest string) {
	f.now = time.Date(2027, time.March, 1, 12, 0, 0, 0, time.UTC)
	clock := func() time.Time { return f.now }
	f.Function, f.store = functions.New(functions.Options{Now: clock}), runner.NewStore(clock, nil)
	stored := &cluster.Object{}
	encoded, err := yaml.YAMLToJSON([]byte(manifest))
	f.check(err)
	f.check(utiljson.Unmarshal(encoded, &stored.Object))
	f.store.Put(stored)
	typed, err := cluster.As[v1alpha1.MaintenancePolicy](stored)
	f.check(err)
	f.policy, err = policy.Compile(typed.Name, typed.Spec)
	f.check(err)
	for i := range fullPassSize {
		o := cluster.Update(f.policy.Spec.Instances.TypeRef, fmt.Sprint("team-", i/50), fmt.Sprint("cache-", i), "", "")
		o.Object["spec"] = map[string]any{
			"version": "7.2.8", "used": int64(i % 100), "pair": fmt.Sprint("pair-", i/2), "role": []string{"primary", "replica"}[i%2],
		}
		f.store.Put(o)
		f.reconcile(o.DeepCopy())
	}
	f.now = f.now.Add(time.Hour)
}

func (f *fullPassFleet) reconcile(o *cluster.Object) {
	var conditions []any
	for _, kind := range []string{"Ready", "Synced"} {
		conditions = append(conditions,
			map[string]any{"type": kind, "status": "True", "observedGeneration": o.GetGeneration(), "lastTransitionTime": text.Time(f.now)})
	}
	o.Object["status"] = map[string]any{"version": cluster.String(o, "spec", "version"), "conditions": conditions}
	f.store.Put(o)
}

func (f *fullPassFleet) tick(function fnv1.FunctionRunnerServiceServer) *runner.Result {
	spec := pipeline.Tick(f.policy, pipeline.Options{}).Spec.OperationTemplate.Spec
	result, err := runner.Runner{Function: function, Store: f.store}.Run(context.Background(), spec)
	f.check(err)
	return result
}

func (f *fullPassFleet) tickUntil(wanted func(v1alpha1.FleetStatus) bool) {
	var status v1alpha1.FleetStatus
	for range 40 {
		writes := f.tick(f.Local(runner.View{Store: f.store})).Writes
		for _, write := range writes {
			f.check(f.store.Apply(write))
			// Only as many as the first wave has take their change, so that later runs stay in flight.
			if t := cluster.TypeOf(write); t == f.policy.Spec.Instances.TypeRef && f.restarts < fullPassSize/100 {
				f.restarts++
				changed, err := f.store.Get(t, write.GetNamespace(), write.GetName())
				f.check(err)
				f.reconcile(changed)
			}
		}
		f.now = f.now.Add(10 * time.Second)
		stored, err := f.store.Get(cluster.Fleet, "", f.policy.Name)
		f.check(err)
		fleet, err := cluster.As[v1alpha1.MaintenanceFleet](stored)
		f.check(err)
		if status = fleet.Status; len(writes) == 0 && wanted(status) {
			return
		}
	}
	f.b.Fatalf("the fleet does not reach the state to measure: %+v, %v", status.Counts, status.Reasons)
}

// RunFunction records a call.
func (f *fullPassFleet) RunFunction(ctx context.Context, req *fnv1.RunFunctionRequest) (*fnv1.RunFunctionResponse, error) {
	encoded, err := proto.Marshal(req)
	f.check(err)
	f.calls = append(f.calls, encoded)
	return f.Function.RunFunction(ctx, req)
}

func (p fullPass) replay(b *testing.B) {
	var spent time.Duration
	for b.Loop() {
		// A new function remembers no full pass, and so cannot end the tick early.
		function := functions.New(functions.Options{Now: func() time.Time { return p.Now }})
		runtime.GC()
		var before, after syscall.Rusage
		var rsp *fnv1.RunFunctionResponse
		err := syscall.Getrusage(syscall.RUSAGE_SELF, &before)
		for _, call := range p.Calls {
			req := &fnv1.RunFunctionRequest{}
			errRead := wire.UnmarshalRequest(call, req)
			answer, errRun := function.RunFunction(context.Background(), req)
			_, errWrite := proto.Marshal(answer)
			rsp, err = answer, errors.Join(err, errRead, errRun, errWrite)
		}
		err = errors.Join(err, syscall.Getrusage(syscall.RUSAGE_SELF, &after))
		spent += time.Duration(after.Utime.Nano() + after.Stime.Nano() - before.Utime.Nano() - before.Stime.Nano())
		var out report.Output
		err = errors.Join(err, wire.Strict(rsp.GetOutput().AsMap(), &out))
		if err != nil || out.Counts.Instances != fullPassSize || out.Writes > 0 {
			b.Fatalf("the replay is not the quiet full pass that was recorded: %+v, %v", out, err)
		}
	}
	b.ReportMetric(spent.Seconds()*1000/float64(b.N), "cpu-ms/pass")
}
