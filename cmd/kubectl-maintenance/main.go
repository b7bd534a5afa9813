// Command kubectl-maintenance is the kubectl plugin.
package main

import (
	"context"
	"os"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/spf13/cobra"
	_ "k8s.io/client-go/plugin/pkg/client/auth"

	"github.com/function-maintenance/function-maintenance/internal/app/cli"
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	if os.Getenv("GOGC") == "" {
		go paceCollector()
	}
	arguments := os.Args[1:]
	// kubectl completes a plugin's arguments by calling a program of this name.
	if strings.HasPrefix(filepath.Base(os.Args[0]), "kubectl_complete-") {
		arguments = append([]string{cobra.ShellCompRequestCmd}, arguments...)
	}
	code := cli.Execute(ctx, cli.New(), arguments)
	stop()
	os.Exit(code)
}
