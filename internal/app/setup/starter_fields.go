package setup

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
	"github.com/function-maintenance/function-maintenance/internal/lib/version"
	"github.com/function-maintenance/function-maintenance/internal/model/policy"
)

// A liveField is a field of a live object that holds a version.
type liveField struct {
	path policy.FieldPath
	// repository is "" unless the field holds an image.
	repository string
	version    version.Version
	integer    bool
}

var (
	likeVersion = regexp.MustCompile(`(?i)(version|versionActual|tag|image|imageName|package)$`)
	// notTheService matches the names of parts that have versions of their own. A provider reads initProvider only once.
	notTheService = regexp.MustCompile(`^(cr|api|ca|tls|ssl|ip|init|crossplane|conditions|metadata)([A-Z]|$)|` +
		`(?i:resourceVersion|secret|postgis|operator|schema|protocol|compatib|exporter|sidecar|backup|monitor|extension|plugin|revision)`)
	// notRunning matches the names under which a status has a version that may not run.
	notRunning = regexp.MustCompile(`(?i)desired|target|request|available|latest|previous|pending|next|last|spec\b`)
	// likeRunning matches those under which it surely does.
	likeRunning = regexp.MustCompile(`(?i)actual|running|current`)

	// Only text of these shapes goes from a cluster into a path or an expression.
	identifier     = regexp.MustCompile(`^[A-Za-z_]\w{0,62}$`)
	reserved       = []string{"in", "null", "true", "false"}
	plainWord      = regexp.MustCompile(`^[A-Za-z0-9][\w.-]{0,252}$`)
	plainReference = regexp.MustCompile(`^[\w.-]+(:\d+)?(/[\w.-]+)*:[\w.-]+(@sha\d+:[0-9a-f]+)?$`)
)

// readField is false unless a value is a version, or an image whose tag is one.
func readField(path policy.FieldPath, value any) (f liveField, ok bool) {
	spelled, _ := value.(string)
	if number, integer := value.(int64); integer {
		spelled, f.integer = strconv.FormatInt(number, 10), true
	}
	image := (*version.Pattern)(nil).SplitImage(spelled)
	v, err := version.Parse(image.Tag)
	f.path, f.repository, f.version = path, image.Repository, v
	return f, err == nil && (image.Repository == "" || plainReference.MatchString(spelled))
}

func fieldAt(o *cluster.Object, path policy.FieldPath) (liveField, bool) {
	value, _ := path.Get(o) // Without the entry there is no value.
	return readField(path, value)
}

// fieldsBelow finds the fields that are named like a version and hold one. It enters one list, whose entries must have names.
func fieldsBelow(value any, path policy.FieldPath) (found []liveField) {
	switch value := value.(type) {
	case map[string]any:
		for _, name := range slices.Sorted(maps.Keys(value)) {
			if identifier.MatchString(name) && !slices.Contains(reserved, name) && !notTheService.MatchString(name) {
				found = append(found, fieldsBelow(value[name], append(slices.Clone(path), name))...)
			}
		}
	case []any:
		for _, entry := range value {
			fields, _ := entry.(map[string]any)
			if name, _ := fields["name"].(string); plainWord.MatchString(name) && !path.ThroughList() {
				found = append(found, fieldsBelow(entry, append(slices.Clone(path), "name="+name))...)
			}
		}
	default:
		if f, ok := readField(path, value); ok && likeVersion.MatchString(path[len(path)-1]) {
			found = append(found, f)
		}
	}
	return found
}

func versionFields(o *cluster.Object) []liveField {
	return fieldsBelow(cluster.Field(o, "spec"), policy.FieldPath{"spec"})
}

// echoOf finds the field of the status that reports the version which a field of the spec asks for.
func echoOf(o *cluster.Object, asked liveField) (liveField, bool) {
	echoes := slices.DeleteFunc(fieldsBelow(cluster.Field(o, "status"), policy.FieldPath{"status"}), func(f liveField) bool {
		// A bare number such as 1 turns up anywhere, so it counts only under the same name.
		byChance := asked.parts() == 1 && f.parts() == 1 && f.name() != asked.name()
		return f.path.ThroughList() || notRunning.MatchString(f.path.String()) || byChance || f.parts() < asked.parts() || !version.Fits(f.version, asked.version)
	})
	if len(echoes) == 0 {
		return liveField{}, false
	}
	if i := slices.IndexFunc(echoes, func(f liveField) bool { return likeRunning.MatchString(f.path.String()) }); i >= 0 {
		return echoes[i], true
	}
	// An image is often copied from the spec, where a plain version was asked of the service.
	return slices.MinFunc(echoes, func(a, b liveField) int {
		return cmp.Or(cmp.Compare(len(a.repository), len(b.repository)), cmp.Compare(len(a.path), len(b.path)))
	}), true
}

// mainImage finds the image of a workload's only container, of the one that kubectl opens, or of the only one that mounts a claim.
func mainImage(o *cluster.Object) (liveField, bool) {
	containers := entriesAt(o, "spec", "template", "spec", "containers")
	opened := cluster.String(o, "spec", "template", "metadata", "annotations", "kubectl.kubernetes.io/default-container")
	if len(containers) > 1 {
		containers = slices.DeleteFunc(containers, func(c *cluster.Object) bool {
			if opened != "" {
				return cluster.String(c, "name") != opened
			}
			return !slices.ContainsFunc(entriesAt(c, "volumeMounts"), func(m *cluster.Object) bool { return slices.Contains(volumeClaimsOf(o), cluster.String(m, "name")) })
		})
	}
	if len(containers) != 1 || !plainWord.MatchString(cluster.String(containers[0], "name")) {
		return liveField{}, false
	}
	return fieldAt(o, policy.FieldPath{"spec", "template", "spec", "containers", "name=" + cluster.String(containers[0], "name"), "image"})
}

// volumeClaimsOf names the volumes of a workload that outlive its pods.
func volumeClaimsOf(o *cluster.Object) (volumes []string) {
	for _, template := range entriesAt(o, "spec", "volumeClaimTemplates") {
		volumes = append(volumes, template.GetName())
	}
	for _, volume := range entriesAt(o, "spec", "template", "spec", "volumes") {
		if cluster.Field(volume, "persistentVolumeClaim") != nil {
			volumes = append(volumes, cluster.String(volume, "name"))
		}
	}
	return volumes
}

func (f liveField) name() string { return f.path[len(f.path)-1] }

func (f liveField) parts() int { return strings.Count(f.version.Numbers(), ".") + 1 }

// beside is the path of another field of the same object.
func (f liveField) beside(name string) policy.FieldPath {
	return append(slices.Clone(f.path[:len(f.path)-1]), name)
}

// service is the last part of an image's repository.
func (f liveField) service() string { return f.repository[strings.LastIndex(f.repository, "/")+1:] }

// expression is CEL for the field as a text, which is empty while the field is missing.
func (f liveField) expression() string {
	if f.integer {
		return "string(" + optional(f.path) + ")"
	}
	return optional(f.path)
}

// sameRepository is CEL that is true of an instance whose field has an image of this one's repository.
func (f liveField) sameRepository() string {
	test := ".startsWith('" + f.repository + ":')"
	at := slices.IndexFunc(f.path, func(part string) bool { return policy.FieldPath{part}.ThroughList() })
	if at < 0 {
		return optional(f.path) + test
	}
	_, name := policy.Selector(f.path[at])
	return "instance.?" + f.path[:at].String() + ".orValue([]).exists(c, c.name == '" + name + "' && c.?" + f.path[at+1:].String() + ".orValue('')" + test + ")"
}

// optional is CEL for a text that may be missing.
func optional(path policy.FieldPath) string {
	return "instance.?" + path.String() + ".orValue('')"
}
