//go:build e2e || bench

package agenttest

import (
	"bytes"
	"os"
	"sync"
	"time"

	"github.com/creack/pty"
)

// A terminal has an agent running in it.
type terminal struct {
	*os.File
	closed chan struct{}

	mu     sync.Mutex
	screen []byte
	// searchFrom is how much of the screen was drawn before the last line was typed.
	searchFrom int
}

// chat types one line at the agent's own prompt, which shows ready, and quits once the line is answered.
// It returns all that the agent drew.
func (u *User) chat(args []string, ready, line string) string {
	u.t.Helper()
	cmd := u.Command(string(u.Agent), append(args, u.Flags...)...)
	cmd.Env = append(cmd.Env, "TERM=xterm")
	file, err := pty.StartWithSize(cmd, &pty.Winsize{Rows: 40, Cols: 120})
	if err != nil {
		u.t.Fatal(err)
	}
	defer file.Close()
	term := &terminal{File: file, closed: make(chan struct{})}
	go term.watch()

	term.await(func() bool { return term.shows(ready) })
	if u.Agent == Gemini {
		// It takes a command for plain text until it has loaded them all, which its menu shows.
		term.send("/", "version info")
		term.settle()
		_, _ = term.WriteString("\x7f")
	}
	term.enter(line)
	term.await(func() bool { return u.script.finished() || term.shows("Unknown command") })
	term.enter("/quit")
	err = cmd.Wait()
	term.mu.Lock()
	defer term.mu.Unlock()
	if err != nil {
		u.t.Fatalf("%s: %v\n%s", u.Agent, err, term.screen)
	}
	return string(term.screen)
}

func (t *terminal) watch() {
	defer close(t.closed)
	buffer := make([]byte, 4096)
	for {
		n, err := t.Read(buffer)
		if err != nil {
			return
		}
		t.mu.Lock()
		t.screen = append(t.screen, buffer[:n]...)
		t.mu.Unlock()
	}
}

func (t *terminal) shows(text string) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	return bytes.Contains(t.screen[t.searchFrom:], []byte(text))
}

// await returns early if the agent exits, which it does at the latest when its time is up.
func (t *terminal) await(condition func() bool) {
	for !condition() {
		select {
		case <-t.closed:
			return
		case <-time.After(50 * time.Millisecond):
		}
	}
}

// send types text, and waits until the screen answers.
func (t *terminal) send(text, answer string) {
	t.settle()
	t.mu.Lock()
	t.searchFrom = len(t.screen)
	t.mu.Unlock()
	_, _ = t.WriteString(text)
	t.await(func() bool { return t.shows(answer) })
}

// enter sends Enter apart from the text: together they would count as a paste.
func (t *terminal) enter(line string) {
	t.send(line+" ", line)
	t.settle()
	_, _ = t.WriteString("\r")
}

// settle waits until nothing has been drawn for a while. A clock on the screen ticks more slowly than that.
func (t *terminal) settle() {
	for drawn := -1; ; time.Sleep(700 * time.Millisecond) {
		t.mu.Lock()
		now := len(t.screen)
		t.mu.Unlock()
		if now == drawn {
			return
		}
		drawn = now
	}
}
