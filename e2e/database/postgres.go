package database

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"

	"github.com/function-maintenance/function-maintenance/e2e/controlplane"
	"github.com/function-maintenance/function-maintenance/e2e/machine"
)

var postgresError = regexp.MustCompile(`(?:FATAL|PANIC|DETAIL): +(.*?)\.?$`)

type postgres struct{}

func (postgres) release() (string, []string) {
	return "postgresql", []string{"15.18", "16.13", "16.14", "17.10"}
}

func (postgres) initialize(bin, volume string) (machine.Command, bool) {
	return machine.Command{
		Path: filepath.Join(bin, "initdb"),
		Args: []string{"--pgdata", volume, "--username=postgres", "--auth=trust", "--encoding=UTF8", "--locale=C", "--no-sync"},
	}, true
}

// upgrade copies the data of an older major version into a volume that has just been initialized.
func (postgres) upgrade(oldBin, oldVolume, bin, volume string) machine.Command {
	return machine.Command{
		Path: filepath.Join(bin, "pg_upgrade"),
		Args: []string{"--username=postgres", "--old-bindir", oldBin, "--old-datadir", oldVolume, "--new-datadir", volume, "--no-sync"},
	}
}

// failedCheck is the line in which pg_upgrade names the check that has failed.
var failedCheck = regexp.MustCompile(`(?m)^(Checking .*?) +fatal$`)

// upgradeComplaint leaves out the checks that have passed.
func upgradeComplaint(log string) string {
	if match := failedCheck.FindStringSubmatch(log); match != nil {
		return "pg_upgrade: " + match[1] + ": fatal"
	}
	return log
}

func (postgres) serve(bin, volume, port string) machine.Command {
	args := []string{"-D", volume, "-p", port}
	for _, setting := range []string{
		"listen_addresses=" + controlplane.WorkloadHost, "unix_socket_directories=",
		"shared_buffers=16MB", "max_connections=20", "fsync=off",
		"dynamic_shared_memory_type=mmap", // These files are in the volume, so a server that is killed leaves none behind.
	} {
		args = append(args, "-c", setting)
	}
	return machine.Command{Path: filepath.Join(bin, "postgres"), Args: args}
}

// SIGINT is PostgreSQL's fast shutdown, which does not wait for clients.
func (postgres) stopSignal() os.Signal { return syscall.SIGINT }

func (postgres) complaint(log []string) (lines []string) {
	// An error is followed by at most a detail and a hint.
	for _, line := range log[max(0, len(log)-3):] {
		if match := postgresError.FindStringSubmatch(line); match != nil {
			lines = append(lines, match[1]+".")
		}
	}
	if len(lines) == 0 {
		return log[len(log)-1:]
	}
	return lines
}

func (postgres) connection(c client) []string {
	return []string{"--host", controlplane.WorkloadHost, "--port", c.port, "--username=postgres"}
}

func (p postgres) query(c client, args ...string) machine.Command {
	plain := append(p.connection(c), "--no-psqlrc", "--no-align", "--tuples-only", "--set=ON_ERROR_STOP=1")
	return machine.Command{Path: filepath.Join(c.bin, "psql"), Args: append(plain, args...)}
}

func (p postgres) dump(c client) []string {
	return append([]string{filepath.Join(c.bin, "pg_dump")}, p.connection(c)...)
}

func (p postgres) version(ctx context.Context, c client) (string, error) {
	out, err := p.query(c, "--command", "SHOW server_version").Output(ctx)
	return strings.TrimSpace(out), err
}

func (p postgres) write(ctx context.Context, c client, rows Rows) error {
	var table strings.Builder
	for key, value := range rows {
		fmt.Fprintf(&table, "%s\t%s\n", key, value)
	}
	command := p.query(c, "--command", "CREATE TABLE data (key text PRIMARY KEY, value text)", "--command", "COPY data FROM STDIN")
	command.Stdin = table.String()
	_, err := command.Output(ctx)
	return err
}

func (p postgres) read(ctx context.Context, c client) (string, error) {
	return p.query(c, "--field-separator=\n", "--command", "SELECT key, value FROM data").Output(ctx)
}
