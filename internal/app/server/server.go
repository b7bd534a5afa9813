// Package server serves the function over gRPC, and its metrics over HTTP.
// The SDK's own server cannot be stopped, so this one uses only its options.
package server

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"time"

	function "github.com/crossplane/function-sdk-go"
	"github.com/crossplane/function-sdk-go/logging"
	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"
	"golang.org/x/sync/errgroup"
	"google.golang.org/grpc"
	grpchealth "google.golang.org/grpc/health"
	healthv1 "google.golang.org/grpc/health/grpc_health_v1"

	"github.com/function-maintenance/function-maintenance/functions"
	"github.com/function-maintenance/function-maintenance/internal/edge/metrics"
	"github.com/function-maintenance/function-maintenance/internal/lib/buildinfo"
)

// drainTimeout is less than the 30 seconds that Kubernetes gives a pod by default.
const drainTimeout = 25 * time.Second

// Options configure a Server.
type Options struct {
	Network, Address string
	// MetricsAddress is empty for no metrics.
	MetricsAddress string
	// InstanceMetrics adds series for each instance.
	InstanceMetrics bool
	CertsDir        string
	Insecure        bool
	MaxReceiveBytes int
	Log             logging.Logger
}

// A Server has its ports, and is ready to serve.
type Server struct {
	// Listener and MetricsListener tell the addresses. MetricsListener is nil without metrics.
	Listener, MetricsListener net.Listener

	grpc *grpc.Server
	http *http.Server
	log  logging.Logger
}

// Listen opens the ports.
func Listen(ctx context.Context, o Options) (*Server, error) {
	var sdk function.ServeOptions
	credentials := function.MTLSCertificates(o.CertsDir)
	if o.Insecure {
		credentials = function.Insecure(true)
	}
	if err := credentials(&sdk); err != nil {
		return nil, fmt.Errorf("cannot read the certificates in %s: %w", o.CertsDir, err)
	}
	if sdk.Credentials == nil {
		return nil, errors.New("no certificates: set --tls-server-certs-dir, or --insecure for a local trial")
	}

	registry := prometheus.NewRegistry()
	calls := prometheus.NewHistogramVec(prometheus.HistogramOpts{
		Name: "maintenance_step_duration_seconds", Help: "Calls of the pipeline's steps, by input kind and outcome (ok, pending, error, panic).",
		Buckets: prometheus.ExponentialBuckets(0.001, 4, 8),
	}, []string{"step", "outcome"})
	var fleets *metrics.Fleets
	if o.MetricsAddress != "" {
		fleets = metrics.New(o.InstanceMetrics, time.Now)
		registry.MustRegister(fleets)
	}
	registry.MustRegister(calls, collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	mux := http.NewServeMux()
	mux.Handle("GET /metrics", promhttp.HandlerFor(registry, promhttp.HandlerOpts{}))

	s := &Server{
		grpc: grpc.NewServer(grpc.Creds(sdk.Credentials), grpc.MaxRecvMsgSize(o.MaxReceiveBytes), grpc.ForceServerCodecV2(newCodec())),
		http: &http.Server{Handler: mux, ReadHeaderTimeout: 10 * time.Second},
		log:  o.Log,
	}
	fnv1.RegisterFunctionRunnerServiceServer(s.grpc, functions.New(functions.Options{Log: o.Log, Metrics: fleets, Observe: func(kind, outcome string, took time.Duration) {
		calls.WithLabelValues(kind, outcome).Observe(took.Seconds())
	}}))
	healthv1.RegisterHealthServer(s.grpc, grpchealth.NewServer())

	var config net.ListenConfig
	var err error
	if s.Listener, err = config.Listen(ctx, o.Network, o.Address); err != nil {
		return nil, fmt.Errorf("cannot listen at --address: %w", err)
	}
	if o.MetricsAddress != "" {
		if s.MetricsListener, err = config.Listen(ctx, "tcp", o.MetricsAddress); err != nil {
			return nil, errors.Join(fmt.Errorf("cannot listen at --metrics-address: %w", err), s.Listener.Close())
		}
	}
	return s, nil
}

// Serve runs until ctx ends, and then lets the calls in progress finish.
func (s *Server) Serve(ctx context.Context) error {
	s.log.Info("Serving", "address", s.Listener.Addr().String(), "version", buildinfo.Version())
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error { return s.grpc.Serve(s.Listener) })
	if s.MetricsListener != nil {
		group.Go(func() error { return s.http.Serve(s.MetricsListener) })
	}
	<-ctx.Done()
	s.log.Info("Shutting down")
	force := time.AfterFunc(drainTimeout, s.grpc.Stop)
	defer force.Stop()
	s.grpc.GracefulStop()
	_ = s.http.Close() // Serve reports what matters.
	if err := group.Wait(); err != nil && !errors.Is(err, http.ErrServerClosed) && !errors.Is(err, grpc.ErrServerStopped) {
		return fmt.Errorf("cannot serve: %w", err)
	}
	return nil
}
