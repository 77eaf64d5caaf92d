package cli

import (
	"fmt"
	"io"
	"os"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"evenkeel/tools/internal/baseline"
	"evenkeel/tools/internal/engine"
	"evenkeel/tools/internal/policy"
	"evenkeel/tools/internal/report"
)

// output holds the flags that check and audit share.
type output struct {
	format, failOn          *choice
	baseline, writeBaseline string
}

func addOutput(cmd *cobra.Command) *output {
	o := &output{
		format: addChoice(cmd, "output", "o", "text", "format", report.Formats()...),
		failOn: addChoice(cmd, "fail-on", "", "deny", "mildest action that exits 1", "deny", "warn"),
	}
	cmd.Flags().StringVar(&o.baseline, "baseline", "", "leave out the findings recorded in this `file`")
	cmd.Flags().StringVar(&o.writeBaseline, "write-baseline", "", "record the current findings in this `file`, and pass")
	cmd.MarkFlagsMutuallyExclusive("baseline", "write-baseline")
	return o
}

func (o *output) finish(cmd *cobra.Command, r *report.Report) error {
	if o.writeBaseline != "" {
		if err := baseline.Write(o.writeBaseline, r.Findings); err != nil {
			return err
		}
	}
	if path := o.baseline + o.writeBaseline; path != "" {
		fresh, err := baseline.Filter(path, r.Findings)
		if err != nil {
			return err
		}
		r.Findings, r.Summary.Baselined = fresh, len(r.Findings)-len(fresh)
	}
	r.FailOn, r.Version = policy.Action(o.failOn.value), buildVersion()
	r.Colour = isTerminal(cmd.OutOrStdout()) && os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb"
	if err := r.Write(cmd.OutOrStdout(), o.format.value); err != nil {
		return err
	}
	if r.Failed() {
		return errFailed
	}
	return nil
}

func isTerminal(out io.Writer) bool {
	file, ok := out.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}

// showProgress reports on stderr while a long run lasts, until stop is called.
func showProgress(cmd *cobra.Command, rules *engine.Engine) (stop func()) {
	interval := 10 * time.Second
	if isTerminal(cmd.ErrOrStderr()) {
		interval = 2 * time.Second
	}
	done, stopped := make(chan struct{}), make(chan struct{})
	go func() {
		defer close(stopped)
		for {
			select {
			case <-done:
				return
			case <-time.After(interval):
				if total := rules.Total.Load(); total == 0 {
					fmt.Fprintln(cmd.ErrOrStderr(), "reading objects")
				} else {
					fmt.Fprintf(cmd.ErrOrStderr(), "reviewed %d of %d objects\n", rules.Done.Load(), total)
				}
			}
		}
	}()
	return func() {
		close(done)
		<-stopped
	}
}
