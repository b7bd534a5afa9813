// Package demoservice is a database service to maintain: real XRDs and Compositions, a composition function,
// and a provider. Each instance composes one server, which is real or simulated.
//
// An instance with spec.real runs a Redis or PostgreSQL process, which is asked for its health and its version.
// Its condition ServerReady says why that process does not serve. With spec.replicas at 0 it is stopped.
//
// A simulated server costs nothing, takes any version, and has faults that tests steer. After a change of version or
// revision it is not Ready for about a second; then status.version follows spec.version, unless it is broken.
//
// A real server needs Redis 7.2.8, 7.2.11 or 7.4.7, or PostgreSQL 15.18, 16.13, 16.14 or 17.10. A namespace may have one of each
// kind, but backups and Jobs reach only the first. e2e/real_test.go shows how a spec makes one, and policy.go has the smoke tests.
package demoservice

import (
	"bytes"
	"context"
	"embed"
	"encoding/json"
	"fmt"
	"path"
	"strings"
	"sync"
	"text/template"

	xpextv1 "github.com/crossplane/crossplane/apis/v2/apiextensions/v1"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/function-maintenance/function-maintenance/e2e/controlplane"
	"github.com/function-maintenance/function-maintenance/e2e/database"
)

//go:embed manifests
var manifests embed.FS

// A Service is the installed demo service.
type Service struct {
	cp       *controlplane.ControlPlane
	provider *provider

	mu       sync.Mutex
	releases map[string]int64 // The last release of each Composition.
}

// Install installs the service, which runs until the control plane stops.
func Install(ctx context.Context, cp *controlplane.ControlPlane, databases *database.Host) (*Service, error) {
	s := &Service{cp: cp, provider: newProvider(databases), releases: map[string]int64{}}
	if err := s.install(ctx); err != nil {
		return nil, fmt.Errorf("cannot install the demo service: %w", err)
	}
	return s, nil
}

func (s *Service) install(ctx context.Context) error {
	// The rights come first: Crossplane backs off from a watch that it is refused.
	for _, file := range []string{"rbac.yaml", "servers.yaml", "definitions.yaml"} {
		if err := s.apply(ctx, file, nil); err != nil {
			return err
		}
	}
	if err := s.cp.RunControllers(ctx, "demo-provider", s.provider.setup); err != nil {
		return err
	}
	if err := s.cp.InstallFunction(ctx, "function-demo-service", &composer{}); err != nil {
		return err
	}
	for _, kind := range []Kind{Redis, ClusterRedis, XPostgreSQL} {
		if _, err := s.PublishRevision(ctx, kind, nil, false); err != nil {
			return err
		}
	}
	return nil
}

func (s *Service) apply(ctx context.Context, file string, data any) error {
	t, err := template.ParseFS(manifests, path.Join("manifests", file))
	if err != nil {
		return fmt.Errorf("cannot parse %s: %w", file, err)
	}
	var stream bytes.Buffer
	if err := t.Execute(&stream, data); err != nil {
		return fmt.Errorf("cannot render %s: %w", file, err)
	}
	return s.cp.Apply(ctx, stream.Bytes())
}

// PublishRevision edits the kind's default Composition and returns the name of the new CompositionRevision,
// which carries the labels. No instance on a broken revision gets Ready. New instances start on the newest
// revision, so specs that share a cluster should use PublishRevisionOf.
func (s *Service) PublishRevision(ctx context.Context, kind Kind, labels map[string]string, broken bool) (string, error) {
	return s.PublishRevisionOf(ctx, strings.ToLower(string(kind.composite())), kind, labels, broken)
}

// PublishRevisionOf is PublishRevision for a named Composition, which the first call creates.
func (s *Service) PublishRevisionOf(ctx context.Context, composition string, kind Kind, labels map[string]string, broken bool) (name string, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	number := s.releases[composition] + 1
	if err := s.apply(ctx, "composition.yaml", struct {
		Name    string
		Kind    Kind
		Labels  map[string]string
		Release release
	}{composition, kind.composite(), labels, release{Number: number, Broken: broken}}); err != nil {
		return "", err
	}
	s.releases[composition] = number

	err = s.cp.Await(ctx, "a revision of "+composition, func(ctx context.Context) error {
		var revisions xpextv1.CompositionRevisionList
		if err := s.cp.Client.List(ctx, &revisions, client.MatchingLabels{xpextv1.LabelCompositionName: composition}); err != nil {
			return err
		}
		for _, r := range revisions.Items {
			if releaseOf(r).Number == number && r.GetCondition(xpextv1.TypeValidPipeline).Status == corev1.ConditionTrue {
				name = r.Name
				return nil
			}
		}
		return fmt.Errorf("none with a valid pipeline has release %d", number)
	})
	return name, err
}

func releaseOf(r xpextv1.CompositionRevision) (rel release) {
	if steps := r.Spec.Pipeline; len(steps) > 0 && steps[0].Input != nil {
		_ = json.Unmarshal(steps[0].Input.Raw, &rel) // Somebody else's input is no release of ours.
	}
	return rel
}

// Break keeps every simulated instance on this version from being Ready.
func (s *Service) Break(version string) { s.provider.set(brokenVersion(version), true) }

// Repair undoes Break.
func (s *Service) Repair(version string) { s.provider.set(brokenVersion(version), false) }

// BreakFor keeps one simulated instance from being Ready on this version.
func (s *Service) BreakFor(namespace, name, version string) {
	s.provider.set(brokenInstance{instanceName{namespace, name}, version}, true)
}

// SetUnhealthy keeps a simulated instance from being Ready. Name the claim where there is one, and no namespace for a
// cluster-scoped instance.
func (s *Service) SetUnhealthy(namespace, name string, unhealthy bool) {
	s.provider.set(unhealthyInstance{namespace, name}, unhealthy)
}

// SetComposedSynced sets Synced on an instance's simulated server. The instance itself stays Ready and Synced.
func (s *Service) SetComposedSynced(namespace, name string, synced bool) {
	s.provider.set(unsyncedInstance{namespace, name}, !synced)
}
