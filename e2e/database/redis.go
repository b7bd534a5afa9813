package database

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"

	"github.com/function-maintenance/function-maintenance/e2e/controlplane"
	"github.com/function-maintenance/function-maintenance/e2e/machine"
)

var redisVersion = regexp.MustCompile(`redis_version:(\S+)`)

type redis struct{}

func (redis) release() (string, []string) {
	return "redis-server", []string{"7.2.8", "7.2.11", "7.4.7"}
}

func (redis) initialize(string, string) (machine.Command, bool) {
	return machine.Command{}, false
}

func (redis) serve(bin, volume, port string) machine.Command {
	return machine.Command{
		Path: filepath.Join(bin, "redis-server"),
		Args: []string{"--bind", controlplane.WorkloadHost, "--port", port, "--dir", volume},
	}
}

// On SIGTERM Redis saves its data, in the file format of its own version.
func (redis) stopSignal() os.Signal { return syscall.SIGTERM }

// Redis marks warnings and errors with a "#". The last only says that it exits; those just before it say why.
func (redis) complaint(log []string) (lines []string) {
	for _, line := range slices.Backward(log) {
		_, message, isError := strings.Cut(line, " # ")
		if !isError {
			break
		}
		lines = slices.Insert(lines, 0, strings.TrimSuffix(message, ".")+".")
	}
	if len(lines) == 0 {
		return log[len(log)-1:]
	}
	return lines
}

func (redis) query(c client, args ...string) machine.Command {
	return machine.Command{
		Path: filepath.Join(c.bin, "redis-cli"),
		Args: append([]string{"-e", "-h", controlplane.WorkloadHost, "-p", c.port}, args...),
	}
}

func (r redis) version(ctx context.Context, c client) (string, error) {
	// INFO is answered while the data is still loading, and PING is not.
	command := r.query(c)
	command.Stdin = "PING\nINFO server\n"
	out, err := command.Output(ctx)
	if err != nil {
		return "", err
	}
	match := redisVersion.FindStringSubmatch(out)
	if !strings.HasPrefix(out, "PONG") || match == nil {
		firstLine, _, _ := strings.Cut(out, "\n")
		return "", fmt.Errorf("its reply to PING is %q", firstLine)
	}
	return match[1], nil
}

func (r redis) write(ctx context.Context, c client, rows Rows) error {
	set := []string{"MSET"}
	for key, value := range rows {
		set = append(set, key, value)
	}
	if _, err := r.query(c, set...).Output(ctx); err != nil {
		return err
	}
	_, err := r.query(c, "SAVE").Output(ctx)
	return err
}

func (r redis) read(ctx context.Context, c client) (string, error) {
	const everyKeyAndValue = `
local all = {}
for _, key in ipairs(redis.call('KEYS', '*')) do
  table.insert(all, key)
  table.insert(all, redis.call('GET', key))
end
return all`
	return r.query(c, "EVAL", everyKeyAndValue, "0").Output(ctx)
}
