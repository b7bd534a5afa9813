package wire

import (
	"errors"
	"fmt"
	"math"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"
	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
)

// A request holds a whole fleet, which as generated messages takes twenty times its size. So
// the required resources stay as they came, and each is read straight into a plain object when it is needed.

// Field numbers of RunFunctionRequest, and of the messages in struct.proto.
const (
	fieldRequiredResources = 8

	fieldFirst    = 1 // The one field of Resources, Struct and ListValue, and the object of a Resource.
	fieldMapKey   = 1
	fieldMapValue = 2

	fieldNumber = 2
	fieldString = 3
	fieldBool   = 4
	fieldStruct = 5
	fieldList   = 6

	// maxDepth is the API server's own limit.
	maxDepth = 10_000
)

var errMalformed = errors.New("the request is not valid protobuf")

// A field is one field of a protobuf message. Raw includes its tag.
type field struct {
	number    protowire.Number
	body, raw []byte
}

// eachField stops at the first field that is malformed, or that see refuses.
func eachField(message []byte, see func(field) bool) bool {
	for len(message) > 0 {
		number, kind, tag := protowire.ConsumeTag(message)
		if tag < 0 {
			return false
		}
		length := protowire.ConsumeFieldValue(number, kind, message[tag:])
		if length < 0 {
			return false
		}
		f := field{number: number, body: message[tag : tag+length], raw: message[:tag+length]}
		if kind == protowire.BytesType {
			f.body, _ = protowire.ConsumeBytes(f.body)
		}
		if !see(f) {
			return false
		}
		message = message[tag+length:]
	}
	return true
}

func mapEntry(entry []byte) (key, value []byte, ok bool) {
	ok = eachField(entry, func(f field) bool {
		switch f.number { //nolint:exhaustive // Other fields are skipped.
		case fieldMapKey:
			key = f.body
		case fieldMapValue:
			value = f.body
		}
		return true
	})
	return key, value, ok
}

// UnmarshalRequest is proto.Unmarshal, but leaves each required resource unread, for Resource. It keeps data.
func UnmarshalRequest(data []byte, req *fnv1.RunFunctionRequest) error {
	var rest []byte
	required := map[string]*fnv1.Resources{}
	if !eachField(data, func(f field) bool {
		if f.number != fieldRequiredResources {
			rest = append(rest, f.raw...)
			return true
		}
		name, items, ok := mapEntry(f.body)
		resources := &fnv1.Resources{}
		required[string(name)] = resources
		return ok && eachField(items, func(item field) bool {
			if item.number == fieldFirst {
				unread := &fnv1.Resource{}
				unread.ProtoReflect().SetUnknown(item.body)
				resources.Items = append(resources.Items, unread)
			}
			return true
		})
	}) {
		return errMalformed
	}
	if err := proto.Unmarshal(rest, req); err != nil {
		return fmt.Errorf("%w: %w", errMalformed, err)
	}
	req.RequiredResources = required
	return nil
}

// Resource reads a required resource, whether or not UnmarshalRequest left it unread. It panics on
// malformed bytes. That fails the Operation, so that no decision rests on half an object.
func Resource(r *fnv1.Resource) *cluster.Object {
	o := Object(r.GetResource())
	if !eachField(r.ProtoReflect().GetUnknown(), func(f field) bool {
		return f.number != fieldFirst || readStruct(f.body, o.Object, 0, false)
	}) {
		panic(errMalformed)
	}
	return o
}

func readStruct(message []byte, into map[string]any, depth int, isMetadata bool) bool {
	return eachField(message, func(f field) bool {
		if f.number != fieldFirst {
			return true
		}
		key, value, ok := mapEntry(f.body)
		if ok && (!isMetadata || string(key) != keyManagedFields) {
			into[string(key)], ok = readValue(value, depth+1, string(key) == keyMetadata)
		}
		return ok
	})
}

func readValue(message []byte, depth int, isMetadata bool) (value any, ok bool) {
	ok = depth <= maxDepth && eachField(message, func(f field) bool {
		switch f.number { //nolint:exhaustive // Other fields are skipped.
		case fieldString:
			value = string(f.body)
		case fieldBool:
			n, _ := protowire.ConsumeVarint(f.body)
			value = n != 0
		case fieldNumber:
			bits, _ := protowire.ConsumeFixed64(f.body)
			value = number(math.Float64frombits(bits))
		case fieldStruct:
			fields := map[string]any{}
			value = fields
			return readStruct(f.body, fields, depth, isMetadata)
		case fieldList:
			list := []any{}
			defer func() { value = list }()
			return eachField(f.body, func(item field) bool {
				element, ok := readValue(item.body, depth+1, false)
				list = append(list, element)
				return ok
			})
		}
		return true
	})
	return value, ok
}

// OwnedFields reads what Resource leaves out: the fieldsV1 of each entry of managedFields.
func OwnedFields(r *fnv1.Resource) (owned []any) {
	for _, entry := range managedFields(r) {
		owned = append(owned, entry.GetStructValue().GetFields()["fieldsV1"].AsInterface())
	}
	return owned
}

// Managers reads the manager of each of those entries.
func Managers(r *fnv1.Resource) (managers []string) {
	for _, entry := range managedFields(r) {
		managers = append(managers, entry.GetStructValue().GetFields()["manager"].GetStringValue())
	}
	return managers
}

func managedFields(r *fnv1.Resource) []*structpb.Value {
	whole := &fnv1.Resource{}
	if encoded, err := proto.Marshal(r); err != nil || proto.Unmarshal(encoded, whole) != nil {
		panic(errMalformed)
	}
	return whole.GetResource().GetFields()[keyMetadata].GetStructValue().GetFields()[keyManagedFields].GetListValue().GetValues()
}
