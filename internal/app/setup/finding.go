// Package setup writes a starter policy, and finds faults in how maintenance is set up. Each fault comes with its cure.
package setup

// A Finding is one fault.
type Finding struct {
	Object  string `json:"object"`
	Problem string `json:"problem"`
	Cure    string `json:"cure"`
	// Command carries out the cure. An Advisor sets it where one command can.
	Command string `json:"command,omitempty"`
	// Warning is true of a finding that does not fail the check.
	Warning bool `json:"warning,omitempty"`

	// kubectl holds the arguments of a kubectl command that cures a live cluster.
	kubectl []string
	// plugin is the same for a command of kubectl maintenance, which takes its flags last.
	plugin []string
	// regenerates names the policy for which init must be run again.
	regenerates string
	// grants is true if the policy's ClusterRole is all that is needed.
	grants bool
}

const regenerate = "apply what init prints for the policy"

// OfPolicy is a finding about a policy.
func OfPolicy(name, problem, cure string) Finding {
	return Finding{Object: "MaintenancePolicy " + name, Problem: problem, Cure: cure}
}

// Regenerates marks a finding that the output of init for a policy cures.
func (f Finding) Regenerates(policy string) Finding {
	f.regenerates = policy
	return f
}

// Grants marks a finding that a policy's ClusterRole cures.
func (f Finding) Grants(policy string) Finding {
	f.regenerates, f.grants = policy, true
	return f
}

func (f Finding) runs(kubectl ...string) Finding {
	f.kubectl = kubectl
	return f
}

func (f Finding) asWarning() Finding {
	f.Warning = true
	return f
}
