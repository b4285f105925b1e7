package limit

import (
	"regexp"
	"regexp/syntax"
)

// RegexpSize is how many instructions a regular expression may compile to.
const RegexpSize = 20_000

// A Regexp is a regular expression that knows what it costs.
type Regexp struct {
	*regexp.Regexp
	size int
}

// CompileRegexp compiles a pattern of RE2 syntax, unless it is past RegexpSize.
func CompileRegexp(pattern string) (*Regexp, error) {
	tooLarge := Errorf("a regular expression may have %d characters and compile to as many instructions", RegexpSize)
	if len(pattern) > RegexpSize {
		return nil, tooLarge
	}
	tree, err := syntax.Parse(pattern, syntax.Perl)
	if err != nil {
		return nil, err
	}
	size := instructions(tree)
	if size > RegexpSize {
		return nil, tooLarge
	}
	compiled, err := regexp.Compile(pattern)
	return &Regexp{Regexp: compiled, size: size}, err
}

// instructions estimates the size of a pattern's program, in which repeats are written out.
func instructions(re *syntax.Regexp) int {
	size := 1
	if re.Op == syntax.OpLiteral {
		size = len(re.Rune)
	} else {
		size += len(re.Rune) / 64 // A large class takes memory, if not more steps.
	}
	for _, sub := range re.Sub {
		size += instructions(sub)
	}
	if re.Op == syntax.OpRepeat {
		size *= max(re.Min, re.Max, 1)
	}
	return size
}

// Cost returns the most work that one search of a text of this many bytes can take.
func (re *Regexp) Cost(bytes int) int { return 100 + (bytes+1)*(re.size+4)*(4+re.NumSubexp()/4) }

// Bytes estimates the memory that the expression holds.
func (re *Regexp) Bytes() int { return 1024 + 160*re.size }
