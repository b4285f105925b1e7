package state

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"runtime"
	"sync/atomic"

	"golang.org/x/sync/errgroup"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/function-patchwork/function-patchwork/internal/tools/diagnostic"
	"github.com/function-patchwork/function-patchwork/internal/tools/manifest"
)

const (
	// MaxItemSize is the size of the largest object in a dump, or of a list that cannot be read item by item.
	MaxItemSize = 64 << 20
	// MaxDumpSize is the size of all of a dump's files together.
	MaxDumpSize = 4 << 30

	// maxWholeSize is the size up to which a YAML list is parsed whole. So is a larger one whose items share anchors
	// by then.
	maxWholeSize = 1 << 20
	// maxListDepth is how deep lists may be in lists, because each level is another pass over the text.
	maxListDepth = 8
)

// Read returns the state that a dump shows: what kubectl get wrote as YAML or JSON, in files, in folders or, for "-",
// on stdin. Unless ctx ends, its error is a *diagnostic.Diagnostic, which quotes nothing of the dump.
func Read(ctx context.Context, stdin io.Reader, paths ...string) (State, error) {
	d := &dump{stdin: stdin, limits: limits{item: MaxItemSize, whole: maxWholeSize, total: MaxDumpSize}}
	return d.read(ctx, paths)
}

type limits struct {
	item, whole int
	total       int64
}

// A dump is being read. One goroutine cuts its files into pieces, which the others parse.
type dump struct {
	stdin  io.Reader
	limits limits
	size   int64

	parsers errgroup.Group
	failed  atomic.Bool
	pieces  []*piece

	items []*Item
	// listed are the kinds of which it has a typed list.
	listed []schema.GroupKind
}

// A piece is a document, or an item that was cut from one.
type piece struct {
	file string
	line int
	// cut are a document's items, in whose place it has the placeholder.
	cut []*piece

	// json is compact, and holds one value.
	json string
	err  error
}

// placeholder is what stays of a list's items. To find it in the parsed document proves that they were its items.
const placeholder = "[0]"

func (p *piece) errorf(format string, args ...any) error {
	return diagnostic.Errorf(diagnostic.Position{File: p.file, Line: p.line}, format, args...)
}

func (d *dump) read(ctx context.Context, paths []string) (State, error) {
	d.parsers.SetLimit(2 * runtime.GOMAXPROCS(0))
	documents := map[string][]*piece{}
	var err error
	for _, path := range paths {
		if _, seen := documents[path]; !seen && err == nil {
			documents[path], err = d.cutPath(ctx, path)
		}
	}
	_ = d.parsers.Wait() // Each piece has its own error, so that the first in the file is reported.
	for _, p := range d.pieces {
		if p.err != nil {
			return nil, p.err
		}
	}
	if err != nil {
		return nil, err
	}
	for _, path := range paths {
		if err := d.addDocuments(path, documents[path]); err != nil {
			return nil, err
		}
	}
	x := newIndex(d.items)
	for _, kind := range d.listed {
		if x.kinds[kind] == nil {
			x.kinds[kind] = &kindIndex{}
		}
	}
	return x, nil
}

func (d *dump) cutPath(ctx context.Context, path string) ([]*piece, error) {
	files, err := manifest.Files(path)
	if err != nil {
		return nil, err
	}
	var documents []*piece
	for _, file := range files {
		c := &cutter{dump: d, file: displayName(file), line: 1}
		err := c.cutFile(ctx, file)
		if e, ok := errors.AsType[*fs.PathError](err); ok {
			err = fmt.Errorf("cannot read file: %w", e.Err)
		}
		if _, placed := errors.AsType[*diagnostic.Diagnostic](err); err != nil && !placed && ctx.Err() == nil {
			err = diagnostic.Errorf(diagnostic.Position{File: c.file}, "%v", err)
		}
		if err != nil {
			return nil, err
		}
		documents = append(documents, c.documents...)
	}
	return documents, nil
}

func displayName(path string) string {
	if path == manifest.Stdin {
		return "<stdin>"
	}
	return path
}

func (c *cutter) cutFile(ctx context.Context, path string) error {
	r := c.stdin
	if path != manifest.Stdin {
		f, err := os.Open(path)
		if err != nil {
			return err
		}
		defer f.Close()
		if info, err := f.Stat(); err == nil && c.size+info.Size() > c.limits.total {
			return c.tooLarge()
		}
		r = f
	}
	const window = 64 << 10
	guarded := readerFunc(func(p []byte) (int, error) {
		switch {
		case ctx.Err() != nil:
			return 0, ctx.Err()
		case c.failed.Load():
			return 0, errors.New("an earlier part cannot be parsed")
		}
		n, err := r.Read(p)
		if c.size += int64(n); c.size > c.limits.total {
			return 0, c.tooLarge()
		}
		return n, err
	})
	c.in = bufio.NewReaderSize(transform.NewReader(bufio.NewReaderSize(guarded, window), unicode.BOMOverride(transform.Nop)), window)
	return c.cutDocuments()
}

func (d *dump) tooLarge() error {
	return fmt.Errorf("the dump is over the limit of %d GiB; dump fewer kinds or namespaces", d.limits.total>>30)
}

type readerFunc func([]byte) (int, error)

func (f readerFunc) Read(p []byte) (int, error) { return f(p) }

// parse has a piece's JSON made in the background. It waits while all cores are busy, which bounds the text in memory.
func (d *dump) parse(p *piece, toJSON func() (string, error)) {
	d.pieces = append(d.pieces, p)
	d.parsers.Go(func() error {
		if p.json, p.err = toJSON(); p.err != nil {
			d.failed.Store(true)
		}
		return nil
	})
}

func (d *dump) addDocuments(path string, documents []*piece) error {
	empty := true
	for _, p := range documents {
		if p.json == "null" && p.cut == nil {
			continue
		}
		empty = false
		if err := d.add(p, "", schema.GroupVersionKind{}, 0); err != nil {
			return err
		}
	}
	if empty {
		return (&piece{file: displayName(path)}).errorf("the dump has no objects, and not even an empty List; did kubectl fail?")
	}
	return nil
}

// add keeps the object that a piece is, or those that it lists. Its errors start with where, which numbers an item.
func (d *dump) add(p *piece, where string, listed schema.GroupVersionKind, depth int) error {
	o := parseObject(p.json)
	if !o.isList() {
		item, err := o.item(listed)
		if err != nil {
			return p.errorf("%s%v", where, err)
		}
		if depth == 0 && (p.cut != nil || len(elements(o.items)) > 0) {
			return p.errorf("the object has items, but its kind does not end in List%s", cutShort)
		}
		d.items = append(d.items, item)
		return nil
	}
	items := p.cut
	switch {
	case o.next != "":
		return p.errorf("%sthe list is only one page because it has metadata.continue; dump it with no limit", where)
	case depth == maxListDepth:
		return p.errorf("lists are nested over the limit of %d deep", maxListDepth)
	case items == nil:
		for _, text := range elements(o.items) {
			items = append(items, &piece{file: p.file, line: p.line, json: text})
		}
	case o.items != placeholder:
		return p.errorf("the list has the key items more than once")
	}
	if listed = o.itemType(); listed.Kind != "" && listed.Version != "" {
		d.listed = append(d.listed, listed.GroupKind())
	}
	for i, item := range items {
		if err := d.add(item, fmt.Sprintf("%sitem %d: ", where, i+1), listed, depth+1); err != nil {
			return err
		}
	}
	return nil
}
