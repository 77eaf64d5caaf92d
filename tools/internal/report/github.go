package report

import (
	"bufio"
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"evenkeel/tools/internal/policy"
)

var (
	githubMessage  = strings.NewReplacer("%", "%25")
	githubProperty = strings.NewReplacer("%", "%25", ":", "%3A", ",", "%2C")
)

func writeGitHub(w io.Writer, r *Report) error {
	out := bufio.NewWriter(w)
	for _, f := range r.Findings {
		level := "notice"
		if r.fails(f) {
			level = "error"
		} else if f.Action == policy.Warn {
			level = "warning"
		}
		position := ""
		if f.File != "" {
			position = fmt.Sprintf("file=%s,line=%d,", githubProperty.Replace(Visible(filepath.ToSlash(f.File))), f.Line)
		}
		fmt.Fprintf(out, "::%s %stitle=%s::%s\n", level, position, f.Rule, githubMessage.Replace(Visible(f.Message)))
	}
	fmt.Fprintln(out, r.Summary)
	return out.Flush()
}
