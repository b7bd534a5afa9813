package xpkg_test

import (
	"debug/buildinfo"
	"encoding/base64"
	"encoding/pem"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"runtime/debug"
	"strings"
	"testing/fstest"

	"github.com/google/go-containerregistry/pkg/authn"
	"github.com/google/go-containerregistry/pkg/name"
	"github.com/google/go-containerregistry/pkg/registry"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	"github.com/google/go-containerregistry/pkg/v1/validate"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"

	. "github.com/function-maintenance/function-maintenance/internal/dev/testkit"
	"github.com/function-maintenance/function-maintenance/internal/dev/xpkg"
)

// checkout has a function that is quick to compile.
func checkout() xpkg.Source {
	server := httptest.NewTLSServer(nil)
	defer server.Close()
	root := GinkgoT().TempDir()
	Expect(os.CopyFS(root, fstest.MapFS{
		"go.mod":                   {Data: []byte("module example.org/tiny\n")},
		"cmd/function/main.go":     {Data: []byte("package main\nvar version string\nfunc main() { print(version) }\n")},
		"crossplane.yaml":          {Data: Must(os.ReadFile("../../../crossplane.yaml"))},
		"package/input/input.yaml": {Data: []byte("kind: Input")},
		"roots.pem":                {Data: pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})},
	})).To(Succeed())
	return xpkg.Source{Root: root, Variants: xpkg.Release(), CACertificates: filepath.Join(root, "roots.pem")}
}

var _ = Describe("Source", func() {
	It("releases a static Linux binary per architecture, with the inputs and the certificates", func(ctx SpecContext) {
		source := checkout()
		index := Must(source.Build(ctx))
		variants := Must(index.IndexManifest()).Manifests
		Expect(variants).To(ConsistOf(HaveField("Platform.Architecture", "amd64"), HaveField("Platform.Architecture", "arm64")))
		for _, variant := range variants {
			binary := filepath.Join(GinkgoT().TempDir(), "function")
			Expect(xpkg.ExtractBinary(index, variant.Platform.Architecture, binary)).To(Succeed())
			Expect(Must(buildinfo.ReadFile(binary)).Settings).To(ContainElements(
				debug.BuildSetting{Key: "GOOS", Value: "linux"},
				debug.BuildSetting{Key: "GOARCH", Value: variant.Platform.Architecture},
				debug.BuildSetting{Key: "CGO_ENABLED", Value: "0"}))
			Expect(Must(Must(index.Image(variant.Digest)).Layers())).To(ContainElements(
				WithTransform(files, HaveKeyWithValue("package.yaml", ContainSubstring("kind: Input"))),
				WithTransform(files, ContainElement(string(Must(os.ReadFile(source.CACertificates)))))))
		}
	})

	It("links in the version, for a binary that runs here", func(ctx SpecContext) {
		source, binary := checkout(), filepath.Join(GinkgoT().TempDir(), "function")
		source.Variants, source.LDFlags = xpkg.Host(""), "-s -X main.version=v1.2.3"
		Expect(xpkg.ExtractBinary(Must(source.Build(ctx)), xpkg.MetadataArch, binary)).To(Succeed())
		Expect(exec.CommandContext(ctx, binary).CombinedOutput()).To(BeEquivalentTo("v1.2.3"))
	})

	It("takes a prebuilt binary as it is", func(ctx SpecContext) {
		source, binary := checkout(), filepath.Join(GinkgoT().TempDir(), "function")
		source.Variants = xpkg.Host(options().Binaries["arm64"])
		Expect(xpkg.ExtractBinary(Must(source.Build(ctx)), xpkg.MetadataArch, binary)).To(Succeed())
		Expect(os.ReadFile(binary)).To(BeEquivalentTo("code for arm64"))
	})

	It("puts the shipped examples where Crossplane's own builder does", func(ctx SpecContext) {
		source := xpkg.Source{Root: "../../..", Variants: xpkg.Host(os.DevNull), CACertificates: checkout().CACertificates}
		index := Must(source.Build(ctx))
		img := Must(index.Image(Must(index.IndexManifest()).Manifests[0].Digest))
		var layer v1.Descriptor
		annotated := HaveField("Annotations", HaveKeyWithValue("io.crossplane.xpkg", "upbound"))
		Expect(Must(img.Manifest()).Layers).To(ContainElement(annotated, &layer))
		kinds := map[string]int{}
		for doc := range strings.SplitSeq(files(Must(img.LayerByDigest(layer.Digest)))[".up/examples.yaml"], "\n---\n") {
			var object unstructured.Unstructured
			Expect(yaml.UnmarshalStrict([]byte(doc), &object)).To(Succeed())
			kinds[object.GetKind()]++
		}
		Expect(kinds).To(And(HaveKeyWithValue("MaintenancePolicy", len(Must(filepath.Glob("../../../operations/examples/*/policy.yaml")))),
			HaveKeyWithValue("CronOperation", 1), HaveKey("MaintenanceCalendar")))
	})

	DescribeTable("refuses", func(ctx SpecContext, file, want string) {
		source := checkout()
		Expect(os.WriteFile(filepath.Join(source.Root, file), []byte("junk"), 0o600)).To(Succeed())
		Expect(source.Build(ctx)).Error().To(MatchError(ContainSubstring(want)))
	},
		Entry("a bundle without certificates", "roots.pem", "holds no PEM certificate"),
		Entry("code that does not compile, in the compiler's words", "cmd/function/main.go", "main.go:1"),
	)
})

var _ = Describe("Save", func() {
	It("leaves nothing of an earlier package", func() {
		dir, earlier := GinkgoT().TempDir(), options()
		earlier.CACertificates = []byte("earlier")
		Expect(xpkg.Save(Must(xpkg.Build(earlier)), dir)).To(Succeed())
		before := Must(os.ReadDir(filepath.Join(dir, "blobs", "sha256")))
		Expect(xpkg.Save(Must(xpkg.Build(options())), dir)).To(Succeed())
		Expect(os.ReadDir(filepath.Join(dir, "blobs", "sha256"))).To(HaveLen(len(before) - 1))
	})
})

var _ = Describe("Push", func() {
	It("sends a saved package with the keychain's credentials", func(ctx SpecContext) {
		store := registry.New(registry.Logger(log.New(io.Discard, "", 0)))
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if user, password, _ := r.BasicAuth(); user != "ci" || password != "test" {
				w.Header().Set("WWW-Authenticate", `Basic realm="test"`)
				w.WriteHeader(http.StatusUnauthorized)
				return
			}
			store.ServeHTTP(w, r)
		}))
		DeferCleanup(server.Close)
		host, dir, built := server.Listener.Addr().String(), GinkgoT().TempDir(), Must(xpkg.Build(options()))
		reference := host + "/platform/function:v1.0.0"
		Expect(xpkg.Save(built, dir)).To(Succeed())

		GinkgoT().Setenv("DOCKER_CONFIG", dir)
		logIn := func(login string) {
			config := fmt.Appendf(nil, `{"auths": {%q: {"auth": %q}}}`, host, base64.StdEncoding.EncodeToString([]byte(login)))
			Expect(os.WriteFile(filepath.Join(dir, "config.json"), config, 0o600)).To(Succeed())
		}
		logIn("ci:stale")
		Expect(xpkg.Push(ctx, Must(xpkg.Load(dir)), reference)).Error().To(MatchError(ContainSubstring("401")))
		logIn("ci:test")
		Expect(xpkg.Push(ctx, Must(xpkg.Load(dir)), reference)).To(Equal(reference + "@" + Must(built.Digest()).String()))

		pulled := Must(remote.Index(Must(name.NewTag(reference)), remote.WithAuth(&authn.Basic{Username: "ci", Password: "test"})))
		Expect(pulled.Digest()).To(Equal(Must(built.Digest())))
		Expect(validate.Index(pulled)).To(Succeed())
	})

	It("sends one platform as a plain image, which Crossplane reads whatever it is for", func(ctx SpecContext) {
		server := httptest.NewServer(registry.New(registry.Logger(log.New(io.Discard, "", 0))))
		DeferCleanup(server.Close)
		Expect(xpkg.Only(" Linux/ARM64")).To(Equal(map[string]xpkg.Target{"arm64": {OS: "linux", Arch: "arm64"}}))
		Expect(xpkg.Only("arm")).Error().To(MatchError(ContainSubstring("linux/amd64 or linux/arm64")))
		o, reference := options(), server.Listener.Addr().String()+"/function:v1.0.0"
		delete(o.Binaries, "amd64")
		Must(xpkg.Push(ctx, Must(xpkg.Build(o)), reference))
		Expect(Must(remote.Image(Must(name.NewTag(reference)))).ConfigFile()).To(HaveField("Architecture", "arm64"))
	})

	It("does not guess a missing tag", func(ctx SpecContext) {
		server := httptest.NewServer(registry.New(registry.Logger(log.New(io.Discard, "", 0))))
		DeferCleanup(server.Close)
		Expect(xpkg.Push(ctx, Must(xpkg.Build(options())), server.Listener.Addr().String()+"/function")).Error().
			To(MatchError(ContainSubstring("not registry/repository:tag")))
	})
})
