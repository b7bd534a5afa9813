package setup

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/function-maintenance/function-maintenance/internal/model/policy"
)

// A property is a part of an OpenAPI schema.
type property struct {
	Type       string              `json:"type"`
	Enum       []json.RawMessage   `json:"enum"`
	Properties map[string]property `json:"properties"`
	Items      *property           `json:"items"`
}

// A schemaField is a property, and the object that has it.
type schemaField struct {
	property
	path   policy.FieldPath
	parent property
}

// guesses are the settings that a kind's schema suggests.
type guesses struct {
	// Fields may hold the version, the likeliest first.
	Fields []policy.FieldPath
	// Listed are the values of an enum.
	Listed []string
	// Where, Window and Running are CEL.
	Where, Window, Running string
	// Reported is a field of the status that is named like a version.
	Reported policy.FieldPath

	Integer, Chart, Kubernetes, CloudEngine, ManagedResource bool
}

var (
	likeVersion = regexp.MustCompile(`(?i)(version|versionActual|tag|image|imageName)$`)
	// otherVersions are named like a version, but are not the service's. A provider reads initProvider only once.
	otherVersions = []string{"apiVersion", "resourceVersion", "initProvider"}
)

// versionFields lists the texts and whole numbers below p that are named like a version, the likeliest first.
func versionFields(p property, path policy.FieldPath) (found []schemaField) {
	for _, name := range slices.Sorted(maps.Keys(p.Properties)) {
		child, at := p.Properties[name], append(slices.Clone(path), name)
		switch {
		case slices.Contains(otherVersions, name):
		case (child.Type == "string" || child.Type == "integer") && likeVersion.MatchString(name):
			found = append(found, schemaField{child, at, p})
		case child.Items != nil && child.Items.Properties["name"].Type == "string":
			found = append(found, versionFields(*child.Items, append(at, "name=NAME"))...)
		default:
			found = append(found, versionFields(child, at)...)
		}
	}
	unlikely := func(f schemaField) (n int) {
		if f.path.ThroughList() {
			n += 2
		}
		if !strings.Contains(strings.ToLower(f.path[len(f.path)-1]), "version") {
			n++
		}
		return n
	}
	slices.SortStableFunc(found, func(a, b schemaField) int {
		return cmp.Or(unlikely(a)-unlikely(b), len(a.path.String())-len(b.path.String()))
	})
	return found
}

func guess(schema property) (g guesses) {
	spec := schema.Properties["spec"]
	g.ManagedResource = spec.Properties["forProvider"].Type != ""
	fields := versionFields(spec, policy.FieldPath{"spec"})
	if len(fields) == 0 {
		return g
	}
	for _, f := range fields {
		g.Fields = append(g.Fields, f.path)
	}
	best := fields[0]
	path, beside := best.path.String(), best.path[:len(best.path)-1]
	g.Integer, g.Chart = best.Type == "integer", strings.HasSuffix(path, "chart.version")
	g.Kubernetes = path == "spec.topology.version" || strings.HasSuffix(path, ".kubernetesVersion")
	g.CloudEngine = path == "spec.forProvider.engineVersion"
	for _, value := range best.Enum {
		g.Listed = append(g.Listed, strings.Trim(string(value), `"`))
	}
	if engine := best.parent.Properties["engine"]; engine.Type == "string" && !beside.ThroughList() {
		name := "postgres"
		if len(engine.Enum) > 0 {
			name = strings.Trim(string(engine.Enum[0]), `"`)
		}
		g.Where = fmt.Sprintf("%s == %q", optional(append(slices.Clone(beside), "engine")), name)
	}
	if best.parent.Properties["maintenanceWindow"].Type == "string" && !beside.ThroughList() {
		g.Window = optional(append(slices.Clone(beside), "maintenanceWindow"))
	}
	for _, f := range versionFields(schema.Properties["status"], policy.FieldPath{"status"}) {
		switch {
		case f.path.ThroughList() || f.Type != "string":
		case strings.HasSuffix(f.path.String(), "VersionActual"):
			g.Running = optional(f.path)
		case g.Reported == nil:
			g.Reported = f.path
		}
	}
	return g
}

// optional is CEL for a text that may be missing.
func optional(path policy.FieldPath) string {
	return "instance.?" + path.String() + ".orValue('')"
}
