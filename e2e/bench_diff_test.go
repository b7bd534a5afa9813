package e2e_test

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"golang.org/x/sync/errgroup"
	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/e2e/apps"
	"github.com/function-maintenance/function-maintenance/e2e/bench"
	"github.com/function-maintenance/function-maintenance/e2e/machine"
	"github.com/function-maintenance/function-maintenance/e2e/oracle"
	"github.com/function-maintenance/function-maintenance/internal/dev/figures"
	. "github.com/function-maintenance/function-maintenance/internal/dev/testkit"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
)

// A recorder passes calls on to a function, and keeps them.
type recorder struct {
	fnv1.UnimplementedFunctionRunnerServiceServer
	function fnv1.FunctionRunnerServiceClient

	mu    sync.Mutex
	calls []*fnv1.RunFunctionRequest
}

// record returns a recorder for the function at an address, and its own address.
func record(ctx context.Context, address string) (*recorder, string) {
	conn := Must(grpc.NewClient(address, grpc.WithTransportCredentials(credentials.NewTLS(Must(env.ClientTLS()))), grpc.WithNoProxy()))
	DeferCleanup(conn.Close)
	r := &recorder{function: fnv1.NewFunctionRunnerServiceClient(conn)}
	return r, serveLocally(ctx, r)
}

func (r *recorder) RunFunction(ctx context.Context, req *fnv1.RunFunctionRequest) (*fnv1.RunFunctionResponse, error) {
	r.mu.Lock()
	r.calls = append(r.calls, req)
	r.mu.Unlock()
	return r.function.RunFunction(ctx, req)
}

// loop makes the same calls again, so many at a time, and drops the answers.
func (r *recorder) loop(ctx context.Context, parallel int) func() {
	return func() {
		var group errgroup.Group
		group.SetLimit(parallel)
		for _, req := range r.calls {
			group.Go(func() error {
				_, err := r.function.RunFunction(ctx, req)
				return err
			})
		}
		Expect(group.Wait()).To(Succeed())
	}
}

// slowestDuring calls the function ten times a second while a job runs, as Crossplane might, and gives the longest wait in seconds.
func (r *recorder) slowestDuring(ctx context.Context, job func()) float64 {
	running, stop := context.WithCancel(ctx)
	defer stop()
	var slowest time.Duration
	var caller errgroup.Group
	caller.Go(func() error {
		for ; running.Err() == nil; time.Sleep(100 * time.Millisecond) {
			began := time.Now()
			if _, err := r.function.RunFunction(ctx, r.calls[0]); err != nil {
				return err
			}
			slowest = max(slowest, time.Since(began))
		}
		return nil
	})
	job()
	stop()
	Expect(caller.Wait()).To(Succeed())
	return slowest.Seconds()
}

// addApps returns once Crossplane has composed so many instances, and is idle.
func addApps(d *apps.Design, count int) {
	const batch = 50
	ready := tally(v1alpha1.TypeRef{APIVersion: apps.APIVersion, Kind: d.Kind}, map[string]string{apps.SceneLabel: d.Namespace},
		func(o *cluster.Object) bool {
			c, _ := cluster.ConditionOf(o, "Ready")
			return c.True()
		})
	for i := range count {
		apply("%s", d.Instance(fmt.Sprintf("app-%04d", i), []string{"small", "large"}[i%2]))
		Eventually(ready).Should(BeNumerically(">", i-batch))
	}
	Eventually(ready).Should(Equal(count))
	Eventually(func() float64 {
		before := cpuSeconds()
		time.Sleep(2 * time.Second)
		return cpuSeconds() - before
	}).WithTimeout(10 * time.Minute).Should(BeNumerically("<", 0.3))
}

var _ = Describe("The diff of a Composition", Label("bench", "rendering"), Serial, func() {
	It("over 1,000 instances, against a loop of its function calls", func(ctx SpecContext) {
		f, count := figures.Open(), benchFleet/5
		s, _ := newAppScene(ctx, "rendered")
		d := &apps.Design{Name: s.Namespace, Namespace: s.Namespace, Kind: apps.Namespaced}
		apps.WithServer(d)
		d.Add("settings", "ConfigMap", "data: {mode: fast}", apps.FromComposite("spec.size", "data.size"))
		d.Add("secret", "Secret", "", apps.FromComposite("metadata.uid", "data.password").Encoded())
		d.Add("backup", "Part", "spec: {schedule: daily, keep: 7}", apps.FromComposite("metadata.name", "spec.of"))
		apply("%s", d.YAML())
		s.Revision(ctx, d.Name)
		addApps(d, count)

		d.Resource("server").Set("spec.template.spec.containers[0].image", "docker.io/library/redis:7.2.11")
		file := filepath.Join(GinkgoT().TempDir(), "composition.yaml")
		Expect(os.WriteFile(file, []byte(d.YAML()), 0o600)).To(Succeed())
		var peak float64
		diff := func(flags ...string) func() {
			return func() {
				var out strings.Builder
				cmd := env.Command(ctx, append([]string{"diff", "-f", file, "--output=json"}, flags...)...)
				cmd.Stdout = &out
				Expect(cmd.Start()).To(Succeed())
				// What the kernel tells of a child that has ended includes its parent's memory.
				for now, runs := 0.0, true; runs; now, runs = bench.MemoryOf(cmd.Process.Pid, "VmHWM") {
					peak = max(peak, now)
					time.Sleep(20 * time.Millisecond)
				}
				Expect(cmd.Wait()).To(MatchError("exit status 1"), out.String())
				var answer oracle.Answer
				Expect(json.Unmarshal([]byte(out.String()), &answer)).To(Succeed())
				Expect(answer.Compositions[0].Verdicts()).To(HaveKeyWithValue(oracle.Restarts, HaveLen(count)))
			}
		}
		calls, address := record(ctx, installApps())
		diff("--function", machine.PatchAndTransform+"="+address)()

		times := medians(3, diff(), calls.loop(ctx, 4), calls.loop(ctx, 1), diff("--rate=1000000"))
		f.Note("diff_calls", float64(len(calls.calls)))
		f.Note("diff_seconds", times[0])
		f.Note("diff_calls_seconds", times[1])
		f.Note("diff_serial_calls_seconds", times[2])
		f.Note("diff_vs_calls", times[0]/times[1])
		f.Note("diff_vs_serial_calls", times[0]/times[2])
		f.Note("diff_unlimited_seconds", times[3])
		f.Note("diff_unlimited_vs_calls", times[3]/times[1])
		f.Note("diff_slowest_other_call_seconds", calls.slowestDuring(ctx, diff()))
		f.Note("diff_peak_rss_mib", peak)
	})
})
