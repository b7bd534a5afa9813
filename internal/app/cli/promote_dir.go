package cli

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/app/promotion"
)

const patchSuffix = "-up-to.yaml"

// promoteToDir goes on after a policy that fails, so that the halts of the others still travel.
func (w *snapshot) promoteToDir(cmd *cobra.Command, flags promoteFlags, policies []*v1alpha1.MaintenancePolicy) error {
	// In a directory that is made for a typo, halts would reach nobody.
	entries, err := os.ReadDir(flags.dir)
	if err != nil {
		return fmt.Errorf("--dir must be a directory that exists: %w", err)
	}
	var failed error
	behind := false
	for _, stored := range policies {
		changed, err := w.promoteToFile(cmd, flags, stored)
		behind, failed = behind || changed, errors.Join(failed, err)
	}
	for _, entry := range entries {
		name, isPatch := strings.CutSuffix(entry.Name(), patchSuffix)
		if flags.all && isPatch && !slices.ContainsFunc(policies, func(p *v1alpha1.MaintenancePolicy) bool { return p.Name == name }) {
			failed = errors.Join(failed, fmt.Errorf("no halt reaches %s, because there is no policy %s here; "+
				"rename the file after its policy, or move it out of this directory", filepath.Join(flags.dir, entry.Name()), name))
		}
	}
	switch {
	case failed != nil:
		return failed
	case !behind:
		say(cmd.OutOrStdout(), "Nothing to promote (policies: %d).", len(policies))
	case flags.check:
		return errDifferent
	}
	return nil
}

// promoteToFile writes only a file whose meaning changes. It adds the halts that are known even if the rest is not.
func (w *snapshot) promoteToFile(cmd *cobra.Command, flags promoteFlags, stored *v1alpha1.MaintenancePolicy) (changed bool, _ error) {
	path := filepath.Join(flags.dir, stored.Name+patchSuffix)
	if filepath.Base(stored.Name) != stored.Name {
		return false, fmt.Errorf("policy %q cannot have a file; correct its metadata.name", stored.Name)
	}
	content, err := os.ReadFile(filepath.Clean(path))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return false, fmt.Errorf("cannot promote to %s: %w", path, err)
	}
	file, err := promotion.ReadFile(content, stored.Name)
	if err != nil {
		return false, fmt.Errorf("cannot promote to %s: %w", path, err)
	}
	pol, errPolicy := w.compile(stored)
	source, errSource := w.promotionSource(cmd, stored)
	patch, doubt := source.AddHalts(file.Patch), cmp.Or(errPolicy, errSource)
	if doubt == nil {
		patch, doubt = source.Promote(pol, flags.wave, file.Patch)
	}
	if err := patch.Validate(stored.Name); err != nil {
		return false, errors.Join(doubt, err)
	}
	changes := promotion.Changes(file.Patch, patch)
	// The file must be in the kustomization before the first halt, when nobody has time for that.
	if len(content) == 0 && (doubt == nil || len(changes) > 0) {
		changes = append(changes, "is new; list it under patches in the kustomization that has the policy")
	}
	if doubt == nil {
		if len(pol.Rollout.Waves) == 0 && (pol.Version != nil || pol.Revision != nil) {
			say(cmd.ErrOrStderr(), "warning: policy %s has no waves, so only its halts are promoted; add one for caps", pol.Name)
		}
		for _, warning := range slices.Concat(source.Warnings(patch), unlisted(path)) {
			say(cmd.ErrOrStderr(), "warning: %s", warning)
		}
	}
	if len(changes) == 0 {
		return false, doubt
	}
	edited, err := file.Edit(patch)
	if err == nil && !flags.check {
		err = os.WriteFile(path, edited, 0o644) //nolint:gosec // It is for Git, and has no secret.
	}
	if err != nil {
		return false, errors.Join(doubt, fmt.Errorf("cannot promote to %s: %w", path, err))
	}
	say(cmd.OutOrStdout(), "%s %s", map[bool]string{true: "would write", false: "wrote"}[flags.check], path)
	for _, change := range changes {
		say(cmd.OutOrStdout(), "  %s", change)
	}
	return true, doubt
}

// unlisted warns of a patch that the kustomization beside it does not name.
func unlisted(path string) []string {
	beside := filepath.Join(filepath.Dir(path), kustomization)
	if content, err := os.ReadFile(filepath.Clean(beside)); err == nil && !bytes.Contains(content, []byte(filepath.Base(path))) {
		return []string{fmt.Sprintf("%s does not name %s, so it may reach no cluster; list it under patches", beside, filepath.Base(path))}
	}
	return nil
}
