// Package spelling words the parts that messages share, above all what would have been valid.
package spelling

import (
	"fmt"
	"slices"
	"strings"
)

// longest bounds the work of a comparison. No name that people mistype is longer.
const longest = 128

// Nearest returns the candidate that is nearest to a word, ignoring case, or "" if none is near. Of equally near ones
// the first wins.
func Nearest(word string, candidates []string) string {
	if word == "" || len(word) > longest {
		return ""
	}
	word = strings.ToLower(word)
	nearest, least := "", max(len(word)/3, 1)+1
	containing := ""
	for _, candidate := range candidates {
		if len(candidate) > longest {
			continue
		}
		lower := strings.ToLower(candidate)
		if d := distance(word, lower, least); d < least {
			nearest, least = candidate, d
		}
		if containing == "" && min(len(word), len(lower)) >= 3 && (strings.HasPrefix(lower, word) || strings.HasPrefix(word, lower) || strings.HasSuffix(lower, word)) {
			containing = candidate
		}
	}
	if nearest == "" {
		return containing
	}
	return nearest
}

// distance counts the insertions, deletions, substitutions and swaps of neighbours that turn a into b. It stops
// counting at enough.
func distance(a, b string, enough int) int {
	if max(len(a)-len(b), len(b)-len(a)) >= enough {
		return enough
	}
	var rows [3][3*longest + 1]int16 // Lower case can take three bytes for one.
	for j := range len(b) + 1 {
		rows[0][j] = int16(j)
	}
	for i := 1; i <= len(a); i++ {
		row, above, twoAbove := &rows[i%3], &rows[(i+2)%3], &rows[(i+1)%3]
		row[0] = int16(i)
		for j := 1; j <= len(b); j++ {
			substitution := above[j-1]
			if a[i-1] != b[j-1] {
				substitution++
			}
			row[j] = min(above[j]+1, row[j-1]+1, substitution)
			if i > 1 && j > 1 && a[i-1] == b[j-2] && a[i-2] == b[j-1] {
				row[j] = min(row[j], twoAbove[j-2]+1)
			}
		}
		if int(slices.Min(row[:len(b)+1])) >= enough {
			return enough
		}
	}
	return int(rows[len(a)%3][len(b)])
}

// List joins names for a message, and leaves out those past the first few dozen.
func List[S ~string](names []S) string {
	const most = 40
	if len(names) == 0 {
		return "none"
	}
	shown := make([]string, 0, min(len(names), most))
	for _, name := range names[:cap(shown)] {
		shown = append(shown, fmt.Sprintf("%.*s", longest, name))
	}
	if len(names) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(shown, ", "), len(names)-most)
	}
	return strings.Join(shown, ", ")
}

// Describe joins the descriptions of the first twenty of some things. Unlike List it cuts none short.
func Describe[T any](things []T, describe func(T) string) string {
	const most = 20
	var texts []string
	for _, thing := range things[:min(len(things), most)] {
		texts = append(texts, describe(thing))
	}
	if len(things) > most {
		texts = append(texts, fmt.Sprintf("and %d more", len(things)-most))
	}
	return strings.Join(texts, ", ")
}

// Suggest returns a clause that offers the choice nearest to a word, or all of them if none is near.
func Suggest(word string, choices []string) string {
	if meant := Nearest(word, choices); meant != "" {
		return fmt.Sprintf("did you mean %q?", meant)
	}
	return "the choices are " + List(choices)
}

// Count returns a number with a noun whose plural ends in s.
func Count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}
