// Package expr compiles and evaluates the CEL of a policy.
package expr

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/google/cel-go/cel"
	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"
	"github.com/google/cel-go/ext"
	"github.com/google/cel-go/interpreter"
	"k8s.io/apiserver/pkg/cel/library"
	"k8s.io/utils/ptr"

	"github.com/function-maintenance/function-maintenance/internal/lib/lookup"
	"github.com/function-maintenance/function-maintenance/internal/lib/text"
)

// Limits of one expression.
const (
	MaxLength = 4096
	MaxCost   = 100_000
)

// The variables that an expression can be given.
const (
	Instance = "instance"
	Target   = "target"
	Resource = "resource"
	Related  = "related"
	Record   = "record"
	Backup   = "backup"
	Original = "original"
	Name     = "name"
	Run      = "run"
	Outcome  = "outcome"
	Metrics  = "metrics"
	Now      = "now"
	// Current is a version beside Candidate. In a rehearsal it has version, image, revision and pin.
	Current   = "current"
	Candidate = "candidate"
)

// Vars are the values of an expression's variables.
type Vars map[string]any

// The types that a result can be asked to have.
var (
	Bool      = cel.BoolType
	String    = cel.StringType
	Int       = cel.IntType
	Timestamp = cel.TimestampType
	Strings   = cel.ListType(cel.StringType)
	Any       = cel.DynType
)

// typeOf has the variables whose type is known before they are read.
var typeOf = map[string]*cel.Type{Run: cel.MapType(String, String), Outcome: String, Candidate: String, Metrics: cel.MapType(String, cel.MapType(String, cel.DoubleType))}

var runFields = []string{"id", "kind", "requestedBy", "from", "task"}

var baseEnv = sync.OnceValues(func() (*cel.Env, error) {
	return cel.NewEnv(cel.OptionalTypes(), cel.CrossTypeNumericComparisons(true), cel.DefaultUTCTimeZone(true),
		ext.Strings(), ext.Lists(), ext.Sets(), ext.TwoVarComprehensions(), library.SemverLib(library.SemverVersion(1)),
		cel.Variable(Instance, cel.DynType), cel.Variable(Now, cel.TimestampType))
})

var mixesNumbers = regexp.MustCompile(`no matching overload .*\((int, double|double, int)\)`)

// A Program is a compiled expression. A nil Program is one that was left unset.
type Program struct {
	field   string
	program cel.Program
	reads   map[string]bool
	// metrics are the paths that it reads below that variable.
	metrics [][]string
	// digest stands for all that the Program was compiled from.
	digest digest
}

// Compile checks source, which sees instance, now and the extra variables.
// Errors of evaluation start with field.
func Compile(field, source string, want *cel.Type, extra ...string) (*Program, error) {
	key := digest(sha256.Sum256(fmt.Appendf(nil, "%q %q %s %q", field, source, want, extra)))
	if p, known := programs.Get(key); known {
		return p, nil
	}
	p, err := compile(field, source, want, extra)
	if err == nil {
		p.digest = key
		programs.Put(key, p, programBytes+bytesPerCharacter*len(source))
	}
	return p, err
}

// These estimate the memory of a Program.
const programBytes, bytesPerCharacter = 16 << 10, 100

// programs lets policies share what they have in common, and spares each tick from compiling the where of every other policy.
var programs = lookup.NewRecent[digest, *Program](32 << 20)

func compile(field, source string, want *cel.Type, extra []string) (*Program, error) {
	if len(source) > MaxLength {
		return nil, fmt.Errorf("is longer than %d characters", MaxLength)
	}
	env, err := baseEnv()
	if err != nil {
		return nil, fmt.Errorf("cannot set up CEL: %w", err)
	}
	for _, name := range extra {
		t := cmp.Or(typeOf[name], cel.DynType)
		if name == Current && slices.Contains(extra, Candidate) {
			t = String
		}
		if env, err = env.Extend(cel.Variable(name, t)); err != nil {
			return nil, fmt.Errorf("cannot set up CEL: %w", err)
		}
	}
	ast, issues := env.Compile(source)
	if issues.Err() != nil {
		first := issues.Errors()[0]
		if mixesNumbers.MatchString(first.Message) {
			return nil, fmt.Errorf("mixes a whole number with a decimal one at column %d; write 2.0 in place of 2", first.Location.Column()+1)
		}
		return nil, fmt.Errorf("is not valid CEL at column %d: %s (it sees %s; put fixed text in single quotes)",
			first.Location.Column()+1, strings.TrimSuffix(first.Message, " (in container '')"),
			strings.Join(append([]string{Instance, Now}, extra...), ", "))
	}
	if got := ast.OutputType(); !want.IsAssignableType(got) && !got.IsAssignableType(want) {
		return nil, fmt.Errorf("gives a %s where a %s is needed", got, want)
	}
	for _, path := range pathsBelow(ast.NativeRep(), Run) {
		if len(path) > 0 && !slices.Contains(runFields, path[0]) {
			return nil, fmt.Errorf("reads run.%s, but a run has only %s", path[0], strings.Join(runFields, ", "))
		}
	}
	program, err := env.Program(ast, cel.CostLimit(MaxCost))
	if err != nil {
		return nil, fmt.Errorf("cannot be planned: %w", err)
	}
	reads := map[string]bool{}
	for _, reference := range ast.NativeRep().ReferenceMap() {
		reads[reference.Name] = true
	}
	return &Program{field: field, program: program, reads: reads, metrics: pathsBelow(ast.NativeRep(), Metrics)}, nil
}

// Reads tells whether the expression uses a variable.
func (p *Program) Reads(variable string) bool { return p != nil && p.reads[variable] }

func (p *Program) eval(vars Vars) (ref.Val, error) {
	if meter, _ := vars[metered].(*Meter); meter != nil {
		return meter.eval(p, vars)
	}
	out, _, err := p.run(vars)
	return out, err
}

func (p *Program) run(vars Vars) (out ref.Val, cost uint64, err error) {
	out, details, err := p.program.Eval(map[string]any(vars))
	cost = ptr.Deref(details.ActualCost(), 0)
	if errors.As(err, &interpreter.EvalCancelledError{}) {
		cost = MaxCost
	}
	if err != nil {
		return nil, cost, p.fail(err)
	}
	return out, cost, nil
}

func (p *Program) fail(err error) error {
	message := text.Clip(err.Error(), text.MaxQuoted)
	if strings.HasPrefix(message, "no such key") {
		message += " (for a field that may be absent, use .?field.orValue(...))"
	}
	return errors.New(p.field + " cannot be evaluated: " + message)
}

func evalAs[T any](p *Program, vars Vars, want string) (T, error) {
	var zero T
	if p == nil {
		return zero, nil
	}
	out, err := p.eval(vars)
	if err != nil {
		return zero, err
	}
	native, err := out.ConvertToNative(reflect.TypeFor[T]())
	value, ok := native.(T)
	if err != nil || !ok {
		return zero, p.fail(fmt.Errorf("it gives a %s where %s is needed", out.Type().TypeName(), want))
	}
	return value, nil
}

// Bool evaluates a test. An unset one is false.
func (p *Program) Bool(vars Vars) (bool, error) { return evalAs[bool](p, vars, "true or false") }

// String evaluates to text. An unset expression gives "".
func (p *Program) String(vars Vars) (string, error) { return evalAs[string](p, vars, "a string") }

// Int evaluates to a whole number. An unset expression gives 0.
func (p *Program) Int(vars Vars) (int64, error) { return evalAs[int64](p, vars, "a whole number") }

// Strings evaluates to a list of texts.
func (p *Program) Strings(vars Vars) ([]string, error) {
	return evalAs[[]string](p, vars, "a list of strings")
}

// Time evaluates to a timestamp, or to text in RFC 3339.
func (p *Program) Time(vars Vars) (time.Time, error) {
	out, err := p.eval(vars)
	if err != nil {
		return time.Time{}, err
	}
	t, ok := out.ConvertToType(types.TimestampType).Value().(time.Time)
	if !ok {
		return time.Time{}, p.fail(errors.New("it gives no time in RFC 3339"))
	}
	return t, nil
}

// With returns a copy of the variables that has one more.
func (vars Vars) With(name string, value any) Vars {
	out := maps.Clone(vars)
	out[name] = value
	return out
}
