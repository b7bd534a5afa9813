package e2e_test

import (
	"bufio"
	"context"
	"fmt"
	"net"
	"path/filepath"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/e2e/controlplane"
	"github.com/function-maintenance/function-maintenance/e2e/demoservice"
	"github.com/function-maintenance/function-maintenance/e2e/machine"
	. "github.com/function-maintenance/function-maintenance/internal/dev/testkit"
)

const byPair = `spread: [{name: pair, by: "instance.metadata.name.split('-')[0]", order: "instance.metadata.name.endsWith('replica') ? 0 : 1"}]`

// answers tells whether a Redis server has the key "greeting". It goes around the Server, which is locked during a restart.
func answers(ctx context.Context, port string) bool {
	connection, err := (&net.Dialer{}).DialContext(ctx, "tcp", net.JoinHostPort(controlplane.WorkloadHost, port))
	if err != nil {
		return false
	}
	defer func() { _ = connection.Close() }()
	_, _ = fmt.Fprint(connection, "EXISTS greeting\r\n")
	reply, _ := bufio.NewReader(connection).ReadString('\n')
	return reply == ":1\r\n"
}

// readAllAlong counts, by how many members had the data, the reads of a client until the result is asked for.
func readAllAlong(members ...realTenant) func() map[int]int {
	ctx, stop := context.WithCancel(context.Background())
	DeferCleanup(stop)
	result := make(chan map[int]int, 1)
	go func() {
		reads := map[int]int{}
		for ; ctx.Err() == nil; time.Sleep(50 * time.Millisecond) {
			up := 0
			for _, member := range members {
				if answers(context.WithoutCancel(ctx), member.Port) {
					up++
				}
			}
			reads[up]++
		}
		result <- reads
	}()
	return func() map[int]int { stop(); return <-result }
}

var _ = Describe("Order and hooks", Label("hooks"), func() {
	It("upgrade Redis pairs replica first, while a client always finds one member up", func(ctx SpecContext) {
		s := newScene("pairs", upTo("7.2.11")+"\nrollout: {maxConcurrent: 100%, "+byPair+"}\n"+
			fmt.Sprintf("verify: {stableFor: 3s, conditions: %s, checks: [%s]}", demoservice.RealConditions, demoservice.RunsTarget))
		pairs, clients := map[string][2]realTenant{}, map[string]func() map[int]int{}
		for _, pair := range []string{"cart", "search"} {
			primary, replica := s.addReal(demoservice.Redis, pair+"-primary", "7.2.8"), s.addReal(demoservice.Redis, pair+"-replica", "7.2.8")
			Must(primary.Query(ctx, "CONFIG", "SET", "repl-diskless-sync-delay", "0"))
			Must(primary.Query(ctx, "SET", "greeting", "hello"))
			Expect(replica.ReplicateFrom(ctx, primary.Server)).To(Succeed())
			Eventually(answers).WithArguments(ctx, replica.Port).Should(BeTrue())
			primary.RestartSlowly(2 * time.Second)
			replica.RestartSlowly(2 * time.Second)
			pairs[pair], clients[pair] = [2]realTenant{primary, replica}, readAllAlong(primary, replica)
		}
		s.run()

		for pair, members := range pairs {
			primary, replica := members[0], members[1]
			Eventually(s.status(primary.name)).Should(And(beUpToDateOn("7.2.11"), haveOutcomes(v1alpha1.OutcomeSucceeded)))
			Expect(s.status(replica.name)().History[0].FinishedAt.Time).To(BeTemporally("<=", s.status(primary.name)().History[0].StartedAt.Time))
			Expect(clients[pair]()).To(And(HaveKey(1), HaveKey(2), Not(HaveKey(0))))

			Must(primary.Query(ctx, "SET", "later", "written"))
			Eventually(replica.Query).WithArguments(ctx, "GET", "later").Should(Equal("written"))
			Expect(replica.Query(ctx, "INFO", "server")).To(ContainSubstring("redis_version:7.2.11"))
			Expect(primary.written.Differences(Must(replica.Rows(ctx)))).To(ConsistOf("greeting", "later"))
		}
	})

	It("of the example silence Alertmanager for the length of a run, and analyze PostgreSQL after it", func(ctx SpecContext) {
		programs := tool(env.InstallAlertmanager(ctx))
		alertmanager, address, err := env.StartAlertmanager(ctx, programs)
		Expect(err).NotTo(HaveOccurred())
		DeferCleanup(alertmanager.Kill)
		env.Databases.AddImage("prom/alertmanager:v0.28.1", programs)
		silences := func(flags ...string) string {
			return Must(machine.Command{Path: filepath.Join(programs, "amtool"), Args: append([]string{"--alertmanager.url=" + address, "silence", "query"}, flags...)}.Output(ctx))
		}

		s := newScene("postgresql-pairs", "")
		orders := s.addReal(demoservice.PostgreSQL, "orders", "16.13")
		s.patch("orders", "metadata: {labels: {topology: pair}}")
		apply(`{apiVersion: v1, kind: Secret, metadata: {namespace: %s, name: orders}, stringData: {endpoint: %s, port: %q, username: postgres, password: unused}}`,
			s.namespace("orders"), controlplane.WorkloadHost, orders.Port)
		analyses := func() string {
			return Must(orders.Query(ctx, "--command", "SELECT analyze_count FROM pg_stat_user_tables WHERE relname = 'data'"))
		}
		Expect(analyses()).To(Equal("0"))
		orders.RestartSlowly(2 * time.Second)
		policy := quickened("examples/hooks", `windows: ["Tue,Wed 01:00-05:00"]`, "always: true", "stableFor: 5m", "stableFor: 3s\n    checks: ["+demoservice.RunsTarget+"]")
		Expect(env.Maintain(ctx, strings.ReplaceAll(policy, "http://alertmanager.monitoring:9093", address))).To(Succeed())

		Eventually(silences).Should(And(ContainSubstring(`service="orders"`), ContainSubstring("Upgrade to 16.14")))
		Eventually(s.status("orders")).Should(And(beUpToDateOn("16.14"), haveOutcomes(v1alpha1.OutcomeSucceeded)))
		Expect(env.Jobs.Pods(s.namespace("orders"))).To(HaveExactElements(haveRun("prom/alertmanager:v0.28.1", true, "-"),
			haveRun("postgres:16.14", true, `database "postgres"`), haveRun("prom/alertmanager:v0.28.1", true, "")))
		Eventually(analyses).Should(Equal("1"))
		Expect(silences("--quiet")).To(BeEmpty())
		Expect(silences("--expired")).To(ContainSubstring("Upgrade to 16.14"))
		orders.expectWholeOn("16.14")
	})

	It("has doctor warn of waves that put a primary before its replica", func() {
		s := newScene("contradiction", "mode: Observe\nrollout: {"+byPair+", waves: [{name: first, selector: {matchLabels: {role: primary}}}, {name: rest}]}")
		s.add(demoservice.Instance{Name: "cart-primary", Labels: map[string]string{"role": "primary"}}, demoservice.Instance{Name: "cart-replica"})
		s.run(ticksOnly)
		Eventually(doctor(s.name)).Should(And(ContainSubstring("the waves win"), ContainSubstring("cart-replica should go first and is in wave rest")))
	})
})
