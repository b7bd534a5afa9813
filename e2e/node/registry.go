//go:build linux

package node

import (
	"context"
	"crypto/tls"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"runtime"
	"time"

	"github.com/google/go-containerregistry/pkg/name"
	"github.com/google/go-containerregistry/pkg/registry"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	"github.com/google/go-containerregistry/pkg/v1/static"
	"github.com/google/go-containerregistry/pkg/v1/types"

	"github.com/function-maintenance/function-maintenance/e2e/machine"
)

// An image is made of tar files in the cache.
type image struct {
	// Name is a repository and a tag. The registry serves it for every host that it mirrors.
	Name   string
	Layers []string
	Config v1.Config
}

// startRegistry serves the node's images, and takes any other.
func (n *node) startRegistry(ctx context.Context) error {
	config, err := n.pki.MutualTLS()
	if err != nil {
		return err
	}
	config.ClientAuth = tls.NoClientCert
	blobs := filepath.Join(n.Dir, "blobs")
	if err := os.Mkdir(blobs, 0o750); err != nil {
		return err
	}
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", nodeAddress+":443")
	if err != nil {
		return fmt.Errorf("cannot start the registry: %w", err)
	}
	quiet := log.New(io.Discard, "", 0)
	server := &http.Server{ErrorLog: quiet, ReadHeaderTimeout: time.Minute,
		Handler: registry.New(registry.Logger(quiet), registry.WithBlobHandler(registry.NewDiskBlobHandler(blobs)))}
	go func() { _ = server.Serve(tls.NewListener(listener, config)) }() // It ends with the node.

	layers := map[string]v1.Layer{}
	for _, img := range n.tools.Images {
		if err := push(img, layers, remote.WithContext(ctx), remote.WithTransport(&http.Transport{TLSClientConfig: config})); err != nil {
			return fmt.Errorf("cannot push %s: %w", img.Name, err)
		}
	}
	return nil
}

// push leaves the layers uncompressed, which saves the time of packing and unpacking them.
func push(img image, read map[string]v1.Layer, options ...remote.Option) error {
	built, err := mutate.ConfigFile(mutate.ConfigMediaType(mutate.MediaType(empty.Image, types.OCIManifestSchema1), types.OCIConfigJSON),
		&v1.ConfigFile{OS: "linux", Architecture: runtime.GOARCH, Config: img.Config, RootFS: v1.RootFS{Type: "layers"}})
	if err != nil {
		return err
	}
	for _, path := range img.Layers {
		if read[path] == nil {
			content, err := machine.ReadFile(path)
			if err != nil {
				return err
			}
			read[path] = static.NewLayer(content, types.OCIUncompressedLayer)
		}
		if built, err = mutate.AppendLayers(built, read[path]); err != nil {
			return err
		}
	}
	tag, err := name.NewTag(registryHost + "/" + img.Name)
	if err != nil {
		return err
	}
	return remote.Write(tag, built, options...)
}
