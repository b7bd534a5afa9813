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
)

const prometheusVersion = "2.34.0"

// PrometheusTool finds prometheus or promtool on the PATH, or else unpacks Debian's
// into the cache. Failing that it installs conda-forge's, which has no promtool.
func (cp *ControlPlane) PrometheusTool(ctx context.Context, name string) (string, error) {
	if path, err := exec.LookPath(name); err == nil {
		return path, nil
	}
	// Newer releases have promtool in a package of its own.
	dir, errDebian := cp.unpackDebian(ctx, "prometheus", "promtool")
	if errDebian == nil {
		return exec.LookPath(filepath.Join(dir, name))
	}
	if name != "prometheus" {
		return "", fmt.Errorf("cannot install %s; put it on the PATH: %w", name, errDebian)
	}
	dir, err := cp.installWithConda(ctx, "prometheus-"+prometheusVersion, "prometheus="+prometheusVersion)
	return filepath.Join(dir, name), err
}

// unpackDebian unpacks a package into the cache, with any optional ones that exist, and returns the directory of its programs.
func (cp *ControlPlane) unpackDebian(ctx context.Context, pkg string, optional ...string) (string, error) {
	dir, err := cp.cached(ctx, pkg+"-debian", func(dir string) error {
		cp.progress("Unpacking Debian's %s (first run only)", pkg)
		// Without root, the package lists must do as they are.
		const script = `mkdir -p "$0" && cd "$0" && { [ "$(id -u)" != 0 ] || apt-get update; } && apt-get download "$1" && shift &&
			for more; do apt-get download "$more" || true; done && for deb in *.deb; do dpkg-deb --extract "$deb" . && rm "$deb" || exit; done`
		return cp.run(ctx, "install-"+pkg, command{path: "sh", args: append([]string{"-c", script, dir, pkg}, optional...)})
	})
	return filepath.Join(dir, "usr", "bin"), err
}

// InstallAlertmanager returns the directory that has Debian's Alertmanager and amtool.
func (cp *ControlPlane) InstallAlertmanager(ctx context.Context) (string, error) {
	return cp.unpackDebian(ctx, "prometheus-alertmanager")
}

// StartAlertmanager runs a server that sends nothing, and returns its URL.
func (cp *ControlPlane) StartAlertmanager(ctx context.Context, programs string) (*Process, string, error) {
	ports, errPorts := freePorts(ctx, 1)
	dir, errDir := cp.scratchDir(cp.dir)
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
	p := &Process{name: "alertmanager", path: "env", ready: ports[0].accepts,
		args: []string{"--chdir", programs, binary, "--config.file=" + config, "--storage.path=" + dir, "--web.listen-address=" + ports[0].address(), "--cluster.listen-address="}}
	return p, "http://" + ports[0].address(), cp.serve(ctx, p)
}

// StartPrometheus runs a server that scrapes one address twice a second, and returns its URL.
func (cp *ControlPlane) StartPrometheus(ctx context.Context, binary, target string, ruleFiles ...string) (*Process, string, error) {
	ports, errPorts := freePorts(ctx, 1)
	dir, errDir := cp.scratchDir(cp.dir)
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
	p := &Process{name: "prometheus", path: binary, ready: ports[0].accepts,
		args: []string{"--config.file=" + config, "--storage.tsdb.path=" + filepath.Join(dir, "data"), "--web.listen-address=" + ports[0].address()}}
	return p, "http://" + ports[0].address(), cp.serve(ctx, p)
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
	cp.progress("Installing Chromium with apt-get (first run only)")
	for _, args := range [][]string{{"update"}, {"install", "--yes", "--no-install-recommends", "chromium", "fonts-dejavu-core"}} {
		if err := cp.run(ctx, "install-chromium", command{path: apt, args: append([]string{"-o", "DPkg::Lock::Timeout=120"}, args...),
			env: append(os.Environ(), "DEBIAN_FRONTEND=noninteractive")}); err != nil {
			return "", err
		}
	}
	return exec.LookPath("chromium")
}
