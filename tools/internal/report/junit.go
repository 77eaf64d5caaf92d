package report

import (
	"encoding/xml"
	"fmt"
	"io"
)

type junitSuites struct {
	XMLName  xml.Name      `xml:"testsuites"`
	Name     string        `xml:"name,attr"`
	Tests    int           `xml:"tests,attr"`
	Failures int           `xml:"failures,attr"`
	Suites   []*junitSuite `xml:"testsuite"`
}

type junitSuite struct {
	Name     string      `xml:"name,attr"`
	Tests    int         `xml:"tests,attr"`
	Failures int         `xml:"failures,attr"`
	Skipped  int         `xml:"skipped,attr"`
	Cases    []junitCase `xml:"testcase"`
}

type junitCase struct {
	Name    string        `xml:"name,attr"`
	Class   string        `xml:"classname,attr"`
	File    string        `xml:"file,attr,omitempty"`
	Line    int           `xml:"line,attr,omitempty"`
	Failure *junitOutcome `xml:"failure"`
	Skipped *junitOutcome `xml:"skipped"`
}

type junitOutcome struct {
	Message string `xml:"message,attr"`
	Text    string `xml:",chardata"`
}

// writeJUnit shows findings that do not fail the run as skipped tests.
func writeJUnit(out io.Writer, r *Report) error {
	all := junitSuites{Name: "evenkeel", Tests: max(len(r.Findings), 1)}
	for i, f := range r.Findings {
		if i == 0 || f.File != r.Findings[i-1].File {
			all.Suites = append(all.Suites, &junitSuite{Name: Visible(f.source())})
		}
		suite := all.Suites[len(all.Suites)-1]
		test := junitCase{Name: Visible(f.object()), Class: f.Rule, File: Visible(f.File), Line: f.Line}
		outcome := &junitOutcome{Visible(f.Message), Visible(fmt.Sprintf("%s: %s", f.position(), f.Action))}
		if r.fails(f) {
			test.Failure = outcome
			suite.Failures++
			all.Failures++
		} else {
			test.Skipped = outcome
			suite.Skipped++
		}
		suite.Tests++
		suite.Cases = append(suite.Cases, test)
	}
	if len(r.Findings) == 0 {
		// CI servers take a report with no tests for a broken one.
		all.Suites = []*junitSuite{{Name: "evenkeel", Tests: 1, Cases: []junitCase{{Name: r.Summary.String(), Class: "evenkeel"}}}}
	}
	text, err := xml.MarshalIndent(all, "", "  ")
	if err == nil {
		_, err = fmt.Fprintf(out, "%s%s\n", xml.Header, text)
	}
	return err
}
