// Command function serves the maintenance steps to Crossplane.
package main

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"syscall"
	_ "time/tzdata"

	function "github.com/crossplane/function-sdk-go"
	"github.com/spf13/pflag"

	"github.com/function-maintenance/function-maintenance/internal/app/server"
	"github.com/function-maintenance/function-maintenance/internal/lib/buildinfo"
)

type flags struct {
	debug, insecure, version, instanceMetrics  bool
	network, address, metricsAddress, certsDir string
	maxReceiveMiB                              int
}

func main() {
	var f flags
	pflag.BoolVarP(&f.debug, "debug", "d", false, "Log each call.")
	pflag.StringVar(&f.network, "network", "tcp", "Network on which to listen for gRPC.")
	pflag.StringVar(&f.address, "address", ":9443", "Address at which to listen for gRPC.")
	pflag.StringVar(&f.certsDir, "tls-server-certs-dir", os.Getenv("TLS_SERVER_CERTS_DIR"), "Directory with tls.key, tls.crt and the clients' ca.crt ($TLS_SERVER_CERTS_DIR).")
	pflag.StringVar(&f.certsDir, "tls-certs-dir", f.certsDir, "The same as --tls-server-certs-dir.")
	pflag.BoolVar(&f.insecure, "insecure", false, "Serve without mTLS, for crossplane operation render.")
	pflag.IntVar(&f.maxReceiveMiB, "max-recv-message-size", 256, "Largest request in MiB. A request holds a whole fleet.")
	pflag.StringVar(&f.metricsAddress, "metrics-address", ":8080", "Address of /metrics. Empty turns it off.")
	pflag.BoolVar(&f.instanceMetrics, "instance-metrics", true, "Export a few series for each instance.")
	pflag.BoolVar(&f.version, "version", false, "Print the version.")
	pflag.Parse()
	if f.version {
		fmt.Println("function-maintenance", buildinfo.Version())
		return
	}
	if err := run(f); err != nil {
		fmt.Fprintln(os.Stderr, "error:", err)
		os.Exit(1)
	}
}

func run(f flags) error {
	if pflag.NArg() > 0 {
		return fmt.Errorf("unexpected argument %q; see --help", pflag.Arg(0))
	}
	log, err := function.NewLogger(f.debug)
	if err != nil {
		return fmt.Errorf("cannot set up logging: %w", err)
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	s, err := server.Listen(ctx, server.Options{
		Network: f.network, Address: f.address, MetricsAddress: f.metricsAddress, InstanceMetrics: f.instanceMetrics,
		CertsDir: f.certsDir, Insecure: f.insecure, MaxReceiveBytes: f.maxReceiveMiB << 20, Log: log,
	})
	if err != nil {
		return err
	}
	return s.Serve(ctx)
}
