// Package task makes the objects that do work for a run: backups, restores and Jobs.
package task

import (
	"cmp"
	"errors"
	"fmt"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
	"github.com/function-maintenance/function-maintenance/internal/lib/expr"
	"github.com/function-maintenance/function-maintenance/internal/lib/text"
	"github.com/function-maintenance/function-maintenance/internal/model/plan"
	"github.com/function-maintenance/function-maintenance/internal/model/policy"
)

// A Context is what the steps that create objects work with.
type Context struct {
	Plan   *plan.Plan
	Policy *policy.Policy
	Reader cluster.Reader
}

// Instance is the whole object behind an item. It is nil if it has just gone.
func (c Context) Instance(item *plan.Item) (*cluster.Object, error) {
	instance, err := c.Reader.Get(c.Policy.Spec.Instances.TypeRef, item.Namespace, item.Name)
	if err != nil || instance == nil || instance.GetUID() != item.UID {
		return nil, err
	}
	return instance, nil
}

// Vars are the CEL variables for an instance.
func (c Context) Vars(instance *cluster.Object) expr.Vars {
	return expr.Vars{expr.Instance: instance.Object, expr.Now: c.Plan.Now}
}

// Namespace evaluates where an object goes. Without an expression it is unset.
func Namespace(program *expr.Program, vars expr.Vars, unset string) (string, error) {
	namespace, err := program.String(vars)
	switch {
	case err != nil:
		return "", err
	case program == nil && unset == "":
		return "", errors.New("the instance is cluster-scoped, so the policy must give the backend a namespace")
	case program == nil:
		return unset, nil
	case len(validation.IsDNS1123Label(namespace)) > 0:
		return "", fmt.Errorf("the policy's namespace expression gives %s, which is not a namespace's name", text.Quote(namespace))
	}
	return namespace, nil
}

// A State is how far a task has come.
type State int

// The states.
const (
	Running State = iota
	Succeeded
	Failed
	// Vanished is an object that has existed and is gone. It is not made again.
	Vanished
)

// SeeExplain ends a message that leaves out a controller's words.
const SeeExplain = "; explain shows what its controller says"

// Judge applies a task's tests to its object. Failure wins, and a test that cannot be evaluated yet is not met.
// Words are what the task's message has read from the object. They may hold a secret, so message has only the object's phase.
func Judge(t policy.Task, vars expr.Vars, object *cluster.Object) (state State, message, words string) {
	vars = vars.With(expr.Resource, object.Object)
	words, _ = t.Message.String(vars)
	phase := cluster.String(object, "status", "phase")
	if words == phase || !t.Message.Reads(expr.Resource) {
		message, words = text.Redact(words), ""
	} else if words != "" {
		message = text.Redact(phase)
	}
	if failed, _ := t.Failed.Bool(vars); failed {
		return Failed, Pointing(cmp.Or(message, "its backend says that it failed"), words), words
	}
	succeeded, err := t.Succeeded.Bool(vars)
	switch {
	case succeeded && object.GetDeletionTimestamp() == nil:
		return Succeeded, "", ""
	case words != "":
		message = cmp.Or(message, "it is not ready") + SeeExplain + " once its time is up"
	case err != nil:
		message = cmp.Or(message, err.Error())
	}
	return Running, message, words
}

// Pointing adds to a message where a controller's words are, if there are any.
func Pointing(message, words string) string {
	if words == "" {
		return message
	}
	return message + SeeExplain
}
