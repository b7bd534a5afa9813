package setup

import (
	"github.com/function-maintenance/function-maintenance/internal/lib/text"
	"github.com/function-maintenance/function-maintenance/internal/model/advice"
	"github.com/function-maintenance/function-maintenance/internal/model/policy"
)

// Backups warns of a backup setting, or the lack of one, that works today, but will let its user down later.
func Backups(pol *policy.Policy) (findings []Finding) {
	b := pol.Spec.Backup
	if b == nil && pol.CanChangeLine() {
		return []Finding{OfPolicy(pol.Name,
			"it can take an instance to another release line but takes no backup, so such an upgrade waits with BackupNeeded", advice.SetBackup).asWarning()}
	} else if pol.Backup == nil {
		return nil
	}
	if why := pol.CannotRestore(); why != "" {
		findings = append(findings, OfPolicy(pol.Name, "it takes backups but cannot restore them: "+why,
			"set that in the policy, or prepare to restore with the backend's own tools").asWarning())
	}
	if b.CloudNativePG != nil {
		if _, barman := text.OneOf(b.CloudNativePG.Method, "", "barmanObjectStore"); barman {
			findings = append(findings, OfPolicy(pol.Name,
				"it backs up with the method barmanObjectStore, whose removal CloudNativePG has announced for its version 1.32",
				"set spec.backup.cloudNativePG.method to plugin or volumeSnapshot, whichever the Clusters are set up for").asWarning())
		}
	}
	return findings
}
