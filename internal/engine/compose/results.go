package compose

import (
	"errors"
	"fmt"
	"strings"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"

	"github.com/function-patchwork/function-patchwork/internal/engine/limit"
	"github.com/function-patchwork/function-patchwork/internal/engine/program"
)

// maxResults bounds a response's results, because Crossplane makes an event of each on every reconcile.
const maxResults = 50

// A site is a place in the input, with what it was working on.
type site struct {
	place, via program.Place
	entry      *program.Entry
	res        *resource
}

func (s *scope) siteAt(place program.Place) site { return site{place, s.via, s.entry, s.res} }

// results are worded when the run ends. Only then is it known what is secret, and what became of other resources.
type results struct {
	list []result
	// waits are those that say what is held back.
	waits []result
}

// A result says what happened at a place, and, if why is not nil, for want of what.
type result struct {
	warning bool
	code    Code
	at      site
	text    string
	why     *unknown
}

func (rs *results) add(r *run, added result) {
	r.charge(resultCost)
	rs.list = append(rs.list, added)
}

func (s scope) warn(place program.Place, text string) {
	s.results.add(s.run, result{warning: true, at: s.siteAt(place), text: text})
}

func (s scope) inform(code Code, place program.Place, text string) {
	s.results.add(s.run, result{code: code, at: s.siteAt(place), text: text})
}

// warnOf warns of what an unknown does to a whole entry, so that each of its patches need not.
func (s scope) warnOf(code Code, place program.Place, text string, why *unknown) {
	why.reported = true
	s.results.add(s.run, result{true, code, s.siteAt(place), text, why})
}

// describeResults words the results, without repeats.
func (r *run) describeResults() (out []*fnv1.Result) {
	if len(r.results.list) == 0 {
		return nil
	}
	seen := map[string]bool{}
	for _, res := range r.results.list {
		message, severity := res.text, fnv1.Severity_SEVERITY_NORMAL
		if res.at.place != "" {
			message = r.describe(res.at) + ": " + message
		}
		if res.why != nil {
			message += " because " + r.explain(res.why)
		}
		if res.warning {
			severity = fnv1.Severity_SEVERITY_WARNING
		}
		if !seen[message] && len(out) < maxResults {
			out = append(out, newResult(severity, message))
			r.tracer.result(res.code)
		}
		seen[message] = true
	}
	if more := len(seen) - len(out); more > 0 {
		out = append(out, newResult(fnv1.Severity_SEVERITY_WARNING, fmt.Sprintf("%d more results are omitted", more)))
		r.tracer.result("")
	}
	return out
}

func newResult(severity fnv1.Severity, message string) *fnv1.Result {
	return &fnv1.Result{Severity: severity, Message: strings.ToValidUTF8(message, "\uFFFD"), Target: fnv1.Target_TARGET_COMPOSITE.Enum()}
}

// brief cuts a path, a name or an expression to what a message may quote of it.
func brief(text string) string { return text[:min(len(text), 300)] }

// quote returns an expression for a message, unless it has a string in it, which could be on its way into a Secret.
func quote(e *program.Expression) string {
	if strings.ContainsAny(e.Text(), `'"`) {
		return "the expression"
	}
	return brief(e.Text())
}

// describe returns a place, with the name of its resource or entry.
func (r *run) describe(at site) string {
	if at.via != "" {
		at.place += " via " + at.via
	}
	return at.place.Named(r.nameAt(at))
}

func (r *run) nameAt(at site) string {
	switch {
	case at.res != nil:
		return r.nameOf(at.res)
	case at.entry != nil:
		return at.entry.Name
	}
	return ""
}

// A failure ends a run with a fatal result.
type failure struct {
	at  site
	err error
	// node is set if err may quote values. It is the place of the program's node that they belong to.
	node program.Place
	// why is set if the cause is an unknown.
	why *unknown
}

// Error quotes nothing. Results use run.describeFailure.
func (f *failure) Error() string { return string(f.at.place) + " failed" }
func (f *failure) Unwrap() error { return f.err }

// fail returns the error that ends the run, for a cause that quotes no value.
func (s *scope) fail(place program.Place, err error) error {
	return &failure{at: s.siteAt(place), err: err}
}

// failOnValues is fail for a cause that may quote the values of a node.
func (s *scope) failOnValues(place, node program.Place, err error) error {
	if ofVariable, ok := errors.AsType[*failure](err); ok {
		return ofVariable
	}
	return &failure{at: s.siteAt(place), err: err, node: node}
}

// onlyLimit returns an error only if a limit has caused it.
func onlyLimit(err error) error {
	if errors.Is(err, limit.ErrExceeded) {
		return err
	}
	return nil
}

func (r *run) describeFailure(f *failure) error {
	err := f.err
	if invalid, ok := errors.AsType[invalidError](err); ok {
		return invalid
	}
	if f.node != "" && r.secrets().carries(f.node, f.at) {
		err = conceal(err)
	}
	if f.why != nil {
		err = fmt.Errorf("%w because %s", err, r.explain(f.why))
	}
	return fmt.Errorf("%s: %w", r.describe(f.at), err)
}
