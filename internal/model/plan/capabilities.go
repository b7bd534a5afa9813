package plan

import "github.com/function-maintenance/function-maintenance/apis/v1alpha1"

// Capabilities say what an Operation can know and do. Select sets them once, and decisions never ask for the mode.
type Capabilities struct {
	// SeeFleet is false of a watch, which reads one instance.
	SeeFleet bool `json:"seeFleet,omitempty"`
	// Write is to instances and records, and so to move runs. A one-off Operation writes only the fleet.
	Write bool `json:"write,omitempty"`
	// Grant is to give slots. A one-off Operation gives them only to its own request.
	Grant bool `json:"grant,omitempty"`
	// Query is to ask for metrics.
	Query bool `json:"query,omitempty"`
	// AssumeMetrics is true in the CLI, which changes nothing, and so goes on where a query is due.
	AssumeMetrics bool `json:"assumeMetrics,omitempty"`
	// AssumeSuccess is true on a forecast's clock: rehearsals pass without a copy, and composed resources stay healthy.
	AssumeSuccess bool `json:"assumeSuccess,omitempty"`
}

// CapabilitiesOf an Operation that runs in a cluster.
func CapabilitiesOf(mode Mode) Capabilities {
	return Capabilities{SeeFleet: mode != Watch, Write: mode != OneOff, Grant: mode != Watch, Query: mode == Tick}
}

// Oversee is true of a tick, which alone both sees all instances and writes them.
func (c Capabilities) Oversee() bool { return c.SeeFleet && c.Write }

// AnnotationFromGit marks, in the CLI's copy of the objects, a manifest without a status. It is taken to be healthy.
const AnnotationFromGit = "simulation." + v1alpha1.Group + "/from-git"
