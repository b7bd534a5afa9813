package text_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/function-maintenance/function-maintenance/internal/lib/text"
)

var _ = DescribeTable("Redact", func(said, want string) { Expect(text.Redact(said)).To(Equal(want)) },
	Entry(nil, "dial app:hunter2@tcp(db:3306)/cart: refused", "dial …@tcp(db:3306)/cart: refused"),
	Entry(nil, "CREATE USER app PASSWORD 'hunter 2' failed", "CREATE USER app PASSWORD … failed"),
	Entry(nil, "redis-cli -h db -a hunter2 ping", "redis-cli -h db -a … ping"),
	Entry(nil, "mysql -u app -phunter2 failed", "mysql -u app -p… failed"),
	Entry(nil, "mysqldump --password hunter2 failed", "mysqldump --password … failed"),
	Entry(nil, `{"secret": "hunter2"} is invalid`, `{"secret": …} is invalid`),
	Entry(nil, `{\"password\":\"hunter2\"} is invalid`, `{\"password\":…} is invalid`),
	Entry(nil, "private_key=hunter2 is refused", "private_key=… is refused"),
	Entry(nil, "Authorization: Basic hunter2 is refused", "Authorization: Basic … is refused"),
	Entry(nil, "postgres://app:hunter/2@db:5432 is down", "postgres://…db:5432 is down"),
	Entry(nil, "Uid=app;Pwd=hunter2;", "Uid=app;Pwd=…"),
	Entry(nil, `secret "db" not found: password authentication failed`, `secret "db" not found: password authentication failed`))

var _ = DescribeTable("HoldsSecret", func(name string, value any, want bool) { Expect(text.HoldsSecret(name, value)).To(Equal(want)) },
	Entry(nil, "requirepass", "hunter2", true),
	Entry(nil, "requirepass", "", false),
	Entry(nil, "password_encryption", "scram-sha-256", false),
	Entry(nil, "upstream", "postgres://app:hunter2@db", true),
	Entry(nil, "parameters", map[string]any{"api_key": "hunter2"}, true),
	Entry(nil, "env", []any{map[string]any{"name": "DB_PASSWORD", "value": "hunter2"}}, true),
	Entry(nil, "env", []any{map[string]any{"name": "TZ", "value": "UTC"}}, false))
