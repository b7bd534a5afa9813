package xpkg_test

import (
	"archive/tar"
	"io"
	"os"
	"path/filepath"
	"testing"
	"time"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/layout"
	"github.com/google/go-containerregistry/pkg/v1/validate"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	. "github.com/function-maintenance/function-maintenance/internal/dev/testkit"
	"github.com/function-maintenance/function-maintenance/internal/dev/xpkg"
)

func TestXpkg(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "internal/dev/xpkg")
}

func options() xpkg.Options {
	o := xpkg.Options{Meta: Must(os.ReadFile("../../../crossplane.yaml")), Binaries: map[string]string{}}
	for _, arch := range []string{"arm64", "amd64"} {
		o.Binaries[arch] = filepath.Join(GinkgoT().TempDir(), arch)
		Expect(os.WriteFile(o.Binaries[arch], []byte("code for "+arch), 0o600)).To(Succeed())
	}
	return o
}

func images(o xpkg.Options) (all []v1.Image) {
	index := Must(xpkg.Build(o))
	for _, d := range Must(index.IndexManifest()).Manifests {
		all = append(all, Must(index.Image(d.Digest)))
	}
	Expect(all).To(HaveLen(len(o.Binaries)))
	return all
}

func files(layer v1.Layer) map[string]string {
	found := map[string]string{}
	r := tar.NewReader(Must(layer.Uncompressed()))
	for h, err := r.Next(); err == nil; h, err = r.Next() {
		found[h.Name] = string(Must(io.ReadAll(r)))
	}
	return found
}

var _ = Describe("Build", func() {
	It("makes a valid index whose images run the function as a numeric user", func() {
		written := Must(layout.Write(GinkgoT().TempDir(), Must(xpkg.Build(options()))))
		Expect(validate.Index(Must(written.ImageIndex()))).To(Succeed())
		for _, img := range images(options()) {
			Expect(Must(img.ConfigFile()).Config).To(And(HaveField("Entrypoint", []string{"/function"}), HaveField("User", "65532:65532")))
		}
	})

	It("puts the metadata and the CRDs in the one layer annotated as base", func() {
		o := options()
		o.CRDs = [][]byte{[]byte("---\nkind: A\n"), []byte("kind: B")}
		for _, img := range images(o) {
			var base v1.Descriptor
			Expect(Must(img.Manifest()).Layers).To(ContainElement(HaveField("Annotations", HaveKeyWithValue("io.crossplane.xpkg", "base")), &base))
			Expect(files(Must(img.LayerByDigest(base.Digest)))).To(Equal(map[string]string{
				"package.yaml": "---\n" + string(o.Meta) + "---\nkind: A\n---\nkind: B\n",
			}))
		}
	})

	It("puts CA certificates where Go looks for them", func() {
		o := options()
		o.CACertificates = []byte("roots")
		Expect(Must(images(o)[0].Layers())).To(ContainElement(WithTransform(files, HaveKeyWithValue("etc/ssl/certs/ca-certificates.crt", "roots"))))
	})

	It("gives the same digest whatever the binaries' paths and ages", func() {
		old := options()
		Expect(os.Chtimes(old.Binaries["amd64"], time.Time{}, time.Now().Add(-time.Hour))).To(Succeed())
		Expect(Must(xpkg.Build(old)).Digest()).To(Equal(Must(Must(xpkg.Build(options())).Digest())))
	})

	DescribeTable("refuses", func(change func(*xpkg.Options), want string) {
		o := options()
		change(&o)
		Expect(xpkg.Build(o)).Error().To(MatchError(ContainSubstring(want)))
	},
		Entry("a package that Crossplane could not read", func(o *xpkg.Options) {
			o.Binaries = map[string]string{"arm64": o.Binaries["arm64"], "s390x": o.Binaries["arm64"]}
		}, "without an amd64 binary"),
		Entry("a missing binary", func(o *xpkg.Options) { o.Binaries["arm64"] += ".gone" }, "cannot build the arm64 image"),
		Entry("metadata of another kind", func(o *xpkg.Options) { o.Meta = []byte("kind: Provider") }, "not a meta.pkg.crossplane.io Function"),
		Entry("malformed metadata", func(o *xpkg.Options) { o.Meta = []byte("{") }, "cannot parse"),
	)
})

var _ = Describe("ExtractBinary", func() {
	It("writes that architecture's binary as an executable", func() {
		dest := filepath.Join(GinkgoT().TempDir(), "function")
		Expect(xpkg.ExtractBinary(Must(xpkg.Build(options())), "arm64", dest)).To(Succeed())
		Expect(os.ReadFile(filepath.Clean(dest))).To(BeEquivalentTo("code for arm64"))
		Expect(Must(os.Stat(dest)).Mode() & 0o100).NotTo(BeZero())
	})

	It("names an architecture that the package lacks", func() {
		dest := filepath.Join(GinkgoT().TempDir(), "function")
		Expect(xpkg.ExtractBinary(Must(xpkg.Build(options())), "s390x", dest)).To(MatchError(ContainSubstring("s390x")))
	})
})
