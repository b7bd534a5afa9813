package wire_test

import (
	"cmp"
	"errors"
	"reflect"
	"testing"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/function-maintenance/function-maintenance/internal/edge/wire"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
)

func TestSuite(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "internal/edge/wire")
}

const sample = `{"kind": "A", "metadata": {"name": "é", "managedFields": [{"a": 1}]}, "": "",
	"spec": {"n": 3, "f": 0.5, "zero": 0, "big": 1e300, "no": false, "yes": true, "null": null, "none": [], "empty": {}, "list": [[1, "a"], {"b": null}, null]}}`

// bothWays reads an object through the generated code, and unread.
func bothWays(object string) (eager, lazy *cluster.Object, err error) {
	s := &structpb.Struct{}
	if err := s.UnmarshalJSON([]byte(object)); err != nil {
		return nil, nil, err
	}
	data, err := proto.Marshal(&fnv1.RunFunctionRequest{Input: s, RequiredResources: map[string]*fnv1.Resources{"none": {}, "one": {Items: []*fnv1.Resource{{Resource: s}}}}})
	req := &fnv1.RunFunctionRequest{}
	if err = cmp.Or(err, wire.UnmarshalRequest(data, req)); err != nil {
		return nil, nil, err
	}
	if len(req.GetRequiredResources()) != 2 {
		return nil, nil, errors.New("a requirement that matched nothing is lost")
	}
	return wire.Object(req.GetInput()), wire.Resource(req.GetRequiredResources()["one"].GetItems()[0]), nil
}

var _ = Describe("An unread resource", func() {
	It("gives the same object as the generated code", func() {
		eager, lazy, err := bothWays(sample)
		Expect(lazy, err).To(Equal(eager))
		Expect(lazy.Object).To(HaveKeyWithValue("metadata", Equal(map[string]any{"name": "é"})))
	})

	It("loses managedFields only directly under metadata", func() {
		eager, lazy, err := bothWays(`{"managedFields": 1, "metadata": {"managedFields": [], "labels": {"managedFields": "a"}},
			"spec": {"managedFields": 2, "metadata": [{"managedFields": 3}], "manifest": {"metadata": {"managedFields": []}}}}`)
		Expect(lazy, err).To(Equal(eager))
		Expect(lazy.MarshalJSON()).To(MatchJSON(`{"managedFields": 1, "metadata": {"labels": {"managedFields": "a"}},
			"spec": {"managedFields": 2, "metadata": [{"managedFields": 3}], "manifest": {"metadata": {}}}}`))
	})

	It("is never read in part", func() {
		r := &fnv1.Resource{}
		r.ProtoReflect().SetUnknown([]byte{0x0a, 0x02, 0x0a, 0x7f})
		Expect(func() { wire.Resource(r) }).To(Panic())
		Expect(wire.UnmarshalRequest([]byte{0x42, 0x7f}, &fnv1.RunFunctionRequest{})).NotTo(Succeed())
	})
})

func FuzzResource(f *testing.F) {
	f.Add(sample)
	f.Fuzz(func(t *testing.T, object string) {
		if eager, lazy, err := bothWays(object); err == nil && !reflect.DeepEqual(eager, lazy) {
			t.Fatalf("%v is read as %v", eager, lazy)
		}
	})
}
