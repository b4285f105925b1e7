package limit

import (
	"regexp"
	"regexp/syntax"
	"strconv"
	"strings"
	"unicode/utf8"
)

// RegexpSize is how many instructions a regular expression may compile to.
const RegexpSize = 20_000

// RegexpCompileWork is the most that compiling one regular expression may cost.
const RegexpCompileWork = Work / 10

// regexpPositions bounds the memory of a search, which may track every group at every instruction.
const regexpPositions = 1_000_000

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
	if RegexpCompileCost(pattern) > RegexpCompileWork {
		return nil, Errorf("a regular expression has too many Unicode classes, or case-insensitive ranges that are too wide")
	}
	tree, err := syntax.Parse(pattern, syntax.Perl)
	if err != nil {
		return nil, err
	}
	size := instructions(tree)
	if size > RegexpSize {
		return nil, tooLarge
	}
	if size*tree.MaxCap() > regexpPositions {
		return nil, Errorf("a regular expression's instruction count times its group count may be at most %d; write (?:...) for a group that is not used", regexpPositions)
	}
	compiled, err := regexp.Compile(pattern)
	return &Regexp{Regexp: compiled, size: size}, err
}

// RegexpCompileCost returns the most work that parsing a pattern can take. Length says little about that: a Unicode
// class is a table, and a range that ignores case is folded one character at a time, 12 ms for (?i)[B-\x{1e942}].
func RegexpCompileCost(pattern string) int {
	const perByte, perClass, perFolded, lastFolded = 1000, 200_000, 120, 0x1e943
	cost := 10*perByte + perByte*len(pattern) + perClass*(strings.Count(pattern, `\p`)+strings.Count(pattern, `\P`))
	if len(pattern) > RegexpSize || !mayIgnoreCase(pattern) {
		return cost
	}
	for _, rest := range strings.Split(pattern, "-")[1:] {
		high, _ := utf8.DecodeRuneInString(rest)
		if hex, ok := strings.CutPrefix(rest, `\x{`); ok {
			hex, _, _ = strings.Cut(hex, "}")
			code, _ := strconv.ParseInt(hex, 16, 32)
			high = rune(code)
		} else if rest == "" || high == '\\' {
			high = 0o777 // No other escape is higher.
		}
		cost += perFolded * int(min(high, lastFolded))
	}
	return cost
}

func mayIgnoreCase(pattern string) bool {
	for _, group := range strings.Split(pattern, "(?")[1:] {
		if strings.HasPrefix(strings.TrimLeft(group, "msU"), "i") {
			return true
		}
	}
	return false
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
func (re *Regexp) Cost(bytes int) int { return 100 + (bytes+1)*(re.size+4)*(5+re.NumSubexp()/4) }

// Bytes estimates the memory that the expression holds.
func (re *Regexp) Bytes() int { return 1024 + 160*re.size }
