package server

import (
	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"
	"google.golang.org/grpc/encoding"
	grpcproto "google.golang.org/grpc/encoding/proto"
	"google.golang.org/grpc/mem"

	"github.com/function-maintenance/function-maintenance/internal/edge/wire"
)

// A lazyCodec is gRPC's own, except that it leaves a request's required resources unread.
// A request is briefly in memory twice, so a large one may meet the memory limit before MaxReceiveBytes.
type lazyCodec struct{ encoding.CodecV2 }

func newCodec() lazyCodec { return lazyCodec{encoding.GetCodecV2(grpcproto.Name)} }

func (c lazyCodec) Unmarshal(data mem.BufferSlice, into any) error {
	if req, ok := into.(*fnv1.RunFunctionRequest); ok {
		return wire.UnmarshalRequest(data.Materialize(), req)
	}
	return c.CodecV2.Unmarshal(data, into)
}
