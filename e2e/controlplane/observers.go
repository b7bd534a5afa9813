package controlplane

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/function-maintenance/function-maintenance/e2e/machine"
)

const prometheusVersion = "2.34.0"

// PrometheusTool finds prometheus or promtool on the PATH, or else unpacks Debian's
// into the cache. Failing that it installs conda-forge's, which has no promtool.
func (cp *ControlPlane) PrometheusTool(ctx context.Context, name string) (string, error) {
	if path, err := exec.LookPath(name); err == nil {
		return path, nil
	}
	// Newer releases have promtool in a package of its own.
	dir, errDebian := cp.UnpackDebian(ctx, "prometheus", "promtool")
	if errDebian == nil {
		return exec.LookPath(filepath.Join(dir, name))
	}
	if name != "prometheus" {
		return "", fmt.Errorf("cannot install %s; put it on the PATH: %w", name, errDebian)
	}
	dir, err := cp.InstallWithConda(ctx, "prometheus-"+prometheusVersion, "prometheus="+prometheusVersion)
	return filepath.Join(dir, name), err
}

// InstallAlertmanager returns the directory that has Debian's Alertmanager and amtool.
func (cp *ControlPlane) InstallAlertmanager(ctx context.Context) (string, error) {
	return cp.UnpackDebian(ctx, "prometheus-alertmanager")
}

// StartAlertmanager runs a server that sends nothing, and returns its URL.
func (cp *ControlPlane) StartAlertmanager(ctx context.Context, programs string) (*machine.Process, string, error) {
	ports, errPorts := freePorts(ctx, 1)
	dir, errDir := cp.ScratchDir(cp.Dir)
	program, errProgram := os.ReadFile(filepath.Join(programs, "prometheus-alertmanager")) //nolint:gosec // It is in our cache.
	if err := errors.Join(errPorts, errDir, errProgram); err != nil {
		return nil, "", err
	}
	// Debian's build has no flag for the place of its templates, so a copy gets a relative path of the same length.
	program = bytes.ReplaceAll(program, []byte("/usr/share/prometheus/alertmanager"), []byte("./../share/prometheus/alertmanager"))
	binary, config := filepath.Join(dir, "alertmanager"), filepath.Join(dir, "alertmanager.yaml")
	errProgram = os.WriteFile(binary, program, 0o700) //nolint:gosec // It is a program.
	if err := errors.Join(errProgram, os.WriteFile(config, []byte("{route: {receiver: nobody}, receivers: [{name: nobody}]}"), 0o600)); err != nil {
		return nil, "", fmt.Errorf("cannot configure Alertmanager: %w", err)
	}
	p := &machine.Process{Name: "alertmanager", Path: "env", Ready: ports[0].accepts,
		Args: []string{"--chdir", programs, binary, "--config.file=" + config, "--storage.path=" + dir, "--web.listen-address=" + ports[0].address(), "--cluster.listen-address="}}
	return p, "http://" + ports[0].address(), cp.Serve(ctx, p)
}

// StartPrometheus runs a server that scrapes one address twice a second, and returns its URL.
func (cp *ControlPlane) StartPrometheus(ctx context.Context, binary, target string, ruleFiles ...string) (*machine.Process, string, error) {
	ports, errPorts := freePorts(ctx, 1)
	dir, errDir := cp.ScratchDir(cp.Dir)
	rules, errRules := json.Marshal(ruleFiles)
	if err := errors.Join(errPorts, errDir, errRules); err != nil {
		return nil, "", err
	}
	config := filepath.Join(dir, "prometheus.yaml")
	if err := os.WriteFile(config, fmt.Appendf(nil, `
global: {scrape_interval: 500ms, scrape_timeout: 500ms, evaluation_interval: 1s}
rule_files: %s
scrape_configs: [{job_name: function, static_configs: [{targets: [%q]}]}]
`, rules, target), 0o600); err != nil {
		return nil, "", fmt.Errorf("cannot configure Prometheus: %w", err)
	}
	p := &machine.Process{Name: "prometheus", Path: binary, Ready: ports[0].accepts,
		Args: []string{"--config.file=" + config, "--storage.tsdb.path=" + filepath.Join(dir, "data"), "--web.listen-address=" + ports[0].address()}}
	return p, "http://" + ports[0].address(), cp.Serve(ctx, p)
}

// Chromium finds a browser in $CHROMIUM or on the PATH. Failing that, root installs Debian's.
func (cp *ControlPlane) Chromium(ctx context.Context) (string, error) {
	for _, name := range []string{os.Getenv("CHROMIUM"), "google-chrome", "chromium", "chromium-browser", "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome"} {
		if path, err := exec.LookPath(name); err == nil {
			return path, nil
		}
	}
	apt, err := exec.LookPath("apt-get")
	if err != nil || os.Geteuid() != 0 {
		return "", errors.New("there is no Chromium; install it, or set CHROMIUM to its path")
	}
	cp.Say("Installing Chromium with apt-get (first run only)")
	for _, args := range [][]string{{"update"}, {"install", "--yes", "--no-install-recommends", "chromium", "fonts-dejavu-core"}} {
		if err := cp.Run(ctx, "install-chromium", machine.Command{Path: apt, Args: append([]string{"-o", "DPkg::Lock::Timeout=120"}, args...),
			Env: append(os.Environ(), "DEBIAN_FRONTEND=noninteractive")}); err != nil {
			return "", err
		}
	}
	return exec.LookPath("chromium")
}
