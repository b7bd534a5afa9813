// Command composer is the composition function of the kinds Database and Echo, which the specs run in a pod. It also runs scripts.
package main

import (
	"cmp"
	"context"
	"errors"
	"log"
	"os"

	function "github.com/crossplane/function-sdk-go"
	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"
	"github.com/crossplane/function-sdk-go/response"
	"google.golang.org/protobuf/types/known/structpb"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/function-maintenance/function-maintenance/e2e/script"
)

const (
	composedName = "cluster"
	plugin       = "barman-cloud.cloudnative-pg.io"
)

type object = map[string]any

type database struct {
	Metadata metav1.ObjectMeta `json:"metadata"`
	Spec     struct {
		Memory        string `json:"memory"`
		SharedBuffers string `json:"sharedBuffers"`
		Applied       struct {
			Memory        string `json:"memory"`
			SharedBuffers string `json:"sharedBuffers"`
		} `json:"applied"`
		Version     string `json:"version"`
		RestoreFrom *struct {
			Cluster  string `json:"cluster"`
			BackupID string `json:"backupID"`
		} `json:"restoreFrom"`
	} `json:"spec"`
}

type cluster struct {
	Status struct {
		Conditions []metav1.Condition `json:"conditions"`
	} `json:"status"`
}

type composer struct {
	fnv1.UnimplementedFunctionRunnerServiceServer
}

func main() {
	log.Fatal(function.Serve(&composer{}, function.MTLSCertificates(os.Getenv("TLS_SERVER_CERTS_DIR"))))
}

func (*composer) RunFunction(ctx context.Context, req *fnv1.RunFunctionRequest) (*fnv1.RunFunctionResponse, error) {
	if req.GetInput().GetFields()["kind"].GetStringValue() == script.Kind {
		return script.Function{}.RunFunction(ctx, req)
	}
	rsp := response.To(req, response.DefaultTTL)
	if fields := req.GetObserved().GetComposite().GetResource().GetFields(); fields["kind"].GetStringValue() == "Echo" {
		echoed, err := structpb.NewStruct(object{"status": object{"numbers": fields["spec"].GetStructValue().GetFields()["numbers"].AsInterface()}})
		rsp.Desired = &fnv1.State{Composite: &fnv1.Resource{Resource: echoed}}
		return rsp, err
	}
	var (
		db       database
		observed cluster
	)
	if err := errors.Join(
		runtime.DefaultUnstructuredConverter.FromUnstructured(req.GetObserved().GetComposite().GetResource().AsMap(), &db),
		runtime.DefaultUnstructuredConverter.FromUnstructured(req.GetObserved().GetResources()[composedName].GetResource().AsMap(), &observed),
	); err != nil {
		return nil, err
	}
	ready, status := fnv1.Ready_READY_FALSE, object{}
	if meta.IsStatusConditionTrue(observed.Status.Conditions, "Ready") {
		if ready = fnv1.Ready_READY_TRUE; db.Spec.RestoreFrom != nil {
			status["restoredFrom"] = db.Spec.RestoreFrom.BackupID
		}
	}
	composed, errComposed := structpb.NewStruct(object{
		"apiVersion": "postgresql.cnpg.io/v1", "kind": "Cluster", "metadata": object{"name": db.Metadata.Name}, "spec": db.clusterSpec(req.GetInput())})
	composite, errComposite := structpb.NewStruct(object{"status": status})
	rsp.Desired = &fnv1.State{Composite: &fnv1.Resource{Resource: composite}, Resources: map[string]*fnv1.Resource{composedName: {Resource: composed, Ready: ready}}}
	return rsp, errors.Join(errComposed, errComposite)
}

// clusterSpec completes the input's spec. A copy reads its original's archive, and writes to none.
func (db database) clusterSpec(input *structpb.Struct) object {
	spec := input.GetFields()["spec"].GetStructValue().AsMap()
	spec["imageName"] = "ghcr.io/cloudnative-pg/postgresql:" + db.Spec.Version
	if memory := cmp.Or(db.Spec.Applied.Memory, db.Spec.Memory); memory != "" {
		spec["resources"] = object{"requests": object{"memory": memory}, "limits": object{"memory": memory}}
	}
	if buffers := cmp.Or(db.Spec.Applied.SharedBuffers, db.Spec.SharedBuffers); buffers != "" {
		spec["postgresql"] = object{"parameters": object{"shared_buffers": buffers}}
	}
	if from := db.Spec.RestoreFrom; from != nil {
		spec["bootstrap"] = object{"recovery": object{"source": from.Cluster, "recoveryTarget": object{"backupID": from.BackupID, "targetImmediate": true}}}
		spec["externalClusters"] = []any{object{"name": from.Cluster,
			"plugin": object{"name": plugin, "parameters": object{"barmanObjectName": "archive", "serverName": from.Cluster}}}}
	} else {
		spec["plugins"] = []any{object{"name": plugin, "isWALArchiver": true, "parameters": object{"barmanObjectName": "archive"}}}
	}
	return spec
}
