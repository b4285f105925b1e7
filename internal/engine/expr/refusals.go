package expr

import (
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/google/cel-go/common"
	"github.com/google/cel-go/common/ast"

	"github.com/function-patchwork/function-patchwork/internal/engine/limit"
	"github.com/function-patchwork/function-patchwork/internal/engine/spelling"
)

// slips are what people bring from other languages, with advice.
var slips = []struct{ start, advice string }{
	{"=", "to compare, write =="},
	{"and ", "write &&"},
	{"or ", "write ||"},
	{"& ", "write &&"},
	{"| ", "write ||"},
	{"${", "write the expression without ${ and }"},
}

func syntaxError(source common.Source, mistake *common.Error) error {
	at, located := source.LocationOffset(mistake.Location)
	if !located { // The parser gives a place for all but this.
		return limit.Errorf("an expression may nest or chain %d levels deep", maxNesting)
	}
	text := source.Content()
	rest := text[byteOffset(text, at):]
	// The list of tokens that could have come next is long, and in the grammar's own terms.
	message, _, _ := strings.Cut(strings.TrimPrefix(mistake.Message, "Syntax error: "), " expecting {")
	if rest == "" {
		message = "the expression ends too soon"
	}
	for _, slip := range slips {
		if strings.HasPrefix(rest, slip.start) {
			message = fmt.Sprintf("unexpected %q; %s", strings.TrimSpace(slip.start), slip.advice)
		}
	}
	return errorAt(text, at, errors.New(oneLine(message+hyphenAdvice(text, at))))
}

// hyphenAdvice returns the end of a message, if the place of a mistake is in a field name after a hyphen.
func hyphenAdvice(text string, place int32) string {
	at := byteOffset(text, place)
	before := regexp.MustCompile(`([\w.]+)\.(\w[\w-]*-\w*)$`).FindStringSubmatch(text[:at])
	after := regexp.MustCompile(`^\w[\w-]*`).FindString(text[at:])
	if before == nil || after == "" {
		return ""
	}
	return fmt.Sprintf("; a key with a hyphen is written %s['%s']", before[1], before[2]+after)
}

// refuse notes a mistake, and returns an operand that causes no further one.
func (c *compiler) refuse(e ast.Expr, format string, args ...any) operand {
	if c.err == nil {
		c.err = errorAt(c.text, c.at(e), fmt.Errorf(format, args...))
	}
	return operand{kinds: kindAny}
}

// refuseName refuses a name, and offers the nearest of those that are valid.
func (c *compiler) refuseName(e ast.Expr, what, name string, valid []string) operand {
	if c.err == nil {
		if near := spelling.Nearest(name, valid); near != "" {
			return c.refuse(e, "unknown %s %q; did you mean %q?", what, name, near)
		}
	}
	return c.refuse(e, "unknown %s %q", what, oneLine(name))
}

func (c *compiler) refuseVariable(e ast.Expr) operand {
	if c.err != nil {
		return operand{kinds: kindAny}
	}
	name := e.AsIdent()
	if advice := hyphenAdvice(c.text, c.at(e)); advice != "" {
		return c.refuse(e, "unknown variable %q%s", name, advice)
	}
	if name == "spec" || name == "status" || name == "metadata" {
		return c.refuse(e, "unknown variable %q; did you mean \"xr.%s\"?", name, name)
	}
	valid := []string{"true", "false", "null"}
	for _, l := range c.locals {
		valid = append(valid, l.name)
	}
	for v := range Variable(variableCount) {
		if c.allowed.Has(v) {
			valid = append(valid, v.String())
		}
	}
	return c.refuseName(e, "variable", name, valid)
}

func (c *compiler) refuseFunction(e ast.Expr, name string, member bool, args []ast.Expr) operand {
	if member {
		for _, known := range c.library.names {
			if namespace, _, ok := strings.Cut(known, "."); ok && namespace == args[0].AsIdent() {
				return c.refuseName(e, "function", namespace+"."+name, c.library.names)
			}
		}
	}
	return c.refuseName(e, "function", name, c.library.names)
}
