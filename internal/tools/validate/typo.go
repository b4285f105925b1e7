package validate

import (
	"slices"
	"strings"

	"github.com/function-patchwork/function-patchwork/internal/engine/spelling"
	"github.com/function-patchwork/function-patchwork/internal/engine/value"
)

// isTypo reports whether two words differ by one letter, or by the order of two. A digit makes another word: S3, V2.
func isTypo(a, b string) bool {
	if len(a) < len(b) {
		a, b = b, a
	}
	for b != "" && a[0] == b[0] {
		a, b = a[1:], b[1:]
	}
	for b != "" && a[len(a)-1] == b[len(b)-1] {
		a, b = a[:len(a)-1], b[:len(b)-1]
	}
	return (len(a) == 1 || len(a) == 2 && len(b) == 2 && a[0] == b[1] && a[1] == b[0]) && !strings.ContainsAny(a+b, "0123456789")
}

// isSimilar reports whether a word is spelled much like another. Unlike spelling.Nearest, it does not accept a prefix.
func isSimilar(word, meant string) bool {
	return max(len(word)-len(meant), len(meant)-len(word)) <= 2 && spelling.Nearest(word, []string{meant}) != ""
}

// lookalikes turns real words of providers into the real words that are one letter away.
var lookalikes = strings.NewReplacer("https", "http", "mssql", "mysql", "router", "route", "vpn", "vpc")

// areBothReal reports whether two names differ only by lookalikes, as TargetHTTPProxy and TargetHTTPSProxy do.
func areBothReal(a, b string) bool {
	return lookalikes.Replace(strings.ToLower(a)) == lookalikes.Replace(strings.ToLower(b))
}

// isSimilarGroup reports whether two groups differ by a typo, or in their last part. Providers have groups that differ as
// little and are both real: in a short first part (ecs, eks), or by a whole part (aws.upbound.io, aws.m.upbound.io).
func isSimilarGroup(a, b string) bool {
	first, rest, _ := strings.Cut(a, ".")
	otherFirst, otherRest, _ := strings.Cut(b, ".")
	if first != otherFirst {
		return rest == otherRest && len(otherFirst) > 3 && isTypo(first, otherFirst) && !areBothReal(first, otherFirst)
	}
	return isTypo(rest, otherRest) || rest != "" && otherRest != "" && a[:strings.LastIndex(a, ".")] == b[:strings.LastIndex(b, ".")]
}

// similarPath returns what a path would be if a written one was meant, or nil if they are too different. They may differ in
// the spelling of one field, or unless it is strict, in what holds the last.
func similarPath(path, written value.Path, strict bool) value.Path {
	n, i := min(len(path), len(written)), 0
	for i < n && path[i] == written[i] {
		i++
	}
	if i == n {
		return nil
	}
	word, meant := path[i].Field, written[i].Field
	near := isSimilar(word, meant) && strings.TrimRight(word, "0123456789") != strings.TrimRight(meant, "0123456789")
	switch {
	case path[i+1:].Overlaps(written[i+1:]) && (near || !strict && spelling.Nearest(word, []string{meant}) != ""):
		return slices.Concat(path[:i], written[i:i+1], path[i+1:])
	case !strict && len(path) != len(written) && path[len(path)-1] == written[len(written)-1]:
		return slices.Clone(written)
	}
	return nil
}
