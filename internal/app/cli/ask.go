package cli

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/app/view"
	"github.com/function-maintenance/function-maintenance/internal/decide/request"
	"github.com/function-maintenance/function-maintenance/internal/lib/schedule"
	"github.com/function-maintenance/function-maintenance/internal/lib/text"
	"github.com/function-maintenance/function-maintenance/internal/model/plan"
)

const atNow = "now"

// errUnconfirmed has an exit code of its own, because the request stands and may well come true.
var errUnconfirmed = errors.New("it is not confirmed yet")

type askFlags struct {
	at, version string
	withdraw    bool
	timeout     time.Duration
}

// askCommand is the tenant's request. Those of the platform team are in request.go.
func (a steerer) askCommand() *cobra.Command {
	var flags askFlags
	cmd := &cobra.Command{
		Use:   "request POLICY INSTANCE",
		Short: "Ask for the maintenance that is due, or for a version, at a time of your choice",
		Long:  askHelp,
		Example: `  kubectl maintenance request redis shop/cart --at now
  kubectl maintenance request redis shop/cart --at "Sat 22:00" --version 7.2.10
  kubectl maintenance request redis shop/cart --withdraw`,
		Args: args(2, 2),
		RunE: func(cmd *cobra.Command, given []string) error {
			flags.version = strings.TrimSpace(flags.version)
			if cmd.Flags().Changed("version") && (flags.version == "" || text.Clip(flags.version, text.MaxQuoted) != flags.version) {
				return errors.New("--version: give one such as 7.2.10, or leave the flag out to ask for what is due")
			}
			if flags.withdraw == cmd.Flags().Changed("at") {
				return errors.New("give either --at now, --at next-window or --at TIME, or else --withdraw")
			}
			own, err := a.openOwnInstance(cmd, arg(given, 0), arg(given, 1))
			if err != nil {
				return err
			}
			asker := asker{ownInstance: own, askFlags: flags, out: newScreen(cmd.OutOrStdout())}
			if flags.withdraw {
				return asker.withdrawAll(cmd.Context())
			}
			return asker.ask(cmd.Context())
		},
	}
	cmd.Flags().StringVar(&flags.at, "at", "", `now, next-window, or a time in the policy's zone, such as "Sat 22:00" or "2027-01-05 22:00"`)
	cmd.Flags().StringVar(&flags.version, "version", "", "Ask for this version, in place of what is due")
	cmd.Flags().BoolVar(&flags.withdraw, "withdraw", false, "Take the request back")
	cmd.Flags().DurationVar(&flags.timeout, "timeout", 90*time.Second, "How long to wait for the answer")
	cmd.MarkFlagsMutuallyExclusive("withdraw", "version")
	completeFlag(cmd, "at", atNow, v1alpha1.NextWindow)
	return cmd
}

type asker struct {
	*ownInstance
	askFlags
	out screen
}

func (a asker) tell(sentences ...string) {
	for _, sentence := range sentences {
		say(a.out, "%s.", a.out.paint("", strings.TrimSuffix(sentence, ".")))
	}
}

func (a asker) ask(ctx context.Context) error {
	wish, err := a.wish(time.Now())
	if err != nil {
		return fmt.Errorf("--at: %w", err)
	}
	if s := a.status(); s.Phase == v1alpha1.PhaseUnmanaged {
		return fmt.Errorf("policy %s does not maintain %s: %s", a.policy(), a.key(), s.Message)
	} else if wish.Version == "" && len(view.DueOn(s)) == 0 && s.Phase == v1alpha1.PhaseUpToDate && a.recordIsCurrent() {
		a.tellNothingDue()
		return nil
	}
	change, undo := a.changeFor(wish)
	lastRun := a.lastRun()
	if len(change) == 0 {
		a.tell("This request has been made already")
	} else if err := a.annotate(ctx, change); err != nil {
		return err
	}
	var reply view.Reply
	err = a.await(ctx, func() bool {
		reply = view.ReplyTo(wish, a.status())
		return reply.Prospect != view.Unconfirmed
	})
	if err != nil {
		return fmt.Errorf("the request stands, but %w: %w", errUnconfirmed, err)
	}
	// A request that came to nothing must not stay, because a refused version holds the schedule.
	if asked := wish.On(a.status()); len(change) > 0 && asked != nil && !asked.Pending() && a.lastRun() == lastRun {
		if err := a.takeBack(ctx, change, undo); err != nil {
			return fmt.Errorf("%s. The request could not be taken back: %w", strings.Join(reply.Lines, ". "), err)
		}
		if undo.setsAny() {
			a.tell("The annotations of the earlier request are back, and it is judged anew")
		}
	}
	return a.conclude(reply, len(change) == 0)
}

func (a asker) conclude(reply view.Reply, repeated bool) error {
	switch reply.Prospect {
	case view.NothingDue:
		a.tellNothingDue()
	case view.Happens:
		a.tell(reply.Lines...)
	case view.Obstructed:
		a.tell(reply.Lines...)
		if repeated && !a.recordIsCurrent() {
			a.tell("The instance was edited after its record was written, so the next tick may know better")
		}
		return errors.New("something stands in the way. The request stands, and starts if that ends in time. " + a.howToWithdraw())
	case view.Failed:
		if repeated {
			return errors.New(text.Then(strings.Join(reply.Lines, ". "), "withdraw it, and then ask again", a.howToWithdraw()))
		}
		return errors.New(strings.Join(reply.Lines, ". "))
	case view.Unconfirmed:
		a.tell(reply.Lines...)
		a.tellRecord()
		return fmt.Errorf("the request stands, but %w. Repeat this command to see the answer. %s", errUnconfirmed, a.howToWithdraw())
	}
	return nil
}

func (a asker) tellNothingDue() {
	a.tell("Nothing is due for "+a.key()+", so nothing was changed", "Its record says "+view.DescribeRecord(a.status()))
}

func (a asker) tellRecord() {
	s := a.status()
	a.tell("So far its record says " + view.DescribeRecord(s))
	if due := view.DueOn(s); len(due) > 0 {
		a.tell("It shows as due: " + text.Join(due))
	}
	a.tell("A tick usually comes each minute, and in a large idle fleet every " + schedule.FormatDuration(plan.LongestIdle))
}

// wish is the one that stands already, if that means the same. A new value would call off a run that is taking its backup.
func (a asker) wish(now time.Time) (view.Wish, error) {
	wish, standing := view.Wish{Version: a.version}, a.standing(a.version)
	asked := standing.On(a.status())
	word, _ := text.OneOf(strings.ReplaceAll(strings.TrimSpace(a.at), " ", "-"), atNow, v1alpha1.NextWindow)
	date, inWindow := request.AskedForWindow(standing.Time)
	if !inWindow {
		date = standing.Time
	}
	zone := view.ZoneOf(a.status())
	since, unreadable := schedule.ParseInstant(date, zone)
	// One that the function has yet to see stands only as long as a tick may take.
	open := asked.Pending() || asked == nil && unreadable == nil && now.Sub(since) < plan.LongestIdle
	at := now
	switch {
	case word == v1alpha1.NextWindow && inWindow && open, word == atNow && !inWindow && open && !since.After(now):
		return standing, nil
	case word == v1alpha1.NextWindow && wish.Version != "":
		return view.Wish{Version: wish.Version, Time: v1alpha1.NextWindow}, nil
	case word == v1alpha1.NextWindow:
		return view.Wish{Time: request.ForWindow(now)}, nil
	case word == "":
		var err error
		if at, err = schedule.ParseUpcoming(a.at, now, zone); err != nil {
			return wish, fmt.Errorf(`%w; or give now, next-window, "Sat 22:00" or "in 2h"`, err)
		}
		if !inWindow && unreadable == nil && since.Equal(at) && (open || at.After(now) && asked == nil) {
			return standing, nil
		}
		if now.Sub(at) > time.Minute {
			return wish, fmt.Errorf("%s is in the past; give a later time, or now", view.LocalTime(at, zone))
		}
	}
	wish.Time = text.Time(at)
	return wish, nil
}

func (a asker) withdrawAll(ctx context.Context) error {
	removed := false
	// A request under the policy's own keys shows only once ours is gone, so this looks again after each answer.
	for change := a.withdrawal(); len(change) > 0; change = a.withdrawal() {
		if err := a.annotate(ctx, change); err != nil {
			return err
		}
		removed = true
		if err := a.await(ctx, func() bool { return !a.showsRemoved(change) }); err != nil {
			return fmt.Errorf("the annotations are removed, but %w: %w", errUnconfirmed, err)
		}
		if a.showsRemoved(change) {
			a.tell("The annotations are removed, so no run will change the instance for that request. Its record does not show that yet")
			a.tellBegun()
			return nil
		}
	}
	if !removed {
		a.tell(a.key() + " has no request, so nothing was changed")
		if !a.recordIsCurrent() {
			a.tell("One under a policy's own annotation keys can be withdrawn only once the record shows it")
		}
		return nil
	}
	a.tell("The request is withdrawn, and the schedule applies again")
	a.tellBegun()
	return nil
}

func (a asker) tellBegun() {
	if run := a.status().Run; run != nil && run.RequestedBy == v1alpha1.ByAnnotation && run.CalledOff == nil {
		a.tell(text.Sentences(plan.Subject(run.To)+" has begun", "it goes on to its end if it has already made its change"))
	}
}

// await reads the record until it shows something, or the time is up. Only a failure to read it is an error.
func (a asker) await(ctx context.Context, shown func() bool) error {
	began, told := time.Now(), false
	return poll(ctx, pollEvery, func() (bool, error) {
		if err := a.readRecord(ctx); err != nil {
			return false, err
		}
		waited := time.Since(began)
		if shown() || waited >= a.timeout {
			return true, nil
		}
		if !told && waited > 4*pollEvery {
			told = true
			a.tell("Waiting up to "+schedule.FormatDuration(a.timeout)+" for the answer", "So far the record says "+view.DescribeRecord(a.status()))
		}
		return false, nil
	})
}
