package pods_test

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"net/url"
	"os"
	"regexp"
	"strings"
	"time"

	_ "github.com/lib/pq"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	. "github.com/function-maintenance/function-maintenance/internal/dev/testkit"
)

const (
	clusters = "clusters.postgresql.cnpg.io"

	withPlugin = "plugins: [{name: barman-cloud.cloudnative-pg.io, isWALArchiver: true, parameters: {barmanObjectName: archive}}]"
	// noMetadataService keeps barman from looking for a cloud's credentials.
	noMetadataService = `[{name: AWS_EC2_METADATA_DISABLED, value: "true"}]`
	// unupgradable is data that pg_upgrade refuses.
	unupgradable = "create table callbacks (callback regproc)"
)

// objectStore is the scene's place in S3, as barman's settings.
func (s *scene) objectStore() string {
	s3 := Must(url.Parse(os.Getenv("TEST_S3")))
	return fmt.Sprintf(`{destinationPath: "s3:/%s/%s", endpointURL: "%s://%s", data: {immediateCheckpoint: true},
  s3Credentials: {accessKeyId: {name: s3, key: id}, secretAccessKey: {name: s3, key: secret}}}`, s3.Path, s.name, s3.Scheme, s3.Host)
}

// newPostgreSQLScene also has what Clusters need to reach S3.
func newPostgreSQLScene(name string) *scene {
	GinkgoHelper()
	s, login := newScene(name), Must(url.Parse(os.Getenv("TEST_S3"))).User
	secret, _ := login.Password()
	apply(name, `{apiVersion: v1, kind: Secret, metadata: {name: s3}, stringData: {id: %q, secret: %q}}
---
{apiVersion: barmancloud.cnpg.io/v1, kind: ObjectStore, metadata: {name: archive}, spec: {configuration: %s, instanceSidecarConfiguration: {env: %s}}}`,
		login.Username(), secret, s.objectStore(), noMetadataService)
	return s
}

// addCluster makes one on 16.13, whose data is not in the default database.
func (s *scene) addCluster(name string, instances int, fields string) {
	GinkgoHelper()
	apply(s.name, `{apiVersion: postgresql.cnpg.io/v1, kind: Cluster, metadata: {name: %s, labels: {scene: %s}}, spec: {
  instances: %d, imageName: "ghcr.io/%s:16.13", storage: {size: 1Gi}, env: %s, postgresql: {parameters: {shared_buffers: 16MB}},
  probes: {startup: {periodSeconds: 2}, readiness: {periodSeconds: 2}}, bootstrap: {initdb: {database: orders, owner: shop}}, %s}}`,
		name, s.name, instances, postgreSQLRepository, noMetadataService, fields)
}

type postgreSQL struct{ *sql.DB }

// connect waits for a Cluster, and logs in with nothing but its own Secret.
func (s *scene) connect(cluster string) postgreSQL {
	GinkgoHelper()
	kubectl("--namespace", s.name, "wait", clusters+"/"+cluster, "--for=create", "--timeout=2m")
	kubectl("--namespace", s.name, "wait", clusters+"/"+cluster, "--for=condition=Ready", "--timeout=10m")
	db := Must(sql.Open("postgres", s.secret(cluster+"-app", "fqdn-uri")+"?connect_timeout=3"))
	// PostgreSQL waits for its open connections before it stops.
	db.SetConnMaxLifetime(2 * time.Second)
	DeferCleanup(db.Close)
	Eventually(db.PingContext).WithArguments(context.Background()).WithTimeout(time.Minute).Should(Succeed())
	return postgreSQL{db}
}

// writeTo starts a client of a Cluster, after it has run any statements.
func (s *scene) writeTo(cluster string, statements ...string) *writer {
	GinkgoHelper()
	db := s.connect(cluster)
	for _, statement := range append(statements, "create table if not exists numbers (number int)") {
		Eventually(db.ExecContext).WithArguments(context.Background(), statement).WithTimeout(time.Minute).ShouldNot(BeNil())
	}
	return startWriter(s.name+"/"+cluster, db, databasePause)
}

func (db postgreSQL) add(ctx context.Context, number int) error {
	_, err := db.ExecContext(ctx, "insert into numbers values ($1)", number)
	return err
}

func (db postgreSQL) all(ctx context.Context) (numbers []int, err error) {
	rows, err := db.QueryContext(ctx, "select number from numbers")
	if err != nil {
		return nil, err
	}
	for rows.Next() {
		numbers = append(numbers, 0)
		err = errors.Join(err, rows.Scan(&numbers[len(numbers)-1]))
	}
	return numbers, errors.Join(err, rows.Err(), rows.Close())
}

// expectToRun asks the server itself for its version, and expects every pod of the Cluster to have that image.
func (s *scene) expectToRun(cluster, version string) {
	GinkgoHelper()
	var running string
	Expect(s.connect(cluster).QueryRowContext(context.Background(), "show server_version").Scan(&running)).To(Succeed())
	Expect(running).To(HavePrefix(version))
	images := kubectl("--namespace", s.name, "get", "pods", "--selector", "cnpg.io/podRole=instance,cnpg.io/cluster="+cluster, "--output=jsonpath={.items[*].spec.containers[0].image}")
	Expect(strings.Fields(images)).To(HaveEach(HaveSuffix(":" + version)))
}

// expectUpgraded waits for an instance's first run, which must have backed up with a method and then moved to 16.14.
func (s *scene) expectUpgraded(instance, method string) v1alpha1.PastRun {
	GinkgoHelper()
	run := s.outcome(instance, 1)
	Expect(run).To(endAs(v1alpha1.OutcomeSucceeded))
	Expect(run.Backup.FinishedAt.Time).To(BeTemporally("<=", run.WrittenAt.Time))
	Expect(s.get("backups.postgresql.cnpg.io/"+run.Backup.Name, "{.spec.method} {.status.phase}")).To(Equal(method + " completed"))
	s.expectToRun(instance, "16.14")
	return run
}

// expectRestorable restores the backup of a run, and reads the copy that the command names.
func (s *scene) expectRestorable(instance string, run v1alpha1.PastRun, client *writer) {
	GinkgoHelper()
	out := cli("restore", s.name, s.name+"/"+instance, "--backup", run.Backup.Name, "--wait")
	named := regexp.MustCompile(`Cluster ` + s.name + `/([-a-z0-9]+)`).FindStringSubmatch(out)
	Expect(named).To(HaveLen(2), out)
	s.expectToRun(named[1], "16.13")
	client.expectKeptIn(s.connect(named[1]), run.StartedAt.Time)
}
