package testrunner

import (
	"cmp"
	"encoding/xml"
	"fmt"
	"io"

	"github.com/function-patchwork/function-patchwork/internal/tools/terminal"
)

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
			if o.Step > 0 {
				c.Failure.Message = o.step() + ": " + c.Failure.Message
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
