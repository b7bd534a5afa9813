package policy

import (
	"errors"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/util/intstr"
)

// A Share is a count, or a percentage of a fleet.
type Share struct {
	N       int
	Percent bool
}

// ParseShare reads 5, "5" or "5%".
func ParseShare(v intstr.IntOrString) (Share, error) {
	digits, percent := strings.CutSuffix(strings.TrimSpace(v.String()), "%")
	n, err := strconv.Atoi(strings.TrimSpace(digits))
	if err != nil || n < 1 || percent && n > 100 {
		return Share{}, errors.New("must be a count of at least 1, or a percentage from 1% to 100%")
	}
	return Share{N: n, Percent: percent}, nil
}

// Of is the share of total, rounded up.
func (s Share) Of(total int) int {
	if s.Percent {
		return (total*s.N + 99) / 100
	}
	return s.N
}
