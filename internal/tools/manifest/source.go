package manifest

import (
	"bytes"
	"os"
	"slices"
	"sync"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/function-patchwork/function-patchwork/internal/tools/diagnostic"
)

// A Source is a file that is parsed anew each time that it is wanted, so that a command can go through more files than
// fit in memory. Call Declarations first. After that it is safe for concurrent use.
type Source struct {
	entry

	reader *Reader
	// kept is set for a file that cannot be read twice, that the Reader has already, or that costs little to keep.
	kept *parsed
	// named says that it is not only in a folder, and whole that it is not to be indexed.
	named, whole bool
}

// Sources returns the files that Read would read, in order and each once, and the errors of their folders.
func (r *Reader) Sources(paths ...string) (sources []*Source, errs diagnostic.List) {
	seen := map[string]*Source{}
	for _, path := range paths {
		l := r.list(path)
		errs = append(errs, l.errs...)
		for _, e := range l.entries {
			s := seen[e.real]
			if s == nil {
				s = &Source{entry: e, reader: r, kept: r.files[e.real]}
				seen[e.real], sources = s, append(sources, s)
			}
			if s.named || l.folder && !isPackage(e.name) {
				continue
			}
			s.named = !l.folder
			if info, err := os.Stat(e.name); s.kept == nil && err == nil && info.Mode().IsRegular() && e.name != Stdin && !isPackage(e.name) {
				s.whole = r.parsesWhole(int(info.Size()))
			} else {
				s.kept = r.file(e, s.named)
			}
		}
	}
	return sources, errs
}

// Name returns what positions call the file.
func (s *Source) Name() string {
	if s.kept != nil && s.kept.file != nil {
		return s.kept.file.Name
	}
	return displayName(s.name)
}

// A Declaration says that a file has an XRD or a CRD for a kind.
type Declaration struct {
	Defines   schema.GroupKind
	ClaimKind string
	IsXRD     bool
}

// Declaration returns what the definition declares.
func (d *Definition) Declaration() Declaration { return Declaration{d.Defines, d.ClaimKind, d.IsXRD()} }

var buffers = sync.Pool{New: func() any { return &bytes.Buffer{} }}

// Declarations returns what the file defines, for a small part of the cost of parsing it. Load reports any error.
func (s *Source) Declarations() (all []Declaration) {
	for _, d := range s.outline() {
		if def := d.Definition(); def != nil {
			all = append(all, def.Declaration())
		}
	}
	return all
}

// outline returns some documents, among which are the file's definitions, perhaps without their versions.
func (s *Source) outline() []*Document {
	if s.kept != nil {
		return s.Load().Documents
	}
	buffer := buffers.Get().(*bytes.Buffer)
	defer buffers.Put(buffer)
	buffer.Reset()
	again, err := s.reader.load(s.name, buffer)
	text := buffer.Bytes()
	if err != nil || !mayDefine(text) {
		return nil
	}
	if !s.whole {
		if f := index(s.Name(), text, again); f != nil {
			s.kept = &parsed{file: f}
			return f.Documents
		}
	}
	var short []byte
	for _, section := range sections(text) {
		if part := text[section.start:section.end]; mayDefine(part) {
			short = appendWithoutVersions(short, part)
		}
	}
	f, err := parseText("", string(short))
	if err != nil { // What was left out may have had an anchor.
		return s.Load().Documents
	}
	return f.Documents
}

func mayDefine(text []byte) bool {
	return bytes.Contains(text, []byte("ResourceDefinition")) || bytes.Contains(text, []byte("openAPIV3Schema"))
}

// appendWithoutVersions leaves out the lines under the key versions: those that are indented further, and its items.
func appendWithoutVersions(short, text []byte) []byte {
	under := -1
	for line := range bytes.Lines(text) {
		rest := bytes.TrimLeft(line, " ")
		indent, rest := len(line)-len(rest), bytes.TrimSpace(rest)
		if under >= 0 && (indent > under || len(rest) == 0 || rest[0] == '#' || indent == under && rest[0] == '-') {
			continue
		}
		if short, under = append(short, line...), -1; indent > 0 && string(rest) == "versions:" {
			under = indent
		}
	}
	return short
}

// Contents are what a Source had when it was loaded.
type Contents struct {
	// File is nil if there is no text.
	File *File
	// Documents are those that Read would give.
	Documents []*Document
	// Err is why the file cannot be parsed. Unrelated says that Read would skip the file for that.
	Err       *diagnostic.Diagnostic
	Unrelated bool
}

// Load parses the file.
func (s *Source) Load() Contents {
	p := s.kept
	if p == nil {
		buffer := buffers.Get().(*bytes.Buffer)
		defer buffers.Put(buffer)
		p = s.reader.parse(s.entry, buffer, func(int) bool { return true }) // outline has kept what can be indexed.
	}
	if p.err != nil {
		return Contents{File: p.file, Err: p.err, Unrelated: p.unrelated && !s.named}
	}
	docs := p.file.Documents
	if isPackage(s.name) && !s.named {
		docs = slices.DeleteFunc(slices.Clone(docs), func(d *Document) bool { return d.Definition() == nil })
	}
	return Contents{File: p.file, Documents: docs}
}

// Seen is Reader.Seen for this file alone.
func (c Contents) Seen(name string) (f *File, parsed bool) {
	if c.File == nil || c.File.Name != name {
		return nil, true
	}
	return c.File, c.Err == nil
}

// Skip adds the error of an unrelated Source to Skipped.
func (r *Reader) Skip(err *diagnostic.Diagnostic) { r.skipped = appendNew(r.skipped, err) }
