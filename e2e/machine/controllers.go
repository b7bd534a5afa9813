package machine

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"time"

	"github.com/go-logr/logr"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/config"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	metricsserver "sigs.k8s.io/controller-runtime/pkg/metrics/server"
)

// RunControllers runs in this process, until Stop, the controllers that setup adds to a
// manager. The manager's client reads from its cache. It logs to a file with the given name.
func (s *Supervisor) RunControllers(ctx context.Context, cluster *rest.Config, name string, setup func(manager.Manager) error) error {
	file, err := openLog(s.LogPath(name))
	if err != nil {
		return fmt.Errorf("cannot open the log of %s: %w", name, err)
	}
	s.OnStop(file.Close)
	log := logr.FromSlogHandler(slog.NewTextHandler(file, nil))
	ctx, cancel := context.WithCancel(logr.NewContext(context.WithoutCancel(ctx), log))
	s.OnStop(func() error { cancel(); return nil })

	mgr, err := manager.New(cluster, manager.Options{
		Logger:                  log,
		BaseContext:             func() context.Context { return context.WithoutCancel(ctx) },
		Metrics:                 metricsserver.Options{BindAddress: "0"},
		Client:                  client.Options{Cache: &client.CacheOptions{Unstructured: true}},
		Controller:              config.Controller{SkipNameValidation: new(true), MaxConcurrentReconciles: 8},
		GracefulShutdownTimeout: new(2 * time.Second),
	})
	if err == nil {
		err = setup(mgr)
	}
	if err != nil {
		return fmt.Errorf("cannot set up %s: %w", name, err)
	}
	done := make(chan error, 1)
	go func() { done <- mgr.Start(ctx) }()
	s.OnStop(func() error {
		cancel()
		if err := <-done; err != nil && !errors.Is(err, context.DeadlineExceeded) {
			return fmt.Errorf("cannot run %s: %w", name, err)
		}
		return nil
	})
	return nil
}
