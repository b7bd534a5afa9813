package pods_test

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/gomodule/redigo/redis"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	. "github.com/function-maintenance/function-maintenance/internal/dev/testkit"
)

// A redisServer is the address of its Service.
type redisServer string

func (s *scene) redis(name string) redisServer {
	return redisServer(fmt.Sprintf("%s.%s.svc.cluster.local.:6379", name, s.name))
}

// addRedis makes a StatefulSet on 7.2.8, and starts a client of it. The edits are pairs of old and new text in its manifest.
func (s *scene) addRedis(name string, edits ...string) *writer {
	GinkgoHelper()
	manifest := strings.NewReplacer(edits...).Replace(read("e2e/pods/testdata/redis.yaml"))
	apply(s.name, "%s", strings.NewReplacer("NAME", name, "SCENE", s.name).Replace(manifest))
	kubectl("--namespace", s.name, "rollout", "status", "statefulset/"+name, "--timeout=5m")
	return startWriter(s.name+"/"+name, s.redis(name), databasePause)
}

func (r redisServer) do(ctx context.Context, command string, args ...any) (any, error) {
	conn, err := redis.DialContext(ctx, "tcp", string(r))
	if err != nil {
		return nil, err
	}
	reply, err := redis.DoContext(conn, ctx, command, args...)
	return reply, errors.Join(err, conn.Close())
}

func (r redisServer) add(ctx context.Context, number int) error {
	_, err := r.do(ctx, "SADD", "numbers", number)
	return err
}

func (r redisServer) all(ctx context.Context) ([]int, error) {
	return redis.Ints(r.do(ctx, "SMEMBERS", "numbers"))
}

func (r redisServer) expectToRun(version string) {
	GinkgoHelper()
	Expect(Must(redis.String(r.do(context.Background(), "INFO", "server")))).To(ContainSubstring("redis_version:" + version + "\r"))
}
