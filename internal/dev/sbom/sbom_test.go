package sbom_test

import (
	"context"
	"crypto/sha256"
	"debug/buildinfo"
	"fmt"
	"io"
	"log"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	cdx "github.com/CycloneDX/cyclonedx-go"
	"github.com/google/go-containerregistry/pkg/name"
	"github.com/google/go-containerregistry/pkg/registry"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/function-maintenance/function-maintenance/internal/dev/sbom"
	. "github.com/function-maintenance/function-maintenance/internal/dev/testkit"
	"github.com/function-maintenance/function-maintenance/internal/dev/xpkg"
)

func TestSBOM(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "internal/dev/sbom")
}

func compile(ctx context.Context, program string) string {
	GinkgoHelper()
	binary := filepath.Join(GinkgoT().TempDir(), program)
	build := exec.CommandContext(ctx, "go", "build", "-ldflags=-s -w", "-o", binary, "./testdata/"+program)
	build.Env, build.Stderr = append(os.Environ(), "CGO_ENABLED=0"), GinkgoWriter
	Expect(build.Run()).To(Succeed())
	return binary
}

func pack(binaries map[string]string) v1.ImageIndex {
	return Must(xpkg.Build(xpkg.Options{Meta: Must(os.ReadFile("../../../crossplane.yaml")), Binaries: binaries}))
}

func push(ctx context.Context, index v1.ImageIndex, options ...registry.Option) (reference string) {
	server := httptest.NewServer(registry.New(append(options, registry.Logger(log.New(io.Discard, "", 0)))...))
	DeferCleanup(server.Close)
	reference = server.Listener.Addr().String() + "/platform/function:v1.2.3"
	Must(xpkg.Push(ctx, index, reference))
	return reference
}

// pull finds an SBOM as a user's tool does: from the tag to a platform's image, and on to what refers to that image.
func pull(reference, arch string) (bom cdx.BOM, from string) {
	GinkgoHelper()
	tag := Must(name.NewTag(reference))
	image := Must(remote.Image(tag, remote.WithPlatform(v1.Platform{OS: "linux", Architecture: arch})))
	referrers := Must(Must(remote.Referrers(tag.Digest(Must(image.Digest()).String()))).IndexManifest()).Manifests
	Expect(referrers).To(HaveLen(1))
	found := tag.Digest(referrers[0].Digest.String())
	artifact := Must(remote.Image(found))
	Expect(artifact.Manifest()).To(HaveField("ArtifactType", "application/vnd.cyclonedx+json"))
	Expect(cdx.NewBOMDecoder(Must(Must(artifact.Layers())[0].Compressed()), cdx.BOMFileFormatJSON).Decode(&bom)).To(Succeed())
	return bom, found.String()
}

var _ = Describe("The SBOM", Ordered, func() {
	var flags, plain string
	BeforeAll(func(ctx SpecContext) { flags, plain = compile(ctx, "flags"), compile(ctx, "plain") })

	DescribeTable("of each image has what its own binary links", func(ctx SpecContext, referrersAPI bool) {
		index, dir := pack(map[string]string{"amd64": flags, "arm64": plain}), GinkgoT().TempDir()
		Expect(sbom.Save(index, "v1.2.3", dir)).To(Succeed())
		reference := push(ctx, index, registry.WithReferrersSupport(referrersAPI))
		attached := Must(sbom.Attach(ctx, index, dir, reference))

		built := Must(buildinfo.ReadFile(flags))
		std := HaveField("PackageURL", "pkg:golang/std@"+built.GoVersion)
		bom, fromAMD := pull(reference, "amd64")
		Expect(*bom.Components).To(ConsistOf(std, HaveField("PackageURL", "pkg:golang/github.com/spf13/pflag@"+built.Deps[0].Version)))
		Expect(bom.Metadata.Component.Version).To(Equal("v1.2.3"))
		Expect(*bom.Metadata.Properties).To(ContainElement(HaveField("Value", fmt.Sprintf("%x", sha256.Sum256(Must(os.ReadFile(flags)))))))
		bom, fromARM := pull(reference, "arm64")
		Expect(*bom.Components).To(ConsistOf(std))
		Expect(attached).To(ConsistOf(fromAMD, fromARM))
	}, Entry("in a registry that lists referrers", true), Entry("in one that does not", false))

	It("is found for a package of one platform, and stays one when it is pushed again", func(ctx SpecContext) {
		index, dir := pack(map[string]string{"arm64": plain}), GinkgoT().TempDir()
		reference := push(ctx, index)
		for range 2 {
			Expect(sbom.Save(index, "v1.2.3", dir)).To(Succeed())
			Must(sbom.Attach(ctx, index, dir, reference))
		}
		bom, _ := pull(reference, "arm64")
		Expect(bom.BOMFormat).To(Equal("CycloneDX"))
	})

	It("is not made up for a file that is no Go binary, and an earlier one does not stand in", func(ctx SpecContext) {
		index, dir := pack(map[string]string{"amd64": "sbom.go"}), GinkgoT().TempDir()
		Expect(sbom.Save(pack(map[string]string{"amd64": plain}), "v1.2.2", dir)).To(Succeed())
		Expect(sbom.Save(index, "v1.2.3", dir)).To(MatchError(ContainSubstring("cannot make the SBOM for linux/amd64")))
		Expect(sbom.Attach(ctx, index, dir, push(ctx, index))).Error().To(MatchError(os.ErrNotExist))
	})
})
