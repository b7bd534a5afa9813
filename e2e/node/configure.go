//go:build linux

package node

import (
	"bytes"
	"context"
	"embed"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"text/template"

	"github.com/function-maintenance/function-maintenance/e2e/machine"
)

const (
	bridge    = "cni0"
	configDir = "/etc/node"
)

// mirrored are the registries whose images containerd takes from the node's own, so that manifests keep their real names.
var mirrored = []string{registryHost, "docker.io", "ghcr.io", "xpkg.crossplane.io"}

//go:embed config
var configFiles embed.FS

// makeNetwork makes one bridge, and no default route.
func (n *node) makeNetwork(ctx context.Context) error {
	_, err := machine.Command{Path: "ip", Args: []string{"-batch", "-"}, Stdin: strings.Join([]string{
		"link set lo up",
		"link add " + bridge + " address 02:00:0a:f4:00:01 type bridge", // Otherwise its address changes as pods come and go.
		"address add " + nodeAddress + "/24 dev " + bridge,
		"link set " + bridge + " up",
		"link add carrier0 type veth peer name carrier1", // A bridge with no port is down.
		"link set carrier0 master " + bridge + " up",
		"link set carrier1 up",
		"route add " + serviceRange + " dev " + bridge + " src " + nodeAddress,
	}, "\n")}.Output(ctx)
	return errors.Join(err, syscall.Sethostname([]byte(nodeName)),
		os.WriteFile("/proc/sys/net/ipv4/ip_forward", []byte("1"), 0o600),
		os.WriteFile("/proc/sys/net/bridge/bridge-nf-call-iptables", []byte("1"), 0o600))
}

// writeConfig fills in the files under config.
func (n *node) writeConfig() error {
	templates, err := template.ParseFS(configFiles, "config/*")
	if err != nil {
		return err
	}
	var openFiles syscall.Rlimit
	if err := syscall.Getrlimit(syscall.RLIMIT_NOFILE, &openFiles); err != nil {
		return err
	}
	s3Host, _, _ := strings.Cut(s3Address, ":")
	values := map[string]any{"Name": nodeName, "Address": nodeAddress, "Bridge": bridge, "PodRange": podRange, "ServiceRange": serviceRange,
		"Registry": registryHost, "S3": s3Host, "CA": n.pki.Path(machine.CAFile), "Kubeconfig": n.api.Kubeconfig, "OpenFiles": openFiles.Max}
	sources := map[string]string{"/etc/hosts": "hosts", "/etc/resolv.conf": "resolv.conf"}
	for _, name := range []string{"cni.conflist", "containerd.toml", "kubelet.yaml", "proxy.yaml", "Corefile"} {
		sources[filepath.Join(configDir, name)] = name
	}
	for _, registry := range mirrored {
		sources[filepath.Join(configDir, "registries", registry, "hosts.toml")] = "registry.toml"
	}
	for path, source := range sources {
		// It may be a link to a file of the machine's.
		if err := os.Remove(path); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		var content bytes.Buffer
		if err := errors.Join(templates.ExecuteTemplate(&content, source, values), os.MkdirAll(filepath.Dir(path), 0o750)); err != nil {
			return err
		}
		if err := os.WriteFile(path, content.Bytes(), 0o644); err != nil { //nolint:gosec // Pods get a copy of some.
			return err
		}
	}
	return nil
}
