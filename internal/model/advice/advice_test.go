package advice_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/function-maintenance/function-maintenance/internal/model/advice"
)

var _ = DescribeTable("A command quotes a word only where a shell needs that",
	func(word, want string) { Expect(advice.Kubectl(word)).To(Equal("kubectl " + want)) },
	Entry(nil, "Az09_./+:,=-", "Az09_./+:,=-"),
	Entry(nil, "", "''"),
	Entry(nil, "two words", "'two words'"),
	Entry(nil, "$HOME", "'$HOME'"),
	Entry(nil, "line\n", "'line\n'"),
	Entry(nil, "zürich", "'zürich'"),
	Entry(nil, "it's", `'it'\''s'`))
