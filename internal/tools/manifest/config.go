package manifest

import (
	"cmp"
	"errors"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/function-patchwork/function-patchwork/internal/engine/program"
	"github.com/function-patchwork/function-patchwork/internal/engine/spelling"
	"github.com/function-patchwork/function-patchwork/internal/tools/diagnostic"
)

// ConfigName is the name of the file that holds a repository's settings.
const ConfigName = ".patchwork.yaml"

// A Level is what the settings make of a rule's findings.
type Level string

// The levels.
const (
	LevelOff     Level = "off"
	LevelWarning Level = "warning"
	LevelError   Level = "error"
)

// A config is one file of settings.
type config struct {
	// folder is the absolute path of the folder that it is in.
	folder string
	doc    *Document
	// exclude has patterns that start at the folder, cut at their slashes.
	exclude [][]string
	crds    []string
	rules   map[diagnostic.Code]Level
}

// Configure reads the nearest settings at or above each path. For a stream it starts at the working folder. Call it
// before reading anything. rules are the names that the settings may use.
func (r *Reader) Configure(paths []string, rules []diagnostic.Code) error {
	for _, p := range paths {
		file := findConfig(p)
		if file == "" || slices.ContainsFunc(r.configs, func(c *config) bool { return c.folder == filepath.Dir(absolute(file)) }) {
			continue
		}
		f, err := r.ReadFile(file)
		if err != nil {
			return err
		}
		c, err := parseConfig(f, rules)
		if err != nil {
			return err
		}
		r.configs = append(r.configs, c)
	}
	return nil
}

// findConfig returns a path that is relative if from is, or "".
func findConfig(from string) string {
	folder := "."
	switch info, err := os.Stat(from); {
	case from == Stdin || err != nil:
	case info.IsDir():
		folder = from
	case info.Mode().IsRegular():
		folder = filepath.Dir(from)
	}
	for abs := absolute(folder); ; abs, folder = filepath.Dir(abs), filepath.Join(folder, "..") {
		if info, err := os.Stat(filepath.Join(abs, ConfigName)); err == nil && info.Mode().IsRegular() {
			if realPath(folder) != realPath(abs) { // The working folder was reached through a link.
				folder = abs
			}
			return filepath.Join(folder, ConfigName)
		}
		if abs == filepath.Dir(abs) {
			return ""
		}
	}
}

func parseConfig(f *File, rules []diagnostic.Code) (*config, error) {
	c := &config{folder: filepath.Dir(absolute(f.Name)), rules: map[diagnostic.Code]Level{}}
	switch len(f.Documents) {
	case 0:
		return c, nil
	case 1:
		c.doc = f.Documents[0]
	default:
		return nil, f.Documents[1].Errorf("", "the settings file must have only one document")
	}
	if c.doc.Object() == nil {
		return nil, c.doc.Errorf("", "expected the fields exclude, crds and rules, found %s", c.doc.Describe())
	}
	for _, field := range Fields(c.doc.Node) {
		var err error
		switch v := c.doc.Object()[field.Name]; field.Name {
		case "exclude":
			err = c.parseExclude(v)
		case "crds":
			err = c.doc.Decode("crds", v, &c.crds)
		case "rules":
			err = c.parseRules(field, rules)
		default:
			err = unknownName(f, field, "field", []string{"exclude", "crds", "rules"})
		}
		if err != nil {
			return nil, err
		}
	}
	for i, p := range c.crds {
		if p == "" {
			return nil, c.doc.Errorf(program.Place("crds").Item(i), "a path cannot be empty")
		}
		if !filepath.IsAbs(p) {
			c.crds[i] = filepath.Join(filepath.Dir(f.Name), filepath.FromSlash(p))
		}
	}
	return c, nil
}

func (c *config) parseExclude(v any) error {
	var patterns []string
	if err := c.doc.Decode("exclude", v, &patterns); err != nil {
		return err
	}
	for i, p := range patterns {
		anywhere := !strings.Contains(strings.TrimSuffix(p, "/"), "/")
		parts := strings.Split(strings.TrimSuffix(path.Clean("/" + p)[1:], "/**"), "/")
		if anywhere {
			parts = slices.Insert(parts, 0, "**")
		}
		if strings.HasPrefix(p, "!") || slices.Contains(strings.Split(p, "/"), "..") || slices.ContainsFunc(parts, func(part string) bool {
			_, err := path.Match(part, "")
			return err != nil || part == ""
		}) {
			return c.doc.Errorf(program.Place("exclude").Item(i), "%q is not a pattern for paths in this folder, such as charts, *.tmpl.yaml or apis/**/old", p)
		}
		c.exclude = append(c.exclude, slices.CompactFunc(parts, func(a, b string) bool { return a == "**" && b == "**" }))
	}
	return nil
}

func (c *config) parseRules(rules Field, known []diagnostic.Code) error {
	var levels map[string]any
	if err := c.doc.Decode("rules", c.doc.Object()["rules"], &levels); err != nil {
		return err
	}
	for _, field := range Fields(rules.Value) {
		if !slices.Contains(known, diagnostic.Code(field.Name)) {
			return unknownName(c.doc.File, field, "rule", known)
		}
		level := Level(unalias(field.Value).Value) // As it is written, since to YAML off is false.
		if !slices.Contains([]Level{LevelOff, LevelWarning, LevelError}, level) {
			return diagnostic.Errorf(c.doc.File.Position(field.Value), "a rule is off, warning or error")
		}
		c.rules[diagnostic.Code(field.Name)] = level
	}
	return nil
}

func unknownName[S ~string](f *File, field Field, noun string, known []S) error {
	names := make([]string, len(known))
	for i, name := range known {
		names[i] = string(name)
	}
	return diagnostic.Errorf(f.Position(field.Key), "unknown %s %q; %s", noun, field.Name, spelling.Suggest(field.Name, names))
}

// configFor returns the innermost settings whose folder holds a file, or nil, and the file's path from there.
func (r *Reader) configFor(file string) (innermost *config, within string) {
	for _, c := range r.configs {
		if rel, err := filepath.Rel(c.folder, absolute(file)); err == nil && filepath.IsLocal(rel) && (innermost == nil || len(rel) < len(within)) {
			innermost, within = c, rel
		}
	}
	return innermost, within
}

func (r *Reader) excluded(file string) bool {
	c, within := r.configFor(file)
	return c != nil && slices.ContainsFunc(c.exclude, func(pattern []string) bool {
		return matchParts(pattern, strings.Split(filepath.ToSlash(within), "/"))
	})
}

// matchParts is path.Match, with ** for any number of folders.
func matchParts(pattern, parts []string) bool {
	switch {
	case len(pattern) == 0:
		return len(parts) == 0
	case pattern[0] == "**":
		return matchParts(pattern[1:], parts) || len(parts) > 0 && matchParts(pattern, parts[1:])
	case len(parts) == 0:
		return false
	}
	ok, _ := path.Match(pattern[0], parts[0]) // The pattern has been checked.
	return ok && matchParts(pattern[1:], parts[1:])
}

// Level returns what the settings make of a rule in a file, or "" if they do not name it.
func (r *Reader) Level(rule diagnostic.Code, file string) Level {
	if info, err := os.Stat(file); err == nil && !info.IsDir() && !info.Mode().IsRegular() {
		file = "."
	}
	c, _ := r.configFor(file)
	return cmp.Or(c, &config{}).rules[rule]
}

// ConfiguredCRDs returns the paths that the settings give as crds. It is an error if one has no definition.
func (r *Reader) ConfiguredCRDs() ([]string, error) {
	var paths []string
	for _, c := range r.configs {
		for i, p := range c.crds {
			at := program.Place("crds").Item(i)
			if _, err := os.Stat(p); err != nil {
				return nil, c.doc.Errorf(at, "cannot read %s: %v", p, errors.Unwrap(err))
			}
			docs, err := r.Read(p)
			if err != nil {
				return nil, err
			}
			if !HasDefinition(docs) {
				return nil, c.doc.Errorf(at, "%s has no CRD and no XRD", p)
			}
			paths = append(paths, p)
		}
	}
	return paths, nil
}
