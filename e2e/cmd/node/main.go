//go:build linux

// Command node runs a command inside a real Kubernetes node, and then removes the node.
package main

import (
	"context"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/function-maintenance/function-maintenance/e2e/node"
)

func main() {
	node.Enter()
	o := node.Options{Progress: os.Stderr}
	flag.StringVar(&o.LogDir, "log-dir", "", "keep the logs of the node's servers in this directory")
	flag.Parse()
	if o.Command = flag.Args(); len(o.Command) == 0 {
		fmt.Fprintln(os.Stderr, "usage: node [-log-dir DIR] COMMAND [ARGUMENT...]")
		os.Exit(2)
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	err := node.Run(ctx, o)
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "node:", err)
		os.Exit(1)
	}
}
