package plan

import (
	"errors"
	"fmt"
	"slices"

	"github.com/function-maintenance/function-maintenance/apis/packed"
)

// A plan shares a response of 4 MiB with a step's requirements.
const (
	MaxEncodedBytes = 3 << 20
	maxDecodedBytes = 64 << 20
)

// ErrTooLarge is the error of a plan that does not fit.
var ErrTooLarge = errors.New("the plan is larger than 3 MiB")

// Encode packs a plan into one string.
func Encode(p *Plan) (string, error) {
	encoded, err := packed.Encode(p)
	if err != nil {
		return "", fmt.Errorf("cannot encode the plan: %w", err)
	}
	if len(encoded) > MaxEncodedBytes {
		return "", ErrTooLarge
	}
	return encoded, nil
}

// DecodeInto reads an encoded plan into a type that has some of its fields.
func DecodeInto(encoded string, into any) error {
	if err := packed.Decode(encoded, maxDecodedBytes, into); err != nil {
		return fmt.Errorf("cannot decode the plan: %w", err)
	}
	return nil
}

// Decode undoes Encode.
func Decode(encoded string) (*Plan, error) {
	p := &Plan{}
	if err := DecodeInto(encoded, p); err != nil {
		return nil, err
	}
	for _, item := range p.Items {
		if item == nil || slices.Contains(item.Writes, nil) {
			return nil, errors.New("cannot decode the plan: an instance, or one of its writes, is null")
		}
	}
	return p, nil
}
