package main

import (
	"bytes"
	"cmp"
	"io"
	"os"
	"os/exec"
	"strings"

	"curator/internal/interrupt"
)

// page shows long output through the user's pager on a terminal, and as it is elsewhere.
func (a *app) page(write func(io.Writer) error) error {
	a.clearProgress()
	var content bytes.Buffer
	if err := cmp.Or(write(&content), a.failedRead()); err != nil {
		return err
	}
	words := strings.Fields(cmp.Or(a.getenv("CURATOR_PAGER"), a.getenv("PAGER"), "less"))
	if isTerminal(a.stdout) && len(words) > 0 {
		pager := exec.Command(words[0], words[1:]...)
		pager.Stdin, pager.Stdout, pager.Stderr = bytes.NewReader(content.Bytes()), a.stdout, a.stderr
		// As git does: pass colours through, and quit if it all fits on the screen.
		pager.Env = append(os.Environ(), "LESS="+cmp.Or(a.getenv("LESS"), "FX")+" -R")
		if pager.Start() == nil {
			defer interrupt.Hold()() // Ctrl-C is the pager's.
			_ = pager.Wait()
			return nil
		}
	}
	_, err := a.stdout.Write(content.Bytes())
	return err
}
