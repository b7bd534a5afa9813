package policy

import (
	"slices"
	"strings"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/remote/source"
)

func (f versionCompiler) repositories(v *v1alpha1.VersionPolicy) (full []string) {
	if oci := v.Source.OCI; oci != nil {
		name, _ := fullRepository(oci.Repository) // The source has the fault.
		full = append(full, name)
	}
	for i, typed := range v.Repositories {
		name, err := fullRepository(typed)
		f.check(index("spec.version.repositories", i), err)
		full = append(full, name)
	}
	return full
}

// fullRepository is the same for all spellings of a repository, such as redis and docker.io/library/redis.
func fullRepository(typed string) (string, error) {
	oci, err := source.NewOCI(strings.Replace(typed, "registry-1.docker.io/", "docker.io/", 1), false)
	if err != nil {
		return "", err
	}
	return strings.TrimPrefix(oci.Key(), "oci://"), nil
}

// ListsTagsOf tells whether the source's versions are tags of a repository. That is empty for a field that holds no image.
func (v *Version) ListsTagsOf(repository string) bool {
	if repository == "" || len(v.Repositories) == 0 {
		return true
	}
	name, err := fullRepository(repository)
	return err == nil && slices.Contains(v.Repositories, name)
}
