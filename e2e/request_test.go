package e2e_test

import (
	"errors"
	"fmt"
	"os/exec"
	"strings"
	"time"

	"github.com/emersion/go-ical"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/e2e/harness"
	. "github.com/function-maintenance/function-maintenance/internal/dev/testkit"
)

// A replied command has all that it has printed.
type replied struct {
	Said string
	Code int
}

func exitWith(code int, parts ...string) OmegaMatcher {
	all := []OmegaMatcher{HaveField("Code", code)}
	for _, part := range parts {
		all = append(all, HaveField("Said", ContainSubstring(part)))
	}
	return And(all...)
}

var _ = Describe("A tenant with rights in one namespace, who runs request", Label("calendar"), func() {
	var s *scene
	var tenant harness.User
	// begin has an upgrade that waits for a window in two days. Only watches react until a spec makes a tick.
	begin := func(name, spec string, flags ...string) {
		GinkgoHelper()
		s = newScene(name, fmt.Sprintf("schedule: {windows: [%q], timeZone: Asia/Tokyo}\n", harness.Window(48*time.Hour))+spec)
		s.add(named("cart", "other")...)
		s.runWithoutTicks(flags...)
		s.tickUntil("cart", beIn(v1alpha1.PhaseWaiting, v1alpha1.ReasonWindowClosed))
		tenant = newTenant(s.namespace("cart"))
	}
	request := func(ctx SpecContext, flags ...string) replied {
		GinkgoHelper()
		said, err := tenant.Command(ctx, append([]string{"request", s.name, s.key("cart")}, flags...)...).CombinedOutput()
		GinkgoWriter.Printf("$ request %s\n%s", strings.Join(flags, " "), said)
		if exit := new(exec.ExitError); errors.As(err, &exit) {
			return replied{string(said), exit.ExitCode()}
		}
		Expect(err).NotTo(HaveOccurred())
		return replied{Said: string(said)}
	}
	annotations := func() map[string]string { return s.live("cart").GetAnnotations() }
	export := func(ctx SpecContext, user harness.User) string {
		return Must(user.CLI(ctx, "simulate", s.name, "-o", "ics", "-n", s.namespace("cart")))
	}
	calendar := func(ctx SpecContext, user harness.User) []ical.Event {
		return Must(ical.NewDecoder(strings.NewReader(export(ctx, user))).Decode()).Events()
	}

	It("is told the real time or the obstacle, sees the date in its calendar, and gets what is due", func(ctx SpecContext) {
		begin("request", "")
		tokyo := Must(time.LoadLocation("Asia/Tokyo"))
		before := calendar(ctx, tenant)
		Expect(before).To(HaveLen(1))
		Expect(request(ctx, "--at", "next-window")).To(exitWith(0, "7.2.10 starts on "+
			s.status("cart")().NotBefore.In(tokyo).Format("Mon 2006-01-02 15:04 JST")))

		By("naming a time in the record's zone, twice")
		at := time.Now().Add(5 * 24 * time.Hour).Truncate(time.Minute).In(tokyo)
		starts := "The upgrade to 7.2.10 starts on " + at.Format("Mon 2006-01-02 15:04 JST")
		Expect(request(ctx, "--at", at.Format("Mon 15:04"))).To(exitWith(0, starts))
		asked := annotations()
		Expect(request(ctx, "--at", at.Format("2006-01-02 15:04"))).To(exitWith(0, "made already", starts))
		for _, user := range []harness.User{tenant, env.User} {
			Expect(export(ctx, user)).To(Equal(export(ctx, user)))
			after := calendar(ctx, user)
			Expect(after).To(HaveLen(1))
			Expect(after[0].DateTimeStart(nil)).To(BeTemporally("~", at, 2*time.Minute))
			Expect(after[0].Props.Text(ical.PropUID)).To(Equal(Must(before[0].Props.Text(ical.PropUID))))
		}

		By("losing nothing by a request that is refused")
		Expect(request(ctx, "--at", "now", "--version", "9.9.9")).To(exitWith(1, "refused: 9.9.9 cannot be taken"))
		Expect(request(ctx, "--at", "in 300d")).To(exitWith(1, "more than 6 months ahead", "earlier request"))
		Expect(request(ctx, "--at", "2020-01-01 10:00")).To(exitWith(1, "in the past"))
		Expect(annotations()).To(Equal(asked))
		Expect(request(ctx, "--at", "in 3h", "--version", "7.2.10")).To(exitWith(0, "7.2.10 starts on"))

		By("pasting the command that withdraws a request which cannot start")
		s.annotate("cart", v1alpha1.AnnotationSuspend, "true")
		held := request(ctx, "--at", "now")
		Expect(held).To(exitWith(1, "cannot start (Suspended)"))
		Expect(tenant.Paste(ctx, CommandsIn(held.Said)[0])).To(ContainSubstring("is withdrawn"))
		Expect(annotations()).To(Equal(map[string]string{v1alpha1.AnnotationSuspend: "true"}))
		Expect(request(ctx, "--withdraw")).To(exitWith(0, "has no request"))
		Must(tenant.CLI(ctx, "resume", "redis.db.example.org", s.key("cart")))

		By("getting the upgrade outside the window")
		Expect(request(ctx, "--at", "now")).To(exitWith(0, "7.2.10 starts now"))
		Expect(request(ctx, "--at", "now")).To(exitWith(0, "made already"))
		s.tickUntil("cart", beUpToDateOn("7.2.10"))
		Expect(s.status("cart")().History).To(ConsistOf(HaveField("RequestedBy", v1alpha1.ByAnnotation)))
		Expect(s.status("other")()).To(beIn(v1alpha1.PhaseWaiting, v1alpha1.ReasonWindowClosed))
		done := s.live("cart").GetResourceVersion()
		Expect(request(ctx, "--at", "now")).To(exitWith(0, "Nothing is due"))
		Expect(s.live("cart").GetResourceVersion()).To(Equal(done))
		Expect(calendar(ctx, tenant)).To(BeEmpty())
	})

	It("is told what is not confirmed before a tick, and withdraws a request under the policy's own keys", func(ctx SpecContext) {
		begin("request-ticks", "requests: {versionAnnotation: example.org/to, timeAnnotation: example.org/at}", ticksOnly)
		Expect(request(ctx, "--at", "in 3h", "--timeout", "1s")).To(exitWith(2, "has not seen the request", "due: the upgrade to 7.2.10"))
		s.tickUntil("cart", beIn(v1alpha1.PhaseWaiting, v1alpha1.ReasonScheduled))

		s.annotate("cart", "example.org/to", "9.9.9")
		s.annotate("cart", "example.org/at", "next-window")
		s.tickUntil("cart", beIn(v1alpha1.PhaseWaiting, v1alpha1.ReasonRequestRefused))
		withdraw := offered(s.message("cart"), "maintenance request")
		Expect(tenant.Paste(ctx, withdraw+" --timeout 1s")).To(ContainSubstring("does not show that yet"))
		Expect(annotations()).To(BeEmpty())
		s.tickUntil("cart", beIn(v1alpha1.PhaseWaiting, v1alpha1.ReasonWindowClosed))
	})
})
