package setup

import (
	"encoding/json"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
	"github.com/function-maintenance/function-maintenance/internal/lib/schedule"
	"github.com/function-maintenance/function-maintenance/internal/lib/text"
	"github.com/function-maintenance/function-maintenance/internal/lib/version"
	"github.com/function-maintenance/function-maintenance/internal/model/policy"
)

// versionField finds the field that holds the service's version. A name is no evidence: the status must echo one field, and only one.
func (s Sample) versionField() (liveField, bool) {
	switch {
	case s.Instance == nil:
		return liveField{}, false
	case s.Kind.isWorkload():
		return mainImage(s.Instance)
	}
	echoed := slices.DeleteFunc(versionFields(s.Instance), func(f liveField) bool {
		_, ok := echoOf(s.Instance, f)
		return !ok
	})
	if len(echoed) != 1 {
		return liveField{}, false
	}
	return echoed[0], true
}

// readVersion fills in the version of a kind that has no example.
func (s starter) readVersion() {
	f, sure := s.versionField()
	switch {
	case !sure && s.Kind.Composite && s.Instance != nil && !s.mayHaveVersion():
		s.remove("spec.version")
		s.note("spec.revision", "The instance has no field with a version, so it is maintained through its revisions.")
		return
	case !sure:
		s.askField()
		s.askRunning()
		s.askVersions()
		s.askAllow()
		return
	}
	s.set("spec.version.fieldPath", f.path.String())
	if echo, ok := echoOf(s.Instance, f); ok {
		s.set("spec.version.running", echo.expression())
	}
	s.readSource(f)
	s.readEngine(f)
	s.readAllow(f)
	s.readWindow(f)
	kubernetes := f.name() == "kubernetesVersion" || f.path.String() == "spec.topology.version"
	if kubernetes {
		s.set("spec.version.step", "Minor")
		s.explain("spec.version.step", "Kubernetes cannot skip a minor version.")
	}
	if kubernetes || s.isManaged() {
		s.set("spec.onFailure", v1alpha1.FailureActionHalt)
		s.explain("spec.onFailure", "Such a service can seldom go back to an older version. Write Rollback if this one can.")
		s.set("spec.verify.timeout", "2h")
	}
}

// mayHaveVersion also counts a field that this instance leaves to its default, or sets to something like latest.
func (s Sample) mayHaveVersion() bool {
	var inSchema func(property) bool
	inSchema = func(p property) bool {
		for name, child := range p.Properties {
			if !notTheService.MatchString(name) && (likeVersion.MatchString(name) || inSchema(child)) {
				return true
			}
		}
		return false
	}
	return len(versionFields(s.Instance)) > 0 || s.CRD == nil || inSchema(s.schema().Properties["spec"])
}

func (s starter) askField() {
	lines := []string{"Name the field that holds the service's version."}
	if s.Kind.isWorkload() {
		lines = []string{"Name the image of the service's container, as in spec.template.spec.containers[name=db].image. Its tag must be a version."}
	}
	if s.Instance != nil {
		var paths []string
		for _, f := range versionFields(s.Instance) {
			paths = append(paths, f.path.String())
		}
		if len(paths) > 0 {
			lines = append(lines, "Nothing shows whether it is one of these: "+text.Join(paths))
		}
	}
	s.ask("spec.version.fieldPath", lines...)
}

// askRunning spares a workload, whose counts show that a new image has arrived.
func (s starter) askRunning() {
	if !s.Kind.isWorkload() {
		s.ask("spec.version.running", "Write where the status reports the version that runs, as in instance.?status.version.orValue('').",
			"If it reports none, remove this field and set verify.assumeArrival: true.")
	}
}

func (s starter) askAllow() {
	s.ask("spec.version.allow", "Write Patch for a version such as 7.2.8, and Minor for PostgreSQL's 16.4.")
}

// askVersions has the reader list the versions.
func (s starter) askVersions() {
	s.set("spec.version.source", v1alpha1.VersionSource{List: []v1alpha1.ListedVersion{{Version: placeholder}}})
	s.explain("spec.version.source", `List the versions, as in {version: "1.2.3", released: "2027-01-31"}, or name an oci or a helm source.`,
		"The age of a version without a date counts from when the policy first lists it.")
}

func (s starter) readSource(f liveField) {
	var listed []v1alpha1.ListedVersion
	for _, value := range s.schema().at(f.path).Enum {
		spelled := string(value)
		_ = json.Unmarshal(value, &spelled) // A number stays as it is spelled.
		if _, err := version.Parse(spelled); err == nil {
			listed = append(listed, v1alpha1.ListedVersion{Version: spelled})
		}
	}
	switch {
	case f.repository != "":
		s.set("spec.version.source", v1alpha1.VersionSource{OCI: &v1alpha1.OCISource{Repository: f.repository}})
		s.explain("spec.version.source", "For a private registry, add a secretRef.")
		s.narrow(f.sameRepository(), "Each image has versions of its own, and so needs a policy of its own.")
	case len(listed) > 0:
		s.set("spec.version.source", v1alpha1.VersionSource{List: listed})
		s.explain("spec.version.source", "These are the values that the kind's schema allows.")
	default:
		s.askVersions()
	}
}

// engineOf is "" unless the instance names an engine beside its version.
func (s Sample) engineOf(f liveField) string {
	if engine := cluster.String(s.Instance, f.beside("engine")...); plainWord.MatchString(engine) {
		return engine
	}
	return ""
}

func (s starter) readEngine(f liveField) {
	if engine := s.engineOf(f); engine != "" {
		s.narrow(optional(f.beside("engine"))+" == '"+engine+"'", "Each engine has versions of its own, and so needs a policy of its own.")
		s.rename(s.get("metadata.name"), engine)
	}
}

var likePostgreSQL = regexp.MustCompile(`(?i:postgres)|PG|\bpg`)

// readAllow permits fixes only. Which number those raise depends on the service.
func (s starter) readAllow(f liveField) {
	const path = "spec.version.allow"
	major, _ := strconv.Atoi(f.version.Line(version.Minor))
	// Since 10 its versions have two numbers, to which some packagers add a zero.
	postgreSQL := likePostgreSQL.MatchString(strings.Join([]string{s.Kind.Kind, s.Kind.APIVersion, f.path.String(), f.repository, s.engineOf(f)}, " ")) &&
		major >= 10 && (f.parts() == 2 || f.parts() == 3 && strings.HasSuffix(f.version.Numbers(), ".0"))
	switch {
	case postgreSQL:
		s.set(path, version.Minor)
		s.explain(path, "PostgreSQL's fixes raise the second number.")
	case f.parts() >= 3:
		s.set(path, version.Patch)
		s.explain(path, "Only fixes are taken.")
	case f.parts() == 2:
		s.ask(path, "Patch cannot move "+f.version.Numbers()+". Write Minor if the second number counts fixes, or Patch with parts: 3 if it names a release line.")
	default:
		s.ask(path, "Only a major upgrade can move "+f.version.Numbers()+". Write Major, and step: Major if none may be skipped.")
	}
}

// readWindow honours a field for an instance's own window, unless an instance has something else in it.
func (s starter) readWindow(f liveField) {
	// A cloud picks a window for each instance, and its provider copies that into the spec. The policy's own would never apply.
	if s.isManaged() {
		return
	}
	for _, name := range []string{"maintenanceWindow", "window"} {
		path := f.beside(name)
		if s.schema().at(path).Type != "string" || slices.ContainsFunc(s.All, func(o *cluster.Object) bool { return holdsNoWindow(o, path) }) {
			continue
		}
		s.set("spec.schedule.minRemaining", "10m")
		s.set("spec.schedule.fromInstance", optional(path))
		s.explain("spec.schedule.fromInstance", "An instance's own window replaces the policy's.")
		return
	}
}

func holdsNoWindow(o *cluster.Object, path policy.FieldPath) bool {
	value := cluster.String(o, path...)
	_, err := schedule.ParseWindows(value, time.UTC)
	return value != "" && err != nil
}
