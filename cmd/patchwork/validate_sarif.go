package main

import (
	"io"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/function-patchwork/function-patchwork/internal/tools/diagnostic"
	"github.com/function-patchwork/function-patchwork/internal/tools/validate"
	"github.com/function-patchwork/function-patchwork/internal/version"
)

// These are the parts of SARIF 2.1.0 that GitHub code scanning reads.
type (
	sarifLog struct {
		Schema  string     `json:"$schema"`
		Version string     `json:"version"`
		Runs    []sarifRun `json:"runs"`
	}
	sarifRun struct {
		Tool struct {
			Driver sarifDriver `json:"driver"`
		} `json:"tool"`
		ColumnKind string        `json:"columnKind"`
		Results    []sarifResult `json:"results"`
	}
	sarifDriver struct {
		Name    string      `json:"name"`
		Version string      `json:"version"`
		Rules   []sarifRule `json:"rules"`
	}
	sarifRule struct {
		ID               diagnostic.Code `json:"id"`
		ShortDescription sarifText       `json:"shortDescription"`
		FullDescription  sarifText       `json:"fullDescription"`
		Help             sarifText       `json:"help"`
	}
	sarifText struct {
		Text string `json:"text"`
	}
	sarifResult struct {
		RuleID    diagnostic.Code `json:"ruleId"`
		RuleIndex int             `json:"ruleIndex"`
		Level     string          `json:"level"`
		Message   sarifText       `json:"message"`
		Locations []sarifLocation `json:"locations"`
	}
	sarifLocation struct {
		PhysicalLocation struct {
			ArtifactLocation struct {
				URI string `json:"uri"`
			} `json:"artifactLocation"`
			Region sarifRegion `json:"region"`
		} `json:"physicalLocation"`
	}
	sarifRegion struct {
		StartLine   int `json:"startLine"`
		StartColumn int `json:"startColumn,omitempty"`
		EndLine     int `json:"endLine,omitempty"`
		EndColumn   int `json:"endColumn,omitempty"`
	}
)

func writeSARIF(w io.Writer, report *validate.Report) error {
	folder, err := os.Getwd()
	if err != nil {
		return err
	}
	run := sarifRun{ColumnKind: "unicodeCodePoints", Results: make([]sarifResult, len(report.Findings))}
	run.Tool.Driver = sarifDriver{Name: "patchwork", Version: version.String()}
	for _, rule := range validate.Rules {
		text := sarifText{validate.Descriptions[rule]}
		help := sarifText{text.Text + ` To silence it, put "# patchwork:ignore ` + string(rule) + `" above the line.`}
		run.Tool.Driver.Rules = append(run.Tool.Driver.Rules, sarifRule{rule, text, text, help})
	}
	for i, f := range report.Findings {
		var at sarifLocation
		at.PhysicalLocation.ArtifactLocation.URI = fileURI(f.Position.File, folder)
		// GitHub needs a line, even for a finding about a whole file.
		at.PhysicalLocation.Region = sarifRegion{max(f.Position.Line, 1), f.Position.Column, f.Position.EndLine, f.Position.EndColumn}
		text := strings.ReplaceAll(wholeMessage(f), "](", `\](`) // Or a user's text could be a link.
		run.Results[i] = sarifResult{f.Code, slices.Index(validate.Rules, f.Code), f.Severity.String(), sarifText{text}, []sarifLocation{at}}
	}
	return writeIndented(w, sarifLog{"https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json", "2.1.0", []sarifRun{run}})
}

// fileURI returns a URI that is relative to a folder, unless the file has an absolute path outside it.
func fileURI(file, folder string) string {
	if within, err := filepath.Rel(folder, file); err == nil && filepath.IsLocal(within) {
		file = within
	}
	u := url.URL{Path: filepath.ToSlash(filepath.Clean(file))}
	if filepath.IsAbs(file) {
		u.Scheme, u.Path = "file", "/"+strings.TrimPrefix(u.Path, "/")
	}
	return u.String()
}
