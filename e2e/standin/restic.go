package standin

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"sync"

	"github.com/function-maintenance/function-maintenance/e2e/controlplane"
	"github.com/function-maintenance/function-maintenance/e2e/database"
	"github.com/function-maintenance/function-maintenance/e2e/machine"
)

const (
	resticVersion = "0.18.1"

	// volumeClaim names each server's one volume, and volumePath is where K8up would mount it.
	volumeClaim = "data"
	volumePath  = "/data/" + volumeClaim
)

// restic keeps the snapshots of all namespaces in one local repository, whatever backend a job names.
type restic struct {
	cp *controlplane.ControlPlane

	mu      sync.Mutex
	command machine.Command // Without arguments. It has no path until the repository exists.
}

func (r *restic) install(ctx context.Context) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.command.Path != "" {
		return nil
	}
	bin, err := r.cp.InstallProgram(ctx, "restic", resticVersion)
	if err != nil {
		return fmt.Errorf("cannot install restic: %w", err)
	}
	dir, err := r.cp.NewVolume()
	if err != nil {
		return err
	}
	command := machine.Command{Path: filepath.Join(bin, "restic"), Args: []string{"init"}, Env: []string{
		"RESTIC_REPOSITORY=" + filepath.Join(dir, "repository"), "RESTIC_CACHE_DIR=" + filepath.Join(dir, "cache"),
		"RESTIC_PASSWORD=" + rand.Text(), "PATH=/usr/bin:/bin",
	}}
	if _, err := command.Output(ctx); err != nil {
		return fmt.Errorf("cannot create the repository: %w", err)
	}
	r.command = machine.Command{Path: command.Path, Env: command.Env}
	return nil
}

func (r *restic) run(ctx context.Context, args ...string) (string, error) {
	r.mu.Lock()
	command := r.command
	r.mu.Unlock()
	if command.Path == "" {
		return "", errors.New("restic is not installed")
	}
	command.Args = args
	return command.Output(ctx)
}

// backUp copies a server's volume or, as K8up does for a pod with a backup command, stores its dump.
// It returns the snapshot's id, and the path that K8up would give it.
func (r *restic) backUp(ctx context.Context, namespace string, server *database.Server) (id, path string, err error) {
	path, source := volumePath, []string{server.Volume}
	if dump := server.DumpCommand(); dump != nil {
		// With a pipe into --stdin, a dump that fails would still leave a snapshot.
		path = dumpPath(namespace)
		source = append([]string{"--stdin-filename", path, "--stdin-from-command", "--"}, dump...)
	}
	out, err := r.run(ctx, append([]string{"backup", "--quiet", "--json", "--host", namespace}, source...)...)
	if err != nil {
		return "", "", err
	}
	var summary struct {
		SnapshotID string `json:"snapshot_id"`
	}
	if err := json.Unmarshal([]byte(out), &summary); err != nil {
		return "", "", fmt.Errorf("cannot read restic's summary: %w", err)
	}
	return summary.SnapshotID, path, nil
}

func (r *restic) restore(ctx context.Context, job Job, server *database.Server) error {
	if job.ClaimName != volumeClaim {
		return fmt.Errorf("there is no claim %q", job.ClaimName)
	}
	// K8up would go ahead and damage the data. Failing shows the mistake at once.
	if !server.Stopped() {
		return errors.New("the server still uses its volume")
	}
	_, err := r.run(ctx, "restore", job.Snapshot+":"+server.Volume, "--target", server.Volume, fmt.Sprintf("--delete=%t", job.deleteOthers))
	return err
}

func dumpPath(namespace string) string {
	return fmt.Sprintf("/%s-%s.sql", namespace, database.PostgreSQL)
}

func (r *restic) dump(ctx context.Context, namespace, snapshot string) (string, error) {
	return r.run(ctx, "dump", "--no-lock", snapshot, dumpPath(namespace))
}
