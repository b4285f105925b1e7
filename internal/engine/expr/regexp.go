package expr

import (
	"errors"
	"io"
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
	// \b still right. Only findAll has it.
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
	"findAll": {resumes: true, run: findAll},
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
		switch {
		case errors.Is(err, limit.ErrExceeded):
			abortOn(err)
		case err != nil:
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

// findAll searches as regexp's FindAllString does. Each search may read all the rest of the text, but hardly any does,
// so it is charged for what it reads.
func findAll(f *frame, p *pattern, args []ref.Val) ref.Val {
	text, most := textOf(args[0]), -1
	if len(args) == 3 {
		most = asInt(args[2])
	}
	r := &meteredReader{frame: f, cost: 2 * (p.resumed.Cost(1) - p.resumed.Cost(0))}
	var items []ref.Val
	for at, lastEnd := 0, -1; at <= len(text) && len(items) != most; {
		start, end := p.next(r, text, at)
		if start < 0 {
			break
		}
		if start < end || start != lastEnd {
			items = f.push(items, types.String(text[start:end]))
		}
		if lastEnd = end; end > at {
			at = end
		} else {
			_, width := utf8.DecodeRuneInString(text[at:])
			at += max(width, 1)
		}
	}
	return f.newList(items)
}

// next returns the first match that starts at or after a place, or -1.
func (p *pattern) next(r *meteredReader, text string, at int) (start, end int) {
	r.spend(callCost + r.cost)
	re := p.Regexp
	_, back := utf8.DecodeLastRuneInString(text[:at])
	if at -= back; back > 0 {
		re = p.resumed
	}
	r.rest = text[at:]
	span := re.FindReaderIndex(r)
	if span == nil {
		return -1, -1
	}
	start, end = at+span[0], at+span[1]
	if back > 0 {
		_, width := utf8.DecodeRuneInString(text[start:])
		start += width
	}
	return start, end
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
