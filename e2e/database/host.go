// Package database runs real Redis and PostgreSQL servers on loopback, each version from a conda-forge install of its own.
//
// PostgreSQL refuses to run as root. So root runs the servers as nobody, and installs them in /var/cache/function-maintenance.
package database

import (
	"context"
	"fmt"
	"os"
	"strings"
	"sync"

	"github.com/function-maintenance/function-maintenance/e2e/controlplane"
	"github.com/function-maintenance/function-maintenance/e2e/machine"
)

// An Engine is a kind of server, by the name of its usual container image.
type Engine string

// The engines.
const (
	Redis      Engine = "redis"
	PostgreSQL Engine = "postgres"
)

var drivers = map[Engine]driver{Redis: redis{}, PostgreSQL: postgres{}}

// A driver is what differs between engines. Each bin is the directory of one version's programs.
type driver interface {
	// release names the conda-forge package and the versions to install.
	release() (pkg string, versions []string)
	// initialize returns the command that prepares an empty volume, if there is one.
	initialize(bin, volume string) (machine.Command, bool)
	serve(bin, volume, port string) machine.Command
	stopSignal() os.Signal
	// complaint picks from the log of a server that has exited the lines that say why.
	complaint(log []string) []string

	version(ctx context.Context, c client) (string, error)
	write(ctx context.Context, c client, rows Rows) error
	// read returns each key and each value on a line of its own.
	read(ctx context.Context, c client) (string, error)
	// query returns the command line client, with arguments added.
	query(c client, args ...string) machine.Command
}

// A client is what it takes to reach a server.
type client struct{ bin, port string }

// A Host runs one server for each namespace, and any copies of it, until the control plane stops.
type Host struct {
	// ReadDump gets the dump in a namespace's snapshot. The stand-in for K8up sets it.
	ReadDump func(ctx context.Context, namespace, snapshot string) (string, error)

	cp *controlplane.ControlPlane

	mu      sync.Mutex
	images  map[string]string // From "engine:version" to the directory of its programs.
	servers map[string]*Server
}

// NewHost returns a host on which nothing is installed yet.
func NewHost(cp *controlplane.ControlPlane) *Host {
	return &Host{cp: cp, images: map[string]string{}, servers: map[string]*Server{}}
}

// Install installs every version of every engine.
func (h *Host) Install(ctx context.Context) error {
	for engine, d := range drivers {
		pkg, versions := d.release()
		for _, version := range versions {
			bin, err := h.cp.InstallProgram(ctx, pkg, version)
			if err != nil {
				return fmt.Errorf("cannot install %s %s: %w", pkg, version, err)
			}
			h.AddImage(string(engine)+":"+version, bin)
		}
	}
	return nil
}

// AddImage lets a directory of programs stand for a container image.
func (h *Host) AddImage(image, programs string) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.images[image] = programs
}

// Programs returns the directory that stands for a container image, such as "redis:7.2.8".
func (h *Host) Programs(image string) (string, error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if bin := h.images[image]; bin != "" {
		return bin, nil
	}
	engine, _, _ := strings.Cut(image, ":")
	if d := drivers[Engine(engine)]; d != nil && len(h.images) > 0 {
		_, versions := d.release()
		return "", fmt.Errorf("%s is not installed; use one of %s", image, strings.Join(versions, ", "))
	}
	return "", fmt.Errorf("%s is not installed", image)
}

// CopyKey stands in for the namespace of a server that runs beside another: a restored copy, or one of the other engine.
func CopyKey(namespace, instance string) string { return namespace + "." + instance }

// Server returns the server of a namespace, or nil if it has none.
func (h *Host) Server(namespace string) *Server {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.servers[namespace]
}

// Create gives a namespace a server with an empty volume. It does not start it.
func (h *Host) Create(ctx context.Context, namespace string, engine Engine) (*Server, error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.servers[namespace] != nil {
		return nil, fmt.Errorf("namespace %q has a real server already; give each real instance a namespace of its own", namespace)
	}
	if drivers[engine] == nil {
		return nil, fmt.Errorf("there is no engine %q", engine)
	}
	port, err := controlplane.FreePort(ctx)
	if err != nil {
		return nil, err
	}
	volume, err := h.cp.NewVolume()
	if err != nil {
		return nil, err
	}
	s := &Server{Engine: engine, Volume: volume, Port: port, host: h, namespace: namespace, driver: drivers[engine], refused: map[string]error{}}
	h.servers[namespace] = s
	h.cp.OnStop(func() error { s.Remove(); return nil })
	return s, nil
}

func (h *Host) forget(s *Server) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.servers[s.namespace] == s {
		delete(h.servers, s.namespace)
	}
}
