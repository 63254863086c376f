package main

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
	"strings"
	"time"

	"golang.org/x/term"

	"curator/internal/hint"
	"curator/internal/secrets"
	"curator/internal/text"
)

func isTerminal(stream any) bool {
	file, ok := stream.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}

func (a *app) hasColor(stream io.Writer) bool {
	return isTerminal(stream) && a.getenv("NO_COLOR") == "" && a.getenv("TERM") != "dumb"
}

// styled is text that is safe for a terminal already, and may hold our own colours.
type styled string

// The styles.
const (
	bold   = "1"
	dim    = "2"
	red    = "31"
	green  = "32"
	yellow = "33"
)

func (a *app) style(code, s string) styled { return paint(a.hasColor(a.stdout), code, s) }

func paint(color bool, code, s string) styled {
	if !color {
		return styled(text.Safe(s))
	}
	return styled("\x1b[" + code + "m" + text.Safe(s) + "\x1b[0m")
}

// printf prints a result as text, and nothing with --json.
// Whatever a skill or a model put in the arguments cannot steer the terminal.
func (a *app) printf(format string, args ...any) {
	a.clearProgress()
	fprintf(a.textOutput(), format, args...)
}

func (a *app) textOutput() io.Writer {
	if a.json || a.failedRead() != nil {
		return io.Discard
	}
	if a.paged != nil {
		return a.paged
	}
	return a.stdout
}

func fprintf(w io.Writer, format string, args ...any) {
	for i, arg := range args {
		switch arg.(type) {
		case styled, int, int64, float64, bool:
		default:
			args[i] = text.Safe(fmt.Sprint(arg))
		}
	}
	fmt.Fprintf(w, format, args...)
}

// printJSON prints a result with --json, and nothing without.
func (a *app) printJSON(value any) error {
	a.clearProgress()
	if err := a.failedRead(); err != nil || !a.json {
		return err
	}
	encoder := json.NewEncoder(a.stdout)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	return encoder.Encode(value)
}

// conclude is [app.printJSON] for a result that may fail the command, which has then said all there is to say.
func (a *app) conclude(value any, hasFailed bool) error {
	if err := a.printJSON(value); err != nil || !hasFailed {
		return err
	}
	return silentExit(exitFailure)
}

// printTable lines up columns, also where characters are two cells wide. The first row is the heading.
func (a *app) printTable(rows [][]string) {
	widths := make([]int, len(rows[0]))
	for _, row := range rows {
		for i, cell := range row {
			row[i] = text.Line(cell)
			widths[i] = max(widths[i], text.Columns(row[i]))
		}
	}
	var out strings.Builder
	for n, row := range rows {
		line := ""
		for i, cell := range row {
			line += pad(cell, widths[i]+2)
		}
		line = strings.TrimRight(line, " ")
		if n == 0 {
			line = string(a.style(bold, line))
		}
		out.WriteString(line + "\n")
	}
	a.printf("%s", styled(out.String()))
}

func pad(s string, to int) string { return s + strings.Repeat(" ", max(to-text.Columns(s), 0)) }

// note tells the user something that is no result.
func (a *app) note(format string, args ...any) {
	a.clearProgress()
	fprintf(a.stderr, format+"\n", args...)
}

// warn reports a problem that stops nothing, once. It ignores nil.
func (a *app) warn(err error) {
	if err == nil {
		return
	}
	a.mu.Lock()
	if a.warned == nil {
		a.warned = map[string]bool{}
	}
	isRepeat := a.warned[err.Error()]
	a.warned[err.Error()] = true
	a.mu.Unlock()
	if !isRepeat {
		a.report("warning", err)
	}
}

func (a *app) report(kind string, err error) {
	color := map[string]string{"error": red, "warning": yellow}[kind]
	a.note("%s %s", paint(a.hasColor(a.stderr), color, kind+":"), secrets.Mask(err.Error()))
	if next := hint.Of(err, a.libraryFlags()...); next != "" {
		a.note("  %s", secrets.Mask(next))
	}
}

// progress shows what long work is doing: in place on a terminal, and elsewhere as a line every few seconds.
func (a *app) progress(message string) {
	a.mu.Lock()
	defer a.mu.Unlock()
	switch since := time.Since(a.progressShownAt); {
	case isTerminal(a.stderr) && a.getenv("TERM") != "dumb":
		fmt.Fprintf(a.stderr, "\r\x1b[K%s", text.Cut(text.Line(message), 70))
		a.progressShownAt, a.isProgressInPlace = time.Now(), true
	case a.progressShownAt.IsZero():
		a.progressShownAt = time.Now()
	case since > 3*time.Second:
		fmt.Fprintln(a.stderr, text.Line(message))
		a.progressShownAt = time.Now()
	}
}

func (a *app) clearProgress() {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.isProgressInPlace {
		fmt.Fprint(a.stderr, "\r\x1b[K")
		a.isProgressInPlace = false
	}
}
