package run

import (
	"errors"
	"fmt"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
	"github.com/function-maintenance/function-maintenance/internal/lib/expr"
	"github.com/function-maintenance/function-maintenance/internal/lib/size"
	"github.com/function-maintenance/function-maintenance/internal/lib/text"
	"github.com/function-maintenance/function-maintenance/internal/model/plan"
	"github.com/function-maintenance/function-maintenance/internal/model/policy"
)

// A taskWrite sets a field, so that the service's own operator does the task.
type taskWrite struct {
	writer
	// task is nil if the policy no longer has it.
	task *policy.Task
}

// hasLanded goes by the stamp first, because an operator may reset the field once it has acted.
func (t taskWrite) hasLanded() (bool, error) {
	if t.run.Task.Object != "" {
		return true, nil // It was asked for before the policy dropped it, and may well be at work.
	}
	if t.item.Stamped(plan.Forward) || t.run.Task.Digest == "" || t.task == nil {
		return t.item.Stamped(plan.Forward), nil
	}
	instance, err := t.Instance(t.item)
	if instance == nil {
		return false, err
	}
	has, _ := t.task.Field.Get(instance)
	return plan.Fingerprint(has) == t.run.Task.Digest, nil
}

// send stores the value's digest first. A value that depends on the field would otherwise be another one each time.
func (t taskWrite) send() (result, error) {
	instance, err := t.Instance(t.item)
	if instance == nil {
		return stay, err
	}
	value, err := t.render(instance)
	if err != nil {
		return t.callOff(v1alpha1.OutcomeWriteRejected, v1alpha1.ReasonExpressionFailed,
			t.unchanged(plan.Subject(t.run.To)+" cannot be started: "+text.Scrub(err.Error()))), nil
	}
	if digest := plan.Fingerprint(value); digest != t.run.Task.Digest {
		t.run.Task.Digest, t.run.Task.WasTrue = digest, t.item.Facts.WhenIsTrue
		return stay, nil
	}
	o, err := t.withFields([]fieldValue{{t.task.Field, value}})
	if o != nil {
		t.queue(o, plan.Forward)
	}
	return stay, err
}

func (t taskWrite) render(instance *cluster.Object) (any, error) {
	value, errValue := t.task.Value.Render(t.hooksAt(noPlace).hookVars(instance).With(expr.Now, t.run.StartedAt.UTC()))
	has, errField := t.task.Field.Get(instance)
	switch {
	case errValue != nil, errField != nil:
		return nil, errors.Join(errValue, errField)
	case value == nil, size.Of(value) > policy.MaxValueBytes:
		return nil, fmt.Errorf("its set.value must give a value of at most %d bytes", policy.MaxValueBytes)
	case cluster.SameValue(has, value):
		return nil, fmt.Errorf("%s has that value already, so a write would do nothing; make set.value differ each time, as ${string(now)} does",
			t.task.Field)
	}
	return value, nil
}
