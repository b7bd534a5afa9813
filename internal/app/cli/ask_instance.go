package cli

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/app/view"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
	"github.com/function-maintenance/function-maintenance/internal/lib/names"
	"github.com/function-maintenance/function-maintenance/internal/lib/text"
	"github.com/function-maintenance/function-maintenance/internal/model/advice"
)

// An ownInstance is all that a tenant can reach: an instance and its record.
type ownInstance struct {
	kube     *kube
	record   *v1alpha1.MaintenanceRecord
	instance *cluster.Object
}

// An edit of annotations removes those whose value is nil.
type edit map[string]*string

func (e edit) setsAny() bool {
	return slices.ContainsFunc(slices.Collect(maps.Values(e)), func(value *string) bool { return value != nil })
}

var pairKeys = []string{v1alpha1.AnnotationTargetVersion, v1alpha1.AnnotationTargetTime}

// openOwnInstance takes the instance's kind from its record, because a tenant may not read the policy.
func (a *app) openOwnInstance(cmd *cobra.Command, policy, typed string) (*ownInstance, error) {
	w, err := a.open(cmd, snapshotFlags{})
	if err != nil {
		return nil, err
	}
	namespace, _ := names.Split(typed)
	records, namespace, err := viewer{a}.tenantRecords(cmd.Context(), w, "", strings.ToLower(namespace))
	if err != nil {
		return nil, err
	}
	var others []string
	for _, record := range records {
		if !a.means(typed, view.InstanceOf(record)) {
			continue
		}
		if record.Spec.Policy == policy {
			own := &ownInstance{kube: w.kube, record: record}
			return own, own.readInstance(cmd.Context())
		}
		others = append(others, record.Spec.Policy)
	}
	if len(others) > 0 {
		return nil, fmt.Errorf("policy %s has no record of %s; name one of its policies: %s", text.Quote(policy), typed, text.Join(others))
	}
	return nil, fmt.Errorf("namespace %s has no maintenance record of %s; check the name and -n, or wait for a new instance's first tick",
		namespace, text.Quote(typed))
}

func (o *ownInstance) policy() string { return o.record.Spec.Policy }
func (o *ownInstance) key() string    { return view.InstanceOf(o.record) }
func (o *ownInstance) dueKey() string { return v1alpha1.AnnotationRequest(o.policy()) }

func (o *ownInstance) instanceType() v1alpha1.TypeRef {
	return v1alpha1.TypeRef{APIVersion: o.record.Spec.Instance.APIVersion, Kind: o.record.Spec.Instance.Kind}
}

func (o *ownInstance) readInstance(ctx context.Context) (err error) {
	o.instance, err = o.kube.get(ctx, o.instanceType(), o.record.Namespace, o.record.Spec.Instance.Name)
	return err
}

func (o *ownInstance) readRecord(ctx context.Context) error {
	record, err := getAs[v1alpha1.MaintenanceRecord](ctx, o.kube, cluster.Record, o.record.Namespace, o.record.Name)
	if err == nil {
		o.record = record
	}
	return err
}

// status is empty while the record is that of an earlier instance of the same name.
func (o *ownInstance) status() *v1alpha1.RecordStatus {
	if uid := o.record.Spec.Instance.UID; uid != "" && uid != o.instance.GetUID() {
		return &v1alpha1.RecordStatus{TimeZone: o.record.Status.TimeZone}
	}
	return &o.record.Status
}

// recordIsCurrent is false unless the record was written after the last edit of the instance, which may have made something due.
func (o *ownInstance) recordIsCurrent() bool {
	edited := cluster.LastEdit(o.instance)
	return !edited.IsZero() && cluster.LastEdit(o.record).After(edited)
}

func (o *ownInstance) lastRun() string {
	if history := o.status().History; len(history) > 0 {
		return history[0].ID
	}
	return ""
}

func (o *ownInstance) annotation(key string) string {
	return strings.TrimSpace(o.instance.GetAnnotations()[key])
}

// standing is what the annotations ask of a version, or of what is due. Its time is empty if they ask nothing of that.
func (o *ownInstance) standing(version string) view.Wish {
	wish, keys := view.Wish{Version: version}, o.keysInUse()
	if version == "" {
		wish.Time = o.annotation(o.dueKey())
	} else if o.annotation(keys[0]) == version {
		wish.Time = o.annotation(keys[1])
	}
	return wish
}

// keysInUse are those of the version and the time. Ours go before the policy's own.
func (o *ownInstance) keysInUse() []string {
	if r := o.status().Request; r != nil && len(r.Keys) == len(pairKeys) && o.annotation(pairKeys[0])+o.annotation(pairKeys[1]) == "" {
		return r.Keys
	}
	return pairKeys
}

func (o *ownInstance) removal(keys ...string) edit {
	change := edit{}
	for _, key := range keys {
		if _, set := o.instance.GetAnnotations()[key]; set {
			change[key] = nil
		}
	}
	return change
}

func (o *ownInstance) withdrawal() edit {
	return o.removal(append(slices.Clone(o.keysInUse()), o.dueKey())...)
}

// changeFor makes a wish the instance's one request. Undo removes it, and puts back the request before it unless that was over.
func (o *ownInstance) changeFor(wish view.Wish) (change, undo edit) {
	if o.standing(wish.Version) == wish {
		return nil, nil
	}
	keys := o.keysInUse()
	isOver := func(w view.Wish) bool {
		asked := w.On(o.status())
		return asked != nil && !asked.Pending() && (w.Version == "" || asked.State != v1alpha1.RequestRefused)
	}
	// Annotations that are over stay unless they are overwritten: Git would only bring them back.
	pairIsOver := isOver(view.Wish{Version: o.annotation(keys[0]), Time: o.annotation(keys[1])})
	if change = (edit{}); !pairIsOver {
		change = o.removal(keys...)
	}
	if wish.Version == "" {
		change[o.dueKey()] = &wish.Time
	} else {
		change[pairKeys[0]], change[pairKeys[1]] = &wish.Version, &wish.Time
	}
	undo = edit{}
	for key := range change {
		over := pairIsOver
		if key == o.dueKey() {
			over = isOver(o.standing(""))
		}
		undo[key] = nil
		if was := o.annotation(key); was != "" && !over {
			undo[key] = &was
		}
	}
	return change, undo
}

func (o *ownInstance) annotate(ctx context.Context, change edit) error {
	patched, err := o.kube.annotate(ctx, o.instanceType(), o.record.Namespace, o.record.Spec.Instance.Name, change)
	if err != nil {
		return fmt.Errorf("cannot annotate %s %s: %w", o.instanceType().Kind, o.key(), err)
	}
	o.instance = patched
	return nil
}

// takeBack leaves the annotations alone if someone else has changed them since.
func (o *ownInstance) takeBack(ctx context.Context, change, undo edit) error {
	if err := o.readInstance(ctx); err != nil {
		return err
	}
	for key, value := range change {
		if o.annotation(key) != *cmp.Or(value, new("")) {
			return nil
		}
	}
	return o.annotate(ctx, undo)
}

// showsRemoved is true while the record still has a request whose annotations an edit has removed.
func (o *ownInstance) showsRemoved(change edit) bool {
	s := o.status()
	return slices.ContainsFunc(slices.Collect(maps.Keys(change)), func(key string) bool {
		if key == o.dueKey() {
			return s.DueRequest != nil
		}
		return s.Request != nil && (slices.Contains(s.Request.Keys, key) || len(s.Request.Keys) == 0 && slices.Contains(pairKeys, key))
	})
}

func (o *ownInstance) howToWithdraw() string {
	words := []string{"request", o.policy(), o.key()}
	if o.record.Spec.Instance.ClusterScoped {
		words = append(words, "-n", o.record.Namespace)
	}
	return "To withdraw it, run: " + advice.Plugin(append(words, "--withdraw")...)
}
