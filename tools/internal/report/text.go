package report

import (
	"bufio"
	"fmt"
	"io"
	"strings"
	"text/tabwriter"

	"evenkeel/tools/internal/policy"
)

var colours = map[policy.Action]string{policy.Deny: "31", policy.Warn: "33", policy.DryRun: "36", policy.Exempt: "2"}

func writeText(w io.Writer, r *Report) error {
	out := bufio.NewWriter(w)
	paint := func(code, text string) string {
		if r.Colour {
			return "\x1b[" + code + "m" + text + "\x1b[0m"
		}
		return text
	}
	for _, t := range r.tables() {
		fmt.Fprintln(out, paint("1", t.title))
		if err := t.writeText(out); err != nil {
			return err
		}
		fmt.Fprintln(out)
	}
	for i, f := range r.Findings {
		if i == 0 || f.File != r.Findings[i-1].File {
			fmt.Fprintln(out, paint("1", Visible(f.source())))
		}
		// The message ends with the fix, which gets a line of its own here.
		problem := strings.Replace(f.Message, " "+f.Fix, "", 1)
		fmt.Fprintf(out, "  %s: %s %s\n    fix: %s\n", Visible(f.position()), paint(colours[f.Action], string(f.Action)), Visible(problem), Visible(f.Fix))
		if i == len(r.Findings)-1 || f.File != r.Findings[i+1].File {
			fmt.Fprintln(out)
		}
	}
	fmt.Fprintln(out, r.Summary)
	return out.Flush()
}

func (t table) writeText(out io.Writer) error {
	if len(t.rows) == 0 {
		_, err := fmt.Fprintln(out, "  "+t.ifEmpty)
		return err
	}
	columns := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	for _, row := range append([][]string{t.header}, t.rows...) {
		fmt.Fprintln(columns, "  "+joinCells(row, Visible, "\t"))
	}
	return columns.Flush()
}

func joinCells(row []string, escape func(string) string, separator string) string {
	cells := make([]string, len(row))
	for i, cell := range row {
		cells[i] = escape(cell)
	}
	return strings.Join(cells, separator)
}
