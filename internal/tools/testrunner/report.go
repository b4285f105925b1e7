package testrunner

import (
	"cmp"
	"encoding/xml"
	"fmt"
	"io"
	"strings"

	"github.com/function-patchwork/function-patchwork/internal/tools/diagnostic"
	"github.com/function-patchwork/function-patchwork/internal/tools/terminal"
)

// Passed reports whether the test ran, and all its checks held.
func (o Outcome) Passed() bool { return len(o.Failures) == 0 }

// Text returns a line for the test, and under it each failure.
func (o Outcome) Text(p terminal.Palette) string {
	status, title := p.Green("ok  "), o.File
	if !o.Passed() {
		status = p.Red("FAIL")
	}
	if o.Name != "" {
		title += ": " + o.Name
	}
	if o.Step != "" {
		title += ", at " + o.Step
	}
	var b strings.Builder
	fmt.Fprintf(&b, "%s %s\n", status, terminal.Line(title))
	for _, path := range o.Written {
		fmt.Fprintf(&b, "     wrote %s\n", terminal.Line(path))
	}
	if !o.Passed() {
		b.WriteString(o.failures(p) + "\n")
	}
	return b.String()
}

func (o Outcome) failures(p terminal.Palette) string {
	var b strings.Builder
	for _, f := range o.Failures {
		lines := strings.Split(f.Message, "\n")
		b.WriteString(p.Diagnostic(diagnostic.Diagnostic{Position: f.Position, Severity: diagnostic.Error, Message: lines[0], Notes: lines[1:]}))
		for line := range strings.Lines(terminal.Printable(f.Diff)) {
			switch line = strings.TrimSuffix(line, "\n"); {
			case strings.HasPrefix(line, "-"):
				line = p.Red(line)
			case strings.HasPrefix(line, "+"):
				line = p.Green(line)
			case strings.HasPrefix(line, "@"):
				line = p.Dim(line)
			}
			b.WriteString("  " + line + "\n")
		}
	}
	return b.String()
}

type junitCounts struct {
	Tests    int `xml:"tests,attr"`
	Failures int `xml:"failures,attr"`
	Errors   int `xml:"errors,attr"`
}

type junitReport struct {
	XMLName xml.Name `xml:"testsuites"`
	junitCounts
	Suites []*junitSuite `xml:"testsuite"`
}

type junitSuite struct {
	Name string `xml:"name,attr"`
	junitCounts
	Cases []junitCase `xml:"testcase"`
}

type junitCase struct {
	Name    string        `xml:"name,attr"`
	Class   string        `xml:"classname,attr"`
	File    string        `xml:"file,attr"`
	Seconds string        `xml:"time,attr"`
	Failure *junitProblem `xml:"failure"`
	Error   *junitProblem `xml:"error"`
}

type junitProblem struct {
	Message string `xml:"message,attr"`
	Text    string `xml:",chardata"`
}

func (c *junitCounts) add(o Outcome) {
	c.Tests++
	if o.Broken {
		c.Errors++
	} else if !o.Passed() {
		c.Failures++
	}
}

// WriteJUnit writes outcomes as JUnit XML, with a suite for each file. A broken test is an error, not a failure.
func WriteJUnit(w io.Writer, outcomes []Outcome) error {
	var report junitReport
	suites := map[string]*junitSuite{}
	for _, o := range outcomes {
		s := suites[o.File]
		if s == nil {
			s = &junitSuite{Name: o.File}
			suites[o.File], report.Suites = s, append(report.Suites, s)
		}
		c := junitCase{Name: cmp.Or(o.Name, o.File), Class: o.File, File: o.File, Seconds: fmt.Sprintf("%.3f", o.Duration.Seconds())}
		if !o.Passed() {
			c.Failure = &junitProblem{Message: o.Failures[0].Message, Text: o.failures(terminal.Palette{})}
			if o.Step != "" {
				c.Failure.Message = o.Step + ": " + c.Failure.Message
			}
		}
		if o.Broken {
			c.Failure, c.Error = nil, c.Failure
		}
		s.Cases = append(s.Cases, c)
		s.add(o)
		report.add(o)
	}
	data, err := xml.MarshalIndent(report, "", "  ")
	if err == nil {
		_, err = fmt.Fprintf(w, "%s%s\n", xml.Header, data)
	}
	return err
}
