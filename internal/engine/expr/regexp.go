package expr

import (
	"errors"
	"io"
	"iter"
	"strings"
	"unicode/utf8"

	"github.com/google/cel-go/common/ast"
	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"

	"github.com/function-patchwork/function-patchwork/internal/engine/limit"
)

// A pattern is a compiled regular expression.
type pattern struct {
	*limit.Regexp
	// resumed matches any character and then the pattern, which lets a search begin in the middle of a text with ^ and
	// \b still right. Only a search for several matches has it.
	resumed *limit.Regexp
}

// A search is a function whose arguments are a text and a pattern.
type search struct {
	resumes bool
	run     func(f *frame, p *pattern, args []ref.Val) ref.Val
}

var searches = map[string]search{
	"matches": {run: func(f *frame, p *pattern, args []ref.Val) ref.Val {
		f.spend(p.Cost(len(textOf(args[0]))))
		return types.Bool(p.MatchString(textOf(args[0])))
	}},
	"find": {run: func(f *frame, p *pattern, args []ref.Val) ref.Val {
		f.spend(p.Cost(len(textOf(args[0]))))
		return types.String(p.FindString(textOf(args[0])))
	}},
	"findAll":          {resumes: true, run: findAll},
	"regex.extract":    {run: extract},
	"regex.extractAll": {resumes: true, run: extractAll},
	"regex.replace":    {resumes: true, run: replaceMatches},
}

func compilePattern(text string, resumes bool) (*pattern, error) {
	re, err := limit.CompileRegexp(text)
	if err != nil || !resumes {
		return &pattern{Regexp: re}, err
	}
	resumed, err := limit.CompileRegexp(`(?s:.)(?:` + text + `)`)
	if err != nil && !errors.Is(err, limit.ErrExceeded) {
		resumed, err = limit.CompileRegexp(`(?s:.)(?:` + text + `\E)`) // The pattern ends inside \Q.
	}
	return &pattern{re, resumed}, err
}

func (p *pattern) bytes() int {
	if p.resumed != nil {
		return p.Bytes() + p.resumed.Bytes()
	}
	return p.Bytes()
}

// search returns the implementation of a search, having compiled its pattern if that is a constant.
func (c *compiler) search(e ast.Expr, known ref.Val, s search) implementation {
	if known == nil || c.err != nil {
		return s.withComputedPattern
	}
	p, err := compilePattern(textOf(known), s.resumes)
	if err == nil {
		c.bytes += p.bytes()
		if c.patternWork += s.compileCost(textOf(known)); c.bytes > maxProgramBytes || c.patternWork > limit.RegexpCompileWork {
			err = limit.Errorf("the regular expressions of one expression may take %d MiB, and a tenth of a second to compile", maxProgramBytes>>20)
		}
	}
	switch {
	case errors.Is(err, limit.ErrExceeded):
		c.reportError(e, "%w", err)
	case err != nil:
		c.reportError(e, "%s", oneLine(err.Error()))
	}
	return func(f *frame, args []ref.Val) ref.Val { return s.run(f, p, args) }
}

func (s search) withComputedPattern(f *frame, args []ref.Val) ref.Val {
	text := textOf(args[1])
	f.spend(len(text))
	if p := f.pattern; p == nil || p.String() != text || s.resumes && p.resumed == nil {
		f.spend(s.compileCost(text))
		p, err := compilePattern(strings.Clone(text), s.resumes)
		if abortOnLimit(err); err != nil {
			return f.errorf("%v", err)
		}
		f.spend(4 * p.bytes())
		f.pattern = p
	}
	return s.run(f, f.pattern, args)
}

func (s search) compileCost(text string) int {
	if s.resumes {
		return 3 * limit.RegexpCompileCost(text)
	}
	return limit.RegexpCompileCost(text)
}

// countArg returns an optional argument that bounds the number of matches. A negative one means all.
func countArg(args []ref.Val, at int) int {
	if at < len(args) {
		return asInt(args[at])
	}
	return -1
}

func findAll(f *frame, p *pattern, args []ref.Val) ref.Val {
	var items []ref.Val
	for m := range p.all(f, textOf(args[0]), countArg(args, 2)) {
		items = f.push(items, types.String(m.group(0)))
	}
	return f.newList(items)
}

// The three functions below replace those of cel-go's regex extension, which compile the pattern on each call, and
// cannot be charged as they go.

const tooManyGroups = "the regular expression may have one group; write (?:...) for the others"

// extract and extractAll give the pattern's group, unless that is empty, or the whole match if there is no group.
func extract(f *frame, p *pattern, args []ref.Val) ref.Val {
	if p.NumSubexp() > 1 {
		return f.errorf(tooManyGroups)
	}
	f.spend(callCost + p.Cost(len(textOf(args[0])))*3/2) // Tracking groups is slower than matching.
	groups := p.FindStringSubmatch(textOf(args[0]))
	if groups == nil || p.NumSubexp() == 1 && groups[1] == "" {
		return types.OptionalNone
	}
	return types.OptionalOf(types.String(groups[p.NumSubexp()]))
}

func extractAll(f *frame, p *pattern, args []ref.Val) ref.Val {
	if p.NumSubexp() > 1 {
		return f.errorf(tooManyGroups)
	}
	var items []ref.Val
	for m := range p.all(f, textOf(args[0]), -1) {
		if group := m.group(p.NumSubexp()); group != "" || p.NumSubexp() == 0 {
			items = f.push(items, types.String(group))
		}
	}
	return f.newList(items)
}

func replaceMatches(f *frame, p *pattern, args []ref.Val) ref.Val {
	var result strings.Builder
	write := func(part string) {
		abortOn(f.budget.Fits(result.Len() + len(part)))
		f.hold(2 * len(part)) // The builder grows by up to as much again.
		f.spend(itemCost + 2*len(part))
		result.WriteString(part)
	}
	text, end := textOf(args[0]), 0
	for m := range p.all(f, text, countArg(args, 3)) {
		write(text[end:m.spans[0]])
		end = m.spans[1]
		for rest := textOf(args[2]); rest != ""; {
			switch literal, _, _ := strings.Cut(rest, `\`); {
			case literal != "":
				write(literal)
				rest = rest[len(literal):]
			case strings.HasPrefix(rest, `\\`):
				write(`\`)
				rest = rest[2:]
			case len(rest) > 1 && int(rest[1]-'0') <= min(p.NumSubexp(), 9):
				write(m.group(int(rest[1] - '0')))
				rest = rest[2:]
			default:
				return f.errorf(`a \ in the replacement must be followed by \ or by the number of a group, from 0 to %d`, min(p.NumSubexp(), 9))
			}
		}
	}
	write(text[end:])
	return types.String(result.String())
}

// A match has the start and end in text of each group, or -1 for one that took no part. Group 0 is the whole match.
type match struct {
	text  string
	spans []int
}

func (m match) group(n int) string {
	if m.spans[2*n] < 0 {
		return ""
	}
	return m.text[m.spans[2*n]:m.spans[2*n+1]]
}

// all yields the matches that regexp's FindAll would, at most count unless that is negative. Each search may read all
// the rest of the text, but hardly any does, so it is charged for what it reads.
func (p *pattern) all(f *frame, text string, count int) iter.Seq[match] {
	return func(yield func(match) bool) {
		r := &meteredReader{frame: f, cost: 2 * (p.resumed.Cost(1) - p.resumed.Cost(0))}
		for at, lastEnd, found := 0, -1, 0; at <= len(text) && found != count; {
			spans := p.next(r, text, at)
			if spans == nil {
				return
			}
			if spans[0] < spans[1] || spans[0] != lastEnd {
				if found++; !yield(match{text, spans}) {
					return
				}
			}
			if lastEnd = spans[1]; lastEnd > at {
				at = lastEnd
			} else {
				_, width := utf8.DecodeRuneInString(text[at:])
				at += max(width, 1)
			}
		}
	}
}

// next returns the spans of the first match that starts at or after an offset, or nil.
func (p *pattern) next(r *meteredReader, text string, at int) []int {
	r.spend(callCost + r.cost)
	re := p.Regexp
	_, back := utf8.DecodeLastRuneInString(text[:at])
	if at -= back; back > 0 {
		re = p.resumed
	}
	r.rest = text[at:]
	spans := re.FindReaderSubmatchIndex(r)
	for i := range spans {
		if spans[i] >= 0 {
			spans[i] += at
		}
	}
	if spans != nil && back > 0 {
		_, width := utf8.DecodeRuneInString(text[spans[0]:])
		spans[0] += width
	}
	return spans
}

type meteredReader struct {
	*frame
	rest string
	// cost is that of one character.
	cost int
}

func (r *meteredReader) ReadRune() (rune, int, error) {
	if r.rest == "" {
		return 0, 0, io.EOF
	}
	r.spend(r.cost)
	c, width := utf8.DecodeRuneInString(r.rest)
	r.rest = r.rest[width:]
	return c, width, nil
}
