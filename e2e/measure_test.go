package e2e_test

import (
	"context"
	"io"
	"math"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	opsv1alpha1 "github.com/crossplane/crossplane/apis/v2/ops/v1alpha1"
	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"
	"github.com/crossplane/function-sdk-go/response"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/discovery"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/e2e/bench"
	"github.com/function-maintenance/function-maintenance/e2e/machine"
	"github.com/function-maintenance/function-maintenance/internal/dev/figures"
	. "github.com/function-maintenance/function-maintenance/internal/dev/testkit"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
)

func seconds(do func()) float64 {
	began := time.Now()
	do()
	return time.Since(began).Seconds()
}

func quantile(samples []float64, q float64) float64 {
	return slices.Sorted(slices.Values(samples))[int(math.Ceil(q*float64(len(samples))))-1]
}

// medians takes turns between the things that it times, so that a slow minute hits them all.
func medians(rounds int, all ...func()) (middle []float64) {
	samples := make([][]float64, len(all))
	for range rounds {
		for i, do := range all {
			samples[i] = append(samples[i], seconds(do))
		}
	}
	for _, each := range samples {
		middle = append(middle, quantile(each, 0.5))
	}
	return middle
}

// noteMemory notes a process's resident memory now (VmRSS) or at its highest (VmHWM), where the system tells it.
func noteMemory(f figures.Sheet, name string, p *machine.Process, field string) {
	if mib, known := bench.MemoryOf(p.PID(), field); known {
		f.Note(name, mib)
	}
}

// profileTicks notes the processor time that a tick costs the function and Crossplane, and returns the median tick.
func profileTicks(f figures.Sheet, prefix string, rounds int, tick func()) float64 {
	function, crossplane := cpuSecondsOf(env.Function), cpuSecondsOf(env.Crossplane)
	median := medians(rounds, tick)[0]
	f.Note(prefix+"_function_cpu_seconds", (cpuSecondsOf(env.Function)-function)/float64(rounds))
	f.Note(prefix+"_crossplane_cpu_seconds", (cpuSecondsOf(env.Crossplane)-crossplane)/float64(rounds))
	return median
}

func cpuSeconds() float64 { return cpuSecondsOf(env.APIServer, env.Crossplane, env.Function) }

// cpuSecondsOf is what the processes have used together, or 0 where there is no /proc.
func cpuSecondsOf(processes ...*machine.Process) (total float64) {
	for _, p := range processes {
		total += bench.CPUSecondsOf(p.PID())
	}
	return total
}

// requests is the API server's own count of the requests that all patterns match, whoever made them and however they ended.
func requests(patterns ...string) (total float64) {
	GinkgoHelper()
	body := Must(Must(discovery.NewDiscoveryClientForConfig(env.Config)).RESTClient().Get().AbsPath("/metrics").DoRaw(context.Background()))
	for line := range strings.Lines(string(body)) {
		if strings.HasPrefix(line, "apiserver_request_total{") && !strings.Contains(line, `verb="WATCH"`) &&
			!slices.ContainsFunc(patterns, func(pattern string) bool { return !regexp.MustCompile(pattern).MatchString(line) }) {
			total += Must(strconv.ParseFloat(strings.TrimSpace(line[strings.LastIndexByte(line, ' '):]), 64))
		}
	}
	return total
}

// pipelinesRun is the function's own count of the pipelines that it has run, by a step that each calls once.
func pipelinesRun() int {
	GinkgoHelper()
	rsp := Must(http.DefaultClient.Do(Must(http.NewRequestWithContext(context.Background(), http.MethodGet, "http://"+env.FunctionMetricsAddress+"/metrics", nil)))) //nolint:bodyclose // The next line does.
	defer func() { Expect(rsp.Body.Close()).To(Succeed()) }()
	match := regexp.MustCompile(`maintenance_step_duration_seconds_count\{outcome="ok",step="RolloutGate"\} (\d+)`).FindSubmatch(Must(io.ReadAll(rsp.Body)))
	Expect(match).NotTo(BeNil())
	return Must(strconv.Atoi(string(match[1])))
}

// A noOp is a function that asks for some objects, and does nothing with them.
type noOp struct {
	fnv1.UnimplementedFunctionRunnerServiceServer
	selectors map[string]*fnv1.ResourceSelector
}

func (n noOp) RunFunction(_ context.Context, req *fnv1.RunFunctionRequest) (*fnv1.RunFunctionResponse, error) {
	rsp := response.To(req, 0)
	rsp.Requirements = &fnv1.Requirements{Resources: n.selectors}
	return rsp, nil
}

// floor returns an Operation whose one step requires a scene's widgets and records as the tick does: from Crossplane's cache.
func (s *scene) floor(ctx context.Context) func() {
	selector := func(t v1alpha1.TypeRef, label string) *fnv1.ResourceSelector {
		return &fnv1.ResourceSelector{ApiVersion: t.APIVersion, Kind: t.Kind,
			Match: &fnv1.ResourceSelector_MatchLabels{MatchLabels: &fnv1.MatchLabels{Labels: map[string]string{label: s.name}}}}
	}
	function := "no-op-" + s.name
	Expect(env.InstallFunction(ctx, function, noOp{selectors: map[string]*fnv1.ResourceSelector{
		"instances": selector(widget, "scene"), "records": selector(cluster.Record, v1alpha1.LabelPolicy)}})).To(Succeed())
	return func() {
		op := &opsv1alpha1.Operation{ObjectMeta: metav1.ObjectMeta{GenerateName: "floor-"}, Spec: opsv1alpha1.OperationSpec{
			Mode: opsv1alpha1.OperationModePipeline, Pipeline: []opsv1alpha1.PipelineStep{{Step: "no-op", FunctionRef: opsv1alpha1.FunctionReference{Name: function}}}}}
		Expect(env.Client.Create(context.Background(), op)).To(Succeed())
		Expect(finished(op.Name).GetCondition(opsv1alpha1.TypeSucceeded).Status).To(Equal(corev1.ConditionTrue))
	}
}

// tally counts the objects of a kind of which something has become true, without a request of its own.
func tally(t v1alpha1.TypeRef, matching map[string]string, counts func(*cluster.Object) bool) func() int {
	var total atomic.Int64
	seen := map[types.UID]bool{}
	follow(t, matching, func(o *cluster.Object) {
		if !seen[o.GetUID()] && counts(o) {
			seen[o.GetUID()] = true
			total.Add(1)
		}
	})
	return func() int { return int(total.Load()) }
}

func succeeded(op *cluster.Object) bool {
	c, _ := cluster.ConditionOf(op, "Succeeded")
	return c.True()
}
