//go:build linux

package node

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/function-maintenance/function-maintenance/e2e/machine"
)

// Nothing outside the node's network can reach its S3.
const (
	s3Key    = "tests"
	s3Secret = "only-for-tests"
	s3Bucket = "backups"
)

// A node is the view from inside.
type node struct {
	*machine.Supervisor
	tools tools
	pki   *machine.PKI
	api   machine.API
}

func (n *node) start(ctx context.Context) (err error) {
	n.Say("Starting the node")
	if err := n.makeNetwork(ctx); err != nil {
		return fmt.Errorf("cannot make its network: %w", err)
	}
	if n.pki, err = machine.NewPKI(filepath.Join(n.Dir, "pki"), nodeAddress, apiService, registryHost, pluginService); err != nil {
		return fmt.Errorf("cannot create certificates: %w", err)
	}
	if n.api, err = n.StartAPI(ctx, machine.APIOptions{
		Etcd: filepath.Join(n.tools.Kubernetes, "etcd"), APIServer: filepath.Join(n.tools.Kubernetes, "kube-apiserver"), PKI: n.pki,
		EtcdAddress: machine.Loopback + ":2379", PeerAddress: machine.Loopback + ":2380", Address: nodeAddress + ":6443",
		Env: []string{"GOGC=400"},
		Args: []string{"--service-cluster-ip-range=" + serviceRange, "--kubelet-preferred-address-types=InternalIP", "--enable-priority-and-fairness=false",
			"--kubelet-client-certificate=" + n.pki.Path(machine.CertFile), "--kubelet-client-key=" + n.pki.Path(machine.KeyFile)},
	}); err != nil {
		return err
	}
	if err := n.writeConfig(); err != nil {
		return fmt.Errorf("cannot write its configuration: %w", err)
	}
	if err := errors.Join(n.startServers(ctx), n.startRegistry(ctx), n.provideVolumes(ctx)); err != nil {
		return err
	}
	if err := n.Await(ctx, "the kubelet", func(ctx context.Context) error {
		return n.kubectl(ctx, "", "wait", "node/"+nodeName, "--for=condition=Ready")
	}); err != nil {
		return err
	}
	n.Say("Installing Crossplane and CloudNativePG")
	g, ctx := errgroup.WithContext(ctx)
	g.Go(func() error { return n.installCrossplane(ctx) })
	g.Go(func() error { return n.installCloudNativePG(ctx) })
	if err := g.Wait(); err != nil {
		pods, _ := n.command("kubectl", "get", "pods,events", "--all-namespaces").Output(context.WithoutCancel(ctx)) // It only explains the error.
		return fmt.Errorf("%w\n%s", err, pods)
	}
	return nil
}

func (n *node) startServers(ctx context.Context) error {
	buckets := filepath.Join(n.Dir, "s3")
	if err := os.MkdirAll(filepath.Join(buckets, s3Bucket), 0o750); err != nil {
		return err
	}
	admin, config := "--kubeconfig="+n.api.Kubeconfig, func(name string) string { return filepath.Join(configDir, name) }
	_, s3Port, _ := strings.Cut(s3Address, ":")
	for _, p := range []*machine.Process{
		{Path: "containerd", Args: []string{"--config=" + config("containerd.toml")}, Ready: machine.Accepts("unix", "/run/containerd/containerd.sock")},
		{Path: "kubelet", Args: []string{admin, "--config=" + config("kubelet.yaml"), "--node-ip=" + nodeAddress}},
		{Path: "kube-controller-manager", Args: []string{admin, "--leader-elect=false", "--secure-port=0", "--kube-api-qps=200", "--kube-api-burst=400",
			"--root-ca-file=" + n.pki.Path(machine.CAFile)}},
		{Path: "kube-scheduler", Args: []string{admin, "--leader-elect=false", "--secure-port=0"}},
		{Path: "kube-proxy", Args: []string{"--config=" + config("proxy.yaml")}},
		{Path: filepath.Join(n.tools.Servers, "coredns"), Args: []string{"-conf", config("Corefile")}},
		{Path: filepath.Join(n.tools.Servers, "rclone"), Args: []string{"serve", "s3", buckets, "--addr=" + nodeAddress + ":" + s3Port, "--auth-key=" + s3Key + "," + s3Secret}},
	} {
		p.Name, p.Env = filepath.Base(p.Path), []string{"PATH=/usr/sbin:/usr/bin:/sbin:/bin"}
		if err := n.Serve(ctx, p); err != nil {
			return err
		}
	}
	return nil
}

func (n *node) command(program string, args ...string) machine.Command {
	return machine.Command{Path: program, Args: args, Env: n.IsolatedEnv("KUBECONFIG=" + n.api.Kubeconfig)}
}

func (n *node) kubectl(ctx context.Context, stdin string, args ...string) error {
	cmd := n.command("kubectl", args...)
	cmd.Stdin = stdin
	_, err := cmd.Output(ctx)
	return err
}
