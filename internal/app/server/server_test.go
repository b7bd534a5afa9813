package server_test

import (
	"context"
	"strings"
	"time"

	"github.com/crossplane/function-sdk-go/logging"
	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/function-maintenance/function-maintenance/internal/app/server"
)

var _ = Describe("The server", func() {
	options := server.Options{Network: "tcp", Address: "127.0.0.1:0", MetricsAddress: "127.0.0.1:0", MaxReceiveBytes: 16 << 20, Log: logging.NewNopLogger()}

	It("does not start without certificates unless it is told to", func(ctx SpecContext) {
		Expect(server.Listen(ctx, options)).Error().To(MatchError(ContainSubstring("--tls-server-certs-dir")))
	})

	It("takes a request above gRPC's usual 4 MiB, forbids caching, and shuts down cleanly", func(ctx SpecContext) {
		plain := options
		plain.Insecure = true
		s, err := server.Listen(ctx, plain)
		Expect(err).NotTo(HaveOccurred())
		serving, stop := context.WithCancel(ctx)
		DeferCleanup(stop)
		stopped := make(chan error, 1)
		go func() { stopped <- s.Serve(serving) }()

		conn, err := grpc.NewClient(s.Listener.Addr().String(), grpc.WithTransportCredentials(insecure.NewCredentials()), grpc.WithNoProxy())
		Expect(err).NotTo(HaveOccurred())
		DeferCleanup(conn.Close)
		large := &structpb.Struct{Fields: map[string]*structpb.Value{"padding": structpb.NewStringValue(strings.Repeat("x", 8<<20))}}
		rsp, err := fnv1.NewFunctionRunnerServiceClient(conn).RunFunction(ctx, &fnv1.RunFunctionRequest{Input: large})
		Expect(err).NotTo(HaveOccurred())
		Expect(rsp.GetResults()).To(ConsistOf(HaveField("Severity", fnv1.Severity_SEVERITY_FATAL)))
		Expect(rsp.GetMeta().GetTtl().AsDuration()).To(BeZero())

		stop()
		Eventually(stopped).WithTimeout(time.Minute).Should(Receive(BeNil()))
	})
})
